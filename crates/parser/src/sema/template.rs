//! Template arguments, instances, and the choice among specialisations.

use cuda2wasm_ir::{Order, Span};

use super::build::Build;
use super::context::Lazy;
use super::entity::{Class, Entity, Instance, Overload, Template};
use super::expr::Operand;
use super::scope::Scope;
use super::types::{Arg, Arithmetic, Kind, Type};
use super::{
    class, constant, constraints, deduce, expr, function, init, names, out_of_line, packs,
    type_expr, variable,
};
use crate::error::{Error, Result, bail, recover};
use crate::limits;
use crate::syntax::ast::{
    Declaration, Expr, ExprKind, Ident, Name, Quals, TemplateArg, TemplateParam, TemplateParamKind,
    TypeExpr, TypeKind,
};

/// A template argument as written. A value is converted once its parameter is known.
#[derive(Clone, Copy)]
pub enum Given<'a> {
    Arg(Arg<'a>),
    Value(Operand<'a>),
}

/// For each parameter, what is given or deduced for it.
pub type Slots<'a> = Vec<Option<Vec<Given<'a>>>>;

impl<'a> Given<'a> {
    /// A value that has not been converted counts as opaque unless it is a known number.
    pub fn as_pattern(self, scope: &'a Scope<'a>) -> Result<Arg<'a>> {
        Ok(match self {
            Self::Arg(arg) => arg,
            Self::Value(Operand::Expr(value)) if value.ty.representation().is_some() => {
                let number = recover(constant::number(scope.cx, value))?;
                number.map_or(Arg::Opaque, |number| Arg::Number(value.ty.unqualified(), number))
            }
            Self::Value(_) => Arg::Opaque,
        })
    }
}

pub fn span_of(syntax: TemplateArg) -> Span {
    match syntax {
        TemplateArg::Type(ty) => ty.span,
        TemplateArg::Expr(value) => value.span,
        TemplateArg::Expansion(pattern, _) => span_of(*pattern),
    }
}

pub fn arguments<'a>(scope: &'a Scope<'a>, syntax: &[TemplateArg<'a>]) -> Result<Vec<Given<'a>>> {
    let mut given = Vec::new();
    for &arg in syntax {
        let TemplateArg::Expansion(&pattern, names) = arg else {
            given.push(argument(scope, arg)?);
            continue;
        };
        if let Some(passed) = passed_on(scope, pattern) {
            given.extend(passed.iter().copied().map(Given::Arg));
            continue;
        }
        let expansion = packs::expand(scope, names, span_of(arg))?;
        for &element in &expansion.scopes {
            let one = argument(element, pattern)?;
            given.push(match expansion.is_open {
                true => Given::Arg(Arg::Expansion(scope.cx.alloc(one.as_pattern(scope)?))),
                false => one,
            });
        }
    }
    Ok(given)
}

/// What `pattern...` stands for, if it only names an alias's pack that was given `First, Rest...`.
fn passed_on<'a>(scope: &'a Scope<'a>, pattern: TemplateArg<'a>) -> Option<&'a [Arg<'a>]> {
    let name = match pattern {
        TemplateArg::Type(&TypeExpr {
            kind: TypeKind::Named(name), quals: Quals::NONE, ..
        })
        | TemplateArg::Expr(&Expr { kind: ExprKind::Name(name), .. })
            if !name.is_qualified() =>
        {
            name
        }
        _ => return None,
    };
    match packs::find(scope, name.last.ident)? {
        Entity::OpenPack(&Entity::Unknown(Arg::Pack(elements))) => Some(elements),
        _ => None,
    }
}

pub fn argument<'a>(scope: &'a Scope<'a>, syntax: TemplateArg<'a>) -> Result<Given<'a>> {
    let named = |name: &'a Name<'a>| {
        Ok(match names::entity(scope, name)? {
            Entity::Template(template) => Given::Arg(Arg::Template(template)),
            Entity::Unknown(Arg::Pack(_)) => Given::Arg(Arg::Opaque),
            Entity::Unknown(arg) => Given::Arg(arg),
            entity @ Entity::Type(_) => Given::Arg(Arg::Type(type_expr::as_type(entity, name)?)),
            entity => Given::Value(expr::of_entity(scope, entity, name)?),
        })
    };
    let given = match syntax {
        TemplateArg::Type(ty) => match ty.kind {
            TypeKind::Named(name) if expr::is_special(scope, name) => {
                expr::name(scope, name).map(Given::Value)
            }
            TypeKind::Named(name) if ty.quals == Quals::NONE => named(name),

            _ => type_expr::resolve(scope, ty).map(|ty| Given::Arg(Arg::Type(ty))),
        },
        TemplateArg::Expr(value) => match value.kind {
            ExprKind::Name(name) if !expr::is_special(scope, name) => named(name),
            _ => expr::operand(scope, value).map(Given::Value),
        },
        TemplateArg::Expansion(..) => bail!(span_of(syntax), "a pack cannot be expanded here"),
    };
    if scope.is_pattern { Ok(recover(given)?.unwrap_or(Given::Arg(Arg::Opaque))) } else { given }
}

/// What `entity<given...>` stands for, for anything but functions.
pub fn apply<'a>(
    entity: Entity<'a>,
    given: &[Given<'a>],
    scope: &'a Scope<'a>,
    ident: Ident,
) -> Result<Entity<'a>> {
    let (cx, span) = (scope.cx, ident.span);
    let head = match entity {
        Entity::Template(template) => Arg::Template(template),
        Entity::Type(Type {
            kind: Kind::Class(Class { instance: Some(instance), .. }), ..
        }) => Arg::Template(instance.template),
        Entity::Unknown(arg) => arg,
        _ => bail!(span, "`{}` is not a template", cx.spell(ident.id)),
    };
    let is_dependent = |one: &Given| matches!(one, Given::Arg(arg) if arg.is_dependent());
    match head {
        Arg::Template(template) if !given.iter().any(is_dependent) => {
            let args = complete(template, distribute(template, given, span)?, span)?;
            instantiate(template, args, span)
        }
        Arg::Template(template) if template.is_alias() => {
            let inner = template.home.pattern_child();
            for (param, slot) in template.params().iter().zip(distribute(template, given, span)?) {
                let args = slot.unwrap_or_else(|| vec![Given::Arg(Arg::Opaque)]);
                let args: Vec<_> =
                    args.iter().map(|one| one.as_pattern(scope)).collect::<Result<_>>()?;
                bind(inner, param, if param.pack { Arg::Pack(cx.slice(&args)) } else { args[0] });
            }
            type_expr::resolve(inner, template.declaration.declarators[0].ty).map(Entity::Type)
        }
        Arg::Template(template) if !template.makes_types() => Ok(Entity::Unknown(Arg::Opaque)),
        _ => {
            let args: Vec<_> =
                given.iter().map(|one| one.as_pattern(scope)).collect::<Result<_>>()?;
            Ok(Entity::Type(Kind::Applied(cx.alloc(head), cx.slice(&args)).into()))
        }
    }
}

/// Hands the arguments out to the parameters in order.
pub fn distribute<'a>(
    template: &'a Template<'a>,
    given: &[Given<'a>],
    span: Span,
) -> Result<Slots<'a>> {
    let mut rest = given;
    let mut slots = Slots::new();
    for param in template.params() {
        let (taken, after) = rest.split_at(if param.pack { rest.len() } else { rest.len().min(1) });
        slots.push((param.pack || !taken.is_empty()).then(|| taken.to_vec()));
        rest = after;
    }
    if !rest.is_empty() {
        let message = format!(
            "`{template}` is given {} template arguments, and takes only {}",
            given.len(),
            slots.len()
        );
        return Err(Error::new(span, message).note(template.span, "it is declared here"));
    }
    Ok(slots)
}

/// Converts what is in `slots` for each parameter, and fills the empty ones from defaults.
pub fn complete<'a>(
    template: &'a Template<'a>,
    slots: Slots<'a>,
    span: Span,
) -> Result<&'a [Arg<'a>]> {
    complete_head(template.home, template.heads, slots, span).map_err(|error| {
        if error.span() == span {
            error.note(template.span, format_args!("`{template}` is declared here"))
        } else {
            error
        }
    })
}

fn complete_head<'a>(
    home: &'a Scope<'a>,
    heads: &[&'a [TemplateParam<'a>]],
    slots: Slots<'a>,
    span: Span,
) -> Result<&'a [Arg<'a>]> {
    let cx = home.cx;
    let (earlier, mut args) = (home.instance_child(None), Vec::new());
    for (index, (param, slot)) in heads[0].iter().zip(slots).enumerate() {
        let default = || heads.iter().find_map(|head| Some((head, head.get(index)?.default?)));
        let arg = match slot {
            slot if param.pack => {
                let given = slot.unwrap_or_default();
                limits::PACK_LENGTH.check(given.len() as u64, span)?;
                let elements = given.into_iter().map(|one| convert(earlier, param, one, span));
                Arg::Pack(cx.slice(&elements.collect::<Result<Vec<_>>>()?))
            }
            Some(given) => convert(earlier, param, given[0], span)?,
            None if let Some((head, default)) = default() => {
                let given = argument(parameter_scope(home, head, &args, None), default)?;
                convert(earlier, param, given, span)?
            }
            None => bail!(
                span,
                "the template argument for `{}` is missing, and cannot be deduced",
                cx.spell(param.ident.id)
            ),
        };
        bind(earlier, param, arg);
        if let Some(constraint) = param.constraint {
            constraints::require(earlier, constraint, span)?;
        }
        args.push(arg);
    }
    Ok(cx.slice(&args))
}

fn convert<'a>(
    scope: &'a Scope<'a>,
    param: &TemplateParam<'a>,
    given: Given<'a>,
    span: Span,
) -> Result<Arg<'a>> {
    let cx = scope.cx;
    let wanted = match (param.kind, given) {
        (_, Given::Arg(arg)) if arg.is_dependent() => "known",
        (TemplateParamKind::Type, Given::Arg(Arg::Type(ty))) => {
            return Ok(Arg::Type(ty.unqualified().qualified(ty.quals)));
        }
        (TemplateParamKind::Type, _) => "a type",
        (TemplateParamKind::Template, Given::Arg(arg @ Arg::Template(_))) => return Ok(arg),
        (TemplateParamKind::Template, Given::Arg(Arg::Type(ty)))
            if let Some(instance) = ty.class().and_then(|class| class.instance) =>
        {
            return Ok(Arg::Template(instance.template));
        }
        (TemplateParamKind::Template, _) => "a template",
        (TemplateParamKind::Value(_), Given::Arg(Arg::Type(_) | Arg::Template(_))) => "a value",
        (TemplateParamKind::Value(ty), _) => {
            let operand = match given {
                Given::Value(operand) => operand,
                Given::Arg(arg) => expr::of_entity_at(scope, entity_of(scope, arg), span)?,
            };
            let ty = type_expr::resolve(scope, ty)?.decayed(cx);
            let ty = if ty.has_auto() { deduce::auto(cx, ty, operand)? } else { ty };
            return value_argument(scope, ty, operand);
        }
    };
    bail!(span, "the template argument for `{}` must be {wanted}", cx.spell(param.ident.id))
}

fn value_argument<'a>(scope: &'a Scope<'a>, ty: Type<'a>, operand: Operand<'a>) -> Result<Arg<'a>> {
    let (cx, span) = (scope.cx, operand.span());
    if ty.is_compound() {
        return Err(Error::unsupported(span, "a template argument of class type"));
    }
    if let Operand::Expr(value) = operand
        && ty.is_integral()
        && value.ty.representation().is_some_and(|from| from.is_float())
    {
        bail!(span, "a template argument of type `{ty}` cannot be a `{}`", value.ty);
    }
    let value = init::copy(cx, ty, operand)?;
    if let (Operand::Expr(given), Kind::Arithmetic(integer)) = (operand, ty.kind)
        && given.ty.is_integral()
        && integer != Arithmetic::Bool
        && let number = constant::integer(cx, given)?
        && !integer.is_float()
        && !integer.holds(number)
    {
        bail!(span, "{number} does not fit in a template parameter of type `{ty}`");
    }
    Ok(match ty.representation() {
        None if ty.value_type() == Some(cuda2wasm_ir::Type::Ptr)
            && let Some(object) = constant::address(cx, value)? =>
        {
            Arg::Address(ty, object)
        }
        _ => Arg::Number(ty, constant::number(cx, value)?),
    })
}

fn entity_of<'a>(scope: &'a Scope<'a>, arg: Arg<'a>) -> Entity<'a> {
    let (cx, build) = (scope.cx, Build::at(scope.cx, Span::default()));
    match arg {
        Arg::Type(ty) => Entity::Type(ty),
        Arg::Template(template) => Entity::Template(template),
        Arg::Number(ty, value) => Entity::Value(build.constant(ty, value)),
        Arg::Address(ty, object) => Entity::Value(build.address_constant(ty, object)),
        Arg::Pack([Arg::Expansion(element)]) => {
            Entity::OpenPack(cx.alloc(entity_of(scope, **element)))
        }
        Arg::Pack(elements) if elements.iter().any(|one| matches!(one, Arg::Expansion(_))) => {
            Entity::OpenPack(cx.alloc(Entity::Unknown(arg)))
        }
        Arg::Pack(elements) => Entity::Pack(
            cx.slice(&elements.iter().map(|&one| entity_of(scope, one)).collect::<Vec<_>>()),
        ),
        Arg::Param(_) | Arg::Opaque => Entity::Unknown(arg),
        Arg::Expansion(_) => Entity::Unknown(Arg::Opaque),
    }
}

fn bind<'a>(scope: &'a Scope<'a>, param: &TemplateParam<'a>, arg: Arg<'a>) {
    scope.bind_everywhere(param.ident.id, entity_of(scope, arg));
}

/// A scope in `parent` where `params` stand for `args`.
pub fn parameter_scope<'a>(
    parent: &'a Scope<'a>,
    params: &[TemplateParam<'a>],
    args: &[Arg<'a>],
    instance: Option<&'a Instance<'a>>,
) -> &'a Scope<'a> {
    let scope = parent.instance_child(instance);
    params.iter().zip(args).for_each(|(param, &arg)| bind(scope, param, arg));
    scope
}

/// A scope in `parent` where `params` stand for placeholders.
pub fn pattern_scope<'a>(parent: &'a Scope<'a>, params: &[TemplateParam<'a>]) -> &'a Scope<'a> {
    let (cx, scope) = (parent.cx, parent.pattern_child());
    for (index, param) in (0..).zip(params) {
        let arg = match param.kind {
            TemplateParamKind::Type => Arg::Type(Kind::Param(index).into()),
            _ => Arg::Param(index),
        };
        let pack = || Arg::Pack(cx.slice(&[Arg::Expansion(cx.alloc(arg))]));
        bind(scope, param, if param.pack { pack() } else { arg });
    }
    scope
}

/// The class, type, variable or function that a template gives for `args`.
pub fn instantiate<'a>(
    template: &'a Template<'a>,
    args: &'a [Arg<'a>],
    span: Span,
) -> Result<Entity<'a>> {
    let cx = template.home.cx;
    let lazy = *cx
        .instances
        .borrow_mut()
        .entry((template, args))
        .or_insert_with(|| cx.alloc(Lazy::default()));
    lazy.get(cx, template, span, || {
        let requester = cx.instantiating.get();
        let depth = requester.map_or(1, |requester| requester.depth + 1);
        limits::TEMPLATE_DEPTH.check(depth, span)?;
        limits::INSTANCES.check(cx.instances.borrow().len() as u64, span)?;
        let instance = cx.alloc(Instance { template, args, span, requester, depth });
        cx.within(Some(instance), || new_instance(instance))
    })
}

fn new_instance<'a>(instance: &'a Instance<'a>) -> Result<Entity<'a>> {
    let Instance { template, args, .. } = *instance;
    let (home, declaration, cx) = (template.home, template.declaration, template.home.cx);
    let scope = || parameter_scope(home, template.params(), args, Some(instance));
    let Some(declarator) = template.declarator() else {
        let spec = class::class_spec(declaration);
        let class = Class::new(home, cx.spell(template.id), template.span);
        return Ok(Entity::Type(
            cx.alloc(Class { spec, instance: Some(instance), ..class }).into(),
        ));
    };
    if template.is_alias() {
        return type_expr::resolve(scope(), declarator.ty).map(Entity::Type);
    }
    if template.prototype().is_some() {
        let function =
            function::declare(home, scope(), declaration.keywords, declarator, Some(instance))?;
        return Ok(Entity::Functions(cx.slice(&[Overload::Function(function)])));
    }
    let Chosen { scope, declaration, .. } = choose(instance)?;
    let declarator = declaration.declarators.first().ok_or_else(|| {
        Error::new(instance.span, format!("the variable `{instance}` is specialised as a class"))
    })?;
    variable::declare(scope, declaration.keywords, declarator).map(Entity::Variable)
}

/// The declaration that defines an instance of a class or variable template.
pub struct Chosen<'a> {
    /// Binds the declaration's own template parameters.
    pub scope: &'a Scope<'a>,
    pub declaration: &'a Declaration<'a>,
    /// A specialisation's arguments.
    pub pattern: Option<&'a [Arg<'a>]>,
    params: &'a [TemplateParam<'a>],
}

/// The most specialised declaration that matches `instance`.
pub fn choose<'a>(instance: &'a Instance<'a>) -> Result<Chosen<'a>> {
    let template = instance.template;
    let mut matching = Vec::new();
    for other in out_of_line::additions(template.home, template.id)? {
        let Some(params) = other.head else { continue };
        let Some(syntax) = other.name.last.args else { continue };
        let spelled = template.home.cx.specialized_for.borrow().get(other.binding).copied();
        if spelled.is_some_and(|args| args != instance.args) {
            continue;
        }
        if params.is_empty()
            && let Some(args) = recover(spell(template, other.scope, syntax, instance.span))?
        {
            template.home.cx.specialized_for.borrow_mut().insert(other.binding, args);
        }
        if let Some((scope, pattern)) = matches(instance, other.scope, params, syntax)? {
            let chosen =
                Chosen { scope, declaration: other.declaration, pattern: Some(pattern), params };
            matching.push((other.binding, chosen));
        }
    }
    let is_at_least = |one: &Chosen<'a>, other: &Chosen<'a>| {
        let (mut special, general) =
            (one.pattern.unwrap_or_default().to_vec(), other.pattern.unwrap_or_default());
        // What a specialisation leaves to defaults is the same as in the instance.
        if !matches!(special.last(), Some(Arg::Expansion(_))) {
            special.extend(Arg::flatten(instance.args).into_iter().skip(special.len()));
        }
        one.params.is_empty()
            || !other.params.is_empty()
                && deduce::arguments(template.home.cx, other.params, general, &special).is_some()
    };
    // Of equal ones, a definition comes before a mere declaration, and the user's before ours.
    matching.order_by_key(|(binding, one)| {
        (
            !binding.declared.defined,
            binding.is_library(),
            !one.params.iter().any(|param| param.constraint.is_some()),
        )
    });
    let best = matching
        .iter()
        .position(|(_, one)| matching.iter().all(|(_, other)| is_at_least(one, other)));
    match best {
        Some(best) => Ok(matching.swap_remove(best).1),
        None if matching.is_empty() => {
            let (params, declaration) = (template.params(), template.declaration);
            let scope = parameter_scope(template.home, params, instance.args, Some(instance));
            Ok(Chosen { scope, declaration, pattern: None, params })
        }
        None => {
            let error =
                Error::new(instance.span, format!("no one specialisation fits `{instance}` best"));
            Err(matching
                .iter()
                .fold(error.fatal(), |error, (one, _)| error.note(one.span(), "this one fits")))
        }
    }
}

/// The arguments for `template` that `syntax` spells in `scope`.
fn spell<'a>(
    template: &'a Template<'a>,
    scope: &'a Scope<'a>,
    syntax: &[TemplateArg<'a>],
    span: Span,
) -> Result<&'a [Arg<'a>]> {
    complete(template, distribute(template, &arguments(scope, syntax)?, span)?, span)
}

/// If `syntax`, in terms of `params`, can spell the arguments of `instance`: a scope in `parent`
/// that binds them so, and `syntax` as a pattern.
pub fn matches<'a>(
    instance: &'a Instance<'a>,
    parent: &'a Scope<'a>,
    params: &'a [TemplateParam<'a>],
    syntax: &[TemplateArg<'a>],
) -> Result<Option<(&'a Scope<'a>, &'a [Arg<'a>])>> {
    let (cx, span) = (parent.cx, instance.span);
    let patterns = arguments(pattern_scope(parent, params), syntax)?;
    let pattern: Vec<_> =
        patterns.iter().map(|one| one.as_pattern(parent)).collect::<Result<_>>()?;
    let Some(slots) = deduce::arguments(cx, params, &pattern, &Arg::flatten(instance.args)) else {
        return Ok(None);
    };
    let substitute = || {
        let args = complete_head(parent, &[params], slots, span)?;
        let scope = parameter_scope(parent, params, args, Some(instance));
        Ok((spell(instance.template, scope, syntax, span)? == instance.args).then_some(scope))
    };
    Ok(recover(substitute())?.flatten().map(|scope| (scope, cx.slice(&pattern))))
}
