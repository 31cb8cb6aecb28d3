//! Statements that use global memory. Each has an output of its own, in which no two threads
//! write one element, unless atomically and in a way that commutes.

use super::statement::MAX_TRIPS;
use super::{Generator, Scope, Together, Value};
use crate::case::{Rows, Shape};
use crate::code::{Code, Part};
use crate::types::Type;

/// Indices that no two threads share, each with whether it can be negative.
const OWN_INDICES: &[(&str, bool)] = &[
    ("id", false),
    ("id", false),
    ("id", false),
    ("id + 3", false),
    ("id * 2", false),
    ("id * 3 + 1", false),
    ("id * w", false),
    ("id ^ 5", false),
    ("id % w * ((total + w - 1) / w) + id / w", false),
    ("id / w * (w + 1) + id % w", false),
    ("rank * (total / size) + block", false),
    ("id - 1", true),
    ("id - w", true),
    ("n - 1 - id", true),
    ("id + u", true),
];

/// A statement that writes the row at `index` of a new output, and the type that it stores.
fn store(g: &mut Generator, index: &str) -> (String, Type) {
    let (ty, width) = (g.any_type(), g.pick(&[1, 1, 1, 1, 2, 3, 4]));
    let out = g.output(ty, Rows::N, width);
    let operator = g.pick(&["=", "=", "+="]);
    let element = |column: &str| format!("{out}[{index} * {width} + {column}] {operator} $s;");
    let text = match (width, g.rng.u8(..3)) {
        (1, _) => format!("{out}[{index}] {operator} $s;"),
        (_, 0) => element(&format!("$u % {width}")),
        (_, 1) => element("1"),
        _ => (0..width).map(|column| element(&column.to_string())).collect::<Vec<_>>().join("\n"),
    };
    (text, ty)
}

fn index_variable(g: &mut Generator) -> Value {
    let ty = g.pick(&[Type::Int, Type::Int, Type::Int, Type::Unsigned, Type::Long, Type::ULong]);
    Value::varying(g.name("j"), ty)
}

fn knowing(mut scope: Scope, index: &Value) -> Scope {
    scope.in_range.push(index.clone());
    scope.with_index(index.clone())
}

/// Saves expressions directly, so that nothing later can hide a wrong one.
pub fn observe(g: &mut Generator, scope: &Scope) -> Option<Code> {
    use Type::*;
    scope.in_kernel.then_some(())?;
    let forms = [
        ("$a", Int),
        ("$a", Long),
        ("$A", ULong),
        ("$c", Int),
        ("$c", UChar),
        ("$i", Int),
        ("$l", Long),
        ("$x", Float),
        ("$d", Double),
    ];
    let line = |_| {
        let (hole, ty) = g.pick(&forms);
        let out = g.output(ty, Rows::Threads, 1);
        g.fill(&format!("{out}[id] += {hole};"), ty, scope)
    };
    Some(Code(vec![Part::Statements((0..3).map(line).collect())]))
}

/// Work under a test that an index is in range.
pub fn guarded(g: &mut Generator, scope: &Scope) -> Option<Code> {
    scope.in_kernel.then_some(())?;
    let index = index_variable(g);
    let (Value { text: j, ty, .. }, only_reads) = (&index, g.one_in(3));
    let by_rows = g.dimensions < 3 && g.one_in(if g.dimensions == 2 { 2 } else { 8 });
    let (value, may_be_negative) = match (only_reads, by_rows) {
        (true, _) => ("$a", true),
        (_, true) => {
            (g.pick(&["row * w + column", "column * (gridDim.y * blockDim.y) + row"]), false)
        }
        _ => g.pick(OWN_INDICES),
    };
    let in_row = if by_rows { "column < w && " } else { "" };
    let inside = match (may_be_negative && !ty.is_unsigned(), g.one_in(2)) {
        (false, _) => format!("{j} < n"),
        (true, true) => format!("{j} >= 0 && {j} < n"),
        (true, false) => format!("(unsigned long long){j} < n"),
    };
    let inside = format!("{in_row}{inside}");
    let (store, stored) = if only_reads { (String::new(), *ty) } else { store(g, j) };
    let (work, together) = match g.one_in(5) {
        true => (format!("if (!({inside})) return;\n@{store}"), Together::Block),
        false => (format!("if ({inside}) {{\n@{store}\n}}"), Together::None),
    };
    let (inner, mut code) = (
        knowing(scope.at_most(together), &index),
        g.fill(&format!("{{\n{ty} {j} = {value};\n"), *ty, scope),
    );
    code.0.extend(g.nest(&format!("{work}\n}}"), stored, &inner, &[&inner]).0);
    Some(code)
}

/// A loop whose rounds are shared out among the threads.
pub fn shared_out_loop(g: &mut Generator, scope: &Scope) -> Option<Code> {
    /// What follows `for (T J =`, and the most trips.
    const LOOPS: &[(&str, u32)] = &[
        ("id; J < n; J += total)", 3),
        ("id; J < n; J += total)", 3),
        ("id + w; J < n; J += total * 2)", 2),
        ("block * size * 3 + rank; J < n && J < (block + 1) * size * 3; J += size)", 3),
        ("id * 4; J < id * 4 + 4 && J < n; J++)", 4),
        ("id * w; J < min((int)id * w + w, n); J++)", Shape::MAX_WIDTH),
    ];
    let (header, trips) = g.pick(LOOPS);
    (scope.in_kernel && scope.trips * trips <= MAX_TRIPS).then_some(())?;
    let index = index_variable(g);
    let (header, (store, stored)) = (header.replace('J', &index.text), store(g, &index.text));
    let inner = knowing(scope.at_most(Together::None).in_loop(trips), &index);
    let work = g.pick(&["@", "@", ""]);
    let template = format!("for ({} {} = {header} {{\n{work}{store}\n}}", index.ty, index.text);
    Some(g.nest(&template, stored, &inner, &[&inner]))
}

/// Loads a whole vector, changes it and stores it.
pub fn vectors(g: &mut Generator, scope: &Scope) -> Option<Code> {
    use Type::*;
    scope.in_kernel.then_some(())?;
    let kinds = [
        ("float4", Float, 4),
        ("float2", Float, 2),
        ("int4", Int, 4),
        ("uchar4", UChar, 4),
        ("double2", Double, 2),
        ("float3", Float, 3),
    ];
    let (vector, ty, width) = g.pick(&kinds);
    let (input, output, name) =
        (g.input(ty, Rows::N, width), g.output(ty, Rows::N, width), g.name("vector"));
    let (j, from) = (g.name("j"), g.one_in(3));
    let mut inner = knowing(scope.at_most(Together::None), &Value::varying(&j, Int));
    inner.places.clear();
    ["x", "y"]
        .into_iter()
        .for_each(|member| inner.add_place(Value::varying(format!("{name}.{member}"), ty)));
    let from = if from { "$r" } else { &j };
    let load = format!("{vector} {name} = ((const {vector}*){input})[{from}];");
    // `V` is each field in turn, and `O` another.
    let alike = g.pick(&["V * S + O", "V - S", "V * V + 3", "(V < S ? O : V)", "V / 3", "V"]);
    let (operand, turn) = (g.name("operand"), g.pick(&[0, 0, 1]));
    let field = |index: usize| format!("{name}.{}", ["x", "y", "z", "w"][index % width as usize]);
    let fields = (0..width as usize).map(|index| {
        let value = alike.replace('V', &field(index)).replace('O', &field(index + turn));
        format!("({ty})({})", value.replace('S', &operand))
    });
    let change = format!(
        "{ty} {operand} = $s;\n{name} = {vector}{{{}}};",
        fields.collect::<Vec<_>>().join(", ")
    );
    let mut code = g.fill(&format!("if (id < n) {{\nint {j} = id;\n{load}\n{change}\n"), ty, scope);
    code.0.extend(
        g.nest(&format!("@(({vector}*){output})[{j}] = {name};\n}}"), ty, &inner, &[&inner]).0,
    );
    Some(code)
}

/// The atomics that commute, each with a type that it takes and an operand.
pub const COMMUTING: &[(&str, Type, &str)] = &[
    ("atomicAdd", Type::Int, "$i"),
    ("atomicAdd", Type::Int, "1"),
    ("atomicAdd", Type::Unsigned, "#u"),
    ("atomicAdd", Type::ULong, "$L"),
    ("atomicAdd", Type::Float, "(float)($i % 8)"),
    ("atomicAdd", Type::Double, "(double)($i % 999)"),
    ("atomicSub", Type::Int, "$i"),
    ("atomicMin", Type::Int, "$i"),
    ("atomicMax", Type::Unsigned, "$u"),
    ("atomicMax", Type::Long, "$l"),
    ("atomicOr", Type::Unsigned, "$u"),
    ("atomicXor", Type::Int, "$i"),
    ("atomicInc", Type::Unsigned, "17u"),
];

pub fn atomic(g: &mut Generator, scope: &Scope) -> Option<Code> {
    (scope.in_kernel && !g.case.portable).then_some(())?;
    let (function, ty, operand) = g.pick(COMMUTING);
    let template = if g.one_in(4) {
        let (out, place) = (g.output(ty, Rows::Threads, 1), g.pick(&scope.places).text);
        format!("{place} = {function}(&{out}[id], {operand});")
    } else {
        let (out, index) =
            (g.output(ty, Rows::One, 8), g.pick(&["0", "0", "#n & 7", "$n & 7", "$a & 7"]));
        format!("{function}(&{out}[{index}], {operand});")
    };
    Some(g.fill(&template, ty, scope))
}
