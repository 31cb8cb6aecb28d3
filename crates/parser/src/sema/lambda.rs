//! Lambdas. Each is a class with a field for each capture and an `operator()`.
//!
//! A generic lambda's body cannot be checked before it is called, so a default capture takes
//! every local variable whose name occurs in the body.

use rustc_hash::FxHashSet;

use super::build::Build;
use super::class::Definition;
use super::context::Cx;

use super::entity::{Class, Entity, Field, Overload, Storage, Template};
use super::lookup::{self, Filter};
use super::scope::{Scope, ScopeKind};
use super::tree::Expr;
use super::types::{Kind, Quals, RefKind, Type};
use super::{constant, deduce, expr, function, init, member, names, special};
use crate::error::{Result, bail, recover};
use crate::preprocess::{Keyword, Punct, TokenKind};
use crate::syntax::ast::{self, Capture, Declaration, Id, Ident, Lambda};

/// A closure type as its captures are added.
struct Closure<'a> {
    outer: &'a Scope<'a>,
    b: Build<'a>,
    class: &'a Class<'a>,
    members: &'a Scope<'a>,
    fields: Vec<(&'a Field<'a>, &'a Expr<'a>)>,
}

pub fn check<'a>(
    scope: &'a Scope<'a>,
    b: Build<'a>,
    lambda: &'a Lambda<'a>,
) -> Result<&'a Expr<'a>> {
    let cx = scope.cx;
    let class = cx.alloc(Class::new(scope, "(lambda)", b.span));
    let members = scope.child(ScopeKind::Class(class));
    let mut closure = Closure { outer: scope, b, class, members, fields: Vec::new() };
    for capture in lambda.captures {
        closure.listed(capture)?;
    }
    if let Some(by_reference) = lambda.default_by_reference {
        closure.implied(lambda, by_reference)?;
    }
    let fields: Vec<_> = closure.fields.iter().map(|&(field, _)| field).collect();
    class.definition.settle(Some(cx.alloc(Definition::of_closure(members, cx.slice(&fields)))));

    let declaration = lambda.call;
    members.bind_everywhere(
        Id::Operator(Punct::LParen),
        Entity::Functions(cx.slice(&[declare(members, declaration)?])),
    );
    if lambda.captures.is_empty() && lambda.default_by_reference.is_none() {
        members.bind_everywhere(
            Id::Invoker,
            Entity::Functions(cx.slice(&[declare(members, without_object(cx, declaration))?])),
        );
    }
    b.build(class.into(), |object| {
        let store = |&(field, value)| Ok(b.store(member::field_storage(b, object, field)?, value));
        closure.fields.iter().map(store).collect()
    })
}

/// A closure's `operator()`, or the plain function with the same body.
fn declare<'a>(members: &'a Scope<'a>, declaration: &'a Declaration<'a>) -> Result<Overload<'a>> {
    let declarator = &declaration.declarators[0];
    let Ident { id, span, .. } = declarator.name.last.ident;
    if !declaration.templates.is_empty() {
        return Ok(Overload::Template(Template::new(
            members,
            id,
            span,
            declaration.templates,
            declaration,
        )));
    }
    let function = function::declare(members, members, declaration.keywords, declarator, None)?;
    function.definition.settle(Some(function));
    Ok(Overload::Function(function))
}

fn without_object<'a>(cx: Cx<'a>, call: &Declaration<'a>) -> &'a Declaration<'a> {
    let declarator = call.declarators[0];
    let ast::TypeKind::Function(result, prototype) = declarator.ty.kind else {
        unreachable!("a lambda is a function")
    };
    let kind = ast::TypeKind::Function(
        result,
        cx.alloc(ast::Prototype { quals: Quals::NONE, ..*prototype }),
    );
    let plain =
        ast::Declarator { ty: cx.alloc(ast::TypeExpr { kind, ..*declarator.ty }), ..declarator };
    cx.alloc(Declaration {
        keywords: call.keywords.with(Keyword::Static),
        declarators: cx.slice(&[plain]),
        ..*call
    })
}

/// The plain function that `value` gives for a pointer of type `target`, if it is a lambda with no
/// captures.
pub fn as_function<'a>(
    b: Build<'a>,
    value: &Expr<'a>,
    target: Type<'a>,
) -> Result<Option<&'a Expr<'a>>> {
    let closure = value.ty.class().filter(|class| class.is_closure());
    let members = closure.and_then(|class| class.definition.known().flatten());
    let function =
        match members.and_then(|members| members.scope.named(Id::Invoker).next()?.entity.known()) {
            Some(Entity::Functions(&[Overload::Function(function)])) => Some(function),
            Some(Entity::Functions(&[Overload::Template(template)])) => recover(deduce::for_type(
                template,
                &[],
                target.pointee().and_then(Type::function),
                b.span,
            ))?,
            _ => None,
        };
    function.map(|function| expr::function_value(b, function)).transpose()
}

impl<'a> Closure<'a> {
    fn listed(&mut self, capture: &Capture<'a>) -> Result<()> {
        let (Capture { ident, by_reference, .. }, cx) = (*capture, self.b.cx);
        let field = if let Some(syntax) = capture.init {
            let (auto, value) = (Type::from(Kind::Auto), expr::operand(self.outer, syntax)?);
            let ty = deduce::auto(
                cx,
                if by_reference { auto.reference(cx, RefKind::Lvalue) } else { auto },
                value,
            )?;
            self.field(ident, ty, init::copy(cx, ty, value)?)
        } else if ident.id == Id::This {
            let Some(this) = member::this(self.outer, ident.span)? else {
                return Err(names::undeclared(self.outer, None, ident));
            };
            if by_reference {
                self.field(ident, this.ty, this)
            } else {
                self.object(ident, self.b.deref(this), false)?
            }
        } else {
            let entity = names::segment(self.outer, None, ident, Filter::Any)?;
            if !is_local(entity) {
                bail!(ident.span, "only a local variable can be captured");
            }
            self.entity(ident, entity, by_reference)?
        };
        self.members.bind_everywhere(ident.id, field);
        Ok(())
    }

    fn implied(&mut self, lambda: &Lambda<'a>, by_reference: bool) -> Result<()> {
        let (span, start) = (self.b.span, lambda.tokens.start);
        let mut seen: FxHashSet<_> =
            lambda.captures.iter().map(|capture| capture.ident.id).collect();
        if seen.insert(Id::This)
            && let Some(this) = member::this(self.outer, span)?
        {
            let field = self.field(Ident { id: Id::This, pos: start, span }, this.ty, this);
            self.members.bind_everywhere(Id::This, field);
        }
        for pair in self.b.cx.source.tokens[start as usize..lambda.tokens.end as usize].windows(2) {
            let is_member = matches!(
                pair[0].kind,
                TokenKind::Punct(Punct::Dot | Punct::Arrow | Punct::ColonColon)
            );
            let TokenKind::Ident(symbol) = pair[1].kind else { continue };
            let ident = Ident { id: Id::Plain(symbol), pos: start, span: pair[1].span };
            if is_member || !seen.insert(ident.id) {
                continue;
            }
            let found = lookup::unqualified(self.outer, ident, Filter::Any)?;
            let Some(entity) = found
                .first()
                .and_then(|binding| binding.entity.known())
                .filter(|&one| is_local(one))
            else {
                continue;
            };
            let is_constant = match entity {
                Entity::Variable(variable) => constant::of_variable(variable)?.is_some(),
                _ => false,
            };
            // One that cannot be copied may only share its name with something in the body.
            if !is_constant && let Some(field) = recover(self.entity(ident, entity, by_reference))?
            {
                self.members.bind_everywhere(ident.id, field);
            }
        }
        Ok(())
    }

    fn entity(
        &mut self,
        ident: Ident,
        entity: Entity<'a>,
        by_reference: bool,
    ) -> Result<Entity<'a>> {
        let Entity::Pack(elements) = entity else {
            return self.object(
                ident,
                expr::of_entity_at(self.outer, entity, ident.span)?.expr()?,
                by_reference,
            );
        };
        let fields: Vec<_> = elements
            .iter()
            .map(|&one| self.entity(ident, one, by_reference))
            .collect::<Result<_>>()?;
        Ok(Entity::Pack(self.b.cx.slice(&fields)))
    }

    fn object(
        &mut self,
        ident: Ident,
        object: &'a Expr<'a>,
        by_reference: bool,
    ) -> Result<Entity<'a>> {
        let b = self.b;
        Ok(if by_reference || object.ty.function().is_some() {
            let ty = object.ty.reference(b.cx, RefKind::Lvalue);
            self.field(ident, ty, init::copy(b.cx, ty, object.into())?)
        } else {
            self.field(ident, object.ty, special::copy_of(b, object)?)
        })
    }

    fn field(&mut self, ident: Ident, ty: Type<'a>, value: &'a Expr<'a>) -> Entity<'a> {
        let field = self.b.cx.alloc(Field::new(self.class, ident, ty));
        self.fields.push((field, value));
        Entity::Field(field)
    }
}

/// Whether `entity` lives in the frame of the function around a lambda.
fn is_local(entity: Entity) -> bool {
    match entity {
        Entity::Variable(variable) => variable.storage == Storage::Automatic,
        Entity::Field(field) => field.class.is_closure(),
        Entity::Value(value) => value.is_glvalue(),
        Entity::Pack(elements) => elements.iter().all(|&element| is_local(element)),
        _ => false,
    }
}
