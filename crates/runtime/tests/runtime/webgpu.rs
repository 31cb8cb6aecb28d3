//! What only the `webgpu` device does.

use cuda2wasm_compiler::{Options, Source, compile};
use cuda2wasm_runtime::{Backend, Builder, Device, Error, Launch, Output};

use crate::{builder, kernel, open};

fn core(settings: Builder) -> Option<Device> {
    open(settings.backend(Backend::WebGpu).core_webgpu(true))
}

#[test]
fn buffers_are_pooled_and_limited() {
    let Some(device) = core(builder().memory_limit(200 << 20)) else { return };
    (0..100).for_each(|extra| drop(device.zeros::<u8>((1 << 20) - extra).unwrap()));
    assert_eq!(device.statistics().reserved, 1 << 20);
    let past_binding = device.allocate::<u8>((128 << 20) + 1).unwrap_err();
    assert!(matches!(past_binding, Error::BufferLimit { limit: 0x800_0000, .. }));
    let _held = device.allocate::<u8>(100 << 20).unwrap();
    assert!(matches!(device.allocate::<u8>(101 << 20), Err(Error::OutOfMemory { .. })));
}

#[test]
fn buffers_that_cannot_be_joined_are_refused() {
    let Some(device) = core(builder()) else { return };
    let follow = kernel(&device, "__global__ void k(int** p) { **p = 7; }");
    let target = device.zeros::<i32>(1).unwrap();
    let pointer = device.upload(&[target.address()]).unwrap();
    let large = [(); 2].map(|()| device.allocate::<u8>(65 << 20).unwrap());
    let error = follow.launch(Launch::new(1, 1), (&pointer,)).unwrap_err().to_string();
    assert!(error.ends_with("holds 134217728: run it on the wasm back end"), "{error}");
    drop(large);
    follow.launch(Launch::new(1, 1), (&pointer,)).unwrap();
    assert_eq!(target.download().unwrap(), [7]);
}

#[test]
fn lost_output_is_an_error() {
    let output = Output::capture();
    let Some(device) = core(builder().output(output.clone())) else { return };
    let chatter = kernel(&device, r#"__global__ void k() { printf("x"); }"#);
    assert!(matches!(chatter.launch(Launch::new(1000, 256), ()), Err(Error::Output(_))));
    assert!((100_000..256_000).contains(&output.take().len()));
    chatter.launch(Launch::new(1, 2), ()).unwrap();
    assert_eq!(output.take(), b"xx");
}

#[test]
fn a_module_needs_its_shaders() {
    let Some(device) = core(builder()) else { return };
    let source = Source::new("k.cu", "__global__ void k() {}");
    let bare = compile(source, &Options { shaders: false, ..Options::default() }).unwrap();
    assert!(matches!(device.load(&bare.wasm), Err(Error::NoShaders)));
}

#[test]
fn auto_never_takes_a_software_gpu() {
    let properties = Device::auto().unwrap().properties();
    assert_eq!(properties.software, properties.backend == Backend::Wasm);
}
