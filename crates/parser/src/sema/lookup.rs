//! Name lookup: which declarations a name finds from a place, and what they mean together.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::entity::{Class, Entity, Overload};
use super::scope::{Binding, Directive, Scope, ScopeKind};
use super::subobjects::Subobject;
use super::types::{Arg, Kind, Type};
use super::{class, declare, names};
use crate::error::{Error, Result};
use crate::preprocess::Keyword;
use crate::syntax::ast::{Decl, Id, Ident, Pos};
use crate::syntax::index::Role;

pub type Found<'a> = SmallVec<[&'a Binding<'a>; 4]>;
type Namespaces<'a> = SmallVec<[&'a Scope<'a>; 4]>;

/// Which declarations a lookup considers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Filter {
    Any,
    /// Before `::`, only types and namespaces.
    Qualifier,
    /// After `struct`, `union`, `class` or `enum`.
    Tag,
    /// For an operator, whose overloads in a class do not hide those outside it.
    NonMember,
}

impl Filter {
    fn admits(self, binding: &Binding) -> bool {
        !binding.has(Keyword::Friend)
            && match self {
                Self::Any => true,
                Self::NonMember => binding.scope.class().is_none(),
                Self::Qualifier => !matches!(
                    binding.role(),
                    Role::Variable | Role::Function | Role::Enumerator | Role::Concept
                ),
                Self::Tag => binding.role() == Role::Tag,
            }
    }
}

/// The declarations in `scope` itself that come before the name.
fn own<'a>(scope: &'a Scope<'a>, ident: Ident, filter: Filter) -> Found<'a> {
    // `struct S` may be a class's first mention, so it also finds a definition further on.
    let is_visible = |binding: &Binding| {
        binding.declared.pos < ident.pos || (filter == Filter::Tag && scope.is_namespace())
    };
    let mut found: Found = scope.named(ident.id).filter(|binding| is_visible(binding)).collect();
    for directive in scope.directives().filter(|it| it.is_of_enum() && it.pos < ident.pos) {
        found.extend(target_of(scope, directive).and_then(|it| it.named(ident.id).next()));
    }
    found.retain(|binding| filter.admits(binding));
    found
}

pub fn unqualified<'a>(start: &'a Scope<'a>, ident: Ident, filter: Filter) -> Result<Found<'a>> {
    let mut nominated = Namespaces::new();
    // From inside a function, all the members of a class around it are visible.
    let mut member = ident;
    for scope in start.chain() {
        let mut found = match scope.kind {
            ScopeKind::Class(class) => members(class, member, filter, false)?,
            _ => own(scope, ident, filter),
        };
        if let ScopeKind::Function(_) = scope.kind {
            member.pos = Pos::MAX;
        }
        nominate(scope, ident.pos, false, &mut nominated);
        // A namespace's names act as if declared in the one that holds both it and the directive.
        for other in nominated.iter().filter(|other| other.chain().any(|outer| outer == scope)) {
            found.extend(own(other, ident, filter));
        }
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Ok(Found::new())
}

/// Looks for a member of a namespace, class or enum.
pub fn qualified<'a>(scope: &'a Scope<'a>, ident: Ident, filter: Filter) -> Result<Found<'a>> {
    if let Some(class) = scope.class() {
        return members(class, Ident { pos: Pos::MAX, ..ident }, filter, true);
    }
    let mut found = own(scope, ident, filter);
    for only_inline in [true, false] {
        let mut nominated = Namespaces::new();
        nominate(scope, ident.pos, only_inline, &mut nominated);
        found.extend(nominated.iter().flat_map(|other| own(other, ident, filter)));
        if !found.is_empty() {
            break;
        }
    }
    Ok(found)
}

/// Adds the namespaces that directives in `scope` before `pos` lead to, directly or not.
fn nominate<'a>(scope: &'a Scope<'a>, pos: Pos, only_inline: bool, into: &mut Namespaces<'a>) {
    let applies = |directive: &&Directive| {
        directive.pos < pos && (directive.is_inline || !only_inline) && !directive.is_of_enum()
    };
    for target in
        scope.directives().filter(applies).filter_map(|directive| target_of(scope, directive))
    {
        if !into.contains(&target) {
            into.push(target);
            nominate(target, pos, only_inline, into);
        }
    }
}

fn target_of<'a>(scope: &'a Scope<'a>, directive: &Directive<'a>) -> Option<&'a Scope<'a>> {
    let resolve = || {
        Ok(match directive.entry.map(declare::syntax) {
            Some(Ok(Decl::UsingNamespace(name))) => names::namespace(scope, name).ok(),
            Some(Ok(Decl::UsingEnum(name))) => names::enumerators(scope, name).ok(),
            _ => None,
        })
    };
    directive.target.get(scope.cx, &"using", scope.cx.span_at(directive.pos), resolve).ok()?
}

/// Unqualified lookup leaves out the bases that depend on a template's parameters.
fn members<'a>(
    class: &'a Class<'a>,
    ident: Ident,
    filter: Filter,
    in_dependent_bases: bool,
) -> Result<Found<'a>> {
    let definition = class::complete(class, ident.span)?;
    let mut found = own(definition.scope, ident, filter);
    if !found.is_empty() || ident.id == Id::Constructor {
        return Ok(found);
    }
    let anywhere = Ident { pos: Pos::MAX, ..ident };
    for inner in class::anonymous_members(class)? {
        found.extend(members(inner, anywhere, filter, false)?);
    }
    if !found.is_empty() {
        return Ok(found);
    }
    for base in class::bases(class)?.iter().filter(|base| in_dependent_bases || !base.is_dependent)
    {
        let inherited = members(base.class, anywhere, filter, true)?;
        let Some((&one, &other)) = found.first().zip(inherited.first()) else {
            found.extend(inherited);
            continue;
        };
        if dominates(other, one)? {
            found = inherited;
        } else if !(found.contains(&other)
            || is_same_injected_name(one, other)
            || dominates(one, other)?)
        {
            return Err(ambiguous(ident, one, other));
        }
    }
    Ok(found)
}

/// Whether the member `one` hides `other` along every path, as that is in a virtual base.
fn dominates<'a>(one: &Binding<'a>, other: &Binding<'a>) -> Result<bool> {
    let Some((derived, base)) = one.scope.class().zip(other.scope.class()) else {
        return Ok(false);
    };
    let parts = Subobject::whole(derived).all()?;
    Ok(parts.iter().any(|part| part.class == base && part.within.is_some()))
}

/// Whether both are the name that instances of one class template have for themselves.
fn is_same_injected_name(one: &Binding, other: &Binding) -> bool {
    one.entry.is_none() && one.role() == Role::Tag && one.declared.pos == other.declared.pos
}

fn ambiguous(ident: Ident, one: &Binding, other: &Binding) -> Error {
    Error::new(ident.span, format!("`{}` is ambiguous", one.scope.cx.spell(ident.id)))
        .note(one.span(), "it could be this")
        .note(other.span(), "or this")
        .help("qualify the name")
}

/// Drops the declarations that others among `found` hide. The user's own type or variable hides
/// whatever the bundled headers give that name, which nvcc's might not have declared.
pub fn drop_hidden(found: &mut Found) {
    if found.len() < 2 {
        return;
    }
    let is_function = |binding: &Binding| matches!(binding.role(), Role::Function | Role::Using);
    if found.iter().any(|binding| !is_function(binding) && !binding.is_library()) {
        found.retain(|binding| !binding.is_library());
    } else if found.iter().any(|binding| binding.role() == Role::Function && !binding.is_library())
    {
        found.retain(|binding| is_function(binding));
    }
    if found.iter().any(|binding| binding.role() != Role::Tag) {
        found.retain(|binding| binding.role() != Role::Tag);
    }
}

/// The one entity, or set of overloads, that the declarations in `found` declare.
pub fn meaning<'a>(mut found: Found<'a>, ident: Ident) -> Result<Option<Entity<'a>>> {
    drop_hidden(&mut found);
    if let [only] = *found
        && !only.is_host_function()
    {
        return declare::entity(only).map(Some);
    }
    let (mut overloads, mut other, mut unreadable) = (Vec::new(), None, None);
    for &binding in &found {
        match (declare::entity(binding), other) {
            (Ok(Entity::Functions(functions)), _) => overloads.extend(functions),
            (Ok(entity), None) => other = Some((binding, entity)),
            (Ok(entity), Some((_, first))) if is_same(entity, first) => {}
            (Ok(_), Some((newer, _))) if newer.scope == binding.scope => {
                return Err(declare::redefinition(newer, binding.span()));
            }
            (Ok(_), Some((first, _))) => return Err(ambiguous(ident, first, binding)),
            (Err(_), _) if binding.is_host_function() => unreadable = Some(binding),
            (Err(_), _) if binding.role() == Role::Using => {}
            (Err(error), _) => return Err(error),
        }
    }
    match (other, unreadable) {
        (Some((_, entity)), _) => Ok(Some(entity)),
        _ if !overloads.is_empty() => {
            Ok(Some(Entity::Functions(found[0].scope.cx.slice(&overloads))))
        }
        (None, Some(host)) => {
            Err(super::function::host_only(host.scope.cx.spell(ident.id), ident.span, host.span()))
        }
        (None, None) => Ok(None),
    }
}

fn is_same<'a>(one: Entity<'a>, other: Entity<'a>) -> bool {
    match (one, other) {
        (Entity::Namespace(one), Entity::Namespace(other)) => one == other,
        (Entity::Type(one), Entity::Type(other)) => one == other,
        (Entity::Template(one), Entity::Template(other)) => one == other,
        (Entity::Variable(one), Entity::Variable(other)) => one == other,
        (Entity::Value(one), Entity::Value(other)) => std::ptr::eq(one, other),
        _ => false,
    }
}

/// The functions among `found`, leaving out host functions that cannot be read.
pub fn functions<'a>(
    found: impl IntoIterator<Item = &'a Binding<'a>>,
) -> Result<Vec<Overload<'a>>> {
    let mut overloads = Vec::new();
    for binding in found.into_iter().filter(|b| matches!(b.role(), Role::Function | Role::Using)) {
        match declare::entity(binding) {
            Ok(Entity::Functions(functions)) => overloads.extend(functions),
            Err(error) if !binding.is_host_function() && binding.role() != Role::Using => {
                return Err(error);
            }
            _ => {}
        }
    }
    Ok(overloads)
}

/// The functions called `ident` in the namespaces, and among the friends, of `types`.
pub fn by_arguments<'a>(
    scope: &'a Scope<'a>,
    mut ident: Ident,
    types: impl Iterator<Item = Type<'a>>,
) -> Result<Vec<Overload<'a>>> {
    let mut associated = Associated::default();
    for ty in types {
        associated.add(Arg::Type(ty))?;
    }
    // In a template, the lookup is made where it is instantiated.
    if scope.instance.is_some() {
        ident.pos = Pos::MAX;
    }
    let mut found = Vec::new();
    for &namespace in &associated.namespaces {
        found.extend(own(namespace, ident, Filter::Any));
    }
    for members in associated.members {
        found.extend(members.named(ident.id).filter(|binding| binding.has(Keyword::Friend)));
    }
    functions(found)
}

#[derive(Default)]
struct Associated<'a> {
    namespaces: Namespaces<'a>,
    /// The scopes of classes.
    members: Vec<&'a Scope<'a>>,
    seen: FxHashSet<&'a Class<'a>>,
}

impl<'a> Associated<'a> {
    fn add(&mut self, arg: Arg<'a>) -> Result<()> {
        let mut classes = Vec::new();
        arg.contains(&mut |part| {
            match part {
                Arg::Type(Type { kind: Kind::Class(class), .. }) => classes.push(class),
                Arg::Type(Type { kind: Kind::Enum(enumeration), .. }) => {
                    self.add_namespace(enumeration.scope);
                    self.members
                        .extend(enumeration.scope.parent.filter(|outer| outer.class().is_some()));
                }
                _ => {}
            }
            false
        });
        classes
            .into_iter()
            .try_for_each(|class| class.cx().deeper(class.span, || self.add_class(class)))
    }

    fn add_class(&mut self, class: &'a Class<'a>) -> Result<()> {
        if !self.seen.insert(class) {
            return Ok(());
        }
        self.add_namespace(class.home);
        self.members.extend(class.home.class().map(|_| class.home));
        if let Some(instance) = class.instance {
            self.add(Arg::Pack(instance.args))?;
        }
        let Some(definition) = class::definition(class)? else { return Ok(()) };
        self.members.push(definition.scope);
        class::bases_so_far(class)?
            .iter()
            .try_for_each(|base| self.add(Arg::Type(base.class.into())))
    }

    fn add_namespace(&mut self, inside: &'a Scope<'a>) {
        let is_outermost =
            |scope: &&Scope| matches!(scope.kind, ScopeKind::Namespace { is_inline: false, .. });
        for namespace in [inside.namespace()].into_iter().chain(inside.chain().find(is_outermost)) {
            if !self.namespaces.contains(&namespace) {
                self.namespaces.push(namespace);
                nominate(namespace, Pos::MAX, true, &mut self.namespaces);
            }
        }
    }
}
