// `float` operations that WGSL leaves loose. A driver may assume that no value is NaN or infinite,
// so such values are told by their bits.

// `zero` is 0, which a driver cannot know. So it can neither fold x nor rearrange around it.
fn opaque(x: f32, zero: u32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) ^ zero);
}

fn float_magnitude(x: f32) -> u32 {
    return bitcast<u32>(x) & 0x7fffffffu;
}

fn float_is_nan(x: f32) -> bool {
    return float_magnitude(x) > 0x7f800000u;
}

fn float_is_normal(x: f32) -> bool {
    return float_magnitude(x) - 0x00800000u < 0x7f000000u;
}

// Integers in the same order as the floats, with -0 below +0.
fn float_rank(x: f32) -> i32 {
    let bits = bitcast<i32>(x);
    return bits ^ ((bits >> 31u) & 0x7fffffff);
}

fn float_min(a: f32, b: f32) -> f32 {
    return select(a, b, float_is_nan(a) | (!float_is_nan(b) & (float_rank(b) < float_rank(a))));
}

fn float_max(a: f32, b: f32) -> f32 {
    return select(a, b, float_is_nan(a) | (!float_is_nan(b) & (float_rank(a) < float_rank(b))));
}

// WGSL allows a quotient an error of 2.5 units in the last place. One exact remainder mends that.
fn float_div(a: f32, b: f32) -> f32 {
    let quotient = a / b;
    if (!fused) {
        return quotient;
    }
    let mended = fma(fma(-quotient, b, a), 1.0 / b, quotient);
    return select(quotient, mended, float_is_normal(mended));
}

fn float_sqrt(a: f32) -> f32 {
    let root = sqrt(a);
    if (!fused) {
        return root;
    }
    let mended = fma(fma(-root, root, a), 0.5 / root, root);
    return select(root, mended, float_is_normal(mended));
}

fn float_fma(a: f32, b: f32, c: f32) -> f32 {
    if (fused) {
        return fma(a, b, c);
    }
    return exact_fma(a, b, c);
}

fn float_to_int(x: f32) -> i32 {
    let saturated = select(i32(x), 0x7fffffff, bitcast<i32>(x) >= 0x4f000000);
    return select(saturated, 0, float_is_nan(x));
}

fn float_to_uint(x: f32) -> u32 {
    let saturated = select(u32(x), 0xffffffffu, bitcast<i32>(x) >= 0x4f800000);
    return select(saturated, 0u, bitcast<u32>(x) > 0x7f800000u);
}

fn float_to_long(x: f32) -> vec2<u32> {
    return double_to_long(float_to_double(x));
}

fn float_to_ulong(x: f32) -> vec2<u32> {
    return double_to_ulong(float_to_double(x));
}

fn long_to_float(a: vec2<u32>) -> f32 {
    return nearest_float(Number(long_is_negative(a), long_abs(a), 0));
}

fn ulong_to_float(a: vec2<u32>) -> f32 {
    return nearest_float(Number(false, a, 0));
}
