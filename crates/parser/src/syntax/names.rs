//! Names and template arguments, where `<` may or may not be a bracket.

use smallvec::SmallVec;

use super::NameKind;
use super::ast::{Expr, ExprKind, Id, Name, Quals, Root, Segment, TemplateArg, TypeExpr, TypeKind};
use super::parser::{Parser, Reading};
use crate::error::Result;
use crate::limits;
use crate::preprocess::TokenKind::{self, Ident, Keyword as Word, Punct as Mark, Str};
use crate::preprocess::{Keyword, Punct, Token};

/// When a `<` after a name starts template arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Angles {
    /// Where no expression can stand.
    Always,
    /// In an expression: if the name is a template's.
    IfTemplate,
    /// After `.` or `->`, where the name is looked up in a class that is not known yet.
    Member,
}

impl<'a> Parser<'a, '_> {
    pub fn at_name(&self) -> bool {
        match self.peek() {
            Mark(Punct::ColonColon) => {
                !matches!(self.ahead(1), Word(Keyword::New | Keyword::Delete))
            }
            kind => matches!(kind, Ident(_) | Word(Keyword::Operator)),
        }
    }

    pub fn name(&mut self, angles: Angles) -> Result<&'a Name<'a>> {
        let start = self.span();
        let root = if self.eat(Keyword::Decltype) {
            let operand = self.parenthesized(Self::expression)?;
            self.expect(Punct::ColonColon)?;
            Root::Decltype(operand)
        } else if self.eat(Punct::ColonColon) {
            Root::Global
        } else {
            Root::Here
        };
        let mut qualifiers = SmallVec::<[Segment; 2]>::new();
        loop {
            let declared_template = self.eat(Keyword::Template);
            let mut ident = self.here(Id::Anonymous);
            let conversion;
            (ident.id, conversion) = self.id()?;
            if qualifiers.last().is_some_and(|class| class.ident.id == ident.id)
                && matches!(self.peek(), Mark(Punct::LParen | Punct::Semi | Punct::Ellipsis))
            {
                ident.id = Id::Constructor;
            }
            let last = Segment { ident, args: None };
            let mut name =
                Name { root, qualifiers: self.slice(&qualifiers), last, conversion, span: start };
            if self.is(Punct::Lt) {
                let angles = if declared_template { Angles::Always } else { angles };
                name.last.args = self.arguments_of(&name, angles)?;
            }
            if self.ahead(1) == Mark(Punct::Star) || !self.eat(Punct::ColonColon) {
                name.span = self.since(start);
                return Ok(self.alloc(name));
            }
            qualifiers.push(name.last);
            limits::NESTING.check(qualifiers.len() as u64, start)?;
        }
    }

    fn id(&mut self) -> Result<(Id, Option<&'a TypeExpr<'a>>)> {
        if self.eat(Punct::Tilde) {
            return self.ident().map(|_| (Id::Destructor, None));
        }
        if !self.eat(Keyword::Operator) {
            return Ok((self.ident()?.id, None));
        }
        let id = match self.peek() {
            Mark(punct @ (Punct::LParen | Punct::LBracket)) => {
                self.skip_brackets()?;
                Id::Operator(punct)
            }
            Mark(punct) if punct != Punct::ColonColon => {
                self.advance();
                Id::Operator(punct)
            }
            Word(keyword @ (Keyword::New | Keyword::Delete)) => {
                self.advance();
                Id::Allocation(keyword, self.eat(Punct::LBracket) && self.eat(Punct::RBracket))
            }
            Str(_) if let Ident(suffix) = self.ahead(1) => {
                self.advance();
                self.advance();
                Id::Literal(suffix)
            }
            _ => return Ok((Id::Conversion, Some(self.type_with_pointers()?))),
        };
        Ok((id, None))
    }

    /// What `name` stands for, whatever template arguments its last segment has.
    pub fn kind_of(&self, name: &Name<'a>) -> NameKind {
        let first = name.qualifiers.first().unwrap_or(&name.last);
        let local = self.locals.kind_of(first.ident.id);
        match (name.root, local) {
            (Root::Here, Some(kind)) if name.qualifiers.is_empty() => return kind,
            (Root::Here, Some(NameKind::Type | NameKind::Unknown)) | (Root::Decltype(_), _) => {
                return NameKind::Unknown;
            }
            _ if name.qualifiers.iter().any(|segment| segment.args.is_some()) => {
                return NameKind::Unknown;
            }
            _ => {}
        }
        match self.oracle.kind_of(&name.without_args()) {
            NameKind::Undeclared | NameKind::Value if self.locals.incomplete => NameKind::Unknown,
            kind => kind,
        }
    }

    /// Whether `name`, a member of a template's instance, turns out to be of this `kind`. The oracle
    /// can tell unless the instance's arguments use names that only the parser has seen.
    fn is_known_as(&self, name: &Name<'a>, kind: NameKind) -> bool {
        let Some(first) = name.qualifiers.first() else { return false };
        let tokens = &self.source.tokens[first.ident.pos as usize..name.last.ident.pos as usize];
        let is_local = |token: &Token| match token.kind {
            Ident(word) => self.locals.kind_of(Id::Plain(word)).is_some(),
            _ => false,
        };
        !self.locals.incomplete && !tokens.iter().any(is_local) && self.oracle.kind_of(name) == kind
    }

    /// Whether a name such as `T::value` comes next, which without `typename` is no type.
    pub fn at_dependent_value(&mut self) -> Result<bool> {
        let is_value = |p: &mut Self| {
            let name = p.name(Angles::IfTemplate)?;
            Ok(name.is_qualified()
                && p.kind_of(name) == NameKind::Unknown
                && !p.is_known_as(name, NameKind::Type))
        };
        Ok(self.at_name() && self.look_ahead(is_value)? == Some(true))
    }

    /// At a `<` after `name`, reads its template arguments if that is what they are.
    fn arguments_of(
        &mut self,
        name: &Name<'a>,
        angles: Angles,
    ) -> Result<Option<&'a [TemplateArg<'a>]>> {
        let kind = match angles {
            Angles::Always => NameKind::Template,
            Angles::IfTemplate => self.kind_of(name),
            Angles::Member => NameKind::Unknown,
        };
        match kind {
            NameKind::Type | NameKind::Template | NameKind::Concept => {
                self.template_arguments().map(Some)
            }
            NameKind::Value => Ok(None),
            NameKind::Undeclared => self.attempt(|p| p.template_arguments().map(Some)),
            NameKind::Unknown => self.attempt(|p| {
                let args = p.template_arguments()?;
                // `a.b < c && d > (e)` is two comparisons even if some template is called `b`.
                let is_logical = |arg: &TemplateArg| {
                    matches!(
                        arg,
                        TemplateArg::Expr(Expr {
                            kind: ExprKind::Binary(Punct::AmpAmp | Punct::PipePipe, ..),
                            ..
                        })
                    )
                };
                let may_follow = angles != Angles::Member
                    || matches!(p.peek(), Mark(Punct::LParen | Punct::ColonColon))
                        && !args.iter().any(is_logical);
                let is_template = match name.last.ident.id {
                    Id::Plain(symbol) => {
                        may_follow
                            && p.oracle.names_a_template(symbol)
                            && !p.is_known_as(name, NameKind::Value)
                    }
                    _ => true,
                };
                Ok(is_template.then_some(args))
            }),
        }
    }

    fn template_arguments(&mut self) -> Result<&'a [TemplateArg<'a>]> {
        let start = self.pos();
        if !self.argument_lists.contains_key(&start) {
            let parsed = self.nested(|p| p.with_angles(true, Self::template_argument_list));
            self.argument_lists.insert(start, parsed.map(|args| (args, self.cursor())));
        }
        let (args, end) = self.argument_lists[&start].clone()?;
        self.jump(end);
        Ok(args)
    }

    fn template_argument_list(&mut self) -> Result<&'a [TemplateArg<'a>]> {
        self.expect(Punct::Lt)?;
        let mut args = Vec::new();
        while !matches!(self.peek(), Mark(Punct::Gt | Punct::Shr)) || !args.is_empty() {
            args.push(self.expandable_type_or_expression()?);
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        self.expect_closing_angle()?;
        Ok(self.slice(&args))
    }

    pub fn expandable_type_or_expression(&mut self) -> Result<TemplateArg<'a>> {
        let start = self.pos();
        let arg = self.type_or_expression()?;
        Ok(self
            .expansion(start)
            .map_or(arg, |names| TemplateArg::Expansion(self.alloc(arg), names)))
    }

    /// Reads a type if one fills the place up to the next separator, and else an expression.
    pub fn type_or_expression(&mut self) -> Result<TemplateArg<'a>> {
        use Punct::*;
        if self.reading == Reading::Request
            && let Some(function) = self.attempt(Self::demangled_function)?
        {
            return Ok(TemplateArg::Expr(function));
        }
        let ty = self.attempt(|p| {
            let ty = p.possible_type()?;
            Ok(ty.filter(|ty| match p.peek() {
                Mark(Ge | ShrEq) => !p.is_doubtful(ty),
                next => matches!(next, Mark(Comma | Gt | Shr | RParen | Ellipsis) | TokenKind::Eof),
            }))
        })?;
        match ty {
            Some(ty) => Ok(TemplateArg::Type(ty)),
            None => self.conditional().map(TemplateArg::Expr),
        }
    }

    /// What the name that comes next stands for, and the three tokens after it.
    pub fn next_name(&mut self) -> Result<Option<(NameKind, [TokenKind; 3])>> {
        if !self.at_name() {
            return Ok(None);
        }
        self.look_ahead(|p| {
            let name = p.name(Angles::IfTemplate)?;
            Ok((p.kind_of(name), [p.peek(), p.ahead(1), p.ahead(2)]))
        })
    }

    /// Reads a type, unless what comes next is known or likely to be an expression.
    pub fn possible_type(&mut self) -> Result<Option<&'a TypeExpr<'a>>> {
        let likely = match self.next_name()? {
            Some((NameKind::Type, _)) => true,
            Some((NameKind::Concept, [next, ..])) => next == Word(Keyword::Auto),
            Some((NameKind::Unknown | NameKind::Undeclared, [next, ..])) => {
                !matches!(next, Mark(Punct::LParen | Punct::LBracket))
            }
            Some(_) => false,
            None => self.at_specifier(),
        };
        likely.then(|| self.type_id()).transpose()
    }

    /// Whether `ty` is only a name, which might as well be a value's.
    pub fn is_doubtful(&self, ty: &TypeExpr<'a>) -> bool {
        ty.quals == Quals::NONE
            && matches!(ty.kind, TypeKind::Named(name)
                if name.span == ty.span && self.kind_of(name) != NameKind::Type)
    }
}
