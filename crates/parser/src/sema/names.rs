//! Whole names, with qualifiers and template arguments, to entities.

use cuda2wasm_ir::Span;

use super::entity::{Class, Entity, require_supported};
use super::lookup::{self, Filter, Found};
use super::scope::{Binding, Scope};
use super::types::{Kind, Type};
use super::{class, declare, expr, special, template};
use crate::error::{Error, Result, bail, nearest};
use crate::preprocess::{Punct, Symbol};
use crate::syntax::ast::{Access, Id, Ident, Name, Root, Segment};
use crate::syntax::index::Role;
use crate::syntax::{NameKind, Oracle};

/// What `name` stands for. The template arguments of a function's name are left to its caller.
pub fn entity<'a>(scope: &'a Scope<'a>, name: &Name<'a>) -> Result<Entity<'a>> {
    let owner = qualifier(scope, name)?;
    let entity = segment(scope, owner, name.last.ident, Filter::Any)?;
    with_arguments(scope, entity, &name.last)
}

pub fn namespace<'a>(scope: &'a Scope<'a>, name: &Name<'a>) -> Result<&'a Scope<'a>> {
    match segment(scope, qualifier(scope, name)?, name.last.ident, Filter::Qualifier)? {
        Entity::Namespace(namespace) => Ok(namespace),
        _ => bail!(name.span, "`{}` is not a namespace", scope.cx.spell(name.last.ident.id)),
    }
}

/// The scope that holds the enumerators of the enum `name`.
pub fn enumerators<'a>(scope: &'a Scope<'a>, name: &Name<'a>) -> Result<&'a Scope<'a>> {
    match entity(scope, name)? {
        Entity::Type(Type { kind: Kind::Enum(enumeration), .. }) => Ok(enumeration.scope),
        _ => bail!(name.span, "`{}` is not an enum", scope.cx.spell(name.last.ident.id)),
    }
}

/// The scope that the qualifiers of `name` lead to, if it has any.
pub fn qualifier<'a>(scope: &'a Scope<'a>, name: &Name<'a>) -> Result<Option<&'a Scope<'a>>> {
    let start = match name.root {
        Root::Here => None,
        Root::Global => Some(scope.root()),
        Root::Decltype(operand) => {
            let ty = expr::declared_type(scope, operand)?.without_reference();
            Some(members_of(Entity::Type(ty), operand.span)?)
        }
    };
    name.qualifiers.iter().try_fold(start, |owner, part| {
        let entity = segment(scope, owner, part.ident, Filter::Qualifier)?;
        members_of(with_arguments(scope, entity, part)?, part.ident.span).map(Some)
    })
}

fn members_of<'a>(entity: Entity<'a>, span: Span) -> Result<&'a Scope<'a>> {
    match entity {
        Entity::Namespace(namespace) => Ok(namespace),
        Entity::Type(ty) => match ty.kind {
            Kind::Class(Class { spec: Some(spec), .. })
                if let Err(error) = require_supported(spec.attributes, span) =>
            {
                Err(error)
            }
            Kind::Class(class) => Ok(class::complete(class, span)?.scope),
            Kind::Enum(enumeration) => Ok(enumeration.scope),
            _ => bail!(span, "`{ty}` has no members"),
        },
        Entity::Template(template) => bail!(span, "`{template}` needs template arguments"),
        _ => bail!(span, "only a class, namespace or enum can stand before `::`"),
    }
}

/// The declarations that `ident` finds in `owner`, or else from `scope` outward.
pub fn find<'a>(
    scope: &'a Scope<'a>,
    owner: Option<&'a Scope<'a>>,
    ident: Ident,
    filter: Filter,
) -> Result<Found<'a>> {
    match owner {
        Some(owner) => lookup::qualified(owner, ident, filter),
        None => lookup::unqualified(scope, ident, filter),
    }
}

/// What one segment of a name stands for, apart from its template arguments.
pub fn segment<'a>(
    scope: &'a Scope<'a>,
    owner: Option<&'a Scope<'a>>,
    ident: Ident,
    filter: Filter,
) -> Result<Entity<'a>> {
    if ident.id == Id::Operator(Punct::Eq)
        && let Some(class) = owner.unwrap_or(scope).chain().find_map(Scope::class)
    {
        return special::assignments(class).map(Entity::Functions);
    }
    let found = find(scope, owner, ident, filter)?;
    if filter == Filter::Any && !found.is_empty() && !scope.cx.is_request(ident.pos) {
        require_accessible(scope, &found, ident)?;
    }
    lookup::meaning(found, ident)?.ok_or_else(|| undeclared(scope, owner, ident))
}

pub fn with_arguments<'a>(
    scope: &'a Scope<'a>,
    entity: Entity<'a>,
    segment: &Segment<'a>,
) -> Result<Entity<'a>> {
    match (entity, segment.args) {
        (Entity::Functions(_), _) | (_, None) => Ok(entity),
        (_, Some(args)) => {
            template::apply(entity, &template::arguments(scope, args)?, scope, segment.ident)
        }
    }
}

/// A class with any friend lets everyone in.
fn require_accessible<'a>(scope: &'a Scope<'a>, found: &Found<'a>, ident: Ident) -> Result<()> {
    let access = found.iter().map(|binding| binding.access()).min().unwrap_or(Access::Public);
    let Some(owner) = found[0].scope.class().filter(|_| access != Access::Public) else {
        return Ok(());
    };
    let mut allowed = class::complete(owner, ident.span)?.has_friends;
    for inside in scope.chain().filter_map(Scope::class) {
        allowed = allowed
            || inside == owner
            || access == Access::Protected && class::distance(inside, owner)?.is_some();
    }
    if allowed {
        return Ok(());
    }
    let adjective = if access == Access::Private { "private" } else { "protected" };
    let message = format!("`{}` is a {adjective} member of `{owner}`", scope.cx.spell(ident.id));
    Err(Error::new(ident.span, message).note(found[0].span(), "it is declared here"))
}

pub fn undeclared<'a>(scope: &'a Scope<'a>, owner: Option<&'a Scope<'a>>, ident: Ident) -> Error {
    let cx = scope.cx;
    let name = cx.spell(ident.id);
    let message = match owner.filter(|owner| owner.parent.is_some()) {
        Some(owner) => format!("`{owner}` has no member named `{name}`"),
        None if ident.id == Id::This => "`this` exists only in a member function".into(),
        None => format!("`{name}` is not declared"),
    };
    let is_member = owner.is_some_and(|owner| !owner.is_namespace());
    let mut error = if is_member {
        Error::new(ident.span, message)
    } else {
        Error::undeclared(ident.span, message)
    };
    if scope.is_pattern || scope.is_host || !matches!(ident.id, Id::Plain(_)) {
        return error;
    }
    let searched: Vec<_> = owner.map_or_else(|| scope.chain().collect(), |owner| vec![owner]);
    if let Some(later) = searched.iter().flat_map(|scope| scope.named(ident.id)).last() {
        return error
            .note(later.span(), "it is declared only here")
            .help("declare it before its use");
    }
    let ids = searched.iter().flat_map(|scope| scope.bindings()).map(|binding| binding.declared.id);
    let known = ids.filter(|id| matches!(id, Id::Plain(_))).map(|id| cx.spell(id));
    if let Some(near) = nearest(name, known) {
        error = error.help(format!("did you mean `{near}`?"));
    }
    let skipped: Vec<_> = cx.unit.skipped_headers.iter().map(|(header, _)| &**header).collect();
    if !skipped.is_empty() && owner.is_none_or(Scope::is_namespace) {
        let headers = skipped.join(", ");
        error = error.note(Span::default(), format!("these host headers were not read: {headers}"));
    }
    error
}

/// Answers the parser's questions by looking names up from a scope.
pub struct Names<'a>(pub &'a Scope<'a>);

impl<'a> Oracle<'a> for Names<'a> {
    fn kind_of(&self, name: &Name<'a>) -> NameKind {
        let found = qualifier(self.0, name)
            .and_then(|owner| find(self.0, owner, name.last.ident, Filter::Any));
        let mut found = match found {
            Err(error) if error.is_cycle() => return NameKind::Unknown,
            found => found.unwrap_or_default(),
        };
        lookup::drop_hidden(&mut found);
        let kinds = found.iter().map(|binding| kind_of_binding(binding));
        kinds.min_by_key(|&kind| kind != NameKind::Template).unwrap_or(NameKind::Undeclared)
    }

    fn names_a_template(&self, name: Symbol) -> bool {
        self.0.cx.names_a_template(name)
    }
}

/// The index tells most kinds without anything being parsed.
fn kind_of_binding<'a>(binding: &'a Binding<'a>) -> NameKind {
    match binding.role() {
        role if role == Role::Using || binding.entry.is_none() => {
            declare::entity(binding).map_or(NameKind::Unknown, kind_of_entity)
        }
        Role::Tag | Role::Alias => NameKind::Type,
        Role::Concept => NameKind::Concept,
        _ if binding.is_template() => NameKind::Template,
        _ => NameKind::Value,
    }
}

fn kind_of_entity(entity: Entity) -> NameKind {
    match entity {
        Entity::Type(_) => NameKind::Type,
        Entity::Template(template) if template.makes_types() => NameKind::Type,
        Entity::Template(_) => NameKind::Template,
        Entity::Functions(overloads) if overloads.iter().any(|one| one.function().is_none()) => {
            NameKind::Template
        }
        Entity::Pack(elements) => {
            elements.first().copied().map_or(NameKind::Unknown, kind_of_entity)
        }
        Entity::OpenPack(&element) => kind_of_entity(element),
        _ => NameKind::Value,
    }
}
