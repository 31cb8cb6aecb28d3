//! Tokens to syntax trees, on demand.
//!
//! [`index`] finds the names that each declaration introduces without parsing it. A declaration
//! or a function's body is parsed only when something needs it. C++ cannot be parsed without
//! knowing which names are types and templates: the parser tracks the names that it has seen
//! declared, and asks an [`Oracle`] about the rest.

pub mod ast;
mod constraints;
mod declarations;
mod declarators;
mod expressions;
pub mod index;
mod names;
mod parser;
mod requests;
mod specifiers;
mod statements;

use bumpalo::Bump;

use crate::error::{Error, Result};
use crate::preprocess::{Symbol, Symbols, Token};
use ast::{Decl, Expr, FunctionBody, Name, TokenRange};
pub use expressions::compound_operator;
use parser::{Parser, Reading};
pub use requests::{Request, without_hidden_qualifiers};

/// The tokens of a translation unit, and the arena for what is made of them.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub arena: &'a Bump,
    pub tokens: &'a [Token],
    pub symbols: &'a Symbols,
}

/// What a name stands for, as far as the grammar cares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameKind {
    /// A type, or a template of types.
    Type,
    /// A function template or variable template.
    Template,
    Concept,
    Value,
    /// It cannot be told yet, as for a member of a template's instance.
    Unknown,
    Undeclared,
}

/// Knows the names declared outside the tokens being parsed.
pub trait Oracle<'a> {
    /// What `name`, which has no template arguments, stands for.
    fn kind_of(&self, name: &Name<'a>) -> NameKind;

    /// Whether any template anywhere is called `name`.
    fn names_a_template(&self, name: Symbol) -> bool;
}

/// Parses one indexed declaration, which is a member of `class` if that is given.
pub fn declaration<'a>(
    source: Source<'a>,
    tokens: TokenRange,
    class: Option<Symbol>,
    oracle: &dyn Oracle<'a>,
) -> Result<Decl<'a>> {
    Parser::new(source, tokens, oracle).outer_declaration(class).map_err(Error::fatal)
}

/// Parses a function's member initialisers and block.
pub fn function_body<'a>(
    source: Source<'a>,
    tokens: TokenRange,
    oracle: &dyn Oracle<'a>,
) -> Result<&'a FunctionBody<'a>> {
    Parser::new(source, tokens, oracle).function_body().map_err(Error::fatal)
}

/// Parses an expression.
pub fn expression<'a>(
    source: Source<'a>,
    tokens: TokenRange,
    oracle: &dyn Oracle<'a>,
) -> Result<&'a Expr<'a>> {
    Parser::new(source, tokens, oracle).expression().map_err(Error::fatal)
}

/// Parses a host function's body, with each statement that it cannot read marked as such.
pub fn host_body<'a>(
    source: Source<'a>,
    tokens: TokenRange,
    oracle: &dyn Oracle<'a>,
) -> Result<&'a FunctionBody<'a>> {
    Parser::new(source, tokens, oracle).reading(Reading::HostCode).function_body()
}

/// Parses `tokens` as the name of a kernel.
pub fn request<'a>(
    source: Source<'a>,
    tokens: TokenRange,
    oracle: &dyn Oracle<'a>,
) -> Result<Request<'a>> {
    Parser::new(source, tokens, oracle).reading(Reading::Request).request()
}
