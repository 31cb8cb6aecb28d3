//! Function bodies, with what constructors and destructors do around them.

use super::build::Build;
use super::entity::{Entity, Function};
use super::init::{self, Initializer};
use super::lookup::Filter;
use super::names::{self, Names};
use super::special::{self, Part};
use super::stmt::Checker;
use super::tree::{Expr, Stmt};
use super::{class, equality, layout, packs, virtuals};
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
    match (function.id, object, initializers) {
        (Id::Constructor, Some(object), _) => {
            Ok(construct(function, b, object, initializers)?.into_iter().map(Stmt::Expr).collect())
        }
        (_, _, [first, ..]) => bail!(first.name.span, "only a constructor can initialise members"),
        (Id::Operator(op), ..) if function.is_defaulted() => {
            Ok(vec![equality::body(function, op)?])
        }
        (Id::Destructor, Some(object), _) => {
            let reset = virtuals::set_table(b, object)?.map(Stmt::Expr);
            Ok(reset
                .into_iter()
                .chain(special::destroy_parts(b, object)?.map(Stmt::Defer))
                .collect())
        }
        _ => Ok(Vec::new()),
    }
}

fn construct<'a>(
    function: &'a Function<'a>,
    b: Build<'a>,
    object: &'a Expr<'a>,
    initializers: &'a [MemberInit<'a>],
) -> Result<Vec<&'a Expr<'a>>> {
    let own = object.ty.class().expect("a constructor belongs to a class");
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
            let value = init::initialize(b.cx, ty, Initializer::check(scope, syntax.init)?, span)?;
            if matches!(entity, Entity::Type(ty) if ty.class() == Some(own)) {
                return Ok(b.initialize(object, value).into_iter().collect());
            }
            given.push((entity, value, span));
        }
    }
    let effects = special::construct_parts(b, object, &mut |part| {
        let names_part = |(entity, ..): &(Entity<'a>, _, _)| match (*entity, part) {
            (Entity::Field(named), Part::Field(field)) => named == field,
            (Entity::Type(named), Part::Base(base)) => named.class() == Some(base.class),
            _ => false,
        };
        Ok(given.iter().position(names_part).map(|index| given.remove(index).1))
    })?;
    match given.first() {
        Some(&(.., span)) => {
            bail!(span, "this is not a member or direct base of `{own}`, or is initialised twice")
        }
        None => Ok(effects),
    }
}
