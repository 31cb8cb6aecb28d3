//! The things that declarations declare. Each keeps what has been worked out about it.

use std::cell::Cell;

use cuda2wasm_ir::Span;

use super::class::{Base, Definition};
use super::constant::Image;
use super::context::{Cx, Lazy, identified_by_address};
use super::deduce::Pattern;
use super::layout::{Layout, Position};
use super::scope::Scope;
use super::special::Traits;
use super::subobjects::Placement;
use super::tree::{Expr, Stmt};
use super::types::{Arg, Arithmetic, FunctionType, Kind, Type};
use super::virtuals::Virtuals;
use crate::error::{Error, Result};
use crate::preprocess::Keyword;
use crate::syntax::ast::{self, Access, Attribute, Id, KeywordSet};

/// What a name stands for.
#[derive(Clone, Copy)]
pub enum Entity<'a> {
    Namespace(&'a Scope<'a>),
    Type(Type<'a>),
    /// A template of anything but functions.
    Template(&'a Template<'a>),
    Functions(&'a [Overload<'a>]),
    Variable(&'a Variable<'a>),
    Field(&'a Field<'a>),
    /// An enumerator, a template's value argument or a structured binding.
    Value(&'a Expr<'a>),
    Pack(&'a [Entity<'a>]),
    /// In a pattern: a value or template that is not known.
    Unknown(Arg<'a>),
    /// In a pattern: a pack of any number of these.
    OpenPack(&'a Entity<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Overload<'a> {
    Function(&'a Function<'a>),
    Template(&'a Template<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Automatic,
    Device,
    Constant,
    Shared,
    DynamicShared,
    /// Device code can use it only if it is a constant.
    Host,
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub span: Span,
    /// Where it is declared, and where its initialiser's names are looked up.
    pub home: &'a Scope<'a>,
    pub ty: Type<'a>,
    pub storage: Storage,
    pub is_constexpr: bool,
    /// The alignment that its attributes ask for.
    pub align: u32,
    /// `None` for a parameter, and for a variable that is declared but not defined.
    pub syntax: Option<ast::Init<'a>>,
    pub initializer: Lazy<Option<&'a Expr<'a>>>,
    pub image: Lazy<Option<&'a Image<'a>>>,
}

pub struct Field<'a> {
    pub id: Id,
    pub span: Span,
    pub class: &'a Class<'a>,
    pub ty: Type<'a>,
    pub width: Option<u32>,
    pub is_mutable: bool,
    pub access: Access,
    pub attributes: &'a [Attribute<'a>],
    pub default: ast::Init<'a>,
    /// Set when its class is laid out.
    pub position: Cell<Position>,
}

pub struct Class<'a> {
    pub name: &'a str,
    pub span: Span,
    pub home: &'a Scope<'a>,
    /// A closure has none. An instance has its primary template's.
    pub spec: Option<&'a ast::ClassSpec<'a>>,
    pub instance: Option<&'a Instance<'a>>,
    pub definition: Lazy<Option<&'a Definition<'a>>>,
    pub layout: Lazy<Layout>,
    pub traits: Lazy<Traits>,
    pub constructors: Lazy<&'a [Overload<'a>]>,
    pub assignments: Lazy<&'a [Overload<'a>]>,
    /// The layout without virtual bases. It is set with `layout`, if there are any.
    pub layout_as_base: Cell<Option<Layout>>,
    pub is_dynamic: Lazy<bool>,
    pub primary_base: Lazy<Option<&'a Base<'a>>>,
    pub virtuals: Lazy<Virtuals<'a>>,
    pub virtual_table: Lazy<&'a Variable<'a>>,
}

pub struct Enum<'a> {
    pub name: &'a str,
    /// Holds its enumerators.
    pub scope: &'a Scope<'a>,
    pub scoped: bool,
    /// Whether its declaration chose its underlying type.
    pub is_fixed: bool,
    pub underlying: Arithmetic,
    pub promoted: Arithmetic,
}

/// One declaration of a function, or one instance of a template's declaration.
pub struct Function<'a> {
    pub id: Id,
    pub span: Span,
    /// The class, namespace or block that it is declared in.
    pub home: &'a Scope<'a>,
    /// Binds its parameters.
    pub scope: &'a Scope<'a>,
    pub ty: &'a FunctionType<'a>,
    pub this: Option<&'a Variable<'a>>,
    pub params: &'a [Parameter<'a>],
    pub keywords: KeywordSet,
    pub attributes: &'a [Attribute<'a>],
    pub instance: Option<&'a Instance<'a>>,
    /// [`ast::Body::Default`] also for a member that is declared implicitly.
    pub syntax: ast::Body<'a>,
    pub exceptions: ast::Exceptions,
    /// Its trailing `requires` clause.
    pub constraint: Option<&'a ast::Expr<'a>>,
    /// For a copy of a constructor or destructor, the base that it is for.
    pub placement: Option<Placement<'a>>,
    pub definition: Lazy<Option<&'a Function<'a>>>,
    pub body: Lazy<&'a [Stmt<'a>]>,
    /// What `auto` in its result has turned out to be.
    pub deduced_result: Cell<Option<Type<'a>>>,
}

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub variable: &'a Variable<'a>,
    pub default: Option<&'a ast::Expr<'a>>,
    pub restrict: bool,
}

pub struct Template<'a> {
    pub id: Id,
    pub span: Span,
    pub home: &'a Scope<'a>,
    /// The parameters of `declaration`, then those of its other declarations, for their defaults.
    pub heads: &'a [&'a [ast::TemplateParam<'a>]],
    pub declaration: &'a ast::Declaration<'a>,
    pub pattern: Lazy<Pattern<'a>>,
}

/// A template with its arguments.
pub struct Instance<'a> {
    pub template: &'a Template<'a>,
    /// One for each parameter.
    pub args: &'a [Arg<'a>],
    /// Where it was first asked for, and by which other instance.
    pub span: Span,
    pub requester: Option<&'a Instance<'a>>,
    pub depth: u64,
}

identified_by_address!(Variable, Field, Class, Enum, Function, Template);

impl<'a> Variable<'a> {
    /// A variable with no initialiser of its own.
    pub fn automatic(home: &'a Scope<'a>, name: &'a str, ty: Type<'a>, span: Span) -> Self {
        Self {
            name,
            span,
            home,
            ty,
            storage: Storage::Automatic,
            is_constexpr: false,
            align: 1,
            syntax: None,
            initializer: Lazy::default(),
            image: Lazy::default(),
        }
    }
}

impl<'a> Field<'a> {
    pub fn new(class: &'a Class<'a>, ident: ast::Ident, ty: Type<'a>) -> Self {
        Self {
            id: ident.id,
            span: ident.span,
            class,
            ty,
            width: None,
            is_mutable: false,
            access: Access::Public,
            attributes: &[],
            default: ast::Init::None,
            position: Cell::default(),
        }
    }

    /// The anonymous struct or union that it is.
    pub fn anonymous_class(&self) -> Option<&'a Class<'a>> {
        self.ty.class().filter(|_| self.id == Id::Anonymous)
    }

    /// Whether it is an unnamed bit-field.
    pub fn is_padding(&self) -> bool {
        self.id == Id::Anonymous && self.width.is_some()
    }
}

impl<'a> Class<'a> {
    pub fn new(home: &'a Scope<'a>, name: &'a str, span: Span) -> Self {
        Self {
            name,
            span,
            home,
            spec: None,
            instance: None,
            definition: Lazy::default(),
            layout: Lazy::default(),
            traits: Lazy::default(),
            constructors: Lazy::default(),
            assignments: Lazy::default(),
            layout_as_base: Cell::default(),
            is_dynamic: Lazy::default(),
            primary_base: Lazy::default(),
            virtuals: Lazy::default(),
            virtual_table: Lazy::default(),
        }
    }

    pub fn cx(&self) -> Cx<'a> {
        self.home.cx
    }

    pub fn is_union(&self) -> bool {
        self.spec.is_some_and(|spec| spec.key == Keyword::Union)
    }

    /// Whether it is the bundled class that stands for `__int128`, and if so whether it is signed.
    pub fn as_wide_integer(&self) -> Option<bool> {
        let is_signed = match self.name {
            "__int128_t" => true,
            "__uint128_t" => false,
            _ => return None,
        };
        self.cx().is_library(self.span).then_some(is_signed)
    }

    pub fn is_closure(&self) -> bool {
        self.spec.is_none()
    }

    /// Works out the answer that `lazy`, one of this class's, holds.
    pub fn ask<T: Copy>(&self, lazy: &Lazy<T>, compute: impl FnOnce() -> Result<T>) -> Result<T> {
        self.ask_at(lazy, self.span, compute)
    }

    /// Like `ask`, and blames `span` if the answer depends on itself.
    pub fn ask_at<T: Copy>(
        &self,
        lazy: &Lazy<T>,
        span: Span,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let instance = self.instance.or(self.home.instance);
        lazy.get(self.cx(), self, span, || self.cx().within(instance, compute))
    }
}

impl<'a> Function<'a> {
    pub fn cx(&self) -> Cx<'a> {
        self.home.cx
    }

    /// The class that it is a member of.
    pub fn class(&self) -> Option<&'a Class<'a>> {
        self.home.class().filter(|_| !self.keywords.has(Keyword::Friend))
    }

    pub fn is_library(&self) -> bool {
        self.cx().is_library(self.span)
    }

    pub fn is_kernel(&self) -> bool {
        self.keywords.has(Keyword::Global)
    }

    pub fn is_constexpr(&self) -> bool {
        self.is_defaulted() || self.keywords.has_any(&[Keyword::Constexpr, Keyword::Consteval])
    }

    /// Whether it is a host function with types from headers that were never read.
    pub fn has_unknown_types(&self) -> bool {
        self.scope.is_host && Type::from(Kind::Function(self.ty)).is_dependent()
    }

    pub fn is_defaulted(&self) -> bool {
        matches!(self.syntax, ast::Body::Default)
    }

    /// Whether device code may call it. As with nvcc's `--expt-relaxed-constexpr`, that includes
    /// every `constexpr` function.
    pub fn runs_on_device(&self) -> bool {
        self.is_defaulted() || !(self.is_kernel() || is_host_only(self.keywords, self.home))
    }

    /// The IR operation that it is. Only the bundled headers are trusted to type those.
    pub fn intrinsic(&self) -> Option<&'a str> {
        self.attributes.iter().find_map(|attribute| match attribute {
            Attribute::Intrinsic(name) if self.is_library() => Some(*name),
            _ => None,
        })
    }

    /// How many arguments a call must give.
    pub fn required_params(&self) -> usize {
        self.params.iter().rposition(|param| param.default.is_none()).map_or(0, |last| last + 1)
    }
}

impl<'a> Template<'a> {
    pub fn new(
        home: &'a Scope<'a>,
        id: Id,
        span: Span,
        heads: &'a [&'a [ast::TemplateParam<'a>]],
        declaration: &'a ast::Declaration<'a>,
    ) -> &'a Self {
        home.cx.alloc(Self { id, span, home, heads, declaration, pattern: Lazy::default() })
    }

    pub fn params(&self) -> &'a [ast::TemplateParam<'a>] {
        self.heads[0]
    }

    /// A class template has none.
    pub fn declarator(&self) -> Option<&'a ast::Declarator<'a>> {
        self.declaration.declarators.first()
    }

    pub fn prototype(&self) -> Option<&'a ast::Prototype<'a>> {
        match self.declarator()?.ty.kind {
            ast::TypeKind::Function(_, prototype) if !self.is_alias() => Some(prototype),
            _ => None,
        }
    }

    pub fn is_alias(&self) -> bool {
        self.declaration.keywords.has(Keyword::Typedef) && !self.declaration.declarators.is_empty()
    }

    pub fn is_initializer_list(&self) -> bool {
        let cx = self.home.cx;
        cx.spell(self.id) == "initializer_list" && cx.is_library(self.span)
    }

    pub fn makes_types(&self) -> bool {
        self.is_alias() || self.declarator().is_none()
    }
}

impl<'a> Overload<'a> {
    pub fn span(self) -> Span {
        match self {
            Self::Function(function) => function.span,
            Self::Template(template) => template.span,
        }
    }

    pub fn keywords(self) -> KeywordSet {
        match self {
            Self::Function(function) => function.keywords,
            Self::Template(template) => template.declaration.keywords,
        }
    }

    pub fn home(self) -> &'a Scope<'a> {
        match self {
            Self::Function(function) => function.home,
            Self::Template(template) => template.home,
        }
    }

    pub fn function(self) -> Option<&'a Function<'a>> {
        if let Self::Function(function) = self { Some(function) } else { None }
    }

    pub fn is_host_only(self) -> bool {
        is_host_only(self.keywords(), self.home())
    }

    /// Whether it is a member function that takes an object.
    pub fn is_method(self) -> bool {
        self.home().class().is_some() && !is_static(self.keywords(), self.id())
    }

    fn id(self) -> Id {
        match self {
            Self::Function(function) => function.id,
            Self::Template(template) => template.id,
        }
    }
}

/// Whether a function that is declared in a class takes no object.
pub fn is_static(keywords: KeywordSet, id: Id) -> bool {
    keywords.has_any(&[Keyword::Static, Keyword::Friend]) || matches!(id, Id::Allocation(..))
}

/// Whether a function declared with `keywords` in `home` exists only for the host.
pub fn is_host_only<'a>(keywords: KeywordSet, home: &'a Scope<'a>) -> bool {
    use Keyword::*;
    !keywords.has_any(&[Device, Global, Constexpr, Consteval, Constant]) && !home.is_local()
}

/// Fails if `attributes` mark what is being used at `span` as unsupported.
pub fn require_supported(attributes: &[Attribute], span: Span) -> Result<()> {
    attributes.iter().try_for_each(|attribute| match attribute {
        Attribute::Unsupported(what) => Err(Error::unsupported(span, what)),
        _ => Ok(()),
    })
}
