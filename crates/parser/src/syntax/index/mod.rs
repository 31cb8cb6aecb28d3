//! Finds where declarations end and what they declare, without understanding them.
//!
//! It must get through any host code, with types and macros from headers that were never read.

mod skip;

use cuda2wasm_ir::Span;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Source;
use super::ast::{Access, Id, KeywordSet, Pos, TokenRange};
use super::declarators::opens_declarator;
use super::specifiers::is_type_word;
use crate::error::{Result, bail};
use crate::limits;
use crate::preprocess::TokenKind::{self, Eof, Ident, Keyword as Word, Punct as Mark, Str};
use crate::preprocess::{Keyword, Punct, Symbol};
pub use skip::skip_braces;

/// One declaration in a namespace or class.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub tokens: TokenRange,
    pub kind: ItemKind<'a>,
    /// The keywords outside its brackets.
    pub keywords: KeywordSet,
    pub names: &'a [Declared],
    pub access: Access,
}

#[derive(Clone, Copy)]
pub enum ItemKind<'a> {
    Plain,
    Template,
    /// `template <>`
    Specialization,
    /// `template` with no parameter list.
    Instantiation,
    UsingNamespace,
    UsingEnum,
    StaticAssert,
    Namespace(Option<Symbol>, &'a [Item<'a>]),
}

/// A name that an item declares.
#[derive(Clone, Copy)]
pub struct Declared {
    pub id: Id,
    pub pos: Pos,
    pub role: Role,
    pub qualified: bool,
    /// The last name in its qualifier.
    pub owner: Option<Symbol>,
    /// Whether template arguments follow it.
    pub specialized: bool,
    /// Whether braces follow it.
    pub defined: bool,
}

impl Declared {
    pub fn new(id: Id, pos: Pos, role: Role) -> Self {
        Self { id, pos, role, qualified: false, owner: None, specialized: false, defined: false }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A class or enum.
    Tag,
    Enumerator,
    Alias,
    /// Also an unnamed bit-field or anonymous union.
    Variable,
    /// Also a variable with its initialiser in parentheses.
    Function,
    Using,
    NamespaceAlias,
    Concept,
    /// A deduction guide.
    Guide,
}

/// The items of a whole translation unit.
pub fn unit<'a>(source: Source<'a>) -> Result<&'a [Item<'a>]> {
    let mut indexer = Indexer::new(source, 0, None);
    let items = indexer.items(Access::Public, 0)?;
    if indexer.peek() != Eof {
        bail!(indexer.span(), "this `}}` closes nothing");
    }
    Ok(items)
}

/// The items of a class body or block, up to the `}` that closes it.
pub fn members<'a>(
    source: Source<'a>,
    start: Pos,
    class: Option<Symbol>,
    access: Access,
) -> Result<&'a [Item<'a>]> {
    Indexer::new(source, start, class).items(access, 0)
}

/// The name of every template, at any depth.
pub fn template_names(source: Source) -> FxHashSet<Symbol> {
    let mut names = FxHashSet::default();
    for (pos, pair) in source.tokens.windows(2).enumerate() {
        if (pair[0].kind, pair[1].kind) == (Word(Keyword::Template), Mark(Punct::Lt))
            && let Ok(item) = Indexer::new(source, pos as Pos, None).declaration(Access::Public)
        {
            names.extend(item.names.iter().filter_map(|name| match name.id {
                Id::Plain(symbol) => Some(symbol),
                _ => None,
            }));
        }
    }
    names
}

struct Indexer<'a> {
    source: Source<'a>,
    pos: Pos,
    class: Option<Symbol>,
}

/// What has been seen of the declaration being indexed.
#[derive(Default)]
struct Progress {
    keywords: KeywordSet,
    names: SmallVec<[Declared; 2]>,
    has_type: bool,
    /// Whether the current declarator has had its name, and parentheses after that.
    has_name: bool,
    has_params: bool,
    has_arrow: bool,
}

impl Progress {
    fn declare(&mut self, id: Id, pos: Pos, role: Role) {
        self.names.push(Declared::new(id, pos, role));
    }

    /// Whether `keyword` must start the next declaration, as after a macro that is not defined.
    fn is_ended_by(&self, keyword: Keyword) -> bool {
        use Keyword::*;
        let after_macro = self.has_params && !self.has_type && !self.has_arrow;
        match keyword {
            Namespace | Using => true,
            Template | Global | Typedef => self.has_name,
            Const | Volatile | Restrict | Noexcept | Throw | Attribute | Try => false,
            _ => after_macro,
        }
    }
}

impl<'a> Indexer<'a> {
    fn new(source: Source<'a>, pos: Pos, class: Option<Symbol>) -> Self {
        Self { source, pos, class }
    }

    fn ahead(&self, count: u32) -> TokenKind {
        self.source.tokens.get((self.pos + count) as usize).map_or(Eof, |token| token.kind)
    }

    fn peek(&self) -> TokenKind {
        self.ahead(0)
    }

    fn span(&self) -> Span {
        self.source.tokens[self.pos as usize].span
    }

    fn is_word(&self, word: &str) -> bool {
        matches!(self.peek(), Ident(symbol) if &self.source.symbols[symbol] == word)
    }

    fn eat(&mut self, kind: impl Into<TokenKind>) -> bool {
        let found = self.peek() == kind.into();
        self.pos += Pos::from(found);
        found
    }

    fn items(&mut self, mut access: Access, depth: u64) -> Result<&'a [Item<'a>]> {
        limits::NESTING.check(depth, self.span())?;
        let mut items = Vec::new();
        loop {
            match (self.peek(), self.ahead(1), self.ahead(2)) {
                (Eof | Mark(Punct::RBrace), ..) => break,
                (Mark(Punct::Semi), ..) => self.pos += 1,
                (Word(word), Mark(Punct::Colon), _) if let Some(named) = Access::named(word) => {
                    access = named;
                    self.pos += 2;
                }
                (Word(Keyword::Extern), Str(_), Mark(Punct::LBrace)) => {
                    self.pos += 2;
                    items.extend(self.braced_items(depth)?);
                }
                (Word(Keyword::Namespace), _, third) if third != Mark(Punct::Eq) => {
                    items.push(self.namespace(depth)?);
                }
                (Word(Keyword::Inline), Word(Keyword::Namespace), _) => {
                    items.push(self.namespace(depth)?);
                }
                _ => items.push(self.declaration(access)?),
            }
        }
        Ok(self.source.arena.alloc_slice_copy(&items))
    }

    fn braced_items(&mut self, depth: u64) -> Result<&'a [Item<'a>]> {
        let open = self.span();
        if !self.eat(Punct::LBrace) {
            bail!(open, "expected `{{` after the namespace's name");
        }
        let items = self.items(Access::Public, depth + 1)?;
        if !self.eat(Punct::RBrace) {
            bail!(open, "this `{{` is never closed");
        }
        Ok(items)
    }

    /// `namespace a::b { ... }`, from either `namespace`, `inline` or an inner `::`.
    fn namespace(&mut self, depth: u64) -> Result<Item<'a>> {
        limits::NESTING.check(depth, self.span())?;
        let (start, mut keywords) = (self.pos, KeywordSet::default());
        self.eat(Punct::ColonColon);
        if self.eat(Keyword::Inline) {
            keywords = keywords.with(Keyword::Inline);
        }
        self.eat(Keyword::Namespace);
        self.skip_attributes()?;
        let name = if let Ident(name) = self.peek() { Some(name) } else { None };
        self.pos += Pos::from(name.is_some());
        self.skip_attributes()?;
        let items = match self.peek() {
            Mark(Punct::ColonColon) => {
                std::slice::from_ref(self.source.arena.alloc(self.namespace(depth + 1)?))
            }
            _ => self.braced_items(depth)?,
        };
        let (tokens, kind) =
            (TokenRange { start, end: self.pos }, ItemKind::Namespace(name, items));
        Ok(Item { tokens, kind, keywords, names: &[], access: Access::Public })
    }

    fn declaration(&mut self, access: Access) -> Result<Item<'a>> {
        let start = self.pos;
        let mut seen = Progress::default();
        let mut kind = self.template_heads()?;
        match (self.peek(), self.ahead(1)) {
            (Word(Keyword::Using), Word(Keyword::Namespace)) => {
                kind = ItemKind::UsingNamespace;
                self.skip_statement()?;
            }
            (Word(Keyword::Using), Word(Keyword::Enum)) => {
                kind = ItemKind::UsingEnum;
                self.skip_statement()?;
            }
            (Word(Keyword::StaticAssert), _) => {
                kind = ItemKind::StaticAssert;
                self.skip_statement()?;
            }
            (Word(Keyword::Namespace), Ident(name)) => {
                seen.declare(Id::Plain(name), self.pos + 1, Role::NamespaceAlias);
                self.skip_statement()?;
            }
            (Word(Keyword::Using), _) => self.using(&mut seen)?,
            (Ident(_), Ident(name))
                if self.is_word("concept") && matches!(kind, ItemKind::Template) =>
            {
                seen.declare(Id::Plain(name), self.pos + 1, Role::Concept);
                self.skip_statement()?;
            }
            _ => self.declarators(&mut seen)?,
        }
        self.pos += Pos::from(self.pos == start);
        let names = self.source.arena.alloc_slice_copy(&seen.names);
        let tokens = TokenRange { start, end: self.pos };
        Ok(Item { tokens, kind, keywords: seen.keywords, names, access })
    }

    fn template_heads(&mut self) -> Result<ItemKind<'a>> {
        let mut kind = ItemKind::Plain;
        if (self.peek(), self.ahead(1)) == (Word(Keyword::Extern), Word(Keyword::Template)) {
            self.pos += 1;
        }
        while self.eat(Keyword::Template) {
            kind = match (self.peek(), self.ahead(1)) {
                (Mark(Punct::Lt), Mark(Punct::Gt)) => ItemKind::Specialization,
                (Mark(Punct::Lt), _) => ItemKind::Template,
                _ => ItemKind::Instantiation,
            };
            self.skip_angles(true)?;
            self.skip_requires_clause()?;
        }
        Ok(kind)
    }

    fn using(&mut self, seen: &mut Progress) -> Result<()> {
        self.pos += 1;
        self.eat(Keyword::Typename);
        if let Some(name) = self.name()? {
            let role = if name.qualified { Role::Using } else { Role::Alias };
            seen.names.push(Declared { role, qualified: false, ..name });
        }
        self.skip_statement()
    }

    fn declarators(&mut self, seen: &mut Progress) -> Result<()> {
        use Keyword::*;
        loop {
            self.skip_attributes()?;
            match self.peek() {
                Eof | Mark(Punct::RBrace) => return Ok(()),
                Mark(Punct::Semi) => {
                    self.pos += 1;
                    return Ok(());
                }
                Word(keyword) if seen.is_ended_by(keyword) => return Ok(()),
                Word(Struct | Class | Union | Enum) if !seen.has_name => self.tag(seen)?,
                Word(Decltype | Typeof) => {
                    self.pos += 1;
                    self.skip_group()?;
                    seen.has_type = true;
                    if self.peek() == Mark(Punct::ColonColon) {
                        self.name()?;
                    }
                }
                Ident(_) if seen.has_params && self.is_word("requires") => {
                    self.skip_requires_clause()?
                }
                Ident(_) | Word(Operator) | Mark(Punct::ColonColon | Punct::Tilde) => {
                    self.type_or_declarator_name(seen)?;
                }
                Word(keyword) => {
                    seen.keywords = seen.keywords.with(keyword);
                    seen.has_type |= is_type_word(keyword);
                    self.pos += 1;
                }
                Mark(Punct::LParen) if seen.has_name || !seen.has_type => {
                    seen.has_params = seen.has_name;
                    self.skip_group()?;
                }
                Mark(Punct::LBracket) => self.skip_group()?,
                Mark(Punct::Colon) if seen.has_params => self.skip_member_initializers()?,
                Mark(Punct::LBrace) if seen.has_params || !seen.has_name => {
                    self.skip_group()?;
                    if let Some(name) = seen.names.last_mut() {
                        name.defined = true;
                    }
                    return Ok(());
                }
                Mark(Punct::Eq | Punct::LBrace | Punct::Colon) => {
                    if !seen.has_name {
                        seen.declare(Id::Anonymous, self.pos, Role::Variable);
                    }
                    self.skip_initializer()?;
                }
                Mark(Punct::Comma) => {
                    (seen.has_name, seen.has_params) = (false, false);
                    self.pos += 1;
                }
                other => {
                    seen.has_arrow |= other == Mark(Punct::Arrow);
                    self.pos += 1;
                    if let [name @ Declared { id: Id::Plain(_), .. }] = &mut *seen.names
                        && seen.has_arrow
                        && !seen.has_type
                    {
                        name.role = Role::Guide;
                    }
                }
            }
        }
    }

    fn type_or_declarator_name(&mut self, seen: &mut Progress) -> Result<()> {
        let parenthesized =
            self.pos > 0 && self.source.tokens[self.pos as usize - 1].kind == Mark(Punct::LParen);
        let Some(mut name) = self.name()?.filter(|_| !seen.has_params) else { return Ok(()) };
        let is_call = match (self.peek(), self.ahead(1)) {
            (Mark(Punct::LParen), _) => !opens_declarator([1, 2, 3].map(|count| self.ahead(count))),
            (Mark(Punct::RParen), Mark(Punct::LParen)) => parenthesized,
            _ => false,
        };
        if matches!(name.id, Id::Plain(word) if &self.source.symbols[word] == "__underlying_type") {
            seen.has_type = true;
            return self.skip_group();
        }
        if !seen.has_type && !is_call {
            seen.has_type = true;
            return Ok(());
        }
        if !seen.has_type && self.class.map(Id::Plain) == Some(name.id) {
            (name.id, name.specialized) = (Id::Constructor, false);
        }
        // Of two names in a row, the first was a type after a macro that is not defined.
        if std::mem::replace(&mut seen.has_name, true) {
            seen.names.pop();
        }
        name.role = match (seen.keywords.has(Keyword::Typedef), is_call) {
            (true, _) => Role::Alias,
            (_, true) => Role::Function,
            _ => Role::Variable,
        };
        seen.names.push(name);
        Ok(())
    }

    /// Reads a name, with its qualifiers and template arguments.
    fn name(&mut self) -> Result<Option<Declared>> {
        let mut qualified = self.eat(Punct::ColonColon);
        let mut owner = None;
        loop {
            self.eat(Keyword::Template);
            let pos = self.pos;
            let id = match self.peek() {
                Ident(name) if owner == Some(name) => Id::Constructor,
                Ident(name) => Id::Plain(name),
                Mark(Punct::Tilde) => Id::Destructor,
                Word(Keyword::Operator) => Id::Conversion,
                _ => return Ok(None),
            };
            let word = if let Ident(name) = self.peek() { Some(name) } else { None };
            self.pos += 1;
            let id = match id {
                Id::Conversion => self.operator()?,
                Id::Destructor => {
                    self.pos += Pos::from(matches!(self.peek(), Ident(_)));
                    id
                }
                _ => id,
            };
            let specialized = self.skip_angles(false)?;
            if !self.eat(Punct::ColonColon) {
                let name = Declared::new(id, pos, Role::Variable);
                return Ok(Some(Declared { qualified, owner, specialized, ..name }));
            }
            (qualified, owner) = (true, word);
        }
    }

    /// Reads what follows `operator`.
    fn operator(&mut self) -> Result<Id> {
        let id = match self.peek() {
            Mark(Punct::ColonColon) => Id::Conversion,
            Mark(punct) => {
                let is_pair = matches!(punct, Punct::LParen | Punct::LBracket);
                self.pos += 1 + Pos::from(is_pair && self.ahead(1) != Eof);
                return Ok(Id::Operator(punct));
            }
            Word(keyword @ (Keyword::New | Keyword::Delete)) => {
                Id::Allocation(keyword, self.ahead(1) == Mark(Punct::LBracket))
            }
            Str(_) if let Ident(suffix) = self.ahead(1) => Id::Literal(suffix),
            _ => Id::Conversion,
        };
        while !matches!(self.peek(), Eof | Mark(Punct::LParen | Punct::Semi | Punct::RBrace)) {
            if !self.skip_angles(false)? {
                self.pos += 1;
            }
        }
        Ok(id)
    }

    /// Reads a class or enum specifier.
    fn tag(&mut self, seen: &mut Progress) -> Result<()> {
        let (start, is_enum) = (self.pos, self.peek() == Word(Keyword::Enum));
        self.pos += 1;
        let scoped = is_enum && (self.eat(Keyword::Class) || self.eat(Keyword::Struct));
        self.skip_attributes()?;
        let name = self.name()?;
        if self.is_word("final") && matches!(self.ahead(1), Mark(Punct::LBrace | Punct::Colon)) {
            self.pos += 1;
        }
        if self.peek() == Mark(Punct::Colon) {
            while !matches!(self.peek(), Eof | Mark(Punct::LBrace | Punct::Semi | Punct::RBrace)) {
                self.skip_one()?;
            }
        }
        seen.has_type = true;
        let defined = self.peek() == Mark(Punct::LBrace);
        if defined || self.peek() == Mark(Punct::Semi) {
            seen.names.extend(name.map(|name| Declared { role: Role::Tag, defined, ..name }));
        }
        if defined && is_enum && !scoped {
            self.enumerators(seen)?;
        } else if defined {
            self.skip_group()?;
            self.skip_attributes()?;
            if name.is_none() && self.peek() == Mark(Punct::Semi) {
                seen.declare(Id::Anonymous, start, Role::Variable);
            }
        }
        Ok(())
    }

    fn enumerators(&mut self, seen: &mut Progress) -> Result<()> {
        let end = skip_braces(self.source.tokens, self.pos)?;
        while self.pos < end - 1 {
            self.pos += 1;
            if let Ident(name) = self.peek() {
                seen.declare(Id::Plain(name), self.pos, Role::Enumerator);
            }
            self.skip_initializer()?;
        }
        self.pos = end;
        Ok(())
    }
}
