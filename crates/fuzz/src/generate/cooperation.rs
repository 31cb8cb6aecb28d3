//! Statements in which threads work together: barriers, shared memory and warp operations.

use super::memory::COMMUTING;
use super::{Generator, Scope, Together, Value};
use crate::case::{Rows, Shape};
use crate::code::Code;
use crate::types::Type;

/// Declares `tile`, a shared array with more elements than any block has threads. It is
/// filled first, so that it is defined even where a thread has returned.
pub fn declare_tile(g: &mut Generator) {
    g.tile = g.any_type().max(Type::Char);
    let (ty, length) = (g.tile, Shape::TILE);
    let array = match g.one_in(4) {
        true => format!("extern __shared__ {ty} tile[];"),
        false => format!("__shared__ {ty} tile[{length}];"),
    };
    let fill = format!("for (int k = rank; k < {length}; k += size) tile[k] = k % 100;");
    g.declare("tile", false, format!("{array}\n{fill}"));
}

fn block_can_meet(g: &Generator, scope: &Scope) -> bool {
    scope.together == Together::Block && !g.case.portable
}

/// Writes the tile between two barriers, and then lets statements read any of it.
pub fn through_tile(g: &mut Generator, scope: &Scope) -> Option<Code> {
    const WRITES: &[&str] = &[
        "tile[rank] = $s;",
        "tile[rank] = $s;",
        "tile[size - 1 - rank] = $s;",
        "if ($c) tile[rank ^ 3] += $s;",
        "if (rank == 0) tile[#n & 7] = $s;",
        "for (int k = rank; k < w; k += size) tile[k * 2] = $s;",
        "tile[rank] = $s;\nfor (int s = 128; s > 0; s /= 2) {\n__syncthreads();\n\
         if (rank < s) tile[rank] += tile[rank + s];\n}",
        "for (int s = 1; s < size; s *= 2) {\nif (rank % (2 * s) == 0 && rank + s < size) \
         tile[rank] += tile[rank + s];\n__syncthreads();\n}",
        "for (int s = 1; s < size; s *= 2) {\nauto left = rank >= s ? tile[rank - s] : 0;\n\
         __syncthreads();\ntile[rank] += left;\n__syncthreads();\n}",
        LOCKSTEP,
    ];
    const LOCKSTEP: &str = "if (rank < 32) {\nvolatile auto* v = tile;\nv[rank] += v[rank + 4];\nv[rank] += v[rank + 1];\n}";
    const IN_STEPS: &str = "if (rank < 32) {\nauto right = tile[rank + 4];\n__syncwarp();\n\
        tile[rank] += right;\n}";
    (block_can_meet(g, scope) && scope.in_kernel).then_some(())?;
    let (ty, view) = (g.tile, g.name("view"));
    let atomics: Vec<_> =
        COMMUTING.iter().filter(|atomic| atomic.1 == ty && !ty.is_float()).collect();
    let write = match g.rng.choice(atomics) {
        Some((function, _, operand)) if g.one_in(4) => {
            format!("{function}(&tile[$a & 15], {operand});")
        }
        _ => match g.pick(WRITES) {
            LOCKSTEP if g.strict => IN_STEPS.into(),
            write => write.into(),
        },
    };
    // What is written must not come from the tile, which other threads are writing.
    let mut outer = scope.clone();
    outer.values.retain(|value| !value.text.starts_with("view"));
    let mut inner = outer.clone();
    for index in [
        "rank",
        "size - 1 - rank",
        "(rank + 1) % size",
        "$a & 255",
        "rank / w",
        "threadIdx.x + $m",
        "threadIdx.y * w + $m",
        "$m * 2 + threadIdx.x",
    ] {
        inner.values.push(Value::varying(format!("{view}[{index}]"), ty));
    }
    inner.values.push(Value::uniform(format!("{view}[$n & 7]"), ty));
    let result = format!("{view}[{}]", g.pick(&["0", "rank", "rank ^ 1", "$A % size"]));
    let (place, tile) = (g.pick(&scope.places).text, format!("const {ty}* {view} = tile;"));
    let template = format!(
        "{{\n__syncthreads();\n{write}\n__syncthreads();\n{tile}\n{place} += {result};\n@}}"
    );
    Some(g.nest(&template, ty, &outer, &[&inner]))
}

/// A template that reads what the thread of rank `other` has written to global memory.
fn exchange(g: &mut Generator, (place, ty): (&str, Type), other: &str, wait: &str) -> String {
    let row = format!("({} + block * size)", g.output(ty, Rows::Threads, 1));
    format!("{{\n{row}[rank] = $s;\n{wait}();\n{place} = {row}[{other}];\n{wait}();\n}}")
}

pub fn barrier(g: &mut Generator, scope: &Scope) -> Option<Code> {
    block_can_meet(g, scope).then_some(())?;
    let Value { text: place, ty, .. } = g.pick(&scope.places);
    let template = match g.rng.u8(..4) {
        0 => format!("{place} += __syncthreads_{}($c);", g.pick(&["count", "and", "or"])),
        1 if scope.in_kernel => exchange(g, (&place, ty), "(rank + 1) % size", "__syncthreads"),
        _ => "__syncthreads();".into(),
    };
    Some(g.fill(&template, ty, scope))
}

/// The end of a kernel, in control flow that only some threads follow. It may hold barriers, since
/// a thread that leaves it returns. `saves` are its last statements.
pub fn ending(g: &mut Generator, scope: &Scope, saves: &str) -> Code {
    let header = g.pick(&[
        "if ($c)",
        "for (int j = id; j < n; j += total)",
        "for (int j = $a & 3; j < 3; j++)",
    ]);
    let inner = Scope { trips: 3, ..scope.clone() };
    let inner = if g.one_in(2) && header.starts_with("for") { inner.in_loop(1) } else { inner };
    g.budget = 3;
    g.nest(&format!("{header} {{\n@{saves}\n}}"), Type::Int, scope, &[&inner])
}

pub fn warp_operation(g: &mut Generator, scope: &Scope) -> Option<Code> {
    /// Templates with the mask `M`.
    const OPERATIONS: &[&str] = &[
        "__shfl_sync(M, $t, #n & 31)",
        "__shfl_sync(M, $t, $a)",
        "__shfl_sync(M, $t, 3, 8)",
        "__shfl_down_sync(M, $t, 1)",
        "__shfl_down_sync(M, $t, #n & 31, 16)",
        "__shfl_up_sync(M, $t, 2)",
        "__shfl_up_sync(M, $t, $n & 7, 1 << #u % 6)",
        "__shfl_xor_sync(M, $t, 16)",
        "__shfl_xor_sync(M, $t, #n & 31, 4)",
        "__ballot_sync(M, $c)",
        "__any_sync(M, $c)",
        "__all_sync(M, $c)",
        "__activemask()",
        "__shfl_xor($t, 1)",
        "__match_any_sync(M, $a & 3)",
        "__reduce_add_sync(M, $i)",
    ];
    /// Shuffles that read only lanes which take part.
    const SAFE_SHUFFLES: &[&str] = &[
        "__shfl_sync(M, $t, __ffs(__ballot_sync(M, 1)) - 1)",
        "__shfl_xor_sync(M, $t, __ballot_sync(M, 1) >> (__lib::lane() ^ 16) & 1 ? 16 : 0)",
        "__shfl_down_sync(M, $t, __ballot_sync(M, 1) >> __lib::lane() >> 1 & 1)",
    ];
    (scope.together >= Together::Warp && !g.case.portable).then_some(())?;
    let Value { text: place, ty, .. } = g.pick(&scope.places);
    let operation = match g.pick(OPERATIONS) {
        shuffle if g.strict && shuffle.starts_with("__shfl") => g.pick(SAFE_SHUFFLES),
        operation => operation,
    };
    let template = match g.rng.u8(..6) {
        0 => {
            let step = match g.strict {
                true => {
                    "{\nauto next = __shfl_down_sync(~0u, sum, s);\n\
                    if (__ballot_sync(~0u, 1) >> __lib::lane() >> s & 1) sum += next;\n}"
                }
                false => "sum += __shfl_down_sync(~0u, sum, s);",
            };
            format!(
                "{{\nauto sum = $t;\nfor (int s = 16; s > 0; s /= 2) {step}\n{place} = sum;\n}}"
            )
        }
        1 | 2 => {
            let (vote, operation) =
                ("unsigned mask = __ballot_sync(~0u, chosen);", operation.replace('M', "mask"));
            format!("{{\nbool chosen = $c;\n{vote}\nif (chosen) {place} += {operation};\n}}")
        }
        3 if scope.in_kernel => {
            exchange(g, (&place, ty), "min((int)rank ^ 1, size - 1)", "__syncwarp")
        }
        _ => format!("{place} += {};", operation.replace('M', "~0u")),
    };
    Some(g.fill(&template, ty, scope))
}
