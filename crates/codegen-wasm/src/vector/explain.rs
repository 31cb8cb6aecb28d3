//! What `--explain` says: the path that a kernel takes, and how each of its accesses is made.

use cuda2wasm_ir::{Diagnostic, Kernel, Op, Severity, Span};
use cuda2wasm_opt::threads::{Obstacle, Reason};
use rustc_hash::FxHashSet;

use super::Source;
use super::cost::sparse_arm;
use super::simd::Pattern;
use super::strategy::Strategy;
use super::version::Version;

fn remark(span: Span, message: String) -> Diagnostic {
    Diagnostic::new(Severity::Remark, span, message)
}

/// Why a kernel does not take the vector path.
pub fn explain_obstacle(kernel: &Kernel, obstacle: Obstacle) -> Diagnostic {
    let (cause, help) = match obstacle.reason {
        Reason::Call => {
            ("this call is recursive, or too large to inline", "write recursion as a loop")
        }
        Reason::IndirectCall => {
            ("this call goes through a pointer", "pass the function as a template argument")
        }
        Reason::Waits => {
            ("this loop may wait for another thread", "use one atomic operation, or a barrier")
        }
        Reason::GridSync => {
            ("this synchronises the whole grid", "end the launch here and go on in a second one")
        }
        Reason::SplitBarrier => {
            ("both sides of this branch have a barrier", "move the barrier after the branch")
        }
        Reason::SplitWarpOperation => {
            ("both sides of this branch have the same warp operation", "move it out of the branch")
        }
        Reason::TooLarge => ("its vector code is larger than engines accept", "split the kernel"),
    };
    remark(obstacle.span, format!("`{}` runs one thread at a time: {cause}", kernel.name))
        .with_help(help)
}

pub(super) fn explain(kernel: &Kernel, source: &Source) -> Vec<Diagnostic> {
    let (mut lines, mut widths, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    for phase in source.plan.phases.values().filter(|phase| phase.span().is_some()) {
        let strategy = Strategy::choose(source, phase);
        let (Version { shapes, .. }, width) = strategy.usual();
        widths.push(width.to_string());
        phase.body.walk(&mut |inst| {
            let message = match inst.op {
                Op::Load(access) | Op::Store(access) => {
                    let (pointer, kind) =
                        (inst.args[0], if inst.results.is_empty() { "store" } else { "load" });
                    let from_data = source.addresses.depends_on_data(pointer);
                    describe(kind, Pattern::of(shapes.of(pointer), access.ty.size(), from_data))
                }
                Op::Atomic(..) if shapes.is_uniform(inst.args[0]) => {
                    "atomic: one update for all lanes".into()
                }
                Op::Atomic(..) => "atomic: lane by lane".into(),
                Op::If
                    if !shapes.is_uniform(inst.args[0])
                        && inst
                            .blocks
                            .iter()
                            .any(|arm| sparse_arm(source, shapes, inst, arm).is_some()) =>
                {
                    "branch: taken by one lane after another".into()
                }
                Op::If if !shapes.is_uniform(inst.args[0]) => {
                    "branch: masked where lanes disagree".into()
                }
                Op::Loop if shapes.diverges(&inst.blocks[0]) => {
                    "loop: runs until its last lane leaves".into()
                }
                _ => return,
            };
            if seen.insert((inst.span, message.clone())) {
                lines.push(remark(inst.span, message));
            }
        });
    }
    let steps = match &widths[..] {
        [] => String::new(),
        [width] if width == "1" => ", in scalar steps, as most of its work is lane by lane".into(),
        [width] => format!(", {width} threads at a time"),
        _ => format!(", in {} phases of {} threads at a time", widths.len(), widths.join(", ")),
    };
    lines.insert(
        0,
        remark(source.function.span, format!("`{}` takes the vector path{steps}", kernel.name)),
    );
    lines
}

fn describe(kind: &str, pattern: Pattern) -> String {
    match pattern {
        Pattern::Single => format!("{kind}: one address for all lanes"),
        Pattern::Contiguous => format!("{kind}: contiguous"),
        Pattern::Strided(stride) => format!("{kind}: strided by {stride} bytes"),
        Pattern::Spaced => format!(
            "{kind}: contiguous if the launch makes its stride one element, else lane by lane"
        ),
        Pattern::Irregular => {
            format!("{kind}: contiguous where its lanes turn out to be, else lane by lane")
        }
        Pattern::Scattered => format!("{kind}: lane by lane"),
    }
}
