//! `new` and `delete`. Where the user declares no operator, they call `malloc` and `free`.
//!
//! An array of objects that need destroying has its length in the eight bytes before it.

use cuda2wasm_ir::{BinaryOp, Op};

use super::build::Build;
use super::entity::Overload;
use super::expr::{self, Operand};
use super::init::{self, Initializer};
use super::lookup::{self, Filter};
use super::overload::{self, Call, Choice};
use super::scope::Scope;
use super::tree::Expr;
use super::types::Type;
use super::{
    arithmetic, builtins, call, class, class_arguments, deduce, layout, member, operators, special,
    virtuals,
};
use crate::error::{Error, Result, bail};
use crate::preprocess::Keyword;
use crate::syntax::ast::{self, Id, Ident, Pos};

/// One use of `new` or `delete`.
#[derive(Clone, Copy)]
struct Allocation<'a> {
    scope: &'a Scope<'a>,
    b: Build<'a>,
    /// The type of the object, or of each element.
    ty: Type<'a>,
    form: ast::AllocationForm,
}

pub fn new<'a>(scope: &'a Scope<'a>, b: Build<'a>, syntax: &ast::New<'a>) -> Result<&'a Expr<'a>> {
    let (mut ty, initializer) = class_arguments::resolve(scope, syntax.ty, syntax.init)?;
    if let (true, Initializer::Direct(&[only]) | Initializer::List(&[only], _)) =
        (ty.has_auto(), initializer)
    {
        ty = deduce::auto(b.cx, ty, only)?;
    }
    let size = b.integer(Type::SIZE, layout::of(ty, b.span)?.size.into());
    if let Some(pure) = ty.innermost().0.class().map_or(Ok(None), virtuals::pure_function)? {
        bail!(b.span, "a `{ty}` cannot be made, since `{pure}` is pure virtual");
    }
    let this = Allocation { scope, b, ty, form: syntax.form };
    let placement = expr::operands(scope, syntax.placement)?;
    let Some(count) = syntax.count else {
        let value = init::initialize(b.cx, ty, initializer, b.span)?;
        return b.share(this.allocate(size, placement)?, |pointer| {
            let effect = b.initialize(b.deref(pointer), value);
            Ok(b.sequence(
                effect.map(|effect| unless_null(b, pointer, &[effect])).as_slice(),
                Some(pointer),
            ))
        });
    };
    b.share(init::copy(b.cx, Type::SIZE, expr::operand(scope, count)?)?, |count| {
        let header = if placement.is_empty() { this.header_size()? } else { 0 };
        let bytes = b.binary(
            BinaryOp::Add,
            b.binary(BinaryOp::Mul, count, size),
            b.integer(Type::SIZE, header),
        );
        let memory =
            member::shift_pointer(b, this.allocate(bytes, placement)?, header, ty.pointer(b.cx))?;
        b.share(memory, |first| {
            let mut effects =
                Vec::from_iter((header > 0).then(|| b.store(this.length(first), count)));
            effects.extend(this.elements(first, count, initializer)?);
            Ok(b.sequence(&[unless_null(b, first, &effects)], Some(first)))
        })
    })
}

pub fn delete<'a>(
    scope: &'a Scope<'a>,
    b: Build<'a>,
    operand: &'a Expr<'a>,
    form: ast::AllocationForm,
) -> Result<&'a Expr<'a>> {
    let pointer = b.value(operators::as_builtin(b, operand, None)?)?;
    let Some(ty) = pointer.ty.pointee() else {
        bail!(b.span, "`delete` needs a pointer, and this is `{}`", pointer.ty)
    };
    let this = Allocation { scope, b, ty, form };
    b.share(pointer, |pointer| {
        let (object, mut before) = (b.deref(pointer), b.integer(Type::LONG, 0));
        let destroy = if form.is_array {
            before = b.integer(Type::LONG, this.header_size()?);
            let count = b.read(this.length(pointer));
            b.repeat(count, |index| {
                let last = b.binary(BinaryOp::Sub, count, b.integer(Type::SIZE, 1));
                special::destroy(
                    b,
                    b.deref(b.advance(pointer, b.binary(BinaryOp::Sub, last, index))?),
                )
            })?
        } else {
            if ty.class().map_or(Ok(None), virtuals::destructor_slot)?.is_some() {
                before = virtuals::offset_in_whole(b, object);
            }
            Some(call::destroy(b, object)?)
        };
        let back = b.binary(BinaryOp::Sub, b.integer(Type::LONG, 0), before);
        let start = b.op(Op::PtrAdd, &[pointer, back], Type::VOID.pointer(b.cx));
        let both =
            b.share(start, |start| Ok(b.sequence(destroy.as_slice(), Some(this.free(start)?))))?;
        Ok(unless_null(b, pointer, &[both]))
    })
}

impl<'a> Allocation<'a> {
    /// The bytes before an array's first element.
    fn header_size(self) -> Result<i128> {
        Ok(match special::has_trait(self.ty, |traits| traits.trivial_destroy)? {
            true => 0,
            false => layout::of(self.ty, self.b.span)?.align.max(8).into(),
        })
    }

    /// The place that holds the length of the array at `first`.
    fn length(self, first: &'a Expr<'a>) -> &'a Expr<'a> {
        let b = self.b;
        b.deref(b.op(Op::PtrAdd, &[first, b.integer(Type::LONG, -8)], Type::SIZE.pointer(b.cx)))
    }

    fn elements(
        self,
        first: &'a Expr<'a>,
        count: &'a Expr<'a>,
        initializer: Initializer<'a>,
    ) -> Result<Vec<&'a Expr<'a>>> {
        let Self { b, ty, .. } = self;
        let (given, rest) = match initializer {
            Initializer::Default => (&[][..], init::default(b, ty)?),
            Initializer::Direct([]) => (&[][..], init::empty(b, ty)?),
            Initializer::List(given, _)
                if count.constant().is_some_and(|it| it.bits() == given.len() as u64) =>
            {
                (given, b.build(ty, |_| Ok(Vec::new()))?)
            }
            Initializer::List(given, span) => {
                (given, init::copy(b.cx, ty, Operand::List(&[], span))?)
            }
            _ => bail!(b.span, "the values of an array go in braces"),
        };
        let (mut effects, size) = (Vec::new(), |count: usize| b.integer(Type::SIZE, count as i128));
        for (index, &value) in given.iter().enumerate() {
            effects.extend(
                b.initialize(b.deref(b.advance(first, size(index))?), init::copy(b.cx, ty, value)?),
            );
        }
        effects.extend(b.repeat(b.binary(BinaryOp::Sub, count, size(given.len())), |index| {
            let index = b.binary(BinaryOp::Add, index, size(given.len()));
            Ok(b.initialize(b.deref(b.advance(first, index)?), rest))
        })?);
        Ok(effects)
    }

    /// The class's own operators, or else the global ones that the user declares for the device.
    fn operators(self, keyword: Keyword) -> Result<Vec<Overload<'a>>> {
        let ident = Ident {
            id: Id::Allocation(keyword, self.form.is_array),
            pos: Pos::MAX,
            span: self.b.span,
        };
        let class = self.ty.innermost().0.class().filter(|_| !self.form.is_global);
        let members = class.map(class::definition).transpose()?.flatten().map(|it| it.scope);
        for scope in members.into_iter().chain([self.scope.root()]) {
            let mut found = lookup::functions(lookup::qualified(scope, ident, Filter::Any)?)?;
            found.retain(|one| !one.is_host_only() || scope.class().is_some());
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }

    /// Calls the user's operator, if there is one for `args`. A class's own must take them.
    fn call_operator(self, keyword: Keyword, args: &[Operand<'a>]) -> Result<Option<&'a Expr<'a>>> {
        let (b, overloads) = (self.b, self.operators(keyword)?);
        let call = Call::new(b.cx.slice(args), b.span);
        let is_global = overloads.iter().all(|one| one.home().class().is_none());
        if is_global && matches!(overload::choose(b.cx, &overloads, &call)?.0, Choice::None) {
            return Ok(None);
        }
        let chosen = overload::resolve(
            b.cx,
            &format_args!("operator {}", keyword.as_str()),
            &overloads,
            &call,
        )?;
        call::build(b, chosen, None, call.args, call::Dispatch::Static).map(Some)
    }

    fn call_library(self, function: &str, arg: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        let Self { scope, b, .. } = self;
        let name = builtins::name(scope, function, b.span)
            .ok_or_else(|| Error::unsupported(b.span, "the device heap"))?;
        call::by_name(scope.root(), b, name, b.cx.slice(&[arg.into()]), false)
    }

    fn allocate(self, bytes: &'a Expr<'a>, placement: &[Operand<'a>]) -> Result<&'a Expr<'a>> {
        let b = self.b;
        let memory = match (
            self.call_operator(Keyword::New, &[&[bytes.into()], placement].concat())?,
            placement,
        ) {
            (Some(memory), _) if memory.ty.pointee().is_some() => memory,
            (Some(_), _) => bail!(b.span, "`operator new` must return `void*`"),
            (None, []) => self.call_library("malloc", bytes)?,
            (None, &[place]) => init::copy(b.cx, Type::VOID.pointer(b.cx), place)?,
            _ => bail!(b.span, "no `operator new` takes these arguments"),
        };
        Ok(arithmetic::convert(b, memory, self.ty.pointer(b.cx)))
    }

    fn free(self, start: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        self.call_operator(Keyword::Delete, &[start.into()])?
            .map_or_else(|| self.call_library("free", start), Ok)
    }
}

fn unless_null<'a>(b: Build<'a>, pointer: &'a Expr<'a>, effects: &[&'a Expr<'a>]) -> &'a Expr<'a> {
    b.conditional(arithmetic::convert(b, pointer, Type::BOOL), b.sequence(effects, None), b.void())
}
