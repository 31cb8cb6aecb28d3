//! Deduces a class template's arguments from an initialiser, as in `pair p(1, 2.0)`.

use cuda2wasm_ir::Span;

use super::entity::{Entity, Overload, Template};
use super::expr::Operand;
use super::init::Initializer;
use super::names::{self, Names};
use super::out_of_line::{self, Attachment};
use super::overload::{self, Call, Choice};
use super::scope::Scope;
use super::types::Type;
use super::{class, declare, function, template, type_expr};
use crate::error::{Error, Result, bail};
use crate::syntax::ast::{Access, Decl, Id, Init, TypeExpr, TypeKind};
use crate::syntax::index::{self, Role};
use crate::syntax::{self};

/// The class template that `syntax` names without arguments.
pub fn template_of<'a>(scope: &'a Scope<'a>, syntax: &TypeExpr<'a>) -> Option<&'a Template<'a>> {
    let TypeKind::Named(name) = syntax.kind else { return None };
    match name.last.args.is_none().then(|| names::entity(scope, name))? {
        Ok(Entity::Template(template)) if template.declarator().is_none() => Some(template),
        _ => None,
    }
}

/// Checks a type together with the initialiser from which it may have to be deduced.
pub fn resolve<'a>(
    scope: &'a Scope<'a>,
    syntax: &'a TypeExpr<'a>,
    init: Init<'a>,
) -> Result<(Type<'a>, Initializer<'a>)> {
    let Some(template) = template_of(scope, syntax) else {
        return Ok((type_expr::resolve(scope, syntax)?, Initializer::check(scope, init)?));
    };
    let initializer = Initializer::check(scope, init)?;
    let args = initializer.operands(scope.cx);
    Ok((deduce(template, args, syntax.span)?.qualified(syntax.quals), initializer))
}

/// The user's deduction guides come first, then the template's constructors.
pub fn deduce<'a>(
    template: &'a Template<'a>,
    args: &'a [Operand<'a>],
    span: Span,
) -> Result<Type<'a>> {
    let (cx, call) = (template.home.cx, Call::new(args, span));
    if let [Operand::Expr(only)] = args
        && only
            .ty
            .class()
            .and_then(|class| class.instance)
            .is_some_and(|instance| instance.template == template)
    {
        return Ok(only.ty.unqualified());
    }
    if let Choice::One(guide) = overload::choose(cx, &guides(template)?, &call)?.0 {
        return Ok(guide.function.ty.result);
    }
    let found = match overload::choose(cx, &constructors(template)?, &call)?.0 {
        Choice::One(viable) => {
            viable.function.instance.map(|instance| &instance.args[..template.params().len()])
        }
        _ if args.is_empty() => {
            Some(template::complete(template, template::distribute(template, &[], span)?, span)?)
        }
        _ => None,
    };
    let undeduced = || {
        Error::new(span, format!("the template arguments of `{template}` cannot be deduced here"))
            .help("write them out")
    };
    match template::instantiate(template, found.ok_or_else(undeduced)?, span)? {
        Entity::Type(ty) => Ok(ty),
        _ => bail!(span, "`{template}` is not a class template"),
    }
}

fn guides<'a>(template: &'a Template<'a>) -> Result<Vec<Overload<'a>>> {
    let home = template.home;
    let attached = out_of_line::attached(home, Attachment::Scope(home), template.id);
    let mut guides = Vec::new();
    for binding in attached.into_iter().filter(|binding| binding.role() == Role::Guide) {
        guides.push(match declare::parts(binding)? {
            (declaration, Some(declarator)) if declaration.templates.is_empty() => {
                Overload::Function(function::declare(
                    home,
                    home,
                    declaration.keywords,
                    declarator,
                    None,
                )?)
            }
            (declaration, _) => {
                Overload::Template(declare::new_template(binding, declaration, Vec::new()))
            }
        });
    }
    Ok(guides)
}

/// Each constructor, as a function template with the class's parameters before its own.
fn constructors<'a>(template: &'a Template<'a>) -> Result<Vec<Overload<'a>>> {
    let (home, cx) = (template.home, template.home.cx);
    let body = class::class_spec(template.declaration).and_then(|spec| spec.body);
    let (Some(body), Id::Plain(name)) = (body, template.id) else { return Ok(Vec::new()) };
    let names = Names(template::pattern_scope(home, template.params()));
    let mut overloads = Vec::new();
    for item in index::members(cx.source, body.start, Some(name), Access::Public)? {
        if item.names.iter().any(|name| name.id == Id::Constructor)
            && let Decl::Simple(declaration) =
                syntax::declaration(cx.source, item.tokens, Some(name), &names)?
        {
            let params =
                [template.params(), declaration.templates.last().copied().unwrap_or_default()]
                    .concat();
            let heads = cx.slice(&[cx.slice(&params)]);
            overloads.push(Overload::Template(Template::new(
                home,
                template.id,
                template.span,
                heads,
                declaration,
            )));
        }
    }
    Ok(overloads)
}
