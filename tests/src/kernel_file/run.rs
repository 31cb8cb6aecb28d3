//! Runs a file's launches as the command line would, and compares what they leave.

use std::collections::HashSet;
use std::mem;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cuda2wasm_checker::{Kind, Report};
use cuda2wasm_cli::Bindings;
use cuda2wasm_compiler::Options;
use cuda2wasm_format::Path;
use cuda2wasm_format::wgsl::Reason;
use cuda2wasm_runtime::{Backend, Builder, Check, Device, Error, Kernel, Output};
use strum::VariantArray;

use super::{KernelFile, Launch};

/// Fixed, so that blocks run at once on a machine of any size.
const THREADS: usize = 3;

/// A way to run a kernel. All of them must give the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Way {
    /// The interpreter, on unoptimised IR.
    Reference,
    /// The same, with every check on.
    Checker,
    /// WebAssembly at vector width, with relaxed SIMD where the machine has it.
    Vector,
    /// The same module as it is stored, with plain SIMD.
    Baseline,
    /// WebAssembly at width one.
    Scalar,
    /// WGSL, with the adapter's own features and limits.
    #[strum(to_string = "webgpu")]
    WebGpu,
    /// WGSL, with WebGPU's default limits and no optional feature.
    #[strum(to_string = "webgpu_core")]
    WebGpuCore,
    /// The same, with each kernel's last shader, which any launch can fall back on.
    #[strum(to_string = "webgpu_general")]
    WebGpuGeneral,
    /// NVIDIA's compiler and GPU.
    Cuda,
}

impl Way {
    /// Every way.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The kind of device that it needs.
    pub fn backend(self) -> Backend {
        match self {
            Self::Reference | Self::Checker => Backend::Reference,
            Self::Vector | Self::Baseline | Self::Scalar => Backend::Wasm,
            Self::WebGpu | Self::WebGpuCore | Self::WebGpuGeneral => Backend::WebGpu,
            Self::Cuda => Backend::Cuda,
        }
    }

    fn device(self) -> Builder {
        let builder = match self {
            Self::Checker => Device::builder().check(Check::default().performance(true)),
            _ => Device::builder().backend(self.backend()),
        };
        (builder.threads(THREADS).cache(None))
            .relaxed_simd(self != Self::Baseline)
            .core_webgpu(matches!(self, Self::WebGpuCore | Self::WebGpuGeneral))
            .check_accesses(self == Self::WebGpuGeneral)
    }

    fn path_for(self, launch: &Launch) -> Option<Path> {
        match self {
            _ if self.backend() != Backend::Wasm => None,
            Self::Vector | Self::Baseline if !launch.needs_width_one => Some(Path::Vector),
            _ => Some(Path::Scalar),
        }
    }
}

/// The launches share one device, so one that follows a fault shows that it is still usable.
pub(super) fn check_launches(file: &KernelFile, way: Way) -> Result<()> {
    let output = Output::capture();
    let device = way.device().output(output.clone()).build()?;
    let runner = Runner { file, way, device, output };
    file.script.launches.iter().try_for_each(|launch| {
        launch
            .check_in_time(file.invocation(launch)?.launch()?.timeout, |limit| {
                runner.check(launch, limit)
            })
            .with_context(|| format!("{}:{}", file.path, launch.line))
    })
}

struct Runner<'a> {
    file: &'a KernelFile,
    way: Way,
    device: Device,
    output: Output,
}

impl Runner<'_> {
    fn check(&self, launch: &Launch, limit: Duration) -> Result<()> {
        // A fault costs a CUDA process its GPU.
        if self.way == Way::Cuda && (launch.fault.is_some() || self.file.nvrtc_error().is_some()) {
            return Ok(());
        }
        let invocation = self.file.invocation(launch)?;
        let options = Options { force_scalar: self.way == Way::Scalar, ..invocation.options() };
        let module = self.device.compile_with(self.file.source(), &options)?;
        let kernel = invocation.kernel(&module)?;
        let bindings = Bindings::new(&kernel, &with_given(launch, &invocation.values)?)?;

        let shape = invocation.launch()?.with_timeout(limit);
        match (launch.refusal, kernel.check(shape)) {
            (Some(reason), Err(Error::Refused(refusal))) if refusal.reason == reason => {
                ensure!(refusal.place.is_some(), "the refusal has no line: {refusal}");
                return Ok(());
            }
            (None | Some(Reason::WideAtomics), checked) => checked?,
            (Some(reason), checked) => {
                checked?;
                ensure!(self.way.backend() != Backend::WebGpu, "expected the refusal {reason:?}");
            }
        }
        match kernel.launch(shape, &bindings.arguments()[..]) {
            Err(Error::Findings(report)) => {
                self.output.take();
                return self.check_findings(launch, &report);
            }
            ending => self.check_ending(launch, ending)?,
        }
        let are_missed = self.way == Way::Checker && !launch.findings.is_empty();
        ensure!(!are_missed, "expected {:?}, and nothing was found", launch.findings);

        let printed = String::from_utf8(self.output.take())?;
        // NVIDIA's driver prints straight to the process's standard output.
        let as_expected = printed == launch.printed || self.way == Way::Cuda;
        ensure!(as_expected, "printed\n{printed}\nexpected\n{}", launch.printed);
        for expectation in &launch.expectations {
            bindings.inspect(&expectation.name, |array| {
                expectation.check(array.scalar(), &array.buffer.download()?, launch.tolerance)
            })?;
        }
        self.check_path(launch, &kernel)
    }

    /// A finding on its line takes the place of a fault.
    fn check_findings(&self, launch: &Launch, report: &Report) -> Result<()> {
        let places = report.findings.iter().filter_map(|finding| finding.location.as_ref());
        let as_expected = match launch.fault {
            Some(_) => places.into_iter().any(|place| self.file.is_marked(&place.file, place.line)),
            None => {
                let found = report.findings.iter().map(|finding| &finding.kind);
                HashSet::<&Kind>::from_iter(found) == launch.findings.iter().collect()
            }
        };
        ensure!(as_expected, "expected `finds:` {:?}, and got:\n{report}", launch.findings);
        Ok(())
    }

    fn check_ending(&self, launch: &Launch, ending: Result<(), Error>) -> Result<()> {
        let (cause, fault) = match (&launch.fault, ending) {
            (Some(cause), Err(Error::Fault(fault))) => (cause, fault),
            (Some(cause), Ok(())) => bail!("the kernel ended without the fault {cause:?}"),
            (_, ending) => return Ok(ending?),
        };
        let same_kind = mem::discriminant(cause) == mem::discriminant(&fault.cause);
        ensure!(same_kind, "expected the fault {cause:?}, and got: {fault}");
        let place = fault.place.as_ref();
        let marked = place.is_some_and(|place| self.file.is_marked(&place.file, place.line));
        ensure!(marked, "the fault is not on the marked line: {fault}");
        Ok(())
    }

    fn check_path(&self, launch: &Launch, kernel: &Kernel) -> Result<()> {
        let (path, expected) = (kernel.signature().path, self.way.path_for(launch));
        let remarks = &kernel.module().messages().remarks;
        ensure!(path == expected, "the path is {path:?}, expected {expected:?}\n{remarks}");
        Ok(())
    }
}

/// The launch's values, with a list in place of each `zeros:N` that a `given:` fills.
pub(super) fn with_given(launch: &Launch, values: &[String]) -> Result<Vec<String>> {
    let mut values = values.to_vec();
    for (name, formula) in &launch.given {
        let prefix = format!("{name}=zeros:");
        let value = (values.iter_mut().find(|value| value.starts_with(&prefix)))
            .with_context(|| format!("`given:` needs `{prefix}N` in the launch"))?;
        *value = format!("{name}={:?}", formula.values(value[prefix.len()..].parse()?)?);
    }
    Ok(values)
}
