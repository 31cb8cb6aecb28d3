//! Buffers, the limit, and a device that threads share.

use std::thread;

use cuda2wasm_runtime::{Error, Launch};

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

#[test]
fn threads_that_share_a_device_get_their_own_answers() {
    let device = builder().build().unwrap();
    let kernel = kernel(&device, FILL);
    let before = device.statistics();
    let work = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..200 {
            let (n, value) = (random.i32(1..20_000), random.i32(0..1000));
            let (out, launch) =
                (device.allocate::<i32>(n as usize).unwrap(), Launch::cover(n as usize));
            if random.u8(..10) == 0 {
                let null = cuda2wasm_runtime::Argument::null();
                assert!(matches!(kernel.launch(launch, (null, n, value)), Err(Error::Fault(_))));
            }
            kernel.launch(launch, (&out, n, value)).unwrap();
            assert!(out.read(|out| out.iter().copied().eq(value..value + n)).unwrap());
        }
    };
    thread::scope(|scope| (0..8).for_each(|seed| drop(scope.spawn(move || work(seed)))));
    let after = device.statistics();
    assert_eq!((after.in_use, after.largest_free), (before.in_use, before.largest_free));
}
