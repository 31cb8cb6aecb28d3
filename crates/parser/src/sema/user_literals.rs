//! Literals with a suffix, such as `90.0_deg`, which call a literal operator.

use super::arithmetic;
use super::build::Build;
use super::call::{self, Dispatch};
use super::entity::Overload;
use super::expr::{self, Operand};
use super::lookup::{self, Filter};
use super::overload::{self, Call};
use super::scope::Scope;
use super::template::Given;
use super::tree::Expr;
use super::types::{Arithmetic, Type};
use crate::error::{Error, Result};
use crate::preprocess::literal::{Encoding, Text};
use crate::syntax::ast::{Id, Ident, Pos};

/// The literal operators for one suffix.
pub struct Suffix<'a> {
    b: Build<'a>,
    text: &'a str,
    overloads: Vec<Overload<'a>>,
}

impl<'a> Suffix<'a> {
    pub fn find(scope: &'a Scope<'a>, b: Build<'a>, text: &'a str, pos: Pos) -> Result<Self> {
        let ident = b.cx.source.symbols.get(text).map(|it| Ident {
            id: Id::Literal(it),
            pos,
            span: b.span,
        });
        let found = ident.map(|ident| lookup::unqualified(scope, ident, Filter::NonMember));
        let overloads = lookup::functions(found.transpose()?.unwrap_or_default())?;
        if overloads.is_empty() {
            return Err(Error::new(b.span, format!("no `operator\"\"{text}` is declared")));
        }
        Ok(Self { b, text, overloads })
    }

    /// After a character or a string.
    pub fn on_text(self, literal: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        let length = literal.ty.element().map(|_| i128::from(literal.ty.innermost().1) - 1);
        let length = length.map(|length| self.b.integer(Type::SIZE, length));
        self.call(&[literal].into_iter().chain(length).map(Operand::Expr).collect::<Vec<_>>(), None)
    }

    /// After a number. The operator takes its value if one does, and else its spelling.
    pub fn on_number(self, digits: &str) -> Result<&'a Expr<'a>> {
        let (b, value) = (self.b, expr::number(self.b, digits)?);
        let widest = if value.ty.is_integral() {
            Arithmetic::UnsignedLongLong
        } else {
            Arithmetic::LongDouble
        };
        let takes = |ty| {
            self.overloads.iter().filter_map(|one| one.function()).any(|one| one.ty.params == [ty])
        };
        let spelling = expr::string(b, Text { bytes: digits.into(), encoding: Encoding::Narrow });
        if takes(widest.into()) {
            self.call(&[arithmetic::convert(b, value, widest.into()).into()], None)
        } else if takes(spelling.ty.decayed(b.cx)) {
            self.call(&[spelling.into()], None)
        } else {
            let character =
                |byte: u8| Given::Value(b.integer(Arithmetic::Char.into(), byte.into()).into());
            self.call(&[], Some(b.cx.slice(&digits.bytes().map(character).collect::<Vec<_>>())))
        }
    }

    fn call(self, args: &[Operand<'a>], given: Option<&'a [Given<'a>]>) -> Result<&'a Expr<'a>> {
        let (b, name) = (self.b, format!("operator\"\"{}", self.text));
        let call = Call { given, ..Call::new(b.cx.slice(args), b.span) };
        let chosen = overload::resolve(b.cx, &name, &self.overloads, &call)?;
        call::build(b, chosen, None, call.args, Dispatch::Static)
    }
}
