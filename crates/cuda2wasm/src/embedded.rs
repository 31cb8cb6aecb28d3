//! What the code that `include_cuda!` writes is built on. It is no part of the API.

use crate::{Argument, Kernel, Launch, Result, Stream};

/// Where a generated method sends its launch.
pub trait Launcher {
    /// Runs the kernel, or queues it.
    fn launch(&self, kernel: &Kernel, launch: Launch, arguments: &[Argument]) -> Result<()>;
}

impl Launcher for () {
    fn launch(&self, kernel: &Kernel, launch: Launch, arguments: &[Argument]) -> Result<()> {
        kernel.launch(launch, arguments)
    }
}

impl Launcher for &Stream {
    fn launch(&self, kernel: &Kernel, launch: Launch, arguments: &[Argument]) -> Result<()> {
        Stream::launch(self, kernel, launch, arguments)
    }
}

/// Without the compiler, the source is of no use, and so stays out of the program.
#[cfg(not(feature = "compiler"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __load_embedded {
    ($device:expr, $wasm:expr, $files:expr, $options:expr) => {
        $device.load($wasm)
    };
}

#[cfg(feature = "compiler")]
#[doc(hidden)]
#[macro_export]
macro_rules! __load_embedded {
    ($device:expr, $wasm:expr, $files:expr, $options:expr) => {
        match $device.load($wasm) {
            Err($crate::Error::NeedsSource(_)) => {
                $crate::embedded::Sources($files).compile($device, &$options)
            }
            loaded => loaded,
        }
    };
}

/// The path and bytes of a CUDA file, and then of each of its headers.
#[cfg(feature = "compiler")]
pub struct Sources(pub &'static [(&'static str, &'static [u8])]);

#[cfg(feature = "compiler")]
impl Sources {
    /// Compiles them for a device that cannot load a module.
    pub fn compile(
        &self,
        device: &crate::Device,
        options: &crate::Options,
    ) -> Result<crate::Module> {
        let (name, text) = self.0[0];
        device.compile_with(crate::Source::new(name, text).with_files(self), options)
    }
}

#[cfg(feature = "compiler")]
impl crate::Files for Sources {
    fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
        let file = self.0.iter().find(|(name, _)| *name == path);
        file.map(|(_, bytes)| bytes.to_vec()).ok_or(std::io::ErrorKind::NotFound.into())
    }
}
