//! Copies, fills, streams, events and the profile, on every device that this machine has.

use std::time::Duration;

use cuda2wasm_runtime::{Activity, Argument, Backend, Error, Launch};

use crate::{builder, devices, every_device, kernel};

const STEP: &str = "__global__ void k(unsigned* x, unsigned n) {
    x[threadIdx.x] = 3 * x[threadIdx.x] + n;
}";

#[test]
fn copies_and_fills_take_any_length() {
    for device in every_device(builder()) {
        for len in [0, 1, 3, 17, 4099] {
            let values: Vec<_> = (0..len).map(|index| [index as u8, 7, 9]).collect();
            let (mut from, mut to) = (device.upload(&values).unwrap(), device.zeros(len).unwrap());
            assert_eq!(to.download().unwrap(), vec![[0; 3]; len], "{device:?}");
            to.copy_from_buffer(&from).unwrap();
            for pattern in [[1, 2, 3], [5; 3], [0; 3]] {
                from.fill(pattern).unwrap();
                assert_eq!(from.download().unwrap(), vec![pattern; len], "{device:?}");
            }
            assert_eq!(to.download().unwrap(), values, "{device:?}");
        }
    }
}

#[test]
fn a_stream_keeps_its_order_over_many_batches() {
    for device in every_device(builder()) {
        let (kernel, stream) = (kernel(&device, STEP), device.stream().unwrap());
        let (mut x, mut copy) = (device.allocate(4).unwrap(), device.allocate(4).unwrap());
        let (mut expected, mut downloads) = (1u32, Vec::new());
        stream.fill(&mut x, expected).unwrap();
        for n in 0..700u32 {
            stream.launch(&kernel, Launch::new(1, 4), (&mut x, n)).unwrap();
            expected = expected.wrapping_mul(3).wrapping_add(n);
            if n % 300 == 99 {
                stream.copy(&mut copy, &x).unwrap();
                stream.upload(&mut x, vec![n; 4]).unwrap();
                downloads
                    .push((stream.download(&copy).unwrap(), std::mem::replace(&mut expected, n)));
            }
        }
        stream.synchronize().unwrap();
        assert_eq!(x.download().unwrap(), [expected; 4], "{device:?}");
        for (download, expected) in downloads {
            assert_eq!(download.wait().unwrap(), [expected; 4], "{device:?}");
        }
    }
}

#[test]
fn an_event_orders_two_streams_and_queued_work_keeps_its_buffers() {
    for device in every_device(builder()) {
        let (kernel, gate) = (kernel(&device, STEP), builder().build().unwrap());
        let [held, first, second] = [&gate, &device, &device].map(|it| it.stream().unwrap());
        let (mut latch, mut x) = (gate.zeros::<u8>(1).unwrap(), device.upload(&[1u32]).unwrap());
        let (in_use, viewed) = (device.statistics().in_use, gate.zeros::<u8>(1).unwrap());
        // Nothing on `held` can run during this view, and so nothing on the other streams does.
        let queue = |_: &[u8]| {
            held.fill(&mut latch, 1).unwrap();
            first.wait_for(&held.record());
            let (start, dropped) = (first.record(), device.zeros::<u32>(1).unwrap());
            first.launch(&kernel, Launch::new(1, 1), (&dropped, 0u32)).unwrap();
            first.launch(&kernel, Launch::new(1, 1), (&mut x, 1u32)).unwrap();
            let end = first.record();
            second.wait_for(&end);
            second.launch(&kernel, Launch::new(1, 1), (&mut x, 2u32)).unwrap();
            drop(dropped);
            assert_eq!(device.statistics().in_use, in_use + 4);
            assert!(!end.has_happened() && matches!(first.synchronize(), Err(Error::Viewing)));
            (start, end)
        };
        let (start, end) = viewed.read(queue).unwrap();
        assert_eq!(second.download(&x).unwrap().wait().unwrap(), [14], "{device:?}");
        assert!(end.since(&start).unwrap() > Duration::ZERO);
        assert_eq!(start.since(&end).unwrap(), Duration::ZERO);
        assert_eq!(device.statistics().in_use, in_use);
    }
}

#[test]
fn a_fault_is_reported_once_and_by_its_own_stream() {
    // On `cuda`, a fault loses the device.
    for device in every_device(builder()).filter(|it| it.properties().backend != Backend::Cuda) {
        let (kernel, mut x) = (kernel(&device, STEP), device.upload(&[1u32]).unwrap());
        let [failing, other] = [(); 2].map(|()| device.stream().unwrap());
        failing.launch(&kernel, Launch::new(1, 1), (Argument::null(), 0u32)).unwrap();
        other.launch(&kernel, Launch::new(1, 1), (&mut x, 2u32)).unwrap();
        other.synchronize().unwrap();
        assert!(matches!(failing.download(&x).unwrap().wait(), Err(Error::Skipped)));
        assert!(matches!(failing.synchronize(), Err(Error::Fault(_))), "{device:?}");
        assert_eq!(failing.download(&x).unwrap().wait().unwrap(), [5]);
    }
}

#[test]
fn a_stream_checks_its_work_at_once() {
    let [device, other] = devices();
    let (stream, mut x) = (device.stream().unwrap(), device.zeros::<u32>(2).unwrap());
    let mut foreign = other.zeros::<u32>(2).unwrap();
    assert!(matches!(stream.upload(&mut x, vec![1]), Err(Error::Size { from: 4, to: 8 })));
    assert!(matches!(stream.copy(&mut x, &foreign), Err(Error::OtherDevice)));
    assert!(matches!(foreign.copy_from_buffer(&x), Err(Error::OtherDevice)));
    let launch = |device| stream.launch(&kernel(device, STEP), Launch::new(1, 1), (&x,));
    assert!(matches!(launch(&other), Err(Error::OtherDevice)));
    assert!(matches!(launch(&device), Err(Error::Arguments { .. })));
}

#[test]
fn the_profile_counts_launches_and_bytes() {
    for device in every_device(builder().profile(true)) {
        let (kernel, stream) = (kernel(&device, STEP), device.stream().unwrap());
        device.take_profile();
        let (x, mut y) = (device.upload(&[0u32; 8]).unwrap(), device.zeros(8).unwrap());
        kernel.launch(Launch::new(1, 8), (&x, 1u32)).unwrap();
        stream.launch(&kernel, Launch::new(1, 8), (&x, 1u32)).unwrap();
        stream.copy(&mut y, &x).unwrap();
        assert_eq!(stream.download(&y).unwrap().wait().unwrap(), [4; 8]);

        let profile = device.take_profile();
        let counts = profile.iter().map(|(_, totals)| (totals.count, totals.bytes));
        assert!(counts.eq([(2, 0), (1, 32), (1, 32), (1, 32), (1, 32)]), "{profile}");
        assert!(profile.totals(&Activity::Launch("k".into())).time > Duration::ZERO);
        assert!(profile.to_string().contains("32  upload\n"), "{profile}");
        assert_eq!(device.take_profile().iter().count(), 0);
    }
}
