//! Concepts and `requires`.

use super::NameKind;
use super::ast::{
    Arithmetic, Declaration, Declarator, Expr, ExprKind, Fold, Ident, Init, KeywordSet, Name,
    Prototype, Quals, Requires, TemplateArg, TypeExpr, TypeKind,
};
use super::names::Angles;
use super::parser::Parser;
use super::specifiers::Attributes;
use crate::error::Result;
use crate::preprocess::{Keyword, Punct};

impl<'a> Parser<'a, '_> {
    /// Reads the name of a concept, if one comes next.
    pub fn concept(&mut self) -> Result<Option<&'a Name<'a>>> {
        // Most files have no concept, and need not pay for looking.
        if self.source.symbols.get("concept").is_none()
            || !matches!(self.next_name()?, Some((NameKind::Concept, _)))
        {
            return Ok(None);
        }
        self.name(Angles::Always).map(Some)
    }

    /// Reads what follows `concept` as the declaration of a `constexpr bool`.
    pub fn concept_definition(&mut self) -> Result<&'a Declaration<'a>> {
        let name = self.name(Angles::Always)?;
        self.expect(Punct::Eq)?;
        let init = Init::Copy(self.constraint()?);
        let kind = TypeKind::Arithmetic(Arithmetic::Bool);
        let base = self.alloc(TypeExpr { kind, quals: Quals::NONE, span: name.span });
        let declarators = self.slice(&[Declarator { init, ..Declarator::new(name, base) }]);
        let keywords = KeywordSet::default().with(Keyword::Constexpr);
        Ok(self.alloc(Declaration { templates: &[], keywords, base, declarators }))
    }

    fn constraint(&mut self) -> Result<&'a Expr<'a>> {
        let inner = self.conditional()?;
        Ok(self.alloc(Expr { kind: ExprKind::Constraint(inner), ..*inner }))
    }

    /// `concept` with `ty` before its other arguments.
    fn applied(&self, concept: &Name<'a>, ty: TypeKind<'a>) -> &'a Expr<'a> {
        let (mut name, span) = (*concept, concept.span);
        let first = TemplateArg::Type(self.alloc(TypeExpr { kind: ty, quals: Quals::NONE, span }));
        name.last.args = Some(self.slice(&[&[first], name.last.args.unwrap_or_default()].concat()));
        self.alloc(Expr { kind: ExprKind::Name(self.alloc(name)), pos: name.last.ident.pos, span })
    }

    /// What `concept` before the template parameter `param` asks of it.
    pub fn constraint_on(&self, concept: &Name<'a>, param: Ident, is_pack: bool) -> &'a Expr<'a> {
        let one = self.applied(concept, TypeKind::Named(self.alloc(Name::simple(param))));
        let all = Fold { op: Punct::AmpAmp, left: Some((one, self.slice(&[param]))), right: None };
        if is_pack {
            self.alloc(Expr { kind: ExprKind::Fold(self.alloc(all)), ..*one })
        } else {
            one
        }
    }

    pub fn conjunction(&self, first: Option<&'a Expr<'a>>, second: &'a Expr<'a>) -> &'a Expr<'a> {
        first.map_or(second, |first| {
            self.alloc(Expr { kind: ExprKind::Binary(Punct::AmpAmp, first, second), ..*second })
        })
    }

    pub fn requires_clause(&mut self) -> Result<Option<&'a Expr<'a>>> {
        if !self.eat_word("requires") {
            return Ok(None);
        }
        let (mut either, mut both) = (None, None);
        loop {
            let (pos, start, kind) = (self.pos(), self.span(), self.nested(Self::primary)?);
            let all =
                self.conjunction(both, self.alloc(Expr { kind, pos, span: self.since(start) }));
            both = self.eat(Punct::AmpAmp).then_some(all);
            if both.is_none() {
                let or = |first| {
                    self.alloc(Expr { kind: ExprKind::Binary(Punct::PipePipe, first, all), ..*all })
                };
                either = Some(either.map_or(all, or));
                if !self.eat(Punct::PipePipe) {
                    return Ok(either);
                }
            }
        }
    }

    /// Reads what follows `requires` in an expression.
    pub fn requires_expression(&mut self) -> Result<ExprKind<'a>> {
        let prototype = match self.is(Punct::LParen) {
            true => self.prototype(&mut Attributes::new())?,
            false => self.alloc(Prototype::default()),
        };
        self.expect(Punct::LBrace)?;
        let mut requirements = Vec::new();
        while !self.eat(Punct::RBrace) {
            requirements.push(self.bracketed(Self::requirement)?);
            self.expect(Punct::Semi)?;
        }
        Ok(ExprKind::Requires(
            self.alloc(Requires { prototype, requirements: self.slice(&requirements) }),
        ))
    }

    fn requirement(&mut self) -> Result<TemplateArg<'a>> {
        if self.is(Keyword::Typename) {
            return self.type_id().map(TemplateArg::Type);
        }
        if self.eat_word("requires") {
            return self.constraint().map(TemplateArg::Expr);
        }
        let is_compound = self.eat(Punct::LBrace);
        let value = self.expression()?;
        let mut condition = None;
        if is_compound {
            self.expect(Punct::RBrace)?;
            if self.eat(Keyword::Noexcept) {
                condition = Some(self.alloc(Expr { kind: ExprKind::Noexcept(value), ..*value }));
            }
        }
        if is_compound && self.eat(Punct::Arrow) {
            let ty =
                TypeKind::Decltype(self.alloc(Expr { kind: ExprKind::Paren(value), ..*value }));
            let concept = self.name(Angles::Always)?;
            condition = Some(self.conjunction(condition, self.applied(concept, ty)));
        }
        let holding =
            |condition| self.alloc(Expr { kind: ExprKind::Constraint(condition), ..*value });
        Ok(TemplateArg::Expr(condition.map_or(value, holding)))
    }
}
