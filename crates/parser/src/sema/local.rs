//! Declarations in a block, and the statements that bring their variables to life.

use cuda2wasm_ir::Span;

use super::build::Build;
use super::context::Lazy;
use super::entity::{Class, Entity, Field, Storage, Variable};
use super::expr::Operand;
use super::lookup::Filter;
use super::scope::{Binding, Scope, ScopeKind};
use super::tree::{Expr, ExprKind, Stmt};
use super::types::{Arg, Kind, Length, RefKind, Type};
use super::{
    builtins, call, class, constant, declare, deduce, expr, init, layout, member, names, special,
    type_expr, variable, virtuals,
};
use crate::error::{Error, Result, bail, recover};
use crate::syntax::ast::{self, Decl, Declaration, Declarator, Id, Ident, Init, Name, TypeKind};
use crate::syntax::index::{Declared, Role};

pub fn declare<'a>(scope: &'a Scope<'a>, decl: Decl<'a>) -> Result<Vec<Stmt<'a>>> {
    match decl {
        Decl::Simple(declaration) => return simple(scope, declaration),
        Decl::StaticAssert(condition, message) => {
            declare::static_assert(scope, condition, message)?
        }
        Decl::Using(name, pack) => {
            bind_or_poison(scope, name.last.ident, declare::using(scope, name, pack))
        }
        Decl::NamespaceAlias(ident, name) => {
            bind_or_poison(scope, ident, names::namespace(scope, name).map(Entity::Namespace))
        }
        Decl::UsingEnum(name) => {
            for binding in names::enumerators(scope, name)?.bindings() {
                let ident = Ident { id: binding.declared.id, ..name.last.ident };
                bind_new(scope, ident, declare::entity(binding)?)?;
            }
        }
        // As outside functions, a namespace from a header that was skipped has nothing to add.
        Decl::UsingNamespace(name) => {
            if let Ok(target) = names::namespace(scope, name) {
                scope.use_namespace(target, name.last.ident.pos, false);
            }
        }
    }
    Ok(Vec::new())
}

/// Declares a name. If its declaration is at fault, each use of it gives that same error.
fn bind_or_poison<'a>(scope: &'a Scope<'a>, ident: Ident, entity: Result<Entity<'a>>) {
    match entity {
        Ok(entity) => scope.bind(ident, entity),
        Err(error) => {
            let binding = scope.declare(Declared::new(ident.id, ident.pos, Role::Alias), None);
            binding.entity.fail(scope.cx, error.fatal());
        }
    }
}

fn simple<'a>(scope: &'a Scope<'a>, declaration: &'a Declaration<'a>) -> Result<Vec<Stmt<'a>>> {
    let mut statements = tags(scope, declaration)?;
    for (index, declarator) in declaration.declarators.iter().enumerate() {
        let added = one(scope, declaration, declarator).inspect_err(|error| {
            let rest = declaration.declarators[index..].iter();
            for &ident in rest.flat_map(|one| one.bindings.iter().chain([&one.name.last.ident])) {
                if scope.named(ident.id).next().is_none() {
                    bind_or_poison(scope, ident, Err(error.clone()));
                }
            }
        });
        statements.extend(added?);
    }
    Ok(statements)
}

/// Declares the class or enum that a declaration defines.
fn tags<'a>(scope: &'a Scope<'a>, declaration: &'a Declaration<'a>) -> Result<Vec<Stmt<'a>>> {
    let ident = match declaration.base.kind {
        TypeKind::Class(ast::ClassSpec { name, body: Some(_), .. })
        | TypeKind::Enum(ast::EnumSpec { name, enumerators: Some(_), .. }) => name.last.ident,
        _ => return Ok(Vec::new()),
    };
    let ty = type_expr::define(scope, declaration.base)?;
    if let Kind::Enum(enumeration) = ty.kind {
        for binding in enumeration.scope.bindings().filter(|_| !enumeration.scoped) {
            let ident =
                Ident { id: binding.declared.id, pos: binding.declared.pos, span: binding.span() };
            bind_new(scope, ident, declare::entity(binding)?)?;
        }
    }
    if ident.id != Id::Anonymous {
        if let Some(older) = scope.named(ident.id).find(|older| older.role() == Role::Tag) {
            return Err(declare::redefined(ty, ident.span, older.span()));
        }
        scope.bind_as(Role::Tag, ident, Entity::Type(ty));
    } else if declaration.declarators.is_empty() && ty.class().is_some() {
        let unnamed =
            scope.cx.alloc(Declarator::new(scope.cx.alloc(Name::simple(ident)), declaration.base));
        let variable = variable::declare(scope, declaration.keywords, unnamed)?;
        let b = Build::at(scope.cx, ident.span);
        expose_members(scope, b, b.storage(variable), ident)?;
        return bring_to_life(variable);
    }
    Ok(Vec::new())
}

/// Declares the members of an anonymous union as names of the block.
fn expose_members<'a>(
    scope: &'a Scope<'a>,
    b: Build<'a>,
    object: &'a Expr<'a>,
    at: Ident,
) -> Result<()> {
    for &field in object.ty.class().map(class::fields).transpose()?.unwrap_or_default() {
        let member = member::field(b, object, field)?;
        match field.id {
            Id::Anonymous => expose_members(scope, b, member, at)?,
            id => bind_new(scope, Ident { id, ..at }, Entity::Value(member))?,
        }
    }
    Ok(())
}

fn bind_new<'a>(scope: &'a Scope<'a>, ident: Ident, entity: Entity<'a>) -> Result<()> {
    let clashes = |older: &&Binding<'a>| match (older.entity.known(), entity) {
        (Some(Entity::Type(older)), Entity::Type(ty)) if older == ty => false,
        (Some(Entity::Functions(_)), Entity::Functions(_)) => false,
        (Some(Entity::Variable(older)), Entity::Variable(_))
            if older.storage == Storage::DynamicShared =>
        {
            false
        }
        _ => older.role() != Role::Tag && ident.id != Id::Anonymous,
    };
    let heads = scope.chain().skip(1).take_while(|outer| matches!(outer.kind, ScopeKind::Head));
    if let Some(older) =
        [scope].into_iter().chain(heads).flat_map(|one| one.named(ident.id)).find(clashes)
    {
        return Err(declare::redefined(scope.cx.spell(ident.id), ident.span, older.span()));
    }
    if !matches!(entity, Entity::Variable(_))
        || scope.named(ident.id).all(|older| older.role() == Role::Tag)
    {
        scope.bind(ident, entity);
    }
    Ok(())
}

fn one<'a>(
    scope: &'a Scope<'a>,
    declaration: &'a Declaration<'a>,
    declarator: &'a Declarator<'a>,
) -> Result<Vec<Stmt<'a>>> {
    let ident = declarator.name.last.ident;
    let mut entity = declare::declarator(scope, declaration, declarator)?;
    if let Entity::Variable(Variable {
        syntax: None,
        storage: Storage::Device | Storage::Constant,
        ..
    }) = entity
    {
        entity =
            names::entity(scope.namespace(), &Name::simple(Ident { pos: ast::Pos::MAX, ..ident }))?;
        return bind_new(scope, ident, entity).map(|()| Vec::new());
    }
    bind_new(scope, ident, entity)?;
    let Entity::Variable(variable) = entity else { return Ok(Vec::new()) };
    let mut statements = bring_to_life(variable)?;
    if !declarator.bindings.is_empty() {
        decompose(scope, variable, declarator.bindings, &mut statements)?;
    }
    Ok(statements)
}

fn bring_to_life<'a>(variable: &'a Variable<'a>) -> Result<Vec<Stmt<'a>>> {
    let (b, ty, name) = (Build::at(variable.home.cx, variable.span), variable.ty, variable.name);
    if variable.storage != Storage::Automatic {
        layout::of_storage(ty, b.span)?;
        return Ok(Vec::new());
    }
    let value = variable::initializer(variable)?.expect("an automatic variable is defined");
    let (place, mut statements) = (b.storage(variable), vec![Stmt::Declare(variable)]);
    if let Some(pure) = ty.innermost().0.class().map_or(Ok(None), virtuals::pure_function)? {
        bail!(b.span, "`{name}` cannot be made, since `{pure}` is pure virtual");
    }
    let known = constant::known_value(place)?.map(|known| b.constant(ty.unqualified(), known));
    let initialization = b.initialize(place, known.unwrap_or(value));
    if initialization.is_none() && ty.quals.constant && ty.innermost().0.class().is_none() {
        bail!(b.span, "`{name}` is `const`, so it needs an initialiser");
    }
    if variable.is_constexpr {
        constant::initial_value(variable)?;
    }
    // A table of constants is made once for the module, not by every thread.
    if ty.element().is_some() && constant::of_variable(variable)?.is_some() {
        return Ok(Vec::new());
    }
    statements.extend(initialization.map(Stmt::Expr));
    extend_lifetimes(value, &mut statements);
    statements.extend(special::destroy(b, place)?.map(Stmt::Defer));
    Ok(statements)
}

/// Takes over the destruction of the temporaries that the references in a variable's first `value`
/// are bound to.
fn extend_lifetimes<'a>(value: &'a Expr<'a>, statements: &mut Vec<Stmt<'a>>) {
    match value.kind {
        _ if value.ty.is_reference() => statements.extend(extend_lifetime(value).map(Stmt::Defer)),
        ExprKind::Build(_, effects) => {
            for effect in effects {
                if let ExprKind::Store(_, part) = effect.kind {
                    extend_lifetimes(part, statements);
                }
            }
        }
        _ => {}
    }
}

fn extend_lifetime<'a>(bound: &'a Expr<'a>) -> Option<&'a Expr<'a>> {
    match bound.kind {
        ExprKind::Same(inner) | ExprKind::Member(inner, _) => extend_lifetime(inner),
        ExprKind::Temporary(temporary) => temporary.cleanup.take(),
        _ => None,
    }
}

/// Binds each of `names` to an element or field of `variable`.
fn decompose<'a>(
    scope: &'a Scope<'a>,
    variable: &'a Variable<'a>,
    names: &[Ident],
    statements: &mut Vec<Stmt<'a>>,
) -> Result<()> {
    let b = Build::at(scope.cx, variable.span);
    let object = b.follow(b.storage(variable));
    let mut parts = Vec::new();
    match object.ty.kind {
        Kind::Array(_, Length::Known(length)) if length == names.len() as u64 => {
            for index in 0..length {
                parts.push(b.element(object, b.integer(Type::SIZE, index.into()))?);
            }
        }
        Kind::Class(_) if let Some(length) = tuple_size(scope, object.ty, b.span)? => {
            for index in 0..length.min(names.len() as i128 + 1) {
                let any = Type::from(Kind::Auto).reference(b.cx, RefKind::Rvalue);
                parts.push(hidden(
                    scope,
                    any,
                    tuple_element(scope, b, object, index)?.into(),
                    b.span,
                    statements,
                )?);
            }
        }
        Kind::Class(class) => {
            for &field in split_fields(class)? {
                parts.push(member::field(b, object, field)?);
            }
        }
        _ => {}
    }
    if parts.len() != names.len() {
        return Err(Error::new(
            names[0].span,
            format!("`{}` cannot be split into {} names", object.ty, names.len()),
        ));
    }
    names
        .iter()
        .zip(parts)
        .try_for_each(|(&ident, part)| bind_new(scope, ident, Entity::Value(part)))
}

/// The fields of a class, or of the base that has them all.
fn split_fields<'a>(class: &'a Class<'a>) -> Result<&'a [&'a Field<'a>]> {
    let mut fields = class::fields(class)?;
    for base in class::bases(class)? {
        if fields.is_empty() {
            fields = split_fields(base.class)?;
        }
    }
    Ok(fields)
}

/// `std::tuple_size<T>::value`, if `T` has one.
fn tuple_size<'a>(scope: &'a Scope<'a>, ty: Type<'a>, span: Span) -> Result<Option<i128>> {
    let size =
        recover(builtins::standard(scope, "tuple_size", &[Arg::Type(ty.unqualified())], span))?;
    let definition = size.and_then(Type::class).map(class::definition).transpose()?.flatten();
    let Some((definition, name)) = definition.zip(builtins::name(scope, "value", span)) else {
        return Ok(None);
    };
    let value = names::segment(scope, Some(definition.scope), name.last.ident, Filter::Any)?;
    constant::integer(scope.cx, expr::of_entity_at(scope, value, span)?.expr()?).map(Some)
}

/// `object.get<index>()`, or else `get<index>(object)`.
fn tuple_element<'a>(
    scope: &'a Scope<'a>,
    b: Build<'a>,
    object: &'a Expr<'a>,
    index: i128,
) -> Result<&'a Expr<'a>> {
    let Some(&(mut get)) = builtins::name(scope, "get", b.span) else {
        bail!(b.span, "`{}` has no `get`", object.ty)
    };
    let inner = scope.child(ScopeKind::Block);
    get.last.args =
        Some(b.cx.slice(&[ast::TemplateArg::Expr(quote(inner, b.integer(Type::SIZE, index)))]));
    call::member_or_free(inner, b, b.cx.alloc(get), object)
}

/// Syntax that stands for `value` in `scope`.
fn quote<'a>(scope: &'a Scope<'a>, value: &'a Expr<'a>) -> &'a ast::Expr<'a> {
    let (cx, ident) = (
        scope.cx,
        Ident {
            id: Id::Invented(ast::Pos::MAX - scope.cx.serial()),
            pos: ast::Pos::MAX,
            span: value.span,
        },
    );
    scope.bind_everywhere(ident.id, Entity::Value(value));
    cx.alloc(ast::Expr {
        kind: ast::ExprKind::Name(cx.alloc(Name::simple(ident))),
        pos: ident.pos,
        span: ident.span,
    })
}

/// Declares the one variable of `declaration` with `value` as its initialiser.
pub fn declare_as<'a>(
    scope: &'a Scope<'a>,
    declaration: &'a Declaration<'a>,
    value: &'a Expr<'a>,
) -> Result<Vec<Stmt<'a>>> {
    let init = Init::Copy(quote(scope, value));
    one(scope, declaration, scope.cx.alloc(Declarator { init, ..declaration.declarators[0] }))
}

/// Adds a variable with no name, whose type has `auto` in it, and gives what it stands for.
pub fn hidden<'a>(
    scope: &'a Scope<'a>,
    ty: Type<'a>,
    value: Operand<'a>,
    span: Span,
    statements: &mut Vec<Stmt<'a>>,
) -> Result<&'a Expr<'a>> {
    let (cx, b) = (scope.cx, Build::at(scope.cx, span));
    let ty = if ty.has_auto() { deduce::auto(cx, ty, value)? } else { ty };
    let initializer = Lazy::ready(Some(init::copy(cx, ty, value)?));
    let variable = cx.alloc(Variable { initializer, ..Variable::automatic(scope, "", ty, span) });
    statements.extend(bring_to_life(variable)?);
    Ok(b.follow(b.storage(variable)))
}
