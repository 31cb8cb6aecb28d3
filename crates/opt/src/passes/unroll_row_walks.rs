//! Where each thread walks along a row of its own, takes several elements in a trip. Neighbouring
//! threads are a row apart, so only loads from one thread's row can be joined into wide ones.

use cuda2wasm_ir::{
    Axis, BinaryOp, Block, Builder, CompareOp, Function, Inst, Op, Special, Type, Value,
};
use rustc_hash::FxHashMap;

use super::Context;
use crate::analysis::{Expr, Exprs, breaks, first_exit};
use crate::edit::{Renamer, rewrite};
use crate::threads::{Constants, Shape, Shapes};

const FEWEST_TRIPS: usize = 4;
const VECTOR_BYTES: usize = 16;
const LARGEST_BODY: usize = 40;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let (exprs, mut counted) = (Exprs::new(function), Vec::new());
    function.body.walk(&mut |inst| counted.extend(Counted::of(inst, &exprs, function)));
    if counted.is_empty() {
        return false;
    }
    let (constants, mut across_threads) = (Constants::of(function), Shapes::default());
    across_threads.analyze(&function.body, function, &constants, &|inst, _| {
        (inst.op == Op::Special(Special::ThreadIdx(Axis::X))).then_some(Shape::Affine(Some(1)))
    });
    let walks: FxHashMap<Value, (Value, i32)> = (counted.iter())
        .filter_map(|found| {
            let trips = found.trips(function, &constants, &across_threads)?;
            Some((found.counter, (found.bound, trips)))
        })
        .collect();
    rewrite(&mut function.body, &mut function.types, &mut |builder, mut inst| {
        let params = inst.blocks.first().map_or(&[][..], |body| &body.params);
        if let Some((&counter, &(bound, trips))) =
            params.iter().find_map(|param| walks.get_key_value(param))
        {
            inst.args = unroll(builder, &inst, counter, bound, trips)[..].into();
        }
        builder.insts.push(inst);
    });
    !walks.is_empty()
}

/// `for (...; counter < bound; counter++)` around a short, straight body that only reads.
struct Counted<'a> {
    body: &'a Block,
    counter: Value,
    bound: Value,
}

impl<'a> Counted<'a> {
    fn of(inst: &'a Inst, exprs: &Exprs, function: &Function) -> Option<Self> {
        let (Op::Loop, [body]) = (inst.op, &inst.blocks[..]) else { return None };
        let exit = first_exit(body)?;
        let Expr::Compare(CompareOp::Sle, bound, counter) = exprs[exit.args[0]] else {
            return None;
        };
        let position = body.params.iter().position(|&param| param == counter)?;
        let (op, from, step) = exprs.with_constant(body.yields[position])?;
        let is_plain = |inst: &Inst| match inst.op {
            Op::Load(access) => !access.volatile,
            op => op.is_pure() || op == Op::BreakIf,
        };
        let is_fixed =
            !body.params.contains(&bound) && !body.contains(&|inst| inst.results.contains(&bound));
        ((op, from, step.bits(), function.types[counter]) == (BinaryOp::Add, counter, 1, Type::I32)
            && is_fixed
            && breaks(body).count() == 1
            && body.insts.len() <= LARGEST_BODY
            && body.insts.iter().all(is_plain))
        .then_some(Self { body, counter, bound })
    }

    /// How many trips to take at a time, if the loop walks along a row.
    fn trips(
        &self,
        function: &Function,
        constants: &Constants,
        across_threads: &Shapes,
    ) -> Option<i32> {
        let across_trips = Shapes::across_rounds(self.body, self.counter, function, constants);
        let element_size = |inst: &Inst| {
            let Op::Load(access) = inst.op else { return None };
            (across_trips.of(inst.args[0]) == Shape::Affine(Some(access.ty.size().into()))
                && matches!(across_threads.of(inst.args[0]), Shape::Affine(None | Some(16..))))
            .then_some(access.ty.size() as usize)
        };
        let in_vector = VECTOR_BYTES / self.body.insts.iter().filter_map(element_size).min()?;
        let affordable = 1 << (FEWEST_TRIPS * LARGEST_BODY / self.body.insts.len()).ilog2();
        let trips = in_vector.min(affordable).max(FEWEST_TRIPS);
        (!across_threads.diverges(self.body)).then_some(trips as i32)
    }
}

/// Emits a loop that takes several of `original`'s trips at a time while that many are left, and
/// gives the values from which `original` carries on.
fn unroll(
    builder: &mut Builder,
    original: &Inst,
    counter: Value,
    bound: Value,
    trips: i32,
) -> Vec<Value> {
    let body = &original.blocks[0];
    let mut fresh =
        || body.params.iter().map(|&p| builder.types.push(builder.types[p])).collect::<Vec<_>>();
    let (params, results) = (fresh(), fresh());
    let [spare, lowest] = [trips - 1, i32::MIN + trips - 1].map(|n| builder.constant(n));
    let bound = builder.binary(BinaryOp::Smax, bound, lowest);
    let limit = builder.binary(BinaryOp::Sub, bound, spare);
    let unrolled = builder.block(|builder| {
        let (mut renamer, mut incoming) = (Renamer::default(), params.clone());
        renamer.bind(&body.params, &params);
        let done = builder.compare(CompareOp::Sle, limit, renamer.get(counter));
        builder.effect(Op::BreakIf, &[&[done], &params[..]].concat());
        for _ in 0..trips {
            renamer.bind(&body.params, &incoming);
            body.insts
                .iter()
                .filter(|inst| inst.op != Op::BreakIf)
                .for_each(|inst| renamer.copy(builder, inst));
            incoming = body.yields.iter().map(|&value| renamer.get(value)).collect();
        }
        incoming
    });
    let blocks = vec![Block { params, ..unrolled }];
    builder
        .insts
        .push(Inst { blocks, ..Inst::new(Op::Loop, &original.args, &results, original.span) });
    results
}
