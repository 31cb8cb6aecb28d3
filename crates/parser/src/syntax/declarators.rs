//! Declarators: the pointers, arrays and parameter lists around a name.

use cuda2wasm_ir::Span;
use smallvec::SmallVec;

use super::NameKind;
use super::ast::{
    Exceptions, Expr, Id, Ident, Name, Param, Prototype, Quals, RefKind, TemplateParam,
    TemplateParamKind, TokenRange, TypeExpr, TypeKind,
};
use super::names::Angles;
use super::parser::Parser;
use super::specifiers::Attributes;
use crate::error::Result;
use crate::limits;
use crate::preprocess::TokenKind::{self, Keyword as Word, Punct as Mark};
use crate::preprocess::{Keyword, Punct};

/// Where a declarator stands, which decides whether it has a name and what `(` starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In a namespace or class.
    Outer,
    Block,
    Parameter,
    TypeId,
}

/// A declarator applied to its base type.
pub struct Declared<'a> {
    pub name: Option<&'a Name<'a>>,
    pub ty: &'a TypeExpr<'a>,
    pub pack: bool,
}

/// One step from a type to a type derived from it.
#[derive(Clone, Copy)]
enum Step<'a> {
    Pointer { quals: Quals, restrict: bool },
    MemberPointer(&'a Name<'a>, Quals),
    Reference(RefKind),
    Array(Option<&'a Expr<'a>>),
    Function(&'a Prototype<'a>),
}

type Steps<'a> = SmallVec<[Step<'a>; 4]>;

/// Whether the tokens after a `(` show that it holds a declarator and not parameters, as in
/// `T (*f)(int)`, `T (S::*f)(int)` and `T (max)()`.
pub fn opens_declarator(tokens: [TokenKind; 3]) -> bool {
    use Punct::*;
    matches!(
        tokens,
        [Mark(Star | Amp) | Word(Keyword::Operator), ..]
            | [TokenKind::Ident(_), Mark(ColonColon), Mark(Star)]
            | [TokenKind::Ident(_), Mark(RParen), Mark(LParen)]
    )
}

impl<'a> Parser<'a, '_> {
    pub fn type_id(&mut self) -> Result<&'a TypeExpr<'a>> {
        self.nested(|p| {
            let base = p.base_type()?;
            Ok(p.declarator(base, Place::TypeId, &mut Attributes::new())?.ty)
        })
    }

    /// A type with no arrays or functions in it, as after `operator` and `new`.
    pub fn type_with_pointers(&mut self) -> Result<&'a TypeExpr<'a>> {
        let base = self.nested(Self::base_type)?;
        let steps = self.pointers(&mut Attributes::new())?;
        self.derive(base, &steps, base.span)
    }

    fn base_type(&mut self) -> Result<&'a TypeExpr<'a>> {
        self.specifiers(None)?.ty.ok_or_else(|| self.expected("a type"))
    }

    pub fn declarator(
        &mut self,
        base: &'a TypeExpr<'a>,
        place: Place,
        attributes: &mut Attributes<'a>,
    ) -> Result<Declared<'a>> {
        let mut declared = Declared { name: None, ty: base, pack: false };
        let steps = self.steps(place, &mut declared, attributes)?;
        let span = declared.name.map_or(self.since(base.span), |name| name.span);
        let base = declared.name.and_then(|name| name.conversion).unwrap_or(base);
        Ok(Declared { ty: self.derive(base, &steps, span)?, ..declared })
    }

    fn derive(
        &self,
        base: &'a TypeExpr<'a>,
        steps: &[Step<'a>],
        span: Span,
    ) -> Result<&'a TypeExpr<'a>> {
        limits::NESTING.check(steps.len() as u64, span)?;
        Ok(steps.iter().fold(base, |inner, &step| {
            let (kind, quals) = match step {
                Step::Pointer { quals, restrict } => {
                    (TypeKind::Pointer { pointee: inner, restrict }, quals)
                }
                Step::MemberPointer(class, quals) => {
                    (TypeKind::MemberPointer { class, member: inner }, quals)
                }
                Step::Reference(kind) => (TypeKind::Reference(inner, kind), Quals::NONE),
                Step::Array(length) => (TypeKind::Array(inner, length), Quals::NONE),
                Step::Function(prototype) => (TypeKind::Function(inner, prototype), Quals::NONE),
            };
            self.alloc(TypeExpr { kind, quals, span })
        }))
    }

    /// Reads a declarator, and gives its steps in the order in which they apply.
    fn steps(
        &mut self,
        place: Place,
        declared: &mut Declared<'a>,
        attributes: &mut Attributes<'a>,
    ) -> Result<Steps<'a>> {
        let mut steps = self.pointers(attributes)?;
        declared.pack |= place == Place::Parameter && self.eat(Punct::Ellipsis);
        let mut inner = Steps::new();
        if self.at_inner_declarator(place)? {
            inner = self.nested(|p| p.parenthesized(|p| p.steps(place, declared, attributes)))?;
        } else if place != Place::TypeId && (self.at_name() || self.is(Punct::Tilde)) {
            declared.name = Some(self.name(Angles::Always)?);
        }
        let first_suffix = steps.len();
        loop {
            self.attributes(attributes)?;
            let is_binding = place == Place::Block && declared.name.is_none();
            if !is_binding && self.eat(Punct::LBracket) {
                self.qualifiers(attributes)?;
                let length = (!self.is(Punct::RBracket)).then(|| self.bracketed(Self::assignment));
                steps.push(Step::Array(length.transpose()?));
                self.expect(Punct::RBracket)?;
            } else if let Some(prototype) = self.possible_prototype(place, attributes)? {
                steps.push(Step::Function(prototype));
            } else {
                break;
            }
        }
        steps[first_suffix..].reverse();
        steps.extend(inner);
        Ok(steps)
    }

    fn pointers(&mut self, attributes: &mut Attributes<'a>) -> Result<Steps<'a>> {
        let mut steps = Steps::new();
        loop {
            steps.push(if self.eat(Punct::Star) {
                let (quals, restrict) = self.qualifiers(attributes)?;
                Step::Pointer { quals, restrict }
            } else if let Some(kind) = self.reference() {
                self.qualifiers(attributes)?;
                Step::Reference(kind)
            } else if let Some(class) = self.member_pointer()? {
                Step::MemberPointer(class, self.qualifiers(attributes)?.0)
            } else {
                return Ok(steps);
            });
        }
    }

    /// Reads `Class::*` if it comes next.
    fn member_pointer(&mut self) -> Result<Option<&'a Name<'a>>> {
        if !self.at_name() || !matches!(self.ahead(1), Mark(Punct::ColonColon | Punct::Lt)) {
            return Ok(None);
        }
        self.attempt(|p| {
            let class = p.name(Angles::Always)?;
            Ok((p.eat(Punct::ColonColon) && p.eat(Punct::Star)).then_some(class))
        })
    }

    fn reference(&mut self) -> Option<RefKind> {
        (self.eat(Punct::Amp).then_some(RefKind::Lvalue))
            .or_else(|| self.eat(Punct::AmpAmp).then_some(RefKind::Rvalue))
    }

    /// Reads `const`, `volatile` and `__restrict__`, and tells whether the last was there.
    fn qualifiers(&mut self, attributes: &mut Attributes<'a>) -> Result<(Quals, bool)> {
        let (mut quals, mut restrict) = (Quals::NONE, false);
        loop {
            self.attributes(attributes)?;
            match self.peek() {
                Word(Keyword::Const) => quals.constant = true,
                Word(Keyword::Volatile) => quals.volatile = true,
                Word(Keyword::Restrict) => restrict = true,
                _ => return Ok((quals, restrict)),
            }
            self.advance();
        }
    }

    fn at_inner_declarator(&mut self, place: Place) -> Result<bool> {
        if !self.is(Punct::LParen) {
            return Ok(false);
        }
        if matches!(place, Place::Outer | Place::Block)
            || matches!(
                self.ahead(1),
                Mark(Punct::Star | Punct::Amp | Punct::AmpAmp | Punct::LParen)
            )
        {
            return Ok(true);
        }
        let found = self.look_ahead(|p| {
            p.advance();
            let is_name = matches!(p.next_name()?, Some((kind, _)) if kind != NameKind::Type);
            Ok(p.member_pointer()?.is_some() || (is_name && place == Place::Parameter))
        })?;
        Ok(found == Some(true))
    }

    /// Reads a parameter list, unless the parentheses hold an initialiser.
    pub fn possible_prototype(
        &mut self,
        place: Place,
        attributes: &mut Attributes<'a>,
    ) -> Result<Option<&'a Prototype<'a>>> {
        if !self.is(Punct::LParen) {
            return Ok(None);
        }
        let first = self.look_ahead(|p| {
            p.advance();
            let is_certain = |next: TokenKind| !matches!(next, Mark(Punct::LParen | Punct::LBrace));
            Ok(match p.next_name()? {
                Some((NameKind::Type, [next, ..])) => Some(is_certain(next)),
                Some((NameKind::Value | NameKind::Template, _)) => None,
                Some((NameKind::Unknown, _))
                    if place == Place::TypeId && p.at_dependent_value()? =>
                {
                    None
                }
                Some((NameKind::Concept, [next, ..])) => {
                    (next == Word(Keyword::Auto)).then_some(true)
                }
                Some((_, [TokenKind::Ident(_), ..])) => Some(true),
                Some((_, [next, ..])) => (place != Place::Block).then_some(is_certain(next)),
                None if p.at_specifier() => Some(place == Place::Outer && is_certain(p.ahead(1))),
                None => matches!(p.peek(), Mark(Punct::RParen | Punct::Ellipsis | Punct::LBracket))
                    .then_some(false),
            })
        })?;
        let mut parse = |p: &mut Self| p.scoped(|p| p.prototype(attributes)).map(Some);
        match first.flatten() {
            Some(true) if place != Place::Block => parse(self),
            Some(_) => self.attempt(parse),
            None => Ok(None),
        }
    }

    /// Reads a parameter list and what follows it, and declares the parameters.
    pub fn prototype(&mut self, attributes: &mut Attributes<'a>) -> Result<&'a Prototype<'a>> {
        let mut prototype = Prototype::default();
        self.expect(Punct::LParen)?;
        if (self.peek(), self.ahead(1)) == (Word(Keyword::Void), Mark(Punct::RParen)) {
            self.advance();
        }
        let params = self.list(Punct::RParen, |p| {
            let param = (!p.is(Punct::Ellipsis)).then(|| p.nested(Self::parameter)).transpose()?;
            prototype.variadic |= p.eat(Punct::Ellipsis);
            Ok(param)
        })?;
        prototype.params = self.slice(&params.iter().flatten().copied().collect::<Vec<_>>());
        (prototype.quals, _) = self.qualifiers(attributes)?;
        prototype.reference = self.reference();
        self.prototype_end(&mut prototype, attributes)?;
        Ok(self.alloc(prototype))
    }

    /// Reads an exception specification and a trailing return type.
    pub fn prototype_end(
        &mut self,
        prototype: &mut Prototype<'a>,
        attributes: &mut Attributes<'a>,
    ) -> Result<()> {
        if self.eat(Keyword::Noexcept) {
            prototype.exceptions = Exceptions::Never;
            if self.is(Punct::LParen) {
                let start = self.pos();
                self.skip_brackets()?;
                prototype.exceptions = Exceptions::NeverIf(TokenRange { start, end: self.pos() });
            }
        } else if self.eat(Keyword::Throw) {
            if self.ahead(1) == Mark(Punct::RParen) {
                prototype.exceptions = Exceptions::Never;
            }
            self.skip_brackets()?;
        }
        self.attributes(attributes)?;
        if self.eat(Punct::Arrow) {
            prototype.trailing = Some(self.type_id()?);
        }
        prototype.constraint = self.requires_clause()?;
        Ok(())
    }

    fn parameter(&mut self) -> Result<Param<'a>> {
        let start = self.pos();
        let specifiers = self.specifiers(None)?;
        let mut base = specifiers.ty.ok_or_else(|| self.expected("a parameter"))?;
        let invented = self.invented.len();
        let is_auto = matches!(base.kind, TypeKind::Auto);
        if is_auto {
            base = self.invent(base, start);
        }
        let declared = self.declarator(base, Place::Parameter, &mut Attributes::new())?;
        if is_auto {
            let (ident, pack) = (self.invented[invented].ident, declared.pack);
            self.invented[invented].constraint =
                specifiers.concept.map(|concept| self.constraint_on(concept, ident, pack));
            self.invented[invented].pack = pack;
        }
        let unnamed = Ident { id: Id::Anonymous, pos: start, span: declared.ty.span };
        let ident = declared.name.map_or(unnamed, |name| name.last.ident);
        let pack = declared.pack.then(|| self.pack_names(start));
        let default = self.eat(Punct::Eq).then(|| self.initializer_clause()).transpose()?;
        self.locals.declare(ident.id, NameKind::Value);
        Ok(Param { ident, ty: declared.ty, pack, default })
    }

    /// Replaces the `auto` of the parameter at `start` with a new template parameter.
    fn invent(&mut self, auto: &TypeExpr<'a>, start: u32) -> &'a TypeExpr<'a> {
        let is_auto = |pos: &u32| self.source.tokens[*pos as usize].kind == Word(Keyword::Auto);
        let pos = (start..self.pos()).find(is_auto).unwrap_or(start);
        let ident = Ident { id: Id::Invented(pos), pos, span: auto.span };
        let kind = TemplateParamKind::Type;
        self.invented.push(TemplateParam {
            ident,
            kind,
            pack: false,
            default: None,
            constraint: None,
        });
        self.alloc(TypeExpr { kind: TypeKind::Named(self.alloc(Name::simple(ident))), ..*auto })
    }
}
