//! Runs portable kernels through the host's C++ compiler, one thread after another.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::case::{Contents, KERNEL, Printed, Shape};

/// What each launch of each case leaves in its buffers. One program runs them all.
pub fn run(cases: &[Printed]) -> Result<Vec<Vec<Contents>>> {
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let folder = tempfile::tempdir()?;
    let (source, executable) = (folder.path().join("cases.cpp"), folder.path().join("cases"));
    fs::write(&source, program(cases)?)?;
    // `-frounding-math` keeps GCC from folding `0.0 - x` to `-x`.
    let flags = ["-std=c++17", "-w", "-fwrapv", "-ffp-contract=off", "-frounding-math", "-o"];
    output(Command::new("g++").args(flags).arg(&executable).arg(&source))?;
    let bytes = output(&mut Command::new(&executable))?;

    let mut bytes = bytes.into_iter();
    let mut launch = |case: &Printed, shape| {
        let sizes = case.buffers.iter().map(|buffer| buffer.len(shape) * buffer.ty.size());
        sizes.map(|size| bytes.by_ref().take(size).collect()).collect()
    };
    Ok(cases
        .iter()
        .map(|case| case.shapes.iter().map(|shape| launch(case, shape)).collect())
        .collect())
}

fn output(command: &mut Command) -> Result<Vec<u8>> {
    let name = command.get_program().to_owned();
    let output = command.output().with_context(|| format!("cannot run {}", name.display()))?;
    let (status, errors) = (output.status, String::from_utf8_lossy(&output.stderr));
    ensure!(status.success(), "{} failed ({status}):\n{errors}", name.display());
    Ok(output.stdout)
}

fn program(cases: &[Printed]) -> Result<String> {
    let (mut text, mut main) = (String::from(include_str!("host.h")), String::new());
    for (index, case) in cases.iter().enumerate() {
        writeln!(text, "namespace case{index} {{\n{}}}", case.source)?;
        for shape in case.shapes {
            let Shape { n, w, u, .. } = shape;
            let [grid, block] =
                [shape.grid, shape.block].map(|[x, y, z]| format!("{{{x}, {y}, {z}}}"));
            writeln!(main, "{{\ngridDim = {grid}, blockDim = {block};")?;
            let (mut arguments, mut results) = (String::new(), String::new());
            for buffer in &case.buffers {
                let (name, length) = (&buffer.name, buffer.len(shape));
                writeln!(main, "static {} {name}[{length}];", buffer.ty)?;
                if buffer.fill.is_some() {
                    writeln!(
                        main,
                        "for (long i = 0; i < {length}; i++) {name}[i] = {};",
                        buffer.formula()
                    )?;
                }
                write!(arguments, "{name}, ")?;
                writeln!(results, "write(1, {name}, sizeof {name});")?;
            }
            writeln!(main, "do case{index}::{KERNEL}({arguments}{n}, {w}, {u});")?;
            writeln!(
                main,
                "while (advance(threadIdx, blockDim) || advance(blockIdx, gridDim));\n{results}}}"
            )?;
        }
    }
    Ok(format!("{text}int main() {{\n{main}}}\n"))
}
