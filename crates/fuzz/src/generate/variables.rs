//! What a kernel computes with: its inputs, and places that each thread has to itself.

use super::{Generator, Scope, Value};
use crate::case::{Rows, Shape};
use crate::types::Type;

/// Adds inputs and variables to `scope`, and gives what to save of them at the end.
pub fn declare(g: &mut Generator, scope: &mut Scope) -> Vec<Value> {
    for (rows, index) in [(Rows::N, "$r"), (Rows::Plenty, "$p")] {
        let ty = g.any_type().max(Type::Char);
        let element = Value::uniform(format!("{}[{index}]", g.input(ty, rows, 1)), ty);
        scope.values.extend(vec![element; 4]);
    }
    if g.one_in(4) {
        let (name, qualifier) =
            (g.name("table"), g.pick(&["__constant__", "__device__", "__device__ const"]));
        g.declare(&name, true, format!("{qualifier} int {name}[4] = {{7, -2, 90, 33}};"));
        scope.values.push(Value::uniform(format!("{name}[$n & 3]"), Type::Int));
    }
    (0..g.rng.u32(1..4)).flat_map(|_| variable(g, scope)).collect()
}

/// Declares one variable, and gives its parts.
fn variable(g: &mut Generator, scope: &mut Scope) -> Vec<Value> {
    use Type::*;
    let (name, mut ty, other) = (g.name("v"), g.any_type(), g.any_type());
    let elements = |ty| vec![("[$n & 3]", ty), ("[#m & 3]", ty), ("[0]", ty), ("[1]", ty)];
    let (definition, parts) = match g.rng.u8(..16) {
        0 | 1 => (format!("{ty} {name}[4] = {{({ty})$t, 1, ({ty})$t}};"), elements(ty)),
        2 | 3 => {
            ty = ty.max(Char);
            let width = g.pick(&[4, 5]);
            let out = g.output(ty, Rows::Threads, width);
            (format!("{ty}* {name} = {out} + id * {width};"), elements(ty))
        }
        4 | 5 => {
            ty = ty.max(Char);
            (format!("{ty}& {name} = {}[id];", g.output(ty, Rows::Threads, 1)), vec![("", ty)])
        }
        6 if !g.case.portable => {
            let array = format!("__shared__ {ty} {name}[{}];", Shape::MAX_BLOCK);
            (format!("{array}\n{name}[rank] = $s;"), vec![("[rank]", ty)])
        }
        7 => {
            let record = g.name("Record");
            g.declare(&record, true, format!("struct {record} {{ {ty} a; {other} b[2]; }};"));
            let parts = vec![(".a", ty), (".b[$n & 1]", other), (".b[1]", other)];
            (format!("{record} {name} = {{({ty})$t, {{1, 0}}}};"), parts)
        }
        8 => {
            let members =
                "unsigned long long all; int words[2]; short halves[4]; unsigned char bytes[8];";
            let parts = vec![
                (".all", ULong),
                (".words[1]", Int),
                (".halves[2]", Short),
                (".bytes[#m & 7]", UChar),
            ];
            (format!("union {{ {members} }} {name} = {{$L}};"), parts)
        }
        9 => (
            format!("float4 {name} = make_float4($f, 1.0f, 2.0f, $f);"),
            vec![(".x", Float), (".w", Float)],
        ),
        10 | 11 => (format!("{ty} {name} = $a;"), vec![("", ty)]),
        _ => (format!("{ty} {name} = $s;"), vec![("", ty)]),
    };
    let code = g.fill(&definition, ty, scope);
    g.declare(&name, false, code);
    if parts[0].0.starts_with('.') {
        scope.aggregates.push(name.clone());
    }
    let places: Vec<_> =
        parts.iter().map(|&(part, ty)| Value::varying(format!("{name}{part}"), ty)).collect();
    for place in &places {
        scope.values.push(place.clone());
        scope.add_place(place.clone());
    }
    places.into_iter().take(2).collect()
}
