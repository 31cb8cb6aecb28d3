//! The exact multiply-add that a module computes for itself where the engine has none.

use cuda2wasm_ir::{Const, Type, eval};
use cuda2wasm_runtime::Launch;

use crate::{builder, kernel};

/// Compares it with Rust's `mul_add`.
fn check(ty: Type, cases: impl Iterator<Item = [Const; 3]>) {
    let (number, bits) = if ty == Type::F32 { ("float", "unsigned") } else { ("double", "size_t") };
    let source = format!(
        "union Value {{ {bits} bits; {number} number; }};
        __global__ void k(const size_t* cases, size_t* results, int n) {{
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i >= n) return;
            Value v[3];
            for (int arg = 0; arg < 3; arg++) v[arg].bits = cases[3 * i + arg];
            v[0].number = fma(v[0].number, v[1].number, v[2].number);
            results[i] = v[0].bits;
        }}"
    );
    let device = builder().relaxed_simd(false).build().unwrap();
    let cases: Vec<_> = cases.collect();
    let bits: Vec<_> = cases.iter().map(|case| case.map(Const::bits)).collect();
    let (bits, results) = (device.upload(&bits).unwrap(), device.zeros(cases.len()).unwrap());
    let arguments = (&bits, &results, cases.len() as i32);
    kernel(&device, &source).launch(Launch::cover(cases.len()), arguments).unwrap();

    for (&[a, b, c], got) in cases.iter().zip(results.download().unwrap()) {
        let (got, expected) = (Const::new(ty, got), eval::fma(a, b, c));
        let both_nan = got.float().is_nan() && expected.float().is_nan();
        assert!(got == expected || both_nan, "{:x?}", [a, b, c, got, expected].map(Const::bits));
    }
}

/// The bits of the fraction, and the largest biased exponent of a finite number.
fn format(ty: Type) -> (u32, i64) {
    if ty == Type::F32 { (23, 254) } else { (52, 2046) }
}

/// A number whose fraction often has few bits set or clear, so that ties are common.
fn number(rng: &mut fastrand::Rng, ty: Type, exponent: i64) -> Const {
    let (bits, top) = format(ty);
    let sparse = (0..rng.u32(0..4)).fold(0, |all, _| all | 1 << rng.u32(0..bits));
    let fraction = [rng.u64(..), sparse, !sparse][rng.usize(0..3)] & ((1 << bits) - 1);
    let sign = u64::from(rng.bool()) << (ty.bits() - 1);
    Const::new(ty, sign | (exponent.clamp(0, top) as u64) << bits | fraction)
}

/// Products in the middle and at both ends of the range, with addends that reach into them.
fn random_case(rng: &mut fastrand::Rng, ty: Type) -> [Const; 3] {
    let (bits, top) = format(ty);
    let reach = i64::from(bits) * 2 + 12;
    let product = [0, top / 2, top, rng.i64(-top..top * 2)][rng.usize(0..4)];
    let product = product + rng.i64(-reach..reach) / rng.i64(1..20);
    let [left, gap] = [rng.i64(-20..=top), rng.i64(-reach..reach)];
    let [a, b, c] = [left, product + top / 2 - left.max(0), product + gap]
        .map(|exponent| number(rng, ty, exponent));
    let cancelling = Const::from_float(ty, -a.float() * b.float()).bits() ^ rng.u64(0..4);
    [a, b, if rng.u32(0..4) == 0 { Const::new(ty, cancelling) } else { c }]
}

#[test]
fn matches_mul_add_near_ties_underflow_overflow_and_cancellation() {
    let mut rng = fastrand::Rng::with_seed(1);
    for ty in [Type::F32, Type::F64] {
        check(ty, std::iter::repeat_with(|| random_case(&mut rng, ty)).take(200_000));
    }
}

#[test]
fn matches_mul_add_on_special_values() {
    for ty in [Type::F32, Type::F64] {
        let [one, half, infinity] =
            [1.0, 0.5, f64::INFINITY].map(|x| Const::from_float(ty, x).bits());
        let normal = 1 << format(ty).0;
        let magnitudes =
            [0, 1, 3, normal - 1, normal, half, one, one + 1, infinity - 1, infinity, infinity + 1];
        let values = magnitudes.map(|bits| [bits, bits | 1 << (ty.bits() - 1)]).concat();
        let pick = |index: usize| Const::new(ty, values[index % values.len()]);
        let count = values.len();
        check(ty, (0..count.pow(3)).map(|n| [n, n / count, n / count / count].map(pick)));
    }
}
