//! Evaluates the expression of an `#if`.

use std::vec;

use cuda2wasm_ir::Span;

use super::builtin::Builtin;
use super::expand::{Context, Expander};
use super::headers::HeaderName;
use super::lexer::{Lexeme, spell};
use super::literal::{self, Number};
use super::macros::Body;
use super::{Keyword, Punct, Result, TokenKind, fail, limits, or_fail};

/// The attributes that `__has_attribute` and `__has_cpp_attribute` report.
const ATTRIBUTES: &str = "aligned always_inline const deprecated fallthrough likely maybe_unused \
    nodiscard noinline noreturn packed pure unlikely unused";

/// Answers `__has_include`.
pub type HasInclude<'a> = &'a mut dyn FnMut(&HeaderName, &mut Context) -> Result<bool>;

/// Whether the `tokens` after the directive at `span` are true.
pub fn evaluate(
    tokens: Vec<Lexeme>,
    span: Span,
    context: &mut Context,
    has_include: HasInclude,
) -> Result<bool> {
    let (expander, token) = (Expander::new(tokens.into_iter()), Lexeme::new(TokenKind::Eof, span));
    let mut parser = Parser { expander, context, has_include, token, depth: 0 };
    parser.advance()?;
    let value = parser.expression(0, true)?;
    match parser.token.kind {
        TokenKind::Eof => Ok(value.bits != 0),
        _ => parser.expected("an operator"),
    }
}

/// An `intmax_t` or `uintmax_t`.
#[derive(Clone, Copy)]
struct Integer {
    bits: u64,
    unsigned: bool,
}

impl From<bool> for Integer {
    fn from(value: bool) -> Self {
        Self { bits: value.into(), unsigned: false }
    }
}

/// The value of a binary operator, or nothing for a division by zero.
fn apply(operator: Punct, left: Integer, right: Integer) -> Option<Integer> {
    use Punct::*;
    let shifts = matches!(operator, Shl | Shr);
    let unsigned = left.unsigned || (right.unsigned && !shifts);
    let widen = |bits: u64| if unsigned { i128::from(bits) } else { (bits as i64).into() };
    let (a, b) = (widen(left.bits), widen(right.bits));
    let truth = |value: bool| Some(value.into());
    let count = right.bits.min(64) as u32;
    let value = match operator {
        Comma => return Some(right),
        PipePipe => return truth(a != 0 || b != 0),
        AmpAmp => return truth(a != 0 && b != 0),
        EqEq => return truth(a == b),
        Ne => return truth(a != b),
        Lt => return truth(a < b),
        Gt => return truth(a > b),
        Le => return truth(a <= b),
        Ge => return truth(a >= b),
        Pipe => a | b,
        Caret => a ^ b,
        Amp => a & b,
        Shl => a << count,
        Shr => a >> count,
        Plus => a + b,
        Minus => a - b,
        Star => a.wrapping_mul(b),
        Slash => a.checked_div(b)?,
        Percent => a.checked_rem(b)?,
        _ => unreachable!("{operator:?} has no precedence"),
    };
    Some(Integer { bits: value as u64, unsigned })
}

struct Parser<'a, 'b> {
    expander: Expander<vec::IntoIter<Lexeme>>,
    context: &'a mut Context,
    has_include: HasInclude<'b>,
    /// The token to look at next. At the end, it has the span of the one before.
    token: Lexeme,
    depth: usize,
}

impl Parser<'_, '_> {
    fn advance(&mut self) -> Result<()> {
        let next = self.expander.next(self.context)?;
        self.move_to(next);
        Ok(())
    }

    fn advance_unexpanded(&mut self) -> Result<()> {
        let next = self.expander.next_unexpanded(self.context)?;
        self.move_to(next);
        Ok(())
    }

    fn move_to(&mut self, next: Lexeme) {
        let span = if next.kind == TokenKind::Eof { self.token.span } else { next.span };
        self.token = Lexeme { span, ..next };
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match self.context.symbols.spelling(self.token.kind) {
            "" => "the end of the line".into(),
            text => format!("`{text}`"),
        };
        fail(self.token.span, format!("expected {what} in this condition, found {found}"))
    }

    fn require(&self, punct: Punct) -> Result<()> {
        if self.token.is(punct) { Ok(()) } else { self.expected(&format!("`{}`", punct.as_str())) }
    }

    /// Reads operators that bind tighter than `floor`. Where it is not `live`, as after `0 &&`,
    /// dividing by zero is no error.
    fn expression(&mut self, floor: u8, live: bool) -> Result<Integer> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            let message = format!("this condition is nested more than {} deep", limits::NESTING);
            return fail(self.token.span, message);
        }
        let mut left = self.operand(live)?;
        while let TokenKind::Punct(operator) = self.token.kind.classified()
            && let Some(level) = operator.precedence().filter(|&level| level > floor)
        {
            let (span, holds) = (self.token.span, left.bits != 0);
            self.advance()?;
            left = if operator == Punct::Question {
                let then = self.expression(0, live && holds)?;
                self.require(Punct::Colon)?;
                self.advance()?;
                let otherwise = self.expression(level - 1, live && !holds)?;
                let bits = if holds { then.bits } else { otherwise.bits };
                Integer { bits, unsigned: then.unsigned || otherwise.unsigned }
            } else {
                let decided = operator == if holds { Punct::PipePipe } else { Punct::AmpAmp };
                let right = self.expression(level, live && !decided)?;
                match apply(operator, left, right) {
                    None if live => return fail(span, "this condition divides by zero"),
                    value => value.unwrap_or(left),
                }
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self, live: bool) -> Result<Integer> {
        use Punct::*;
        let (span, symbols) = (self.token.span, &self.context.symbols);
        let value = match self.token.kind.classified() {
            TokenKind::Punct(operator @ (Plus | Minus | Tilde | Bang)) => {
                self.advance()?;
                let value = self.expression(u8::MAX, live)?;
                return Ok(match operator {
                    Minus => Integer { bits: value.bits.wrapping_neg(), ..value },
                    Tilde => Integer { bits: !value.bits, ..value },
                    Bang => (value.bits == 0).into(),
                    _ => value,
                });
            }
            TokenKind::Punct(LParen) => {
                self.advance()?;
                let value = self.expression(0, live)?;
                self.require(RParen)?;
                value
            }
            TokenKind::Number(text) => match or_fail(literal::number(&symbols[text]), span)? {
                Number::Int(bits, _) => {
                    let unsigned = symbols[text].contains(['u', 'U']) || bits > i64::MAX as u64;
                    Integer { bits, unsigned }
                }
                Number::Float(..) => return self.expected("an integer"),
            },
            TokenKind::Char(text) => {
                let bits = or_fail(literal::character(&symbols[text]), span)?.value as u64;
                Integer { bits, unsigned: false }
            }
            TokenKind::Keyword(keyword) => (keyword == Keyword::True).into(),
            TokenKind::Ident(name) if &symbols[name] == "defined" => self.defined()?.into(),
            TokenKind::Ident(name) => {
                match self.context.macros.get(name).map(|found| &found.body) {
                    Some(&Body::Builtin(operator)) => self.query(operator)?.into(),
                    _ => false.into(),
                }
            }
            _ => return self.expected("a value"),
        };
        self.advance()?;
        Ok(value)
    }

    /// Reads up to the last token of a `defined` operator.
    fn defined(&mut self) -> Result<bool> {
        self.advance_unexpanded()?;
        let parenthesized = self.token.is(Punct::LParen);
        if parenthesized {
            self.advance_unexpanded()?;
        }
        let Some(name) = self.token.name() else { return self.expected("a macro's name") };
        if parenthesized {
            self.advance_unexpanded()?;
            self.require(Punct::RParen)?;
        }
        Ok(self.context.is_defined(name))
    }

    /// Reads up to the `)` of a `__has_...` operator.
    fn query(&mut self, operator: Builtin) -> Result<bool> {
        let span = self.token.span;
        self.advance()?;
        self.require(Punct::LParen)?;
        let mut operand = Vec::new();
        self.advance_unexpanded()?;
        while !self.token.is(Punct::RParen) && self.token.kind != TokenKind::Eof {
            operand.push(self.token);
            self.advance_unexpanded()?;
        }
        self.require(Punct::RParen)?;
        match operator {
            Builtin::HasInclude | Builtin::HasIncludeNext => {
                let next = operator == Builtin::HasIncludeNext;
                let header = HeaderName::parse(operand, span, next, self.context)?;
                (self.has_include)(&header, self.context)
            }
            Builtin::HasAttribute | Builtin::HasCppAttribute => {
                let text = spell(&operand, &self.context.symbols);
                let name = text.trim_start_matches("gnu::").trim_matches('_');
                Ok(ATTRIBUTES.split(' ').any(|known| known == name))
            }
            // Code that asks for a builtin has a portable way to do without it.
            _ => Ok(false),
        }
    }
}
