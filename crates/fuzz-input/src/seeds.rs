//! What each corpus starts with, mostly from the repository's tests.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::launches::{COMPILED, VALUES};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
/// A longer file costs more time than it adds coverage.
const MAX_BYTES: usize = 3000;

/// The text of each CUDA file and header under these folders.
fn sources(folders: &[&str]) -> Result<Vec<String>> {
    let mut paths = Vec::from_iter(folders.iter().map(|folder| Path::new(ROOT).join(folder)));
    let mut texts = Vec::new();
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            for entry in fs::read_dir(path)? {
                paths.push(entry?.path());
            }
        } else if path.extension().is_some_and(|it| it == "cu" || it == "h") {
            texts.push(String::from_utf8_lossy(&fs::read(path)?).into());
        }
    }
    Ok(texts)
}

/// The kernel tests and the front end's cases, without their comments.
pub fn kernels() -> Result<Vec<Vec<u8>>> {
    let cases = sources(&["crates/parser/tests"])?;
    let cases = cases.iter().flat_map(|file| file.split("\n\n")).map(String::from);
    let programs = sources(&["tests/kernels", "tests/checks", "kernels"])?.into_iter().chain(cases);
    let bare = programs.map(|text| {
        let lines = text.lines().filter_map(|line| line.split("//").next()).map(str::trim);
        lines.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect::<String>()
    });
    Ok(bare.filter(|text| text.len() <= MAX_BYTES).map(String::into_bytes).collect())
}

/// Each paragraph of the tests that has a directive.
pub fn directives() -> Result<Vec<Vec<u8>>> {
    let files = sources(&["tests/kernels", "crates/parser/src/preprocess/tests"])?;
    let paragraphs = files.iter().flat_map(|file| file.split("\n\n"));
    let wanted = paragraphs.filter(|text| text.contains("#define") || text.contains("#if"));
    let own = "#pragma once\n#include \"header.h\"\n#pragma pack(push, 2)\n#line 7 \"a\"\nA(x)=#x";
    Ok(wanted.map(|text| format!("{text}\n").into()).chain([own.into()]).collect())
}

pub fn modules() -> Result<Vec<Vec<u8>>> {
    let stored = fs::read(Path::new(ROOT).join("crates/runtime/tests/stored/sum-v1.wasm"))?;
    let manifest = serde_json::to_string(&COMPILED.manifest)?.replace("},", "},\n");
    Ok(vec![stored, COMPILED.wasm.clone(), manifest.into()])
}

/// The tests' launches, and a line for each other command.
pub fn command_lines() -> Result<Vec<Vec<u8>>> {
    let files = sources(&["tests/kernels"])?;
    let lines = files.iter().flat_map(|file| file.lines());
    let launches = lines.filter_map(|line| line.strip_prefix("// launch: ")).step_by(20);
    let launches = launches.chain([VALUES]).map(|launch| format!("run k.cu {launch}"));
    let others = [
        "transpile k.cu -o k.wasm --target wgsl --kernel k -I a -DN=1 -arch=sm_86 -std=c++20",
        "bench k.cu --grid 1,2,3 --block 4 --backend cuda --target-percent 90 --timeout 0.5",
        "bench --suite --quick --filter add --report r.html",
        "validate k.cu --tolerance 1e-3 --json",
        "check k.cu --perf -- a",
        "cc a.cu -O2 -o a -gencode arch=compute_80,code=sm_80 -Xcompiler -g,-Wall -DA=1 -UA -lm",
    ];
    let all = launches.chain(others.map(String::from));
    Ok(all.map(|line| line.replace(' ', "\n").into()).collect())
}

/// Headers for 48 bytes of data, and one whole file.
pub fn arrays() -> Result<Vec<Vec<u8>>> {
    let header = |(descr, fortran, shape)| {
        format!("{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': {shape}, }}\n")
            .into_bytes()
    };
    let headers = [
        ("'<f4'", "False", "(12,)"),
        ("'>i2'", "True", "(2, 3, 4)"),
        ("'>c8'", "True", "(3, 2)"),
        ("'<U12'", "False", "()"),
        ("[('a', '>i4'), ('', '|V4'), ('b', [('c', '>f4', (2, 2))])]", "False", "(2,)"),
    ];
    let empty = header(("'<f8'", "False", "(0, 3)"));
    let whole = [b"\x93NUMPY\x01\0", &[empty.len() as u8, 0][..], &empty].concat();
    Ok(headers.map(header).into_iter().chain([whole]).collect())
}
