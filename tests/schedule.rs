//! On the same IR, the path at width one runs threads in exactly the interpreter's order.
//!
//! The fuzzer's kernels are free of races, so they cannot show this. These record their order.

use cuda2wasm_compiler::{Options, Source};
use cuda2wasm_format::Cause;
use cuda2wasm_runtime::{Backend, Device, Error, Launch};
use fastrand::Rng;

const KERNELS: u64 = 30;
const THREADS: u32 = 45;

/// `NOTE` folds a thread's state into `trace` with plain accesses, so it never makes it wait.
const PRELUDE: &str = "
    #define NOTE *trace = *trace * 31 + x + threadIdx.x
    #define PARAMS unsigned *trace, unsigned x, long long wide, int depth
    __shared__ volatile unsigned cells[4];
    __device__ unsigned first(PARAMS), second(PARAMS);";

const SIMPLE: [&str; 12] = [
    "x = x * 5 + *trace % 7;",
    "wide = wide * 77 + x; x += wide >> 30;",
    "x += __activemask();",
    "x += cells[x % 4];",
    "cells[x % 4] = x;",
    "x += atomicAdd(trace + 1, 1);",
    "x += __syncthreads_count(x % 3);",
    "x += __ballot_sync(__activemask(), x & 4);",
    "wide += __shfl_xor_sync(__activemask(), wide, x % 4, 8);",
    "x += __shfl_up_sync(0xffu << (threadIdx.x & 24), x, 3);",
    "if (x % 9 == 0) return x;",
    "if (depth > x % 2) x += (x & 8 ? first : second)(trace, x / 3, wide, depth - 1);",
];

fn statements(rng: &mut Rng, nesting: u32) -> String {
    let statement = |rng: &mut Rng| match rng.u32(0..if nesting == 0 { 1 } else { 6 }) {
        0..3 => format!("{} NOTE;\n", SIMPLE[rng.usize(..SIMPLE.len())]),
        kind => {
            let [a, b] = [(); 2].map(|()| statements(rng, nesting - 1));
            match kind {
                3 => format!("if (x & {}) {{\n{a}}} else {{\n{b}}}\n", rng.u32(1..8)),
                4 => format!("if (x % 3) {{\n{a}}}\n{b}"),
                _ => format!("for (int n = x % 4; n--;) {{\n{a}if (x % 5 == n) break;\n{b}}}\n"),
            }
        }
    };
    (0..rng.u32(1..3)).map(|_| statement(rng)).collect()
}

fn source(rng: &mut Rng) -> String {
    let [first, second] = [3, 2].map(|nesting| statements(rng, nesting));
    format!(
        "{PRELUDE}
        __device__ unsigned first(PARAMS) {{\n{first}return x + wide; }}
        __device__ unsigned second(PARAMS) {{\n{second}return x; }}
        __global__ void run(unsigned* trace) {{
            cells[threadIdx.x % 4] = 0;
            __syncthreads();
            trace[2 + threadIdx.x] = first(trace, threadIdx.x * 2654435761u >> 8, 1, 2);
        }}"
    )
}

/// The trace, and the cause and line of any fault.
fn outcome(device: &Device, source: &str) -> (Vec<u32>, Option<(Cause, Option<u32>)>) {
    let options = Options { force_scalar: true, ..Options::default() };
    let module = device.compile_with(Source::new("order.cu", source), &options).unwrap();
    let mut trace = device.zeros::<u32>(2 + THREADS as usize).unwrap();
    let fault = match module.kernel("run").unwrap().launch(Launch::new(1, THREADS), (&mut trace,)) {
        Ok(()) => None,
        Err(Error::Fault(fault)) => Some((fault.cause, fault.place.map(|place| place.line))),
        Err(error) => panic!("{error}"),
    };
    (trace.download().unwrap(), fault)
}

#[test]
fn width_one_keeps_the_interpreters_order() {
    let builder = || Device::builder().cache(None);
    let reference = builder().backend(Backend::Reference).optimize_reference(true).build().unwrap();
    let wasm = builder().backend(Backend::Wasm).build().unwrap();
    let mut finished = 0;
    for seed in 0..KERNELS {
        let source = source(&mut Rng::with_seed(seed));
        let expected = outcome(&reference, &source);
        assert_eq!(outcome(&wasm, &source), expected, "seed {seed}:{source}");
        finished += u64::from(expected.1.is_none());
    }
    assert!((KERNELS / 2..KERNELS).contains(&finished), "some, and not most, should deadlock");
}
