//! A kernel's faults are contained and explained.

use std::time::Duration;

use cuda2wasm_format::Cause;
use cuda2wasm_runtime::{Dim3, Error, Fault, Launch, Result};

use crate::{builder, devices, kernel};

fn fault(result: Result<()>) -> Fault {
    match result {
        Err(Error::Fault(fault)) => *fault,
        other => panic!("expected a fault, and got {other:?}"),
    }
}

#[test]
fn a_wild_access_names_its_line_and_block() {
    let source = "__global__ void k(int* out, int far) {
        int i = blockIdx.x == 2 && blockIdx.y == 1 ? far : 0;
        out[i] = 1;
    }";
    for device in devices() {
        let (kernel, out) = (kernel(&device, source), device.zeros::<i32>(1).unwrap());
        for far in [1 << 20, -(1 << 20)] {
            let fault = fault(kernel.launch(Launch::new((3, 4), 32), (&out, far)));
            assert_eq!((&fault.cause, fault.block), (&Cause::Access, Dim3 { x: 2, y: 1, z: 0 }));
            assert!(fault.to_string().starts_with("kernel.cu:3:"), "{fault}");
        }
        kernel.launch(Launch::new((3, 4), 32), (&out, 0)).unwrap();
    }
}

#[test]
fn a_fault_stops_the_other_workers() {
    let source = "__global__ void k(volatile int* never) {
        assert(blockIdx.x != 0);
        while (*never == 0) {}
    }";
    let device = builder().build().unwrap();
    let never = device.zeros::<i32>(1).unwrap();
    let fault = fault(kernel(&device, source).launch(Launch::new(1_000_000, 1), (&never,)));
    assert_eq!(fault.cause, Cause::Assert("blockIdx.x != 0".into()));
}

#[test]
fn a_time_limit_stops_only_the_launch_that_passes_it() {
    let source = "__global__ void k(volatile int* go) {
        while (*go == 0) {}
    }";
    for device in devices() {
        let kernel = kernel(&device, source);
        let launch = |go: i32, limit| {
            kernel.launch(Launch::new(8, 1).with_timeout(limit), (&device.upload(&[go])?,))
        };
        for generous in [Duration::from_secs(3600), Duration::MAX] {
            launch(1, generous).unwrap();
            // On a busy machine, a short limit may pass before the loop is reached.
            let stopped_in_loop = [20, 500, 20_000].into_iter().any(|milliseconds| {
                let limit = Duration::from_millis(milliseconds);
                let fault = fault(launch(0, limit)).to_string();
                assert!(fault.contains(&format!("timed out after {limit:?}")), "{fault}");
                fault.starts_with("kernel.cu:2:")
            });
            assert!(stopped_in_loop);
        }
    }
}

#[test]
fn small_overruns_do_not_reach_the_runtime() {
    let source = "__global__ void k(int* only, int* count) {
        only[-1 - (int)threadIdx.x] = -1;
        atomicAdd(count, 1);
    }";
    let device = builder().build().unwrap();
    let (only, count) = (device.zeros::<i32>(1).unwrap(), device.zeros::<i32>(1).unwrap());
    kernel(&device, source).launch(Launch::new(100, 1024), (&only, &count)).unwrap();
    assert_eq!(count.download().unwrap(), [102_400]);
}
