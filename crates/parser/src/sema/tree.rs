//! Typed trees: checked code, with every conversion, call and temporary spelled out.
//!
//! Lowering and constant evaluation both read them, and neither needs to know any more of C++.
//! A glvalue evaluates to its address, a scalar prvalue to its value, and any other prvalue
//! initialises the object that its context gives it.

use std::cell::Cell;

use cuda2wasm_ir::{Const, Op, Span, Special};

use super::entity::{Function, Variable};
use super::types::Type;

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub ty: Type<'a>,
    pub category: Category,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Category {
    Prvalue,
    Lvalue,
    Xvalue,
}

/// Something that has a name or a fixed address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Object<'a> {
    Variable(&'a Variable<'a>),
    Function(&'a Function<'a>),
    /// With its final zero.
    String(&'a [u8]),
}

/// Stands for something that an enclosing expression has evaluated once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Placeholder(pub u32);

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    Const(Const),
    /// The literal `0`, which also converts to pointers.
    Zero(Const),
    /// For a reference variable, the place that holds the address.
    Object(Object<'a>),
    Placeholder(Placeholder),
    /// `threadIdx` and its like.
    Coordinates([Special; 3]),
    /// Whether this is being evaluated at compile time.
    IsConstant,
    /// A glvalue as a pointer, or a pointer or reference as a glvalue.
    Same(&'a Expr<'a>),
    /// The part of a glvalue at this offset.
    Member(&'a Expr<'a>, u32),
    /// Reading and writing one become shifts and masks on its unit.
    BitField {
        unit: &'a Expr<'a>,
        shift: u32,
        width: u32,
    },
    /// The value of a glvalue, or a copy of its bytes.
    Load(&'a Expr<'a>),
    /// An instruction applied to scalars.
    Op(Op, &'a [&'a Expr<'a>]),
    /// The bytes from the second pointer to the first.
    Distance(&'a Expr<'a>, &'a Expr<'a>),
    /// Initialises the place with the prvalue, and is the place. A scalar is evaluated first.
    Store(&'a Expr<'a>, &'a Expr<'a>),
    /// Sets the bytes of a place to zero.
    Clear(&'a Expr<'a>),
    Conditional(&'a Expr<'a>, &'a Expr<'a>, &'a Expr<'a>),
    /// Evaluates the effects, then the result if it has one.
    Sequence(&'a [&'a Expr<'a>], Option<&'a Expr<'a>>),
    /// Calls a function or through a pointer. An object's address comes first, and an argument
    /// of class type is the address of a temporary.
    Call(&'a Expr<'a>, &'a [&'a Expr<'a>]),
    Temporary(&'a Temporary<'a>),
    /// Evaluates the effects with the placeholder as the object being initialised.
    Build(Placeholder, &'a [&'a Expr<'a>]),
    /// Evaluates the first expression, then the second with the placeholder standing for it.
    Let(Placeholder, &'a Expr<'a>, &'a Expr<'a>),
    /// Evaluates the second expression for each `size_t` index below the first.
    Repeat(Placeholder, &'a Expr<'a>, &'a Expr<'a>),
    /// Statements that no jump enters or leaves.
    Statements(&'a [Stmt<'a>]),
    /// A failed assertion, with its text.
    Fail(&'a [u8]),
    /// Valid only where it is not evaluated, as in `sizeof`. Anywhere else, this is the error.
    Unevaluated(&'a str),
}

/// An object that lasts to the end of its full expression.
pub struct Temporary<'a> {
    pub value: &'a Expr<'a>,
    /// Stands for the object in `cleanup`.
    pub object: Placeholder,
    /// Its destruction. A reference that keeps it alive takes this over.
    pub cleanup: Cell<Option<&'a Expr<'a>>>,
}

impl<'a> Expr<'a> {
    /// The variable that this glvalue is or is a fixed part of, and its offset there.
    pub fn variable(&self) -> Option<(&'a Variable<'a>, u32)> {
        match self.kind {
            ExprKind::Object(Object::Variable(variable)) => Some((variable, 0)),
            ExprKind::Member(whole, more) => {
                whole.variable().map(|(variable, offset)| (variable, offset + more))
            }
            _ => None,
        }
    }

    pub fn is_glvalue(&self) -> bool {
        self.category != Category::Prvalue
    }

    pub fn constant(&self) -> Option<Const> {
        match self.kind {
            ExprKind::Const(value) | ExprKind::Zero(value) => Some(value),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Stmt<'a> {
    /// A full expression.
    Expr(&'a Expr<'a>),
    /// Gives an automatic variable its memory.
    Declare(&'a Variable<'a>),
    /// Evaluates the expression on each way out of the enclosing block.
    Defer(&'a Expr<'a>),
    Block(&'a [Stmt<'a>]),
    If(&'a Expr<'a>, &'a [Stmt<'a>], &'a [Stmt<'a>]),
    /// Repeats a block until a jump leaves it.
    Loop(&'a [Stmt<'a>], Span),
    Switch {
        value: &'a Expr<'a>,
        cases: &'a [(u64, &'a Label)],
        default: &'a Label,
    },
    Label(&'a Label),
    Goto(&'a Label, Span),
    Return(Option<&'a Expr<'a>>, Span),
}

/// A place to jump to.
pub struct Label {
    /// Unique in the translation unit.
    pub serial: u32,
    /// How many of its function's [`Stmt::Defer`] are in force where it stands.
    pub deferred: Cell<usize>,
}
