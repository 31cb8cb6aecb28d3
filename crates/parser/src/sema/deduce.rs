//! Template argument deduction: matching patterns against types, and ordering templates.
//!
//! Matching only collects arguments. Whoever asks then substitutes them, which checks the parts
//! from which nothing could be deduced.

use std::collections::VecDeque;

use cuda2wasm_ir::{Const, Span};
use rustc_hash::FxHashSet;

use super::context::Cx;
use super::entity::{Entity, Function, Overload, Template};
use super::expr::Operand;
use super::template::{self, Given, Slots};
use super::tree::Category;
use super::types::{Arg, FunctionType, Kind, Length, Quals, RefKind, Type};
use super::{class, function, member_pointers, packs, type_expr};
use crate::error::{Result, bail};
use crate::syntax::ast::{TemplateParam, TypeKind};

/// A function template's signature, with placeholders for its template parameters.
#[derive(Clone, Copy)]
pub struct Pattern<'a> {
    /// Each is a type, or the expansion of one.
    pub params: &'a [Arg<'a>],
    result: Type<'a>,
}

pub fn pattern<'a>(template: &'a Template<'a>) -> Result<Pattern<'a>> {
    let cx = template.home.cx;
    template.pattern.get(cx, template, template.span, || {
        let Some(TypeKind::Function(result, prototype)) =
            template.declarator().map(|one| one.ty.kind)
        else {
            bail!(template.span, "`{template}` is not a function template");
        };
        let scope = template::pattern_scope(template.home, template.params());
        let mut params = Vec::new();
        for param in prototype.params {
            let expansion = packs::scopes(scope, param.pack, param.ident.span)?;
            for &element in &expansion.scopes {
                let ty = Arg::Type(function::parameter_type(element, param)?.unqualified());
                params.push(if expansion.is_open { Arg::Expansion(cx.alloc(ty)) } else { ty });
            }
        }
        let result = type_expr::resolve(scope, prototype.trailing.unwrap_or(result))?;
        Ok(Pattern { params: cx.slice(&params), result })
    })
}

/// What has been deduced for each parameter of one template.
#[derive(Clone)]
struct Deduction<'a> {
    cx: Cx<'a>,
    params: &'a [TemplateParam<'a>],
    found: Vec<Option<Arg<'a>>>,
    /// How many parameters at the start were given explicitly.
    explicit: usize,
    /// A parameter for which two different arguments were found, and the second of them.
    conflict: Option<(usize, Arg<'a>)>,
}

impl<'a> Deduction<'a> {
    fn new(cx: Cx<'a>, params: &'a [TemplateParam<'a>], explicit: usize) -> Self {
        Self { cx, params, found: vec![None; params.len().max(1)], explicit, conflict: None }
    }

    fn is_deducible(&self, pattern: Arg<'a>) -> bool {
        pattern.contains(&mut |part| match part {
            Arg::Type(Type { kind: Kind::Auto, .. }) => true,
            _ => part.parameter().is_some_and(|index| index >= self.explicit),
        })
    }

    fn bind(&mut self, index: usize, arg: Arg<'a>) -> bool {
        let found = *self.found[index].get_or_insert(arg);
        let is_given = index < self.explicit
            && (found == Arg::Opaque || same(stripped(self.cx, found), stripped(self.cx, arg)));
        if is_given || same(found, arg) {
            return true;
        }
        self.conflict = Some((index, arg));
        false
    }

    fn arg(&mut self, pattern: Arg<'a>, actual: Arg<'a>) -> bool {
        match (pattern, actual) {
            (Arg::Opaque, _) => true,
            (_, Arg::Expansion(_)) => false,
            (Arg::Param(index), _) => self.bind(index as usize, actual),
            (Arg::Type(pattern), Arg::Type(actual)) => self.exact(pattern, actual),

            (Arg::Type(pattern), Arg::Opaque) => self.exact(pattern, Kind::Opaque.into()),
            _ => same(pattern, actual),
        }
    }

    /// Matches lists. Actual arguments past the patterns are left to defaults.
    fn list(&mut self, patterns: &[Arg<'a>], actual: &[Arg<'a>]) -> bool {
        patterns.iter().enumerate().all(|(index, &pattern)| match pattern {
            Arg::Expansion(&element) => {
                let rest = actual.get(index..).unwrap_or_default();
                self.pack(element, rest, |this, one| match one {
                    Arg::Expansion(&inner) => Ok(this.arg(element, inner)),
                    _ => Ok(this.arg(element, one)),
                })
                .unwrap_or(false)
            }
            _ => actual.get(index).is_some_and(|&one| self.arg(pattern, one)),
        })
    }

    /// Deduces one element of each pack in `pattern` from each of `items`.
    fn pack<T: Copy>(
        &mut self,
        pattern: Arg<'a>,
        items: &[T],
        mut deduce: impl FnMut(&mut Self, T) -> Result<bool>,
    ) -> Result<bool> {
        let mentions = |index| pattern.contains(&mut |part| part.parameter() == Some(index));
        let mut packs: Vec<_> = (0..self.params.len())
            .filter(|&index| self.params[index].pack && mentions(index))
            .map(|index| (index, self.found[index].take(), Vec::new()))
            .collect();
        for &item in items {
            if !deduce(self, item)? {
                return Ok(false);
            }
            for (index, _, elements) in &mut packs {
                elements.push(self.found[*index].take().unwrap_or(Arg::Opaque));
            }
        }
        Ok(packs.into_iter().all(|(index, before, elements)| {
            self.found[index] = before;
            self.bind(index, Arg::Pack(self.cx.slice(&elements)))
        }))
    }

    fn exact(&mut self, pattern: Type<'a>, actual: Type<'a>) -> bool {
        match pattern.kind {
            Kind::Opaque => true,
            Kind::Param(_) | Kind::Auto if actual.quals.contains(pattern.quals) => {
                self.loose(pattern, actual)
            }
            _ => pattern.quals == actual.quals && self.structure(pattern.kind, actual.kind),
        }
    }

    fn structure(&mut self, pattern: Kind<'a>, actual: Kind<'a>) -> bool {
        match (pattern, actual) {
            (Kind::Opaque, _) => true,
            (Kind::Pointer(&pattern), Kind::Pointer(&actual)) => self.exact(pattern, actual),
            (Kind::Reference(&pattern, kind), Kind::Reference(&actual, other)) => {
                kind == other && self.exact(pattern, actual)
            }
            (Kind::MemberPointer(pattern), Kind::MemberPointer(actual)) => {
                pattern.iter().zip(actual).all(|(&p, &a)| self.exact(p, a))
            }
            (Kind::Array(&pattern, length), Kind::Array(&actual, other)) => {
                self.length(length, other) && self.exact(pattern, actual)
            }
            (Kind::Function(pattern), Kind::Function(actual)) => {
                let as_arg = |ty: &Type<'a>| match ty.kind {
                    Kind::Expansion(&element) => Arg::Expansion(self.cx.alloc(Arg::Type(element))),
                    _ => Arg::Type(*ty),
                };
                let [patterns, params] =
                    [pattern, actual].map(|one| one.params.iter().map(as_arg).collect::<Vec<_>>());
                (patterns.len() == params.len() || ends_in_pack(&patterns))
                    && pattern.quals == actual.quals
                    && self.exact(pattern.result, actual.result)
                    && self.list(&patterns, &params)
            }
            (Kind::Applied(&head, patterns), Kind::Applied(&other, args)) => {
                self.arg(head, other) && self.list(patterns, args)
            }
            (Kind::Applied(&head, patterns), Kind::Class(class)) => {
                class.instance.is_some_and(|instance| {
                    self.arg(head, Arg::Template(instance.template))
                        && self.list(patterns, &Arg::flatten(instance.args))
                })
            }
            _ => pattern == actual,
        }
    }

    fn length(&mut self, pattern: Length, actual: Length) -> bool {
        match (pattern, actual) {
            (Length::Param(index), Length::Known(length)) => {
                self.bind(index as usize, Arg::Number(Type::SIZE, Const::from(length as i64)))
            }
            (Length::Param(index), Length::Param(other)) => {
                self.bind(index as usize, Arg::Param(other))
            }
            _ => pattern == actual || pattern == Length::Opaque,
        }
    }

    /// Matches a type that may gain qualifiers on its way to the parameter.
    fn loose(&mut self, pattern: Type<'a>, actual: Type<'a>) -> bool {
        let rest = Arg::Type(Type { quals: actual.quals.without(pattern.quals), ..actual });
        match (pattern.kind, actual.kind) {
            (Kind::Param(index), _) => self.bind(index as usize, rest),
            (Kind::Auto, _) => self.bind(0, rest),
            (Kind::Pointer(&pattern), Kind::Pointer(&actual)) => self.loose(pattern, actual),
            (Kind::Array(&element, length), Kind::Array(&other, actual_length)) => {
                self.length(length, actual_length)
                    && self.loose(element.qualified(pattern.quals), other.qualified(actual.quals))
            }
            _ => self.structure(pattern.kind, actual.kind),
        }
    }

    /// Like `loose`, but a class may also match through one of its bases.
    fn converted(&mut self, pattern: Type<'a>, actual: Type<'a>) -> Result<bool> {
        let (inner, object) = pattern.pointee().zip(actual.pointee()).unwrap_or((pattern, actual));
        let (Kind::Applied(..), Some(class)) = (inner.kind, object.class()) else {
            return Ok(self.loose(pattern, actual));
        };
        let mut classes = VecDeque::from([class]);
        let mut seen = FxHashSet::default();
        while let Some(class) = classes.pop_front() {
            let mut attempt = self.clone();
            if attempt.loose(inner, class.into()) {
                *self = attempt;
                return Ok(true);
            }
            self.conflict = self.conflict.or(attempt.conflict);
            classes.extend(
                class::bases(class)?
                    .iter()
                    .map(|base| base.class)
                    .filter(|&base| seen.insert(base)),
            );
        }
        Ok(false)
    }

    /// Deduces from one argument of a call.
    fn operand(&mut self, pattern: Type<'a>, operand: Operand<'a>) -> Result<bool> {
        if !self.is_deducible(Arg::Type(pattern)) {
            return Ok(true);
        }
        let referent = pattern.without_reference();
        match operand {
            Operand::Expr(value) => {
                let is_forwarding = matches!(pattern.kind, Kind::Reference(_, RefKind::Rvalue))
                    && matches!(
                        referent,
                        Type { kind: Kind::Param(_) | Kind::Auto, quals: Quals::NONE, .. }
                    );
                let actual = match value.ty {
                    ty if is_forwarding && value.category == Category::Lvalue => {
                        ty.reference(self.cx, RefKind::Lvalue)
                    }
                    ty if pattern.is_reference() => ty,
                    ty => ty.decayed(self.cx),
                };
                self.converted(referent, actual)
            }
            Operand::List(elements, _) if let Some((element, length)) = list_pattern(referent) => {
                for &one in elements {
                    if !self.operand(element, one)? {
                        return Ok(false);
                    }
                }
                Ok(!matches!(length, Length::Param(_))
                    || self.length(length, Length::Known(elements.len() as u64)))
            }
            Operand::Overloads(set) => {
                let types =
                    set.overloads.iter().filter_map(|one| one.function()).map(|one| {
                        match (one.this.and(one.class()), Kind::Function(one.ty).into()) {
                            (Some(class), ty) => member_pointers::type_of(class, ty),
                            (None, ty) => ty,
                        }
                    });
                let mut fitting = types.filter_map(|ty| {
                    let mut attempt = self.clone();
                    let actual = if pattern.is_reference() { ty } else { ty.decayed(self.cx) };
                    attempt.loose(referent, actual).then_some(attempt)
                });
                if let (Some(only), None) = (fitting.next(), fitting.next()) {
                    *self = only;
                }
                Ok(true)
            }
            _ => Ok(true),
        }
    }

    /// Keeps defaults from standing in for what an argument of unknown type would have decided.
    fn give_up_on(&mut self, pattern: Arg<'a>) {
        pattern.contains(&mut |part| {
            if let Some(index) = part.parameter() {
                self.found[index].get_or_insert(Arg::Opaque);
            }
            false
        });
    }

    /// What was found, where `given` has nothing. A pack goes on after what is given of it.
    fn into_slots(self, mut given: Slots<'a>) -> Slots<'a> {
        given.resize(self.params.len(), None);
        for (slot, found) in given.iter_mut().zip(self.found) {
            let Some(found) = found else { continue };
            let slot = slot.get_or_insert_default();
            let deduced = Arg::flatten(&[found]).into_iter().skip(slot.len());
            slot.extend(deduced.map(Given::Arg));
        }
        given
    }
}

/// Whether the first parameter is a `std::initializer_list`.
pub fn takes_list(overload: Overload) -> Result<bool> {
    let first = match overload {
        Overload::Function(function) => function.ty.params.first().copied().map(Arg::Type),
        Overload::Template(template) if !overload.is_host_only() => {
            pattern(template)?.params.first().copied()
        }
        Overload::Template(_) => None,
    };
    let Some(Arg::Type(first)) = first else { return Ok(false) };
    let ty = first.without_reference();
    Ok(ty.list_element().is_some() || ty.element().is_none() && list_pattern(ty).is_some())
}

/// The patterns for the elements and length of a braced list that initialises `pattern`.
fn list_pattern(pattern: Type) -> Option<(Type, Length)> {
    match pattern.kind {
        Kind::Array(&element, length) => Some((element, length)),
        Kind::Applied(&Arg::Template(template), &[Arg::Type(element)])
            if template.is_initializer_list() =>
        {
            Some((element, Length::Opaque))
        }
        _ => None,
    }
}

fn ends_in_pack(args: &[Arg]) -> bool {
    matches!(args.last(), Some(Arg::Expansion(_)))
}

/// Numbers are compared by value, since a pattern's have not been converted to their parameters.
fn same<'a>(one: Arg<'a>, other: Arg<'a>) -> bool {
    match (one, other) {
        (Arg::Number(ty, value), Arg::Number(other_ty, other_value)) => {
            match ty.representation().zip(other_ty.representation()) {
                Some((ty, other_ty)) => ty.value_of(value) == other_ty.value_of(other_value),
                None => value == other_value,
            }
        }
        _ => one == other,
    }
}

/// The arguments for `params` with which `patterns` spell `actual`.
pub fn arguments<'a>(
    cx: Cx<'a>,
    params: &'a [TemplateParam<'a>],
    patterns: &[Arg<'a>],
    actual: &[Arg<'a>],
) -> Option<Slots<'a>> {
    let mut deduction = Deduction::new(cx, params, 0);

    let fits =
        deduction.list(patterns, actual) && (ends_in_pack(patterns) || !ends_in_pack(actual));
    fits.then(|| deduction.into_slots(Slots::new()))
}

/// The instance of a function template for which `deduce` finds the arguments not `given`.
fn instance<'a>(
    template: &'a Template<'a>,
    given: &[Given<'a>],
    span: Span,
    deduce: impl FnOnce(&mut Deduction<'a>, Pattern<'a>) -> Result<bool>,
) -> Result<&'a Function<'a>> {
    let (cx, params) = (template.home.cx, template.params());
    let slots = template::distribute(template, given, span)?;
    let explicit = params.iter().take(given.len()).take_while(|param| !param.pack).count();
    let mut deduction = Deduction::new(cx, params, explicit);
    for (found, one) in deduction.found.iter_mut().zip(&given[..explicit]) {
        *found = Some(one.as_pattern(template.home)?);
    }
    if !deduce(&mut deduction, pattern(template)?)? {
        if let Some((index, second)) = deduction.conflict
            && let Some(first) = deduction.found[index]
        {
            bail!(
                span,
                "`{}` is deduced as both `{first}` and `{second}`",
                cx.spell(params[index].ident.id)
            );
        }
        bail!(span, "the arguments do not have the form that `{template}` takes");
    }
    let args = template::complete(template, deduction.into_slots(slots), span)?;
    match template::instantiate(template, args, span)? {
        Entity::Functions(&[Overload::Function(function)]) => Ok(function),
        _ => bail!(span, "`{template}` is not a function template"),
    }
}

/// The instance that a call with `operands` asks for.
pub fn for_call<'a>(
    template: &'a Template<'a>,
    given: &[Given<'a>],
    operands: &[Operand<'a>],
    span: Span,
) -> Result<&'a Function<'a>> {
    instance(template, given, span, |deduction, pattern| {
        for (index, &param) in pattern.params.iter().enumerate() {
            let fits = match (param, operands.get(index)) {
                (Arg::Expansion(&element @ Arg::Type(ty)), _)
                    if index + 1 == pattern.params.len() =>
                {
                    let rest = operands.get(index..).unwrap_or_default();
                    deduction.pack(element, rest, |this, one| this.operand(ty, one))?
                }
                (Arg::Expansion(_), _) => break,
                (Arg::Type(ty), Some(&operand)) => deduction.operand(ty, operand)?,
                _ => true,
            };
            if !fits {
                return Ok(false);
            }
        }
        for pair in pattern.params.iter().zip(operands) {
            if let (&param, Operand::Unknown(_)) = pair {
                deduction.give_up_on(param);
            }
        }
        Ok(true)
    })
}

/// The instance that has the type `wanted`, or with none the one that `given` fully names.
pub fn for_type<'a>(
    template: &'a Template<'a>,
    given: &[Given<'a>],
    wanted: Option<&FunctionType<'a>>,
    span: Span,
) -> Result<&'a Function<'a>> {
    instance(template, given, span, |deduction, pattern| {
        let Some(wanted) = wanted else { return Ok(true) };
        let params: Vec<_> = wanted.params.iter().map(|&ty| Arg::Type(ty)).collect();
        let deduces_result = !pattern.result.has_auto();
        Ok(deduction.list(pattern.params, &params)
            && (!deduces_result || deduction.exact(pattern.result, wanted.result)))
    })
}

/// The instance of `operator T` that gives `wanted`.
pub fn for_conversion<'a>(
    template: &'a Template<'a>,
    wanted: Type<'a>,
    span: Span,
) -> Result<&'a Function<'a>> {
    instance(template, &[], span, |deduction, pattern| {
        Ok(deduction
            .loose(pattern.result.without_reference(), wanted.without_reference().unqualified()))
    })
}

/// `declared` with the `auto` in it replaced by what `operand` makes it.
pub fn auto<'a>(cx: Cx<'a>, declared: Type<'a>, operand: Operand<'a>) -> Result<Type<'a>> {
    let mut deduction = Deduction::new(cx, &[], 0);
    match (deduction.operand(declared, operand)?, deduction.found[0]) {
        (true, Some(Arg::Type(found))) => Ok(replace_auto(cx, declared, found)),
        _ => bail!(operand.span(), "`{declared}` cannot be deduced from {operand}"),
    }
}

pub fn replace_auto<'a>(cx: Cx<'a>, declared: Type<'a>, found: Type<'a>) -> Type<'a> {
    let replaced = match declared.kind {
        Kind::Pointer(&inner) => replace_auto(cx, inner, found).pointer(cx),
        Kind::Reference(&inner, kind) => replace_auto(cx, inner, found).reference(cx, kind),
        Kind::Array(&inner, length) => replace_auto(cx, inner, found).array(cx, length),
        _ => found,
    };
    replaced.qualified(declared.quals)
}

/// Whether `one` is the more specialised of two templates that both fit `count` arguments.
pub fn is_more_specialized<'a>(
    one: &'a Template<'a>,
    other: &'a Template<'a>,
    count: usize,
) -> Result<bool> {
    let is_method = |template| Overload::Template(template).is_method();
    let params = |own: &'a Template<'a>, rival| -> Result<&'a [Arg<'a>]> {
        // Against a member operator, a free one's first parameter stands for the object.
        let params = pattern(own)?.params;
        let start = usize::from(!is_method(own) && is_method(rival)).min(params.len());
        Ok(&params[start..params.len().min(count).max(start)])
    };
    let (mine, theirs) = (params(one, other)?, params(other, one)?);
    let cx = one.home.cx;
    let covers = |general: &'a Template<'a>, patterns: &[Arg<'a>], actual: &[Arg<'a>]| {
        let bare = |args: &[Arg<'a>]| args.iter().map(|&arg| stripped(cx, arg)).collect::<Vec<_>>();
        arguments(cx, general.params(), &bare(patterns), &bare(actual)).is_some()
    };
    if !covers(other, theirs, mine) {
        return Ok(false);
    }
    if !covers(one, mine, theirs) {
        return Ok(true);
    }
    let binds_less = |(a, b): (&Arg, &Arg)| match (a, b) {
        (
            Arg::Type(Type { kind: Kind::Reference(a, kind), .. }),
            Arg::Type(Type { kind: Kind::Reference(b, other), .. }),
        ) => {
            (*kind, *other) == (RefKind::Lvalue, RefKind::Rvalue)
                || (kind == other && a.quals != b.quals && a.quals.contains(b.quals))
        }
        _ => false,
    };
    let is_variadic = |template| Ok(ends_in_pack(pattern(template)?.params));
    Ok(mine.iter().zip(theirs).any(binds_less) && !theirs.iter().zip(mine).any(binds_less)
        || is_variadic(other)? && !is_variadic(one)?)
}

fn stripped<'a>(cx: Cx<'a>, arg: Arg<'a>) -> Arg<'a> {
    match arg {
        Arg::Type(ty) => Arg::Type(ty.without_reference().unqualified()),
        Arg::Expansion(&element) => Arg::Expansion(cx.alloc(stripped(cx, element))),
        _ => arg,
    }
}
