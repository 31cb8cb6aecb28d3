// 32-bit operations where WGSL's own differ from CUDA's.

fn int_opaque(a: i32, zero: u32) -> i32 {
    return a ^ i32(zero);
}

fn int_div(a: i32, b: i32) -> i32 {
    return select(a / b, -1, b == 0);
}

// Some drivers leave `%` of a negative number undefined.
fn int_rem(a: i32, b: i32) -> i32 {
    return a - a / b * b;
}

fn uint_div(a: u32, b: u32) -> u32 {
    return select(a / b, 0xffffffffu, b == 0u);
}

fn uint_rem(a: u32, b: u32) -> u32 {
    return a - a / b * b;
}

fn int_shl(a: i32, count: u32) -> i32 {
    return select(0, a << (count & 31u), count < 32u);
}

fn int_shr(a: i32, count: u32) -> i32 {
    return a >> min(count, 31u);
}

fn uint_shr(a: u32, count: u32) -> u32 {
    return select(0u, a >> (count & 31u), count < 32u);
}

fn uint_mul_high(a: u32, b: u32) -> u32 {
    let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u);
}

fn int_mul_high(a: i32, b: i32) -> i32 {
    return i32(uint_mul_high(u32(a), u32(b))) - (b & (a >> 31u)) - (a & (b >> 31u));
}
