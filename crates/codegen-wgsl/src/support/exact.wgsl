// `float` operations that keep subnormal numbers, which WGSL lets a device take for zero.

// Its sign says whether a watch has found anything. That is cheaper to keep than a `bool`.
var<private> tiny: i32;

// Notes an operand so small that the device's own arithmetic might lose a subnormal number.
fn watch(x: f32, least: f32) {
    let magnitude = i32(float_magnitude(x));
    tiny |= (magnitude - bitcast<i32>(least)) & -magnitude;
}

// A sum is safe if both terms are zero, or if either has one of the top three bits of the exponent.
fn watch_terms(a: f32, b: f32) {
    let either = (bitcast<i32>(a) | bitcast<i32>(b)) & 0x7fffffff;
    tiny |= (either - bitcast<i32>(0x1p-95f)) & -either;
}

fn watch_divisor(x: f32) {
    tiny |= bitcast<i32>(0x1p62f) - i32(float_magnitude(x));
}

// Whether the arithmetic since the last call has to be done again, exactly.
fn met_tiny() -> bool {
    let met = tiny < 0;
    tiny = 0;
    return met;
}

fn float_is_subnormal(x: f32) -> bool {
    return float_magnitude(x) - 1u < 0x007fffffu;
}

fn float_is_finite_nonzero(x: f32) -> bool {
    return float_magnitude(x) - 1u < 0x7f7fffffu;
}

fn with_sign_of(magnitude: u32, x: f32) -> f32 {
    return bitcast<f32>(magnitude | (bitcast<u32>(x) & 0x80000000u));
}

fn with_sign_of_both(magnitude: u32, a: f32, b: f32) -> f32 {
    return bitcast<f32>(magnitude | ((bitcast<u32>(a) ^ bitcast<u32>(b)) & 0x80000000u));
}

// The least normal number in place of a subnormal one, for where only the sign counts.
fn unflushed(x: f32) -> f32 {
    return select(x, with_sign_of(0x00800000u, x), float_is_subnormal(x));
}

// x * 2^64
fn scaled_up(x: f32) -> f32 {
    let from_digits = bitcast<f32>(float_magnitude(x) | 0x20800000u) - 0x1p-62f;
    return select(x * 0x1p64f, with_sign_of(bitcast<u32>(from_digits), x), float_is_subnormal(x));
}

// x * 2^-64
fn scaled_down(x: f32) -> f32 {
    let digits = bitcast<u32>(exact_abs(x) + 0x1p-62f) - 0x20800000u;
    let is_normal = float_magnitude(x) >= 0x20800000u;
    return with_sign_of(select(digits, float_magnitude(x) - 0x20000000u, is_normal), x);
}

fn exact_neg(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) ^ 0x80000000u);
}

fn exact_abs(x: f32) -> f32 {
    return bitcast<f32>(float_magnitude(x));
}

fn exact_add(a: f32, b: f32) -> f32 {
    let are_tiny = max(float_magnitude(a), float_magnitude(b)) < bitcast<u32>(0x1p-60f);
    return select(a + b, scaled_down(scaled_up(a) + scaled_up(b)), are_tiny);
}

fn exact_sub(a: f32, b: f32) -> f32 {
    return exact_add(a, exact_neg(b));
}

// As accurate as a product and a sum that are rounded in turn.
fn exact_mul_add(a: f32, b: f32, c: f32) -> f32 {
    let swaps = float_magnitude(a) > float_magnitude(b);
    let small = select(a, b, swaps);
    let large = select(b, a, swaps);
    let size = float_magnitude(scaled_up(small) * large);
    let are_tiny = (size < bitcast<u32>(16.0f)) & (float_magnitude(c) < bitcast<u32>(0x1p-60f));
    let result = fma(
        select(small, scaled_up(small), are_tiny | float_is_subnormal(small)),
        select(large, large * 0x1p-64f, !are_tiny & float_is_subnormal(small)),
        select(c, scaled_up(c), are_tiny),
    );
    return select(result, scaled_down(result), are_tiny);
}

// The 24 digits of a finite number other than zero, and the exponent of the last.
fn float_parts(x: f32) -> vec2<i32> {
    let raised = bitcast<i32>(f32(i32(float_magnitude(x)))) - (149 << 23u);
    let bits = select(i32(float_magnitude(x)), raised, float_is_subnormal(x));
    return vec2((bits & 0x7fffff) | 0x800000, (bits >> 23u) - 150);
}

// The bits of the float nearest to digits * 2^exponent, from 26 to 30 digits and any that were lost.
fn float_from_parts(kept: i32, lost: i32, exponent: i32) -> u32 {
    let digits = u32(kept) | u32(lost != 0);
    let excess = max(8 - i32(countLeadingZeros(digits)), -149 - exponent);
    let dropped = u32(min(excess, 31));
    let nearest = (digits + (1u << (dropped - 1u)) - 1u + ((digits >> dropped) & 1u)) >> dropped;
    return min((u32(min(exponent + excess + 149, 255)) << 23u) + nearest, 0x7f800000u);
}

fn exact_mul(a: f32, b: f32) -> f32 {
    let x = float_parts(a);
    let y = float_parts(b);
    let middle = (x.x >> 12u) * (y.x & 0xfff) + (x.x & 0xfff) * (y.x >> 12u) + (((x.x & 0xfff) * (y.x & 0xfff)) >> 12u);
    let kept = (((x.x >> 12u) * (y.x >> 12u)) << 6u) + (middle >> 6u);
    let product = float_from_parts(kept, (x.x * y.x) & 0x3ffff, x.y + y.y + 18);
    let rough = unflushed(a) * unflushed(b);
    return select(rough, with_sign_of_both(product, a, b), float_is_finite_nonzero(a) & float_is_finite_nonzero(b));
}

// The device's quotient is within a few units, so its remainder fits a word and mends it.
fn exact_div(a: f32, b: f32) -> f32 {
    let x = float_parts(a);
    let y = float_parts(b);
    let below = i32(f32(x.x) / f32(y.x) * 0x1p26f) - 48;
    let rest = u32((x.x << 26u) - below * y.x);
    let missing = i32(rest / u32(y.x));
    let quotient = float_from_parts(below + missing, i32(rest) - missing * y.x, x.y - y.y - 26);
    let rough = unflushed(a) / unflushed(b);
    return select(rough, with_sign_of_both(quotient, a, b), float_is_finite_nonzero(a) & float_is_finite_nonzero(b));
}

fn exact_sqrt(a: f32) -> f32 {
    let is_tiny = float_magnitude(a) < bitcast<u32>(0x1p-60f);
    let root = float_sqrt(select(a, scaled_up(a), is_tiny));
    return select(root, root * 0x1p-32f, is_tiny);
}

fn exact_fma(a: f32, b: f32, c: f32) -> f32 {
    if (max(float_magnitude(a), float_magnitude(b)) >= 0x7f800000u) {
        return unflushed(a) * unflushed(b) + c;
    }
    if (float_magnitude(c) >= 0x7f800000u) {
        return c;
    }
    return nearest_float(number_sum(float_product(a, b), float_number(c)));
}

fn exact_floor(x: f32) -> f32 {
    return floor(unflushed(x));
}

fn exact_ceil(x: f32) -> f32 {
    return ceil(unflushed(x));
}

// Integers in the same order as the floats, with one for both zeros.
fn tiny_rank(x: f32) -> i32 {
    return float_rank(x) - (bitcast<i32>(x) >> 31u);
}

fn neither_is_normal(a: f32, b: f32) -> bool {
    return ((bitcast<u32>(a) | bitcast<u32>(b)) & 0x7f800000u) == 0u;
}

fn exact_equal(a: f32, b: f32) -> bool {
    let are_zeros = (float_magnitude(a) | float_magnitude(b)) == 0u;
    return are_zeros | ((bitcast<u32>(a) == bitcast<u32>(b)) & !float_is_nan(a));
}

fn exact_unequal(a: f32, b: f32) -> bool {
    return !exact_equal(a, b);
}

fn exact_less(a: f32, b: f32) -> bool {
    return select((a < b), (tiny_rank(a) < tiny_rank(b)), neither_is_normal(a, b));
}

fn exact_less_equal(a: f32, b: f32) -> bool {
    return select((a <= b), (tiny_rank(a) <= tiny_rank(b)), neither_is_normal(a, b));
}
