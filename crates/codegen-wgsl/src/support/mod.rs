//! The support library: what WGSL lacks, written once in WGSL.
//!
//! Its files are lists of items between blank lines. A shader gets the items that it names, and
//! those that they name in turn.

use cuda2wasm_ir::{Builder, FuncId, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use strum::{FromRepr, IntoStaticStr};

use crate::form::Doubles;

const CORE: [&str; 8] = [
    include_str!("launch.wgsl"),
    include_str!("threads.wgsl"),
    include_str!("int.wgsl"),
    include_str!("long.wgsl"),
    include_str!("float.wgsl"),
    include_str!("exact.wgsl"),
    include_str!("number.wgsl"),
    include_str!("double.wgsl"),
];
const NATIVE_DOUBLE: &str = include_str!("native_double.wgsl");

/// The binding numbers that the library gives its own buffers.
pub const REPORT_BINDING: u32 = 100;
pub const DIRECTORY_BINDING: u32 = 101;

/// A function of the library that legalised IR calls. The library says what each does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[repr(u32)]
pub enum Routine {
    Fault,
    OutOfFuel,
    ShortTurn,
    Clock,
    BeginPrint,
    PrintValue,
    BeginString,
    StringByte,
    Locate,
    StartWarp,
    Offer,
    TakeOffer,
    Vote,
    ReadVotes,
    WarpBallot,
    WarpShuffle,
    SetDouble,
    ListMulAdd,
    RunList,
    GetDouble,
    WatchIndex,
    TryIndex,
    TryLocate,
    ReportStray,
    Watch,
    WatchTerms,
    WatchDivisor,
    DoubleWatch,
    DoubleWatchDivisor,
    MetTiny,
    // Those from here on are pure.
    Opaque,
    DoubleOpaque,
    IntOpaque,
    /// WGSL's own `arrayLength`.
    Length,
    ExactAdd,
    ExactSub,
    ExactMul,
    ExactDiv,
    ExactSqrt,
    ExactMulAdd,
    ExactFma,
    ExactNeg,
    ExactAbs,
    ExactFloor,
    ExactCeil,
    ExactEqual,
    ExactUnequal,
    ExactLess,
    ExactLessEqual,
    ExactDoubleAdd,
    ExactDoubleSub,
    ExactDoubleMulAdd,
    SoftDoubleMul,
    SoftDoubleDiv,
    SoftDoubleSqrt,
    SoftDoubleFma,
}

impl Routine {
    /// The routine that an [`Op::Call`] names, once a kernel's own calls are gone.
    pub fn called(id: FuncId) -> Self {
        Self::from_repr(id.as_u32()).expect("only routines are called")
    }

    /// Whether an operation is pure, or calls a routine that is.
    pub fn is_pure(op: Op) -> bool {
        op.is_pure() || matches!(op, Op::Call(id) if id.as_u32() >= Self::Opaque as u32)
    }

    /// Whether an operation gives its operand, unknown to the driver.
    pub fn is_opaque(op: Op) -> bool {
        [Self::Opaque, Self::DoubleOpaque, Self::IntOpaque].iter().any(|routine| routine.op() == op)
    }

    /// Whether an operation has no effect but to remember a stray access.
    pub fn notes_strays(op: Op) -> bool {
        op == Self::WatchIndex.op() || op == Self::Locate.op()
    }

    pub fn op(self) -> Op {
        Op::Call(FuncId::from_u32(self as u32))
    }

    pub fn call(self, b: &mut Builder, args: &[Value]) {
        b.effect(self.op(), args);
    }

    pub fn value(self, b: &mut Builder, args: &[Value], ty: Type) -> Value {
        b.value(self.op(), args, ty)
    }
}

/// The library's items, by name.
pub struct Library {
    core: FxHashMap<&'static str, &'static str>,
    native: FxHashMap<&'static str, &'static str>,
}

impl Library {
    pub fn new() -> Self {
        Self {
            core: CORE.into_iter().flat_map(items).collect(),
            native: items(NATIVE_DOUBLE).collect(),
        }
    }

    pub fn declares(&self, name: &str) -> bool {
        self.core.contains_key(name) || self.native.contains_key(name)
    }

    /// The items with these names, each followed by those that it needs.
    pub fn closure(&self, names: &[&'static str], doubles: Doubles) -> Vec<&'static str> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending: Vec<&str> = names.iter().rev().copied().collect();
        while let Some(name) = pending.pop() {
            let native = self.native.get(name).filter(|_| doubles == Doubles::Native);
            if let Some(&text) = native.or_else(|| self.core.get(name))
                && seen.insert(name)
            {
                found.push(text);
                pending.extend(identifiers(text).rev());
            }
        }
        found
    }
}

fn items(file: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    file.split("\n\n").filter_map(|text| Some((declared_name(text)?, text.trim_end())))
}

/// The identifier before an item's first `(`, `:`, `{` or `=` that is not in an attribute.
fn declared_name(item: &str) -> Option<&str> {
    let line = code_lines(item).find(|line| !line.starts_with("@diagnostic"))?;
    let declaration = line.find("var<").map_or(line, |start| &line[start..]);
    declaration[..declaration.find(['(', ':', '{', '='])?].split_whitespace().next_back()
}

fn code_lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.lines().filter(|line| !line.trim_start().starts_with("//"))
}

fn identifiers(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let separates = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    code_lines(text).flat_map(move |line| line.split(separates)).filter(|word| word.len() > 3)
}
