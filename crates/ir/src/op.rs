//! Operations and their exact meanings. Arithmetic is total: it never traps.

use strum::{Display, EnumString};

use crate::{Const, FuncId, GlobalId, MemType, MessageId, Slot, Space, Type};

/// What an instruction does. Each comment gives `(arguments) -> results`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `() -> value`
    Const(Const),
    /// `() -> value`: any value of the result's type, such as that of an unset variable.
    Undef,
    /// `(a) -> value` of the same type.
    Unary(UnaryOp),
    /// `(a, b) -> value`, all of one type.
    Binary(BinaryOp),
    /// `(a, b) -> bool`
    Compare(CompareOp),
    /// `(a) -> value` of the result's type.
    Convert(Conversion),
    /// `(condition, a, b) -> a or b`
    Select,
    /// `(a, b, c) -> a * b + c`, rounded once or twice as the target likes.
    MulAdd,
    /// `(a, b, c) -> a * b + c`, rounded once.
    Fma,

    /// `() -> i32`
    Special(Special),
    /// `() -> ptr` to this call's copy of a slot.
    SlotAddr(Slot),
    /// `() -> ptr` to a global, or to this block's copy of a shared one.
    GlobalAddr(GlobalId),
    /// `() -> ptr` that only [`Op::CallIndirect`] can follow.
    FuncAddr(FuncId),
    /// `(ptr, bytes) -> ptr`. Lowering gives an `I64`. Narrowing makes it an `I32`, which wraps
    /// within the 4 GiB address space.
    PtrAdd,

    /// `(ptr) -> value`
    Load(Access),
    /// `(ptr, value) -> ()`
    Store(Access),
    /// `(to, from) -> ()`: copies bytes between ranges that are the same or do not overlap.
    Copy {
        /// Bytes to copy.
        size: u32,
        /// The alignment of both pointers.
        align: u32,
    },
    /// `(ptr) -> ()`: sets bytes to zero.
    Zero {
        /// Bytes to clear.
        size: u32,
        /// The pointer's alignment.
        align: u32,
    },
    /// `(ptr, operand) -> old`, or `(ptr, expected, new) -> old` for [`AtomicOp::Cas`].
    Atomic(AtomicOp, Space),
    /// `() -> ()`: orders this thread's accesses, as seen by every other thread.
    Fence,

    /// Waits for every thread of the block that has not returned, and orders all their accesses.
    Barrier(BarrierKind),
    /// `(mask) -> ()`: waits for the lanes in `mask` that exist and have not returned, and orders
    /// their accesses. The operations below that take a mask wait in the same way.
    WarpSync,
    /// `(mask, value, lane, width) -> value` of another lane, for any type but `Bool` and `Ptr`.
    /// `width` is a power of two up to 32. Reading a lane that does not take part gives zero.
    Shuffle(ShuffleMode),
    /// `(mask, predicate: bool) -> i32`: a bit for each lane taking part whose predicate holds.
    Ballot,
    /// `() -> i32`: a bit for each lane that gets here together with this one.
    ActiveMask,

    /// `(arguments...) -> results...`
    Call(FuncId),
    /// `(function, arguments...) -> results...`
    CallIndirect,
    /// `(format: ptr, arguments...) -> ()`, with arguments of `I32`, `I64`, `F64` or `Ptr`.
    Print,
    /// `() -> i64`: a clock that never runs backwards.
    Clock,
    /// `() -> ()`: ends the launch, as a failed assertion if it has an expression to show.
    Trap(Option<MessageId>),

    /// `(condition) -> results...`: runs the first block or else the second, and gives its yields.
    If,
    /// `(initial...) -> results...`: runs its block with `initial` as parameters, then again with
    /// the block's yields, until a [`Op::BreakIf`] gives the results.
    Loop,
    /// `(condition, results...) -> ()`: leaves the loop, directly in whose block it stands.
    BreakIf,
}

impl Op {
    /// Whether the result depends only on the arguments and the thread, with no effect. Such an
    /// instruction may be moved, repeated, shared, dropped or run where the source would not.
    pub fn is_pure(self) -> bool {
        matches!(
            self,
            Self::Const(_)
                | Self::Undef
                | Self::Unary(_)
                | Self::Binary(_)
                | Self::Compare(_)
                | Self::Convert(_)
                | Self::Select
                | Self::MulAdd
                | Self::Fma
                | Self::Special(_)
                | Self::SlotAddr(_)
                | Self::GlobalAddr(_)
                | Self::FuncAddr(_)
                | Self::PtrAdd
        )
    }

    /// Whether it may change memory.
    pub fn writes_memory(self) -> bool {
        matches!(
            self,
            Self::Store(_)
                | Self::Copy { .. }
                | Self::Zero { .. }
                | Self::Atomic(..)
                | Self::Call(_)
                | Self::CallIndirect
        )
    }

    /// Whether its meaning depends on which lanes of the warp execute it together.
    pub fn involves_warp(self) -> bool {
        match self {
            Self::WarpSync | Self::Shuffle(_) | Self::Ballot | Self::ActiveMask => true,
            Self::Load(access) | Self::Store(access) => {
                access.volatile && access.space != Space::Local
            }
            _ => false,
        }
    }

    /// The operation that the device library asks for by name, as in
    /// `float sqrtf(float) __attribute__((intrinsic("sqrt")))`. The declaration gives the types.
    pub fn intrinsic(name: &str) -> Option<Self> {
        Some(match name.split_once('.') {
            Some(("atomic", op)) => Self::Atomic(op.parse().ok()?, Space::Generic),
            Some(("barrier", kind)) => Self::Barrier(kind.parse().ok()?),
            Some(("shuffle", mode)) => Self::Shuffle(mode.parse().ok()?),
            _ => match name {
                "select" => Self::Select,
                "mul_add" => Self::MulAdd,
                "fma" => Self::Fma,
                "fence" => Self::Fence,
                "warp_sync" => Self::WarpSync,
                "ballot" => Self::Ballot,
                "active_mask" => Self::ActiveMask,
                "print" => Self::Print,
                "clock" => Self::Clock,
                "trap" => Self::Trap(None),
                _ => (name.parse().ok().map(Self::Unary))
                    .or_else(|| name.parse().ok().map(Self::Binary))
                    .or_else(|| name.parse().ok().map(Self::Compare))
                    .or_else(|| name.parse().ok().map(Self::Convert))
                    .or_else(|| Special::named(name).map(Self::Special))?,
            },
        })
    }
}

/// How a load or store touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// What it moves.
    pub ty: MemType,
    /// The alignment that the source promises, in bytes.
    pub align: u32,
    /// Where it goes.
    pub space: Space,
    /// A volatile access is never merged, moved or dropped, and keeps warp lockstep: every lane
    /// that gets here together with this one makes it before any of them goes on.
    pub volatile: bool,
}

impl Access {
    /// An ordinary, naturally aligned access.
    pub fn plain(ty: MemType) -> Self {
        Self { ty, align: ty.size(), space: Space::Generic, volatile: false }
    }
}

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum UnaryOp {
    /// Flips every bit of an integer or `Bool`.
    Not,
    /// Counts leading zero bits; zero gives the width.
    Clz,
    /// Counts trailing zero bits; zero gives the width.
    Ctz,
    /// Counts one bits.
    Popcount,
    /// Flips a float's sign bit.
    Fneg,
    /// Clears a float's sign bit.
    Fabs,
    /// The correctly rounded square root.
    Sqrt,
    /// Rounds down to a whole number.
    Floor,
    /// Rounds up to a whole number.
    Ceil,
    /// Rounds toward zero to a whole number.
    Trunc,
    /// Rounds to the nearest whole number, ties to even.
    Nearest,
}

/// An operation on two values. Integers wrap. Floats follow IEEE 754, rounding to nearest, and a
/// NaN result has any sign and payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// The high half of the signed product.
    SmulHigh,
    /// The high half of the unsigned product.
    UmulHigh,
    /// Rounds toward zero. PTX leaves division by zero to the machine; here it gives all ones.
    Sdiv,
    /// Division by zero gives all ones.
    Udiv,
    /// `a - sdiv(a, b) * b`, so division by zero gives `a`.
    Srem,
    /// `a - udiv(a, b) * b`, so division by zero gives `a`.
    Urem,
    Smin,
    Smax,
    Umin,
    Umax,
    /// Also for `Bool`, as are `Or` and `Xor`.
    And,
    Or,
    Xor,
    /// As in PTX, every shift reads the low 32 bits of its count, unsigned, and a count past the
    /// width shifts everything out.
    Shl,
    Sshr,
    Ushr,
    /// May be contracted into a [`Op::MulAdd`], as may `Fsub` and `Fmul`.
    Fadd,
    Fsub,
    Fmul,
    /// An addition that is never contracted.
    FaddExact,
    /// A subtraction that is never contracted.
    FsubExact,
    /// A multiplication that is never contracted.
    FmulExact,
    Fdiv,
    /// The smaller value, or the one that is not NaN. -0 is smaller than +0.
    Fmin,
    /// The larger value, or the one that is not NaN. +0 is larger than -0.
    Fmax,
}

/// A comparison; swap the arguments for "greater". Pointers compare as unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs)]
pub enum CompareOp {
    /// For integers and pointers, as is `Ne`.
    Eq,
    Ne,
    Slt,
    Sle,
    Ult,
    Ule,
    /// False if either is NaN, as are `Flt` and `Fle`.
    Feq,
    /// True if either is NaN.
    Fne,
    Flt,
    Fle,
}

/// A change of type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Conversion {
    /// `Bool` to `I32`, or `I32` to `I64`, filling with zeros.
    Zext,
    /// `I32` to `I64`, filling with the sign.
    Sext,
    /// `I64` to `I32`, keeping the low bits.
    Wrap,
    /// Between an integer and a float of the same width, keeping the bits.
    Bitcast,
    /// A signed integer to the nearest float.
    SintToFloat,
    /// An unsigned integer to the nearest float.
    UintToFloat,
    /// Rounds toward zero and saturates. As in PTX, NaN gives 0 from `F32` to `I32`, and otherwise
    /// only the top bit.
    FloatToSint,
    /// Like `FloatToSint`, to an unsigned range.
    FloatToUint,
    /// `F32` to `I32` or `F64` to `I64`: the nearest integer, ties to even, for a magnitude below
    /// 2^22 or 2^51. Any other input gives an unspecified value, which makes this one cheap.
    RoundSmall,
    /// Between `F32` and `F64`, rounding to nearest.
    FloatResize,
    /// A pointer to its device address, an `I64`. Null is 0.
    PtrToInt,
    /// An `I64` device address to a pointer.
    IntToPtr,
}

/// A dimension of a grid or block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs)]
pub enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    /// The axes, fastest-changing first.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];
}

/// A number that the launch gives each thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
#[allow(missing_docs)]
pub enum Special {
    #[strum(to_string = "thread_idx.{0}")]
    ThreadIdx(Axis),
    #[strum(to_string = "block_idx.{0}")]
    BlockIdx(Axis),
    #[strum(to_string = "block_dim.{0}")]
    BlockDim(Axis),
    #[strum(to_string = "grid_dim.{0}")]
    GridDim(Axis),
    /// The thread's linear index in its block. Its low five bits are its lane.
    #[strum(to_string = "thread_rank")]
    ThreadRank,
    /// Bytes of dynamic shared memory.
    #[strum(to_string = "dynamic_shared_size")]
    DynamicSharedSize,
}

impl Special {
    /// The one that displays as `name`.
    pub fn named(name: &str) -> Option<Self> {
        match name.split_once('.') {
            Some(("thread_idx", axis)) => axis.parse().ok().map(Self::ThreadIdx),
            Some(("block_idx", axis)) => axis.parse().ok().map(Self::BlockIdx),
            Some(("block_dim", axis)) => axis.parse().ok().map(Self::BlockDim),
            Some(("grid_dim", axis)) => axis.parse().ok().map(Self::GridDim),
            None if name == "thread_rank" => Some(Self::ThreadRank),
            None if name == "dynamic_shared_size" => Some(Self::DynamicSharedSize),
            _ => None,
        }
    }

    /// Its type.
    pub const TYPE: Type = Type::I32;
}

/// An atomic update of an `I32` or `I64`, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs)]
pub enum AtomicOp {
    Add,
    /// For `F32` and `F64`.
    Fadd,
    And,
    Or,
    Xor,
    Smin,
    Smax,
    Umin,
    Umax,
    /// `old >= operand ? 0 : old + 1`, unsigned, for `I32`.
    Inc,
    /// `old == 0 || old > operand ? operand : old - 1`, unsigned, for `I32`.
    Dec,
    Exchange,
    /// `old == expected ? new : old`
    Cas,
}

/// What a barrier computes over the threads that arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum BarrierKind {
    /// `() -> ()`
    Sync,
    /// `(predicate: bool) -> i32`: for how many it holds. The other votes follow from this one.
    Count,
    /// `() -> ()`: also waits for every other block that has not ended, and orders its accesses.
    Grid,
}

/// Which lane a shuffle reads, within the thread's segment of `width` lanes. Only the low five
/// bits of `lane` count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum ShuffleMode {
    /// Lane `lane % width` of the segment.
    Index,
    /// `lane` lanes lower, or itself if that is before the segment.
    Up,
    /// `lane` lanes higher, or itself if that is past the segment.
    Down,
    /// Its own number XOR `lane`, or itself if that is past the segment.
    Xor,
}
