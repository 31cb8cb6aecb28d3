//! Operators: the user's own where one fits, and otherwise the built-in ones.

use cuda2wasm_ir::{Op, UnaryOp};

use super::build::Build;
use super::call::{self, Dispatch};
use super::conversion::{self, Rank, Tier};
use super::entity::{Entity, Storage};
use super::expr::Operand;
use super::lookup::{self, Filter};
use super::member_pointers::Bound;
use super::overload::{self, Call, Choice, Rejected, Viable};
use super::scope::Scope;
use super::tree::{Category, Expr, ExprKind};
use super::types::{Kind, RefKind, Type};
use super::{arithmetic, class, comparison, function, init, lambda, special};
use crate::error::{Error, Result, bail, recover};
use crate::preprocess::{Keyword, Punct};
use crate::syntax::ast::{Id, Ident, Pos};
use crate::syntax::compound_operator;

/// One use of an operator.
#[derive(Clone, Copy)]
pub struct Operator<'a> {
    pub scope: &'a Scope<'a>,
    pub b: Build<'a>,
    pub op: Punct,
    /// Where it stands, which decides which overloads are visible.
    pub pos: Pos,
}

/// Calls `()`, `[]` or `->` of an object whose class has that operator.
pub fn member_operator<'a>(
    scope: &'a Scope<'a>,
    b: Build<'a>,
    op: Punct,
    object: &'a Expr<'a>,
    args: &'a [Operand<'a>],
) -> Result<Option<&'a Expr<'a>>> {
    let ident = Ident { id: Id::Operator(op), pos: Pos::MAX, span: b.span };
    let Some(class) = object.ty.class() else { return Ok(None) };
    let found = lookup::qualified(class::complete(class, b.span)?.scope, ident, Filter::Any)?;
    let Some(Entity::Functions(overloads)) = lookup::meaning(found, ident)? else {
        return Ok(None);
    };
    let call = Call { object: Some(object), ..Call::new(args, b.span) };
    let chosen = overload::resolve(scope.cx, &scope.cx.spell(ident.id), overloads, &call)?;
    call::build(b, chosen, Some(object), args, Dispatch::Dynamic).map(Some)
}

/// The operand as a `bool`, as a condition needs it.
pub fn truth<'a>(b: Build<'a>, operand: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
    init::direct(b, Type::BOOL, b.cx.slice(&[operand.into()]))
}

/// An object of class type converted for a built-in operator: to its only scalar type, or else to
/// `preferred`, or with none to its pointer type. Any other operand is left alone.
pub fn as_builtin<'a>(
    b: Build<'a>,
    operand: &'a Expr<'a>,
    preferred: Option<Type<'a>>,
) -> Result<&'a Expr<'a>> {
    let Some(class) = operand.ty.class() else { return Ok(operand) };
    if let Some(function) = lambda::as_function(b, operand, Type::VOID)? {
        return Ok(function);
    }
    let mut types = Vec::new();
    for one in conversion::functions(class)?.into_iter().filter_map(|one| one.function()) {
        let ty = function::result_type(one, b.span)?.without_reference().decayed(b.cx);
        if !one.keywords.has(Keyword::Explicit) && !ty.is_compound() && !types.contains(&ty) {
            types.push(ty);
        }
    }
    let target = match *types {
        [only] => Some(only),
        [] => None,
        _ => preferred
            .filter(|ty| !ty.is_compound())
            .or_else(|| types.into_iter().find(|ty| ty.pointee().is_some())),
    };
    let converted =
        target.map(|ty| recover(init::copy(b.cx, ty.decayed(b.cx), operand.into()))).transpose()?;
    Ok(converted.flatten().unwrap_or(operand))
}

/// The variable that a proxy object converts to a reference to, or else the operand itself.
fn as_place<'a>(b: Build<'a>, operand: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
    let functions = operand.ty.class().map(conversion::functions).transpose()?.unwrap_or_default();
    let results = functions.iter().filter_map(|one| one.function()).map(|one| one.ty.result);
    let is_place = |ty: &Type| matches!(ty.kind, Kind::Reference(to, RefKind::Lvalue) if !to.quals.constant && !to.is_compound());
    match *results.filter(is_place).collect::<Vec<_>>() {
        [only] => {
            Ok(recover(init::copy(b.cx, only, operand.into()))?.map_or(operand, |it| b.deref(it)))
        }
        _ => Ok(operand),
    }
}

impl<'a> Operator<'a> {
    pub fn prefix(self, operand: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        let b = self.b;
        self.apply(&[operand.into()], || {
            Ok(match self.op {
                Punct::Amp => Some(address_of(b, operand)?),
                Punct::PlusPlus | Punct::MinusMinus => {
                    self.step(operand, |place| Ok(b.store(place, self.stepped(b.value(place)?)?)))?
                }
                Punct::Bang => recover(truth(b, operand))?
                    .map(|value| b.op(Op::Unary(UnaryOp::Not), &[value], Type::BOOL)),
                _ => match arithmetic::operand_value(b, as_builtin(b, operand, None)?)? {
                    pointer if self.op == Punct::Star => {
                        pointer.ty.pointee().map(|_| b.deref(pointer))
                    }
                    value => arithmetic::unary(b, self.op, value),
                },
            })
        })
    }

    pub fn postfix(self, operand: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        let b = self.b;
        self.apply(&[operand.into(), b.integer(Type::INT, 0).into()], || {
            self.step(operand, |place| {
                b.share(b.value(place)?, |old| {
                    Ok(b.sequence(&[b.store(place, self.stepped(old)?)], Some(old)))
                })
            })
        })
    }

    /// Applies `update`, a `++` or `--`, if `operand` has a type that allows one.
    fn step(
        self,
        operand: &'a Expr<'a>,
        update: impl FnOnce(&'a Expr<'a>) -> Result<&'a Expr<'a>>,
    ) -> Result<Option<&'a Expr<'a>>> {
        let operand = as_place(self.b, operand)?;
        if !matches!(operand.ty.kind, Kind::Arithmetic(_) | Kind::Pointer(_))
            || (operand.ty.kind, self.op) == (Type::BOOL.kind, Punct::MinusMinus)
        {
            return Ok(None);
        }
        require_modifiable(operand)?;
        self.b.share(operand, update).map(Some)
    }

    fn stepped(self, old: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        let (b, op) = (self.b, if self.op == Punct::PlusPlus { Punct::Plus } else { Punct::Minus });
        let new = arithmetic::binary(b, op, old, b.integer(Type::INT, 1))?;
        Ok(arithmetic::convert(b, new.expect("numbers and pointers can step"), old.ty))
    }

    pub fn binary(self, left: &'a Expr<'a>, right: Operand<'a>) -> Result<&'a Expr<'a>> {
        let b = self.b;
        match self.op {
            Punct::Eq if left.ty.class().is_some() => {
                let assignment = special::assign(b, left, right);
                if assignment.as_ref().is_err_and(|error| !error.is_fatal())
                    && left.ty.quals.constant
                    && special::has_trait(left.ty, |traits| traits.trivial_assign)?
                {
                    require_modifiable(left)?;
                }
                return assignment;
            }
            Punct::Eq => {
                require_modifiable(left)?;
                return Ok(b.store(left, init::copy(b.cx, left.ty.unqualified(), right)?));
            }
            Punct::LBracket
                if let Some(result) =
                    member_operator(self.scope, b, self.op, left, b.cx.slice(&[right]))? =>
            {
                return Ok(result);
            }
            _ if let Operand::Expr(right) = right
                && let Some(result) = comparison::through_three_way(self, left, right)? =>
            {
                return Ok(result);
            }
            _ => {}
        }
        match (self.as_written(left, right), right) {
            (Err(error), Operand::Expr(right)) if !error.is_fatal() => {
                comparison::through_equality(self, left, right)?.ok_or(error)
            }
            (result, _) => result,
        }
    }

    pub fn as_written(self, left: &'a Expr<'a>, right: Operand<'a>) -> Result<&'a Expr<'a>> {
        self.apply(&[left.into(), right], || self.builtin_binary(left, right.expr()?))
    }

    /// The user's operator for these operands, if it takes one of them as it is.
    pub fn closest(self, left: &'a Expr<'a>, right: &'a Expr<'a>) -> Result<Option<Viable<'a>>> {
        let operands = [left.into(), right.into()];
        Ok(match self.overloaded(&operands)?.0 {
            Choice::One(viable) if takes_as_is(&viable, &operands) => Some(viable),
            _ => None,
        })
    }

    fn builtin_binary(
        self,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    ) -> Result<Option<&'a Expr<'a>>> {
        let b = self.b;
        let scalar = |operand, other: &'a Expr<'a>| {
            let preferred = if other.ty.promoted().is_some() { other.ty } else { Type::LONG };
            arithmetic::operand_value(b, as_builtin(b, operand, Some(preferred))?)
        };
        match self.op {
            Punct::Comma => Ok(Some(b.sequence(&[b.discard(left)?], Some(whole(b, right)?)))),
            Punct::DotStar | Punct::ArrowStar => {
                Bound::new(b, self.op, left, right)?.map(|bound| bound.field(b)).transpose()
            }
            Punct::AmpAmp | Punct::PipePipe => {
                let Some((left, right)) = recover(truth(b, left))?.zip(recover(truth(b, right))?)
                else {
                    return Ok(None);
                };
                Ok(Some(match self.op {
                    Punct::AmpAmp => b.conditional(left, right, b.integer(Type::BOOL, 0)),
                    _ => b.conditional(left, b.integer(Type::BOOL, 1), right),
                }))
            }
            Punct::LBracket => {
                let index = scalar(right, left)?;
                if left.ty.element().is_some() && index.ty.is_integral() {
                    return b.element(b.glvalue(left)?, index).map(Some);
                }
                let base = b.value(as_builtin(b, left, None)?)?;
                let address = arithmetic::binary(b, Punct::Plus, base, index)?;
                Ok(address
                    .filter(|address| address.ty.pointee().is_some())
                    .map(|address| b.deref(address)))
            }
            op if let Some(op) = compound_operator(op) => {
                let left = as_place(b, left)?;
                let right = scalar(right, left)?;
                let combine = |place, right| {
                    arithmetic::binary(b, op, arithmetic::operand_value(b, place)?, right)
                };
                if left.ty.class().is_some() || combine(left, right)?.is_none() {
                    return Ok(None);
                }
                require_modifiable(left)?;
                let assign = |right| {
                    b.share(left, |place| {
                        let new = combine(place, right)?.expect("these types were combined above");
                        Ok(b.store(place, init::copy(b.cx, place.ty.unqualified(), new.into())?))
                    })
                };
                b.share(right, assign).map(Some)
            }
            Punct::Spaceship => {
                comparison::three_way(self, scalar(left, right)?, scalar(right, left)?)
            }
            op => arithmetic::binary(b, op, scalar(left, right)?, scalar(right, left)?),
        }
    }

    /// Chooses between the user's operators and `builtin`, which gives `None` if it does not fit.
    fn apply(
        self,
        operands: &[Operand<'a>],
        builtin: impl FnOnce() -> Result<Option<&'a Expr<'a>>>,
    ) -> Result<&'a Expr<'a>> {
        let (b, cx) = (self.b, self.b.cx);
        let (choice, rejected) = self.overloaded(operands)?;
        let is_close = matches!(&choice, Choice::One(viable) if takes_as_is(viable, operands));
        if !is_close && let Some(result) = builtin()? {
            return Ok(result);
        }
        let call = Call { is_operator: true, ..Call::new(cx.slice(operands), b.span) };
        match choice {
            Choice::One(Viable { function, .. }) => {
                let call = call.for_callee(function.this.is_some());
                call::build(b, function, call.object, call.args, Dispatch::Dynamic)
            }
            Choice::Ambiguous(one, other) => Err(overload::ambiguous(b.span, one, other)),
            Choice::None => {
                let symbol = cx.spell(Id::Operator(self.op)).trim_start_matches("operator");
                let message = match operands {
                    [left, right] if !matches!(self.op, Punct::PlusPlus | Punct::MinusMinus) => {
                        format!("`{symbol}` is not defined for {left} and {right}")
                    }
                    _ => format!("`{symbol}` is not defined for {}", operands[0]),
                };
                let own = rejected
                    .into_iter()
                    .filter(|(overload, _)| !cx.is_library(overload.span()))
                    .collect();
                Err(overload::with_candidates(cx, Error::new(b.span, message), own, &call))
            }
        }
    }

    fn overloaded(self, operands: &[Operand<'a>]) -> Result<(Choice<'a>, Rejected<'a>)> {
        let types = || operands.iter().filter_map(Operand::ty);
        if !types().any(|ty| matches!(ty.kind, Kind::Class(_) | Kind::Enum(_))) {
            return Ok((Choice::None, Vec::new()));
        }
        let (cx, span) = (self.b.cx, self.b.span);
        let ident = Ident { id: Id::Operator(self.op), pos: self.pos, span };
        let mut found = lookup::unqualified(self.scope, ident, Filter::NonMember)?;
        if let Some(class) = operands[0].ty().and_then(Type::class)
            && let Some(definition) = class::definition(class)?
        {
            found.extend(lookup::qualified(definition.scope, ident, Filter::Any)?);
        }
        let mut overloads = lookup::functions(found)?;
        overloads.extend(lookup::by_arguments(self.scope, ident, types())?);
        let call = Call { is_operator: true, ..Call::new(cx.slice(operands), span) };
        overload::choose(cx, &overloads, &call)
    }
}

/// Whether an operator takes a class or enum without converting it, as no built-in one can.
fn takes_as_is(viable: &Viable, operands: &[Operand]) -> bool {
    viable.scores.iter().flatten().zip(operands).any(|(score, operand)| {
        match operand.ty().map(|ty| ty.kind) {
            Some(Kind::Class(_)) => score.tier == Tier::Standard,
            Some(Kind::Enum(_)) => (score.tier, score.rank) == (Tier::Standard, Rank::Exact),
            _ => false,
        }
    })
}

/// A bit-field has no address for a larger expression to pass on, so it gives its value.
fn whole<'a>(b: Build<'a>, operand: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
    if let ExprKind::BitField { .. } = operand.kind { b.value(operand) } else { Ok(operand) }
}

fn address_of<'a>(b: Build<'a>, operand: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
    match operand.kind {
        ExprKind::BitField { .. } => bail!(b.span, "a bit-field has no address"),

        _ if operand.category != Category::Lvalue => {
            bail!(b.span, "a temporary value has no address")
        }
        _ => Ok(b.address(operand)),
    }
}

fn require_modifiable(place: &Expr) -> Result<()> {
    match place.ty.kind {
        _ if place.category != Category::Lvalue => {
            bail!(place.span, "this is a value, which cannot be assigned")
        }
        Kind::Array(..) | Kind::Function(_) | Kind::Void => {
            bail!(place.span, "a `{}` cannot be assigned", place.ty)
        }
        _ if let Some((variable, _)) = place.variable()
            && variable.storage == Storage::Constant =>
        {
            bail!(place.span, "`{variable}` is `__constant__`, so only the host can assign it")
        }
        _ if place.ty.quals.constant => {
            bail!(place.span, "this is `{}`, so it cannot be assigned", place.ty)
        }
        _ => Ok(()),
    }
}

/// Of two types that convert to each other, the greater loses nothing. A class such as `half` is
/// taken to be narrower than any scalar.
fn breadth(ty: Type) -> u8 {
    match ty.class().map(|class| class.as_wide_integer()) {
        Some(None) => 0,
        None if ty.is_integral() => 1,
        Some(Some(true)) => 2,
        Some(Some(false)) => 3,
        None => 4,
    }
}

/// `condition ? then : otherwise`
pub fn conditional<'a>(
    b: Build<'a>,
    condition: &'a Expr<'a>,
    then: &'a Expr<'a>,
    otherwise: &'a Expr<'a>,
) -> Result<&'a Expr<'a>> {
    let (mut then, mut otherwise) = (whole(b, then)?, whole(b, otherwise)?);
    let shape = |one: &Expr<'a>| (one.category, one.ty.kind, one.ty.quals.volatile);
    if then.is_glvalue() && shape(then) == shape(otherwise) {
        let ty = then.ty.qualified(otherwise.ty.quals);
        return Ok(b.conditional(condition, b.retype(then, ty), b.retype(otherwise, ty)));
    }
    if then.ty.is_void() && otherwise.ty.is_void() {
        return Ok(b.conditional(condition, then, otherwise));
    }
    let mut common = (then.ty.kind == otherwise.ty.kind).then(|| then.ty.decayed(b.cx));
    if common.is_none() && (then.ty.class().is_some() || otherwise.ty.class().is_some()) {
        for (from, to) in [(then, otherwise), (otherwise, then)] {
            let to = to.ty.decayed(b.cx);
            if conversion::implicit(b.cx, from.into(), to, true)?.is_some() {
                common = common.filter(|&ty| breadth(ty) > breadth(to)).or(Some(to));
            }
        }
        if common.is_none() {
            (then, otherwise) = (as_builtin(b, then, None)?, as_builtin(b, otherwise, None)?);
        }
    }
    if common.is_none() && !then.ty.is_void() && !otherwise.ty.is_void() {
        (then, otherwise) = (b.value(then)?, b.value(otherwise)?);
        common = match then.ty.promoted().zip(otherwise.ty.promoted()) {
            Some((one, other)) => Some(arithmetic::common_type(one, other).into()),
            None => arithmetic::common_pointer(b, then, otherwise)?,
        };
    }
    let Some(ty) = common else {
        bail!(b.span, "`{}` and `{}` have no common type", then.ty, otherwise.ty)
    };
    Ok(b.conditional(
        condition,
        init::copy(b.cx, ty, then.into())?,
        init::copy(b.cx, ty, otherwise.into())?,
    ))
}
