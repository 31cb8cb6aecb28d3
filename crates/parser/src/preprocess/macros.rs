//! Macro definitions, and the table of those in force.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::Span;
use rustc_hash::FxHashMap;

use super::builtin::Builtin;
use super::lexer::Lexeme;
use super::{Punct, Result, Symbol, Symbols, TokenKind, fail};

/// What a name stands for.
pub struct Macro {
    /// Its name, as shown in a trace.
    pub name: std::sync::Arc<str>,
    /// Its name in its `#define`.
    pub span: Span,
    /// Whether the compiler or a bundled header defines it.
    pub library: bool,
    /// Present if it is used like a function.
    pub parameters: Option<Parameters>,
    pub body: Body,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Parameters {
    /// How many there are, `...` included.
    pub count: usize,
    pub variadic: bool,
}

#[derive(PartialEq)]
pub enum Body {
    Pieces(Vec<Piece>),
    Builtin(Builtin),
}

/// One operand of a replacement list.
pub struct Piece {
    pub kind: PieceKind,
    /// Its first token, which gives its place and spacing.
    pub token: Lexeme,
    /// Whether `#` comes before it.
    pub stringized: bool,
    /// Whether `##` comes before it.
    pub pasted: bool,
}

#[derive(PartialEq)]
pub enum PieceKind {
    Token,
    Parameter(usize),
    /// `__VA_OPT__(...)`
    Optional(Vec<Piece>),
}

impl PartialEq for Piece {
    fn eq(&self, other: &Self) -> bool {
        let key = |piece: &Self| (piece.token.kind, piece.stringized, piece.pasted);
        key(self) == key(other) && self.kind == other.kind
    }
}

impl Macro {
    /// Parses what follows `#define NAME`.
    pub fn parse(
        (name, span): (Symbol, Span),
        tokens: &[Lexeme],
        library: bool,
        symbols: &mut Symbols,
    ) -> Result<Self> {
        let mut parser = Parser { tokens: tokens.iter(), names: FxHashMap::default(), span };
        let function_like = tokens.first().is_some_and(|t| t.is(Punct::LParen) && !t.spaced);
        let parameters = function_like.then(|| parser.parameters(symbols)).transpose()?;
        let variadic = parameters.is_some_and(|parameters| parameters.variadic);
        let optional = variadic.then(|| symbols.intern("__VA_OPT__"));
        let body = Body::Pieces(parser.pieces(function_like, optional)?);
        Ok(Self { name: symbols[name].into(), span, library, parameters, body })
    }

    /// Whether both mean the same.
    pub fn is_same(&self, other: &Self) -> bool {
        self.parameters == other.parameters && self.body == other.body
    }
}

struct Parser<'a> {
    tokens: std::slice::Iter<'a, Lexeme>,
    /// The position of each parameter.
    names: FxHashMap<Symbol, usize>,
    /// The last token read.
    span: Span,
}

impl Parser<'_> {
    fn next(&mut self) -> Option<Lexeme> {
        self.tokens.next().copied().inspect(|token| self.span = token.span)
    }

    fn eat(&mut self, punct: Punct) -> bool {
        self.tokens.as_slice().first().is_some_and(|token| token.is(punct)) && self.next().is_some()
    }

    fn parameters(&mut self, symbols: &mut Symbols) -> Result<Parameters> {
        self.eat(Punct::LParen);
        let mut variadic = false;
        while !self.eat(Punct::RParen) {
            if variadic || !(self.names.is_empty() || self.eat(Punct::Comma)) {
                return fail(self.span, "expected `)` after a macro's parameters");
            }
            let name;
            (name, variadic) = match self.next().map(|token| token.kind) {
                Some(TokenKind::Ident(name)) => (name, self.eat(Punct::Ellipsis)),
                Some(TokenKind::Punct(Punct::Ellipsis)) => (symbols.intern("__VA_ARGS__"), true),
                _ => return fail(self.span, "expected the name of a macro parameter"),
            };
            if self.names.insert(name, self.names.len()).is_some() {
                return fail(self.span, format!("two parameters are named `{}`", &symbols[name]));
            }
        }
        Ok(Parameters { count: self.names.len(), variadic })
    }

    /// Reads all that is left. `optional` is `__VA_OPT__`, where that may be used.
    fn pieces(&mut self, function_like: bool, optional: Option<Symbol>) -> Result<Vec<Piece>> {
        let mut pieces = Vec::with_capacity(self.tokens.len());
        while self.tokens.len() > 0 {
            let mut pasted = false;
            while self.eat(Punct::HashHash) {
                pasted = true;
            }
            let Some(token) = self.next().filter(|_| !(pasted && pieces.is_empty())) else {
                return fail(self.span, "`##` needs a token on each side");
            };
            let stringized = function_like && token.is(Punct::Hash);
            let operand = if stringized { self.next() } else { Some(token) };
            let kind = match operand.and_then(|operand| operand.name()) {
                Some(name) if Some(name) == optional => PieceKind::Optional(self.optional()?),
                Some(name) if let Some(&index) = self.names.get(&name) => {
                    PieceKind::Parameter(index)
                }
                _ if stringized => return fail(token.span, "`#` must come before a parameter"),
                _ => PieceKind::Token,
            };
            let token = Lexeme { spaced: token.spaced && !pieces.is_empty(), ..token };
            pieces.push(Piece { kind, token, stringized, pasted });
        }
        Ok(pieces)
    }

    /// Reads the parenthesised operand of `__VA_OPT__`.
    fn optional(&mut self) -> Result<Vec<Piece>> {
        let (rest, mut depth) = (self.tokens.as_slice(), 0);
        let close = rest.iter().position(|token| {
            depth += i32::from(token.is(Punct::LParen)) - i32::from(token.is(Punct::RParen));
            depth <= 0
        });
        let Some(close @ 1..) = close else {
            return fail(self.span, "`__VA_OPT__` needs an operand in parentheses");
        };
        self.tokens = rest[1..close].iter();
        let pieces = self.pieces(true, None);
        self.tokens = rest[close + 1..].iter();
        pieces
    }
}

/// The macros in force.
#[derive(Clone, Default)]
pub struct Macros {
    entries: SecondaryMap<Symbol, Option<Rc<Macro>>>,
    /// What `#pragma push_macro` has put aside.
    saved: FxHashMap<Symbol, Vec<Option<Rc<Macro>>>>,
}

impl Macros {
    #[inline]
    pub fn get(&self, name: Symbol) -> Option<&Rc<Macro>> {
        self.entries[name].as_ref()
    }

    /// Defines or undefines a name.
    pub fn set(&mut self, name: Symbol, definition: Option<Macro>) {
        self.entries[name] = definition.map(Rc::new);
    }

    pub fn save(&mut self, name: Symbol) {
        self.saved.entry(name).or_default().push(self.entries[name].clone());
    }

    pub fn restore(&mut self, name: Symbol) {
        if let Some(definition) = self.saved.get_mut(&name).and_then(Vec::pop) {
            self.entries[name] = definition;
        }
    }
}
