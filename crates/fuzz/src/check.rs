//! Runs one kernel in every way, and compares each with the reference.

use anyhow::Result;
use cuda2wasm_compiler::{Options, Source, compile};
use cuda2wasm_format::Path;
use cuda2wasm_format::wgsl::Reason;
use cuda2wasm_runtime::{Backend, Device, Error, Optimization};

use crate::case::{Contents, Printed};
use crate::device::{Bench, run_apart};
use crate::host;

/// A way to run a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Way {
    /// The interpreter on unoptimised IR.
    Reference,
    /// The same with every check on, which must find nothing.
    Checked,
    /// The interpreter on optimised IR.
    Optimized,
    /// WebAssembly at width one.
    Scalar,
    /// WebAssembly at vector width, with plain SIMD.
    Baseline,
    /// The same with relaxed SIMD, where the machine has it.
    Vector,
    /// The host's C++ compiler.
    Host,
    /// WGSL, with the adapter's own features and limits.
    WebGpu,
    /// WGSL, with WebGPU's default limits and no optional feature.
    Core,
    /// The WGSL that any launch can fall back on, with WebGPU's defaults.
    General,
}

/// How a way went wrong.
#[derive(Clone, Debug)]
pub struct Failure {
    pub way: Way,
    /// Whether it ran to its end with other values, and did not stop with an error.
    pub differs: bool,
    pub message: String,
    /// Whether WebGPU refused the kernel for lack of 64-bit atomics.
    pub lacks_feature: bool,
}

impl Failure {
    fn stopped(way: Way, error: anyhow::Error) -> Self {
        let lacks_feature = matches!(error.downcast_ref(), Some(Error::Refused(it)) if it.reason == Reason::WideAtomics);
        Self { way, lacks_feature, differs: false, message: format!("{error:#}") }
    }

    /// Whether both may have one cause: errors must start with the same words.
    pub fn resembles(&self, other: &Self) -> bool {
        let words = |failure: &Self| -> String {
            let first_line = failure.message.chars().take_while(|&c| c != '\n');
            first_line.filter(char::is_ascii_alphabetic).take(40).collect()
        };
        (self.way, self.differs) == (other.way, other.differs)
            && (self.differs || words(self) == words(other))
    }
}

/// Compares what `way` `found` with what the reference did.
pub fn compare(
    case: &Printed,
    way: Way,
    expected: &[Contents],
    found: &[Contents],
) -> Result<(), Failure> {
    match expected.iter().zip(found).find_map(|(expected, found)| case.difference(expected, found))
    {
        Some(message) => Err(Failure { way, lacks_feature: false, differs: true, message }),
        None => Ok(()),
    }
}

/// One device for each way.
pub struct Checker {
    reference: Bench,
    checked: Device,
    optimized: Bench,
    plain: Bench,
    relaxed: Bench,
    /// Opened when first needed.
    gpus: [Option<Device>; 3],
}

impl Checker {
    pub fn new(engine: Optimization) -> Result<Self> {
        let wasm = || Device::builder().optimization(engine);
        let interpreter = || Device::builder().backend(Backend::Reference);
        Ok(Self {
            reference: Bench::new(interpreter())?,
            checked: Device::checker()?,
            optimized: Bench::new(interpreter().optimize_reference(true))?,
            plain: Bench::new(wasm().threads(1).relaxed_simd(false))?,
            relaxed: Bench::new(wasm().threads(2))?,
            gpus: Default::default(),
        })
    }

    /// What each launch leaves in the buffers.
    pub fn run(&mut self, case: &Printed, way: Way) -> Result<Vec<Contents>, Failure> {
        let bench = match way {
            Way::Reference => &mut self.reference,
            Way::Checked => {
                let module = self.checked.compile_with(source(case), &options(way));
                let ran =
                    module.map_err(Into::into).and_then(|it| run_apart(&self.checked, &it, case));
                return ran.map_err(|error| Failure::stopped(way, error));
            }
            Way::Optimized => &mut self.optimized,
            Way::Scalar | Way::Baseline => &mut self.plain,
            Way::Vector => &mut self.relaxed,
            Way::WebGpu | Way::Core | Way::General => {
                return self.run_on_gpu(case, way).map_err(|error| Failure::stopped(way, error));
            }
            Way::Host => {
                let ran = host::run(std::slice::from_ref(case));
                return ran
                    .map(|results| results.concat())
                    .map_err(|error| Failure::stopped(way, error));
            }
        };
        let (source, options) = (source(case), options(way));
        let mut run = || {
            let module = match way {
                // A device that does not optimise would compile it for width one.
                Way::Baseline | Way::Vector => bench.device.load(&compile(source, &options)?.wasm),
                _ => bench.device.compile_with(source, &options),
            };
            bench.run(&module?, case)
        };
        run().map_err(|error| Failure::stopped(way, error))
    }

    fn run_on_gpu(&mut self, case: &Printed, way: Way) -> Result<Vec<Contents>> {
        let (core, general) = (way != Way::WebGpu, way == Way::General);
        let settings =
            Device::builder().backend(Backend::WebGpu).core_webgpu(core).check_accesses(general);
        let device = match &mut self.gpus[usize::from(core) + usize::from(general)] {
            Some(device) => device,
            unopened => unopened.insert(settings.build()?),
        };
        run_apart(device, &device.compile_with(source(case), &options(way))?, case)
    }

    /// Checks one way, given what the reference did.
    pub fn check(
        &mut self,
        case: &Printed,
        way: Way,
        expected: &[Contents],
    ) -> Result<(), Failure> {
        compare(case, way, expected, &self.run(case, way)?)
    }

    /// Checks the relaxed form at vector width, or `both` forms, and tells which path the kernel took there.
    pub fn check_vector(
        &mut self,
        case: &Printed,
        expected: &[Contents],
        both: bool,
    ) -> Result<Path, Failure> {
        let compiled = compile(source(case), &options(Way::Baseline))
            .map_err(|error| Failure::stopped(Way::Baseline, error.into()))?;
        let forms = 1 + usize::from(both && !compiled.manifest.patches.relaxed_simd.is_empty());
        let mut benches = [(Way::Baseline, &mut self.plain), (Way::Vector, &mut self.relaxed)];
        // With nothing to patch the two forms are one, which runs on the device with two workers.
        for (way, bench) in &mut benches[2 - forms..] {
            let module = bench.device.load(&compiled.wasm);
            let ran = module.map_err(Into::into).and_then(|module| bench.run(&module, case));
            compare(case, *way, expected, &ran.map_err(|error| Failure::stopped(*way, error))?)?;
        }
        Ok(compiled.manifest.kernels[0].path)
    }
}

fn source<'a>(case: &'a Printed) -> Source<'a> {
    Source::new("generated.cu", &case.source)
}

fn options(way: Way) -> Options {
    let shaders = matches!(way, Way::WebGpu | Way::Core | Way::General);
    // WebGPU has no use for the module's wasm, which is quickest to make at width one.
    Options {
        fmad: false,
        shaders,
        force_scalar: shaders || way == Way::Scalar,
        ..Options::default()
    }
}
