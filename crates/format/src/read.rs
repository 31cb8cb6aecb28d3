//! Reading a stored module, and deriving the forms that an engine supports.

use serde::Deserialize;
use wasmparser::{Parser, Payload};

use crate::wgsl::{Resource, Shader, Shaders};
use crate::{DataType, Manifest, Patch, abi};

/// Why some bytes are not a module that this crate can read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    /// They do not start as WebAssembly does.
    #[error("this is not a WebAssembly module")]
    NotWasm,
    /// They are WebAssembly without a manifest.
    #[error("this WebAssembly module has no manifest, so `cuda2wasm transpile` did not write it")]
    Foreign,
    /// The manifest has this version, and not [`Manifest::VERSION`].
    #[error(
        "this module has format version {0}, and this cuda2wasm reads version {supported}: \
         transpile its source again",
        supported = Manifest::VERSION
    )]
    Version(u64),
    /// They are cut short or contradict themselves.
    #[error("this module is damaged ({0}): transpile its source again")]
    Damaged(String),
}

/// What an engine supports beyond plain SIMD and unshared memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// Memory that several threads share.
    pub shared_memory: bool,
    /// Relaxed SIMD, with a multiply-add that is fused.
    pub relaxed_simd: bool,
}

/// A module as `transpile` wrote it. Every offset in its manifest has been checked.
#[derive(Clone, Debug)]
pub struct StoredModule<'a> {
    wasm: &'a [u8],
    data: &'a [u8],
    shaders: Option<&'a [u8]>,
    manifest: Manifest,
}

impl<'a> StoredModule<'a> {
    /// Finds and checks the manifest and the data. The code is left for an engine to validate.
    pub fn read(wasm: &'a [u8]) -> Result<Self, ReadError> {
        if !Parser::is_core_wasm(wasm) {
            return Err(ReadError::NotWasm);
        }
        let (mut json, mut data, mut shaders) = (None, &[][..], None);
        for payload in Parser::new(0).parse_all(wasm) {
            if let Payload::CustomSection(section) = payload.map_err(damaged)? {
                match section.name() {
                    Manifest::SECTION => json = Some(section.data()),
                    Manifest::DATA_SECTION => data = section.data(),
                    Shaders::SECTION => shaders = Some(section.data()),
                    _ => {}
                }
            }
        }
        let manifest = parse(json.ok_or(ReadError::Foreign)?)?;
        let module = Self { wasm, data, shaders, manifest };
        match module.misplaced() {
            Some(what) => Err(damaged(format_args!("{what} lies out of bounds"))),
            None => Ok(module),
        }
    }

    /// What the module says about itself.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The first bytes of the globals, before relocation. The rest start as zero.
    pub fn data(&self) -> &'a [u8] {
        self.data
    }

    /// Reads and checks the WGSL shaders, unless the module was compiled without them.
    pub fn shaders(&self) -> Result<Option<Shaders>, ReadError> {
        let Some(json) = self.shaders else { return Ok(None) };
        let shaders: Shaders = serde_json::from_slice(json).map_err(damaged)?;
        let is_whole = |shader: &Shader| {
            shader.parts.iter().all(|&part| (part as usize) < shaders.parts.len())
                && matches!(
                    shader.bindings.first().map(|first| &first.resource),
                    Some(Resource::Launch { .. })
                )
        };
        let mut all = shaders.kernels.iter().flat_map(|kernel| &kernel.shaders);
        if shaders.kernels.len() != self.manifest.kernels.len() || !all.all(is_whole) {
            return Err(damaged("a shader is missing or incomplete"));
        }
        Ok(Some(shaders))
    }

    /// The module's bytes for an engine with these features.
    pub fn patched(&self, features: Features) -> Vec<u8> {
        let mut wasm = self.wasm.to_vec();
        for Patch { bytes, offsets } in self.patches(features) {
            for &offset in offsets {
                wasm[offset as usize..][..bytes.len()].copy_from_slice(bytes);
            }
        }
        wasm
    }

    fn patches(&self, features: Features) -> impl Iterator<Item = &Patch> {
        let patches = &self.manifest.patches;
        let shared = patches.shared_memory.iter().filter(move |_| features.shared_memory);
        shared.chain(patches.relaxed_simd.iter().filter(move |_| features.relaxed_simd))
    }

    /// The first kind of thing that does not lie within what should hold it.
    fn misplaced(&self) -> Option<&'static str> {
        let Manifest { kernels, globals, .. } = &self.manifest;
        let size = globals.size as usize;
        let mut params = kernels.iter().flat_map(|kernel| &kernel.params);
        let mut patches = self.patches(Features { shared_memory: true, relaxed_simd: true });
        let patch_fits = |Patch { bytes, offsets }: &Patch| {
            offsets.iter().all(|&offset| fits(offset, bytes.len(), self.wasm.len()))
        };
        let checks = [
            ("a parameter", params.all(|p| type_fits(p.offset, &p.ty, abi::MAX_ARGUMENTS))),
            (
                "a variable",
                globals.variables.iter().all(|v| type_fits(v.offset, &v.ty, globals.size)),
            ),
            ("a relocation", globals.relocations.iter().all(|&offset| fits(offset, 8, size))),
            ("the heap", globals.heap.is_none_or(|offset| fits(offset, 16, size))),
            ("the data", self.data.len() <= size),
            ("a patch", patches.all(patch_fits)),
        ];
        checks.into_iter().find_map(|(what, holds)| (!holds).then_some(what))
    }
}

/// Reads the version alone first, as another version may have any other fields.
fn parse(json: &[u8]) -> Result<Manifest, ReadError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let Versioned { version } = serde_json::from_slice(json).map_err(damaged)?;
    if version != u64::from(Manifest::VERSION) {
        return Err(ReadError::Version(version));
    }
    serde_json::from_slice(json).map_err(damaged)
}

fn damaged(cause: impl ToString) -> ReadError {
    ReadError::Damaged(cause.to_string())
}

fn fits(offset: u32, size: usize, room: usize) -> bool {
    (offset as usize).checked_add(size).is_some_and(|end| end <= room)
}

/// Whether a value fits at `offset`, and each of its parts fits in it.
fn type_fits(offset: u32, ty: &DataType, room: u32) -> bool {
    let parts_fit = match ty {
        DataType::Scalar(_) | DataType::Opaque(_) => true,
        DataType::Pointer { pointee: part, .. } | DataType::Array { element: part, .. } => {
            type_fits(0, part, u32::MAX)
        }
        DataType::Struct(layout) => {
            layout.fields.iter().all(|field| type_fits(field.offset, &field.ty, layout.size))
        }
    };
    parts_fit && fits(offset, ty.size() as usize, room as usize)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use wasm_encoder::CustomSection;

    use super::*;

    /// The offset of the first byte of data in what [`store`] writes.
    const DATA: usize = 8 + 3 + Manifest::DATA_SECTION.len();

    fn manifest() -> Value {
        json!({
            "version": Manifest::VERSION, "kernels": [], "files": [], "sites": [],
            "globals": {
                "size": 16, "relocations": [8],
                "variables": [{"name": "v", "offset": 4, "type": {"scalar": "i32"}, "constant": false}],
            },
            "patches": {
                "shared_memory": [{"bytes": [7], "offsets": [DATA]}],
                "relaxed_simd": [{"bytes": [8, 9], "offsets": [DATA + 2]}],
            },
        })
    }

    fn store(manifest: &Value) -> Vec<u8> {
        let mut module = wasm_encoder::Module::new();
        let json = manifest.to_string().into_bytes();
        for (name, data) in [(Manifest::DATA_SECTION, vec![1, 2, 3, 4]), (Manifest::SECTION, json)]
        {
            module.section(&CustomSection { name: name.into(), data: data.into() });
        }
        module.finish()
    }

    #[test]
    fn each_feature_applies_its_own_patches() {
        let wasm = store(&manifest());
        let module = StoredModule::read(&wasm).unwrap();
        let patched = |shared_memory, relaxed_simd| {
            module.patched(Features { shared_memory, relaxed_simd })[DATA..][..4].to_vec()
        };
        assert_eq!(module.data(), [1, 2, 3, 4]);
        assert_eq!(patched(false, false), [1, 2, 3, 4]);
        assert_eq!(patched(true, false), [7, 2, 3, 4]);
        assert_eq!(patched(true, true), [7, 2, 8, 9]);
    }

    #[test]
    fn other_files_are_named_for_what_they_are() {
        let error = |wasm: &[u8]| StoredModule::read(wasm).unwrap_err();
        assert_eq!(error(b"__global__ void k() {}"), ReadError::NotWasm);
        assert_eq!(error(b"\0asm\x01\0\0\0"), ReadError::Foreign);
        assert_eq!(error(&store(&json!({"version": 99, "new": true}))), ReadError::Version(99));
    }

    #[test]
    fn offsets_out_of_bounds_are_damage() {
        for (pointer, value) in [
            ("/globals/size", 3),
            ("/globals/relocations/0", 9),
            ("/globals/variables/0/offset", 13),
            ("/patches/relaxed_simd/0/offsets/0", u32::MAX),
        ] {
            let mut manifest = manifest();
            *manifest.pointer_mut(pointer).unwrap() = value.into();
            let error = StoredModule::read(&store(&manifest)).unwrap_err();
            assert!(error.to_string().contains("out of bounds"), "{pointer}: {error}");
        }
    }

    #[test]
    fn every_truncation_is_an_error() {
        let wasm = store(&manifest());
        assert!((0..wasm.len()).all(|length| StoredModule::read(&wasm[..length]).is_err()));
    }
}
