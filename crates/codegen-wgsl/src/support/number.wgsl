// Exact arithmetic and rounding in integers, for floats of either width.

// digits * 2^exponent. Where digits were shifted out, the lowest one says whether any was set.
struct Number {
    negative: bool,
    digits: vec2<u32>,
    exponent: i32,
}

fn float_number(x: f32) -> Number {
    let bits = bitcast<u32>(x);
    let field = (bits >> 23u) & 0xffu;
    let digits = (bits & 0x7fffffu) | (min(field, 1u) << 23u);
    return Number(i32(bits) < 0, vec2(digits, 0u), i32(max(field, 1u)) - 150);
}

fn float_product(a: f32, b: f32) -> Number {
    let x = float_number(a);
    let y = float_number(b);
    return Number(x.negative != y.negative, long_product(x.digits.x, y.digits.x), x.exponent + y.exponent);
}

fn double_number(x: vec2<u32>) -> Number {
    let field = (x.y >> 20u) & 0x7ffu;
    let high = (x.y & 0xfffffu) | (min(field, 1u) << 20u);
    return Number(long_is_negative(x), vec2(x.x, high), i32(max(field, 1u)) - 1075);
}

// The same number with its first digit at bit `top`. Zero gets an exponent below every other.
fn with_top_bit(x: Number, top: u32) -> Number {
    let shift = long_clz(x.digits).x + top - 63u;
    let exponent = select(x.exponent - i32(shift), -9999, long_is_zero(x.digits));
    return Number(x.negative, long_shl(x.digits, shift), exponent);
}

fn with_sticky_bit(digits: vec2<u32>, lost: vec2<u32>) -> vec2<u32> {
    return digits | vec2(u32(!long_is_zero(lost)), 0u);
}

fn sticky_shr(digits: vec2<u32>, count: u32) -> vec2<u32> {
    return with_sticky_bit(ulong_shr(digits, count), long_shl(digits, 64u - min(count, 64u)));
}

// For numbers of at most 53 digits.
fn number_sum(a: Number, b: Number) -> Number {
    let x = with_top_bit(a, 61u);
    let y = with_top_bit(b, 61u);
    let exponent = max(x.exponent, y.exponent);
    let sum = long_add(
        long_negate_if(sticky_shr(x.digits, u32(exponent - x.exponent)), x.negative),
        long_negate_if(sticky_shr(y.digits, u32(exponent - y.exponent)), y.negative),
    );
    return Number(long_is_negative(sum) | (x.negative & y.negative), long_abs(sum), exponent);
}

// The bits of the nearest magnitude with `width` digits, ties to even, in a format whose least
// value is 2^`least` and whose exponent field is `infinite` for infinity.
fn nearest_magnitude(number: Number, width: u32, least: i32, infinite: i32) -> vec2<u32> {
    let x = with_top_bit(number, 63u);
    let dropped = u32(max(64 - i32(width), least - x.exponent));
    let field = x.exponent + i32(dropped) - least;
    if (field + 1 >= infinite) {
        return long_shl(vec2(u32(infinite), 0u), width - 1u);
    }
    let quarters = sticky_shr(x.digits, dropped - 2u);
    let nearest = ulong_shr(long_add(quarters, vec2(1u + ((quarters.x >> 2u) & 1u), 0u)), 2u);
    // The first digit adds one to the field.
    return long_add(long_shl(vec2(u32(field), 0u), width - 1u), nearest);
}

fn nearest_float(x: Number) -> f32 {
    return bitcast<f32>(nearest_magnitude(x, 24u, -149, 0xff).x | (u32(x.negative) << 31u));
}

fn nearest_double(x: Number) -> vec2<u32> {
    return nearest_magnitude(x, 53u, -1074, 0x7ff) | vec2(0u, u32(x.negative) << 31u);
}

// A 128-bit integer.
struct Huge {
    low: vec2<u32>,
    high: vec2<u32>,
}

fn huge_sticky_shr(a: Huge, count: u32) -> Huge {
    if (count >= 64u) {
        return Huge(with_sticky_bit(sticky_shr(a.high, count - 64u), a.low), vec2(0u));
    }
    return Huge(sticky_shr(a.low, count) | long_shl(a.high, 64u - count), ulong_shr(a.high, count));
}

fn huge_negate_if(a: Huge, negate: bool) -> Huge {
    let borrow = vec2(u32(negate & !long_is_zero(a.low)), 0u);
    return Huge(long_negate_if(a.low, negate), long_sub(long_negate_if(a.high, negate), borrow));
}

// a * b + c, for numbers of at most 53 digits.
fn number_fma(a: Number, b: Number, c: Number) -> Number {
    let x = with_top_bit(a, 62u);
    let y = with_top_bit(b, 62u);
    let z = with_top_bit(c, 61u);
    let exponent = max(x.exponent + y.exponent, z.exponent - 64);
    let product = Huge(long_mul(x.digits, y.digits), ulong_mul_high(x.digits, y.digits));
    let negative = x.negative != y.negative;
    let p = huge_negate_if(huge_sticky_shr(product, u32(exponent - x.exponent - y.exponent)), negative);
    let q = huge_negate_if(huge_sticky_shr(Huge(vec2(0u), z.digits), u32(exponent - z.exponent + 64)), z.negative);
    let low = long_add(p.low, q.low);
    let high = long_add(long_add(p.high, q.high), vec2(u32(ulong_less(low, p.low)), 0u));
    let sum = huge_negate_if(Huge(low, high), long_is_negative(high));
    let excess = 64u - long_clz(sum.high).x;
    let digits = huge_sticky_shr(sum, excess).low;
    return Number(long_is_negative(high) | (negative & z.negative), digits, exponent + i32(excess));
}
