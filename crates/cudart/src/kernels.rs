//! The libraries' own kernels, which are compiled when a program first needs them.

use std::collections::BTreeMap;
use std::sync::Mutex;

use cuda2wasm::ops::Includes;
use cuda2wasm::{Argument, Kernel, Launch, Options, Source};

use crate::context::Context;
use crate::error::Result;
use crate::{lock, printing};

/// A file's name and text.
pub(crate) struct Kernels(pub &'static str, pub &'static str);

impl Kernels {
    /// Runs the kernel that `instance` names in C++. Its parameters are `words`, in order.
    pub fn launch(
        &self,
        cx: &Context,
        instance: &str,
        launch: Launch,
        words: &[u64],
    ) -> Result<()> {
        let kernel = self.compiled(cx, instance).inspect_err(|error| printing::complain(error))?;
        let mut bytes: &[u8] = cuda2wasm::bytemuck::cast_slice(words);
        let params = kernel.signature().params.iter();
        let arguments = params.map(|param| {
            Argument::bytes(
                bytes.split_off(..param.ty.size() as usize).expect("each has its words"),
            )
        });
        cx.launch(&kernel, launch, &arguments.collect::<Vec<_>>());
        Ok(())
    }

    fn compiled(&self, cx: &Context, instance: &str) -> cuda2wasm::Result<Kernel> {
        static COMPILED: Mutex<BTreeMap<String, Kernel>> = Mutex::new(BTreeMap::new());
        let mut compiled = lock(&COMPILED);
        if let Some(kernel) = compiled.get(instance) {
            return Ok(kernel.clone());
        }
        let options =
            Options { kernels: vec![instance.into()], shaders: false, ..Options::default() };
        let module = cx
            .gpu
            .device()
            .compile_with(Source::new(self.0, self.1).with_files(&Includes), &options)?;
        let kernel = module.kernels().next().expect("one kernel was asked for");
        Ok(compiled.entry(instance.into()).or_insert(kernel).clone())
    }
}
