//! Runs each math function on WebAssembly, with multiply-adds fused and not, and checks its error
//! against CUDA's bound. `MATH_SAMPLES` sets the number of random arguments, and makes it print
//! the largest errors.

mod float;
mod functions;
mod inputs;
mod reference;

use std::env;

use cuda2wasm_compiler::{Options, Source, compile};
use cuda2wasm_runtime::{Device, Launch};
use libtest_mimic::{Arguments, Failed, Trial};

use crate::float::Float;
use crate::functions::{Bound, FUNCTIONS, Function};

const QUICK_SAMPLES: usize = 20_000;

fn main() {
    let sweep = env::var("MATH_SAMPLES").ok().map(|count| count.parse().expect("a count"));
    let trials = FUNCTIONS.iter().flat_map(|function| {
        [
            trial::<f32>(function, function.float, sweep),
            trial::<f64>(function, function.double, sweep),
        ]
    });
    libtest_mimic::run(&Arguments::from_args(), trials.flatten().collect()).exit();
}

fn trial<F: Float>(
    function: &'static Function,
    bound: Option<Bound>,
    sweep: Option<usize>,
) -> Option<Trial> {
    let (bound, name) = (bound?, format!("{} {}", F::NAME, function.expression));
    let name = if matches!(bound, Bound::Absolute(_)) { name + ", by distance" } else { name };
    Some(Trial::test(name.clone(), move || {
        let [unfused, fused] = measure::<F>(function, bound, sweep.unwrap_or(QUICK_SAMPLES))?;
        if sweep.is_some() {
            eprintln!("{name}: {unfused} unfused, {fused} fused, bound {}", bound.limit());
        }
        Ok(())
    }))
}

/// The largest errors with plain and with relaxed SIMD, if they are within the bound.
fn measure<F: Float>(
    function: &Function,
    bound: Bound,
    samples: usize,
) -> Result<[f64; 2], Failed> {
    let wasm = compile(Source::new("math.cu", &kernel::<F>(function)), &Options::default())?.wasm;
    let arguments = inputs::arguments::<F>(function, samples);
    let expected: Vec<_> =
        arguments.iter().map(|&[x, y]| (function.reference)(x.into(), y.into())).collect();

    let mut worst = [0.0; 2];
    for (worst, relaxed) in worst.iter_mut().zip([false, true]) {
        let results = run(&wasm, relaxed, &arguments)?;
        for ((&[x, y], got), &expected) in arguments.iter().zip(results).zip(&expected) {
            let error = match bound {
                Bound::Ulps(_) => got.ulps_from(F::nearest(expected)),
                Bound::Absolute(_) if got.ulps_from(F::nearest(expected)) == 0.0 => 0.0,
                Bound::Absolute(_) => (got.into() - expected).abs(),
            };
            if error.is_nan() || error > bound.limit() {
                let case = format!("x = {x:e}, y = {y:e}, relaxed SIMD {relaxed}");
                return Err(format!("{case}: got {got:e}, not {expected:e}: off by {error}").into());
            }
            *worst = error.max(*worst);
        }
    }
    Ok(worst)
}

fn kernel<F: Float>(function: &Function) -> String {
    format!(
        "#include <cuda_fp8.h>
         typedef {} F;
         __global__ void apply(int count, const F* arguments, F* results) {{
             int i = blockIdx.x * blockDim.x + threadIdx.x;
             if (i >= count) return;
             F x = arguments[2 * i], y = arguments[2 * i + 1];
             results[i] = F({});
         }}",
        F::NAME,
        function.expression
    )
}

fn run<F: Float>(wasm: &[u8], relaxed: bool, arguments: &[[F; 2]]) -> Result<Vec<F>, Failed> {
    let device = Device::builder().relaxed_simd(relaxed).cache(None).threads(1).build()?;
    let (count, input) = (arguments.len(), device.upload(arguments.as_flattened())?);
    let mut results = device.allocate::<F>(count)?;
    let kernel = device.load(wasm)?.kernel("apply")?;
    kernel.launch(Launch::cover(count), (i32::try_from(count)?, &input, &mut results))?;
    Ok(results.download()?)
}
