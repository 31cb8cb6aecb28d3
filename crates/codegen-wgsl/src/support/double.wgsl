// IEEE 754 `double`, as the low and the high half of its bits.

const DOUBLE_NAN = vec2(0u, 0x7ff80000u);

const DOUBLE_INFINITY = vec2(0u, 0x7ff00000u);

const DOUBLE_SIGN = vec2(0u, 0x80000000u);

fn double_opaque(x: vec2<u32>, zero: u32) -> vec2<u32> {
    return x ^ vec2(zero);
}

fn double_abs(x: vec2<u32>) -> vec2<u32> {
    return x & ~DOUBLE_SIGN;
}

fn double_neg(x: vec2<u32>) -> vec2<u32> {
    return x ^ DOUBLE_SIGN;
}

fn double_is_nan(x: vec2<u32>) -> bool {
    return ulong_less(DOUBLE_INFINITY, double_abs(x));
}

fn double_is_finite(x: vec2<u32>) -> bool {
    return double_abs(x).y < DOUBLE_INFINITY.y;
}

fn double_is_zero(x: vec2<u32>) -> bool {
    return long_is_zero(double_abs(x));
}

// Integers in the same order as the doubles, with -0 below +0.
fn double_rank(x: vec2<u32>) -> vec2<u32> {
    return select(x, x ^ ~DOUBLE_SIGN, long_is_negative(x));
}

fn double_equal(a: vec2<u32>, b: vec2<u32>) -> bool {
    return (all(a == b) & !double_is_nan(a)) | double_is_zero(a | b);
}

fn double_less(a: vec2<u32>, b: vec2<u32>) -> bool {
    let unordered = double_is_nan(a) | double_is_nan(b) | double_is_zero(a | b);
    return !unordered & long_less(double_rank(a), double_rank(b));
}

fn double_less_equal(a: vec2<u32>, b: vec2<u32>) -> bool {
    return double_less(a, b) | double_equal(a, b);
}

fn double_min(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return select(a, b, double_is_nan(a) | (!double_is_nan(b) & long_less(double_rank(b), double_rank(a))));
}

fn double_max(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return select(a, b, double_is_nan(a) | (!double_is_nan(b) & long_less(double_rank(a), double_rank(b))));
}

fn double_add(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    if (double_is_finite(a) & double_is_finite(b)) {
        return nearest_double(number_sum(double_number(a), double_number(b)));
    }
    let invalid = double_is_nan(a) | double_is_nan(b) | all(a == double_neg(b));
    return select(select(a, b, double_is_finite(a)), DOUBLE_NAN, invalid);
}

fn double_sub(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return double_add(a, double_neg(b));
}

fn double_mul(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return soft_double_mul(a, b);
}

fn soft_double_mul(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    if (double_is_finite(a) & double_is_finite(b)) {
        let x = with_top_bit(double_number(a), 63u);
        let y = with_top_bit(double_number(b), 63u);
        let digits = with_sticky_bit(ulong_mul_high(x.digits, y.digits), long_mul(x.digits, y.digits));
        return nearest_double(Number(x.negative != y.negative, digits, x.exponent + y.exponent + 64));
    }
    return infinite_product(a, b);
}

// a * b, where at least one is not finite.
fn infinite_product(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let invalid = double_is_nan(a) | double_is_nan(b) | double_is_zero(a) | double_is_zero(b);
    return select(DOUBLE_INFINITY | ((a ^ b) & DOUBLE_SIGN), DOUBLE_NAN, invalid);
}

fn soft_double_fma(a: vec2<u32>, b: vec2<u32>, c: vec2<u32>) -> vec2<u32> {
    if (!double_is_finite(a) | !double_is_finite(b)) {
        let product = infinite_product(a, b);
        return select(product, DOUBLE_NAN, double_is_nan(c) | all(c == double_neg(product)));
    }
    if (!double_is_finite(c)) {
        return c;
    }
    return nearest_double(number_fma(double_number(a), double_number(b), double_number(c)));
}

fn double_fma(a: vec2<u32>, b: vec2<u32>, c: vec2<u32>) -> vec2<u32> {
    return soft_double_fma(a, b, c);
}

fn double_mul_add(a: vec2<u32>, b: vec2<u32>, c: vec2<u32>) -> vec2<u32> {
    return soft_double_fma(a, b, c);
}

fn double_div(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return soft_double_div(a, b);
}

fn soft_double_div(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let signed_zero = (a ^ b) & DOUBLE_SIGN;
    let vanishes = double_is_zero(a) | !double_is_finite(b);
    let explodes = double_is_zero(b) | !double_is_finite(a);
    if (vanishes | explodes) {
        let invalid = double_is_nan(a) | double_is_nan(b) | (vanishes & explodes);
        return select(select(signed_zero, signed_zero | DOUBLE_INFINITY, explodes), DOUBLE_NAN, invalid);
    }
    let x = with_top_bit(double_number(a), 62u);
    let y = with_top_bit(double_number(b), 62u);
    var rest = x.digits;
    var quotient = vec2(0u);
    for (var digit = 0; digit < 57; digit++) {
        let fits = ulong_less_equal(y.digits, rest);
        rest = long_shl(select(rest, long_sub(rest, y.digits), fits), 1u);
        quotient = long_shl(quotient, 1u) | vec2(u32(fits), 0u);
    }
    let digits = with_sticky_bit(quotient, rest);
    return nearest_double(Number(x.negative != y.negative, digits, x.exponent - y.exponent - 56));
}

fn double_sqrt(a: vec2<u32>) -> vec2<u32> {
    return soft_double_sqrt(a);
}

fn soft_double_sqrt(a: vec2<u32>) -> vec2<u32> {
    if (double_is_zero(a) | ulong_less_equal(DOUBLE_INFINITY, a)) {
        return select(a, DOUBLE_NAN, long_is_negative(a) & !double_is_zero(a));
    }
    let x = with_top_bit(double_number(a), 62u);
    var pending = long_shl(x.digits, u32(x.exponent & 1));
    var rest = vec2(0u);
    var root = vec2(0u);
    for (var digit = 0; digit < 56; digit++) {
        rest = long_shl(rest, 2u) | ulong_shr(pending, 62u);
        pending = long_shl(pending, 2u);
        let trial = long_shl(root, 2u) | vec2(1u, 0u);
        let fits = ulong_less_equal(trial, rest);
        rest = select(rest, long_sub(rest, trial), fits);
        root = long_shl(root, 1u) | vec2(u32(fits), 0u);
    }
    return nearest_double(Number(false, with_sticky_bit(root, rest), (x.exponent >> 1u) - 24));
}

fn double_trunc(a: vec2<u32>) -> vec2<u32> {
    let fraction_bits = u32(max(-double_number(a).exponent, 0));
    return a & select(DOUBLE_SIGN, long_shl(vec2(0xffffffffu), fraction_bits), fraction_bits < 53u);
}

fn double_floor(a: vec2<u32>) -> vec2<u32> {
    let whole = double_trunc(a);
    if (long_is_negative(a) & any(whole != a)) {
        return double_add(whole, vec2(0u, 0xbff00000u));
    }
    return whole;
}

fn double_ceil(a: vec2<u32>) -> vec2<u32> {
    return double_neg(double_floor(double_neg(a)));
}

fn double_round(a: vec2<u32>) -> vec2<u32> {
    let x = double_number(a);
    if (x.exponent >= 0) {
        return a;
    }
    return nearest_double(Number(x.negative, nearest_magnitude(x, 53u, 0, 0x7ff), 0));
}

fn double_round_to_long(a: vec2<u32>) -> vec2<u32> {
    return long_negate_if(nearest_magnitude(double_number(a), 53u, 0, 0x7ff), long_is_negative(a));
}

// The whole part of the magnitude, or all ones if that does not fit.
fn double_whole_part(a: vec2<u32>) -> vec2<u32> {
    let x = double_number(a);
    let whole = ulong_shr(long_shl(x.digits, 11u), u32(11 - x.exponent));
    return select(vec2(0xffffffffu), whole, x.exponent <= 11);
}

fn double_to_ulong(a: vec2<u32>) -> vec2<u32> {
    return select(select(double_whole_part(a), vec2(0u), long_is_negative(a)), DOUBLE_SIGN, double_is_nan(a));
}

fn double_to_long(a: vec2<u32>) -> vec2<u32> {
    let most = select(~DOUBLE_SIGN, DOUBLE_SIGN, long_is_negative(a));
    let saturated = long_negate_if(ulong_min(double_whole_part(a), most), long_is_negative(a));
    return select(saturated, DOUBLE_SIGN, double_is_nan(a));
}

fn double_to_uint(a: vec2<u32>) -> u32 {
    return select(ulong_min(double_to_ulong(a), vec2(0xffffffffu, 0u)).x, 0x80000000u, double_is_nan(a));
}

fn double_to_int(a: vec2<u32>) -> i32 {
    return i32(long_max(long_min(double_to_long(a), vec2(0x7fffffffu, 0u)), vec2(0x80000000u, 0xffffffffu)).x);
}

fn long_to_double(a: vec2<u32>) -> vec2<u32> {
    return nearest_double(Number(long_is_negative(a), long_abs(a), 0));
}

fn ulong_to_double(a: vec2<u32>) -> vec2<u32> {
    return nearest_double(Number(false, a, 0));
}

fn int_to_double(a: i32) -> vec2<u32> {
    return long_to_double(long_from_int(a));
}

fn uint_to_double(a: u32) -> vec2<u32> {
    return ulong_to_double(vec2(a, 0u));
}

fn float_to_double(a: f32) -> vec2<u32> {
    let x = with_top_bit(float_number(a), 52u);
    let field = select(max(x.exponent + 1075, 0), 0x7ff, float_magnitude(a) >= 0x7f800000u);
    return vec2(x.digits.x, (x.digits.y & 0xfffffu) | (u32(field) << 20u) | (u32(x.negative) << 31u));
}

fn double_to_float(a: vec2<u32>) -> f32 {
    return bitcast<f32>(bitcast<u32>(nearest_float(double_number(a))) | (u32(double_is_nan(a)) << 22u));
}

var<private> double_registers: array<vec2<u32>, 256>;

// Multiply-adds to do, each as the numbers of three registers.
var<private> double_list: array<i32, 64>;

fn set_double(number: i32, value: vec2<u32>) {
    double_registers[number] = value;
}

fn get_double(number: i32) -> vec2<u32> {
    return double_registers[number];
}

fn list_mul_add(step: i32, a: i32, b: i32, c: i32) {
    double_list[step] = a | (b << 8u) | (c << 16u);
}

// Each step leaves its result in the register with its own number.
fn run_list(steps: i32) {
    for (var step = 0; step < steps; step++) {
        let code = double_list[step];
        set_double(step, soft_double_fma(get_double(code & 255), get_double((code >> 8u) & 255), get_double(code >> 16u)));
    }
}
