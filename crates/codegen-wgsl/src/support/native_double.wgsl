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

// Vulkan does not promise that these two are rounded correctly, so they are mended as for `float`.
fn double_div(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let quotient = to_f64(a) / to_f64(b);
    return mended_double(quotient, fma(-quotient, to_f64(b), to_f64(a)), 1.0 / to_f64(b));
}

fn double_sqrt(a: vec2<u32>) -> vec2<u32> {
    let root = sqrt(to_f64(a));
    return mended_double(root, fma(-root, root, to_f64(a)), 0.5 / root);
}

fn mended_double(rough: f64, remainder: f64, slope: f64) -> vec2<u32> {
    let mended = from_f64(fma(remainder, slope, rough));
    let is_normal = double_abs(mended).y - 0x00100000u < 0x7fe00000u;
    return select(from_f64(rough), mended, fused & is_normal);
}

fn int_to_double(a: i32) -> vec2<u32> {
    return from_f64(f64(a));
}

// An `f64` may flush subnormal numbers too. These are like the functions for `float`.

fn double_watch(x: vec2<u32>, least: vec2<u32>) {
    tiny |= select(i32(double_abs(x).y - least.y), 0, double_is_zero(x));
}

fn double_watch_divisor(x: vec2<u32>) {
    tiny |= i32(power_of_two(510).y - double_abs(x).y);
}

fn power_of_two(exponent: i32) -> vec2<u32> {
    return vec2(0u, u32(exponent + 1023) << 20u);
}

fn double_is_below(x: vec2<u32>, exponent: i32) -> bool {
    return double_abs(x).y < power_of_two(exponent).y;
}

// x * 2^128
fn double_scaled_up(x: vec2<u32>) -> vec2<u32> {
    let from_digits = double_sub(double_abs(x) | power_of_two(-894), power_of_two(-894));
    return select(double_mul(x, power_of_two(128)), from_digits | (x & DOUBLE_SIGN), double_is_below(x, -1022));
}

// x * 2^-128
fn double_scaled_down(x: vec2<u32>) -> vec2<u32> {
    let digits = double_add(double_abs(x), power_of_two(-894)) - power_of_two(-894);
    return select(x - vec2(0u, 128u << 20u), digits | (x & DOUBLE_SIGN), double_is_below(x, -894));
}

fn exact_double_add(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let are_tiny = double_is_below(a, -860) & double_is_below(b, -860);
    return select(double_add(a, b), double_scaled_down(double_add(double_scaled_up(a), double_scaled_up(b))), are_tiny);
}

fn exact_double_sub(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return exact_double_add(a, double_neg(b));
}

fn exact_double_mul_add(a: vec2<u32>, b: vec2<u32>, c: vec2<u32>) -> vec2<u32> {
    let swaps = double_abs(a).y > double_abs(b).y;
    let small = select(a, b, swaps);
    let large = select(b, a, swaps);
    let is_subnormal = double_is_below(small, -1022);
    let are_tiny = double_is_below(double_mul(double_scaled_up(small), large), -732) & double_is_below(c, -860);
    let result = double_mul_add(
        select(small, double_scaled_up(small), are_tiny | is_subnormal),
        select(large, double_mul(large, power_of_two(-128)), !are_tiny & is_subnormal),
        select(c, double_scaled_up(c), are_tiny),
    );
    return select(result, double_scaled_down(result), are_tiny);
}
