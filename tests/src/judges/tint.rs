//! Tint, which alone tells whether a browser takes a shader.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use anyhow::{Context, Result, anyhow, ensure};
use cuda2wasm_format::wgsl::Feature;
use serde_json::{Value, json};

use super::each_shader;
use crate::kernel_file::KernelFile;

/// `tint.mjs`, which answers each line with one line, and ends with its input.
static NODE: LazyLock<std::io::Result<Mutex<Child>>> = LazyLock::new(|| {
    let mut node = Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/src/judges/tint.mjs"));
    node.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map(Mutex::new)
});

pub(super) fn available() -> Result<()> {
    let complaint = ask(&json!({ "code": "not WGSL", "entryPoint": "main" }))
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
        let complaint = ask(&json!({ "code": code, "entryPoint": shader.entry_point }))?;
        ensure!(complaint.is_empty(), "{complaint}");
        Ok(())
    })
}

fn ask(shader: &Value) -> Result<String> {
    let node = NODE.as_ref().map_err(|error| anyhow!("cannot start node: {error}"))?;
    let mut node = node.lock().expect("nothing panics under this lock");
    let (request, mut answer) = (format!("{shader}\n"), String::new());
    node.stdin.as_mut().expect("piped").write_all(request.as_bytes())?;
    BufReader::new(node.stdout.as_mut().expect("piped")).read_line(&mut answer)?;
    serde_json::from_str(&answer).context("node gave no answer")
}
