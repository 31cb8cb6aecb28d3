// `float` operations that keep subnormal numbers, which WGSL lets a device take for zero.

fn float_is_subnormal(x: f32) -> bool {
    return float_magnitude(x) - 1u < 0x007fffffu;
}

fn float_is_finite_nonzero(x: f32) -> bool {
    return float_magnitude(x) - 1u < 0x7f7fffffu;
}

fn with_sign_of(magnitude: u32, x: f32) -> f32 {
    return bitcast<f32>(magnitude | (bitcast<u32>(x) & 0x80000000u));
}

// The least normal number in place of a subnormal one, for where only the sign counts.
fn unflushed(x: f32) -> f32 {
    return select(x, with_sign_of(0x00800000u, x), float_is_subnormal(x));
}

// x * 2^64
fn scaled_up(x: f32) -> f32 {
    let from_digits = with_sign_of(bitcast<u32>(f32(float_magnitude(x)) * 0x1p-85f), x);
    return select(x * 0x1p64f, from_digits, float_is_subnormal(x));
}

fn exact_add(a: f32, b: f32) -> f32 {
    if (max(float_magnitude(a), float_magnitude(b)) >= 0x21800000u) {
        return a + b;
    }
    let sum = scaled_up(a) + scaled_up(b);
    let is_normal = float_magnitude(sum) >= 0x20800000u;
    return with_sign_of(select(u32(abs(sum) * 0x1p85f), float_magnitude(sum) - 0x20000000u, is_normal), sum);
}

fn exact_sub(a: f32, b: f32) -> f32 {
    return exact_add(a, -b);
}

fn exact_mul(a: f32, b: f32) -> f32 {
    let product = unflushed(a) * unflushed(b);
    let is_tiny = float_is_subnormal(a) | float_is_subnormal(b) | (float_magnitude(product) <= 0x00800000u);
    if (is_tiny & float_is_finite_nonzero(a) & float_is_finite_nonzero(b)) {
        return nearest_float(float_product(a, b));
    }
    return product;
}

fn exact_div(a: f32, b: f32) -> f32 {
    if (!float_is_finite_nonzero(a) | !float_is_finite_nonzero(b)) {
        return unflushed(a) / unflushed(b);
    }
    let x = with_top_bit(float_number(a), 30u);
    let y = with_top_bit(float_number(b), 30u);
    var rest = x.digits.x;
    var quotient = 0u;
    for (var digit = 0; digit < 28; digit++) {
        let fits = rest >= y.digits.x;
        rest = select(rest, rest - y.digits.x, fits) << 1u;
        quotient = (quotient << 1u) | u32(fits);
    }
    let digits = vec2(quotient | min(rest, 1u), 0u);
    return nearest_float(Number(x.negative != y.negative, digits, x.exponent - y.exponent - 27));
}

fn exact_sqrt(a: f32) -> f32 {
    let root = float_sqrt(select(a, scaled_up(a), float_is_subnormal(a)));
    return select(root, root * 0x1p-32f, float_is_subnormal(a));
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

fn exact_equal(a: f32, b: f32) -> bool {
    let are_zeros = (float_magnitude(a) | float_magnitude(b)) == 0u;
    return are_zeros | ((bitcast<u32>(a) == bitcast<u32>(b)) & !float_is_nan(a));
}

fn exact_less_equal(a: f32, b: f32) -> bool {
    return exact_equal(a, b) | ((float_rank(a) < float_rank(b)) & !float_is_nan(a) & !float_is_nan(b));
}

fn exact_less(a: f32, b: f32) -> bool {
    return exact_less_equal(a, b) & !exact_equal(a, b);
}
