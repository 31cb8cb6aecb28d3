//! Declarations that add to one made elsewhere: specialisations, and those with qualified names.

use super::entity::Entity;
use super::lookup::Filter;
use super::scope::{Binding, Scope};
use super::{class, declare, names, template};
use crate::error::{Result, recover};
use crate::preprocess::TokenKind;
use crate::syntax::ast::{Declaration, Declarator, Id, Name, TemplateParam};
use crate::syntax::index::{ItemKind, Role};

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

/// The specialisations of `id` in `home`, and the declarations of it with qualified names.
pub fn additions<'a>(home: &'a Scope<'a>, id: Id) -> Result<Vec<Addition<'a>>> {
    let mut found = definitions(home, id)?;
    let specializations = home.cx.attached.borrow().get(&(Some(home), id)).cloned();
    for binding in specializations.into_iter().flatten().filter(|one| one.role() != Role::Guide) {
        found.extend(read(binding)?);
    }
    Ok(found)
}

/// The declarations with qualified names of the member `id` of `home`.
pub fn definitions<'a>(home: &'a Scope<'a>, id: Id) -> Result<Vec<Addition<'a>>> {
    let qualified = home.cx.attached.borrow().get(&(None, id)).cloned();
    let mut found = Vec::new();
    for binding in qualified.unwrap_or_default() {
        // One that cannot be read matters only if it might be about this scope.
        if mentions(binding, home)
            && let Some(addition) = read(binding)?
        {
            found.extend(recover(place(addition, home))?.flatten());
        }
    }
    Ok(found)
}

/// Whether the qualifier before the name that `binding` declares may be that of `home`.
fn mentions(binding: &Binding, home: &Scope) -> bool {
    let cx = home.cx;
    let Some(class) = home.class() else { return true };
    let TokenKind::Ident(word) = cx.source.tokens[binding.declared.pos as usize - 2].kind else {
        return class.instance.is_some();
    };
    let is_other_class = |other: &Binding| other.role() == Role::Tag;
    &cx.source.symbols[word] == class.name
        || !binding.scope.chain().flat_map(|scope| scope.named(Id::Plain(word))).any(is_other_class)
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
