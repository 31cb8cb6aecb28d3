//! `#pragma pack`.

use cuda2wasm_ir::Span;

use super::lexer::Lexeme;
use super::literal::{self, Number};
use super::{Result, Symbol, Symbols, TokenKind, fail};

/// The most alignment that a member may have.
#[derive(Default)]
pub struct Packing {
    pub current: Option<u32>,
    /// What each `push` put aside, with the name that it gave.
    saved: Vec<(Option<Symbol>, Option<u32>)>,
}

impl Packing {
    /// Obeys the `operands` of the pragma at `span`.
    pub fn apply(&mut self, operands: &[Lexeme], span: Span, symbols: &Symbols) -> Result<()> {
        let mut words = operands.iter().filter_map(Lexeme::name);
        let (action, label) = (words.next(), words.next());
        match action.map(|action| &symbols[action]) {
            None => self.current = None,
            Some("push") => self.saved.push((label, self.current)),
            Some("pop") => {
                while let Some((name, alignment)) = self.saved.pop() {
                    self.current = alignment;
                    if label.is_none() || label == name {
                        break;
                    }
                }
            }
            Some(_) => return fail(span, "expected `push`, `pop` or a number in `#pragma pack`"),
        }
        for operand in operands {
            let TokenKind::Number(text) = operand.kind else { continue };
            self.current = match literal::number(&symbols[text]) {
                Ok(Number::Int(0, _)) => None,
                Ok(Number::Int(bytes @ (1 | 2 | 4 | 8 | 16), _)) => Some(bytes as u32),
                _ => return fail(operand.span, "`#pragma pack` takes 1, 2, 4, 8 or 16"),
            };
        }
        Ok(())
    }
}
