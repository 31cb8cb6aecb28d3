//! Writes the JavaScript bindings of `wasm-api`. It is apart from `xtask`, which builds quickly.

use std::env;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, folder, modules @ ..] = &env::args_os().collect::<Vec<_>>()[..] else {
        bail!("usage: xtask-bindgen FOLDER MODULE.wasm...");
    };
    modules.iter().try_for_each(|module| {
        Bindgen::new()
            .input_path(module)
            .web(true)?
            .omit_default_module_path(true)
            .reset_state_function(true)
            .remove_producers_section(true)
            .generate(folder)
    })
}
