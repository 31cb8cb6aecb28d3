//! Chooses each variable's element type, from how the kernel uses it.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use cuda2wasm_format::wgsl::launch;
use cuda2wasm_ir::{Access, AtomicOp, BinaryOp, Block, Function, GlobalId, MemType, Op, Value};
use cuda2wasm_opt::{Expr, Exprs};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::variable::{Element, Home, Variables, accessed};

/// The most members that the launch's struct gets. With more, it is an array.
const MAX_FIELDS: usize = 256;

#[derive(Clone, Default)]
struct Usage {
    written: bool,
    /// It has atomics, or accesses that only atomics can make safe.
    contended: bool,
    /// It has stores of two bytes, which need atomics unless its elements are as small.
    short_stores: bool,
    signed_order: bool,
    unsigned_order: bool,
    wide_atomics: bool,
    /// The loads and stores, each with its offset.
    accesses: Vec<(Access, Value)>,
    /// Whether a store sets only a part of four aligned words.
    splits_quad: bool,
}

pub fn choose(function: &Function, variables: &mut Variables, shorts: bool) {
    let exprs = Exprs::new(function);
    let mut usages = SecondaryMap::new();
    note(&function.body, function, &exprs, &mut usages);
    for (id, variable) in variables {
        let usage: &Usage = &usages[id];
        let all = |test: fn(Access) -> bool| usage.accesses.iter().all(|&(access, _)| test(access));
        let word = if all(|access| access.ty == MemType::F32 && access.align >= 4) {
            MemType::F32
        } else {
            MemType::I32
        };
        let is_private = matches!(variable.home, Home::Function(_));
        let is_watched =
            variable.home.is_storage() && usage.written && !all(|access| !access.volatile);
        let contended = usage.contended || usage.short_stores;
        let suits_shorts = usage.short_stores && !usage.contended && !is_watched && !is_private;
        variable.written = usage.written;
        variable.element = match variable.home {
            Home::Launch(_) if are_fields(usage, &exprs) => Element::Fields,
            Home::Launch(_) => Element::Quad(MemType::I32),
            _ if shorts && suits_shorts => Element::Plain(MemType::U16),
            _ if usage.wide_atomics && !is_private => Element::WideAtomic,
            _ if (contended || is_watched) && !is_private => {
                Element::Atomic { signed: usage.signed_order || !usage.unsigned_order }
            }
            _ if contended => Element::Plain(MemType::I32),
            _ if all(|access| access.ty.size() == 8 && access.align >= 8) => {
                Element::Plain(MemType::I64)
            }
            Home::Argument(_) | Home::Workgroup(_) | Home::DynamicShared
                if are_quads(usage, &exprs) =>
            {
                Element::Quad(word)
            }
            _ => Element::Plain(word),
        };
    }
}

fn note(
    block: &Block,
    function: &Function,
    exprs: &Exprs,
    usages: &mut SecondaryMap<GlobalId, Usage>,
) {
    let mut stored_components = FxHashMap::<_, u8>::default();
    for inst in &block.insts {
        inst.blocks.iter().for_each(|inner| note(inner, function, exprs, usages));
        let Some(variable) = accessed(inst, exprs) else { continue };
        let usage = &mut usages[variable];
        match inst.op {
            Op::Load(access) => usage.accesses.push((access, inst.args[0])),
            Op::Store(access) => {
                usage.accesses.push((access, inst.args[0]));
                usage.written = true;
                usage.contended |= access.ty.size().min(access.align) == 1;
                usage.short_stores |= access.ty.size().min(access.align) == 2;
                let (quad, component) = quad_of(inst.args[0], exprs);
                *stored_components.entry((variable, quad)).or_default() |= 1 << component;
            }
            op => {
                let is = |ops: [AtomicOp; 2]| matches!(op, Op::Atomic(op, _) if ops.contains(&op));
                (usage.written, usage.contended) = (true, true);
                usage.signed_order |= is([AtomicOp::Smin, AtomicOp::Smax]);
                usage.unsigned_order |= is([AtomicOp::Umin, AtomicOp::Umax]);
                usage.wide_atomics |= function.types[inst.result()].bits() == 64;
            }
        }
    }
    for ((variable, _), components) in stored_components {
        usages[variable].splits_quad |= components != 0b1111;
    }
}

/// An offset as at most one value plus a constant.
pub fn split_offset(mut offset: Value, exprs: &Exprs) -> (Option<Value>, i64) {
    let mut constant = 0;
    loop {
        match exprs[offset] {
            Expr::Const(last) => return (None, constant + last.signed()),
            Expr::Binary(BinaryOp::Add, rest, part) | Expr::Binary(BinaryOp::Add, part, rest)
                if let Some(part) = exprs.constant(part) =>
            {
                (offset, constant) = (rest, constant + part.signed());
            }
            _ => return (Some(offset), constant),
        }
    }
}

/// The 16 bytes that an offset lies in, if its variable part is aligned, and the word within them.
pub fn quad_of(offset: Value, exprs: &Exprs) -> ((Option<Value>, i64), u32) {
    let (base, constant) = split_offset(offset, exprs);
    ((base, constant & !15), (constant & 15) as u32 / 4)
}

/// Whether the accesses are to words of `float4` and the like, whose stores write whole vectors.
fn are_quads(usage: &Usage, exprs: &Exprs) -> bool {
    let starts = usage.accesses.iter().filter(|(access, _)| access.align >= 16);
    let starts = starts.map(|&(_, offset)| split_offset(offset, exprs));
    let aligned: FxHashSet<_> =
        starts.filter(|(_, constant)| constant % 16 == 0).map(|(base, _)| base).collect();
    let is_component = |&(access, offset): &(Access, Value)| {
        access.ty.size() == 4
            && access.align >= 4
            && aligned.contains(&split_offset(offset, exprs).0)
    };
    !usage.splits_quad && usage.accesses.iter().all(is_component)
}

/// The type of the struct member that a load reads.
pub fn field_type(ty: MemType) -> MemType {
    match ty.size() {
        8 => MemType::I64,
        _ if ty == MemType::F32 => ty,
        _ => MemType::I32,
    }
}

/// Whether each load reads a known place, and those that overlap agree on its type.
fn are_fields(usage: &Usage, exprs: &Exprs) -> bool {
    let mut fields = BTreeMap::new();
    let agree = usage.accesses.iter().all(|&(access, offset)| {
        let (None, offset) = split_offset(offset, exprs) else { return false };
        let ty = field_type(access.ty);
        offset >= launch::GLOBALS.into()
            && access.align >= access.ty.size()
            && *fields.entry(offset & !3).or_insert(ty) == ty
    });
    let apart =
        |(&offset, &ty): (&i64, &MemType)| ty.size() == 4 || !fields.contains_key(&(offset + 4));
    agree && fields.len() <= MAX_FIELDS && fields.iter().all(apart)
}
