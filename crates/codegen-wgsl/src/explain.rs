//! Tells the user what WebGPU cannot do, and which lines pay for emulation.

use cuda2wasm_format::wgsl::Reason;
use cuda2wasm_ir::{
    AtomicOp, BinaryOp, Block, Diagnostic, Function, Inst, Kernel, Op, Severity, SourceMap, Space,
    Span, Type,
};
use rustc_hash::FxHashSet;

use crate::legalize::{Obstacle, Prepared};

/// The error for a kernel that was asked for as WGSL.
pub fn refusal(Obstacle { reason, span }: Obstacle) -> Diagnostic {
    let remedy = match reason {
        Reason::Recursion => "write it as a loop",
        Reason::Waiting => "use a barrier or a second launch",
        Reason::Fence | Reason::GridSync => "end the launch here and go on in a second one",
        Reason::Heap => "allocate on the host and pass a buffer",
        Reason::WideAtomics => "use 32-bit atomics",
        Reason::Size => "split it",
    };
    Diagnostic::error(span, reason.to_string())
        .with_help(format!("{remedy}, or run on the wasm back end"))
}

/// The remark for a kernel that a module has no shader for.
pub fn absence(kernel: &Kernel, obstacle: Obstacle) -> Diagnostic {
    let message = format!("`{}` has no WGSL: {}", kernel.name, obstacle.reason);
    Diagnostic { severity: Severity::Remark, message, ..refusal(obstacle) }
}

/// Something that costs more in WGSL than in CUDA.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cost {
    Double,
    LongDivision,
    Fma,
    WideAtomic,
    LoopedAtomic,
    NarrowStore,
    Trade,
    Lockstep,
    Heap,
}

impl Cost {
    fn of(inst: &Inst, function: &Function) -> Option<Self> {
        use BinaryOp::{Sdiv, Srem, Udiv, Urem};
        let has =
            |ty| inst.args.iter().chain(&inst.results).any(|&value| function.types[value] == ty);
        Some(match inst.op {
            Op::Atomic(_, space) if space != Space::Local && (has(Type::I64) || has(Type::F64)) => {
                Self::WideAtomic
            }
            Op::Atomic(AtomicOp::Fadd | AtomicOp::Inc | AtomicOp::Dec, _) => Self::LoopedAtomic,
            Op::Binary(_) | Op::Unary(_) | Op::MulAdd | Op::Fma if has(Type::F64) => Self::Double,
            Op::Binary(Sdiv | Udiv | Srem | Urem) if has(Type::I64) => Self::LongDivision,
            Op::Fma => Self::Fma,
            Op::Shuffle(_) | Op::Ballot | Op::ActiveMask => Self::Trade,
            op if op.involves_warp() => Self::Lockstep,
            Op::Store(access)
                if access.space != Space::Local && access.ty.size().min(access.align) < 4 =>
            {
                Self::NarrowStore
            }
            _ => return None,
        })
    }

    fn remark(self, span: Span) -> Diagnostic {
        let (message, help) = match self {
            Self::Double => (
                "this `double` arithmetic is done in integers, unless the device has `f64`",
                Some("a literal such as `0.5` is a `double`: write `0.5f` to stay in `float`"),
            ),
            Self::LongDivision => {
                ("this 64-bit division is a loop when an operand passes 32 bits", None)
            }
            Self::Fma => (
                "this exact multiply-add is done in integers, unless the device's `fma` rounds once",
                Some("`a * b + c` is one instruction everywhere"),
            ),
            Self::WideAtomic => {
                ("this needs a device with 64-bit atomics, which browsers lack", None)
            }
            Self::LoopedAtomic => ("this atomic is a loop of compare-and-swap", None),
            Self::NarrowStore => (
                "this store of less than four bytes is a loop of compare-and-swap, unless it has two and the device has 16-bit integers",
                Some("have each thread store whole words"),
            ),
            Self::Trade => (
                "this takes two barriers of the whole block, unless subgroups of 32 lanes or more can do it",
                None,
            ),
            Self::Lockstep => {
                ("keeping a warp in step here takes a barrier of the whole block", None)
            }
            Self::Heap => (
                "this pointer comes from memory or an integer, so each launch copies all buffers into one heap",
                Some("pass it as an argument, or in a struct that is one"),
            ),
        };
        Diagnostic {
            help: help.map(Into::into),
            ..Diagnostic::new(Severity::Remark, span, format!("in WGSL, {message}"))
        }
    }
}

pub fn computes_in_double(function: &Function) -> bool {
    function.body.contains(&|inst| Cost::of(inst, function) == Some(Cost::Double))
}

pub fn first_wide_atomic(function: &Function) -> Option<Span> {
    let mut first = None;
    function.body.walk(&mut |inst| {
        if Cost::of(inst, function) == Some(Cost::WideAtomic) {
            first.get_or_insert(inst.span);
        }
    });
    first
}

/// A remark for each cost on each line.
pub fn costs(kernel: &Prepared, sources: &SourceMap) -> Vec<Diagnostic> {
    let mut found = Vec::from_iter(kernel.untraced.map(|span| (Cost::Heap, span)));
    collect(&kernel.source.body, &kernel.source, None, &mut found);
    found.dedup();
    let mut seen = FxHashSet::default();
    found.retain(|&(cost, span)| {
        let position = sources.position(sources.outermost(span));
        seen.insert((cost, position.map(|at| (at.file.start, at.line))))
    });
    found.into_iter().map(|(cost, span)| cost.remark(span)).collect()
}

/// A library function's code has the span of its call. Its branches are for rare arguments, such
/// as `sinf` of millions, and what they cost is left out. `branch` is the span of the one around.
fn collect(
    block: &Block,
    function: &Function,
    branch: Option<Span>,
    found: &mut Vec<(Cost, Span)>,
) {
    for inst in block.insts.iter().filter(|inst| Some(inst.span) != branch) {
        found.extend(Cost::of(inst, function).map(|cost| (cost, inst.span)));
        let branch = (inst.op == Op::If).then_some(inst.span);
        inst.blocks.iter().for_each(|inner| collect(inner, function, branch, found));
    }
}
