//! Statements.

use super::NameKind;
use super::ast::{
    Asm, AsmOperand, Decl, Declaration, Declarator, Expr, ExprKind, Head, Init, Stmt, StmtKind,
};
use super::declarators::Place;
use super::parser::{Parser, Reading};
use super::specifiers::Attributes;
use crate::error::{Error, Result, bail};
use crate::preprocess::TokenKind::{Eof, Ident, Keyword as Word, Punct as Mark, Str};
use crate::preprocess::{Keyword, Punct, Symbol};

impl<'a> Parser<'a, '_> {
    pub fn block(&mut self) -> Result<&'a [Stmt<'a>]> {
        self.expect(Punct::LBrace)?;
        self.scoped(|p| {
            let mut statements = Vec::new();
            while !p.is(Punct::RBrace) && !p.is(Eof) {
                statements.push(p.bracketed(Self::statement)?);
            }
            p.expect(Punct::RBrace)?;
            Ok(p.slice(&statements))
        })
    }

    /// Reads the body of a selection or loop as a block. A label is a statement of its own, so
    /// the body goes on to the first statement that is not one.
    fn substatement(&mut self) -> Result<&'a Stmt<'a>> {
        let start = self.span();
        self.scoped(|p| {
            let mut statements = vec![p.statement()?];
            while let [.., last] = &*statements
                && matches!(last.kind, StmtKind::Case(..) | StmtKind::Default | StmtKind::Label(_))
            {
                statements.push(p.statement()?);
            }
            Ok(p.alloc(match *statements {
                [block @ Stmt { kind: StmtKind::Block(_), .. }] => block,
                _ => Stmt { kind: StmtKind::Block(p.slice(&statements)), span: start },
            }))
        })
    }

    fn statement(&mut self) -> Result<Stmt<'a>> {
        while (self.peek(), self.ahead(1)) == (Mark(Punct::LBracket), Mark(Punct::LBracket)) {
            self.skip_brackets()?;
        }
        if self.is(Keyword::Attribute) {
            // As in `__attribute__((fallthrough));`, it may be all that there is.
            self.attempt(|p| {
                p.attributes(&mut Attributes::new()).map(|()| p.is(Punct::Semi).then_some(()))
            })?;
        }
        let span = self.span();
        let kind = match self.reading {
            Reading::HostCode => self.host_statement()?,
            _ => self.nested(Self::statement_kind)?,
        };
        Ok(Stmt { kind, span })
    }

    /// One that cannot be read reaches to its `;`, or to a block, which is then read by itself.
    fn host_statement(&mut self) -> Result<StmtKind<'a>> {
        let read = self.attempt(|p| match p.nested(Self::statement_kind) {
            Err(error) if !error.is_limit() => Ok(None),
            kind => kind.map(Some),
        })?;
        if let Some(kind) = read {
            return Ok(kind);
        }
        loop {
            match self.peek() {
                Mark(Punct::LParen | Punct::LBracket) => self.skip_brackets()?,
                Mark(Punct::LBrace) => self.skip_braces()?,
                Mark(Punct::Semi) => return self.ended_by(Punct::Semi, StmtKind::Unreadable),
                Mark(Punct::RBrace) | Eof => return Ok(StmtKind::Unreadable),
                _ => self.advance(),
            }
            if self.is(Punct::LBrace) {
                return Ok(StmtKind::Unreadable);
            }
        }
    }

    fn statement_kind(&mut self) -> Result<StmtKind<'a>> {
        use Keyword::*;
        let keyword = match (self.peek(), self.ahead(1)) {
            (Mark(Punct::LBrace), _) => return self.block().map(StmtKind::Block),
            (Ident(label), Mark(Punct::Colon)) => {
                self.advance();
                return self.ended_by(Punct::Colon, StmtKind::Label(label));
            }
            (Word(word @ (If | Switch | While | For | Do | Case | Default | Keyword::Asm)), _) => {
                word
            }
            (Word(word @ (Break | Continue | Return | Goto)), _) => word,
            (Word(Try), _) => {
                return Err(Error::new(self.span(), "device code cannot use exceptions").fatal());
            }
            _ => return self.simple_statement().and_then(|kind| self.ended_by(Punct::Semi, kind)),
        };
        self.advance();
        let jump = match keyword {
            If => return self.scoped(Self::if_statement),
            For => return self.scoped(Self::for_statement),
            Switch => return self.scoped(|p| Ok(StmtKind::Switch(p.head()?, p.substatement()?))),
            While => {
                return self.scoped(|p| {
                    Ok(StmtKind::For { head: p.head()?, step: None, body: p.substatement()? })
                });
            }
            Case => {
                let first = self.conditional()?;
                let last = self.eat(Punct::Ellipsis).then(|| self.conditional()).transpose()?;
                return self.ended_by(Punct::Colon, StmtKind::Case(first, last));
            }
            Default => return self.ended_by(Punct::Colon, StmtKind::Default),
            Do => {
                let body = self.substatement()?;
                self.expect(While)?;
                StmtKind::DoWhile(body, self.parenthesized(Self::expression)?)
            }
            Keyword::Asm => self.asm()?,
            Break => StmtKind::Break,
            Continue => StmtKind::Continue,
            Goto => StmtKind::Goto(self.label()?),
            _ if self.is(Punct::LBrace) => StmtKind::Return(Some(self.initializer_clause()?)),
            _ => StmtKind::Return(self.expression_before(Punct::Semi)?),
        };
        self.ended_by(Punct::Semi, jump)
    }

    fn ended_by(&mut self, end: Punct, kind: StmtKind<'a>) -> Result<StmtKind<'a>> {
        self.expect(end).map(|()| kind)
    }

    fn label(&mut self) -> Result<Symbol> {
        let Ident(label) = self.peek() else { return Err(self.expected("a label")) };
        self.advance();
        Ok(label)
    }

    fn expression_before(&mut self, end: Punct) -> Result<Option<&'a Expr<'a>>> {
        (!self.is(end)).then(|| self.expression()).transpose()
    }

    fn asm(&mut self) -> Result<StmtKind<'a>> {
        self.eat(Keyword::Volatile);
        self.parenthesized(|p| {
            let text = p.strings()?;
            let mut asm = Asm { text, outputs: &[], inputs: &[], clobbers_memory: false };
            let mut colons = 0;
            while let Mark(mark @ (Punct::Colon | Punct::ColonColon)) = p.peek() {
                colons += mark.as_str().len();
                p.advance();
                let mut operands = Vec::new();
                while let Str(quoted) = p.peek() {
                    let constraint = p.text(quoted).trim_matches('"');
                    p.advance();
                    asm.clobbers_memory |= constraint == "memory";
                    if colons <= 2 {
                        operands.push(AsmOperand {
                            constraint,
                            value: p.parenthesized(Self::expression)?,
                        });
                    }
                    p.eat(Punct::Comma);
                }
                match colons {
                    1 => asm.outputs = p.slice(&operands),
                    2 => asm.inputs = p.slice(&operands),
                    _ => {}
                }
            }
            Ok(StmtKind::Asm(p.alloc(asm)))
        })
    }

    /// Reads a declaration, an expression or nothing, up to the `;`.
    fn simple_statement(&mut self) -> Result<StmtKind<'a>> {
        if let Some(decl) = self.keyword_declaration()? {
            return Ok(StmtKind::Decl(decl));
        }
        if let Some(declaration) = self.possible_declaration()? {
            return Ok(StmtKind::Decl(Decl::Simple(declaration)));
        }
        Ok(self.expression_before(Punct::Semi)?.map_or(StmtKind::Empty, StmtKind::Expr))
    }

    /// Reads a declaration if what comes next can be one.
    fn possible_declaration(&mut self) -> Result<Option<&'a Declaration<'a>>> {
        use Punct::*;
        let is_certain = match self.next_name()? {
            Some((NameKind::Type, [next, ..])) => !matches!(next, Mark(LParen | LBrace)),
            Some((NameKind::Concept, [Word(Keyword::Auto), ..])) => true,
            Some((NameKind::Unknown | NameKind::Undeclared, next)) => match next {
                [Ident(_) | Word(Keyword::Const | Keyword::Volatile), ..] => true,
                [Mark(Star | Amp | AmpAmp), Word(Keyword::Const | Keyword::Restrict), _] => true,
                [Mark(Star | Amp | AmpAmp), Ident(_), Mark(Eq | Semi | Colon)] => true,
                [Mark(Star), Mark(Star), Ident(_)] => false,
                _ => return Ok(None),
            },
            None if self.at_specifier() => {
                !matches!(self.ahead(1), Mark(LParen | LBrace)) && !self.is(Keyword::Typename)
                    || self.is(Keyword::Struct)
                    || self.is(Keyword::Union)
                    || self.is(Keyword::Enum)
            }
            _ => return Ok(None),
        };
        if is_certain {
            return self.simple_declaration(Place::Block, None).map(Some);
        }
        self.attempt(|p| {
            let declaration = p.simple_declaration(Place::Block, None)?;
            let is_initialized = |declarator: &Declarator| !matches!(declarator.init, Init::None);
            let is_whole = matches!(p.peek(), Mark(Semi | Colon))
                || p.is(RParen) && declaration.declarators.iter().any(is_initialized);
            Ok(is_whole.then_some(declaration))
        })
    }

    /// Reads `(init; condition)`.
    fn head(&mut self) -> Result<Head<'a>> {
        self.parenthesized(|p| {
            let first = p.clause()?;
            if !p.eat(Punct::Semi) {
                return p.condition(None, first);
            }
            let second = p.clause()?;
            p.condition(Some(p.alloc(first)), second)
        })
        .and_then(|head| head.condition.map(|_| head).ok_or_else(|| self.expected("a condition")))
    }

    fn clause(&mut self) -> Result<Stmt<'a>> {
        let span = self.span();
        Ok(Stmt { kind: self.simple_statement()?, span })
    }

    fn condition(&self, init: Option<&'a Stmt<'a>>, clause: Stmt<'a>) -> Result<Head<'a>> {
        let (variable, condition) = match clause.kind {
            StmtKind::Empty => (None, None),
            StmtKind::Expr(condition) => (None, Some(condition)),
            StmtKind::Decl(Decl::Simple(variable @ Declaration { declarators: [one], .. })) => {
                let mut name = *one.name;
                name.last.ident.pos = self.pos();
                let kind = ExprKind::Name(self.alloc(name));
                (Some(variable), Some(self.alloc(Expr { kind, pos: self.pos(), span: name.span })))
            }
            _ => bail!(clause.span, "a condition can declare only one variable"),
        };
        Ok(Head { init, variable, condition })
    }

    fn if_statement(&mut self) -> Result<StmtKind<'a>> {
        let constant = self.eat(Keyword::Constexpr);
        let (head, then) = (self.head()?, self.substatement()?);
        let otherwise = self.eat(Keyword::Else).then(|| self.substatement()).transpose()?;
        Ok(StmtKind::If { head, constant, then, otherwise })
    }

    fn for_statement(&mut self) -> Result<StmtKind<'a>> {
        self.expect(Punct::LParen)?;
        let init = self.clause()?;
        if let StmtKind::Decl(Decl::Simple(variable)) = init.kind
            && variable.declarators.len() == 1
            && self.eat(Punct::Colon)
        {
            let range = self.initializer_clause()?;
            self.expect(Punct::RParen)?;
            return Ok(StmtKind::RangeFor { variable, range, body: self.substatement()? });
        }
        self.expect(Punct::Semi)?;
        let clause = self.clause()?;
        let head = self.condition(Some(self.alloc(init)), clause)?;
        self.expect(Punct::Semi)?;
        let step = self.expression_before(Punct::RParen)?;
        self.expect(Punct::RParen)?;
        Ok(StmtKind::For { head, step, body: self.substatement()? })
    }
}
