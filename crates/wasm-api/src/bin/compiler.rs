//! What `cuda2wasm/compiler` calls.

use cuda2wasm_compiler::{Compiled, Messages, Wgsl, WgslVariant};
use cuda2wasm_wasm_api::{Host, Request, answer, diagnostics, throw_panics};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

fn main() {
    throw_panics();
}

/// Compiles to a module, whose bytes go to the host. Gives what the compiler said.
#[wasm_bindgen]
pub fn compile(text: &[u8], request: &str, host: &Host) -> String {
    answer(request, |request| {
        let Compiled { wasm, messages, .. } =
            cuda2wasm_compiler::compile(request.source(text, host), &request.options())?;
        host.write(&wasm);
        Ok(said(&messages, request))
    })
}

/// Compiles to one WGSL file, whose bytes go to the host.
#[wasm_bindgen(js_name = compileToWgsl)]
pub fn compile_to_wgsl(text: &[u8], request: &str, host: &Host) -> String {
    answer(request, |request| {
        let variant = if request.general { WgslVariant::General } else { WgslVariant::Fast };
        let (source, options) = (request.source(text, host), request.options());
        let Wgsl { text, entry_points, messages } =
            cuda2wasm_compiler::compile_to_wgsl(source, &options, variant)?;
        host.write(text.as_bytes());
        let mut said = said(&messages, request);
        said["entryPoints"] = json!(entry_points);
        Ok(said)
    })
}

fn said(messages: &Messages, request: &Request) -> Value {
    json!({
        "warnings": diagnostics(&messages.warnings),
        "remarks": if request.explain { diagnostics(&messages.remarks) } else { json!([]) },
        "skippedTemplates": messages.skipped_templates,
    })
}
