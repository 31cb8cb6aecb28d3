//! Implicit conversions: whether there is one, and how good it is. [`init`] carries them out.

use std::cmp::Ordering;

use cuda2wasm_ir::Span;

use super::build::Build;
use super::context::Cx;
use super::entity::{Class, Function, Overload};
use super::expr::Operand;
use super::overload::{self, Call, Choice, Viable};
use super::tree::{Category, Expr, ExprKind, Object};
use super::types::{Arithmetic, Kind, Length, Quals, RefKind, Type};
use super::{class, deduce, function, init, lambda, lookup, member_pointers, special};
use crate::error::{Result, recover};
use crate::preprocess::Keyword;
use crate::syntax::ast::Id;

/// How good a conversion is.
#[derive(Clone, Copy, Default)]
pub struct Score<'a> {
    /// For a braced list, the length of the array that it fills, or 0 for an `initializer_list`.
    list: Option<u64>,
    pub tier: Tier,
    /// The constructor or conversion function of a user-defined conversion.
    via: Option<&'a Function<'a>>,
    /// With what follows, this is about the standard conversion that comes last.
    pub rank: Rank,
    pointer_to_bool: bool,
    /// Steps from a derived class to a base.
    distance: u32,
    pointee: Option<Quals>,
    binding: Option<(RefKind, Quals)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    #[default]
    Standard,
    User,
    Ellipsis,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    #[default]
    Exact,
    Promotion,
    Conversion,
}

impl<'a> Score<'a> {
    pub fn ellipsis() -> Self {
        Self { tier: Tier::Ellipsis, ..Self::default() }
    }

    fn ranked(rank: Rank) -> Self {
        Self { rank, ..Self::default() }
    }

    fn upcast(distance: u32) -> Self {
        Self {
            distance,
            ..Self::ranked(if distance == 0 { Rank::Exact } else { Rank::Conversion })
        }
    }

    pub fn bound(self, kind: RefKind, quals: Quals) -> Self {
        Self { binding: Some((kind, quals)), ..self }
    }

    /// `Less` is better.
    pub fn compare(&self, other: &Self) -> Ordering {
        let [list, other_list] = [self, other].map(|score| score.list.unwrap_or(u64::MAX));
        if list != other_list {
            return list.cmp(&other_list);
        }
        if self.tier != other.tier || self.via != other.via {
            return self.tier.cmp(&other.tier);
        }
        let key = |score: &Self| (score.rank, score.pointer_to_bool, score.distance);
        let fewer = |one: Quals, other: Quals| one.contains(other).cmp(&other.contains(one));
        let pointees = self.pointee.zip(other.pointee).map(|(one, other)| fewer(one, other));
        let bindings =
            self.binding.zip(other.binding).map(|((kind, quals), (other_kind, other_quals))| {
                (kind == RefKind::Lvalue)
                    .cmp(&(other_kind == RefKind::Lvalue))
                    .then(fewer(quals, other_quals))
            });
        [pointees, bindings].into_iter().flatten().fold(key(self).cmp(&key(other)), Ordering::then)
    }
}

/// The conversion from `operand` to `to`, with a user-defined step only if `may_be_user`.
pub fn implicit<'a>(
    cx: Cx<'a>,
    operand: Operand<'a>,
    to: Type<'a>,
    may_be_user: bool,
) -> Result<Option<Score<'a>>> {
    let value = match operand {
        Operand::Expr(value) => value,
        Operand::List([only], _) if !to.without_reference().is_compound() => {
            return implicit(cx, *only, to, may_be_user);
        }
        Operand::List(elements, _) if let Some((element, length)) = sequence(to, elements) => {
            let mut worst = Score::default();
            for &one in elements {
                let Some(score) = implicit(cx, one, element, may_be_user)? else { return Ok(None) };
                worst = std::cmp::max_by(worst, score, Score::compare);
            }
            return Ok(Some(Score { list: Some(length), ..worst }));
        }
        _ => {
            let is_class = to.without_reference().class().is_some();
            if is_class && !may_be_user || recover(init::copy(cx, to, operand))?.is_none() {
                return Ok(None);
            }
            let score = Score {
                tier: if is_class { Tier::User } else { Tier::Standard },
                ..Score::default()
            };
            return Ok(Some(match to.kind {
                Kind::Reference(referent, kind) => score.bound(kind, referent.quals),
                _ => score,
            }));
        }
    };
    let target = to.without_reference();
    let related = relation(value.ty, target)?;
    let direct = match (to.kind, related) {
        (Kind::Reference(_, kind), Some(distance)) => {
            let binds =
                target.quals.contains(value.ty.quals) && accepts(kind, target, value.category);
            let pointee = value.ty.decayed(cx).pointee().map(|pointee| pointee.quals);
            return Ok(binds
                .then(|| Score { pointee, ..Score::upcast(distance) }.bound(kind, target.quals)));
        }
        (Kind::Class(_), Some(distance)) => Some(Score::upcast(distance)),
        (Kind::Reference(_, kind), None) if accepts(kind, target, Category::Prvalue) => {
            standard(cx, value, target)?.map(|score| score.bound(kind, target.quals))
        }
        _ => standard(cx, value, to)?,
    };
    if direct.is_some() || !may_be_user || (value.ty.class().is_none() && target.class().is_none())
    {
        return Ok(direct);
    }
    Ok(match user(cx, value, to, false)? {
        Choice::None => None,
        Choice::One(viable) => Some(Score {
            tier: Tier::User,
            via: Some(viable.function),
            ..viable.result.unwrap_or_default()
        }),
        Choice::Ambiguous(..) => Some(Score { tier: Tier::User, ..Score::default() }),
    })
}

/// If a parameter of type `to` takes `elements` one by one: their type, and how a [`Score`] has it.
fn sequence<'a>(to: Type<'a>, elements: &[Operand]) -> Option<(Type<'a>, u64)> {
    let target = to.without_reference();
    match (to.kind, target.kind) {
        (Kind::Reference(_, kind), Kind::Array(&element, Length::Known(length)))
            if elements.len() as u64 <= length
                && !element.is_compound()
                && accepts(kind, target, Category::Prvalue) =>
        {
            Some((element, length))
        }
        _ => target.list_element().map(|element| (element, 0)),
    }
}

/// Whether a reference to `referent` can bind to something of this category.
pub fn accepts(kind: RefKind, referent: Type, category: Category) -> bool {
    match (kind, category) {
        (RefKind::Lvalue, Category::Lvalue) => true,
        (RefKind::Lvalue, _) => referent.quals == Quals::CONST,
        (RefKind::Rvalue, _) => category != Category::Lvalue || referent.function().is_some(),
    }
}

/// The steps of inheritance from `from` to `to`, which are none if they are the same type.
pub fn relation<'a>(from: Type<'a>, to: Type<'a>) -> Result<Option<u32>> {
    match (from.kind, to.kind) {
        (Kind::Class(derived), Kind::Class(base)) => class::distance(derived, base),
        (Kind::Array(element, _), Kind::Array(other, Length::Unknown)) => {
            Ok((element == other).then_some(0))
        }
        (from, to) => Ok((from == to).then_some(0)),
    }
}

/// The standard conversion from `value` to a scalar type.
pub fn standard<'a>(cx: Cx<'a>, value: &'a Expr<'a>, to: Type<'a>) -> Result<Option<Score<'a>>> {
    let from = value.ty.decayed(cx);
    let is_null = from.kind == Kind::Nullptr || matches!(value.kind, ExprKind::Zero(_));
    Ok(Some(match (from.kind, to.kind) {
        (Kind::Pointer(&from), Kind::Pointer(&to)) => {
            let is_literal = matches!(value.kind, ExprKind::Object(Object::String(_)));
            let score = if gains_only_qualifiers(from, to) {
                Score::default()
            } else if is_literal && from.kind == to.kind {
                Score::ranked(Rank::Promotion)
            } else if !to.quals.contains(from.quals) {
                return Ok(None);
            } else if to.is_void() && from.function().is_none() {
                Score::upcast(u32::MAX)
            } else if let Some(distance @ 1..) = relation(from, to)? {
                Score::upcast(distance)
            } else {
                return Ok(None);
            };
            Score { pointee: Some(to.quals), ..score }
        }
        (Kind::Class(_), Kind::Pointer(&wanted)) if wanted.function().is_some() => {
            let function = lambda::as_function(Build::at(cx, value.span), value, to)?;
            return Ok(function
                .filter(|function| function.ty == wanted)
                .map(|_| Score::ranked(Rank::Conversion)));
        }
        (Kind::MemberPointer(_), Kind::MemberPointer(_)) => {
            return Ok(member_pointers::distance(from, to)?.map(Score::upcast));
        }
        (Kind::Class(_) | Kind::Void, _) => return Ok(None),
        (from, to) if from == to => Score::default(),
        (_, Kind::Pointer(_) | Kind::MemberPointer(_) | Kind::Nullptr) if is_null => {
            Score::ranked(Rank::Conversion)
        }
        (
            Kind::Pointer(_) | Kind::MemberPointer(_) | Kind::Nullptr,
            Kind::Arithmetic(Arithmetic::Bool),
        ) => Score { pointer_to_bool: true, ..Score::ranked(Rank::Conversion) },
        (_, Kind::Arithmetic(to)) if let Some(promoted) = from.promoted() => {
            let is_own = matches!(from.kind, Kind::Enum(it) if it.is_fixed && it.underlying == to);
            let is_promotion = is_own
                || promoted == to
                || (promoted, to) == (Arithmetic::Float, Arithmetic::Double);
            let rank = if is_promotion { Rank::Promotion } else { Rank::Conversion };
            Score { distance: u32::from(is_promotion && !is_own), ..Score::ranked(rank) }
        }
        _ => return Ok(None),
    }))
}

/// Whether a pointer to `from` converts to a pointer to `to` by adding qualifiers. Unlike C++,
/// nvcc lets `T**` become `const T**`.
fn gains_only_qualifiers<'a>(from: Type<'a>, to: Type<'a>) -> bool {
    to.quals.contains(from.quals)
        && match (from.kind, to.kind) {
            (Kind::Pointer(&inner), Kind::Pointer(&other)) => gains_only_qualifiers(inner, other),
            (from, to) => from == to,
        }
}

/// The conversion functions of a class and its bases.
pub fn functions<'a>(class: &'a Class<'a>) -> Result<Vec<Overload<'a>>> {
    let Some(definition) = class::definition(class)? else { return Ok(Vec::new()) };
    let mut found = lookup::functions(definition.scope.named(Id::Conversion))?;
    found.retain(|one| !one.function().is_some_and(Function::has_unknown_types));
    for base in class::bases(class)? {
        let result = |one: &Overload<'a>| one.function().map(|function| function.ty.result);
        let mut inherited = functions(base.class)?;
        inherited.retain(|one| found.iter().all(|own| result(own) != result(one)));
        found.extend(inherited);
    }
    Ok(found)
}

/// The constructor or conversion function that takes `value` to `to`.
pub fn user<'a>(
    cx: Cx<'a>,
    value: &'a Expr<'a>,
    to: Type<'a>,
    may_be_explicit: bool,
) -> Result<Choice<'a>> {
    let (target, span) = (to.without_reference(), value.span);
    let mut viable = Vec::new();
    let binding = match to.kind {
        Kind::Reference(_, kind) => accepts(kind, target, Category::Prvalue)
            .then(|| Score::default().bound(kind, target.quals)),
        _ => Some(Score::default()),
    };
    if let Some(class) = target.class().filter(|_| binding.is_some())
        && class::definition(class)?.is_some()
    {
        let call = Call { may_be_user: false, ..Call::new(cx.slice(&[value.into()]), span) };
        for &constructor in special::constructors(class)?
            .iter()
            .filter(|one| !one.keywords().has(Keyword::Explicit))
        {
            let found = overload::viable(cx, constructor, &call)?.ok();
            viable.extend(found.map(|one| Viable { result: binding, ..one }));
        }
    }
    let call = Call { object: Some(value), ..Call::new(&[], span) };
    for candidate in value.ty.class().map(functions).transpose()?.unwrap_or_default() {
        let function = match candidate {
            Overload::Function(function) => Some(function),
            Overload::Template(template) => recover(deduce::for_conversion(template, to, span))?,
        };
        let Some(function) = function else { continue };
        let Some(result) = implicit(cx, result_of(function, span)?.into(), to, false)? else {
            continue;
        };
        if !function.keywords.has(Keyword::Explicit)
            || (may_be_explicit && result.rank == Rank::Exact)
        {
            let found = overload::viable(cx, Overload::Function(function), &call)?.ok();
            viable.extend(found.map(|one| Viable { result: Some(result), ..one }));
        }
    }
    overload::best(viable, 1)
}

/// Stands for what a call of `function` would give.
fn result_of<'a>(function: &'a Function<'a>, span: Span) -> Result<&'a Expr<'a>> {
    let (b, ty) = (Build::at(function.cx(), span), function::result_type(function, span)?);
    Ok(b.deref_if_reference(b.placeholder(ty, Category::Prvalue).1))
}
