//! Syntax trees. They say what is written, and nothing of what it means.

use cuda2wasm_ir::Span;

use crate::preprocess::{Keyword, Punct, Symbol, Token};

/// A token's index. A declaration is visible to the tokens after it.
pub type Pos = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TokenRange {
    pub start: Pos,
    pub end: Pos,
}

/// What a declaration is called.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Id {
    Plain(Symbol),
    /// `LParen` stands for `operator()` and `LBracket` for `operator[]`.
    Operator(Punct),
    /// `operator new` or `operator delete`, and whether it is for arrays.
    Allocation(Keyword, bool),
    /// `operator""` with this suffix.
    Literal(Symbol),
    Conversion,
    Constructor,
    Destructor,
    This,
    /// A lambda's own object, since `this` in it means the enclosing one.
    Closure,
    /// A lambda's body as a plain function.
    Invoker,
    /// The template parameter that an `auto` function parameter at this place stands for.
    Invented(Pos),
    Anonymous,
}

#[derive(Clone, Copy)]
pub struct Ident {
    pub id: Id,
    pub pos: Pos,
    pub span: Span,
}

/// The part of a name between two `::`.
#[derive(Clone, Copy)]
pub struct Segment<'a> {
    pub ident: Ident,
    pub args: Option<&'a [TemplateArg<'a>]>,
}

/// Where the lookup of a name's first segment starts.
#[derive(Clone, Copy)]
pub enum Root<'a> {
    Here,
    Global,
    Decltype(&'a Expr<'a>),
}

#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub root: Root<'a>,
    pub qualifiers: &'a [Segment<'a>],
    pub last: Segment<'a>,
    /// The `T` of `operator T`.
    pub conversion: Option<&'a TypeExpr<'a>>,
    pub span: Span,
}

impl<'a> Name<'a> {
    pub fn simple(ident: Ident) -> Self {
        let last = Segment { ident, args: None };
        Self { root: Root::Here, qualifiers: &[], last, conversion: None, span: ident.span }
    }

    pub fn is_qualified(&self) -> bool {
        !self.qualifiers.is_empty() || !matches!(self.root, Root::Here)
    }

    pub fn without_args(&self) -> Self {
        Self { last: Segment { args: None, ..self.last }, ..*self }
    }
}

/// The names in a pattern before `...`, among which are the packs that it expands.
pub type PackNames<'a> = &'a [Ident];

/// A type or an expression. A lone name may be filed as either when its kind is unknown.
#[derive(Clone, Copy)]
pub enum TemplateArg<'a> {
    Type(&'a TypeExpr<'a>),
    Expr(&'a Expr<'a>),
    Expansion(&'a TemplateArg<'a>, PackNames<'a>),
}

#[derive(Clone, Copy)]
pub struct TemplateParam<'a> {
    pub ident: Ident,
    pub kind: TemplateParamKind<'a>,
    pub pack: bool,
    pub default: Option<TemplateArg<'a>>,
    /// Its concept, and on the last parameter the template's `requires` clause.
    pub constraint: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy)]
pub enum TemplateParamKind<'a> {
    Type,
    Value(&'a TypeExpr<'a>),
    Template,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Quals {
    pub constant: bool,
    pub volatile: bool,
}

impl Quals {
    pub const NONE: Self = Self { constant: false, volatile: false };
    pub const CONST: Self = Self { constant: true, volatile: false };

    pub fn with(self, other: Self) -> Self {
        Self { constant: self.constant | other.constant, volatile: self.volatile | other.volatile }
    }

    pub fn without(self, other: Self) -> Self {
        Self {
            constant: self.constant & !other.constant,
            volatile: self.volatile & !other.volatile,
        }
    }

    pub fn contains(self, other: Self) -> bool {
        self.with(other) == self
    }
}

/// An arithmetic type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    WideChar,
    Char16,
    Char32,
    Float,
    Double,
    LongDouble,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum RefKind {
    Lvalue,
    Rvalue,
}

/// A type as specifiers and a declarator spell it, turned inside out into a tree.
#[derive(Clone, Copy)]
pub struct TypeExpr<'a> {
    pub kind: TypeKind<'a>,
    pub quals: Quals,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum TypeKind<'a> {
    /// Also what a constructor or destructor returns.
    Void,
    Arithmetic(Arithmetic),
    Named(&'a Name<'a>),
    Class(&'a ClassSpec<'a>),
    Enum(&'a EnumSpec<'a>),
    Auto,
    DecltypeAuto,
    Decltype(&'a Expr<'a>),
    Typeof(TemplateArg<'a>),
    Underlying(&'a TypeExpr<'a>),
    /// The bundled type of this name, which is how `__int128` is provided.
    Bundled(&'static str),
    Pointer {
        pointee: &'a TypeExpr<'a>,
        restrict: bool,
    },
    MemberPointer {
        class: &'a Name<'a>,
        member: &'a TypeExpr<'a>,
    },
    Reference(&'a TypeExpr<'a>, RefKind),
    Array(&'a TypeExpr<'a>, Option<&'a Expr<'a>>),
    Function(&'a TypeExpr<'a>, &'a Prototype<'a>),
}

/// What follows a function's name.
#[derive(Clone, Copy, Default)]
pub struct Prototype<'a> {
    pub params: &'a [Param<'a>],
    pub variadic: bool,
    pub quals: Quals,
    pub reference: Option<RefKind>,
    pub exceptions: Exceptions,
    pub trailing: Option<&'a TypeExpr<'a>>,
    pub constraint: Option<&'a Expr<'a>>,
}

/// What a function says of exceptions. Only the `noexcept` operator cares.
#[derive(Clone, Copy, Default)]
pub enum Exceptions {
    #[default]
    Unspecified,
    Never,
    /// `noexcept` with the condition in these tokens, which may name members declared later.
    NeverIf(TokenRange),
}

#[derive(Clone, Copy)]
pub struct Param<'a> {
    pub ident: Ident,
    pub ty: &'a TypeExpr<'a>,
    pub pack: Option<PackNames<'a>>,
    pub default: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Public,
    Protected,
    Private,
}

impl Access {
    pub fn named(keyword: Keyword) -> Option<Self> {
        match keyword {
            Keyword::Public => Some(Self::Public),
            Keyword::Protected => Some(Self::Protected),
            Keyword::Private => Some(Self::Private),
            _ => None,
        }
    }

    /// What the members and bases of a `class`, `struct` or `union` get unless they say otherwise.
    pub fn default_in(key: Keyword) -> Self {
        if key == Keyword::Class { Self::Private } else { Self::Public }
    }
}

#[derive(Clone, Copy)]
pub struct ClassSpec<'a> {
    /// `class`, `struct` or `union`.
    pub key: Keyword,
    pub name: &'a Name<'a>,
    pub attributes: &'a [Attribute<'a>],
    pub bases: &'a [BaseSpec<'a>],
    /// The tokens between its braces.
    pub body: Option<TokenRange>,
    /// What a `typedef` calls it, if it has no name of its own.
    pub alias: Option<Symbol>,
}

#[derive(Clone, Copy)]
pub struct BaseSpec<'a> {
    pub ty: TemplateArg<'a>,
    pub access: Access,
    pub is_virtual: bool,
    /// The names in it, which decide whether it depends on a template's parameters.
    pub names: &'a [Ident],
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct EnumSpec<'a> {
    pub name: &'a Name<'a>,
    pub scoped: bool,
    pub underlying: Option<&'a TypeExpr<'a>>,
    pub is_packed: bool,
    pub enumerators: Option<&'a [(Ident, Option<&'a Expr<'a>>)]>,
}

/// The attributes that change what a declaration means. The parser drops the rest.
#[derive(Clone, Copy)]
pub enum Attribute<'a> {
    /// With no argument, the largest useful alignment.
    Aligned(Option<TemplateArg<'a>>),
    Packed,
    NoUniqueAddress,
    LaunchBounds(&'a Expr<'a>),
    Intrinsic(&'a str),
    CudaVector,
    /// On a class: a variable of it outside any function is `__constant__` without saying so.
    ConstantMemory,
    Unsupported(&'a str),
}

#[derive(Clone, Copy, Default)]
pub struct KeywordSet(u128);

impl KeywordSet {
    pub fn with(self, keyword: Keyword) -> Self {
        Self(self.0 | 1 << keyword as u32)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, keyword: Keyword) -> bool {
        self.0 >> keyword as u32 & 1 == 1
    }

    pub fn has_any(self, keywords: &[Keyword]) -> bool {
        keywords.iter().any(|&keyword| self.has(keyword))
    }
}

#[derive(Clone, Copy)]
pub enum Decl<'a> {
    /// Also `using name = type`, which is a `typedef`.
    Simple(&'a Declaration<'a>),
    Using(&'a Name<'a>, Option<PackNames<'a>>),
    UsingNamespace(&'a Name<'a>),
    UsingEnum(&'a Name<'a>),
    NamespaceAlias(Ident, &'a Name<'a>),
    StaticAssert(&'a Expr<'a>, Option<&'a Expr<'a>>),
}

#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    /// Each `template <...>` before it, outermost first.
    pub templates: &'a [&'a [TemplateParam<'a>]],
    /// Such as `static`, `typedef` and `__device__`.
    pub keywords: KeywordSet,
    pub base: &'a TypeExpr<'a>,
    pub declarators: &'a [Declarator<'a>],
}

#[derive(Clone, Copy)]
pub struct Declarator<'a> {
    pub name: &'a Name<'a>,
    pub ty: &'a TypeExpr<'a>,
    pub attributes: &'a [Attribute<'a>],
    pub init: Init<'a>,
    pub bit_width: Option<&'a Expr<'a>>,
    /// The names of a structured binding.
    pub bindings: &'a [Ident],
    pub body: Body<'a>,
}

impl<'a> Declarator<'a> {
    pub fn new(name: &'a Name<'a>, ty: &'a TypeExpr<'a>) -> Self {
        let (attributes, bindings) = (&[][..], &[][..]);
        Self { name, ty, attributes, init: Init::None, bit_width: None, bindings, body: Body::None }
    }
}

#[derive(Clone, Copy)]
pub enum Init<'a> {
    None,
    /// `= value` or `= {values}`
    Copy(&'a Expr<'a>),
    /// `(values)`
    Direct(&'a [Expr<'a>]),
    /// `{values}`
    List(&'a Expr<'a>),
}

impl<'a> Init<'a> {
    /// What follows the `=`, or is in the brackets.
    pub fn values(self) -> &'a [Expr<'a>] {
        match self {
            Self::None => &[],
            Self::Direct(values) | Self::List(&Expr { kind: ExprKind::List(values), .. }) => values,
            Self::Copy(value) | Self::List(value) => std::slice::from_ref(value),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Body<'a> {
    None,
    Unparsed(TokenRange),
    Parsed(&'a FunctionBody<'a>),
    Default,
    Delete,
    Pure,
}

#[derive(Clone, Copy)]
pub struct FunctionBody<'a> {
    pub initializers: &'a [MemberInit<'a>],
    pub statements: &'a [Stmt<'a>],
}

#[derive(Clone, Copy)]
pub struct MemberInit<'a> {
    pub name: &'a Name<'a>,
    pub init: Init<'a>,
    pub pack: Option<PackNames<'a>>,
}

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub pos: Pos,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    Number(Symbol),
    Char(Symbol),
    /// Adjacent string literals.
    Strings(&'a [Token]),
    /// A character or string with a suffix. A number's suffix is part of its token.
    Suffixed(&'a Expr<'a>, Symbol),
    Bool(bool),
    Nullptr,
    /// Also `this`.
    Name(&'a Name<'a>),
    Paren(&'a Expr<'a>),
    Prefix(Punct, &'a Expr<'a>),
    Postfix(Punct, &'a Expr<'a>),
    /// Also assignments, the comma, and `LBracket` for a subscript.
    Binary(Punct, &'a Expr<'a>, &'a Expr<'a>),
    Conditional(&'a Expr<'a>, Option<&'a Expr<'a>>, &'a Expr<'a>),
    Call(&'a Expr<'a>, &'a [Expr<'a>]),
    /// A kernel and its arguments. Only the host needs what is between them.
    Launch(&'a Expr<'a>, &'a [Expr<'a>]),
    Member {
        object: &'a Expr<'a>,
        arrow: bool,
        name: &'a Name<'a>,
    },
    Cast(CastKind, &'a TypeExpr<'a>, &'a Expr<'a>),
    /// `T(values)`, `T{values}` and C's `(T){values}`.
    Construct(&'a TypeExpr<'a>, Init<'a>),
    List(&'a [Expr<'a>]),
    Designated(Designator<'a>, &'a Expr<'a>),
    Sizeof(TemplateArg<'a>),
    Alignof(TemplateArg<'a>),
    SizeofPack(Ident),
    Expansion(&'a Expr<'a>, PackNames<'a>),
    Fold(&'a Fold<'a>),
    Lambda(&'a Lambda<'a>),
    /// GNU's `({ statements })`.
    Statements(&'a [Stmt<'a>]),
    New(&'a New<'a>),
    Delete(&'a Expr<'a>, AllocationForm),
    /// A compiler built-in that takes types, such as `__is_enum(T)`.
    Trait(&'a str, &'a [TemplateArg<'a>]),
    /// `offsetof`, with the member's path as an expression that starts from the type's null.
    Offsetof(&'a Expr<'a>),
    /// The definition of a concept, which is false where it is invalid.
    Constraint(&'a Expr<'a>),
    Requires(&'a Requires<'a>),
    Noexcept(&'a Expr<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CastKind {
    C,
    Static,
    Const,
    Reinterpret,
}

#[derive(Clone, Copy)]
pub enum Designator<'a> {
    Field(Ident),
    Index(&'a Expr<'a>),
}

/// A fold. Which of a binary fold's operands has the pack depends on what its names mean.
#[derive(Clone, Copy)]
pub struct Fold<'a> {
    pub op: Punct,
    pub left: Option<(&'a Expr<'a>, PackNames<'a>)>,
    pub right: Option<(&'a Expr<'a>, PackNames<'a>)>,
}

/// `requires (parameters) { requirements }`
#[derive(Clone, Copy)]
pub struct Requires<'a> {
    pub prototype: &'a Prototype<'a>,
    /// Each must be valid. One that is an [`ExprKind::Constraint`] must also hold.
    pub requirements: &'a [TemplateArg<'a>],
}

/// How a `new` or `delete` is written.
#[derive(Clone, Copy)]
pub struct AllocationForm {
    /// Whether `::` comes before it.
    pub is_global: bool,
    pub is_array: bool,
}

#[derive(Clone, Copy)]
pub struct New<'a> {
    pub form: AllocationForm,
    pub placement: &'a [Expr<'a>],
    pub ty: &'a TypeExpr<'a>,
    pub count: Option<&'a Expr<'a>>,
    pub init: Init<'a>,
}

#[derive(Clone, Copy)]
pub struct Lambda<'a> {
    /// Whether unlisted variables are captured, and if so whether by reference.
    pub default_by_reference: Option<bool>,
    pub captures: &'a [Capture<'a>],
    /// Its `operator()`.
    pub call: &'a Declaration<'a>,
    /// The tokens of its body.
    pub tokens: TokenRange,
}

#[derive(Clone, Copy)]
pub struct Capture<'a> {
    pub ident: Ident,
    pub by_reference: bool,
    pub init: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy)]
pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum StmtKind<'a> {
    Empty,
    Expr(&'a Expr<'a>),
    Decl(Decl<'a>),
    Block(&'a [Stmt<'a>]),
    If {
        head: Head<'a>,
        constant: bool,
        then: &'a Stmt<'a>,
        otherwise: Option<&'a Stmt<'a>>,
    },
    Switch(Head<'a>, &'a Stmt<'a>),
    /// Also `while`.
    For {
        head: Head<'a>,
        step: Option<&'a Expr<'a>>,
        body: &'a Stmt<'a>,
    },
    RangeFor {
        variable: &'a Declaration<'a>,
        range: &'a Expr<'a>,
        body: &'a Stmt<'a>,
    },
    DoWhile(&'a Stmt<'a>, &'a Expr<'a>),
    /// With a second value, GNU's `case first ... last`.
    Case(&'a Expr<'a>, Option<&'a Expr<'a>>),
    Default,
    Label(Symbol),
    Goto(Symbol),
    Break,
    Continue,
    Return(Option<&'a Expr<'a>>),
    Asm(&'a Asm<'a>),
    /// In host code, what could not be parsed.
    Unreadable,
}

/// An `asm` statement. Its outputs and inputs are numbered together, in this order.
#[derive(Clone, Copy)]
pub struct Asm<'a> {
    pub text: &'a [Token],
    pub outputs: &'a [AsmOperand<'a>],
    pub inputs: &'a [AsmOperand<'a>],
    pub clobbers_memory: bool,
}

#[derive(Clone, Copy)]
pub struct AsmOperand<'a> {
    /// Such as `=r`.
    pub constraint: &'a str,
    pub value: &'a Expr<'a>,
}

/// What stands in the parentheses of a selection or loop.
#[derive(Clone, Copy, Default)]
pub struct Head<'a> {
    pub init: Option<&'a Stmt<'a>>,
    /// The variable that a condition declares. `condition` then names it.
    pub variable: Option<&'a Declaration<'a>>,
    pub condition: Option<&'a Expr<'a>>,
}
