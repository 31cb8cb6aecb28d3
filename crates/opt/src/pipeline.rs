//! The passes, in the order in which they run.

use cranelift_entity::{EntitySet, SecondaryMap};
use cuda2wasm_ir::{Diagnostic, FuncId, Function, Module, Order, Span, verify_function};

use crate::passes::{self, Context};
use crate::program::{drop_unreachable, inline_calls, resolve_indirect_calls};

macro_rules! pass {
    ($name:ident) => {
        pass!($name, required = false)
    };
    ($name:ident, required = $required:literal) => {
        Step::Pass(Pass { name: stringify!($name), run: passes::$name::run, required: $required })
    };
}

const TIDY: Step = Step::Repeat(&[pass!(simplify), pass!(drop_dead_code), pass!(flatten_branches)]);

/// Shrinks each function once, before inlining multiplies it.
const PREPARE: &[Step] = &[pass!(choose_rounding, required = true), pass!(promote_slots), TIDY];

/// Moves variables from memory into values. Each step can make way for the others.
const PROMOTE: &[Step] = &[Step::Repeat(&[
    Step::Repeat(&[
        pass!(read_in_place),
        pass!(split_copies),
        pass!(split_slots),
        pass!(promote_slots),
        TIDY,
        pass!(split_chosen_accesses),
    ]),
    pass!(unroll_loops),
])];

/// Gives the code the form that back ends like best.
const REFINE: &[Step] = &[
    pass!(expand_copies, required = true),
    pass!(narrow_integers, required = true),
    TIDY,
    pass!(hoist_invariants),
    pass!(unroll_row_walks),
    pass!(simplify),
    pass!(reassociate),
    pass!(infer_spaces),
    Step::Repeat(&[
        pass!(hoist_invariants),
        TIDY,
        pass!(share_branches),
        pass!(merge_arms),
        pass!(forward_loads),
        pass!(drop_dead_stores),
        pass!(cache_in_loops),
        pass!(promote_slots),
    ]),
    pass!(merge_range_tests),
    pass!(hoist_invariants),
    pass!(skip_idle_loops),
    pass!(split_exits),
    pass!(contract),
    TIDY,
    pass!(sink_into_branches),
    pass!(compact),
];

/// The name of the one step that works on the whole module.
const INLINE: &str = "inline_calls";

/// A group that still finds work after this many rounds leaves it undone.
const MAX_ROUNDS: usize = 12;

enum Step {
    Pass(Pass),
    /// Runs its steps until they change nothing.
    Repeat(&'static [Step]),
}

struct Pass {
    name: &'static str,
    /// Says whether it changed anything.
    run: fn(&mut Function, &Context) -> bool,
    /// Whether back ends rely on it.
    required: bool,
}

/// What the optimiser may do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Whether a multiplication and an addition may be rounded once, as with `--fmad=true`.
    pub contract: bool,
    /// Some of [`pass_names`], to skip.
    pub disabled_passes: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { contract: true, disabled_passes: Vec::new() }
    }
}

/// Is shown a pass's name and a function, each time that the one has changed the other.
pub type Observer<'a> = &'a mut dyn FnMut(&str, &Function);

/// Optimises every kernel, and drops the functions that none of them needs.
pub fn optimize(module: &mut Module, options: &Options) -> Result<(), Diagnostic> {
    optimize_observed(module, options, &mut |_, _| {})
}

/// Like [`optimize`], for a caller that wants to dump the steps.
pub fn optimize_observed(
    module: &mut Module,
    options: &Options,
    observer: Observer,
) -> Result<(), Diagnostic> {
    options.disabled_passes.iter().try_for_each(|name| check_optional(name))?;
    let mut runner = Runner { module, options, observer, kernel: None, settled: Vec::new() };
    drop_unreachable(runner.module);
    runner.everywhere(PREPARE);
    for _ in 0..MAX_ROUNDS {
        runner.inline();
        runner.everywhere(PROMOTE);
        if !resolve_indirect_calls(runner.module) {
            break;
        }
    }
    runner.everywhere(REFINE);
    drop_unreachable(runner.module);
    Ok(())
}

/// Runs one of [`pass_names`] once over the whole module.
pub fn run_pass(module: &mut Module, name: &str, options: &Options) -> Result<(), Diagnostic> {
    let mut runner =
        Runner { module, options, observer: &mut |_, _| {}, kernel: None, settled: Vec::new() };
    match name {
        INLINE => runner.inline(),
        _ => runner.everywhere(std::slice::from_ref(find_pass(name)?)),
    }
    Ok(())
}

/// Folds constants, shares equal values and drops dead code. It knows nothing of memory, so it
/// serves a back end whose accesses have taken a form of their own.
pub fn tidy(function: &mut Function) {
    let context = Context { globals: &Default::default(), kernel: None, contract: false };
    for _ in 0..MAX_ROUNDS {
        passes::simplify::run(function, &context);
        if !passes::drop_dead_code::run(function, &context) {
            break;
        }
    }
}

/// The name of every pass, in alphabetical order.
pub fn pass_names() -> Vec<&'static str> {
    let mut names: Vec<_> = all_passes().map(|(pass, _)| pass.name).chain([INLINE]).collect();
    names.order();
    names.dedup();
    names
}

fn all_passes() -> impl Iterator<Item = (&'static Pass, &'static Step)> {
    let mut steps: Vec<_> = [PREPARE, PROMOTE, REFINE].into_iter().flatten().collect();
    std::iter::from_fn(move || {
        loop {
            match steps.pop()? {
                step @ Step::Pass(pass) => return Some((pass, step)),
                Step::Repeat(group) => steps.extend(*group),
            }
        }
    })
}

fn find_pass(name: &str) -> Result<&'static Step, Diagnostic> {
    all_passes().find(|(pass, _)| pass.name == name).map(|(_, step)| step).ok_or_else(|| {
        Diagnostic::error(Span::default(), format!("there is no pass named `{name}`"))
            .with_help(format!("the passes are {}", pass_names().join(", ")))
    })
}

fn check_optional(name: &str) -> Result<(), Diagnostic> {
    if name != INLINE && matches!(find_pass(name)?, Step::Pass(Pass { required: true, .. })) {
        let message = format!("the pass `{name}` cannot be switched off, as back ends rely on it");
        return Err(Diagnostic::error(Span::default(), message));
    }
    Ok(())
}

struct Runner<'a> {
    module: &'a mut Module,
    options: &'a Options,
    observer: Observer<'a>,
    /// The index of the kernel whose body is the current function.
    kernel: Option<usize>,
    /// The passes that have found nothing to do since the current function last changed.
    settled: Vec<&'static str>,
}

impl Runner<'_> {
    fn is_enabled(&self, name: &str) -> bool {
        self.options.disabled_passes.iter().all(|disabled| disabled != name)
    }

    fn inline(&mut self) {
        if self.is_enabled(INLINE) {
            let changed: EntitySet<FuncId> = inline_calls(self.module);
            changed.iter().for_each(|id| self.report(INLINE, id));
            drop_unreachable(self.module);
        }
    }

    fn everywhere(&mut self, steps: &[Step]) {
        let mut kernels = SecondaryMap::new();
        for (index, kernel) in self.module.kernels.iter().enumerate() {
            kernels[kernel.function] = Some(index);
        }
        for id in self.module.functions.keys() {
            self.kernel = kernels[id];
            self.settled.clear();
            self.steps(steps, id);
        }
    }

    fn steps(&mut self, steps: &[Step], id: FuncId) -> bool {
        let mut changed = false;
        for step in steps {
            changed |= match step {
                Step::Pass(pass) => self.pass(pass, id),
                Step::Repeat(group) => {
                    (0..MAX_ROUNDS).take_while(|_| self.steps(group, id)).count() > 0
                }
            };
        }
        changed
    }

    fn pass(&mut self, pass: &Pass, id: FuncId) -> bool {
        if self.settled.contains(&pass.name) || !self.is_enabled(pass.name) {
            return false;
        }
        let mut function = std::mem::take(&mut self.module.functions[id]);
        let kernel = self.kernel.map(|index| &self.module.kernels[index]);
        let context =
            Context { globals: &self.module.globals, kernel, contract: self.options.contract };
        let changed = (pass.run)(&mut function, &context);
        self.module.functions[id] = function;
        if changed {
            self.settled.clear();
            self.report(pass.name, id);
        } else {
            self.settled.push(pass.name);
        }
        changed
    }

    fn report(&mut self, pass: &str, id: FuncId) {
        let function = &self.module.functions[id];
        (self.observer)(pass, function);
        if cfg!(debug_assertions)
            && let Err(error) = verify_function(self.module, function)
        {
            panic!("after {pass}, {error}:\n{function}");
        }
    }
}
