//! Function bodies, with what constructors and destructors do around them.

use cuda2wasm_ir::Span;

use super::build::Build;
use super::entity::{Entity, Function};
use super::init::{self, Initializer};
use super::lookup::Filter;
use super::names::{self, Names};
use super::special::{self, Part};
use super::stmt::Checker;
use super::subobjects::Placement;
use super::tree::{Expr, Stmt};
use super::types::Type;
use super::{class, comparison, layout, packs, virtuals};
use crate::error::{Result, bail};
use crate::syntax::ast::{Body, FunctionBody, Id, MemberInit};
use crate::syntax::{self};

/// The checked statements of a function's definition.
pub fn body_of<'a>(function: &'a Function<'a>) -> Result<&'a [Stmt<'a>]> {
    let (cx, scope) = (function.cx(), function.scope);
    function.body.get(cx, function, function.span, || {
        let checked = cx.within(scope.instance, || {
            let syntax = match function.syntax {
                Body::Unparsed(tokens) => *syntax::function_body(cx.source, tokens, &Names(scope))?,
                Body::Parsed(syntax) => *syntax,
                _ => FunctionBody { initializers: &[], statements: &[] },
            };
            for param in function.params {
                layout::of(param.variable.ty, param.variable.span)?;
            }
            let mut checker = Checker::new(Some(function));
            for statement in prologue(function, syntax.initializers)? {
                checker.push(statement);
            }
            checker.finish(scope, syntax.statements)
        });
        checked.map_err(|error| if error.is_cycle() { error } else { error.fatal() })
    })
}

fn prologue<'a>(
    function: &'a Function<'a>,
    initializers: &'a [MemberInit<'a>],
) -> Result<Vec<Stmt<'a>>> {
    let b = Build::at(function.cx(), function.span);
    let object = function.this.map(|this| b.deref(b.read(b.storage(this))));
    let at = function.placement.or(function.class().map(Placement::complete));
    match (function.id, object.zip(at), initializers) {
        (Id::Constructor, Some((object, at)), _) => {
            Ok(construct(function, b, object, at, initializers)?
                .into_iter()
                .map(Stmt::Expr)
                .collect())
        }
        (_, _, [first, ..]) => bail!(first.name.span, "only a constructor can initialise members"),
        (Id::Operator(op), ..) if function.is_defaulted() => {
            Ok(vec![comparison::body(function, op)?])
        }
        (Id::Destructor, Some((object, at)), _) => {
            let reset = virtuals::set_table(b, object, at)?.map(Stmt::Expr);
            Ok(reset
                .into_iter()
                .chain(special::destroy_parts(b, object, at)?.map(Stmt::Defer))
                .collect())
        }
        _ => Ok(Vec::new()),
    }
}

fn construct<'a>(
    function: &'a Function<'a>,
    b: Build<'a>,
    object: &'a Expr<'a>,
    at: Placement<'a>,
    initializers: &'a [MemberInit<'a>],
) -> Result<Vec<&'a Expr<'a>>> {
    let own = at.part.class;
    let members = class::complete(own, b.span)?.scope;
    let mut given = Vec::new();
    for syntax in initializers {
        let (name, span) = (syntax.name, syntax.name.span);
        for scope in packs::scopes(function.scope, syntax.pack, span)?.scopes {
            // A parameter may have the same name as the member that it initialises.
            let member = names::find(scope, Some(members), name.last.ident, Filter::Any)?;
            let entity = match !name.is_qualified()
                && member.first().is_some_and(|one| class::is_field(one))
            {
                true => names::segment(scope, Some(members), name.last.ident, Filter::Any)?,
                false => names::entity(scope, name)?,
            };
            let ty = match entity {
                Entity::Field(field) => field.ty,
                Entity::Type(ty) => ty,
                _ => bail!(span, "this is not a member or base of `{own}`"),
            };
            let initializer = Initializer::check(scope, syntax.init)?;
            let named = ty.class().filter(|_| matches!(entity, Entity::Type(_)));
            if named == Some(own) {
                let value =
                    initial_value(b, ty, (!at.is_complete()).then_some(at), initializer, span)?;
                return Ok(b.initialize(object, value).into_iter().collect());
            }
            // Only the most derived class makes the virtual bases.
            if at.is_complete()
                || class::virtual_bases(own)?.iter().all(|it| Some(it.class) != named)
            {
                given.push((entity, initializer, span));
            }
        }
    }
    let effects = special::construct_parts(b, object, at, &mut |part| {
        let names_part = |(entity, ..): &(Entity<'a>, _, _)| match (*entity, part) {
            (Entity::Field(named), Part::Field(field)) => named == field,
            (Entity::Type(named), Part::Base(base)) => named.class() == Some(base.class),
            _ => false,
        };
        let Some(index) = given.iter().position(names_part) else { return Ok(None) };
        let (_, initializer, span) = given.remove(index);
        initial_value(b, part.ty(), part.placement(at)?, initializer, span).map(Some)
    })?;
    match given.first() {
        Some(&(.., span)) => {
            bail!(span, "this is not a member or direct base of `{own}`, or is initialised twice")
        }
        None => Ok(effects),
    }
}

fn initial_value<'a>(
    b: Build<'a>,
    ty: Type<'a>,
    as_base: Option<Placement<'a>>,
    initializer: Initializer<'a>,
    span: Span,
) -> Result<&'a Expr<'a>> {
    match as_base {
        Some(at) => special::construct_base(Build { span, ..b }, at, initializer),
        None => init::initialize(b.cx, ty, initializer, span),
    }
}
