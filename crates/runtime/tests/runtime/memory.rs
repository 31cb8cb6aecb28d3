//! Buffers, the limit, and a device that threads share.

use std::thread;

use cuda2wasm_runtime::{Argument, Buffer, Error, Kernel, Launch};

use crate::{builder, devices, kernel};

const FILL: &str = "__global__ void k(int* out, int n, int value) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = value + i;
}";

#[test]
fn passing_the_limit_is_an_error_that_leaves_the_device_usable() {
    let device = builder().memory_limit(1000).build().unwrap();
    let first = device.upload(&[7u8; 600]).unwrap();
    let error = device.zeros::<u8>(401).unwrap_err();
    assert!(matches!(error, Error::OutOfMemory { requested: 401, in_use: 600, limit: 1000 }));
    assert!(device.allocate::<f64>(usize::MAX).is_err());
    drop(first);
    assert_eq!(device.zeros::<u8>(700).unwrap().download().unwrap(), [0; 700]);
    let statistics = device.statistics();
    assert_eq!((statistics.allocations, statistics.in_use, statistics.peak), (0, 0, 700));
}

#[test]
fn memory_grows_only_as_far_as_it_is_used() {
    let device = builder().build().unwrap();
    (0..100).for_each(|_| drop(device.allocate::<u8>(1 << 20).unwrap()));
    assert!(device.statistics().reserved < 2 << 20);
}

#[test]
fn views_nest_and_refuse_a_launch() {
    for device in devices() {
        let (from, mut to) = (device.upload(&[1, 2]).unwrap(), device.zeros(2).unwrap());
        from.read(|values| to.copy_from(values)).unwrap().unwrap();
        assert_eq!(to.download().unwrap(), [1, 2]);
        assert!(matches!(to.copy_from(&[1]), Err(Error::Size { from: 4, to: 8 })));
        assert!(device.zeros::<f64>(0).unwrap().download().unwrap().is_empty());

        let kernel = kernel(&device, FILL);
        let launch = || kernel.launch(Launch::cover(2), (&to, 2, 5));
        assert!(matches!(to.read(|_| launch()).unwrap(), Err(Error::Viewing)));
        launch().unwrap();
    }
}

/// One thread's random allocations, launches, faults and frees, each checked.
fn use_at_random(kernel: &Kernel, seed: u64, operations: usize) {
    let (device, mut random) = (kernel.module().device(), fastrand::Rng::with_seed(seed));
    let launch = |out: Argument, len: usize, value: i32| {
        kernel.launch(Launch::cover(len), (out, len as i32, value))
    };
    // Each buffer, with the value that it was last filled from.
    let mut live: Vec<(Buffer<i32>, Option<i32>)> = Vec::new();
    let check = |(buffer, value): (Buffer<i32>, Option<i32>)| {
        let Some(first) = value else { return };
        let is_right = |values: &[i32]| values.iter().zip(first..).all(|(&a, b)| a == b);
        assert!(buffer.read(is_right).unwrap());
    };
    for _ in 0..operations {
        let (len, chosen) = (random.usize(..1 << 14) >> random.u32(..12), random.usize(..16));
        match (random.u8(..20), live.get_mut(chosen)) {
            (0, _) => {
                let result = launch(Argument::null(), len + 1, 0);
                assert!(matches!(result, Err(Error::Fault(_))), "{result:?}");
            }
            (_, None) => match device.allocate(len) {
                Ok(buffer) => live.push((buffer, None)),
                Err(error) => assert!(matches!(error, Error::OutOfMemory { .. }), "{error}"),
            },
            (..12, Some((buffer, value))) => {
                launch((&*buffer).into(), buffer.len(), *value.insert(random.i32(0..1000)))
                    .unwrap();
            }
            _ => check(live.swap_remove(chosen)),
        }
    }
    live.into_iter().for_each(check);
}

#[test]
fn eight_threads_get_their_own_answers_and_leave_the_pool_in_one_piece() {
    // They are often at the limit.
    let device = builder().memory_limit(400 << 10).build().unwrap();
    let before = device.statistics();
    let kernel = kernel(&device, FILL);
    thread::scope(|scope| {
        for seed in 0..8 {
            let kernel = &kernel;
            scope.spawn(move || use_at_random(kernel, seed, 100_000 / 8));
        }
    });
    drop(kernel);
    let after = device.statistics();
    assert_eq!((after.allocations, after.in_use, after.largest_free), (0, 0, before.largest_free));
    assert!(after.peak <= 400 << 10, "{after:?}");
}
