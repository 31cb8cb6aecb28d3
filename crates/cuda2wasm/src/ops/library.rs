//! The kernels' source and catalogue, as `kernels/README.md` describes them.

use std::collections::HashMap;
use std::io;
use std::sync::{LazyLock, Mutex, PoisonError};

use serde::Deserialize;

use super::Float;
use crate::{Backend, Device, Files, Kernel, Launch, Options, Result, Source};

macro_rules! embed {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../kernels/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &embed!(
    "elementwise.cu",
    "functions.cuh",
    "gemm.cuh",
    "image.cu",
    "matrix.cu",
    "reduce.cu",
    "tile.cuh"
);

static CATALOGUE: LazyLock<Vec<Family>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../kernels/catalogue.json")).expect("it is valid")
});

#[derive(Deserialize)]
struct Family {
    file: String,
    kernels: HashMap<String, String>,
    tilings: Vec<Tiling>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Processor {
    Cpu,
    Gpu,
}

/// How a kernel divides its work.
#[derive(Debug, Deserialize)]
pub struct Tiling {
    device: Option<Processor>,
    #[serde(rename = "type")]
    element: Option<String>,
    block: Vec<u32>,
    tile: Vec<u32>,
    #[serde(default)]
    pub(super) span: usize,
}

impl Family {
    fn of(name: &str) -> &'static Self {
        let family = CATALOGUE.iter().find(|family| family.kernels.contains_key(name));
        family.expect("operators name kernels of the catalogue")
    }

    fn source(&self) -> Source<'_> {
        let text = embedded(&self.file).expect("the catalogue's files are embedded");
        Source::new(&self.file, text).with_files(&Includes)
    }

    fn tiling(&self, processor: Processor, element: &str) -> &Tiling {
        let fits = |tiling: &&Tiling| {
            tiling.device.is_none_or(|device| device == processor)
                && tiling.element.as_ref().is_none_or(|own| own == element)
        };
        self.tilings.iter().find(fits).expect("a family has a tiling for each case")
    }

    /// A kernel's name in C++.
    fn instance(&self, name: &str, processor: Processor, element: &str) -> String {
        self.tiling(processor, element).fill_in(&self.kernels[name].replace("$T", element))
    }
}

impl Tiling {
    /// Replaces `$block`, `$tile` and `$span` in the name of a template's instance.
    pub fn fill_in(&self, instance: &str) -> String {
        let list = |sizes: &[u32]| sizes.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
        (instance.replace("$block", &list(&self.block)))
            .replace("$tile", &list(&self.tile))
            .replace("$span", &self.span.to_string())
    }

    /// A block for each tile of `extents`.
    pub fn launch(&self, extents: &[usize]) -> Launch {
        let tiles = self.tile.iter().rev().chain(std::iter::repeat(&1));
        let blocks =
            extents.iter().rev().zip(tiles).map(|(size, &tile)| size.div_ceil(tile as usize));
        let block = (self.block[0], self.block.get(1).copied().unwrap_or(1));
        Launch::new(blocks.product::<usize>().try_into().unwrap_or(u32::MAX), block)
    }
}

/// The operators' source files, for kernels of your own to include.
#[derive(Clone, Copy, Debug)]
pub struct Includes;

impl Files for Includes {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        embedded(path).map(Vec::from).ok_or(io::ErrorKind::NotFound.into())
    }
}

fn embedded(path: &str) -> Option<&'static str> {
    FILES.iter().find(|(name, _)| *name == path).map(|(_, text)| *text)
}

/// The kernels that one device has compiled.
#[derive(Debug)]
pub(super) struct Library {
    pub device: Device,
    processor: Processor,
    /// By name and element type.
    compiled: Mutex<HashMap<(&'static str, &'static str), Kernel>>,
}

impl Library {
    pub fn new(device: &Device) -> Self {
        let is_wasm = device.properties().backend == Backend::Wasm;
        let processor = if is_wasm { Processor::Cpu } else { Processor::Gpu };
        Self { device: device.clone(), processor, compiled: Mutex::default() }
    }

    pub fn tiling<T: Float>(&self, name: &str) -> &'static Tiling {
        Family::of(name).tiling(self.processor, T::NAME)
    }

    pub fn kernel<T: Float>(&self, name: &'static str) -> Result<Kernel> {
        let compiled = || self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kernel) = compiled().get(&(name, T::NAME)) {
            return Ok(kernel.clone());
        }
        // Other threads go on launching meanwhile.
        let kernel = self.compile(name, T::NAME)?;
        Ok(compiled().entry((name, T::NAME)).or_insert(kernel).clone())
    }

    fn compile(&self, name: &str, element: &str) -> Result<Kernel> {
        let family = Family::of(name);
        let options = Options {
            kernels: vec![family.instance(name, self.processor, element)],
            shaders: self.processor == Processor::Gpu,
            ..Options::default()
        };
        let module = self.device.compile_with(family.source(), &options)?;
        Ok(module.kernels().next().expect("one kernel was asked for"))
    }
}

#[cfg(all(test, feature = "cuda"))]
mod tests {
    use std::io::Write;

    use cuda2wasm_runtime::{check_nvrtc, compile_with_nvrtc};

    use super::*;

    #[test]
    fn nvrtc_compiles_every_kernel() {
        if let Err(error) = check_nvrtc() {
            return writeln!(io::stderr(), "skipped: {error}").unwrap();
        }
        for family in CATALOGUE.iter() {
            let instances =
                |name| ["float", "double"].map(|it| family.instance(name, Processor::Gpu, it));
            let kernels = family.kernels.keys().flat_map(|name| instances(name)).collect();
            let compiled =
                compile_with_nvrtc(family.source(), &Options { kernels, ..Options::default() }, 80);
            assert!(!compiled.unwrap_or_else(|error| panic!("{error}")).is_empty());
        }
    }
}
