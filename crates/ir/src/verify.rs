//! Checks that a module keeps every [`Rule`].

use cranelift_entity::{EntitySet, PrimaryMap};

use crate::Type::{Bool, F32, F64, I32, I64, Ptr};
use crate::{
    AtomicOp, BarrierKind, BinaryOp, Block, CompareOp, Conversion, FuncId, Function, Global, Inst,
    Kernel, Module, Op, Symbol, Type, UnaryOp, Value,
};

/// What every module keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Rule {
    #[error("a value has a type and one definition")]
    DefinedOnce,
    #[error("a value is used only between its definition and the end of its block")]
    InScope,
    #[error("arguments and results have the types that their operation documents")]
    Types,
    #[error("an `if` has two blocks, a `loop` has one, and nothing else has any")]
    Blocks,
    #[error("an `if`'s blocks have no parameters and yield the types of its results")]
    IfBlocks,
    #[error("a loop's initial values, parameters and yields have the same types")]
    LoopBlock,
    #[error("a `break_if` stands directly in a loop and gives the types of its results")]
    Break,
    #[error("every slot, global, function and message that is named exists")]
    Exists,
    #[error("an alignment is a power of two")]
    Alignment,
    #[error("a global's initial bytes and pointers lie inside it")]
    Initializer,
    #[error("a kernel's function has a parameter for each of the kernel's, and no result")]
    KernelSignature,
    #[error("nothing calls a kernel's function or takes its address")]
    KernelCalled,
}

/// A broken rule, which is a fault of the compiler and never of its input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place} breaks the rule that {rule}")]
pub struct VerifyError {
    /// The rule.
    pub rule: Rule,
    /// The global or function, and the instruction.
    pub place: String,
}

/// Finds the first broken rule.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    let error = |name: &str| {
        let place = format!("`{name}`");
        |rule| VerifyError { rule, place }
    };
    for global in module.globals.values() {
        check_global(module, global).map_err(error(&global.name))?;
    }
    for kernel in &module.kernels {
        check_kernel(module, kernel).map_err(error(&kernel.name))?;
    }
    module.functions.values().try_for_each(|function| verify_function(module, function))
}

/// Finds the first rule that is broken in one function, which may stand outside `module`.
pub fn verify_function(module: &Module, function: &Function) -> Result<(), VerifyError> {
    let (defined, visible) = (EntitySet::new(), EntitySet::new());
    let mut checker = Checker { module, function, defined, visible, current: None };
    let aligned = function.slots.values().all(|slot| slot.align.is_power_of_two());
    let checked = require(aligned, Rule::Alignment).and(checker.block(&function.body, None));
    checked.map_err(|rule| {
        let inst = checker.current.map(|Inst { op, args, results, .. }| {
            let typed = |values: &[Value]| {
                let typed = |&v: &Value| match function.types.get(v) {
                    Some(ty) => format!("{v}: {ty}"),
                    None => v.to_string(),
                };
                values.iter().map(typed).collect::<Vec<_>>().join(", ")
            };
            format!("`({}) = {op} ({})` in ", typed(results), typed(args))
        });
        VerifyError { rule, place: format!("{}`{}`", inst.unwrap_or_default(), function.name) }
    })
}

fn require(holds: bool, rule: Rule) -> Result<(), Rule> {
    if holds { Ok(()) } else { Err(rule) }
}

fn check_global(module: &Module, global: &Global) -> Result<(), Rule> {
    require(global.align.is_power_of_two(), Rule::Alignment)?;
    require(global.init.len() <= global.size as usize, Rule::Initializer)?;
    global.relocations.iter().try_for_each(|relocation| {
        require(u64::from(relocation.offset) + 8 <= global.size.into(), Rule::Initializer)?;
        match relocation.target {
            Symbol::Global(id) => require(module.globals.is_valid(id), Rule::Exists),
            Symbol::Function(id) => check_callable(module, id),
        }
    })
}

fn check_kernel(module: &Module, kernel: &Kernel) -> Result<(), Rule> {
    let body = &module.functions.get(kernel.function).ok_or(Rule::Exists)?.body;
    let counts = [kernel.params.len(), kernel.restrict.len()];
    require(counts == [body.params.len(); 2] && body.yields.is_empty(), Rule::KernelSignature)
}

fn check_callable(module: &Module, id: FuncId) -> Result<(), Rule> {
    require(module.functions.is_valid(id), Rule::Exists)?;
    require(module.kernels.iter().all(|kernel| kernel.function != id), Rule::KernelCalled)
}

struct Checker<'a> {
    module: &'a Module,
    function: &'a Function,
    defined: EntitySet<Value>,
    visible: EntitySet<Value>,
    /// The instruction to blame.
    current: Option<&'a Inst>,
}

type Types = smallvec::SmallVec<[Type; 8]>;

fn types_of(types: &PrimaryMap<Value, Type>, values: &[Value]) -> Result<Types, Rule> {
    values.iter().map(|&value| types.get(value).copied().ok_or(Rule::DefinedOnce)).collect()
}

impl<'a> Checker<'a> {
    fn types(&self, values: &[Value]) -> Result<Types, Rule> {
        types_of(&self.function.types, values)
    }

    fn define(&mut self, values: &[Value]) -> Result<(), Rule> {
        values.iter().try_for_each(|&value| {
            let fresh = self.function.types.is_valid(value) && self.defined.insert(value);
            require(fresh && self.visible.insert(value), Rule::DefinedOnce)
        })
    }

    fn check_uses(&self, values: &[Value]) -> Result<(), Rule> {
        require(values.iter().all(|&value| self.visible.contains(value)), Rule::InScope)
    }

    fn block(&mut self, block: &'a Block, owner: Option<&'a Inst>) -> Result<(), Rule> {
        self.define(&block.params)?;
        for inst in &block.insts {
            self.current = Some(inst);
            self.check_uses(&inst.args)?;
            self.check_references(inst.op)?;
            self.check_types(inst, owner)?;
            inst.blocks.iter().try_for_each(|inner| self.block(inner, Some(inst)))?;
            self.define(&inst.results)?;
        }
        self.current = owner;
        self.check_uses(&block.yields)?;
        for &value in block.insts.iter().flat_map(|inst| &inst.results).chain(&block.params) {
            self.visible.remove(value);
        }
        Ok(())
    }

    fn check_references(&self, op: Op) -> Result<(), Rule> {
        match op {
            Op::SlotAddr(id) => require(self.function.slots.is_valid(id), Rule::Exists),
            Op::GlobalAddr(id) => require(self.module.globals.is_valid(id), Rule::Exists),
            Op::Trap(Some(id)) => require(self.module.messages.is_valid(id), Rule::Exists),
            Op::FuncAddr(id) | Op::Call(id) => check_callable(self.module, id),
            Op::Load(access) | Op::Store(access) => {
                require(access.align.is_power_of_two(), Rule::Alignment)
            }
            Op::Copy { align, .. } | Op::Zero { align, .. } => {
                require(align.is_power_of_two(), Rule::Alignment)
            }
            _ => Ok(()),
        }
    }

    fn check_types(&self, inst: &Inst, owner: Option<&Inst>) -> Result<(), Rule> {
        let (args, results) = (self.types(&inst.args)?, self.types(&inst.results)?);
        match (inst.op, &inst.blocks[..]) {
            (Op::If, [_, _]) => {
                require(args[..] == [Bool], Rule::Types)?;
                inst.blocks.iter().try_for_each(|arm| {
                    let fits = arm.params.is_empty() && self.types(&arm.yields)? == results;
                    require(fits, Rule::IfBlocks)
                })
            }
            (Op::Loop, [body]) => {
                let fits = self.types(&body.params)? == args && self.types(&body.yields)? == args;
                require(fits, Rule::LoopBlock)
            }
            (Op::If | Op::Loop, _) | (_, [_, ..]) => Err(Rule::Blocks),
            (Op::BreakIf, []) => {
                let owner = owner.filter(|owner| owner.op == Op::Loop).ok_or(Rule::Break)?;
                require(args.first() == Some(&Bool) && results.is_empty(), Rule::Types)?;
                require(args[1..] == self.types(&owner.results)?[..], Rule::Break)
            }
            (Op::Call(id), []) => {
                let Function { types, body, .. } = &self.module.functions[id];
                let signature = (types_of(types, &body.params)?, types_of(types, &body.yields)?);
                require(signature == (args, results), Rule::Types)
            }
            (op, []) => require(has_signature(op, &args, &results), Rule::Types),
        }
    }
}

fn has_signature(op: Op, args: &[Type], results: &[Type]) -> bool {
    let all = |ty: Type| args.iter().all(|&arg| arg == ty);
    match (op, args, results) {
        (Op::Const(value), [], &[ty]) => value.ty() == ty,
        (Op::Unary(op), [_], &[ty]) => all(ty) && unary_takes(op, ty),
        (Op::Binary(op), [_, _], &[ty]) => all(ty) && binary_takes(op, ty),
        (Op::Compare(op), &[ty, _], [Bool]) => all(ty) && compare_takes(op, ty),
        (Op::Convert(op), &[from], &[to]) => converts(op, from, to),
        (Op::Select, &[Bool, a, b], &[ty]) => a == ty && b == ty,
        (Op::MulAdd | Op::Fma, [_, _, _], &[ty]) => all(ty) && ty.is_float(),
        (Op::Load(access), [Ptr], &[ty]) | (Op::Store(access), &[Ptr, ty], []) => {
            access.ty.value_type() == ty
        }
        (Op::Atomic(op, _), [Ptr, operands @ ..], &[ty]) => {
            let count = if op == AtomicOp::Cas { 2 } else { 1 };
            operands == &[ty; 2][..count] && atomic_takes(op, ty)
        }
        (Op::Shuffle(_), &[I32, value, I32, I32], &[ty]) => {
            value == ty && !matches!(ty, Bool | Ptr)
        }
        (Op::Print, [Ptr, rest @ ..], []) => !rest.iter().any(|ty| matches!(ty, Bool | F32)),
        (Op::Undef, [], [_])
        | (Op::Special(_) | Op::ActiveMask, [], [I32])
        | (Op::SlotAddr(_) | Op::GlobalAddr(_) | Op::FuncAddr(_), [], [Ptr])
        | (Op::PtrAdd, [Ptr, I32 | I64], [Ptr])
        | (Op::Copy { .. }, [Ptr, Ptr], [])
        | (Op::Zero { .. }, [Ptr], [])
        | (Op::Fence | Op::Barrier(BarrierKind::Sync | BarrierKind::Grid) | Op::Trap(_), [], [])
        | (Op::Barrier(BarrierKind::Count), [Bool], [I32])
        | (Op::WarpSync, [I32], [])
        | (Op::Ballot, [I32, Bool], [I32])
        | (Op::CallIndirect, [Ptr, ..], _)
        | (Op::Clock, [], [I64]) => true,
        _ => false,
    }
}

fn unary_takes(op: UnaryOp, ty: Type) -> bool {
    match op {
        UnaryOp::Not => ty.is_int() || ty == Bool,
        UnaryOp::Clz | UnaryOp::Ctz | UnaryOp::Popcount => ty.is_int(),
        _ => ty.is_float(),
    }
}

fn binary_takes(op: BinaryOp, ty: Type) -> bool {
    use BinaryOp::*;
    match op {
        And | Or | Xor => ty.is_int() || ty == Bool,
        Fadd | Fsub | Fmul | FaddExact | FsubExact | FmulExact | Fdiv | Fmin | Fmax => {
            ty.is_float()
        }
        _ => ty.is_int(),
    }
}

fn compare_takes(op: CompareOp, ty: Type) -> bool {
    use CompareOp::*;
    match op {
        Eq | Ne | Ult | Ule => ty.is_int() || ty == Ptr,
        Slt | Sle => ty.is_int(),
        Feq | Fne | Flt | Fle => ty.is_float(),
    }
}

fn atomic_takes(op: AtomicOp, ty: Type) -> bool {
    match op {
        AtomicOp::Fadd => ty.is_float(),
        AtomicOp::Inc | AtomicOp::Dec => ty == I32,
        _ => ty.is_int(),
    }
}

fn converts(op: Conversion, from: Type, to: Type) -> bool {
    use Conversion::*;
    matches!(
        (op, from, to),
        (Zext, Bool, I32)
            | (Zext | Sext, I32, I64)
            | (Wrap, I64, I32)
            | (Bitcast, I32, F32)
            | (Bitcast, I64, F64)
            | (Bitcast | RoundSmall, F32, I32)
            | (Bitcast | RoundSmall, F64, I64)
            | (SintToFloat | UintToFloat, I32 | I64, F32 | F64)
            | (FloatToSint | FloatToUint, F32 | F64, I32 | I64)
            | (FloatResize, F32, F64)
            | (FloatResize, F64, F32)
            | (PtrToInt, Ptr, I64)
            | (IntToPtr, I64, Ptr)
    )
}
