//! Parts of buffers, on every device.

use cuda2wasm_runtime::{Error, Launch};

use crate::{builder, every_device, kernel};

#[test]
fn any_range_of_bytes_is_read_and_written_as_in_a_vec() {
    for device in every_device(builder()) {
        let mut random = fastrand::Rng::with_seed(5);
        let pattern: Vec<u8> = (100..123).collect();
        let mut expected: Vec<u8> = (0..23).collect();
        let [mut buffer, other] = [&expected, &pattern].map(|it| device.upload(it).unwrap());
        for turn in 0..300 {
            let len = random.usize(..=23);
            let [to, from] = [(); 2].map(|()| random.usize(..=23 - len)).map(|at| at..at + len);
            let mut part = buffer.slice_mut(to.clone()).unwrap();
            assert_eq!(part.download().unwrap(), expected[to.clone()]);
            if turn % 3 == 0 {
                let value = random.u8(..2);
                part.fill(value).unwrap();
                expected[to].fill(value);
            } else {
                match turn % 3 {
                    1 => part.copy_from(&pattern[from.clone()]).unwrap(),
                    _ => part.copy_from_buffer(&other.slice(from.clone()).unwrap()).unwrap(),
                }
                expected[to].copy_from_slice(&pattern[from]);
            }
            assert_eq!(buffer.download().unwrap(), expected, "{device:?}");
        }
    }
}

#[test]
fn kernels_and_streams_take_slices_of_slices() {
    let source =
        "__global__ void k(const int* from, int* to) { to[threadIdx.x] = -from[threadIdx.x]; }";
    for device in every_device(builder()) {
        let (kernel, stream) = (kernel(&device, source), device.stream().unwrap());
        let (from, mut to) = (device.upload(&[1, 2, 3, 4]).unwrap(), device.zeros(5).unwrap());
        let tail = from.slice(1..).unwrap();
        let arguments = (&tail.slice(1..=2).unwrap(), &mut to.slice_mut(1..).unwrap());
        kernel.launch(Launch::new(1, 2), arguments).unwrap();
        stream.fill(&mut to.slice_mut(4..).unwrap(), 7).unwrap();
        assert_eq!(stream.download(&to).unwrap().wait().unwrap(), [0, -3, -4, 0, 7]);
    }
}

#[test]
fn a_range_outside_and_a_misaligned_slice_are_errors() {
    let device = builder().build().unwrap();
    let buffer = device.zeros::<f32>(8).unwrap();
    assert!(matches!(buffer.slice(2..9), Err(Error::Range { start: 2, end: 9, len: 8 })));
    assert!(buffer.slice(9..).is_err() && buffer.slice(..=usize::MAX).is_err());

    let kernel = kernel(&device, "__global__ void k(float4* x) { x->y = 1; }");
    let from = |start| kernel.launch(Launch::new(1, 1), (&buffer.slice(start..).unwrap(),));
    assert!(from(1).unwrap_err().to_string().contains("start at a multiple of 16 bytes"));
    from(4).unwrap();
    assert_eq!(buffer.download().unwrap(), [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
}
