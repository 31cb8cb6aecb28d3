//! `cuda2wasm validate`

mod builtin;
mod compare;

use std::io;
use std::time::Duration;

use anyhow::{Result, ensure};
use cuda2wasm_runtime::{Backend, Builder, Device, Error, Output};
use serde::Serialize;

use self::compare::{Comparison, Difference, Snapshot};
use super::devices::absence;
use crate::args::Validate;
use crate::input::Input;
use crate::{Invocation, console};

/// What a device left, and how long it took.
type Ran = (Vec<Snapshot>, Duration);
type Run<'a> = Box<dyn Fn(&Device) -> Result<Ran> + 'a>;

/// Something to run on each device.
struct Check<'a> {
    name: String,
    expected: Vec<Snapshot>,
    run: Run<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
enum Status {
    Pass,
    Fail,
    Skipped,
}

/// One check on one device.
#[derive(Serialize)]
struct Verdict {
    backend: String,
    check: String,
    status: Status,
    reason: Option<String>,
    max_absolute_error: Option<f64>,
    max_relative_error: Option<f64>,
    first_difference: Option<Difference>,
    time_ms: Option<f64>,
}

pub(crate) fn validate(args: &Validate) -> Result<()> {
    let invocation = args.invocation.as_ref();
    let settings = invocation.map_or_else(Device::builder, Invocation::device);
    let settings = settings.output(Output::to(io::sink()));
    let input = invocation.map(|invocation| Input::read(&invocation.file)).transpose()?;
    let checks = match invocation.zip(input.as_ref()) {
        Some((invocation, input)) => vec![against_reference(input, invocation, &settings)?],
        None => builtin::checks(),
    };
    let mut verdicts = Vec::new();
    for backend in backends(args) {
        let device = settings.clone().backend(backend).build().map_err(absence);
        verdicts.extend(checks.iter().map(|check| judge(check, backend, &device, args.tolerance)));
    }
    console::result(&if args.json {
        serde_json::json!({ "tolerance": args.tolerance, "results": verdicts }).to_string()
    } else {
        table(&verdicts, args.tolerance)
    })?;
    let failed = verdicts.iter().filter(|verdict| verdict.status == Status::Fail).count();
    ensure!(failed == 0, "{failed} of {} checks failed", verdicts.len());
    Ok(())
}

/// Those that were named, or else all that are not the yardstick themselves.
fn backends(args: &Validate) -> Vec<Backend> {
    let auto = || Device::auto().map_or(Backend::Wasm, |device| device.properties().backend);
    let is_judge = |&backend: &Backend| backend == Backend::Reference && args.invocation.is_some();
    match &args.backends[..] {
        [] => Backend::ALL.into_iter().filter(|backend| !is_judge(backend)).collect(),
        names => names.iter().map(|name| name.backend().unwrap_or_else(auto)).collect(),
    }
}

fn against_reference<'a>(
    input: &'a Input,
    invocation: &'a Invocation,
    settings: &Builder,
) -> Result<Check<'a>> {
    let reference = input.bind(Some(Backend::Reference), settings.clone(), invocation)?;
    let (kernel, launch) = (reference.kernel(), invocation.launch()?);
    kernel.launch(launch, &reference.arguments()[..]).map_err(|error| input.explain(error))?;
    let expected = compare::snapshots(&reference)?;
    let run = move |device: &Device| {
        let bindings = input.bind_on(device, invocation)?;
        let time = bindings.kernel().time(launch, &bindings.arguments()[..])?;
        Ok((compare::snapshots(&bindings)?, time))
    };
    ensure!(
        !expected.is_empty(),
        "the kernel has no buffer or variable whose results could be compared"
    );
    Ok(Check { name: kernel.signature().name.clone(), expected, run: Box::new(run) })
}

fn judge(
    check: &Check,
    backend: Backend,
    device: &Result<Device, String>,
    tolerance: f64,
) -> Verdict {
    let without_results = |status, reason| Verdict {
        backend: backend.to_string(),
        check: check.name.clone(),
        status,
        reason,
        max_absolute_error: None,
        max_relative_error: None,
        first_difference: None,
        time_ms: None,
    };
    let device = match device {
        Ok(device) => device,
        Err(reason) => return without_results(Status::Skipped, Some(reason.clone())),
    };
    let (actual, time) = match (check.run)(device) {
        Ok(ran) => ran,
        Err(error) => return without_results(status_of(&error), Some(console::one_line(&error))),
    };
    let Comparison { absolute, relative, first } =
        compare::all(&check.expected, &actual, tolerance);
    let status = if first.is_some() { Status::Fail } else { Status::Pass };
    Verdict {
        max_absolute_error: Some(absolute),
        max_relative_error: Some(relative),
        time_ms: Some(time.as_secs_f64() * 1e3),
        reason: first.as_ref().map(Difference::to_string),
        first_difference: first,
        ..without_results(status, None)
    }
}

/// A device that says beforehand that it cannot run a launch has given no wrong answer.
fn status_of(error: &anyhow::Error) -> Status {
    match error.downcast_ref() {
        Some(Error::Refused(_) | Error::Launch { .. } | Error::BufferLimit { .. }) => {
            Status::Skipped
        }
        _ => Status::Fail,
    }
}

fn table(verdicts: &[Verdict], tolerance: f64) -> String {
    let width = verdicts.iter().map(|verdict| verdict.check.len()).fold("check".len(), usize::max);
    let line = |[backend, check, status, absolute, relative, time, reason]: [String; 7]| {
        let line = format!(
            "{backend:<10} {check:<width$}  {status:<7} {absolute:>9} {relative:>9} {time:>10}  {reason}"
        );
        line.trim_end().to_owned() + "\n"
    };
    let headings = ["backend", "check", "result", "abs error", "rel error", "time", ""];
    let mut table = line(headings.map(String::from));
    for verdict in verdicts {
        let error = |error: Option<f64>| error.map_or("-".into(), |error| format!("{error:.1e}"));
        table += &line([
            verdict.backend.clone(),
            verdict.check.clone(),
            verdict.status.to_string(),
            error(verdict.max_absolute_error),
            error(verdict.max_relative_error),
            verdict.time_ms.map_or("-".into(), cuda2wasm_harness::duration),
            verdict.reason.clone().unwrap_or_default(),
        ]);
    }
    table + &format!("tolerance {tolerance:e}, absolute and relative")
}
