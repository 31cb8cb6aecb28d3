//! Scopes, and the declarations of names in them.

use std::cell::Cell;

use cuda2wasm_ir::Span;

use super::context::{Cx, Lazy, identified_by_address};
use super::entity::{Class, Entity, Instance, is_host_only};
use crate::preprocess::Keyword;
use crate::syntax::ast::{self, Access, Id, Ident, Pos};
use crate::syntax::index::{Declared, Item, ItemKind, Role};

pub struct Scope<'a> {
    pub cx: Cx<'a>,
    pub parent: Option<&'a Scope<'a>>,
    pub kind: ScopeKind<'a>,
    /// The innermost template instance that it is part of.
    pub instance: Option<&'a Instance<'a>>,
    /// Whether template parameters stand for placeholders in it, so that its types are patterns.
    pub is_pattern: bool,
    /// Whether it is in a host function, where a type that is not declared is merely unknown.
    pub is_host: bool,
    newest: Cell<Option<&'a Binding<'a>>>,
    directives: Cell<Option<&'a Directive<'a>>>,
}

#[derive(Clone, Copy)]
pub enum ScopeKind<'a> {
    /// The global namespace and unnamed ones have an empty name.
    Namespace {
        name: &'a str,
        is_inline: bool,
    },
    Class(&'a Class<'a>),
    /// A function's parameters.
    Function(Id),
    /// Also an enum's enumerators, and a template's parameters.
    Block,
    /// What the parentheses of a selection or loop declare, which its body cannot declare again.
    Head,
    /// Binds the names of packs to one element of each.
    PackElement,
}

/// A `using enum`, a `using namespace`, or the one that an inline or unnamed namespace implies.
pub struct Directive<'a> {
    pub pos: Pos,
    pub is_inline: bool,
    /// `None` once it has turned out to name a namespace from a header that was skipped.
    pub target: Lazy<Option<&'a Scope<'a>>>,
    pub entry: Option<&'a Entry<'a>>,
    pub older: Option<&'a Directive<'a>>,
}

/// An indexed declaration in its scope.
pub struct Entry<'a> {
    pub item: &'a Item<'a>,
    pub scope: &'a Scope<'a>,
    pub syntax: Lazy<ast::Decl<'a>>,
}

/// One declaration of one name.
pub struct Binding<'a> {
    pub scope: &'a Scope<'a>,
    pub declared: Declared,
    /// Where to work its entity out from, unless that was known from the start.
    pub entry: Option<&'a Entry<'a>>,
    pub entity: Lazy<Entity<'a>>,
    older_namesake: Option<&'a Binding<'a>>,
    older: Option<&'a Binding<'a>>,
}

identified_by_address!(Scope, Binding);

impl<'a> Scope<'a> {
    pub fn global(cx: Cx<'a>) -> &'a Self {
        let kind = ScopeKind::Namespace { name: "", is_inline: false };
        let (newest, directives) = Default::default();
        cx.alloc(Self {
            cx,
            parent: None,
            kind,
            instance: None,
            is_pattern: false,
            is_host: false,
            newest,
            directives,
        })
    }

    fn inner(&'a self, kind: ScopeKind<'a>) -> Self {
        let (newest, directives) = Default::default();
        Self { parent: Some(self), kind, newest, directives, ..*self }
    }

    pub fn child(&'a self, kind: ScopeKind<'a>) -> &'a Self {
        self.cx.alloc(self.inner(kind))
    }

    /// A scope for the parameters of `instance`.
    pub fn instance_child(&'a self, instance: Option<&'a Instance<'a>>) -> &'a Self {
        self.cx.alloc(Self { instance: instance.or(self.instance), ..self.inner(ScopeKind::Block) })
    }

    /// A scope for template parameters that stand for placeholders.
    pub fn pattern_child(&'a self) -> &'a Self {
        self.cx.alloc(Self { is_pattern: true, ..self.inner(ScopeKind::Block) })
    }

    /// A scope for a function that is, or is not, for the host alone.
    pub fn for_function(&'a self, is_host: bool) -> &'a Self {
        if is_host == self.is_host {
            self
        } else {
            self.cx.alloc(Self { is_host, ..self.inner(ScopeKind::Block) })
        }
    }

    /// This scope, then those around it.
    pub fn chain(&'a self) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }

    pub fn root(&'a self) -> &'a Self {
        self.chain().last().unwrap_or(self)
    }

    pub fn is_namespace(&self) -> bool {
        matches!(self.kind, ScopeKind::Namespace { .. })
    }

    /// The innermost namespace that it is or is in.
    pub fn namespace(&'a self) -> &'a Self {
        self.chain().find(|scope| scope.is_namespace()).unwrap_or(self)
    }

    /// The class whose members it holds.
    pub fn class(&self) -> Option<&'a Class<'a>> {
        if let ScopeKind::Class(class) = self.kind { Some(class) } else { None }
    }

    /// The name of the innermost function that it is in.
    pub fn function(&'a self) -> Option<Id> {
        self.chain().find_map(|scope| match scope.kind {
            ScopeKind::Function(id) => Some(id),
            _ => None,
        })
    }

    pub fn is_local(&'a self) -> bool {
        self.function().is_some()
    }

    /// Its declarations of `id`, newest first.
    pub fn named(&'a self, id: Id) -> impl Iterator<Item = &'a Binding<'a>> + use<'a> {
        let newest =
            self.newest.get().and_then(|_| self.cx.bindings.borrow().get(&(self, id)).copied());
        std::iter::successors(newest, |binding| binding.older_namesake)
    }

    /// All its declarations, newest first.
    pub fn bindings(&self) -> impl Iterator<Item = &'a Binding<'a>> + use<'a> {
        std::iter::successors(self.newest.get(), |binding| binding.older)
    }

    pub fn directives(&self) -> impl Iterator<Item = &'a Directive<'a>> + use<'a> {
        std::iter::successors(self.directives.get(), |directive| directive.older)
    }

    pub fn add_directive(&self, directive: Directive<'a>) {
        let older = self.directives.get();
        self.directives.set(Some(self.cx.alloc(Directive { older, ..directive })));
    }

    /// Makes the names of `target` visible here after `pos`.
    pub fn use_namespace(&self, target: &'a Self, pos: Pos, is_inline: bool) {
        let target = Lazy::ready(Some(target));
        self.add_directive(Directive { pos, is_inline, target, entry: None, older: None });
    }

    /// Declares a name whose meaning is left to be worked out.
    pub fn declare(&'a self, declared: Declared, entry: Option<&'a Entry<'a>>) -> &'a Binding<'a> {
        self.insert(Binding::new(self, declared, entry))
    }

    /// Declares a name that is visible after its own place.
    pub fn bind(&'a self, ident: Ident, entity: Entity<'a>) {
        let role = match entity {
            Entity::Namespace(_) => Role::NamespaceAlias,
            Entity::Type(_) | Entity::Unknown(_) | Entity::Pack(_) | Entity::OpenPack(_) => {
                Role::Alias
            }
            Entity::Template(template) if template.makes_types() => Role::Alias,
            Entity::Functions(_) => Role::Function,
            _ => Role::Variable,
        };
        self.bind_as(role, ident, entity);
    }

    pub fn bind_as(&'a self, role: Role, ident: Ident, entity: Entity<'a>) {
        let binding = Binding::new(self, Declared::new(ident.id, ident.pos, role), None);
        self.insert(Binding { entity: Lazy::ready(entity), ..binding });
    }

    /// Declares a name that is visible throughout the scope.
    pub fn bind_everywhere(&'a self, id: Id, entity: Entity<'a>) {
        self.bind(Ident { id, pos: 0, span: Span::default() }, entity);
    }

    fn insert(&'a self, binding: Binding<'a>) -> &'a Binding<'a> {
        let mut bindings = self.cx.bindings.borrow_mut();
        let key = (self, binding.declared.id);
        let (older_namesake, older) = (bindings.get(&key).copied(), self.newest.get());
        let binding = self.cx.alloc(Binding { older_namesake, older, ..binding });
        bindings.insert(key, binding);
        self.newest.set(Some(binding));
        binding
    }
}

impl Directive<'_> {
    /// Whether the target's names count as the scope's own, which is so for `using enum`.
    pub fn is_of_enum(&self) -> bool {
        self.entry.is_some_and(|entry| matches!(entry.item.kind, ItemKind::UsingEnum))
    }
}

impl<'a> Binding<'a> {
    /// A declaration that no scope lists yet.
    pub fn new(scope: &'a Scope<'a>, declared: Declared, entry: Option<&'a Entry<'a>>) -> Self {
        Self { scope, declared, entry, entity: Lazy::default(), older_namesake: None, older: None }
    }

    pub fn span(&self) -> Span {
        self.scope.cx.span_at(self.declared.pos)
    }

    pub fn role(&self) -> Role {
        self.declared.role
    }

    pub fn has(&self, keyword: Keyword) -> bool {
        self.entry.is_some_and(|entry| entry.item.keywords.has(keyword))
    }

    pub fn access(&self) -> Access {
        self.entry.map_or(Access::Public, |entry| entry.item.access)
    }

    pub fn is_template(&self) -> bool {
        self.entry.is_some_and(|entry| matches!(entry.item.kind, ItemKind::Template))
    }

    pub fn is_library(&self) -> bool {
        self.scope.cx.is_library(self.span())
    }

    /// Whether it is a function that only the host can call, whose types we may never have seen.
    pub fn is_host_function(&self) -> bool {
        self.role() == Role::Function
            && self.entry.is_some_and(|entry| is_host_only(entry.item.keywords, self.scope))
    }
}
