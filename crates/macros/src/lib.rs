//! The `include_cuda!` macro. Use it through the `cuda2wasm` crate, which documents it.

mod expand;
mod files;
mod input;
mod names;
mod types;

use std::path::PathBuf;

use proc_macro::TokenStream;

use crate::files::search_path;
use crate::input::Input;

/// The path is relative to the Rust file, as for `include_str!`, or else to the package's root.
#[proc_macro]
pub fn include_cuda(tokens: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(tokens as Input);
    let caller = input.path.span().unwrap().local_file();
    let package = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    expand::expand(input, &search_path(caller, package))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
