//! Whole declarations.

use super::NameKind;
use super::ast::{
    self, Body, Decl, Declaration, Declarator, FunctionBody, Id, Init, KeywordSet, MemberInit,
    Name, Quals, TemplateParam, TemplateParamKind, TokenRange, TypeExpr, TypeKind,
};
use super::declarators::Place;
use super::names::Angles;
use super::parser::Parser;
use super::specifiers::{Attributes, Specifiers};
use crate::error::{Result, bail};
use crate::preprocess::TokenKind::{Eof, Ident, Keyword as Word, Number, Punct as Mark};
use crate::preprocess::{Keyword, Punct, Symbol};

impl<'a> Parser<'a, '_> {
    /// Reads a declaration in a namespace, or in `class`.
    pub fn outer_declaration(&mut self, class: Option<Symbol>) -> Result<Decl<'a>> {
        if self.ahead(1) == Word(Keyword::Template) {
            self.eat(Keyword::Extern);
        }
        let mut templates = Vec::new();
        while self.eat(Keyword::Template) {
            if self.is(Punct::Lt) {
                templates.push(self.template_parameters()?);
            }
        }

        let declaration = match self.keyword_declaration()? {
            Some(Decl::Simple(alias)) => alias,
            Some(other) => return Ok(other),
            None if !templates.is_empty() && self.eat_word("concept") => {
                self.concept_definition()?
            }
            None => self.simple_declaration(Place::Outer, class)?,
        };
        if !self.is(Eof)
            || !matches!(declaration.declarators, [Declarator { body: Body::Unparsed(_), .. }])
        {
            self.expect(Punct::Semi)?;
        }
        if !self.invented.is_empty() {
            let declared = templates.pop().unwrap_or_default();
            templates.push(self.slice(&[declared, &self.invented].concat()));
        }
        Ok(Decl::Simple(
            self.alloc(Declaration { templates: self.slice(&templates), ..*declaration }),
        ))
    }

    /// Reads `<...>` after `template`, and declares the parameters.
    pub fn template_parameters(&mut self) -> Result<&'a [TemplateParam<'a>]> {
        self.expect(Punct::Lt)?;
        let mut params = Vec::new();
        while !self.is(Punct::Gt) || !params.is_empty() {
            params.push(self.nested(|p| p.with_angles(true, Self::template_parameter))?);
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        self.expect_closing_angle()?;
        if let Some((clause, last)) = self.requires_clause()?.zip(params.last_mut()) {
            last.constraint = Some(self.conjunction(last.constraint, clause));
        }
        Ok(self.slice(&params))
    }

    fn template_parameter(&mut self) -> Result<TemplateParam<'a>> {
        let is_template = self.eat(Keyword::Template);
        if is_template {
            self.scoped(Self::template_parameters)?;
        }
        let names_a_member = matches!(
            (self.ahead(1), self.ahead(2)),
            (Ident(_), Mark(Punct::ColonColon | Punct::Lt)) | (Mark(Punct::ColonColon), _)
        );
        let concept = self.concept()?;
        let (ident, kind, pack);
        if concept.is_some()
            || !names_a_member && (self.eat(Keyword::Typename) || self.eat(Keyword::Class))
        {
            pack = self.eat(Punct::Ellipsis);
            ident = self.ident().unwrap_or_else(|_| self.here(Id::Invented(self.pos())));
            kind = if is_template { TemplateParamKind::Template } else { TemplateParamKind::Type };
            self.locals.declare(ident.id, NameKind::Type);
        } else {
            let base = self.specifiers(None)?.ty;
            let base = base.ok_or_else(|| self.expected("a template parameter"))?;
            let declared = self.declarator(base, Place::Parameter, &mut Attributes::new())?;
            ident = declared.name.map_or(self.here(Id::Anonymous), |name| name.last.ident);
            (kind, pack) = (TemplateParamKind::Value(declared.ty), declared.pack);
            self.locals.declare(ident.id, NameKind::Value);
        }
        let default = self.eat(Punct::Eq).then(|| self.type_or_expression()).transpose()?;
        let constraint = concept.map(|concept| self.constraint_on(concept, ident, pack));
        Ok(TemplateParam { ident, kind, pack, default, constraint })
    }

    /// Reads, up to its `;`, a declaration that starts with `using`, `namespace` or
    /// `static_assert`.
    pub fn keyword_declaration(&mut self) -> Result<Option<Decl<'a>>> {
        let start = self.span();
        if self.eat(Keyword::StaticAssert) {
            return match self.call_arguments()? {
                [condition] => Ok(Some(Decl::StaticAssert(condition, None))),
                [condition, message] => Ok(Some(Decl::StaticAssert(condition, Some(message)))),
                _ => bail!(start, "`static_assert` takes a condition and at most a message"),
            };
        }
        if self.eat(Keyword::Namespace) {
            let ident = self.ident()?;
            self.expect(Punct::Eq)?;
            self.locals.declare(ident.id, NameKind::Unknown);
            return Ok(Some(Decl::NamespaceAlias(ident, self.name(Angles::Always)?)));
        }
        if !self.eat(Keyword::Using) {
            return Ok(None);
        }
        if self.eat(Keyword::Enum) {
            self.locals.incomplete = true;
            return Ok(Some(Decl::UsingEnum(self.name(Angles::Always)?)));
        }
        if self.eat(Keyword::Namespace) {
            self.locals.incomplete = true;
            return Ok(Some(Decl::UsingNamespace(self.name(Angles::Always)?)));
        }
        let (start, is_type) = (self.pos(), self.eat(Keyword::Typename));
        let name = self.name(Angles::Always)?;
        if name.is_qualified() {
            let kind = if is_type { NameKind::Type } else { self.kind_of(name) };
            self.locals.declare(name.last.ident.id, kind);
            return Ok(Some(Decl::Using(name, self.expansion(start))));
        }
        self.attributes(&mut Attributes::new())?;
        self.expect(Punct::Eq)?;
        let base = self.type_id()?;
        self.locals.declare(name.last.ident.id, NameKind::Type);
        let keywords = KeywordSet::default().with(Keyword::Typedef);
        let declarators = self.slice(&[Declarator::new(name, base)]);
        Ok(Some(Decl::Simple(self.alloc(Declaration {
            templates: &[],
            keywords,
            base,
            declarators,
        }))))
    }

    /// Reads specifiers and declarators, up to the `;`.
    pub fn simple_declaration(
        &mut self,
        place: Place,
        class: Option<Symbol>,
    ) -> Result<&'a Declaration<'a>> {
        let mut specifiers = self.specifiers(class)?;
        let void = TypeExpr { kind: TypeKind::Void, quals: Quals::NONE, span: self.span() };
        let base = match specifiers.ty {
            None if place == Place::Block => return Err(self.expected("a type")),
            ty => ty.unwrap_or_else(|| self.alloc(void)),
        };
        let mut declarators = Vec::new();
        while !self.is(Punct::Semi) || !declarators.is_empty() {
            declarators.push(self.init_declarator(&mut specifiers, base, place)?);
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        let (keywords, declarators) = (specifiers.keywords, self.slice(&declarators));
        Ok(self.alloc(Declaration { templates: &[], keywords, base, declarators }))
    }

    fn init_declarator(
        &mut self,
        specifiers: &mut Specifiers<'a>,
        base: &'a TypeExpr<'a>,
        place: Place,
    ) -> Result<Declarator<'a>> {
        let mut attributes = specifiers.attributes.clone();
        let base = self.misplaced_specifiers(specifiers, base, &mut attributes)?;
        let declared = self.declarator(base, place, &mut attributes)?;
        let unnamed = || self.alloc(Name::simple(self.here(Id::Anonymous)));
        let mut declarator = Declarator::new(declared.name.unwrap_or_else(unnamed), declared.ty);
        if place == Place::Block && declared.name.is_none() && self.eat(Punct::LBracket) {
            declarator.bindings = self.list(Punct::RBracket, Self::ident)?;
        } else if declared.name.is_none() && !(place == Place::Outer && self.is(Punct::Colon)) {
            return Err(self.expected("a name"));
        }
        if specifiers.ty.is_none()
            && let Id::Plain(_) = declarator.name.last.ident.id
        {
            let ident = ast::Ident { id: Id::Constructor, ..declarator.name.last.ident };
            declarator.name = self.alloc(Name::simple(ident));
        }
        let is_alias = specifiers.keywords.has(Keyword::Typedef);
        for ident in declarator.bindings.iter().chain([&declarator.name.last.ident]) {
            self.locals.declare(ident.id, if is_alias { NameKind::Type } else { NameKind::Value });
        }
        while self.eat_word("override") || self.eat_word("final") {}
        self.attributes(&mut attributes)?;
        if matches!(declared.ty.kind, TypeKind::Function(..)) {
            declarator.body = self.body(place)?;
        } else {
            if place == Place::Outer && self.eat(Punct::Colon) {
                declarator.bit_width = Some(self.conditional()?);
                self.attributes(&mut attributes)?;
            }
            declarator.init = self.initializer()?;
        }
        declarator.attributes = self.slice(&attributes);
        Ok(declarator)
    }

    /// CUDA's keywords are attributes to nvcc, so they may also follow a `*`, as in
    /// `float* __device__ f()`. Reads up to the last of those, and gives the type so far.
    fn misplaced_specifiers(
        &mut self,
        specifiers: &mut Specifiers<'a>,
        base: &'a TypeExpr<'a>,
        attributes: &mut Attributes<'a>,
    ) -> Result<&'a TypeExpr<'a>> {
        use Keyword::*;
        let is_derivation = |kind| {
            matches!(kind, Mark(Punct::Star | Punct::Amp | Punct::AmpAmp) | Word(Const | Restrict))
        };
        let length = (0..).take_while(|&count| is_derivation(self.ahead(count))).count() as u32;
        if !matches!(
            self.ahead(length),
            Word(Device | Host | Shared | Constant | ForceInline | NoInline)
        ) {
            return Ok(base);
        }
        let ty = self.declarator(base, Place::TypeId, attributes)?.ty;
        while let Word(word) = self.peek()
            && word != Operator
        {
            specifiers.keywords = specifiers.keywords.with(word);
            self.advance();
            self.attributes(attributes)?;
        }
        Ok(ty)
    }

    pub fn initializer(&mut self) -> Result<Init<'a>> {
        Ok(match self.peek() {
            Mark(Punct::LParen) => Init::Direct(self.call_arguments()?),
            Mark(Punct::LBrace) => Init::List(self.initializer_clause()?),
            _ if self.eat(Punct::Eq) => Init::Copy(self.initializer_clause()?),
            _ => Init::None,
        })
    }

    /// Reads what follows a function's declarator. A body is the rest of its item.
    fn body(&mut self, place: Place) -> Result<Body<'a>> {
        let start = self.pos();
        let body = match (self.peek(), self.ahead(1)) {
            (Mark(Punct::LBrace), _) if place == Place::Block => {
                bail!(self.span(), "a function cannot be defined inside another");
            }
            (Mark(Punct::LBrace | Punct::Colon) | Word(Keyword::Try), _) => {
                return Ok(Body::Unparsed(TokenRange { start, end: self.skip_to_end() }));
            }
            (Mark(Punct::Eq), Word(Keyword::Default)) => Body::Default,
            (Mark(Punct::Eq), Word(Keyword::Delete)) => Body::Delete,
            (Mark(Punct::Eq), Number(_)) => Body::Pure,
            _ => return Ok(Body::None),
        };
        self.advance();
        self.advance();
        Ok(body)
    }

    pub fn function_body(&mut self) -> Result<&'a FunctionBody<'a>> {
        let mut initializers = Vec::new();
        while self.eat(if initializers.is_empty() { Punct::Colon } else { Punct::Comma }) {
            let start = self.pos();
            let (name, init) = (self.name(Angles::Always)?, self.initializer()?);
            initializers.push(MemberInit { name, init, pack: self.expansion(start) });
        }
        let (initializers, statements) = (self.slice(&initializers), self.block()?);
        Ok(self.alloc(FunctionBody { initializers, statements }))
    }
}
