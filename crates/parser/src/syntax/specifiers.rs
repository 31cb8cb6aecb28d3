//! What comes before a declarator: keywords, attributes and the base type.

use smallvec::SmallVec;

use super::NameKind;
use super::ast::{
    Access, Arithmetic, Attribute, BaseSpec, ClassSpec, EnumSpec, Id, KeywordSet, Name, Quals,
    TemplateArg, TokenRange, TypeExpr, TypeKind,
};
use super::declarators::opens_declarator;
use super::names::Angles;
use super::parser::Parser;
use crate::error::{Result, bail};
use crate::preprocess::TokenKind::{Eof, Ident, Keyword as Word, Punct as Mark, Str};
use crate::preprocess::{Keyword, Punct, Symbol};

pub type Attributes<'a> = SmallVec<[Attribute<'a>; 2]>;

pub struct Specifiers<'a> {
    pub keywords: KeywordSet,
    pub attributes: Attributes<'a>,
    /// A constructor, destructor or conversion function has none.
    pub ty: Option<&'a TypeExpr<'a>>,
    /// What constrains an `auto`.
    pub concept: Option<&'a Name<'a>>,
}

/// Whether `keyword` is, or is part of, the name of a built-in type.
pub fn is_type_word(keyword: Keyword) -> bool {
    use Keyword::*;
    matches!(keyword, Void | Bool | Char | Char16 | Char32 | WcharT | Short | Int | Long | Int128)
        || matches!(keyword, Signed | Unsigned | Float | Double | Auto)
}

/// Whether `keyword` says something of a declaration other than its type.
fn is_modifier(keyword: Keyword) -> bool {
    use Keyword::*;
    matches!(keyword, Const | Volatile | Restrict | Static | Extern | Register | Mutable | Typedef)
        || matches!(keyword, Inline | Virtual | Explicit | Friend | ThreadLocal)
        || matches!(keyword, Constexpr | Consteval | Constinit | ForceInline | NoInline)
        || matches!(keyword, Global | Device | Host | Shared | Constant | Managed | GridConstant)
}

/// The built-in type that `words` spell, in any order.
fn builtin_type(words: &[Keyword]) -> Option<TypeKind<'static>> {
    use Arithmetic as A;
    use Keyword::*;
    let count = |word| words.iter().filter(|&&other| other == word).count();
    let mut others = words.iter().filter(|word| !matches!(word, Signed | Unsigned | Short | Long));
    let core = others.next().copied().unwrap_or(Int);
    let (signs, unsigned) = (count(Signed) + count(Unsigned), count(Unsigned) > 0);
    if others.next().is_some() || signs > 1 {
        return None;
    }
    let by_sign = |if_signed, if_unsigned| if unsigned { if_unsigned } else { if_signed };
    Some(TypeKind::Arithmetic(match (core, count(Short), count(Long), signs) {
        (Int, 0, 0, _) => by_sign(A::Int, A::Unsigned),
        (Int, 1, 0, _) => by_sign(A::Short, A::UnsignedShort),
        (Int, 0, 1, _) => by_sign(A::Long, A::UnsignedLong),
        (Int, 0, 2, _) => by_sign(A::LongLong, A::UnsignedLongLong),
        (Char, 0, 0, 0) => A::Char,
        (Char, 0, 0, _) => by_sign(A::SignedChar, A::UnsignedChar),
        (Bool, 0, 0, 0) => A::Bool,
        (WcharT, 0, 0, 0) => A::WideChar,
        (Char16, 0, 0, 0) => A::Char16,
        (Char32, 0, 0, 0) => A::Char32,
        (Float, 0, 0, 0) => A::Float,
        (Double, 0, 0, 0) => A::Double,
        (Double, 0, 1, 0) => A::LongDouble,
        (Void, 0, 0, 0) => return Some(TypeKind::Void),
        (Auto, 0, 0, 0) => return Some(TypeKind::Auto),
        (Int128, 0, 0, _) => {
            return Some(TypeKind::Bundled(if unsigned { "__uint128_t" } else { "__int128_t" }));
        }
        _ => return None,
    }))
}

impl<'a> Parser<'a, '_> {
    /// Whether a keyword that can only start a declaration or a type comes next.
    pub fn at_specifier(&self) -> bool {
        use Keyword::*;
        let Word(word) = self.peek() else { return false };
        is_type_word(word)
            || is_modifier(word)
            || matches!(word, Struct | Class | Union | Enum | Typename | Decltype | Typeof)
            || matches!(word, Attribute | Alignas | Align | Declspec | LaunchBounds)
    }

    /// Reads specifiers up to a declarator. `class` is the name that a constructor would have.
    pub fn specifiers(&mut self, class: Option<Symbol>) -> Result<Specifiers<'a>> {
        let (mut keywords, mut attributes) = (KeywordSet::default(), Attributes::new());
        let (mut words, mut kind) = (SmallVec::<[Keyword; 4]>::new(), None);
        let (mut span, mut concept) = (None, None);
        loop {
            self.attributes(&mut attributes)?;
            let start = self.span();
            match self.peek() {
                Word(word) if is_modifier(word) || word == Keyword::Extension => {
                    keywords = keywords.with(word);
                    self.advance();
                    if word == Keyword::Extern && matches!(self.peek(), Str(_)) {
                        self.advance();
                    }
                    continue;
                }
                Word(word) if is_type_word(word) && kind.is_none() => {
                    words.push(word);
                    self.advance();
                }
                _ if kind.is_some() || !words.is_empty() => break,
                _ if self.at_special_function(class)? => break,
                _ if let Some(found) = self.concept()? => {
                    concept = Some(found);
                    continue;
                }
                _ => match self.compound_type(keywords)? {
                    None => break,
                    found => kind = found,
                },
            }
            span = Some(self.since(span.unwrap_or(start)));
        }
        let Some(span) = span else {
            return Ok(Specifiers { keywords, attributes, ty: None, concept });
        };
        let Some(kind) = kind.or_else(|| builtin_type(&words)) else {
            bail!(span, "these words do not make a type");
        };
        let quals = Quals {
            constant: keywords.has(Keyword::Const),
            volatile: keywords.has(Keyword::Volatile),
        };
        Ok(Specifiers {
            keywords,
            attributes,
            ty: Some(self.alloc(TypeExpr { kind, quals, span })),
            concept,
        })
    }

    /// Reads the one word or name that `T(value)` may have as its type.
    pub fn simple_type(&mut self) -> Result<&'a TypeExpr<'a>> {
        let start = self.span();
        let mut words = SmallVec::<[Keyword; 4]>::new();
        while let Word(word) = self.peek()
            && is_type_word(word)
        {
            words.push(word);
            self.advance();
        }
        let kind = match words.is_empty() {
            true => self.compound_type(KeywordSet::default())?,
            false => builtin_type(&words),
        };
        let kind = kind.ok_or_else(|| self.expected("an expression"))?;
        Ok(self.alloc(TypeExpr { kind, quals: Quals::NONE, span: self.since(start) }))
    }

    /// Whether the name of a constructor, destructor or conversion function comes next.
    fn at_special_function(&mut self, class: Option<Symbol>) -> Result<bool> {
        let may_be = match (self.peek(), self.ahead(1)) {
            (Mark(Punct::Tilde) | Word(Keyword::Operator), _) => return Ok(true),
            (Ident(_), Mark(Punct::ColonColon | Punct::Lt | Punct::LParen)) => true,
            _ => false,
        };
        let is_special = |p: &mut Self| {
            let name = p.name(Angles::Always)?;
            Ok(match name.last.ident.id {
                Id::Plain(symbol) => {
                    Some(symbol) == class
                        && p.is(Punct::LParen)
                        && !opens_declarator([1, 2, 3].map(|count| p.ahead(count)))
                }
                _ => true,
            })
        };
        Ok(may_be && self.look_ahead(is_special)? == Some(true))
    }

    /// Reads a base type that is not built in.
    fn compound_type(&mut self, keywords: KeywordSet) -> Result<Option<TypeKind<'a>>> {
        Ok(Some(match self.peek() {
            Word(key @ (Keyword::Struct | Keyword::Class | Keyword::Union)) => {
                self.class_spec(key, keywords.has(Keyword::Typedef))?
            }
            Word(Keyword::Enum) => self.enum_spec()?,
            Word(Keyword::Typeof) => {
                self.advance();
                TypeKind::Typeof(self.parenthesized(Self::type_or_expression)?)
            }
            Word(Keyword::Decltype) => self.decltype()?,
            Ident(_) if self.eat_word("__underlying_type") => {
                TypeKind::Underlying(self.parenthesized(Self::type_id)?)
            }
            _ if self.eat(Keyword::Typename) || self.at_name() => {
                TypeKind::Named(self.name(Angles::Always)?)
            }
            _ => return Ok(None),
        }))
    }

    fn decltype(&mut self) -> Result<TypeKind<'a>> {
        let start = self.cursor();
        self.advance();
        if self.ahead(1) == Word(Keyword::Auto) {
            return self.skip_brackets().map(|()| TypeKind::DecltypeAuto);
        }
        self.skip_brackets()?;
        let is_qualifier = self.is(Punct::ColonColon);
        self.jump(start);
        if is_qualifier {
            return self.name(Angles::Always).map(TypeKind::Named);
        }
        self.advance();
        self.parenthesized(Self::expression).map(TypeKind::Decltype)
    }

    fn tag_name(&mut self) -> Result<&'a Name<'a>> {
        if self.at_name() {
            return self.name(Angles::Always);
        }
        Ok(self.alloc(Name::simple(self.here(Id::Anonymous))))
    }

    fn class_spec(&mut self, key: Keyword, in_typedef: bool) -> Result<TypeKind<'a>> {
        self.advance();
        let mut attributes = Attributes::new();
        self.attributes(&mut attributes)?;
        let name = self.tag_name()?;
        if matches!(self.ahead(1), Mark(Punct::LBrace | Punct::Colon)) {
            self.eat_word("final");
        }
        let mut bases = Vec::new();
        while self.eat(if bases.is_empty() { Punct::Colon } else { Punct::Comma }) {
            bases.push(self.base_spec(key)?);
        }
        let mut body = None;
        if self.is(Punct::LBrace) {
            let start = self.pos() + 1;
            self.skip_braces()?;
            body = Some(TokenRange { start, end: self.pos() - 1 });
            self.attributes(&mut attributes)?;
            self.locals.declare(name.last.ident.id, NameKind::Type);
        } else if name.last.ident.id == Id::Anonymous || !bases.is_empty() {
            return Err(self.expected("`{`"));
        }
        let alias = match self.peek() {
            Ident(alias) if in_typedef => Some(alias),
            _ => None,
        };
        let (attributes, bases) = (self.slice(&attributes), self.slice(&bases));
        Ok(TypeKind::Class(self.alloc(ClassSpec { key, name, attributes, bases, body, alias })))
    }

    fn base_spec(&mut self, key: Keyword) -> Result<BaseSpec<'a>> {
        let (mut access, mut is_virtual) = (Access::default_in(key), false);
        while let Word(word) = self.peek() {
            match Access::named(word) {
                Some(named) => access = named,
                None if word == Keyword::Virtual => is_virtual = true,
                None => break,
            }
            self.advance();
        }
        let start = self.pos();
        let base = self.simple_type()?;
        let ty = TemplateArg::Type(base);
        let (ty, names) = match self.expansion(start) {
            Some(names) => (TemplateArg::Expansion(self.alloc(ty), names), names),
            None => (ty, self.pack_names(start)),
        };
        Ok(BaseSpec { ty, access, is_virtual, names, span: base.span })
    }

    fn enum_spec(&mut self) -> Result<TypeKind<'a>> {
        self.advance();
        let scoped = self.eat(Keyword::Class) || self.eat(Keyword::Struct);
        let mut attributes = Attributes::new();
        self.attributes(&mut attributes)?;
        let name = self.tag_name()?;
        let underlying = self.eat(Punct::Colon).then(|| self.simple_type()).transpose()?;
        let mut enumerators = None;
        if self.eat(Punct::LBrace) {
            self.locals.declare(name.last.ident.id, NameKind::Type);
            let list = self.scoped(|p| {
                p.list(Punct::RBrace, |p| {
                    let ident = p.ident()?;
                    p.attributes(&mut Attributes::new())?;
                    let value = p.eat(Punct::Eq).then(|| p.conditional()).transpose()?;
                    p.locals.declare(ident.id, NameKind::Value);
                    Ok((ident, value))
                })
            })?;
            for (ident, _) in list.iter().filter(|_| !scoped) {
                self.locals.declare(ident.id, NameKind::Value);
            }
            enumerators = Some(list);
            self.attributes(&mut attributes)?;
        }
        let is_packed = attributes.iter().any(|attribute| matches!(attribute, Attribute::Packed));
        Ok(TypeKind::Enum(self.alloc(EnumSpec {
            name,
            scoped,
            underlying,
            is_packed,
            enumerators,
        })))
    }

    /// Reads any attributes, in all their spellings.
    pub fn attributes(&mut self, found: &mut Attributes<'a>) -> Result<()> {
        loop {
            match (self.peek(), self.ahead(1)) {
                (Mark(Punct::LBracket), Mark(Punct::LBracket)) => {
                    self.advance();
                    self.advance();
                    found.extend(
                        self.list(Punct::RBracket, Self::standard_attribute)?
                            .iter()
                            .flatten()
                            .copied(),
                    );
                    self.expect(Punct::RBracket)?;
                }
                (Word(Keyword::Attribute), _) => {
                    self.advance();
                    let list = self.parenthesized(|p| {
                        p.expect(Punct::LParen)?;
                        p.list(Punct::RParen, Self::gnu_attribute)
                    })?;
                    found.extend(list.iter().flatten().copied());
                }
                (Word(Keyword::Declspec), _) => {
                    self.advance();
                    found.extend(self.parenthesized(Self::gnu_attribute)?);
                }
                (Word(Keyword::Alignas | Keyword::Align), _) => {
                    self.advance();
                    let alignment = self.parenthesized(Self::type_or_expression)?;
                    found.push(Attribute::Aligned(Some(alignment)));
                }
                (Word(Keyword::LaunchBounds), _) => {
                    self.advance();
                    found.extend(self.call_arguments()?.first().map(Attribute::LaunchBounds));
                }
                _ => return Ok(()),
            }
        }
    }

    /// Reads one of the attributes in `[[...]]`.
    fn standard_attribute(&mut self) -> Result<Option<Attribute<'a>>> {
        if self.eat_word("no_unique_address") {
            return Ok(Some(Attribute::NoUniqueAddress));
        }
        if (self.eat_word("gnu") || self.eat_word("__gnu__")) && self.eat(Punct::ColonColon) {
            return self.gnu_attribute();
        }
        while !matches!(self.peek(), Mark(Punct::Comma | Punct::RBracket) | Eof) {
            if self.is(Punct::LParen) { self.skip_brackets()? } else { self.advance() }
        }
        Ok(None)
    }

    fn gnu_attribute(&mut self) -> Result<Option<Attribute<'a>>> {
        let name = self.source.symbols.spelling(self.peek()).trim_matches('_');
        self.advance();
        let has_arguments = self.is(Punct::LParen);
        if has_arguments && matches!(name, "aligned" | "align") {
            let alignment = self.parenthesized(Self::type_or_expression)?;
            return Ok(Some(Attribute::Aligned(Some(alignment))));
        }
        let text = self.source.symbols.spelling(self.ahead(1)).trim_matches('"');
        if has_arguments {
            self.skip_brackets()?;
        }
        Ok(match name {
            "aligned" => Some(Attribute::Aligned(None)),
            "packed" => Some(Attribute::Packed),
            "intrinsic" => Some(Attribute::Intrinsic(text)),
            "cuda_vector" => Some(Attribute::CudaVector),
            "constant_memory" => Some(Attribute::ConstantMemory),
            "unsupported" => Some(Attribute::Unsupported(text)),
            "vector_size" | "ext_vector_type" => Some(Attribute::Unsupported("a GNU vector type")),
            "mode" | "cleanup" => Some(Attribute::Unsupported("this attribute")),
            _ => None,
        })
    }
}
