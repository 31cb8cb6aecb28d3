//! What the two programs that are exported to JavaScript share. The checker is apart from the
//! compiler, so that a page downloads it only to use it.
//!
//! Options and results cross as JSON, in the shapes that `web/src` declares. The package's tests
//! are this crate's.

mod diagnostics;
mod request;

use std::panic;

use cuda2wasm_compiler::Report;
use cuda2wasm_ir::{Diagnostic, Span};
pub use diagnostics::diagnostics;
pub use request::{Host, Request};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Turns a panic into an exception that has its message. The instance is of no use after one.
pub fn throw_panics() {
    panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

/// What `work` gives for a request, or else its `failure`.
pub fn answer(request: &str, work: impl FnOnce(&Request) -> Result<Value, Report>) -> String {
    let answer = parse(request).and_then(|request| work(&request));
    answer.unwrap_or_else(|report| json!({ "failure": diagnostics(&report) })).to_string()
}

/// Reads what JavaScript made of a user's options.
pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T, Report> {
    serde_json::from_str(json).map_err(|error| {
        Diagnostic::error(Span::default(), format!("an option has the wrong type: {error}")).into()
    })
}
