//! Tint, which alone tells whether a browser takes a shader.

use std::process::{Command, Stdio};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use cuda2wasm_format::wgsl::Feature;
use serde_json::json;

use super::each_shader;
use crate::helper::Helper;
use crate::kernel_file::KernelFile;

static TINT: LazyLock<Helper> = LazyLock::new(|| {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/src/judges/tint.mjs");
    Helper::start(Command::new("node").arg(script).stderr(Stdio::null()))
});

pub(super) fn available() -> Result<()> {
    let complaint: String = TINT
        .ask(&json!({ "code": "not WGSL", "entryPoint": "main" }))
        .context("Tint is missing, and `cargo xtask test` installs it")?;
    assert!(!complaint.is_empty(), "Tint's errors get lost");
    Ok(())
}

pub(super) fn check(file: &KernelFile) -> Result<()> {
    each_shader(file, |shader, source| {
        let enable = match shader.features[..] {
            [] => "",
            [Feature::Subgroups] => "enable subgroups;\n",
            // Only wgpu has the other features.
            _ => return Ok(()),
        };
        let code = format!("{enable}{source}");
        let complaint: String =
            TINT.ask(&json!({ "code": code, "entryPoint": shader.entry_point }))?;
        ensure!(complaint.is_empty(), "{complaint}");
        Ok(())
    })
}
