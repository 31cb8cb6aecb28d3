//! Pack expansion: a pattern is checked once for each element, in a scope that binds it.

use cuda2wasm_ir::Span;

use super::entity::Entity;
use super::scope::{Scope, ScopeKind};
use crate::error::{Result, bail};
use crate::syntax::ast::{Ident, PackNames};

pub struct Expansion<'a> {
    pub scopes: Vec<&'a Scope<'a>>,
    /// Whether it is part of a pattern, so that its one scope stands for any number.
    pub is_open: bool,
}

/// The whole pack that `ident` names, even where an expansion has bound it to one element.
pub fn find<'a>(scope: &'a Scope<'a>, ident: Ident) -> Option<Entity<'a>> {
    let entity = (scope.chain().take_while(|scope| !scope.is_namespace()))
        .filter(|scope| !matches!(scope.kind, ScopeKind::PackElement))
        .find_map(|scope| scope.named(ident.id).find(|binding| binding.declared.pos <= ident.pos))?
        .entity
        .known()?;
    matches!(entity, Entity::Pack(_) | Entity::OpenPack(_)).then_some(entity)
}

pub fn expand<'a>(scope: &'a Scope<'a>, names: PackNames<'a>, span: Span) -> Result<Expansion<'a>> {
    let packs: Vec<_> =
        names.iter().filter_map(|&ident| Some((ident.id, find(scope, ident)?))).collect();
    let is_open = packs.iter().any(|(_, pack)| matches!(pack, Entity::OpenPack(_)));
    let mut lengths = packs.iter().map(|(_, pack)| match pack {
        Entity::Pack(elements) if !is_open => elements.len(),
        _ => 1,
    });
    let Some(length) = lengths.next() else { bail!(span, "there is no pack here to expand") };
    if let Some(other) = lengths.find(|&other| other != length) {
        bail!(span, "packs of {length} and {other} elements cannot be expanded together");
    }
    let element_scope = |index: usize| {
        let inner = scope.child(ScopeKind::PackElement);
        for &(id, pack) in &packs {
            match pack {
                _ if inner.named(id).next().is_some() => {}
                Entity::Pack(elements) if !is_open => inner.bind_everywhere(id, elements[index]),
                Entity::OpenPack(&element) => inner.bind_everywhere(id, element),
                _ => {}
            }
        }
        inner
    };
    Ok(Expansion { scopes: (0..length).map(element_scope).collect(), is_open })
}

/// The scopes in which to check something that is an expansion if it has `names`.
pub fn scopes<'a>(
    scope: &'a Scope<'a>,
    names: Option<PackNames<'a>>,
    span: Span,
) -> Result<Expansion<'a>> {
    names.map_or(Ok(Expansion { scopes: vec![scope], is_open: false }), |names| {
        expand(scope, names, span)
    })
}
