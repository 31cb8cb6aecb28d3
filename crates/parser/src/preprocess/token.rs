//! Tokens, and the interned text that they refer to.

use std::sync::Arc;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use cuda2wasm_ir::Span;
use rustc_hash::FxHashMap;

/// An interned name or literal. Equal text has equal symbols.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

/// The text of every [`Symbol`] of one compilation.
#[derive(Clone, Debug)]
pub struct Symbols {
    texts: PrimaryMap<Symbol, Arc<str>>,
    by_text: FxHashMap<Arc<str>, Symbol>,
}

impl Default for Symbols {
    /// Starts with the reserved words, so that a symbol's number tells whether it is one.
    fn default() -> Self {
        const TYPICAL: usize = 3500;
        let by_text = FxHashMap::with_capacity_and_hasher(TYPICAL, Default::default());
        let mut symbols = Self { texts: PrimaryMap::with_capacity(TYPICAL), by_text };
        let keywords = KEYWORDS.iter().map(|&(text, _)| text);
        for text in keywords.chain(OPERATOR_WORDS.iter().map(|&(text, _)| text)) {
            symbols.intern(text);
        }
        symbols
    }
}

impl Symbols {
    /// The symbol for `text`, made if it is new.
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.get(text).unwrap_or_else(|| {
            let text = Arc::<str>::from(text);
            let symbol = self.texts.push(text.clone());
            self.by_text.insert(text, symbol);
            symbol
        })
    }

    /// The symbol for `text`, if it has one.
    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.by_text.get(text).copied()
    }

    /// How a token is written.
    pub fn spelling(&self, kind: TokenKind) -> &str {
        use TokenKind::*;
        match kind {
            Ident(text) | Number(text) | Char(text) | Str(text) | Stray(text) => &self[text],
            Keyword(keyword) => keyword.as_str(),
            Punct(punct) => punct.as_str(),
            Eof => "",
        }
    }
}

impl std::ops::Index<Symbol> for Symbols {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.texts[symbol]
    }
}

/// One word, literal or punctuator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Where it is spelled, and the macro use that put it here.
    pub span: Span,
}

/// What a token is. A literal's symbol is its whole spelling, which [`literal`](super::literal)
/// decodes. Adjacent strings stay separate tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// A name. `final`, `override` and the `__builtin_` family are names too.
    Ident(Symbol),
    /// A reserved word.
    Keyword(Keyword),
    /// An operator or separator.
    Punct(Punct),
    /// Anything that starts like a number.
    Number(Symbol),
    /// A character literal.
    Char(Symbol),
    /// A string literal.
    Str(Symbol),
    /// A character that starts no token, such as `@` or an unmatched quote.
    Stray(Symbol),
    /// The end of the input.
    Eof,
}

impl TokenKind {
    /// Tells reserved words from names, which to macros are all alike.
    pub(super) fn classified(self) -> Self {
        let Self::Ident(word) = self else { return self };
        match word.index().checked_sub(KEYWORDS.len()) {
            None => KEYWORDS[word.index()].1.into(),
            Some(index) => OPERATOR_WORDS.get(index).map_or(self, |&(_, punct)| punct.into()),
        }
    }
}

impl From<Keyword> for TokenKind {
    fn from(keyword: Keyword) -> Self {
        Self::Keyword(keyword)
    }
}

impl From<Punct> for TokenKind {
    fn from(punct: Punct) -> Self {
        Self::Punct(punct)
    }
}

/// Defines an enum, and a table of every spelling of each variant.
macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident in $table:ident {
        $($variant:ident = $text:literal $(| $other:literal)*,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        // As wide as a `Symbol`, so that a `TokenKind` travels in two registers.
        #[repr(u32)]
        pub enum $name { $($variant,)* }

        impl $name {
            /// Its usual spelling.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }

        pub(super) const $table: &[(&str, $name)] =
            &[$(($text, $name::$variant), $(($other, $name::$variant),)*)*];
    };
}

spelled! {
    /// A reserved word of C++, of its GNU dialect or of CUDA.
    Keyword in KEYWORDS {
        Alignas = "alignas" | "_Alignas",
        Alignof = "alignof" | "__alignof__" | "__alignof" | "_Alignof",
        Asm = "asm" | "__asm__" | "__asm",
        Attribute = "__attribute__" | "__attribute",
        Auto = "auto",
        Bool = "bool",
        Break = "break",
        Case = "case",
        Catch = "catch",
        Char = "char",
        Char16 = "char16_t",
        Char32 = "char32_t",
        Class = "class",
        Const = "const" | "__const__" | "__const",
        ConstCast = "const_cast",
        Consteval = "consteval",
        Constexpr = "constexpr",
        Constinit = "constinit",
        Continue = "continue",
        Declspec = "__declspec",
        Decltype = "decltype" | "__decltype",
        Default = "default",
        Delete = "delete",
        Do = "do",
        Double = "double",
        DynamicCast = "dynamic_cast",
        Else = "else",
        Enum = "enum",
        Explicit = "explicit",
        Extension = "__extension__",
        Extern = "extern",
        False = "false",
        Float = "float",
        For = "for",
        Friend = "friend",
        Goto = "goto",
        If = "if",
        Inline = "inline" | "__inline__" | "__inline",
        Int = "int",
        Int128 = "__int128",
        Long = "long",
        Mutable = "mutable",
        Namespace = "namespace",
        New = "new",
        Noexcept = "noexcept",
        Nullptr = "nullptr",
        Operator = "operator",
        Private = "private",
        Protected = "protected",
        Public = "public",
        Register = "register",
        ReinterpretCast = "reinterpret_cast",
        Restrict = "__restrict__" | "__restrict",
        Return = "return",
        Short = "short",
        Signed = "signed" | "__signed__" | "__signed",
        Sizeof = "sizeof",
        Static = "static",
        StaticAssert = "static_assert" | "_Static_assert",
        StaticCast = "static_cast",
        Struct = "struct",
        Switch = "switch",
        Template = "template",
        This = "this",
        ThreadLocal = "thread_local" | "__thread",
        Throw = "throw",
        True = "true",
        Try = "try",
        Typedef = "typedef",
        Typeid = "typeid",
        Typename = "typename",
        Typeof = "__typeof__" | "__typeof" | "typeof",
        Union = "union",
        Unsigned = "unsigned",
        Using = "using",
        Virtual = "virtual",
        Void = "void",
        Volatile = "volatile" | "__volatile__" | "__volatile",
        WcharT = "wchar_t",
        While = "while",

        Align = "__align__",
        Constant = "__constant__",
        Device = "__device__",
        ForceInline = "__forceinline__",
        Global = "__global__",
        GridConstant = "__grid_constant__",
        Host = "__host__",
        LaunchBounds = "__launch_bounds__",
        Managed = "__managed__",
        NoInline = "__noinline__",
        Shared = "__shared__",
    }
}

spelled! {
    /// An operator or separator, taken as long as it goes: a launch's `<<<` is `Shl` and `Lt`,
    /// its `>>>` is `Shr` and `Gt`, and the parser splits a `Shr` that closes two templates.
    Punct in PUNCTUATORS {
        LParen = "(",
        RParen = ")",
        LBracket = "[" | "<:",
        RBracket = "]" | ":>",
        LBrace = "{" | "<%",
        RBrace = "}" | "%>",
        Comma = ",",
        Semi = ";",
        Colon = ":",
        ColonColon = "::",
        Question = "?",
        Dot = ".",
        DotStar = ".*",
        Ellipsis = "...",
        Arrow = "->",
        ArrowStar = "->*",
        Plus = "+",
        Minus = "-",
        Star = "*",
        Slash = "/",
        Percent = "%",
        Amp = "&",
        Pipe = "|",
        Caret = "^",
        Tilde = "~",
        Bang = "!",
        Shl = "<<",
        Shr = ">>",
        AmpAmp = "&&",
        PipePipe = "||",
        PlusPlus = "++",
        MinusMinus = "--",
        Lt = "<",
        Gt = ">",
        Le = "<=",
        Ge = ">=",
        Spaceship = "<=>",
        EqEq = "==",
        Ne = "!=",
        Eq = "=",
        PlusEq = "+=",
        MinusEq = "-=",
        StarEq = "*=",
        SlashEq = "/=",
        PercentEq = "%=",
        AmpEq = "&=",
        PipeEq = "|=",
        CaretEq = "^=",
        ShlEq = "<<=",
        ShrEq = ">>=",
        Hash = "#" | "%:",
        HashHash = "##" | "%:%:",
    }
}

const OPERATOR_WORDS: &[(&str, Punct)] = &[
    ("and", Punct::AmpAmp),
    ("and_eq", Punct::AmpEq),
    ("bitand", Punct::Amp),
    ("bitor", Punct::Pipe),
    ("compl", Punct::Tilde),
    ("not", Punct::Bang),
    ("not_eq", Punct::Ne),
    ("or", Punct::PipePipe),
    ("or_eq", Punct::PipeEq),
    ("xor", Punct::Caret),
    ("xor_eq", Punct::CaretEq),
];

impl Keyword {
    /// Whether it is one of CUDA's own, which come last.
    pub(super) fn is_cuda(self) -> bool {
        self as u32 >= Self::Align as u32
    }
}

impl Punct {
    /// How tightly it binds as a binary operator on numbers, with `?` for the conditional one.
    pub fn precedence(self) -> Option<u8> {
        use Punct::*;
        Some(match self {
            Comma => 1,
            Question => 2,
            PipePipe => 3,
            AmpAmp => 4,
            Pipe => 5,
            Caret => 6,
            Amp => 7,
            EqEq | Ne => 8,
            Lt | Gt | Le | Ge => 9,
            Shl | Shr => 10,
            Plus | Minus => 11,
            Star | Slash | Percent => 12,
            _ => return None,
        })
    }
}
