//! From the host's symbols to names that our front end reads.

use cpp_demangle::{DemangleOptions, Symbol};

const ANONYMOUS: &str = "(anonymous namespace)::";

fn demangle(symbol: &str) -> Option<String> {
    let options = DemangleOptions::new();
    let text = Symbol::new(symbol).ok()?.demangle_with_options(&options.no_return_type()).ok()?;
    Some(text.replace(ANONYMOUS, ""))
}

/// A variable's qualified name.
pub(crate) fn variable(symbol: &str) -> String {
    let is_mangled = symbol.starts_with("_Z");
    is_mangled.then(|| demangle(symbol)).flatten().unwrap_or(symbol.into())
}

/// How to ask for a stub's kernel. The error has a name to show, and why.
pub(crate) fn kernel(symbol: &str) -> Result<String, (String, &'static str)> {
    if !symbol.starts_with("_Z") {
        return Ok(symbol.into());
    }
    let full = demangle(symbol)
        .ok_or((symbol.into(), "its name is too intricate: give it a simpler signature"))?;
    if full.contains("{lambda(") {
        let reason = "a device lambda that is written in host code is not supported yet: \
            make it a struct with a `__device__ operator()`";
        return Err((full, reason));
    }
    Ok(full)
}
