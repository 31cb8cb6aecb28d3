//! The compiler, exported to JavaScript. Options and results cross as JSON, in the shapes that
//! `web/src/compiler` declares, and that folder's tests are this crate's.

mod diagnostics;
mod request;

use std::panic;

use cuda2wasm_compiler::{Compiled, Messages, Report, Wgsl, WgslVariant};
use cuda2wasm_ir::{Diagnostic, Span};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::diagnostics::diagnostics;
use crate::request::{Host, Request};

/// Turns a panic into an exception that has its message. The instance is of no use after one.
#[wasm_bindgen(start)]
pub fn start() {
    panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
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

/// What `work` gives for a request, or else its `failure`.
fn answer(request: &str, work: impl FnOnce(&Request) -> Result<Value, Report>) -> String {
    let request = serde_json::from_str(request).map_err(|error| {
        Diagnostic::error(Span::default(), format!("an option has the wrong type: {error}")).into()
    });
    let answer = request.and_then(|request| work(&request));
    answer.unwrap_or_else(|report| json!({ "failure": diagnostics(&report) })).to_string()
}
