//! The parser's state: its place, the names that it has seen declared, and backtracking.

use cuda2wasm_ir::Span;
use rustc_hash::FxHashMap;

use super::ast::{Id, Ident, PackNames, Pos, TemplateArg, TemplateParam, TokenRange};
use super::{NameKind, Oracle, Source, index};
use crate::error::{Error, Result, recover};
use crate::limits;
use crate::preprocess::{Keyword, Punct, Symbol, TokenKind};

/// A place between tokens, or inside one that starts with `>`.
#[derive(Clone, Copy)]
pub struct Cursor {
    pos: Pos,
    /// How many of the token's `>` have closed template argument lists.
    closed: u8,
}

/// What kind of text is being parsed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    DeviceCode,
    /// It may use names and macros from headers that were never read.
    HostCode,
    /// A kernel's name, which a demangler may have written.
    Request,
}

pub struct Parser<'a, 'o> {
    pub reading: Reading,
    pub source: Source<'a>,
    pub oracle: &'o dyn Oracle<'a>,
    at: Cursor,
    end: Pos,
    pub locals: Locals,
    /// Whether a `>` ends the expression being parsed.
    pub in_angles: bool,
    /// The template parameters that `auto` function parameters have asked for.
    pub invented: Vec<TemplateParam<'a>>,
    /// Each template argument list already read, so that nesting does not multiply backtracking.
    pub argument_lists: FxHashMap<Pos, Result<(&'a [TemplateArg<'a>], Cursor)>>,
    /// Where each pack expansion already read starts and ends.
    expansions: FxHashMap<Pos, Pos>,
    depth: u64,
    reread: u64,
}

/// The names declared within the tokens being parsed.
#[derive(Default)]
pub struct Locals {
    kinds: FxHashMap<Symbol, NameKind>,
    shadowed: Vec<(Symbol, Option<NameKind>)>,
    /// Whether a `using namespace` has brought in names that the oracle cannot see.
    pub incomplete: bool,
}

impl Locals {
    pub fn declare(&mut self, id: Id, kind: NameKind) {
        if let Id::Plain(symbol) = id {
            self.shadowed.push((symbol, self.kinds.insert(symbol, kind)));
        }
    }

    pub fn kind_of(&self, id: Id) -> Option<NameKind> {
        let Id::Plain(symbol) = id else { return None };
        self.kinds.get(&symbol).copied()
    }

    fn forget_since(&mut self, mark: usize) {
        for (symbol, outer) in self.shadowed.drain(mark..).rev() {
            match outer {
                Some(kind) => self.kinds.insert(symbol, kind),
                None => self.kinds.remove(&symbol),
            };
        }
    }
}

impl<'a, 'o> Parser<'a, 'o> {
    pub fn new(source: Source<'a>, tokens: TokenRange, oracle: &'o dyn Oracle<'a>) -> Self {
        Self {
            reading: Reading::DeviceCode,
            source,
            oracle,
            at: Cursor { pos: tokens.start, closed: 0 },
            end: tokens.end,
            locals: Locals::default(),
            in_angles: false,
            invented: Vec::new(),
            argument_lists: FxHashMap::default(),
            expansions: FxHashMap::default(),
            depth: 0,
            reread: 0,
        }
    }

    pub fn reading(self, reading: Reading) -> Self {
        Self { reading, ..self }
    }

    pub fn alloc<T: Copy>(&self, value: T) -> &'a T {
        self.source.arena.alloc(value)
    }

    pub fn slice<T: Copy>(&self, values: &[T]) -> &'a [T] {
        self.source.arena.alloc_slice_copy(values)
    }

    pub fn text(&self, symbol: Symbol) -> &'a str {
        &self.source.symbols[symbol]
    }

    pub fn pos(&self) -> Pos {
        self.at.pos
    }

    pub fn cursor(&self) -> Cursor {
        self.at
    }

    pub fn jump(&mut self, to: Cursor) {
        self.at = to;
    }

    pub fn ahead(&self, count: u32) -> TokenKind {
        let pos = self.at.pos + count;
        if pos < self.end { self.source.tokens[pos as usize].kind } else { TokenKind::Eof }
    }

    pub fn peek(&self) -> TokenKind {
        match (self.ahead(0), self.at.closed) {
            (kind, 0) => kind,
            (TokenKind::Punct(Punct::Shr), _) => Punct::Gt.into(),
            (TokenKind::Punct(Punct::ShrEq), 1) => Punct::Ge.into(),
            _ => Punct::Eq.into(),
        }
    }

    pub fn is(&self, kind: impl Into<TokenKind>) -> bool {
        self.peek() == kind.into()
    }

    /// The span of the next token, or of the last one at the end.
    pub fn span(&self) -> Span {
        self.source.tokens[self.at.pos.min(self.end.saturating_sub(1)) as usize].span
    }

    /// From `start` to the token just read.
    pub fn since(&self, start: Span) -> Span {
        let last = self.at.pos.saturating_sub(Pos::from(self.at.closed == 0));
        start.to(self.source.tokens[last as usize].span)
    }

    pub fn advance(&mut self) {
        self.at = Cursor { pos: self.end.min(self.at.pos + 1), closed: 0 };
    }

    pub fn eat(&mut self, kind: impl Into<TokenKind>) -> bool {
        let found = self.is(kind);
        if found {
            self.advance();
        }
        found
    }

    /// Reads a name that is a keyword only in some places.
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.source.symbols.get(word).is_some_and(|word| self.eat(TokenKind::Ident(word)))
    }

    pub fn expect(&mut self, kind: impl Into<TokenKind>) -> Result<()> {
        let kind = kind.into();
        if self.eat(kind) {
            return Ok(());
        }
        let wanted = format!("`{}`", self.source.symbols.spelling(kind));
        if kind == Punct::Semi.into() && self.at.pos > 0 {
            // What follows a missing semicolon is usually on the next line, and not at fault.
            let previous = self.source.tokens[self.at.pos as usize - 1].span;
            return Err(Error::new(previous, self.expected(&wanted).message()));
        }
        Err(self.expected(&wanted))
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.is(TokenKind::Eof) { Ok(()) } else { Err(self.expected("nothing more")) }
    }

    pub fn expected(&self, what: &str) -> Error {
        let message = match self.peek() {
            TokenKind::Eof => format!("expected {what} after this"),
            found => format!("expected {what}, found `{}`", self.source.symbols.spelling(found)),
        };
        Error::new(self.span(), message)
    }

    /// Reads a `>`, which may be the start of a longer token.
    pub fn expect_closing_angle(&mut self) -> Result<()> {
        match self.peek() {
            TokenKind::Punct(Punct::Shr | Punct::Ge | Punct::ShrEq) => self.at.closed += 1,
            _ => self.expect(Punct::Gt)?,
        }
        Ok(())
    }

    /// What stands here if it is called `id`.
    pub fn here(&self, id: Id) -> Ident {
        Ident { id, pos: self.pos(), span: self.span() }
    }

    pub fn ident(&mut self) -> Result<Ident> {
        let TokenKind::Ident(symbol) = self.peek() else { return Err(self.expected("a name")) };
        let ident = self.here(Id::Plain(symbol));
        self.advance();
        Ok(ident)
    }

    /// Skips all that is left, and gives the position after it.
    pub fn skip_to_end(&mut self) -> Pos {
        self.at = Cursor { pos: self.end, closed: 0 };
        self.end
    }

    /// Skips `{...}`.
    pub fn skip_braces(&mut self) -> Result<()> {
        self.at.pos = index::skip_braces(self.source.tokens, self.at.pos)?.min(self.end);
        Ok(())
    }

    /// Skips `(...)` or `[...]`.
    pub fn skip_brackets(&mut self) -> Result<()> {
        let mut depth = 0u32;
        loop {
            match self.peek() {
                TokenKind::Punct(Punct::LParen | Punct::LBracket) => depth += 1,
                TokenKind::Punct(Punct::RParen | Punct::RBracket) if depth > 0 => depth -= 1,
                kind if kind == TokenKind::Eof || depth == 0 => {
                    return Err(self.expected("a bracket"));
                }
                _ => {}
            }
            self.advance();
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Reads items separated by commas, then `close`.
    pub fn list<T: Copy>(
        &mut self,
        close: Punct,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<&'a [T]> {
        self.bracketed(|p| {
            let mut items = Vec::new();
            while !p.is(close) || (close != Punct::RBrace && !items.is_empty()) {
                items.push(item(p)?);
                if !p.eat(Punct::Comma) {
                    break;
                }
            }
            p.expect(close)?;
            Ok(p.slice(&items))
        })
    }

    /// Parses something one level deeper.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        limits::NESTING.check(self.depth, self.span())?;
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Parses what is inside brackets, where `>` is an operator again.
    pub fn bracketed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.with_angles(false, parse)
    }

    pub fn with_angles<T>(&mut self, in_angles: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_angles, in_angles);
        let result = parse(self);
        self.in_angles = outer;
        result
    }

    pub fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(Punct::LParen)?;
        let result = self.bracketed(parse)?;
        self.expect(Punct::RParen)?;
        Ok(result)
    }

    /// Parses something whose declarations end with it.
    pub fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mark = self.locals.shadowed.len();
        let result = parse(self);
        self.locals.forget_since(mark);
        result
    }

    /// Parses something if it is there, and otherwise reads nothing.
    pub fn attempt<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let (start, locals, invented) = (self.at, self.locals.shadowed.len(), self.invented.len());
        let result = recover(parse(self))?.flatten();
        if result.is_none() {
            self.reread += u64::from(self.at.pos - start.pos);
            limits::BACKTRACKING.check(self.reread, self.span())?;
            self.at = start;
            self.locals.forget_since(locals);
            self.invented.truncate(invented);
        }
        Ok(result)
    }

    /// What `parse` finds ahead, without reading it.
    pub fn look_ahead<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut found = None;
        self.attempt(|p| {
            found = Some(parse(p)?);
            Ok(None::<()>)
        })?;
        Ok(found)
    }

    /// Marks the tokens from `start` to here as a pack expansion, and gives the names in them
    /// that no expansion inside has used.
    pub fn pack_names(&mut self, start: Pos) -> PackNames<'a> {
        let (mut names, mut pos, end) = (Vec::new(), start, self.pos());
        while pos < end {
            if let Some(&inner_end) = self.expansions.get(&pos).filter(|&&inner| inner < end) {
                pos = inner_end;
                continue;
            }
            let token = self.source.tokens[pos as usize];
            let is_member = matches!(
                self.source.tokens[pos as usize - 1].kind,
                TokenKind::Punct(Punct::Dot | Punct::Arrow | Punct::ColonColon)
            );
            let id = match token.kind {
                TokenKind::Ident(symbol) if !is_member => Some(Id::Plain(symbol)),
                TokenKind::Keyword(Keyword::Auto) => Some(Id::Invented(pos)),
                _ => None,
            };
            names.extend(id.map(|id| Ident { id, pos, span: token.span }));
            pos += 1;
        }
        self.expansions.insert(start, end);
        self.slice(&names)
    }

    /// Reads the `...` that makes the tokens from `start` a pack expansion, if it is there.
    pub fn expansion(&mut self, start: Pos) -> Option<PackNames<'a>> {
        self.eat(Punct::Ellipsis).then(|| self.pack_names(start))
    }
}
