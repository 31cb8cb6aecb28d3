//! The crate as its users see it.

#[cfg(feature = "macros")]
mod include_cuda;
#[cfg(feature = "compiler")]
mod ops;

/// Opens a device, or says why its tests are skipped. The harness would hide an `eprintln!`.
#[cfg(any(feature = "compiler", feature = "macros"))]
fn open_or_skip(settings: cuda2wasm::Builder) -> Option<cuda2wasm::Device> {
    use std::io::{Write, stderr};

    match settings.cache(None).build() {
        Err(error @ cuda2wasm::Error::Unavailable { .. }) => {
            stderr().write_all(format!("skipped: {error}\n").as_bytes()).unwrap();
            None
        }
        device => Some(device.unwrap()),
    }
}
