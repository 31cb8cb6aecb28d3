//! What `cuda2wasm/check` calls: one launch on the checker, in a copy of the caller's buffers.

use std::sync::atomic::AtomicBool;

use cuda2wasm_checker::{Checker, Contents, Subject};
use cuda2wasm_compiler::{Report, lower};
use cuda2wasm_format::{Cause, abi};
use cuda2wasm_interp as interp;
use cuda2wasm_ir::layout::Needs;
use cuda2wasm_ir::{Diagnostic, Kernel};
use cuda2wasm_wasm_api::{Host, answer, diagnostics, parse, throw_panics};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

/// The device address of the memory's first byte.
const BASE: u64 = 1 << 32;

fn main() {
    throw_panics();
}

/// A launch that the caller has checked against what [`describe`] gave.
#[derive(Deserialize)]
struct Launch {
    kernel: usize,
    grid: [u32; 3],
    block: [u32; 3],
    shared: u32,
    cooperative: bool,
    performance: bool,
    /// Each argument at its parameter's offset.
    arguments: Vec<u8>,
    /// The offset and size of each buffer in the memory.
    buffers: Vec<(u32, u32)>,
    /// Bytes to write at offsets in the globals.
    variables: Vec<(usize, Vec<u8>)>,
}

/// Gives a file's kernels and variables, as a manifest would.
#[wasm_bindgen]
pub fn describe(text: &[u8], request: &str, host: &Host) -> String {
    answer(request, |request| {
        let lowered = lower(request.source(text, host), &request.options())?;
        let subject = Subject::new(&lowered)?;
        let kernel = |(index, kernel): (usize, &Kernel)| {
            json!({
                "name": kernel.name,
                "params": kernel.params,
                "max_threads": kernel.max_threads.unwrap_or(abi::MAX_THREADS),
                "static_shared": subject.program().static_shared(index),
                "cooperative": Needs::of(&lowered.module, kernel.function).grid_sync.then_some("required"),
            })
        };
        Ok(json!({
            "kernels": Value::from_iter(lowered.module.kernels.iter().enumerate().map(kernel)),
            "variables": subject.program().globals().manifest.variables,
        }))
    })
}

/// Gives the report of `check --json`, and all that it says as `diagnostics`.
#[wasm_bindgen]
pub fn check(text: &[u8], request: &str, host: &Host, launch: &str, memory: Vec<u8>) -> String {
    answer(request, |request| {
        let lowered = lower(request.source(text, host), &request.options())?;
        let (report, fault) = run(&Subject::new(&lowered)?, &parse(launch)?, memory);
        let mut json = report.to_json();
        json["error"] = fault.as_ref().map(|fault| &*fault.message).into();
        let findings = report.findings.iter().map(|finding| finding.diagnostic());
        let slow = report.performance.iter().filter(|cost| cost.is_slow());
        let reports = findings.chain(slow.map(|cost| cost.advice()));
        let all = reports.flat_map(|report| report.diagnostics().to_vec()).chain(fault);
        json["diagnostics"] = diagnostics(&Report::new(all.collect(), lowered.sources));
        Ok(json)
    })
}

/// What the checker found, and why the launch ended early if the findings do not say.
fn run(
    subject: &Subject,
    launch: &Launch,
    mut memory: Vec<u8>,
) -> (cuda2wasm_checker::Report, Option<Diagnostic>) {
    let mut checker = Checker::default().with_performance(launch.performance);
    for &(offset, size) in &launch.buffers {
        checker.buffers().allocate(BASE + u64::from(offset), size.into(), Contents::Set);
    }
    let globals = add_globals(subject, &launch.variables, &mut memory);
    if let Some(extent) = subject.program().globals().manifest.heap {
        add_heap((globals + extent) as usize, &mut checker, &mut memory);
    }
    let Launch { kernel, grid, block, shared: dynamic_shared, cooperative, ref arguments, .. } =
        *launch;
    let launch =
        interp::Launch { kernel, grid, block, dynamic_shared, cooperative, arguments, globals };
    let (print, stop) = (&mut |_: interp::Print| Ok(()), &AtomicBool::new(false));
    let host = interp::Host { memory: &mut memory, base: BASE, print, stop };
    let (report, ending) = checker.run(subject, &launch, host, &mut |_| {});

    let fault = (ending.err().filter(|fault| fault.cause != Cause::Access))
        .map(|fault| Diagnostic::error(fault.span, format!("the kernel {}", fault.cause)));
    (report, fault)
}

/// Puts the module's variables after the buffers, and gives their offset.
fn add_globals(subject: &Subject, values: &[(usize, Vec<u8>)], memory: &mut Vec<u8>) -> u32 {
    let block = subject.program().globals();
    let start = append(memory, block.manifest.size as usize);
    let globals = &mut memory[start..];
    globals[..block.data.len()].copy_from_slice(&block.data);
    block.manifest.relocate(globals, BASE + start as u64);
    for (offset, bytes) in values {
        globals[*offset..][..bytes.len()].copy_from_slice(bytes);
    }
    start as u32
}

/// Adds what `malloc` hands out, and writes its address and size at `extent`.
fn add_heap(extent: usize, checker: &mut Checker, memory: &mut Vec<u8>) {
    let size = abi::heap::DEFAULT_SIZE;
    let address = BASE + append(memory, size as usize) as u64;
    checker.buffers().allocate(address, size, Contents::Unset);
    checker.buffers().write(address, abi::heap::header(size));
    memory[extent..][..16].copy_from_slice([address, size].map(u64::to_le_bytes).as_flattened());
}

/// Adds zeros after a gap, and gives their offset.
fn append(memory: &mut Vec<u8>, size: usize) -> usize {
    let start = (memory.len() + 1).next_multiple_of(abi::ALIGN as usize);
    memory.resize(start + size, 0);
    start
}
