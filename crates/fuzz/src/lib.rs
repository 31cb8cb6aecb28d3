//! Random race-free kernels that check every way of running against the others.
//!
//! The interpreter on unoptimised IR gives each kernel's answer. The interpreter on optimised IR
//! and every form of WebAssembly must match it bit for bit, with `--fmad=false` and all NaNs equal.
//! So must the host's C++ compiler, for the kernels whose threads are independent.

mod case;
mod check;
mod code;
mod device;
mod generate;
mod host;
mod shrink;
mod types;

use std::ops::Range;

use anyhow::Result;
use cuda2wasm_format::Path;
use cuda2wasm_runtime::Optimization;

use case::{Case, Contents, Printed};
use check::{Checker, Failure, Way, compare};
use generate::{generate, generate_strict};

/// The CUDA source of the kernel for `seed`.
pub fn source(seed: u64) -> String {
    generate(seed).print().source
}

/// A kernel that went wrong in some way.
pub struct Finding {
    /// The seed that generates it.
    pub seed: u64,
    case: Case,
    failure: Failure,
}

impl Finding {
    /// What went wrong, in a line.
    pub fn summary(&self) -> String {
        let Failure { way, message, .. } = &self.failure;
        format!("seed {}, {way}: {}", self.seed, message.lines().next().unwrap_or_default())
    }
}

/// What became of some seeds.
#[derive(Default)]
pub struct Report {
    /// How many kernels were generated.
    pub kernels: u64,
    /// How many of them ran correctly as SIMD lanes.
    pub vectorized: u64,
    /// How many of them the host's compiler ran too.
    pub on_host: u64,
    /// How many of them WebGPU refused, as the adapter has no 64-bit atomics.
    pub refused: u64,
    /// Those that went wrong.
    pub findings: Vec<Finding>,
}

impl Report {
    /// Adds what became of other seeds.
    pub fn add(&mut self, other: Self) {
        self.kernels += other.kernels;
        self.vectorized += other.vectorized;
        self.on_host += other.on_host;
        self.refused += other.refused;
        self.findings.extend(other.findings);
    }
}

/// How much is done for each kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Every way, as users run it.
    Full,
    /// Under half the time. The modules are the same, but wasmtime does not optimise them, and only
    /// one kernel in eight runs in every way: the rest only as relaxed SIMD.
    Quick,
}

const QUICK_PERIOD: u64 = 8;

/// Checks kernels on one thread.
pub struct Fuzzer {
    checker: Checker,
    effort: Effort,
}

impl Fuzzer {
    /// Opens its devices.
    pub fn new(effort: Effort) -> Result<Self> {
        let engine = if effort == Effort::Quick { Optimization::None } else { Optimization::Full };
        Ok(Self { checker: Checker::new(engine)?, effort })
    }

    /// Checks the kernel for each of `seeds`. The host's compiler runs once for them all.
    pub fn check(&mut self, seeds: Range<u64>) -> Result<Report> {
        let cases: Vec<_> = seeds.map(|seed| (seed, generate(seed))).collect();
        let mut report = Report { kernels: cases.len() as u64, ..Report::default() };
        let (mut portable, mut answers) = (Vec::new(), Vec::new());
        for (seed, case) in &cases {
            let printed = case.print();
            let checked = self.checker.run(&printed, Way::Reference).and_then(|expected| {
                let path = self.check_devices(*seed, &printed, &expected);
                if case.portable {
                    portable.push(printed);
                    answers.push((*seed, case, expected));
                }
                path
            });
            match checked {
                Ok(path) => report.vectorized += u64::from(path == Path::Vector),
                Err(failure) => {
                    report.findings.push(Finding { seed: *seed, case: case.clone(), failure })
                }
            }
        }
        for ((printed, found), (seed, case, expected)) in
            portable.iter().zip(host::run(&portable)?).zip(answers)
        {
            report.on_host += 1;
            if let Err(failure) = compare(printed, Way::Host, &expected, &found) {
                report.findings.push(Finding { seed, case: case.clone(), failure });
            }
        }
        Ok(report)
    }

    /// Checks the ways on a device, and tells which path the kernel took at vector width.
    fn check_devices(
        &mut self,
        seed: u64,
        case: &Printed,
        expected: &[Contents],
    ) -> Result<Path, Failure> {
        let every_way = self.effort == Effort::Full || seed.is_multiple_of(QUICK_PERIOD);
        if every_way {
            self.checker.check(case, Way::Optimized, expected)?;
            self.checker.check(case, Way::Scalar, expected)?;
        }
        self.checker.check_vector(case, expected, every_way)
    }

    /// Only looks for races and memory errors, of which the kernel for each of `seeds` has none.
    pub fn check_findings(&mut self, seeds: Range<u64>) -> Report {
        let mut report = Report::default();
        for seed in seeds {
            let case = generate_strict(seed);
            let failure = self.checker.run(&case.print(), Way::Checked).err();
            report.kernels += 1;
            report.findings.extend(failure.map(|failure| Finding { seed, case, failure }));
        }
        report
    }

    /// Checks the kernel for each of `seeds` on WebGPU alone. A driver compiles anew for each form
    /// and shape, so a kernel gets one launch, and the seeds take the forms in turn. One that
    /// needs 64-bit atomics runs with the adapter's own features.
    pub fn check_webgpu(&mut self, seeds: Range<u64>) -> Report {
        const WAYS: [Way; 3] = [Way::WebGpu, Way::Core, Way::General];
        let mut report = Report::default();
        for seed in seeds {
            let (mut case, way) = (generate(seed), WAYS[(seed % WAYS.len() as u64) as usize]);
            case.shapes.truncate(1);
            let printed = case.print();
            let expected = self.checker.run(&printed, Way::Reference);
            report.kernels += 1;
            let mut check = |way, expected: &[_]| self.checker.check(&printed, way, expected);
            let checked = expected.and_then(|expected| match check(way, &expected) {
                Err(failure) if failure.lacks_feature => check(Way::WebGpu, &expected),
                checked => checked,
            });
            match checked {
                Ok(()) => {}
                Err(failure) if failure.lacks_feature => report.refused += 1,
                Err(failure) => report.findings.push(Finding { seed, case, failure }),
            }
        }
        report
    }

    /// The smallest kernel found that goes wrong as `finding` does, as a file for `tests/kernels`.
    /// It expects what the host's compiler gives if that can run it, and else what the reference does.
    pub fn shrink(&mut self, finding: Finding) -> String {
        let Finding { seed, case, mut failure } = finding;
        let case = shrink::shrink(case, |candidate| {
            let (printed, way) = (candidate.print(), failure.way);
            let expected = self.checker.run(&printed, Way::Reference);
            let checked =
                expected.and_then(|expected| self.checker.check(&printed, way, &expected));
            let again = checked.err().filter(|again| again.resembles(&failure));
            again.map(|again| failure = again).is_some()
        });
        let (printed, judge) =
            (case.print(), if case.portable { Way::Host } else { Way::Reference });
        let expected = self.checker.run(&printed, judge).unwrap_or_default();
        let title = format!("Seed {seed}, {}: {}", failure.way, failure.message);
        printed.test_file(&title, &expected)
    }
}
