//! A module's machine code, from the cache if it is there.

use std::hash::{DefaultHasher, Hash, Hasher};

use wasmtime::{Engine, Module};

use crate::Cache;

impl Cache {
    /// Loads the code for `wasm`, or compiles and keeps it.
    pub(super) fn compile(&self, engine: &Engine, wasm: &[u8]) -> wasmtime::Result<Module> {
        let mut settings = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut settings);
        let key = [&settings.finish().to_le_bytes(), wasm].concat();
        // SAFETY: by the checksum, these are the bytes that `serialize` gave for this module and
        // engine. The folder is the user's own, and as trusted as the user's programs.
        let kept =
            self.get(&key).and_then(|code| unsafe { Module::deserialize(engine, code) }.ok());
        if let Some(module) = kept {
            return Ok(module);
        }
        let module = Module::from_binary(engine, wasm)?;
        self.put(&key, &module.serialize()?);
        Ok(module)
    }
}
