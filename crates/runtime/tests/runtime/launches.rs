//! Arguments, shapes, variables and the spreading of blocks.

use std::sync::{Arc, Barrier};
use std::time::Duration;

use cuda2wasm_compiler::{Options, Source, compile};
use cuda2wasm_format::Path;
use cuda2wasm_runtime::{
    Argument, Backend, Buffer, Device, Error, Kernel, Launch, Module, Optimization,
};
use rayon::ThreadPoolBuilder;

use crate::{builder, devices, kernel};

const SCALE: &str = "__global__ void k(float* x, float by) { x[threadIdx.x] *= by; }";

#[test]
fn everything_can_be_shared_between_threads() {
    const fn shareable<T: Send + Sync>() {}
    const { shareable::<(Device, Module, Kernel, Buffer<f32>, Error)>() }
}

#[test]
fn arguments_of_every_size_arrive() {
    let source = "struct Pair { int a, b; };
        __global__ void k(char c, double d, bool b, short s, Pair p, unsigned long long u,
                          const int* none, double* out) {
            out[0] = c; out[1] = d; out[2] = b; out[3] = s; out[4] = p.b; out[5] = u >> 60;
            out[6] = none == nullptr;
        }";
    for device in devices() {
        let out = device.zeros::<f64>(7).unwrap();
        let arguments = (-3i8, 0.5, true, -300i16, [1, 2], u64::MAX, Argument::null(), &out);
        kernel(&device, source).launch(Launch::new(1, 1), arguments).unwrap();
        assert_eq!(out.download().unwrap(), [-3.0, 0.5, 1.0, -300.0, 2.0, 15.0, 1.0]);
    }
}

#[test]
fn wrong_arguments_are_named() {
    let [device, other] = devices();
    let (kernel, launch) = (kernel(&device, SCALE), Launch::new(1, 1));
    let (floats, ints) = (device.zeros::<f32>(1).unwrap(), device.zeros::<i32>(1).unwrap());
    let foreign = other.zeros::<f32>(1).unwrap();
    for (result, expected) in [
        (kernel.launch(launch, (&floats,)), "it takes 2, and 1 were given"),
        (
            kernel.launch(launch, (&ints, 1f32)),
            "`x` is `float*` (8 bytes), and was given a buffer of `i32`",
        ),
        (
            kernel.launch(launch, (&floats, 1f64)),
            "`by` is `float` (4 bytes), and was given a value of `f64`",
        ),
        (kernel.launch(launch, (&floats, 1)), "a value of `i32`"),
        (kernel.launch(launch, (1u64, 1f32)), "a value of `u64`"),
        (kernel.launch(launch, (&floats, &floats)), "a buffer of `f32`"),
        (kernel.launch(launch, (&floats, Argument::bytes(&[0; 3]))), "given 3 bytes"),
        (kernel.launch(launch, (&foreign, 1f32)), "a buffer of another device"),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    kernel.launch(launch, (Argument::untyped(&ints), 1f32)).unwrap();
}

#[test]
fn shapes_are_held_to_cudas_limits() {
    for device in devices() {
        let plain = kernel(&device, "__global__ void k() {}");
        let bounded = kernel(&device, "__global__ void __launch_bounds__(64) k() {}");
        for (kernel, launch, expected) in [
            (&plain, Launch::new(0, 1), "the grid's x is 0"),
            (&plain, Launch::new((1, 65536), 1), "the grid's y is 65536"),
            (&plain, Launch::new(1, (1, 1, 65)), "the block's z is 65"),
            (&plain, Launch::new(1, (32, 33)), "has 1056 threads, and CUDA allows 1024"),
            (&plain, Launch::new(1, 1).with_shared(u32::MAX), "bytes of shared memory"),
            (&bounded, Launch::new(1, 65), "`__launch_bounds__` allows 64"),
        ] {
            let error = kernel.launch(launch, ()).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
        bounded.launch(Launch::new(1, 64).with_shared(200 << 10), ()).unwrap();
    }
}

#[test]
fn each_module_has_variables_of_its_own() {
    let source = "__constant__ int steps[3] = {1, 2, 3};
        __device__ int total = 100;
        __device__ int* where = &total;
        __global__ void k() { atomicAdd(where, steps[threadIdx.x]); }";
    for device in devices() {
        let [first, second] = [(); 2].map(|()| kernel(&device, source));
        first.module().write_variable("steps", &[10, 20]).unwrap();
        for (kernel, total) in [(&first, 133), (&second, 106)] {
            kernel.launch(Launch::new(1, 3), ()).unwrap();
            assert_eq!(kernel.module().read_variable::<i32>("total").unwrap(), [total]);
        }
        let too_long = first.module().write_variable("steps", &[0; 4]);
        assert!(matches!(too_long, Err(Error::Size { from: 16, to: 12 })));
    }
}

#[test]
fn only_the_wasm_device_loads_a_stored_module() {
    let wasm = compile(Source::new("k.cu", SCALE), &Options::default()).unwrap().wasm;
    let [device, reference] = devices();
    let x = device.upload(&[1.5f32]).unwrap();
    device.load(&wasm).unwrap().kernel("k").unwrap().launch(Launch::new(1, 1), (&x, 4f32)).unwrap();
    assert_eq!(x.download().unwrap(), [6.0]);
    assert!(matches!(reference.load(&wasm), Err(Error::NeedsSource(_))));
}

#[test]
fn every_block_runs_once_however_the_work_is_cut() {
    let source = "__global__ void k(int* runs) {
        runs[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x] += 1;
    }";
    let device = builder().build().unwrap();
    let kernel = kernel(&device, source);
    for (x, y, z) in [(1, 1, 1), (3, 1, 1), (7, 11, 13), (100_003, 2, 1)] {
        let runs = device.zeros::<i32>((x * y * z) as usize).unwrap();
        (0..10).for_each(|_| kernel.launch(Launch::new((x, y, z), 1), (&runs,)).unwrap());
        assert!(runs.download().unwrap().iter().all(|&runs| runs == 10));
    }
}

#[test]
fn a_block_can_wait_for_the_one_before() {
    let source = "__global__ void k(volatile int* turn) {
        while (*turn != blockIdx.x) {}
        *turn = blockIdx.x + 1;
    }";
    let device = builder().threads(2).build().unwrap();
    let turn = device.zeros::<i32>(1).unwrap();
    kernel(&device, source).launch(Launch::new(200, 1), (&turn,)).unwrap();
    assert_eq!(turn.download().unwrap(), [200]);
}

#[test]
fn covering_rounds_each_axis_up() {
    assert_eq!(Launch::cover(0), Launch::new(1, 256));
    assert_eq!(Launch::cover_2d(33, 16), Launch::new((2, 2), (32, 8)));
    assert_eq!(Launch::cover_with([5, 4, 9], (2, 2, 2)), Launch::new((3, 2, 5), (2, 2, 2)));
}

#[test]
fn without_optimisation_threads_run_one_at_a_time() {
    let device = builder().optimization(Optimization::None).build().unwrap();
    let (kernel, x) = (kernel(&device, SCALE), device.upload(&[1.5f32, 2.0]).unwrap());
    kernel.launch(Launch::new(1, 2), (&x, 4f32)).unwrap();
    assert_eq!(x.download().unwrap(), [6.0, 8.0]);
    assert_eq!(kernel.signature().path, Some(Path::Scalar));
}

/// Ends only if its two blocks run at once.
const MEET: &str = "__global__ void k(volatile int* here) {
    here[blockIdx.x] = 1;
    while (!here[1 - blockIdx.x]) {}
}";

#[test]
fn a_given_pool_runs_blocks_and_may_be_the_one_that_launches() {
    let pool = Arc::new(ThreadPoolBuilder::new().num_threads(2).build().unwrap());
    let device = Device::builder().cache(None).thread_pool(pool.clone()).build().unwrap();
    assert_eq!(device.properties().threads, Some(2));
    let meet = |limit| {
        let (launch, here) = (Launch::new(2, 1).with_timeout(limit), device.zeros::<i32>(2)?);
        Ok::<_, Error>((kernel(&device, MEET), launch, here))
    };
    let (kernel, launch, here) = pool.install(|| meet(None)).unwrap();
    pool.install(|| kernel.launch(launch, (&here,))).unwrap();

    // While the pool is taken, nobody comes to run the second block.
    let (kernel, launch, here) = meet(Some(Duration::from_millis(50))).unwrap();
    let barrier = Arc::new(Barrier::new(3));
    let taken = barrier.clone();
    pool.spawn_broadcast(move |_| (0..2).for_each(|_| _ = taken.wait()));
    barrier.wait();
    let result = kernel.launch(launch, (&here,));
    barrier.wait();
    assert!(matches!(result, Err(Error::Fault(_))));
}

#[test]
fn a_kernel_that_has_been_quick_gets_help_when_it_is_not() {
    let device = builder().build().unwrap();
    let (kernel, mut here) = (kernel(&device, MEET), device.upload(&[1, 1]).unwrap());
    (0..200).for_each(|_| kernel.launch(Launch::new(2, 1), (&here,)).unwrap());
    here.fill(0).unwrap();
    kernel.launch(Launch::new(2, 1).with_timeout(Duration::from_secs(60)), (&here,)).unwrap();
}

#[test]
fn in_a_cooperative_launch_any_block_can_wait_for_any_other() {
    let source = "__global__ void k(int* arrived, int* seen) {
        if (threadIdx.x == 0) {
            atomicAdd(arrived, 1);
            while (atomicAdd(arrived, 0) < gridDim.x) {}
        }
        atomicAdd(seen, __syncthreads_count(threadIdx.x % 2));
    }";
    for device in devices() {
        let (kernel, launch) = (kernel(&device, source), Launch::new(20, 40).cooperative());
        let [arrived, seen] = [(); 2].map(|()| device.zeros::<i32>(1).unwrap());
        kernel.launch(launch, (&arrived, &seen)).unwrap();
        assert_eq!(seen.download().unwrap(), [20 * 40 * 20]);

        let too_many = kernel.launch(Launch::new(1025, 1024).cooperative(), (&arrived, &seen));
        assert!(too_many.unwrap_err().to_string().contains("at most 1024 of these fit"));
        let never = device.upload(&[-1]).unwrap();
        let stuck = kernel.launch(launch.with_timeout(Duration::from_millis(20)), (&never, &seen));
        assert!(matches!(stuck, Err(Error::Fault(_))));
    }
}

/// From the second launch on, each worker has a share of the blocks.
#[test]
fn repeated_launches_run_each_block_once_and_stop_on_a_fault() {
    let source = "__global__ void k(int* runs, int* wild) {
        float x = threadIdx.x;
        for (int i = 0; i < 2000; i++) x = x * 0.5f + 1;
        atomicAdd(&runs[blockIdx.y * gridDim.x + blockIdx.x], x == 2);
        if (blockIdx.y == 2) *wild = 1;
    }";
    let device = builder().backend(Backend::Wasm).build().unwrap();
    let (kernel, spare) = (kernel(&device, source), device.zeros::<i32>(1).unwrap());
    for (columns, rows) in [(100, 3), (7, 3), (5, 1), (2, 1), (333, 4)] {
        let runs = device.zeros::<i32>(columns * rows).unwrap();
        let launch = Launch::new([columns as u32, rows as u32, 1], 256);
        kernel.launch(launch, (&runs, &spare)).unwrap();
        assert_eq!(runs.download().unwrap(), vec![256; columns * rows]);
        assert_eq!(kernel.launch(launch, (&runs, Argument::null())).is_err(), rows > 2);
    }
}

#[test]
fn a_kernel_too_large_for_lanes_runs_at_width_one() {
    const SHUFFLES: usize = 7000;
    let source = format!(
        "__global__ void k(unsigned* p) {{ unsigned x = p[threadIdx.x]; {} p[threadIdx.x] = x; }}",
        "x += __shfl_sync(~0u, x, x) + 1;".repeat(SHUFFLES)
    );
    let options = Options { shaders: false, ..Options::default() };
    let compiled = compile(Source::new("k.cu", &source), &options).unwrap();
    assert_eq!(compiled.manifest.kernels[0].path, Path::Scalar);
}
