//! A stack deep enough for the compiler's nesting limits, whichever thread calls it.

use std::thread;

use cuda2wasm_ir::{Diagnostic, Span};

use crate::Report;

/// Address space only: a page costs memory once it is used.
const STACK_BYTES: usize = 512 << 20;
const THREAD_NAME: &str = "cuda2wasm-compiler";

/// Runs work that recurses over syntax or IR. A panic in it becomes an internal error.
pub fn on_large_stack<T: Send>(
    work: impl FnOnce() -> Result<T, Report> + Send,
) -> Result<T, Report> {
    if cfg!(target_family = "wasm") || thread::current().name() == Some(THREAD_NAME) {
        return work();
    }
    thread::scope(|scope| {
        let builder = thread::Builder::new().name(THREAD_NAME.into()).stack_size(STACK_BYTES);
        let running = (builder.spawn_scoped(scope, work)).map_err(|error| {
            let stack = format!("{} MiB of addresses for its stack", STACK_BYTES >> 20);
            failure(format!("cannot start the compiler's thread, with {stack}: {error}"))
        })?;
        running
            .join()
            .map_err(|_| failure("internal compiler error: this is a bug in cuda2wasm"))?
    })
}

fn failure(message: impl Into<String>) -> Report {
    Diagnostic::error(Span::default(), message).into()
}
