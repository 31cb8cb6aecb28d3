//! Statements: assignments, control flow and calls.

use super::{COMMON, Generator, Jump, Scope, Together, Value, cooperation, memory};
use crate::case::Shape;
use crate::code::Code;
use crate::types::Type;

/// Writes one kind of statement, unless the scope does not allow it.
type Kind = fn(&mut Generator, &Scope) -> Option<Code>;

/// Each kind, after how often it is tried.
const KINDS: &[(u32, Kind)] = &[
    (14, |g, scope| Some(assignment(g, scope))),
    (2, through_pointer),
    (2, copy),
    (1, common),
    (8, branch),
    (8, counted_loop),
    (7, jump),
    (2, switch),
    (2, gotos),
    (2, call),
    (10, memory::observe),
    (6, memory::guarded),
    (4, memory::shared_out_loop),
    (2, memory::vectors),
    (3, memory::atomic),
    (5, cooperation::through_tile),
    (3, cooperation::barrier),
    (5, cooperation::warp_operation),
];

/// The most times that a thread may get to one place.
pub const MAX_TRIPS: u32 = 64;

/// What every function can use. Each has the parameter `w`.
pub fn function_scope(together: Together, trips: u32) -> Scope {
    let (values, places, indices, small, in_range, aggregates, jumps) = Default::default();
    Scope {
        values,
        places,
        indices,
        small,
        in_range,
        aggregates,
        jumps,
        together,
        in_kernel: false,
        trips,
    }
    .with_small_index(Value::uniform("w", Type::Int))
    .with_index(Value::varying("threadIdx.x", Type::Unsigned))
}

pub fn list(g: &mut Generator, scope: &Scope) -> Vec<Code> {
    let count = if g.budget == 0 { 1 } else { g.rng.u32(1..4) };
    (0..count).map(|_| statement(g, scope)).collect()
}

pub fn statement(g: &mut Generator, scope: &Scope) -> Code {
    if g.budget == 0 {
        return assignment(g, scope);
    }
    g.budget -= 1;
    let kinds: Vec<_> =
        KINDS.iter().flat_map(|&(weight, kind)| (0..weight).map(move |_| kind)).collect();
    loop {
        if let Some(code) = g.pick(&kinds)(g, scope) {
            return code;
        }
    }
}

fn assignment(g: &mut Generator, scope: &Scope) -> Code {
    let Value { text, ty, .. } = g.pick(&scope.places);
    let operators: &[_] = match ty {
        Type::Bool => &["= $c", "^= $c", "= $n"],
        _ if ty.is_float() => &["= $x", "+= $s", "+= $t * $t", "-= $x", "*= $s"],
        _ => &["= $s", "+= $s", "+= $n", "-= $s", "^= $n", "*= $s | 1", "|= $s", ">>= 1", "++"],
    };
    let template = format!("{text} {};", g.pick(operators));
    g.fill(&template, ty, scope)
}

/// Assigns through a pointer that may lead to either of two places.
fn through_pointer(g: &mut Generator, scope: &Scope) -> Option<Code> {
    let Value { text, ty, .. } = g.pick(&scope.places);
    let alike: Vec<_> = scope.places.iter().filter(|place| place.ty == ty).collect();
    let template = format!("*($c ? &{text} : &{}) = $s;", g.pick(&alike).text);
    Some(g.fill(&template, ty, scope))
}

/// Copies a whole struct, union or vector.
fn copy(g: &mut Generator, scope: &Scope) -> Option<Code> {
    let name = g.rng.choice(&scope.aggregates)?;
    let restore = g.pick(&["if ($c) N = S;", "N = $c ? S : N;", "if ($c) N = {};"]);
    let template = format!("{{\nauto S = N;\n@{restore}\n}}").replace('S', &g.name("saved"));
    Some(g.nest(&template.replace('N', name), Type::Int, scope, &[scope]))
}

fn common(g: &mut Generator, scope: &Scope) -> Option<Code> {
    let allowed = scope.in_kernel && scope.together == Together::Block;
    allowed.then(|| g.fill(&format!("{COMMON} += #n;"), Type::Int, scope))
}

fn branch(g: &mut Generator, scope: &Scope) -> Option<Code> {
    let by_warp = ["rank < 32", "rank / 32 == (#n & 1)", "rank & 32"];
    let (condition, together) = match g.rng.u8(..8) {
        0 | 1 => ("#c", Together::Block),
        2 if scope.in_kernel => (g.pick(&by_warp), Together::Warp),
        _ => ("$c", Together::None),
    };
    let (inner, otherwise) = (scope.at_most(together), g.pick(&["", " else {\n@}"]));
    Some(g.nest(
        &format!("if ({condition}) {{\n@}}{otherwise}"),
        Type::Int,
        scope,
        &[&inner, &inner],
    ))
}

fn counted_loop(g: &mut Generator, scope: &Scope) -> Option<Code> {
    /// A template with the counter `K`, its most trips, and whether its own exit is uniform.
    const LOOPS: &[(&str, u32, bool)] = &[
        ("for (int K = 0; K < 3; K++) {\n@}", 3, true),
        ("for (int K = 0; K < (#n & 3); K++) {\n@}", 3, true),
        ("for (int K = 0; K < w; K++) {\n@}", Shape::MAX_WIDTH, true),
        ("for (int K = w - 1; K >= 0; K -= 7) {\n@}", 6, true),
        ("for (int K = 16; K > 0; K >>= 1) {\n@}", 5, true),
        ("for (int K = 1; K < w; K *= 2) {\n@}", 6, true),
        ("for (int K = 0; K < ($n & 3); K++) {\n@}", 3, false),
        ("for (int K = $a & 7; K <= 8; K += 2) {\n@}", 5, false),
        ("for (int K = threadIdx.x; K < w; K += blockDim.x + 7) {\n@}", 5, false),
        ("{\nint K = 0;\ndo {\n@} while (++K < 4 && $c);\n}", 4, false),
        ("{\nint K = 0;\nwhile ($c && K++ < 4) {\n@}\n}", 4, false),
    ];
    let (template, trips, uniform) = g.pick(LOOPS);
    if scope.trips * trips > MAX_TRIPS {
        return None;
    }
    let counter = Value { text: g.name("k"), ty: Type::Int, uniform };
    let together = if uniform && !g.one_in(3) { Together::Block } else { Together::None };
    let mut template = template.replace('K', &counter.text);
    let mut inner = scope.at_most(together).in_loop(trips).with_small_index(counter);
    if scope.in_kernel && trips <= 3 && g.one_in(2) {
        // An index that every thread advances by the same amount.
        let (cursor, step) = (g.name("cursor"), g.pick(&["total", "size", "1"]));
        inner = inner.with_index(Value::varying(&cursor, Type::Int));
        template = template.replacen(" = 0;", &format!(" = 0, {cursor} = id;"), 1);
        template = template.replacen("++)", &format!("++, {cursor} += {step})"), 1);
    }
    Some(g.nest(&template, Type::Int, scope, &[&inner]))
}

fn jump(g: &mut Generator, scope: &Scope) -> Option<Code> {
    let allowed =
        scope.jumps.iter().filter(|jump| !jump.uniform || scope.together == Together::Block);
    let allowed: Vec<_> = allowed.collect();
    // The later ones leave less, so that more of the kernel runs.
    let choice = (0..2).filter_map(|_| g.rng.choice(0..allowed.len())).max()?;
    let Jump { text, uniform } = allowed[choice];
    let by_block = *uniform || g.one_in(4);
    let (condition, together) =
        if by_block { ("#c", Together::Block) } else { ("$c", Together::None) };
    let before = if g.one_in(3) { "@" } else { "" };
    let template = format!("if ({condition}) {{\n{before}{text};\n}}");
    Some(g.nest(&template, Type::Int, scope, &[&scope.at_most(together)]))
}

fn switch(g: &mut Generator, scope: &Scope) -> Option<Code> {
    let (value, together) =
        g.pick(&[("#n % 5", Together::Block), ("$n & 7", Together::None), ("$a", Together::None)]);
    let mut labels = ["case 0:", "case 1:\ncase 2:", "case 3:\ncase 6:", "case 4:", "default:"];
    g.rng.shuffle(&mut labels);
    let count = g.rng.usize(2..5);
    let case = |label| format!("{label} {{\n@{}}}\n", g.pick(&["break;\n", "break;\n", ""]));
    let cases: String = labels[..count].iter().map(case).collect();
    let inner = scope.at_most(together).with_jump("break");
    Some(g.nest(&format!("switch ({value}) {{\n{cases}}}"), Type::Int, scope, &[&inner; 4]))
}

fn gotos(g: &mut Generator, scope: &Scope) -> Option<Code> {
    /// Templates with the counter `K`, the labels `A` and `B`, and the label `Z` at the end.
    const PATTERNS: &[&str] = &[
        "{\n@}",
        "A: {\n@}\nif (++K < 3 && $c) goto A;",
        "if ($c) goto B;\nA: {\n@}\nB: {\n@}\nif (++K < 3) goto A;",
        "if ($c) goto A;\nif ($c) {\n{\n@}\n} else {\nA: {\n@}\n}",
        "switch ($n & 1) {\ncase 0:\ndo {\n{\n@}\ncase 1: {\n@}\n} while (++K < 3);\n}",
    ];
    if scope.trips * 3 > MAX_TRIPS {
        return None;
    }
    let (pattern, name) = (g.pick(PATTERNS), g.name(""));
    let mut template = format!("{{\nint K = 0;\n{pattern}\nZ:;\n}}");
    for (letter, stem) in [("K", "k"), ("A", "first"), ("B", "second"), ("Z", "end")] {
        template = template.replace(letter, &format!("{stem}{name}"));
    }
    let mut inner = scope.at_most(Together::None).with_jump(&format!("goto end{name}"));
    inner.trips *= 3;
    if pattern.contains("do {") {
        inner = inner.in_loop(1);
    }
    Some(g.nest(&template, Type::Int, scope, &[&inner, &inner]))
}

/// Defines a function that changes its first argument, and calls it.
fn call(g: &mut Generator, scope: &Scope) -> Option<Code> {
    let (argument, result) = (g.pick(&scope.places), g.pick(&scope.places));
    let (name, other) = (g.name("function"), g.any_type());
    let together = if g.one_in(2) { scope.together } else { Together::None };
    let mut inner = function_scope(together, scope.trips);
    let (reference, address, place) = g.pick(&[("&", "", "a"), ("*", "&", "(*a)")]);
    inner.add_place(Value::varying(place, argument.ty));
    inner.add_place(Value::varying("b", other));
    let (ty, attribute) = (result.ty, g.pick(&["", "__forceinline__ ", "__noinline__ "]));
    let inner = inner.with_jump("return 1");
    let parameters = format!("{}{reference} a, {other} b, int w", argument.ty);
    let code = g.nest(
        &format!("{attribute}__device__ {ty} {name}({parameters}) {{\n@return $s;\n}}"),
        ty,
        &inner,
        &[&inner],
    );
    g.declare(&name, true, code);
    let call = format!("{name}({address}{}, $s, w)", argument.text);
    Some(g.fill(&format!("{{\n{ty} got = {call};\n{} = got;\n}}", result.text), other, scope))
}
