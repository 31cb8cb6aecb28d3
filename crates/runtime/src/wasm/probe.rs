//! Finds out whether the engine's relaxed multiply-add rounds once.

use wasm_encoder::{
    CodeSection, ExportKind, ExportSection, Function, FunctionSection, Module, TypeSection, ValType,
};
use wasmtime::{Engine, Instance, Store};

use crate::Cache;

const EXPORT: &str = "probe";

pub(super) fn fuses_multiply_add(engine: &Engine, cache: &Cache) -> bool {
    // x * x is 1 + 2^-11 + 2^-24, whose last term a separate multiplication rounds away.
    let x = 1.0 + 1.0 / 4096.0;
    let run = || {
        let mut store = Store::new(engine, ());
        let instance = Instance::new(&mut store, &cache.compile(engine, &module())?, &[])?;
        instance
            .get_typed_func::<(f32, f32), f32>(&mut store, EXPORT)?
            .call(&mut store, (x, -(x * x)))
    };
    run().is_ok_and(|residue| residue != 0.0)
}

/// A module that computes `x * x + y`.
fn module() -> Vec<u8> {
    let mut body = Function::new([]);
    for parameter in [0, 0, 1] {
        body.instructions().local_get(parameter).f32x4_splat();
    }
    body.instructions().f32x4_relaxed_madd().f32x4_extract_lane(0).end();
    let (mut types, mut module) = (TypeSection::new(), Module::new());
    types.ty().function([ValType::F32; 2], [ValType::F32]);
    module.section(&types);
    module.section(FunctionSection::new().function(0));
    module.section(ExportSection::new().export(EXPORT, ExportKind::Func, 0));
    module.section(CodeSection::new().function(&body));
    module.finish()
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_processor() {
        let fused = fuses_multiply_add(&Engine::default(), &Cache::new(None));
        assert_eq!(fused, is_x86_feature_detected!("fma"));
    }
}
