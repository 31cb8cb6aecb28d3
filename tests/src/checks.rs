//! Kernels with planted faults, and kernels that only look as if they had one.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cuda2wasm_checker::{Finding, Kind, Report};
use cuda2wasm_cli::{Bindings, Invocation};
use cuda2wasm_compiler::Source;
use cuda2wasm_runtime::{Check, Device, Error, Output};

use crate::kernel_file::words;

const LAUNCH: &str = "// launch: ";
const KERNEL: &str = "__global__ void ";
const MARK: &str = "// <- ";

/// Turns a kernel that would hang into a failure.
const PATIENCE: Duration = Duration::from_secs(60);

/// One launch on the checker, and what it must find.
pub struct Case {
    /// What sets it apart from the others of its file.
    pub name: String,
    source: String,
    /// What follows `cuda2wasm check FILE`.
    words: Vec<String>,
    expected: Expected,
}

enum Expected {
    /// Just these kinds, on these lines.
    Lines(BTreeSet<(u32, String)>),
    /// Races, and nothing else.
    Races,
}

impl Case {
    /// The kernels of a file in `checks/`. Each owns the lines from its launch to the next.
    pub fn planted(path: &Path) -> Result<Vec<Self>> {
        let source = fs::read_to_string(path)?;
        let lines: Vec<_> = (1..).zip(source.lines()).collect();
        let sections = lines.chunk_by(|_, (_, next)| !next.starts_with(LAUNCH));
        let case = |(launch, section): (&str, &[(u32, &str)])| {
            let header = section.iter().find_map(|(_, line)| line.strip_prefix(KERNEL));
            let (name, _) =
                header.and_then(|it| it.split_once('(')).context("a launch has no kernel")?;
            let marks = section
                .iter()
                .filter_map(|(at, line)| Some((*at, line.split_once(MARK)?.1.into())));
            let (words, expected) =
                (words(&format!("--kernel {name} {launch}")), Expected::Lines(marks.collect()));
            Ok(Self { name: name.into(), source: source.clone(), words, expected })
        };
        sections
            .filter_map(|lines| Some((lines[0].1.strip_prefix(LAUNCH)?, lines)))
            .map(case)
            .collect()
    }

    /// A race-free kernel as it is, and without each of its barriers in turn.
    pub fn without_barriers(path: &Path, launch: &str) -> Result<Vec<Self>> {
        const BARRIER: &str = "__syncthreads()";
        let whole = fs::read_to_string(path)?;
        let case = |name, source, expected| Self { name, source, words: words(launch), expected };
        let cut = whole.match_indices(BARRIER).enumerate().map(|(index, (at, _))| {
            let source = [&whole[..at], &whole[at + BARRIER.len()..]].concat();
            case(format!("without_barrier_{}", index + 1), source, Expected::Races)
        });
        Ok(cut.chain([case("whole".into(), whole.clone(), Expected::Lines([].into()))]).collect())
    }

    /// Fails unless the checker finds what is expected.
    pub fn check(&self) -> Result<()> {
        let report = self.run()?;
        match &self.expected {
            Expected::Lines(expected) => {
                let found: BTreeSet<_> = report.findings.iter().flat_map(lines).collect();
                ensure!(found == *expected, "expected {expected:?}, and got:\n{report}");
            }
            Expected::Races => {
                let kinds: Vec<_> = report.findings.iter().map(|finding| finding.kind).collect();
                let are_races = kinds.iter().all(|&kind| kind == Kind::Race);
                ensure!(are_races && !kinds.is_empty(), "expected races, and got:\n{report}");
            }
        }
        Ok(())
    }

    fn run(&self) -> Result<Report> {
        let invocation = Invocation::parse(["k.cu".into()].iter().chain(&self.words))?;
        let device = Device::builder().check(Check::default()).output(Output::capture()).build()?;
        let module =
            device.compile_with(Source::new("k.cu", &self.source), &invocation.options())?;
        let kernel = invocation.kernel(&module)?;
        let bindings = Bindings::new(&kernel, &invocation.values)?;
        match kernel.launch(invocation.launch()?.with_timeout(PATIENCE), &bindings.arguments()[..])
        {
            Err(Error::Findings(report)) => Ok(*report),
            ending => Ok(ending.map(|()| Report::default())?),
        }
    }
}

/// A finding's line with its kind, and for a race the other line too.
fn lines(finding: &Finding) -> impl Iterator<Item = (u32, String)> {
    let other = finding.related.first().filter(|_| finding.kind == Kind::Race);
    let places = finding.location.iter().chain(other.map(|other| &other.location));
    places.map(|place| (place.line, finding.kind.to_string()))
}
