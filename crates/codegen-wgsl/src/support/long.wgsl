// 64-bit integers, each as its low and its high half.

fn long_from_int(a: i32) -> vec2<u32> {
    return vec2(u32(a), u32(a >> 31u));
}

fn long_is_negative(a: vec2<u32>) -> bool {
    return i32(a.y) < 0;
}

fn long_is_zero(a: vec2<u32>) -> bool {
    return (a.x | a.y) == 0u;
}

fn long_add(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let low = a.x + b.x;
    return vec2(low, a.y + b.y + u32(low < a.x));
}

fn long_sub(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn long_negate_if(a: vec2<u32>, negate: bool) -> vec2<u32> {
    return select(a, long_sub(vec2(0u), a), negate);
}

fn long_abs(a: vec2<u32>) -> vec2<u32> {
    return long_negate_if(a, long_is_negative(a));
}

fn long_product(a: u32, b: u32) -> vec2<u32> {
    return vec2(a * b, uint_mul_high(a, b));
}

fn long_mul(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return long_product(a.x, b.x) + vec2(0u, a.x * b.y + a.y * b.x);
}

fn ulong_mul_high(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let middle = long_add(long_product(a.y, b.x), vec2(uint_mul_high(a.x, b.x), 0u));
    let other = long_add(long_product(a.x, b.y), vec2(middle.x, 0u));
    return long_add(long_add(long_product(a.y, b.y), vec2(middle.y, 0u)), vec2(other.y, 0u));
}

fn long_mul_high(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let excess = long_add(select(vec2(0u), b, long_is_negative(a)), select(vec2(0u), a, long_is_negative(b)));
    return long_sub(ulong_mul_high(a, b), excess);
}

fn ulong_less(a: vec2<u32>, b: vec2<u32>) -> bool {
    return select(a.x, a.y, a.y != b.y) < select(b.x, b.y, a.y != b.y);
}

fn ulong_less_equal(a: vec2<u32>, b: vec2<u32>) -> bool {
    return !ulong_less(b, a);
}

fn long_less(a: vec2<u32>, b: vec2<u32>) -> bool {
    return ulong_less(a ^ vec2(0u, 0x80000000u), b ^ vec2(0u, 0x80000000u));
}

fn long_less_equal(a: vec2<u32>, b: vec2<u32>) -> bool {
    return !long_less(b, a);
}

fn long_min(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return select(a, b, long_less(b, a));
}

fn long_max(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return select(a, b, long_less(a, b));
}

fn ulong_min(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return select(a, b, ulong_less(b, a));
}

fn ulong_max(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return select(a, b, ulong_less(a, b));
}

fn long_shl(a: vec2<u32>, count: u32) -> vec2<u32> {
    let n = count & 31u;
    let near = vec2(a.x << n, (a.y << n) | ((a.x >> 1u) >> (31u - n)));
    return select(vec2(0u), select(vec2(0u, near.x), near, count < 32u), count < 64u);
}

fn ulong_shr(a: vec2<u32>, count: u32) -> vec2<u32> {
    let n = count & 31u;
    let near = vec2((a.x >> n) | ((a.y << 1u) << (31u - n)), a.y >> n);
    return select(vec2(0u), select(vec2(near.y, 0u), near, count < 32u), count < 64u);
}

fn long_shr(a: vec2<u32>, count: u32) -> vec2<u32> {
    let fill = vec2(u32(i32(a.y) >> 31u));
    return ulong_shr(a ^ fill, count) ^ fill;
}

fn long_clz(a: vec2<u32>) -> vec2<u32> {
    return vec2(select(countLeadingZeros(a.y), 32u + countLeadingZeros(a.x), a.y == 0u), 0u);
}

fn long_ctz(a: vec2<u32>) -> vec2<u32> {
    return vec2(select(countTrailingZeros(a.x), 32u + countTrailingZeros(a.y), a.x == 0u), 0u);
}

fn long_popcount(a: vec2<u32>) -> vec2<u32> {
    return vec2(countOneBits(a.x) + countOneBits(a.y), 0u);
}

fn ulong_div(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    if (long_is_zero(b)) {
        return vec2(0xffffffffu);
    }
    if ((a.y | b.y) == 0u) {
        return vec2(a.x / b.x, 0u);
    }
    var quotient = vec2(0u);
    var rest = a;
    for (var place = i32(long_clz(b).x) - i32(long_clz(a).x); place >= 0; place--) {
        let part = long_shl(b, u32(place));
        let fits = ulong_less_equal(part, rest);
        rest = select(rest, long_sub(rest, part), fits);
        quotient = long_add(quotient, quotient) | vec2(u32(fits), 0u);
    }
    return quotient;
}

fn ulong_rem(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return long_sub(a, long_mul(ulong_div(a, b), b));
}

fn long_div(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let negative = long_is_negative(a ^ b) && !long_is_zero(b);
    return long_negate_if(ulong_div(long_abs(a), long_abs(b)), negative);
}

fn long_rem(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return long_sub(a, long_mul(long_div(a, b), b));
}

fn to_u64(a: vec2<u32>) -> u64 {
    return u64(a.x) | (u64(a.y) << 32u);
}

fn from_u64(a: u64) -> vec2<u32> {
    return vec2(u32(a), u32(a >> 32u));
}
