//! Enters indexed declarations into scopes, and works out what each declares when asked.

use std::num::NonZeroU16;

use cuda2wasm_ir::Span;

use super::build::Build;
use super::context::Lazy;
use super::entity::{Entity, Overload, Template, require_supported};
use super::lookup::{self, Filter};
use super::names::{self, Names};
use super::scope::{Binding, Directive, Entry, Scope, ScopeKind};
use super::types::{Kind, Type, TypedefAlignment};
use super::{
    class, constant, expr, function, layout, out_of_line, packs, special, type_expr, variable,
};
use crate::error::{Error, Result, bail};
use crate::preprocess::Keyword;
use crate::syntax::ast::{self, Decl, Declaration, Declarator, Id, Ident, Init, Pos, TypeKind};
use crate::syntax::index::{Declared, Item, ItemKind, Role};
use crate::syntax::{self};

/// Enters `items`, and calls `visit` on each with the declarations that it makes.
pub fn items<'a>(
    scope: &'a Scope<'a>,
    items: &'a [Item<'a>],
    visit: &mut impl FnMut(&'a Entry<'a>, &[&'a Binding<'a>]),
) {
    let cx = scope.cx;
    let mut bindings = Vec::new();
    for item in items {
        let entry = cx.alloc(Entry { item, scope, syntax: Lazy::default() });
        match item.kind {
            ItemKind::Namespace(name, inner) => {
                let is_inline = name.is_none() || item.keywords.has(Keyword::Inline);
                let id = name.map_or(Id::Anonymous, Id::Plain);
                self::items(namespace(scope, id, item.tokens.start, is_inline), inner, visit);
            }
            ItemKind::UsingNamespace | ItemKind::UsingEnum => scope.add_directive(Directive {
                pos: item.tokens.end - 1,
                is_inline: false,
                target: Lazy::default(),
                entry: Some(entry),
                older: None,
            }),
            _ => {}
        }
        let is_friend = item.keywords.has(Keyword::Friend);
        bindings.clear();
        for &declared in item.names {
            let adds_to_another = declared.qualified
                || declared.specialized
                || declared.role == Role::Guide
                || matches!(item.kind, ItemKind::Specialization | ItemKind::Instantiation);
            if is_friend && (adds_to_another || declared.role == Role::Tag) {
                continue;
            }
            if !adds_to_another {
                bindings.push(scope.declare(declared, Some(entry)));
                continue;
            }
            let binding = cx.alloc(Binding::new(scope, declared, Some(entry)));
            bindings.push(binding);
            if !matches!(item.kind, ItemKind::Instantiation) {
                out_of_line::attach(binding);
            }
        }
        visit(entry, &bindings);
    }
}

/// Opens a namespace, for the first time or again.
fn namespace<'a>(parent: &'a Scope<'a>, id: Id, pos: Pos, is_inline: bool) -> &'a Scope<'a> {
    let opened = parent.named(id).find_map(|binding| match binding.entity.known() {
        Some(Entity::Namespace(namespace)) => Some(namespace),
        _ => None,
    });
    opened.unwrap_or_else(|| {
        let namespace = parent.child(ScopeKind::Namespace { name: parent.cx.spell(id), is_inline });
        parent.bind(Ident { id, pos, span: Span::default() }, Entity::Namespace(namespace));
        if is_inline {
            parent.use_namespace(namespace, pos, true);
        }
        namespace
    })
}

pub fn syntax<'a>(entry: &'a Entry<'a>) -> Result<Decl<'a>> {
    let (scope, tokens) = (entry.scope, entry.item.tokens);
    entry.syntax.get(scope.cx, &"this declaration", scope.cx.span_at(tokens.start), || {
        // A deduction guide is written like a constructor.
        let class = match (entry.item.names, scope.class()) {
            ([Declared { role: Role::Guide, id: Id::Plain(name), .. }], _) => Some(*name),
            (_, class) => class.and_then(|class| scope.cx.source.symbols.get(class.name)),
        };
        syntax::declaration(scope.cx.source, tokens, class, &Names(scope))
    })
}

/// The declaration that `binding` comes from, and its declarator unless it is a tag's.
pub fn parts<'a>(
    binding: &'a Binding<'a>,
) -> Result<(&'a Declaration<'a>, Option<&'a Declarator<'a>>)> {
    let Some(Decl::Simple(declaration)) = binding.entry.map(syntax).transpose()? else {
        bail!(binding.span(), "expected a declaration here");
    };
    let mut declarators = declaration.declarators.iter();
    Ok((declaration, declarators.find(|one| one.name.last.ident.pos == binding.declared.pos)))
}

pub fn redefinition(newer: &Binding, older: Span) -> Error {
    redefined(newer.scope.cx.spell(newer.declared.id), newer.span(), older)
}

pub fn redefined(name: impl std::fmt::Display, span: Span, older: Span) -> Error {
    Error::new(span, format!("`{name}` is defined twice"))
        .note(older, "it is first defined here")
        .fatal()
}

/// What `binding` declares.
pub fn entity<'a>(binding: &'a Binding<'a>) -> Result<Entity<'a>> {
    if let Some(entity) = binding.entity.known() {
        return Ok(entity);
    }
    let (scope, cx) = (binding.scope, binding.scope.cx);
    binding.entity.get(cx, &cx.spell(binding.declared.id), binding.span(), || {
        // A fault in a declaration is not in the immediate context of whatever looked it up.
        let fatal = |error: Error| if error.is_cycle() { error } else { error.fatal() };
        cx.within(scope.instance, || match binding.entry.map(syntax).transpose()? {
            Some(Decl::Using(name, pack)) => using(scope, name, pack),
            Some(Decl::NamespaceAlias(_, name)) => {
                names::namespace(scope, name).map(Entity::Namespace)
            }
            _ => declared_entity(binding),
        })
        .map_err(fatal)
    })
}

/// What `using name;` brings in, or with a `pack` all the functions that `using name...;` does.
pub fn using<'a>(
    scope: &'a Scope<'a>,
    name: &ast::Name<'a>,
    pack: Option<ast::PackNames<'a>>,
) -> Result<Entity<'a>> {
    let mut overloads = Vec::new();
    for element in packs::scopes(scope, pack, name.span)?.scopes {
        match names::qualifier(element, name)?.and_then(Scope::class) {
            Some(base) if name.last.ident.id == Id::Constructor => {
                overloads.extend(special::constructors(base)?)
            }
            _ => match names::entity(element, name)? {
                Entity::Functions(functions) => overloads.extend(functions),
                other => return Ok(other),
            },
        }
    }
    Ok(Entity::Functions(scope.cx.slice(&overloads)))
}

fn declared_entity<'a>(binding: &'a Binding<'a>) -> Result<Entity<'a>> {
    let scope = binding.scope;
    let (declaration, declarator) = parts(binding)?;
    match (binding.role(), declarator) {
        (Role::Tag, _) => tag(binding, declaration),
        (Role::Enumerator, _) => {
            let Kind::Enum(enumeration) = type_expr::resolve(scope, declaration.base)?.kind else {
                bail!(binding.span(), "expected an enum here");
            };
            let ident = Ident { id: binding.declared.id, pos: Pos::MAX, span: binding.span() };
            names::segment(scope, Some(enumeration.scope), ident, Filter::Any)
        }
        (_, Some(declarator)) if !declaration.templates.is_empty() => {
            let template = new_template(binding, declaration, Vec::new());
            Ok(match declarator.ty.kind {
                TypeKind::Function(..) if !template.is_alias() => {
                    Entity::Functions(scope.cx.slice(&[Overload::Template(template)]))
                }
                _ => Entity::Template(template),
            })
        }
        (Role::Variable, _) if class::is_field(binding) => {
            class::field(binding, declaration, declarator).map(Entity::Field)
        }
        (Role::Variable, Some(declarator))
            if let Some(other) = definition_for(binding, declarator) =>
        {
            entity(other)
        }
        (_, Some(declarator)) => self::declarator(scope, declaration, declarator),
        (_, None) => bail!(binding.span(), "this is not a declaration that can be understood"),
    }
}

/// The declaration that stands for all of an `extern` variable's, if that is another one.
fn definition_for<'a>(
    binding: &'a Binding<'a>,
    declarator: &Declarator,
) -> Option<&'a Binding<'a>> {
    if !binding.has(Keyword::Extern) || !matches!(declarator.init, Init::None) {
        return None;
    }
    let is_initialized = |other: &'a Binding<'a>| {
        parts(other).is_ok_and(|(_, one)| one.is_some_and(|one| !matches!(one.init, Init::None)))
    };
    let namesakes =
        || binding.scope.named(binding.declared.id).filter(|b| b.role() == Role::Variable);
    let defining = namesakes().find(|&other| !other.has(Keyword::Extern) || is_initialized(other));
    defining.or_else(|| namesakes().last()).filter(|&other| other != binding)
}

/// What a declarator that is not a template's or a field's declares.
pub fn declarator<'a>(
    scope: &'a Scope<'a>,
    declaration: &'a Declaration<'a>,
    declarator: &'a Declarator<'a>,
) -> Result<Entity<'a>> {
    if declaration.keywords.has(Keyword::Typedef) {
        let (ty, span) = (type_expr::resolve(scope, declarator.ty)?, declarator.name.span);
        require_supported(declarator.attributes, span)?;
        let align = layout::requested_alignment(scope, declarator.attributes)?;
        let is_aligned =
            declarator.attributes.iter().any(|one| matches!(one, ast::Attribute::Aligned(_)));
        let align = NonZeroU16::new(align as u16).filter(|_| is_aligned).or(ty.align.0);
        return Ok(Entity::Type(Type { align: TypedefAlignment(align), ..ty }));
    }
    if let TypeKind::Function(..) = declarator.ty.kind {
        let function = function::declare(scope, scope, declaration.keywords, declarator, None)?;
        return Ok(Entity::Functions(scope.cx.slice(&[Overload::Function(function)])));
    }
    variable::declare(scope, declaration.keywords, declarator).map(Entity::Variable)
}

/// All declarations of a class or enum stand for its definition, the user's before a bundled one.
fn tag<'a>(binding: &'a Binding<'a>, declaration: &'a Declaration<'a>) -> Result<Entity<'a>> {
    let scope = binding.scope;
    let namesakes: lookup::Found = scope
        .named(binding.declared.id)
        .filter(|b| b.role() == Role::Tag && b.entry.is_some())
        .collect();
    let peers = || namesakes.iter().filter(|other| other.is_library() == binding.is_library());
    let mut definitions = peers().filter(|other| other.declared.defined);
    let (newest, older) = (definitions.next(), definitions.next());
    if let (Some(newest), Some(older)) = (newest, older) {
        return Err(redefinition(newest, older.span()));
    }
    let any_definition = || namesakes.iter().find(|other| other.declared.defined);
    match newest.or_else(any_definition).or(namesakes.last()) {
        Some(&chosen) if chosen != binding => entity(chosen),
        _ if declaration.templates.is_empty() => {
            type_expr::define(scope, declaration.base).map(|ty| Entity::Type(ty.unqualified()))
        }
        _ => {
            let mut heads = Vec::new();
            for &other in namesakes.iter().filter(|&&other| other != binding) {
                heads.extend(parts(other)?.0.templates.last());
            }
            Ok(Entity::Template(new_template(binding, declaration, heads)))
        }
    }
}

pub fn new_template<'a>(
    binding: &'a Binding<'a>,
    declaration: &'a Declaration<'a>,
    mut heads: Vec<&'a [ast::TemplateParam<'a>]>,
) -> &'a Template<'a> {
    let scope = binding.scope;
    heads.splice(..0, declaration.templates.last().copied());
    Template::new(scope, binding.declared.id, binding.span(), scope.cx.slice(&heads), declaration)
}

pub fn static_assert<'a>(
    scope: &'a Scope<'a>,
    condition: &'a ast::Expr<'a>,
    message: Option<&'a ast::Expr<'a>>,
) -> Result<()> {
    if constant::number(scope.cx, expr::condition(scope, condition)?)?.bits() != 0 {
        return Ok(());
    }
    let mut text = String::from("static assertion failed");
    if let Some(ast::Expr { kind: ast::ExprKind::Strings(tokens), .. }) = message {
        let decoded = expr::text(Build::at(scope.cx, condition.span), tokens)?;
        text = format!("{text}: {}", String::from_utf8_lossy(&decoded.bytes));
    }
    Err(Error::new(condition.span, text).fatal())
}
