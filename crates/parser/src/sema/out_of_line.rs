//! Declarations that add to one made elsewhere: specialisations, and those with qualified names.

use super::entity::Entity;
use super::lookup::Filter;
use super::scope::{Binding, Scope};
use super::{class, declare, names, template};
use crate::error::{Result, recover};

use crate::syntax::ast::{Declaration, Declarator, Id, Name, TemplateParam};
use crate::syntax::index::{ItemKind, Role};

/// What is known, without parsing it, of where a declaration belongs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Attachment<'a> {
    /// Its name has no qualifier.
    Scope(&'a Scope<'a>),
    /// Its qualifier is the name of a class.
    Class(Id),
    Unknown,
}

pub struct Addition<'a> {
    pub binding: &'a Binding<'a>,
    pub declaration: &'a Declaration<'a>,
    pub declarator: Option<&'a Declarator<'a>>,
    pub name: &'a Name<'a>,
    /// Where its names are looked up. It binds the parameters of an enclosing class template.
    pub scope: &'a Scope<'a>,
    /// Its own template parameters, which are none in `template <>`.
    pub head: Option<&'a [TemplateParam<'a>]>,
    /// Whether it is meant for one instance only, in place of the general definition.
    pub is_specialization: bool,
}

/// Files a declaration for the one that it adds to.
pub fn attach<'a>(binding: &'a Binding<'a>) {
    let (scope, declared) = (binding.scope, binding.declared);
    let is_class = |id: &Id| {
        scope
            .chain()
            .find_map(|outer| outer.named(*id).next())
            .is_some_and(|found| found.role() == Role::Tag)
    };
    let attachment = match declared.owner.map(Id::Plain).filter(is_class) {
        _ if !declared.qualified => Attachment::Scope(scope),
        class => class.map_or(Attachment::Unknown, Attachment::Class),
    };
    scope.cx.attached.borrow_mut().entry((attachment, declared.id)).or_default().push(binding);
}

pub fn attached<'a>(home: &Scope<'a>, attachment: Attachment<'a>, id: Id) -> Vec<&'a Binding<'a>> {
    home.cx.attached.borrow().get(&(attachment, id)).cloned().unwrap_or_default()
}

/// The specialisations of `id` in `home`, and the declarations of it with qualified names.
pub fn additions<'a>(home: &'a Scope<'a>, id: Id) -> Result<Vec<Addition<'a>>> {
    let mut found = definitions(home, id)?;
    for binding in attached(home, Attachment::Scope(home), id)
        .into_iter()
        .filter(|one| one.role() != Role::Guide)
    {
        found.extend(read(binding)?);
    }
    Ok(found)
}

/// The declarations with qualified names of the member `id` of `home`.
pub fn definitions<'a>(home: &'a Scope<'a>, id: Id) -> Result<Vec<Addition<'a>>> {
    let class = home.class().and_then(|class| home.cx.id(class.name)).map(Attachment::Class);
    let mut found = Vec::new();
    for binding in
        class.into_iter().chain([Attachment::Unknown]).flat_map(|place| attached(home, place, id))
    {
        if let Some(addition) = read(binding)? {
            found.extend(recover(place(addition, home))?.flatten());
        }
    }
    Ok(found)
}

/// Parses one. A host function may be beyond us, and is then left out.
fn read<'a>(binding: &'a Binding<'a>) -> Result<Option<Addition<'a>>> {
    let (declaration, declarator) = match declare::parts(binding) {
        Err(_) if binding.is_host_function() => return Ok(None),
        parts => parts?,
    };
    let name =
        declarator.map(|one| one.name).or(class::class_spec(declaration).map(|spec| spec.name));
    let is_specialization =
        binding.entry.is_some_and(|entry| matches!(entry.item.kind, ItemKind::Specialization));
    let (scope, head) = (binding.scope, declaration.templates.last().copied());
    Ok(name.map(|name| Addition {
        binding,
        declaration,
        declarator,
        name,
        scope,
        head,
        is_specialization,
    }))
}

/// Moves `addition` into `home`, if that is where its qualifier leads.
fn place<'a>(addition: Addition<'a>, home: &'a Scope<'a>) -> Result<Option<Addition<'a>>> {
    let (name, outside) = (addition.name, addition.scope);
    let mut heads = addition.declaration.templates.iter().copied();
    let (mut outer, mut inner) = (outside, home);
    for (index, segment) in name.qualifiers.iter().enumerate() {
        let Some(syntax) = segment.args else { continue };
        let Some(params) = heads.next().filter(|params| !params.is_empty()) else { continue };
        let prefix = Name { qualifiers: &name.qualifiers[..index], ..*name };
        let owner = names::qualifier(outer, &prefix)?;
        let Entity::Template(named) =
            names::segment(outer, owner, segment.ident, Filter::Qualifier)?
        else {
            return Ok(None);
        };
        let enclosing = home.chain().filter_map(Scope::class).find_map(|class| {
            Some((class, class.instance.filter(|instance| instance.template == named)?))
        });
        let Some((class, instance)) = enclosing else { return Ok(None) };
        let Some((matched, pattern)) = template::matches(instance, outer, params, syntax)? else {
            return Ok(None);
        };
        if class::complete(class, name.span)?.specialization.is_some_and(|own| own != pattern) {
            return Ok(None);
        }
        (outer, inner) = (matched, inner.instance_child(None));
        for binding in matched.bindings() {
            inner.bind_everywhere(binding.declared.id, declare::entity(binding)?);
        }
    }
    let is_home = names::qualifier(outer, name)?.is_some_and(|owner| {
        owner == home
            || (home.is_namespace()
                && owner.directives().any(|d| d.is_inline && d.target.known() == Some(Some(home))))
    });
    Ok(is_home.then(|| Addition { scope: inner, head: heads.next(), ..addition }))
}
