//! The vector path: a block's threads run as SIMD lanes.
//!
//! `block` emits what a block does once. For each phase, `sweep` loops over the threads a step at
//! a time, in the versions that `strategy` chooses, and `step` emits the phase's code for the
//! lanes of one step through `simd`.

mod addresses;
mod block;
mod branch;
mod cost;
mod explain;
mod joining;
mod loops;
mod merge;
mod numbers;
mod pace;
mod rows;
mod run;
mod simd;
mod sparse;
mod step;
mod storage;
mod strategy;
mod sweep;
mod version;

use cranelift_entity::SecondaryMap;
use cuda2wasm_format::Path;
use cuda2wasm_ir::{Diagnostic, Function, Kernel, Value};
use cuda2wasm_opt::small_integers;
use cuda2wasm_opt::threads::{self, Constants, Obstacle, Plan, Prepared, Reason};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::assemble::{Assembler, is_too_large};
use crate::code::Code;
use crate::launch::{FrameLayout, Launch};
use crate::worker::{self, Company};
use addresses::Addresses;
pub use explain::explain_obstacle;
use joining::Joining;
use simd::Simd;
use storage::{Slots, Storage};

/// What every part of one kernel's code is emitted from.
struct Source<'a> {
    function: &'a Function,
    constants: Constants,
    addresses: Addresses,
    never_nan: FxHashSet<Value>,
    /// Integers that floats can divide, and whether each can be negative.
    small: FxHashMap<Value, bool>,
    /// How many times each value is used.
    uses: SecondaryMap<Value, u32>,
    plan: &'a Plan,
    storage: Storage,
}

/// Adds a kernel to the module, and says how its lines will run. `function` is its body, which
/// [`threads::prepare`] has accepted. A kernel whose code turns out too large is not added.
pub fn compile(
    assembler: &mut Assembler,
    kernel: &Kernel,
    mut function: Function,
    prepared: Prepared,
) -> Result<Result<Vec<Diagnostic>, Obstacle>, Diagnostic> {
    let joining = Joining::find(assembler.module, &assembler.module.functions[kernel.function]);
    let joining = joining.filter(|_| !prepared.is_transposed);
    let slots = Slots::place(&mut function)?;
    let (function, plan) = (&function, &threads::split(&function));
    let storage = Storage::new(function, plan, slots);
    let layout =
        FrameLayout::new(assembler.module, &[kernel.function], storage.fixed, storage.per_thread)?;
    let constants = Constants::of(function);
    let addresses = Addresses::of(function, &constants);
    let mut uses = SecondaryMap::new();
    function.body.for_each_use(&mut |value| uses[value] += 1);
    let source = Source {
        function,
        constants,
        addresses,
        never_nan: numbers::never_nan(function),
        small: small_integers(function, Simd::SMALL_BITS),
        uses,
        plan,
        storage,
    };
    let company = |code: &mut Code, launch: &Launch| match joining {
        Some(joining) if source.storage.per_thread == 0 => joining.company(code, launch, &source),
        _ => Company::none(code),
    };
    let entry = worker::entry(assembler, kernel, &layout, company, |code, launch, args| {
        block::emit(code, launch, &source, args);
    });
    if is_too_large(&entry) {
        return Ok(Err(Obstacle { reason: Reason::TooLarge, span: function.span }));
    }
    assembler.add_kernel(kernel, entry, &layout, Path::Vector);
    Ok(Ok(explain::explain(kernel, &source)))
}
