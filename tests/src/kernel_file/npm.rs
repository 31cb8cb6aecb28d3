//! Runs a file's launches through the npm package, in Node and in browsers.
//!
//! The reference device gives each launch its values. `web/test/launches.ts` compiles the file
//! again, with the compiler's WebAssembly build, and says what the launch left on each host.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, mem};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cuda2wasm_cli::{Array, Bindings, Invocation};
use cuda2wasm_format::Cause;
use cuda2wasm_runtime::{Backend, Device, Module};
use serde::Deserialize;
use serde_json::{Value, json};

use super::run::with_given;
use super::{KernelFile, Launch, PATIENCE};
use crate::helper::Helper;

/// The folder of the built package.
const PACKAGE: &str = "CUDA2WASM_NPM";

static HOSTS: LazyLock<Helper> = LazyLock::new(|| {
    let folder = env::var_os(PACKAGE).unwrap_or_default();
    Helper::start(Command::new("node").arg("build/test/launches.js").current_dir(folder))
});

/// What a launch left on one host. Bytes are in hexadecimal.
#[derive(Deserialize)]
struct Outcome {
    host: String,
    backend: String,
    isolated: bool,
    printed: String,
    error: Option<Failure>,
    buffers: Vec<String>,
    variables: BTreeMap<String, String>,
}

/// A `DeviceError`.
#[derive(Deserialize)]
struct Failure {
    code: String,
    message: String,
    place: Option<Place>,
    fault: Option<Fault>,
}

#[derive(Deserialize)]
struct Place {
    file: String,
    line: u32,
}

#[derive(Deserialize)]
struct Fault {
    cause: Cause,
}

/// Says what is missing, if the package cannot be tested.
pub fn available() -> Result<()> {
    env::var_os(PACKAGE).map(drop).context("it needs the package, which `cargo xtask test` builds")
}

/// Fails with the first thing that is not as the file says.
pub fn check(file: &KernelFile) -> Result<()> {
    let device = Device::builder().backend(Backend::Reference).build()?;
    file.script.launches.iter().try_for_each(|launch| {
        check_launch(file, launch, &device)
            .with_context(|| format!("{}:{}", file.path, launch.line))
    })
}

fn check_launch(file: &KernelFile, launch: &Launch, device: &Device) -> Result<()> {
    let invocation = file.invocation(launch)?;
    let module = device.compile_with(file.source(), &invocation.options())?;
    let initial = variables(&module)?;
    let values = with_given(launch, &invocation.values)?;
    let bindings = Bindings::new(&invocation.kernel(&module)?, &values)?;

    let check = |outcome: &Outcome| {
        let checked = check_ending(file, launch, outcome)
            .and_then(|ran| if ran { check_results(launch, &bindings, outcome) } else { Ok(()) });
        checked.with_context(|| format!("on {}", outcome.host))
    };
    let (options, job) =
        (options(file, &invocation), job(launch, &invocation, &bindings, &initial)?);
    launch.check_in_time(invocation.launch()?.timeout, |limit| {
        let milliseconds = limit.as_secs_f64() * 1000.0;
        let request = json!({ "options": options, "job": job, "wasmTimeout": milliseconds });
        let outcomes =
            HOSTS.ask::<Result<Vec<Outcome>, String>>(&request)?.map_err(|e| anyhow!(e))?;
        ensure!(!outcomes.is_empty(), "there is no host");
        outcomes.iter().try_for_each(check)
    })
}

/// `CompileOptions`.
fn options(file: &KernelFile, invocation: &Invocation) -> Value {
    let options = invocation.options();
    json!({
        "name": file.path,
        "kernels": options.kernels,
        "includeDirs": options.source.include_dirs,
        "defines": options.source.defines,
        "arch": options.source.arch,
        "std": options.source.std,
        "fmad": options.fmad,
        "fastMath": options.source.fast_math,
        "skipHeaders": options.source.skipped_headers,
    })
}

/// `Job`, given the variables as they were before the launch's values were bound.
fn job(
    launch: &Launch,
    invocation: &Invocation,
    bindings: &Bindings,
    initial: &BTreeMap<String, String>,
) -> Result<Value> {
    let (kernel, shape) = (bindings.kernel(), invocation.launch()?);
    let buffer = |array: &Array| {
        let (address, bytes) = (array.buffer.address().to_string(), array.buffer.download()?);
        Ok(json!({ "address": address, "scalar": array.scalar(), "bytes": hex::encode(bytes) }))
    };
    let mut set = variables(kernel.module())?;
    set.retain(|name, bytes| initial[name] != *bytes);
    let expected = launch.expectations.iter().map(|expectation| &expectation.name);
    Ok(json!({
        "kernel": kernel.signature().name,
        "launch": {
            "grid": <[u32; 3]>::from(shape.grid),
            "block": <[u32; 3]>::from(shape.block),
            "shared": shape.shared,
            "cooperative": shape.cooperative,
            "timeout": shape.timeout.unwrap_or(PATIENCE).as_secs_f64() * 1000.0,
        },
        "arguments": Vec::from_iter(bindings.argument_bytes().iter().map(hex::encode)),
        "buffers": bindings.arrays().iter().map(buffer).collect::<Result<Vec<_>>>()?,
        "variables": set,
        "expected": Vec::from_iter(expected.filter(|name| bindings.array(name).is_err())),
    }))
}

fn variables(module: &Module) -> Result<BTreeMap<String, String>> {
    let names = module.variables().iter().map(|variable| &variable.name);
    names.map(|name| Ok((name.clone(), hex::encode(module.read_variable::<u8>(name)?)))).collect()
}

/// Gives whether the launch left results to look at.
fn check_ending(file: &KernelFile, launch: &Launch, outcome: &Outcome) -> Result<bool> {
    let expected = match &launch.fault {
        _ if launch.refusal.is_some() && outcome.backend == "webgpu" => Some("refused"),
        Some(Cause::Stopped) if outcome.backend == "wasm" && !outcome.isolated => Some("lost"),
        Some(_) => Some("fault"),
        None => None,
    };
    let Failure { code, message, place, fault } = match (expected, &outcome.error) {
        (None, None) => return Ok(true),
        (Some(code), None) => bail!("the launch ended without the error `{code}`"),
        (_, Some(error)) => error,
    };
    ensure!(expected == Some(code), "expected the error {expected:?}, and got: {message}");
    let (Some(cause), Some(fault)) = (&launch.fault, fault) else {
        ensure!(code == "lost" || place.is_some(), "the refusal has no line: {message}");
        return Ok(false);
    };
    let same_kind = mem::discriminant(cause) == mem::discriminant(&fault.cause);
    ensure!(same_kind, "expected the fault {cause:?}, and got: {message}");
    let marked = place.as_ref().is_some_and(|place| file.is_marked(&place.file, place.line));
    ensure!(marked, "the fault is not on the marked line: {message}");
    Ok(true)
}

fn check_results(launch: &Launch, bindings: &Bindings, outcome: &Outcome) -> Result<()> {
    let printed = &outcome.printed;
    ensure!(*printed == launch.printed, "printed\n{printed}\nexpected\n{}", launch.printed);
    launch.expectations.iter().try_for_each(|expectation| {
        bindings.inspect(&expectation.name, |array| {
            let own = bindings.array(&expectation.name).ok();
            let index = own.and_then(|own| bindings.arrays().element_offset(own));
            let bytes = match index {
                Some(index) => &outcome.buffers[index],
                None => &outcome.variables[&expectation.name],
            };
            expectation.check(array.scalar(), &hex::decode(bytes)?, launch.tolerance)
        })
    })
}
