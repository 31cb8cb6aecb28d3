//! Variable declarations: their storage, types and initialisers.

use super::build::Build;
use super::context::Lazy;
use super::entity::{Storage, Variable, require_supported};
use super::expr::Operand;
use super::init::{self, Initializer};
use super::scope::Scope;
use super::tree::Expr;
use super::types::{Arg, Kind, Length, Quals, Type};
use super::{builtins, class_arguments, deduce, expr, layout, out_of_line, special, type_expr};
use crate::error::{Error, Result, bail};
use crate::preprocess::Keyword;
use crate::syntax::ast::{self, Declarator, Init, KeywordSet};

pub fn declare<'a>(
    scope: &'a Scope<'a>,
    keywords: KeywordSet,
    declarator: &'a Declarator<'a>,
) -> Result<&'a Variable<'a>> {
    let (cx, ident) = (scope.cx, declarator.name.last.ident);
    let is_declaration = matches!(declarator.init, Init::None);
    if is_declaration && scope.class().is_some() {
        let definitions = out_of_line::definitions(scope, ident.id)?;
        if let Some(other) = definitions.iter().max_by_key(|other| other.is_specialization)
            && let Some(defining) = other.declarator.filter(|one| !matches!(one.init, Init::None))
        {
            return declare(other.scope, keywords.union(other.declaration.keywords), defining);
        }
    }
    require_supported(declarator.attributes, ident.span)?;
    let storage = storage(scope, keywords, declarator)?;
    let is_constexpr = keywords.has(Keyword::Constexpr);
    let (ty, value) = deduced(scope, declarator)?;
    let initializer = value.map_or_else(Lazy::default, |value| Lazy::ready(Some(value)));
    let name = cx.spell(ident.id);
    if ty.function().is_some() {
        return Err(Error::unsupported(ident.span, "declaring a function through a type's name"));
    }
    if ty.has_auto() || ty.is_void() {
        bail!(ident.span, "`{name}` cannot be a variable of type `{ty}`");
    }
    Ok(cx.alloc(Variable {
        storage: match storage {
            Storage::Host if lives_in_constant_memory(ty) => Storage::Constant,
            written => written,
        },
        is_constexpr,
        align: layout::requested_alignment(scope, declarator.attributes)?,
        syntax: (!(is_declaration && keywords.has(Keyword::Extern))).then_some(declarator.init),
        initializer,
        ..Variable::automatic(
            scope,
            name,
            ty.qualified(if is_constexpr { Quals::CONST } else { Quals::NONE }),
            ident.span,
        )
    }))
}

/// Whether it is a texture or surface reference.
fn lives_in_constant_memory(ty: Type) -> bool {
    let attributes = ty.class().and_then(|class| class.spec).map(|spec| spec.attributes);
    attributes.into_iter().flatten().any(|it| matches!(it, ast::Attribute::ConstantMemory))
}

fn storage<'a>(
    scope: &'a Scope<'a>,
    keywords: KeywordSet,
    declarator: &Declarator,
) -> Result<Storage> {
    let span = declarator.name.span;
    let in_block = scope.is_local() && scope.class().is_none();
    if keywords.has(Keyword::Shared) {
        if !matches!(declarator.init, Init::None) {
            return Err(Error::new(span, "a `__shared__` variable cannot have an initialiser")
                .help("have threads assign it, then call `__syncthreads()`"));
        }
        return Ok(if keywords.has(Keyword::Extern) {
            Storage::DynamicShared
        } else {
            Storage::Shared
        });
    }
    let is_static = keywords.has_any(&[Keyword::Static, Keyword::Extern]);
    let on_device = keywords.has_any(&[Keyword::Device, Keyword::Managed, Keyword::Constant]);
    Ok(match (in_block, is_static, on_device) {
        (true, false, true) => {
            bail!(span, "a variable in a function must be `static` to have this memory space")
        }
        (true, false, false) => Storage::Automatic,
        _ if keywords.has(Keyword::Constant) => Storage::Constant,
        (false, _, false) => Storage::Host,
        _ => Storage::Device,
    })
}

/// The variable's type, and its initial value if that was needed to complete the type.
fn deduced<'a>(
    scope: &'a Scope<'a>,
    declarator: &Declarator<'a>,
) -> Result<(Type<'a>, Option<&'a Expr<'a>>)> {
    let (cx, span, syntax) = (scope.cx, declarator.name.span, declarator.init);
    let is_unsized = |ty: Type| matches!(ty.kind, Kind::Array(_, Length::Unknown));
    if class_arguments::template_of(scope, declarator.ty).is_none() {
        let declared = type_expr::resolve(scope, declarator.ty)?;
        if matches!(syntax, Init::None) || !(declared.has_auto() || is_unsized(declared)) {
            return Ok((declared, None));
        }
    }
    let (declared, initializer) = class_arguments::resolve(scope, declarator.ty, syntax)?;
    let operand = match initializer {
        Initializer::Copy(operand)
        | Initializer::Direct(&[operand])
        | Initializer::List(&[operand], _) => Some(operand),
        _ => None,
    };
    let ty = match (declared.kind, syntax, operand) {
        _ if !declared.has_auto() => declared,
        (Kind::DecltypeAuto, Init::Copy(value) | Init::Direct([value]), _) => {
            expr::declared_type(scope, value)?
        }
        // Only a structured binding can copy an array.
        (Kind::Auto, _, Some(Operand::Expr(array)))
            if array.ty.element().is_some() && !declarator.bindings.is_empty() =>
        {
            let (b, ty) = (Build::at(cx, span), array.ty.unqualified().qualified(declared.quals));
            return Ok((ty, Some(b.share(b.glvalue(array)?, |array| special::copy_of(b, array))?)));
        }
        (_, _, Some(Operand::List([Operand::Expr(first), ..], _))) => {
            let list = builtins::standard(
                scope,
                "initializer_list",
                &[Arg::Type(first.ty.decayed(cx))],
                span,
            )?;
            deduce::replace_auto(cx, declared, list)
        }
        (_, _, Some(operand)) => deduce::auto(cx, declared, operand)?,
        _ => bail!(span, "`auto` needs an initialiser of exactly one value"),
    };
    let value = init::initialize(cx, ty, initializer, span)?;
    Ok((if is_unsized(ty) { Type { kind: value.ty.kind, ..ty } } else { ty }, Some(value)))
}

/// A prvalue for the variable's first value, or for a reference the address that it holds.
pub fn initializer<'a>(variable: &'a Variable<'a>) -> Result<Option<&'a Expr<'a>>> {
    let (scope, cx) = (variable.home, variable.home.cx);
    variable.initializer.get(cx, &variable.name, variable.span, || {
        let check = |syntax: ast::Init<'a>| {
            init::initialize(cx, variable.ty, Initializer::check(scope, syntax)?, variable.span)
        };
        cx.within(scope.instance, || variable.syntax.map(check).transpose())
    })
}
