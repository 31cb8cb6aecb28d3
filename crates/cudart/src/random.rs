//! cuRAND's host API. `random.cu` tells how a generator's numbers are ordered.

use std::sync::{Arc, Mutex};

use cuda2wasm::Launch;

use crate::c::{CType, Library, Out, Status, c_enum, c_handle, calls};
use crate::context::Context;
use crate::error::{self, cudaError};
use crate::kernels::Kernels;
use crate::lock;
use crate::memory::Space;
use crate::registry::Registry;
use crate::runtime::stream::{self, cudaStream_t};

pub(crate) const LIBRARY: Library = Library {
    name: "curand",
    calls: &[CALLS],
    types: &[],
    headers: &[
        ("curand.h", include_str!("../include/curand.h")),
        ("curand_kernel.h", "#include <curand.h>\n#include <device/curand_kernel.h>\n"),
    ],
};

const KERNELS: Kernels = Kernels("curand.cu", include_str!("../kernels/random.cu"));
/// No generator's state is larger.
const STATE_SIZE: usize = 64;
/// The most numbers of one launch, which is a whole number of groups.
const BATCH: usize = 1 << 24;

calls![
    curandCreateGenerator = create::<false>,
    curandCreateGeneratorHost = create::<true>,
    curandDestroyGenerator,
    curandGetVersion,
    curandSetStream,
    curandSetPseudoRandomGeneratorSeed,
    curandSetGeneratorOffset,
    curandSetGeneratorOrdering,
    curandGenerateSeeds,
    curandGenerate,
    curandGeneratePoisson,
    curandGenerateUniform = uniform::<f32>,
    curandGenerateUniformDouble = uniform::<f64>,
    curandGenerateNormal = normal::<f32, false>,
    curandGenerateNormalDouble = normal::<f64, false>,
    curandGenerateLogNormal = normal::<f32, true>,
    curandGenerateLogNormalDouble = normal::<f64, true>,
];

type Result<T, E = curandStatus_t> = std::result::Result<T, E>;

c_handle!(curandGenerator_t = "curandGenerator_st");

c_enum!(curandStatus_t {
    CURAND_STATUS_SUCCESS = 0,
    CURAND_STATUS_VERSION_MISMATCH = 100,
    CURAND_STATUS_NOT_INITIALIZED = 101,
    CURAND_STATUS_ALLOCATION_FAILED = 102,
    CURAND_STATUS_TYPE_ERROR = 103,
    CURAND_STATUS_OUT_OF_RANGE = 104,
    CURAND_STATUS_LENGTH_NOT_MULTIPLE = 105,
    CURAND_STATUS_DOUBLE_PRECISION_REQUIRED = 106,
    CURAND_STATUS_LAUNCH_FAILURE = 201,
    CURAND_STATUS_PREEXISTING_FAILURE = 202,
    CURAND_STATUS_INITIALIZATION_FAILED = 203,
    CURAND_STATUS_ARCH_MISMATCH = 204,
    CURAND_STATUS_INTERNAL_ERROR = 999,
});

c_enum!(curandRngType_t {
    CURAND_RNG_PSEUDO_DEFAULT = 100,
    CURAND_RNG_PSEUDO_XORWOW = 101,
    CURAND_RNG_PSEUDO_MRG32K3A = 121,
    CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161,
});

c_enum!(curandOrdering_t {
    CURAND_ORDERING_PSEUDO_BEST = 100,
    CURAND_ORDERING_PSEUDO_DEFAULT = 101,
    CURAND_ORDERING_PSEUDO_LEGACY = 103,
    CURAND_ORDERING_PSEUDO_DYNAMIC = 104,
});

impl Status for curandStatus_t {
    const SUCCESS: Self = Self::CURAND_STATUS_SUCCESS;
}

impl From<cudaError> for curandStatus_t {
    fn from(error: cudaError) -> Self {
        match error {
            cudaError::cudaErrorMemoryAllocation => Self::CURAND_STATUS_ALLOCATION_FAILED,
            cudaError::cudaErrorInvalidResourceHandle => Self::CURAND_STATUS_NOT_INITIALIZED,
            cudaError::cudaErrorInitializationError => Self::CURAND_STATUS_INITIALIZATION_FAILED,
            _ => Self::CURAND_STATUS_LAUNCH_FAILURE,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Algorithm {
    Xorwow,
    Mrg,
    Philox,
}

#[derive(Clone)]
struct Generator {
    on_host: bool,
    stream: cudaStream_t,
    /// Queued work shares it.
    sequence: Arc<Mutex<Sequence>>,
}

struct Sequence {
    algorithm: Algorithm,
    seed: u64,
    /// Where it starts after a change of seed. As in cuRAND, that moves on as it draws, and for
    /// Philox only by whole groups.
    offset: u64,
    is_legacy: bool,
    /// The address of its lanes' states, once they are seeded.
    states: usize,
    /// How far it has come: in numbers for Philox, and else in groups.
    position: u64,
}

static GENERATORS: Registry<Generator> = Registry::new();

/// What a call asks for.
#[derive(Clone)]
struct Request {
    /// A distribution of `random.cu`, and the type that it gives.
    distribution: String,
    element: String,
    in_pairs: bool,
    parameters: [f64; 2],
}

impl Sequence {
    fn state(&self) -> &'static str {
        match self.algorithm {
            Algorithm::Xorwow => "curandStateXORWOW",
            Algorithm::Mrg => "curandStateMRG32k3a",
            Algorithm::Philox => "Philox",
        }
    }

    fn lanes(&self) -> u64 {
        match self.algorithm {
            Algorithm::Philox => 65_536,
            Algorithm::Mrg if !self.is_legacy => 81_920,
            _ => 4096,
        }
    }

    /// How far a group moves the position.
    fn stride(&self) -> u64 {
        if self.algorithm == Algorithm::Philox { 4 } else { 1 }
    }

    fn start(&mut self, cx: &Context) -> error::Result<()> {
        if cx.memory.find(self.states).is_some() {
            return Ok(());
        }
        let (lanes, stride) = (self.lanes(), self.stride());
        self.states = cx.memory.allocate(&cx.gpu, lanes as usize * STATE_SIZE, Space::Opaque)?;
        self.position = self.offset;
        let words = [self.states as u64, lanes, self.seed, self.offset / stride, stride];
        let (kernel, launch) =
            (format!("seed_lanes<{}>", self.state()), Launch::cover(lanes as usize));
        KERNELS.launch(cx, &kernel, launch, &words).inspect_err(|_| self.stop(cx))
    }

    /// After this, it starts again. A reset of the device may have freed the states already.
    fn stop(&mut self, cx: &Context) {
        let _ = cx.memory.free(std::mem::take(&mut self.states), &[Space::Opaque]);
    }

    /// Writes at most [`BATCH`] numbers to the device's memory.
    fn generate(
        &mut self,
        cx: &Context,
        request: &Request,
        out: usize,
        count: usize,
    ) -> error::Result<()> {
        self.start(cx)?;
        let (lanes, stride, count) = (self.lanes(), self.stride(), count as u64);
        let width = stride.max(if request.in_pairs { 2 } else { 1 });
        let (lane, skipped) = (self.position / stride % lanes, self.position % stride);
        let advance = count * stride / width;
        self.position = self.position.wrapping_add(advance);
        let counted = if self.is_legacy { advance } else { (skipped + advance) / stride };
        self.offset = self.offset.wrapping_add(counted);
        let Request { distribution, element, .. } = request;
        let kernel = format!("generate<{}, {distribution}, {element}, {width}>", self.state());
        let [a, b] = request.parameters.map(f64::to_bits);
        let launch = Launch::cover(lanes.min((skipped + count).div_ceil(width)) as usize);
        KERNELS.launch(
            cx,
            &kernel,
            launch,
            &[self.states as u64, lanes, lane, skipped, out as u64, count, a, b],
        )
    }
}

fn create<const ON_HOST: bool>(
    _: &Context,
    out: Out<curandGenerator_t>,
    kind: curandRngType_t,
) -> Result<()> {
    let algorithm = match kind {
        curandRngType_t::CURAND_RNG_PSEUDO_DEFAULT | curandRngType_t::CURAND_RNG_PSEUDO_XORWOW => {
            Algorithm::Xorwow
        }
        curandRngType_t::CURAND_RNG_PSEUDO_MRG32K3A => Algorithm::Mrg,
        curandRngType_t::CURAND_RNG_PSEUDO_PHILOX4_32_10 => Algorithm::Philox,
        _ => return Err(curandStatus_t::CURAND_STATUS_TYPE_ERROR),
    };
    let sequence =
        Sequence { algorithm, seed: 0, offset: 0, is_legacy: false, states: 0, position: 0 };
    let generator = Generator {
        on_host: ON_HOST,
        stream: cudaStream_t::default(),
        sequence: Arc::new(sequence.into()),
    };
    Ok(out.set(curandGenerator_t(GENERATORS.add(generator)))?)
}

fn curandDestroyGenerator(cx: &Context, generator: curandGenerator_t) -> Result<()> {
    lock(&GENERATORS.remove(generator.0)?.sequence).stop(cx);
    Ok(())
}

fn curandGetVersion(_: &Context, version: Out<i32>) -> Result<()> {
    Ok(version.set(10_310)?)
}

fn curandSetStream(_: &Context, generator: curandGenerator_t, stream: cudaStream_t) -> Result<()> {
    Ok(GENERATORS.with(generator.0, |generator| generator.stream = stream)?)
}

fn restart(
    cx: &Context,
    generator: curandGenerator_t,
    change: impl FnOnce(&mut Sequence),
) -> Result<()> {
    let generator = GENERATORS.get(generator.0)?;
    let mut sequence = lock(&generator.sequence);
    sequence.stop(cx);
    change(&mut sequence);
    Ok(())
}

fn curandSetPseudoRandomGeneratorSeed(
    cx: &Context,
    generator: curandGenerator_t,
    seed: u64,
) -> Result<()> {
    restart(cx, generator, |sequence| sequence.seed = seed)
}

fn curandSetGeneratorOffset(cx: &Context, generator: curandGenerator_t, offset: u64) -> Result<()> {
    restart(cx, generator, |sequence| sequence.offset = offset)
}

fn curandSetGeneratorOrdering(
    cx: &Context,
    generator: curandGenerator_t,
    order: curandOrdering_t,
) -> Result<()> {
    if curandOrdering_t::ALL.iter().all(|(_, known)| *known != order) {
        return Err(curandStatus_t::CURAND_STATUS_OUT_OF_RANGE);
    }
    restart(cx, generator, |sequence| {
        sequence.is_legacy = order == curandOrdering_t::CURAND_ORDERING_PSEUDO_LEGACY
    })
}

fn curandGenerateSeeds(cx: &Context, generator: curandGenerator_t) -> Result<()> {
    Ok(lock(&GENERATORS.get(generator.0)?.sequence).start(cx)?)
}

fn generate<T: CType>(
    cx: &Context,
    generator: curandGenerator_t,
    out: Out<T>,
    count: usize,
    name: &str,
    parameters: [f64; 2],
) -> Result<()> {
    let (Generator { on_host, stream, sequence }, size) =
        (GENERATORS.get(generator.0)?, size_of::<T>());
    let (out, in_pairs) = (out.input().address(), name.ends_with("Normal"));
    if in_pairs && !count.is_multiple_of(2) {
        return Err(curandStatus_t::CURAND_STATUS_LENGTH_NOT_MULTIPLE);
    }
    error::require(out != 0 || count == 0)?;
    let distribution = format!("{name}{}", if size == size_of::<f64>() { "Double" } else { "" });
    let request = Request { distribution, element: T::spelling(), in_pairs, parameters };
    let work = move |cx: &Context| {
        let mut sequence = lock(&sequence);
        (0..count).step_by(BATCH).try_for_each(|done| {
            let (out, count) = (out + done * size, BATCH.min(count - done));
            if !on_host {
                return sequence.generate(cx, &request, out, count);
            }
            let staging = cx.memory.allocate(&cx.gpu, count * size, Space::Opaque)?;
            let generated = sequence.generate(cx, &request, staging, count);
            // SAFETY: the program vouches for its pointer.
            unsafe { cx.gpu.copy(out, staging, count * size) };
            cx.memory.free(staging, &[Space::Opaque]).and(generated)
        })
    };
    Ok(if on_host { work(cx) } else { stream::enqueue(cx, stream, work) }?)
}

fn curandGenerate(
    cx: &Context,
    generator: curandGenerator_t,
    out: Out<u32>,
    count: usize,
) -> Result<()> {
    generate(cx, generator, out, count, "Bits", [0.0; 2])
}

fn curandGeneratePoisson(
    cx: &Context,
    generator: curandGenerator_t,
    out: Out<u32>,
    count: usize,
    mean: f64,
) -> Result<()> {
    if !(mean > 0.0 && mean <= 400_000.0) {
        return Err(curandStatus_t::CURAND_STATUS_OUT_OF_RANGE);
    }
    generate(cx, generator, out, count, "Poisson", [mean, 0.0])
}

fn uniform<T: CType>(
    cx: &Context,
    generator: curandGenerator_t,
    out: Out<T>,
    count: usize,
) -> Result<()> {
    generate(cx, generator, out, count, "Uniform", [0.0; 2])
}

fn normal<T: CType + Into<f64>, const LOG: bool>(
    cx: &Context,
    generator: curandGenerator_t,
    out: Out<T>,
    count: usize,
    mean: T,
    deviation: T,
) -> Result<()> {
    generate(
        cx,
        generator,
        out,
        count,
        if LOG { "LogNormal" } else { "Normal" },
        [mean.into(), deviation.into()],
    )
}
