//! What `include_cuda!` generates, on every device.

use std::mem::offset_of;

use cuda2wasm::{Argument, Backend, Device, Launch};

/// A kernel has a parameter of this name.
const N: i32 = 3;

cuda2wasm::include_cuda!("cuda/shapes.cu", include_dirs = ["cuda/include"], defines = ["SCALE=10"]);
cuda2wasm::include_cuda!(
    "cuda/shapes.cu",
    include_dirs = ["cuda/include"],
    kernels = ["ops::fill<short, 7>"],
    name = Instances,
);

fn devices() -> impl Iterator<Item = Device> {
    let open = |backend| crate::open_or_skip(Device::builder().backend(backend));
    Backend::ALL.into_iter().filter_map(open)
}

#[test]
fn structs_are_laid_out_as_gcc_lays_them_out() {
    assert_eq!((size_of::<Result>(), align_of::<Result>(), size_of::<Packed>()), (288, 16, 5));
    let offsets =
        [offset_of!(Result, vector), offset_of!(Result, packed), offset_of!(Result, type_)];
    assert_eq!(offsets, [16, 73, 88]);
}

#[test]
fn every_field_of_a_struct_arrives() {
    for device in devices() {
        let (pointee, out) = (device.upload(&[0, 4]).unwrap(), device.zeros(7).unwrap());
        let value = Result {
            flag: 1,
            vector: [0.0, 0.0, 0.0, 2.0],
            inner: [Inner::default(), Inner::new(-1, 3.0)],
            pointer: pointee.address(),
            packed: Packed::new(0, 5i32.to_le_bytes()),
            either: Either::new(6),
            type_: [7; 50],
            ..Result::default()
        };
        Shapes::load(&device).unwrap().unpack(Launch::new(1, 1), value, &out).unwrap();
        assert_eq!(out.download().unwrap(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], "{device:?}");
    }
}

#[test]
fn parameters_take_values_slices_and_null_whatever_their_names() {
    for device in devices() {
        let (any, mut out) = (device.upload(&[4u16]).unwrap(), device.zeros(2).unwrap());
        let (shapes, mut second) = (Shapes::load(&device).unwrap(), out.slice_mut(1..).unwrap());
        let (one, null) = (Launch::new(1, 1), Argument::null());
        shapes.load_(one, N, true, [0, 200], &any, null, &mut second).unwrap();
        assert_eq!(out.download().unwrap(), [0, 1235], "{device:?}");
    }
}

#[test]
fn an_instance_runs_on_a_stream() {
    for device in devices() {
        let (stream, out) = (device.stream().unwrap(), device.zeros::<i16>(3).unwrap());
        let instances = Instances::load(&device).unwrap();
        instances.on(&stream).ops_fill_short_7(Launch::new(1, 2), &out).unwrap();
        assert_eq!(stream.download(&out).unwrap().wait().unwrap(), [7, 7, 0]);
    }
}
