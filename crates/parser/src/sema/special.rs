//! What a class does when it does not say: construction, copying and destruction, part by part.
//!
//! A member that is implicit or `= default` has no body. Each use of it is spelled out in place.

use cuda2wasm_ir::BinaryOp;

use super::build::Build;
use super::call::{self, Dispatch};
use super::class::{self, Base};
use super::entity::{Class, Entity, Field, Function, Overload};
use super::expr::Operand;
use super::init::{self, Initializer};
use super::overload::{self, Call};
use super::scope::ScopeKind;
use super::subobjects::Placement;
use super::tree::Expr;
use super::types::{Arithmetic, Kind, Length, Quals, RefKind, Type};
use super::{function, layout, lookup, member, virtuals};
use crate::error::{Result, bail};
use crate::preprocess::{Keyword, Punct};
use crate::syntax::ast::{Access, Id, Init};
use crate::syntax::index::Role;

const ASSIGN: Id = Id::Operator(Punct::Eq);

#[derive(Clone, Copy)]
pub struct Traits {
    pub is_aggregate: bool,
    /// Whether it is plain old data as the ABI defines that for layout.
    is_plain: bool,
    trivial_default: bool,
    pub trivial_copy: bool,
    pub trivial_assign: bool,
    pub trivial_destroy: bool,
    /// Whether it is copied as bytes and declares no constructor that could be chosen instead.
    pub is_only_bytes: bool,
    /// Whether no field is `const` or a reference.
    is_assignable: bool,
    pub has_mutable: bool,
}

/// A base or field.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    Base(&'a Base<'a>),
    Field(&'a Field<'a>),
}

impl<'a> Part<'a> {
    pub fn ty(self) -> Type<'a> {
        match self {
            Self::Base(base) => base.class.into(),
            Self::Field(field) => field.ty,
        }
    }

    /// Where it is, if it is a base of what is `at` that needs to know.
    pub fn placement(self, at: Placement<'a>) -> Result<Option<Placement<'a>>> {
        if let Self::Base(base) = self { at.of_base(base) } else { Ok(None) }
    }

    /// This part of `object`. For a reference, that is the place that holds the address.
    pub fn place(self, b: Build<'a>, object: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        layout::of(object.ty, b.span)?;
        match self {
            Self::Base(base) if base.is_virtual => member::part(b, object, base.class),
            Self::Base(base) => {
                Ok(b.member(object, base.offset.get(), self.ty().qualified(object.ty.quals)))
            }
            Self::Field(field) => member::field_storage(b, object, field),
        }
    }
}

/// The direct bases and the fields of a class.
pub fn parts<'a>(class: &'a Class<'a>) -> Result<Vec<Part<'a>>> {
    let is_real = |field: &&&Field| {
        !field.is_padding() && !matches!(field.ty.kind, Kind::Array(_, Length::Unknown))
    };
    let fields = class::fields(class)?.iter().filter(is_real).map(|field| Part::Field(field));
    Ok(class::bases(class)?.iter().map(Part::Base).chain(fields).collect())
}

/// The parts that a constructor of `object` makes, in that order, each with its place.
fn own_parts<'a>(
    b: Build<'a>,
    object: &'a Expr<'a>,
    at: Placement<'a>,
) -> Result<Vec<(Part<'a>, &'a Expr<'a>)>> {
    layout::of(object.ty, b.span)?;
    let shared = if at.is_complete() { class::virtual_bases(at.whole)? } else { &[] };
    let placed = |base: &'a Base<'a>| {
        (Part::Base(base), b.member(object, base.offset.get(), base.class.into()))
    };
    let mut own: Vec<_> = shared.iter().map(placed).collect();
    for part in parts(at.part.class)? {
        if !matches!(part, Part::Base(base) if base.is_virtual) {
            own.push((part, part.place(b, object)?));
        }
    }
    Ok(own)
}

fn declared<'a>(class: &'a Class<'a>, id: Id) -> Result<Vec<Overload<'a>>> {
    let members = class::complete(class, class.span)?.scope.named(id);
    lookup::functions(
        members.filter(|member| member.role() == Role::Function && !member.has(Keyword::Friend)),
    )
}

/// How a constructor or assignment takes an object of its own class, if it does.
fn takes_own<'a>(overload: Overload<'a>) -> Option<RefKind> {
    let function = overload.function().filter(|function| function.required_params() <= 1)?;
    let first = function.ty.params.first()?;
    let kind = if let Kind::Reference(_, kind) = first.kind { kind } else { RefKind::Lvalue };
    (first.without_reference().class() == function.class()).then_some(kind)
}

pub fn traits<'a>(class: &'a Class<'a>) -> Result<Traits> {
    class.ask(&class.traits, || {
        let scope = class::complete(class, class.span)?.scope;
        let is_provided = |one: &Overload| !one.function().is_some_and(Function::is_defaulted);
        let copies = |id| {
            Ok(declared(class, id)?.iter().any(|one| takes_own(*one).is_some() && is_provided(one)))
        };
        let defaulted =
            declared(class, Id::Constructor)?.iter().filter(|one| !is_provided(one)).count();
        let constructs = scope.named(Id::Constructor).count() > defaulted;
        let destroys = declared(class, Id::Destructor)?.iter().any(is_provided);
        let is_static = !virtuals::is_dynamic(class)?;
        let mut own = Traits {
            is_aggregate: is_static && !constructs && !class.is_closure(),
            is_plain: is_static && !constructs && !destroys && !copies(ASSIGN)?,
            trivial_default: is_static && !constructs,
            trivial_copy: is_static && !copies(Id::Constructor)?,
            trivial_assign: is_static && !copies(ASSIGN)?,
            trivial_destroy: !destroys,
            is_only_bytes: is_static && scope.named(Id::Constructor).next().is_none(),
            is_assignable: true,
            has_mutable: false,
        };
        for part in parts(class)? {
            let ty = part.ty();
            let (access, is_field, has_default) = match part {
                Part::Base(base) => (base.access, false, false),
                Part::Field(field) => (field.access, true, !matches!(field.default, Init::None)),
            };
            own.has_mutable |= matches!(part, Part::Field(field) if field.is_mutable);
            own.is_aggregate &= access == Access::Public;
            own.is_plain &=
                access == Access::Public && is_field && !has_default && !ty.is_reference();
            own.trivial_default &= !has_default && !ty.is_reference();
            own.is_assignable &= !ty.quals.constant && !ty.is_reference();
            let Some(inner) = ty.innermost().0.class().map(traits).transpose()? else { continue };
            own.is_plain &= inner.is_plain;
            own.has_mutable |= inner.has_mutable;
            own.is_assignable &= inner.is_assignable || !inner.trivial_assign;
            if !class.is_union() {
                own.trivial_default &= inner.trivial_default;
                own.trivial_copy &= inner.trivial_copy;
                own.trivial_assign &= inner.trivial_assign;
                own.trivial_destroy &= inner.trivial_destroy;
            }
        }
        Ok(Traits { is_only_bytes: own.is_only_bytes && own.trivial_copy, ..own })
    })
}

/// Whether `test` holds for the class in `ty`. It does for any scalar.
pub fn has_trait(ty: Type, test: impl Fn(Traits) -> bool) -> Result<bool> {
    ty.innermost().0.class().map_or(Ok(true), |class| traits(class).map(test))
}

pub fn is_plain<'a>(class: &'a Class<'a>) -> Result<bool> {
    Ok(traits(class)?.is_plain)
}

pub fn has_trivial_default(ty: Type) -> Result<bool> {
    Ok(!ty.is_reference() && has_trait(ty, |traits| traits.trivial_default)?)
}

/// The declared members called `id`, with the copying and moving ones that are implicit.
fn with_implicit<'a>(class: &'a Class<'a>, id: Id) -> Result<Vec<Overload<'a>>> {
    let (cx, scope) = (class.cx(), class::complete(class, class.span)?.scope);
    let mut overloads = declared(class, id)?;
    let mut all = declared(class, Id::Constructor)?
        .into_iter()
        .chain(declared(class, ASSIGN)?)
        .filter_map(takes_own);
    let declares_any = all.clone().next().is_some() || scope.named(Id::Destructor).next().is_some();
    let declares_move = all.any(|kind| kind == RefKind::Rvalue);
    let copies = !declares_move && overloads.iter().all(|&one| takes_own(one).is_none());
    let own = Type::from(class);
    let copy = copies.then(|| own.qualified(Quals::CONST).reference(cx, RefKind::Lvalue));
    let moving = (!declares_any).then(|| own.reference(cx, RefKind::Rvalue));
    for param in copy.into_iter().chain(moving) {
        overloads.push(Overload::Function(function::implicit(scope, class, id, Some(param))));
    }
    let inherited =
        lookup::functions(scope.named(id).filter(|member| member.role() == Role::Using))?;
    let is_usable = |one: &Overload| {
        takes_own(*one).is_none() && one.function().is_none_or(|one| !one.is_defaulted())
    };
    overloads.extend(inherited.into_iter().filter(is_usable));
    Ok(overloads)
}

pub fn constructors<'a>(class: &'a Class<'a>) -> Result<&'a [Overload<'a>]> {
    class.ask(&class.constructors, || {
        let scope = class::complete(class, class.span)?.scope;
        let mut overloads = with_implicit(class, Id::Constructor)?;
        if scope.named(Id::Constructor).all(|member| member.role() == Role::Using) {
            overloads.push(Overload::Function(function::implicit(
                scope,
                class,
                Id::Constructor,
                None,
            )));
        }
        Ok(class.cx().slice(&overloads))
    })
}

pub fn assignments<'a>(class: &'a Class<'a>) -> Result<&'a [Overload<'a>]> {
    class.ask(&class.assignments, || Ok(class.cx().slice(&with_implicit(class, ASSIGN)?)))
}

pub fn destructor<'a>(class: &'a Class<'a>) -> Result<Option<&'a Function<'a>>> {
    Ok(declared(class, Id::Destructor)?.first().and_then(|one| one.function()))
}

/// Does something for each element of an array, which it gives with its index.
pub fn each_element<'a>(
    b: Build<'a>,
    array: &'a Expr<'a>,
    effect: impl FnOnce(&'a Expr<'a>, &'a Expr<'a>) -> Result<Option<&'a Expr<'a>>>,
) -> Result<Option<&'a Expr<'a>>> {
    let Kind::Array(_, Length::Known(length)) = array.ty.kind else { return Ok(None) };
    b.repeat(b.integer(Type::SIZE, length.into()), |index| effect(b.element(array, index)?, index))
}

/// An object of `class` made by `constructor`, which may be an inherited one.
pub fn construct_with<'a>(
    b: Build<'a>,
    class: &'a Class<'a>,
    constructor: &'a Function<'a>,
    args: &'a [Operand<'a>],
) -> Result<&'a Expr<'a>> {
    construct_at(b, Placement::complete(class), constructor, args)
}

fn construct_at<'a>(
    b: Build<'a>,
    at: Placement<'a>,
    constructor: &'a Function<'a>,
    args: &'a [Operand<'a>],
) -> Result<&'a Expr<'a>> {
    let class = at.part.class;
    let ty = Type::from(class);
    match (constructor.class().filter(|&base| base != class), args) {
        (Some(inherited), _) => b.build(ty, |object| {
            construct_parts(b, object, at, &mut |part| match part {
                Part::Base(base) if class::distance(base.class, inherited)?.is_some() => {
                    let inner = at.of_base(base)?.unwrap_or(Placement::complete(base.class));
                    construct_at(b, inner, constructor, args).map(Some)
                }
                _ => Ok(None),
            })
        }),
        _ if !constructor.is_defaulted() => b.build(ty, |object| {
            let constructor = function::placed(constructor, at)?;
            Ok(vec![call::build(b, constructor, Some(object), args, Dispatch::Static)?])
        }),
        (_, &[source]) => {
            let source = b.deref(init::copy(b.cx, constructor.ty.params[0], source)?);
            if traits(class)?.trivial_copy {
                return Ok(b.read(source));
            }
            let copy = |source, part: Part<'a>| match (part.place(b, source)?, part.placement(at)?)
            {
                (source, Some(inner)) => construct_base(b, inner, Initializer::Copy(source.into())),
                (source, None) => copy_of(b, source),
            };
            b.share(source, |source| {
                b.build(ty, |object| {
                    construct_parts(b, object, at, &mut |part| copy(source, part).map(Some))
                })
            })
        }
        _ if traits(class)?.trivial_default => b.build(ty, |_| Ok(Vec::new())),
        _ => b.build(ty, |object| construct_parts(b, object, at, &mut |_| Ok(None))),
    }
}

/// A base that has virtual bases, without those.
pub fn construct_base<'a>(
    b: Build<'a>,
    at: Placement<'a>,
    initializer: Initializer<'a>,
) -> Result<&'a Expr<'a>> {
    let (class, args) = (at.part.class, initializer.operands(b.cx));
    let constructor = init::constructor(b, class, args)?;
    let value = construct_at(b, at, constructor, args)?;
    if !args.is_empty()
        || matches!(initializer, Initializer::Default)
        || !constructor.is_defaulted()
    {
        return Ok(value);
    }
    let length = Length::Known(layout::as_base(class, b.span)?.size.into());
    let bytes = Type::from(Arithmetic::Char).array(b.cx, length);
    b.build(value.ty, |object| {
        Ok(vec![b.clear(b.member(object, 0, bytes)), b.store(object, value)])
    })
}

/// A copy of a glvalue of any type, an array included, that can be evaluated more than once.
pub fn copy_of<'a>(b: Build<'a>, source: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
    match source.ty.kind {
        Kind::Class(_) => init::direct(b, source.ty, b.cx.slice(&[source.into()])),
        Kind::Array(..) if !has_trait(source.ty, |traits| traits.trivial_copy)? => {
            b.build(source.ty, |array| {
                let copy = |element, index| {
                    Ok(b.initialize(element, copy_of(b, b.element(source, index)?)?))
                };
                Ok(each_element(b, array, copy)?.into_iter().collect())
            })
        }
        Kind::Array(..) | Kind::Reference(..) => Ok(b.read(source)),
        _ => b.value(source),
    }
}

/// Initialises each part of `object` with what `given` has for it, or else by default.
pub fn construct_parts<'a>(
    b: Build<'a>,
    object: &'a Expr<'a>,
    at: Placement<'a>,
    given: &mut dyn FnMut(Part<'a>) -> Result<Option<&'a Expr<'a>>>,
) -> Result<Vec<&'a Expr<'a>>> {
    let class = at.part.class;
    let (mut effects, mut defaults) = (Vec::new(), Vec::new());
    let parts = own_parts(b, object, at)?;
    let first_field = parts.partition_point(|(part, _)| matches!(part, Part::Base(_)));
    // The initialiser of a base may need the table to find a virtual one.
    let first_table = if class::virtual_bases(class)?.is_empty() { first_field } else { 0 };
    for (index, &(part, place)) in parts.iter().enumerate() {
        if (first_table..=first_field).contains(&index) {
            effects.extend(virtuals::set_table(b, object, at)?);
        }
        let fallback = match (given(part)?, part) {
            (Some(value), _) => {
                effects.extend(b.initialize(place, value));
                continue;
            }
            (_, Part::Field(field)) if let Some(inner) = field.anonymous_class() => {
                effects.extend(construct_parts(b, place, Placement::complete(inner), given)?);
                continue;
            }
            (_, Part::Field(field)) if !matches!(field.default, Init::None) => {
                field_default(b, object, field)?
            }
            _ if class.is_union() => continue,
            _ if let Some(inner) = part.placement(at)? => {
                b.cx.deeper(b.span, || construct_base(b, inner, Initializer::Default))?
            }
            _ => b.cx.deeper(b.span, || init::default(b, part.ty()))?,
        };
        (if class.is_union() { &mut defaults } else { &mut effects })
            .extend(b.initialize(place, fallback));
    }
    if parts.len() == first_field {
        effects.extend(virtuals::set_table(b, object, at)?);
    }
    // A union's default applies only if no other member is given.
    Ok(if effects.is_empty() { defaults } else { effects })
}

/// The value that a field's own initialiser gives it in `object`.
pub fn field_default<'a>(
    b: Build<'a>,
    object: &'a Expr<'a>,
    field: &'a Field<'a>,
) -> Result<&'a Expr<'a>> {
    let scope =
        class::complete(field.class, b.span)?.scope.child(ScopeKind::Function(Id::Constructor));
    scope.bind_everywhere(Id::This, Entity::Value(b.address(object)));
    b.cx.within(scope.instance, || {
        init::initialize(b.cx, field.ty, Initializer::check(scope, field.default)?, field.span)
    })
}

/// `target = source` for a class.
pub fn assign<'a>(b: Build<'a>, target: &'a Expr<'a>, source: Operand<'a>) -> Result<&'a Expr<'a>> {
    let class = target.ty.class().expect("only a class has assignment operators");
    let args = b.cx.slice(&[source]);
    let call = Call { object: Some(target), ..Call::new(args, b.span) };
    let chosen = overload::resolve(b.cx, &"operator=", assignments(class)?, &call)?;
    call::build(b, chosen, Some(target), args, Dispatch::Dynamic)
}

/// What an assignment operator that is implicit or `= default` does.
pub fn assign_parts<'a>(
    b: Build<'a>,
    target: &'a Expr<'a>,
    source: &'a Expr<'a>,
) -> Result<&'a Expr<'a>> {
    let is_whole = |traits: Traits| traits.trivial_assign || target.ty.class().is_some();
    if !has_trait(target.ty, |traits| traits.is_assignable || !is_whole(traits))? {
        bail!(
            b.span,
            "`{}` cannot be assigned, as it has a `const` or reference member",
            target.ty
        );
    }
    if has_trait(target.ty, |traits| traits.trivial_assign)? {
        return Ok(b.store(
            target,
            if source.ty.is_compound() { b.read(source) } else { b.value(source)? },
        ));
    }
    let assign_one = |target: &'a Expr<'a>, source: &'a Expr<'a>| match target.ty.class() {
        Some(_) => assign(b, target, source.into()),
        None => assign_parts(b, target, source),
    };
    b.share(source, |source| {
        b.share(target, |target| {
            let mut effects = Vec::new();
            for part in target.ty.class().map(parts).transpose()?.unwrap_or_default() {
                effects
                    .push(b.discard(assign_one(part.place(b, target)?, part.place(b, source)?)?)?);
            }
            effects.extend(each_element(b, target, |element, index| {
                assign_one(element, b.element(source, index)?).map(Some)
            })?);
            Ok(b.sequence(&effects, Some(target)))
        })
    })
}

/// Ends the life of an object, if that takes any work. `place` may be evaluated many times.
pub fn destroy<'a>(b: Build<'a>, place: &'a Expr<'a>) -> Result<Option<&'a Expr<'a>>> {
    if has_trait(place.ty, |traits| traits.trivial_destroy)? {
        return Ok(None);
    }
    let place = b.retype(place, place.ty.unqualified());
    match place.ty.kind {
        Kind::Array(_, Length::Known(length)) => each_element(b, place, |_, index| {
            let last = b.integer(Type::SIZE, i128::from(length) - 1);
            destroy(b, b.element(place, b.binary(BinaryOp::Sub, last, index))?)
        }),
        Kind::Class(class) => destroy_at(b, place, Placement::complete(class)),
        _ => Ok(None),
    }
}

fn destroy_at<'a>(
    b: Build<'a>,
    object: &'a Expr<'a>,
    at: Placement<'a>,
) -> Result<Option<&'a Expr<'a>>> {
    match destructor(at.part.class)?.filter(|own| !own.is_defaulted()) {
        Some(own) => {
            call::build(b, function::placed(own, at)?, Some(object), &[], Dispatch::Static)
                .map(Some)
        }
        None => destroy_parts(b, object, at),
    }
}

pub fn destroy_parts<'a>(
    b: Build<'a>,
    object: &'a Expr<'a>,
    at: Placement<'a>,
) -> Result<Option<&'a Expr<'a>>> {
    if at.part.class.is_union() {
        return Ok(None);
    }
    let mut effects = Vec::new();
    for (part, place) in own_parts(b, object, at)?.into_iter().rev() {
        effects.extend(match part.placement(at)? {
            Some(inner) => destroy_at(b, place, inner)?,
            None => destroy(b, place)?,
        });
    }
    Ok((!effects.is_empty()).then(|| b.sequence(&effects, None)))
}
