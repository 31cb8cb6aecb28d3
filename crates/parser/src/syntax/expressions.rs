//! Expressions.

use cuda2wasm_ir::Span;

use super::NameKind;
use super::ast::{
    AllocationForm, Body, Capture, CastKind, Declaration, Declarator, Designator, Expr, ExprKind,
    Fold, FunctionBody, Id, Ident, Init, KeywordSet, Lambda, Name, New, Pos, Prototype, Quals,
    TemplateArg, TokenRange, TypeExpr, TypeKind,
};
use super::names::Angles;
use super::parser::Parser;
use super::specifiers::Attributes;
use crate::error::{Error, Result, bail};
use crate::preprocess::TokenKind::{self, Char, Keyword as Word, Number, Punct as Mark, Str};
use crate::preprocess::{Keyword, Punct, Token};

/// Where an expression starts.
type Start = (Pos, Span);

/// How tightly a binary operator binds. Assignment, `?` and the comma are handled apart.
fn precedence(op: Punct) -> Option<u8> {
    match op {
        Punct::Comma | Punct::Question => None,
        Punct::DotStar | Punct::ArrowStar => Some(u8::MAX),
        Punct::Spaceship => precedence(Punct::Lt).map(|level| level + 1),
        _ => op.precedence().map(|level| 2 * level),
    }
}

/// The operator that a compound assignment applies.
pub fn compound_operator(op: Punct) -> Option<Punct> {
    use Punct::*;
    Some(match op {
        PlusEq => Plus,
        MinusEq => Minus,
        StarEq => Star,
        SlashEq => Slash,
        PercentEq => Percent,
        AmpEq => Amp,
        PipeEq => Pipe,
        CaretEq => Caret,
        ShlEq => Shl,
        ShrEq => Shr,
        _ => return None,
    })
}

impl<'a> Parser<'a, '_> {
    fn start(&self) -> Start {
        (self.pos(), self.span())
    }

    fn node(&self, (pos, span): Start, kind: ExprKind<'a>) -> &'a Expr<'a> {
        self.alloc(Expr { kind, pos, span: self.since(span) })
    }

    /// The binary operator that comes next, unless it belongs to a fold.
    fn operator(&self) -> Option<Punct> {
        match self.peek() {
            Mark(Punct::Gt | Punct::Shr) if self.in_angles => None,
            Mark(op) if self.ahead(1) != Mark(Punct::Ellipsis) => Some(op),
            _ => None,
        }
    }

    pub fn expression(&mut self) -> Result<&'a Expr<'a>> {
        let start = self.start();
        let mut left = self.assignment()?;
        while self.operator() == Some(Punct::Comma) {
            self.advance();
            let right = self.assignment()?;
            left = self.node(start, ExprKind::Binary(Punct::Comma, left, right));
        }
        Ok(left)
    }

    pub fn assignment(&mut self) -> Result<&'a Expr<'a>> {
        let start = self.start();
        let left = self.conditional()?;
        match self.operator() {
            Some(op) if op == Punct::Eq || compound_operator(op).is_some() => {
                self.advance();
                let right = self.nested(Self::initializer_clause)?;
                Ok(self.node(start, ExprKind::Binary(op, left, right)))
            }
            _ => Ok(left),
        }
    }

    pub fn conditional(&mut self) -> Result<&'a Expr<'a>> {
        let start = self.start();
        let condition = self.binary(0)?;
        if !self.eat(Punct::Question) {
            return Ok(condition);
        }
        self.nested(|p| {
            let then = (!p.is(Punct::Colon)).then(|| p.bracketed(Self::expression)).transpose()?;
            p.expect(Punct::Colon)?;
            let otherwise = p.assignment()?;
            Ok(p.node(start, ExprKind::Conditional(condition, then, otherwise)))
        })
    }

    /// Reads operands joined by operators that bind more tightly than `outer`.
    fn binary(&mut self, outer: u8) -> Result<&'a Expr<'a>> {
        let start = self.start();
        let mut left = self.unary()?;
        while let Some(op) = self.operator()
            && let Some(level) = precedence(op).filter(|&level| level > outer)
        {
            self.advance();
            let right = self.binary(level)?;
            left = self.node(start, ExprKind::Binary(op, left, right));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<&'a Expr<'a>> {
        use Punct::*;
        self.nested(|p| {
            p.eat(Keyword::Extension);
            let is_global = !p.at_name() && p.eat(ColonColon);
            let start = p.start();
            let kind = match p.peek() {
                Mark(op @ (Plus | Minus | Star | Amp | Bang | Tilde | PlusPlus | MinusMinus)) => {
                    p.advance();
                    ExprKind::Prefix(op, p.unary()?)
                }
                Mark(LParen) if let Some(ty) = p.attempt(Self::cast_type)? => {
                    if p.is(LBrace) {
                        let literal = ExprKind::Construct(ty, p.initializer()?);
                        return p.postfix(start, p.node(start, literal));
                    }
                    ExprKind::Cast(CastKind::C, ty, p.unary()?)
                }
                Word(word @ (Keyword::Sizeof | Keyword::Alignof)) => p.size_query(word)?,
                Word(Keyword::New) => p.new_expression(is_global)?,
                Word(Keyword::Delete) => {
                    p.advance();
                    let is_array = p.eat(LBracket) && p.eat(RBracket);
                    ExprKind::Delete(p.unary()?, AllocationForm { is_global, is_array })
                }
                _ => {
                    let primary = p.primary()?;
                    let primary = p.node(start, primary);
                    return p.postfix(start, primary);
                }
            };
            Ok(p.node(start, kind))
        })
    }

    fn parenthesized_type(&mut self) -> Result<Option<&'a TypeExpr<'a>>> {
        self.expect(Punct::LParen)?;
        let ty = self.bracketed(Self::possible_type)?;
        Ok(ty.filter(|_| self.eat(Punct::RParen)))
    }

    /// Reads the `(T)` of a cast.
    fn cast_type(&mut self) -> Result<Option<&'a TypeExpr<'a>>> {
        use Punct::*;
        let Some(ty) = self.parenthesized_type()? else { return Ok(None) };
        let is_cast = match self.peek() {
            _ if matches!(ty.kind, TypeKind::Function(..)) => false,
            Mark(Bang | Tilde | LBrace) => true,
            Mark(
                LParen | LBracket | Plus | Minus | Star | Amp | PlusPlus | MinusMinus | ColonColon,
            ) => !self.is_doubtful(ty),
            next => !matches!(next, Mark(_)),
        };
        Ok(is_cast.then_some(ty))
    }

    fn size_query(&mut self, word: Keyword) -> Result<ExprKind<'a>> {
        let start = self.pos();
        self.advance();
        if self.eat(Punct::Ellipsis) {
            let pack = self.parenthesized(Self::ident)?;
            self.pack_names(start);
            return Ok(ExprKind::SizeofPack(pack));
        }
        let operand = match self.attempt(Self::parenthesized_type)? {
            Some(ty) => TemplateArg::Type(ty),
            None => TemplateArg::Expr(self.unary()?),
        };
        Ok(if word == Keyword::Sizeof {
            ExprKind::Sizeof(operand)
        } else {
            ExprKind::Alignof(operand)
        })
    }

    fn new_expression(&mut self, is_global: bool) -> Result<ExprKind<'a>> {
        self.advance();
        let parenthesized_type =
            |p: &mut Self| Ok(p.parenthesized_type()?.filter(|ty| !p.is_doubtful(ty)));
        let (placement, mut ty) = match self.attempt(parenthesized_type)? {
            Some(ty) => (&[][..], ty),
            None => (self.placement()?, self.type_with_pointers()?),
        };
        let mut count = None;
        let mut lengths = Vec::new();
        while self.eat(Punct::LBracket) {
            lengths.push(self.bracketed(Self::expression)?);
            self.expect(Punct::RBracket)?;
        }
        if let Some((first, inner)) = lengths.split_first() {
            count = Some(*first);
            for &length in inner.iter().rev() {
                let kind = TypeKind::Array(ty, Some(length));
                ty = self.alloc(TypeExpr { kind, quals: Quals::NONE, span: ty.span });
            }
        }
        let init = if self.is(Punct::Eq) { Init::None } else { self.initializer()? };
        let form = AllocationForm { is_global, is_array: count.is_some() };
        Ok(ExprKind::New(self.alloc(New { form, placement, ty, count, init })))
    }

    fn placement(&mut self) -> Result<&'a [Expr<'a>]> {
        if self.is(Punct::LParen) { self.call_arguments() } else { Ok(&[]) }
    }

    fn postfix(&mut self, start: Start, mut operand: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        use Punct::*;
        loop {
            let kind = match self.peek() {
                Mark(LParen) => ExprKind::Call(operand, self.call_arguments()?),
                Mark(LBracket) if self.ahead(1) != Mark(LBracket) => {
                    self.advance();
                    let index = self.bracketed(|p| match p.is(LBrace) {
                        true => p.initializer_clause(),
                        false => p.expression(),
                    })?;
                    self.expect(RBracket)?;
                    ExprKind::Binary(LBracket, operand, index)
                }
                Mark(op @ (Dot | Arrow)) => {
                    self.advance();
                    let name = self.name(Angles::Member)?;
                    ExprKind::Member { object: operand, arrow: op == Arrow, name }
                }
                TokenKind::Ident(suffix)
                    if matches!(operand.kind, ExprKind::Char(_) | ExprKind::Strings(_))
                        && self.text(suffix).starts_with('_') =>
                {
                    self.advance();
                    ExprKind::Suffixed(operand, suffix)
                }
                Mark(op @ (PlusPlus | MinusMinus)) => {
                    self.advance();
                    ExprKind::Postfix(op, operand)
                }
                Mark(Shl) if self.ahead(1) == Mark(Lt) => {
                    self.skip_launch_shape()?;
                    ExprKind::Launch(operand, self.call_arguments()?)
                }
                _ => return Ok(operand),
            };
            operand = self.node(start, kind);
        }
    }

    /// Skips `<<<grid, block>>>`, which may have spaces in its brackets.
    fn skip_launch_shape(&mut self) -> Result<()> {
        let mut closed = 0;
        while closed < 3 || !self.is(Punct::LParen) {
            closed = match self.peek() {
                Mark(Punct::Gt) => closed + 1,
                Mark(Punct::Shr) => closed + 2,
                Mark(Punct::Semi) | TokenKind::Eof => {
                    return Err(self.expected("`>>>` and arguments"));
                }
                _ => 0,
            };
            if self.is(Punct::LParen) { self.skip_brackets()? } else { self.advance() }
        }
        Ok(())
    }

    pub fn primary(&mut self) -> Result<ExprKind<'a>> {
        let single = match self.peek() {
            Number(text) => ExprKind::Number(text),
            Char(text) => ExprKind::Char(text),
            Word(Keyword::True) => ExprKind::Bool(true),
            Word(Keyword::False) => ExprKind::Bool(false),
            Word(Keyword::Nullptr) => ExprKind::Nullptr,
            Word(Keyword::This) => ExprKind::Name(self.alloc(Name::simple(self.here(Id::This)))),
            _ => return self.longer_primary(),
        };
        self.advance();
        Ok(single)
    }

    fn longer_primary(&mut self) -> Result<ExprKind<'a>> {
        use Keyword::*;
        match self.peek() {
            Str(_) => self.strings().map(ExprKind::Strings),
            Mark(Punct::LParen) => self.parenthesized(Self::inside_parentheses),
            Mark(Punct::LBracket) => self.scoped(Self::lambda),
            Word(StaticCast) => self.named_cast(CastKind::Static),
            Word(ConstCast) => self.named_cast(CastKind::Const),
            Word(ReinterpretCast) => self.named_cast(CastKind::Reinterpret),
            Word(word @ (DynamicCast | Typeid | Throw)) => {
                let message = format!("device code cannot use `{}`", word.as_str());
                Err(Error::new(self.span(), message).fatal())
            }
            Word(Noexcept) => {
                self.advance();
                self.parenthesized(Self::expression).map(ExprKind::Noexcept)
            }
            TokenKind::Ident(_) if self.eat_word("requires") => {
                self.scoped(Self::requires_expression)
            }
            TokenKind::Ident(name) if let Some(kind) = self.builtin(self.text(name))? => Ok(kind),
            _ if self.at_name() => {
                let name = self.name(Angles::IfTemplate)?;
                self.name_or_construction(name)
            }
            _ => match self.simple_type()? {
                &TypeExpr { kind: TypeKind::Named(name), .. } => self.name_or_construction(name),
                ty if matches!(self.peek(), Mark(Punct::LParen | Punct::LBrace)) => {
                    Ok(ExprKind::Construct(ty, self.initializer()?))
                }
                ty => Err(Error::new(ty.span, "expected an expression, found a type")),
            },
        }
    }

    /// Reads adjacent string literals.
    pub fn strings(&mut self) -> Result<&'a [Token]> {
        let start = self.pos() as usize;
        while matches!(self.peek(), Str(_)) {
            self.advance();
        }
        let tokens = &self.source.tokens[start..self.pos() as usize];
        if tokens.is_empty() { Err(self.expected("a string")) } else { Ok(tokens) }
    }

    /// `name(...)` is left as a call, whether or not `name` turns out to be a type.
    fn name_or_construction(&mut self, name: &'a Name<'a>) -> Result<ExprKind<'a>> {
        if !self.is(Punct::LBrace) || self.kind_of(name) == NameKind::Value {
            return Ok(ExprKind::Name(name));
        }
        let ty = TypeExpr { kind: TypeKind::Named(name), quals: Quals::NONE, span: name.span };
        Ok(ExprKind::Construct(self.alloc(ty), self.initializer()?))
    }

    /// Reads a use of a built-in whose arguments are not all expressions.
    fn builtin(&mut self, name: &'a str) -> Result<Option<ExprKind<'a>>> {
        let takes_types = name.starts_with("__is_") || name == "__builtin_bit_cast";
        if self.ahead(1) != Mark(Punct::LParen) || !(takes_types || name == "__builtin_offsetof") {
            return Ok(None);
        }
        let start = self.start();
        self.advance();
        self.advance();
        if takes_types {
            let args = self.list(Punct::RParen, Self::expandable_type_or_expression)?;
            return Ok(Some(ExprKind::Trait(name, args)));
        }
        let kind = TypeKind::Pointer { pointee: self.type_id()?, restrict: false };
        let pointer = self.alloc(TypeExpr { kind, quals: Quals::NONE, span: start.1 });
        let null = ExprKind::Cast(CastKind::C, pointer, self.node(start, ExprKind::Nullptr));
        self.expect(Punct::Comma)?;
        let (object, name) = (self.node(start, null), self.name(Angles::Member)?);
        let first = self.node(start, ExprKind::Member { object, arrow: true, name });
        let member = self.postfix(start, first)?;
        self.expect(Punct::RParen)?;
        Ok(Some(ExprKind::Offsetof(member)))
    }

    fn named_cast(&mut self, kind: CastKind) -> Result<ExprKind<'a>> {
        self.advance();
        self.expect(Punct::Lt)?;
        let ty = self.type_id()?;
        self.expect_closing_angle()?;
        Ok(ExprKind::Cast(kind, ty, self.parenthesized(Self::expression)?))
    }

    fn inside_parentheses(&mut self) -> Result<ExprKind<'a>> {
        if self.is(Punct::LBrace) {
            return self.block().map(ExprKind::Statements);
        }
        let start = self.pos();
        let (mut left, mut op) = (None, None);
        if !self.is(Punct::Ellipsis) {
            let inner = self.expression()?;
            let before = match (self.peek(), self.ahead(1)) {
                (Mark(before), Mark(Punct::Ellipsis)) if before != Punct::RParen => before,
                _ => return Ok(ExprKind::Paren(inner)),
            };
            (left, op) = (Some((inner, self.pack_names(start))), Some(before));
            self.advance();
        }
        self.advance();
        let mut right = None;
        if let Mark(after) = self.peek()
            && after != Punct::RParen
            && *op.get_or_insert(after) == after
        {
            self.advance();
            let start = self.pos();
            right = Some((self.unary()?, self.pack_names(start)));
        }
        let op = op.ok_or_else(|| self.expected("an operator"))?;
        Ok(ExprKind::Fold(self.alloc(Fold { op, left, right })))
    }

    pub fn call_arguments(&mut self) -> Result<&'a [Expr<'a>]> {
        self.expect(Punct::LParen)?;
        self.list(Punct::RParen, Self::list_element)
    }

    /// Reads an assignment expression or a braced list.
    pub fn initializer_clause(&mut self) -> Result<&'a Expr<'a>> {
        let start = self.start();
        if !self.eat(Punct::LBrace) {
            return self.assignment();
        }
        let elements = self.nested(|p| p.list(Punct::RBrace, Self::designated_element))?;
        Ok(self.node(start, ExprKind::List(elements)))
    }

    fn list_element(&mut self) -> Result<Expr<'a>> {
        let start = self.start();
        let element = self.initializer_clause()?;
        Ok(*match self.expansion(start.0) {
            Some(names) => self.node(start, ExprKind::Expansion(element, names)),
            None => element,
        })
    }

    fn designated_element(&mut self) -> Result<Expr<'a>> {
        let start = self.start();
        let designator = if self.eat(Punct::Dot) {
            Some(Designator::Field(self.ident()?))
        } else if self.is(Punct::LBracket) {
            self.attempt(|p| {
                p.advance();
                let index = p.conditional()?;
                let is_designator = p.eat(Punct::RBracket)
                    && matches!(p.peek(), Mark(Punct::Eq | Punct::Dot | Punct::LBracket));
                Ok(is_designator.then_some(Designator::Index(index)))
            })?
        } else {
            None
        };
        let Some(designator) = designator else { return self.list_element() };
        let value = match self.eat(Punct::Eq) || self.is(Punct::LBrace) {
            true => self.initializer_clause()?,
            false => self.nested(Self::designated_element).map(|inner| self.alloc(inner))?,
        };
        Ok(*self.node(start, ExprKind::Designated(designator, value)))
    }

    fn lambda(&mut self) -> Result<ExprKind<'a>> {
        let ident = self.here(Id::Operator(Punct::LParen));
        self.advance();
        let mut default_by_reference = None;
        let captures = self.list(Punct::RBracket, |p| {
            if matches!(p.ahead(1), Mark(Punct::Comma | Punct::RBracket))
                && let Mark(mark @ (Punct::Amp | Punct::Eq)) = p.peek()
            {
                default_by_reference = Some(mark == Punct::Amp);
                p.advance();
                return Ok(None);
            }
            p.capture().map(Some)
        })?;
        let captures = self.slice(&captures.iter().flatten().copied().collect::<Vec<_>>());
        let outer_invented = std::mem::take(&mut self.invented);
        let call = self.bracketed(|p| p.lambda_function(ident));
        self.invented = outer_invented;
        let (call, tokens) = call?;
        Ok(ExprKind::Lambda(self.alloc(Lambda { default_by_reference, captures, call, tokens })))
    }

    fn capture(&mut self) -> Result<Capture<'a>> {
        let by_copy = self.eat(Punct::Star);
        let this = self.here(Id::This);
        if self.eat(Keyword::This) {
            return Ok(Capture { ident: this, by_reference: !by_copy, init: None });
        }
        let (by_reference, ident) = (self.eat(Punct::Amp), self.ident()?);
        self.eat(Punct::Ellipsis);
        let init = match self.initializer()?.values() {
            [] => None,
            [value] => Some(value),
            [_, extra, ..] => bail!(extra.span, "a capture takes one value"),
        };
        self.locals.declare(ident.id, NameKind::Value);
        Ok(Capture { ident, by_reference, init })
    }

    /// Reads what follows a lambda's captures as a declaration of its `operator()`.
    fn lambda_function(&mut self, ident: Ident) -> Result<(&'a Declaration<'a>, TokenRange)> {
        let declared = if self.is(Punct::Lt) { self.template_parameters()? } else { &[] };
        let mut attributes = Attributes::new();
        let mut keywords = self.specifiers(None)?.keywords;
        let mut prototype = Prototype::default();
        if self.is(Punct::LParen) {
            prototype = *self.prototype(&mut attributes)?;
        }
        keywords = keywords.union(self.specifiers(None)?.keywords);
        self.prototype_end(&mut prototype, &mut attributes)?;
        prototype.quals.constant = !keywords.has(Keyword::Mutable);
        let params = self.slice(&[declared, &self.invented].concat());
        let templates = if params.is_empty() { &[][..] } else { self.slice(&[params]) };

        let start = self.pos();
        let body = FunctionBody { initializers: &[], statements: self.block()? };
        let type_of = |kind| self.alloc(TypeExpr { kind, quals: Quals::NONE, span: ident.span });
        let base = type_of(TypeKind::Auto);
        let ty = type_of(TypeKind::Function(base, self.alloc(prototype)));
        let declarator = Declarator::new(self.alloc(Name::simple(ident)), ty);
        let declarators =
            self.slice(&[Declarator { body: Body::Parsed(self.alloc(body)), ..declarator }]);
        let keywords = KeywordSet::default().with(Keyword::Device).with(Keyword::Constexpr);
        let call = self.alloc(Declaration { templates, keywords, base, declarators });
        Ok((call, TokenRange { start, end: self.pos() }))
    }
}
