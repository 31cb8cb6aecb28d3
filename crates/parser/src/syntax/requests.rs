//! A kernel's name as a user or a demangler writes it, such as
//! `void (anonymous namespace)::map<float, 256u, &(twice(float))>(float*, int)`.

use super::NameKind;
use super::ast::{Expr, ExprKind, Name, Prototype};
use super::declarators::Place;
use super::names::Angles;
use super::parser::Parser;
use super::specifiers::Attributes;
use crate::error::Result;
use crate::preprocess::TokenKind::{Ident, Keyword as Word, Punct as Mark};
use crate::preprocess::{Keyword, Punct, Symbols, Token};

/// A function's name, and what tells it from its overloads.
pub struct Request<'a> {
    pub name: &'a Name<'a>,
    /// Its parameters, if they are written. A demangler may write them in words that C++ lacks.
    pub prototype: Option<Result<&'a Prototype<'a>>>,
}

/// Whether nvcc makes up this namespace for what is `static`, or it holds a version of its libraries.
fn is_hidden(namespace: &str) -> bool {
    namespace.starts_with("_INTERNAL_") || namespace.starts_with("CUB_2") || namespace == "__4"
}

/// `tokens` without the qualifiers that only a demangler writes.
pub fn without_hidden_qualifiers(mut tokens: &[Token], symbols: &Symbols) -> Vec<Token> {
    let mut kept = Vec::new();
    while let Some(&first) = tokens.first() {
        let kinds: Vec<_> = tokens.iter().take(5).map(|token| token.kind).collect();
        let length = match *kinds {
            [
                Mark(Punct::LParen),
                Ident(_),
                Word(Keyword::Namespace),
                Mark(Punct::RParen),
                Mark(Punct::ColonColon),
            ] => 5,
            [Ident(name), Mark(Punct::ColonColon), ..] if is_hidden(&symbols[name]) => 2,
            _ => {
                kept.push(first);
                1
            }
        };
        tokens = &tokens[length..];
    }
    kept
}

impl<'a> Parser<'a, '_> {
    pub fn request(&mut self) -> Result<Request<'a>> {
        let name = self.name_after_result()?;
        if self.is(Punct::LParen) {
            let prototype = self.prototype(&mut Attributes::new());
            return Ok(Request {
                name,
                prototype: Some(prototype.and_then(|whole| self.expect_end().map(|()| whole))),
            });
        }
        self.expect_end().map(|()| Request { name, prototype: None })
    }

    /// Reads a function's name, after its result type if that is written.
    fn name_after_result(&mut self) -> Result<&'a Name<'a>> {
        self.attempt(|p| {
            let result = p.type_with_pointers()?;
            Ok(p.at_name().then_some(result))
        })?;
        self.name(Angles::Always)
    }

    /// Reads `&(name(parameters))` or `name(parameters)` as a template argument. The type of the
    /// template's parameter tells which overload that is.
    pub fn demangled_function(&mut self) -> Result<Option<&'a Expr<'a>>> {
        let (pos, span) = (self.pos(), self.span());
        let is_address = self.eat(Punct::Amp) && self.eat(Punct::LParen);
        let name = self.name_after_result()?;
        let named = self.alloc(Expr { kind: ExprKind::Name(name), pos, span });
        if is_address {
            self.prototype(&mut Attributes::new())?;
            self.expect(Punct::RParen)?;
            return Ok(Some(
                self.alloc(Expr { kind: ExprKind::Prefix(Punct::Amp, named), ..*named }),
            ));
        }
        let is_function = matches!(self.kind_of(name), NameKind::Value | NameKind::Template);
        let prototype = self.possible_prototype(Place::Block, &mut Attributes::new())?;
        Ok(prototype.filter(|prototype| is_function && !prototype.params.is_empty()).map(|_| named))
    }
}
