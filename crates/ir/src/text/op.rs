//! Operations and constants, each as one word.

use std::fmt::{self, Display, Formatter};

use super::{entity, name_in, named_in};
use crate::{Access, Const, Op, Space, Type};

const PLAIN: [(Op, &str); 16] = [
    (Op::Undef, "undef"),
    (Op::Select, "select"),
    (Op::MulAdd, "mul_add"),
    (Op::Fma, "fma"),
    (Op::PtrAdd, "ptr_add"),
    (Op::Fence, "fence"),
    (Op::WarpSync, "warp_sync"),
    (Op::Ballot, "ballot"),
    (Op::ActiveMask, "active_mask"),
    (Op::CallIndirect, "call_indirect"),
    (Op::Print, "print"),
    (Op::Clock, "clock"),
    (Op::Trap(None), "trap"),
    (Op::If, "if"),
    (Op::Loop, "loop"),
    (Op::BreakIf, "break_if"),
];

impl Display for Op {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Op::Const(value) => write!(f, "const.{value}"),
            Op::Unary(op) => op.fmt(f),
            Op::Binary(op) => op.fmt(f),
            Op::Compare(op) => op.fmt(f),
            Op::Convert(op) => op.fmt(f),
            Op::Special(special) => special.fmt(f),
            Op::SlotAddr(slot) => write!(f, "addr.{slot}"),
            Op::GlobalAddr(global) => write!(f, "addr.{global}"),
            Op::FuncAddr(function) => write!(f, "addr.{function}"),
            Op::Load(access) => write!(f, "load.{access}"),
            Op::Store(access) => write!(f, "store.{access}"),
            Op::Copy { size, align } => write!(f, "copy.{size}.align{align}"),
            Op::Zero { size, align } => write!(f, "zero.{size}.align{align}"),
            Op::Atomic(op, Space::Generic) => write!(f, "atomic.{op}"),
            Op::Atomic(op, space) => write!(f, "atomic.{op}.{space}"),
            Op::Barrier(kind) => write!(f, "barrier.{kind}"),
            Op::Shuffle(mode) => write!(f, "shuffle.{mode}"),
            Op::Call(function) => write!(f, "call.{function}"),
            Op::Trap(Some(message)) => write!(f, "trap.{message}"),
            _ => f.write_str(name_in(&PLAIN, self).expect("a row for each other operation")),
        }
    }
}

pub(super) fn parse_op(word: &str) -> Option<Op> {
    if let Some(value) = word.strip_prefix("const.") {
        return parse_const(value).map(Op::Const);
    }
    Some(match word.split('.').collect::<Vec<_>>()[..] {
        ["addr", name] => (entity(name, "slot").map(Op::SlotAddr))
            .or_else(|| entity(name, "global").map(Op::GlobalAddr))
            .or_else(|| entity(name, "fn").map(Op::FuncAddr))?,
        ["load", ty, ref rest @ ..] => Op::Load(parse_access(ty, rest)?),
        ["store", ty, ref rest @ ..] => Op::Store(parse_access(ty, rest)?),
        ["copy", size, align] => Op::Copy { size: size.parse().ok()?, align: parse_align(align)? },
        ["zero", size, align] => Op::Zero { size: size.parse().ok()?, align: parse_align(align)? },
        ["atomic", op, space] => Op::Atomic(op.parse().ok()?, space.parse().ok()?),
        ["call", name] => Op::Call(entity(name, "fn")?),
        ["trap", name] => Op::Trap(Some(entity(name, "message")?)),
        _ => named_in(&PLAIN, word).or_else(|| Op::intrinsic(word))?,
    })
}

/// Shows only what differs from [`Access::plain`].
impl Display for Access {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.ty.fmt(f)?;
        if self.space != Space::Generic {
            write!(f, ".{}", self.space)?;
        }
        if self.align != self.ty.size() {
            write!(f, ".align{}", self.align)?;
        }
        if self.volatile { f.write_str(".volatile") } else { Ok(()) }
    }
}

fn parse_access(ty: &str, qualifiers: &[&str]) -> Option<Access> {
    qualifiers.iter().try_fold(Access::plain(ty.parse().ok()?), |access, &word| {
        Some(match word.parse() {
            Ok(space) => Access { space, ..access },
            Err(_) if word == "volatile" => Access { volatile: true, ..access },
            Err(_) => Access { align: parse_align(word)?, ..access },
        })
    })
}

fn parse_align(word: &str) -> Option<u32> {
    word.strip_prefix("align")?.parse().ok()
}

impl Display for Const {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.ty() {
            Type::Bool => write!(f, "{}", self.bits() != 0),
            Type::I32 => write!(f, "{}", self.signed()),
            ty @ (Type::I64 | Type::Ptr) => write!(f, "{}{ty}", self.signed()),
            ty if !self.float().is_finite() => write!(f, "{:#x}{ty}", self.bits()),
            Type::F32 => write!(f, "{:?}f32", self.float() as f32),
            Type::F64 => write!(f, "{:?}f64", self.float()),
        }
    }
}

pub(super) fn parse_const(word: &str) -> Option<Const> {
    if !word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
        return word.parse::<bool>().ok().map(Const::from);
    }
    let suffixed = word.split_at_checked(word.len().saturating_sub(3));
    let typed = suffixed.and_then(|(digits, suffix)| Some((digits, suffix.parse().ok()?)));
    let (digits, ty) = typed.unwrap_or((word, Type::I32));
    Some(match (digits.strip_prefix("0x"), ty) {
        (Some(hex), _) => Const::new(ty, u64::from_str_radix(hex, 16).ok()?),
        (None, Type::F32) => digits.parse::<f32>().ok()?.into(),
        (None, Type::F64) => digits.parse::<f64>().ok()?.into(),
        (None, _) => Const::new(ty, digits.parse::<i64>().ok()? as u64),
    })
}
