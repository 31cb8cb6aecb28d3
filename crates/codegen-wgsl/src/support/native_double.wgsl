// What replaces the costly parts of `double` on a device with `f64`.

fn to_f64(a: vec2<u32>) -> f64 {
    return bitcast<f64>(to_u64(a));
}

fn from_f64(a: f64) -> vec2<u32> {
    return from_u64(bitcast<u64>(a));
}

fn double_add(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return from_f64(to_f64(a) + to_f64(b));
}

fn double_mul(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return from_f64(to_f64(a) * to_f64(b));
}

fn double_mul_add(a: vec2<u32>, b: vec2<u32>, c: vec2<u32>) -> vec2<u32> {
    return from_f64(fma(to_f64(a), to_f64(b), to_f64(c)));
}

fn double_fma(a: vec2<u32>, b: vec2<u32>, c: vec2<u32>) -> vec2<u32> {
    if (fused) {
        return double_mul_add(a, b, c);
    }
    return soft_double_fma(a, b, c);
}

fn double_div(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return from_f64(to_f64(a) / to_f64(b));
}

fn double_sqrt(a: vec2<u32>) -> vec2<u32> {
    return from_f64(sqrt(to_f64(a)));
}

fn int_to_double(a: i32) -> vec2<u32> {
    return from_f64(f64(a));
}
