//! Steps over the parts of a declaration that declare nothing.

use super::Indexer;
use crate::error::{Result, bail};
use crate::preprocess::TokenKind::{Eof, Ident, Keyword as Word, Punct as Mark};
use crate::preprocess::{Keyword, Punct, Token};
use crate::syntax::ast::Pos;

/// The position after the `}` that matches the `{` at `open`.
pub fn skip_braces(tokens: &[Token], open: Pos) -> Result<Pos> {
    let mut depth = 0u32;
    for (offset, token) in tokens[open as usize..].iter().enumerate() {
        match token.kind {
            Mark(Punct::LBrace) => depth += 1,
            Mark(Punct::RBrace) if depth == 1 => return Ok(open + offset as Pos + 1),
            Mark(Punct::RBrace) => depth -= 1,
            Eof => break,
            _ => {}
        }
    }
    bail!(tokens[open as usize].span, "this `{{` is never closed")
}

impl Indexer<'_> {
    pub(super) fn skip_requires_clause(&mut self) -> Result<()> {
        let mut has_operand = self.is_word("requires");
        while has_operand {
            self.pos += 1;
            if self.is_word("requires") {
                self.pos += 1;
                if self.peek() == Mark(Punct::LParen) {
                    self.skip_group()?;
                }
            }
            if self.name()?.is_none() && self.peek() != Eof {
                self.skip_one()?;
            }
            has_operand = matches!(self.peek(), Mark(Punct::AmpAmp | Punct::PipePipe));
        }
        Ok(())
    }

    pub(super) fn skip_attributes(&mut self) -> Result<()> {
        use Keyword::*;
        loop {
            match (self.peek(), self.ahead(1)) {
                (
                    Word(Attribute | Declspec | Alignas | Align | LaunchBounds | Noexcept | Throw),
                    Mark(Punct::LParen),
                ) => self.pos += 1,
                (Mark(Punct::LBracket), Mark(Punct::LBracket)) => {}
                _ => return Ok(()),
            }
            self.skip_group()?;
        }
    }

    pub(super) fn skip_member_initializers(&mut self) -> Result<()> {
        let mut after_name = false;
        loop {
            match self.peek() {
                Eof | Mark(Punct::Semi | Punct::RBrace) => return Ok(()),
                Mark(Punct::LBrace) if !after_name => return Ok(()),
                kind => after_name = matches!(kind, Ident(_) | Mark(Punct::Gt | Punct::Shr)),
            }
            self.skip_one()?;
        }
    }

    /// Stops before the `,` or `;` that ends an initialiser.
    pub(super) fn skip_initializer(&mut self) -> Result<()> {
        loop {
            match self.peek() {
                Eof | Mark(Punct::Comma | Punct::Semi | Punct::RBrace) => return Ok(()),
                Word(Keyword::Global) => return Ok(()),
                Ident(_) => {
                    self.pos += 1;
                    self.skip_angles(false)?;
                }
                _ => self.skip_one()?,
            }
        }
    }

    pub(super) fn skip_statement(&mut self) -> Result<()> {
        while !matches!(self.peek(), Eof | Mark(Punct::RBrace)) && !self.eat(Punct::Semi) {
            self.skip_one()?;
        }
        Ok(())
    }

    /// Skips a token, or a whole bracketed group.
    pub(super) fn skip_one(&mut self) -> Result<()> {
        match self.peek() {
            Mark(Punct::LParen | Punct::LBracket | Punct::LBrace) => self.skip_group()?,
            _ => self.pos += 1,
        }
        Ok(())
    }

    /// Skips a bracketed group. One that lacks its closing parenthesis ends with its statement.
    pub(super) fn skip_group(&mut self) -> Result<()> {
        let mut depth = 0u32;
        loop {
            match self.peek() {
                Mark(Punct::LBrace) => self.pos = skip_braces(self.source.tokens, self.pos)? - 1,
                Mark(Punct::LParen | Punct::LBracket) => depth += 1,
                Mark(Punct::RParen | Punct::RBracket) if depth > 0 => depth -= 1,
                Eof | Mark(Punct::Semi | Punct::RBrace) => return Ok(()),
                _ => {}
            }
            self.pos += 1;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Skips `<...>` if that is what comes next. Only a list of `parameters` may contain `=`.
    pub(super) fn skip_angles(&mut self, parameters: bool) -> Result<bool> {
        if self.peek() != Mark(Punct::Lt) {
            return Ok(false);
        }
        let (start, mut depth, mut opens) = (self.pos, 0i32, true);
        while self.pos - start < MAX_ANGLED_TOKENS {
            let kind = self.peek();
            match kind {
                Mark(Punct::Lt) if opens => depth += 1,
                Mark(Punct::Gt) => depth -= 1,
                Mark(Punct::Shr) => depth -= 2,
                Mark(Punct::Eq) if !parameters => break,
                Eof | Mark(Punct::Semi | Punct::RBrace | Punct::RParen) => break,
                _ => {}
            }
            opens = matches!(kind, Ident(_) | Word(_));
            self.skip_one()?;
            if depth <= 0 {
                return Ok(true);
            }
        }
        self.pos = start;
        Ok(false)
    }
}

/// How far to look for the `>` that would make a `<` a bracket, which keeps indexing linear.
const MAX_ANGLED_TOKENS: Pos = 4096;
