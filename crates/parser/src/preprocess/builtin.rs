//! The macros that no file defines.

use std::collections::BTreeMap;

use cuda2wasm_ir::{SourceMap, Span};
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use super::expand::Context;
use super::macros::{Body, Macro};
use super::{Options, TokenKind, literal};

/// A macro whose value depends on where it is used.
#[derive(Clone, Copy, PartialEq, EnumIter, IntoStaticStr)]
pub enum Builtin {
    #[strum(serialize = "__FILE__")]
    File,
    #[strum(serialize = "__LINE__")]
    Line,
    #[strum(serialize = "__COUNTER__")]
    Counter,
    #[strum(serialize = "__has_include")]
    HasInclude,
    #[strum(serialize = "__has_include_next")]
    HasIncludeNext,
    #[strum(serialize = "__has_attribute")]
    HasAttribute,
    #[strum(serialize = "__has_cpp_attribute")]
    HasCppAttribute,
    #[strum(serialize = "__has_builtin")]
    HasCompilerFunction,
}

impl Builtin {
    /// Defines them all.
    pub fn install(context: &mut Context) {
        for builtin in Self::iter() {
            let name: &str = builtin.into();
            let (span, body) = (Span::default(), Body::Builtin(builtin));
            let definition =
                Macro { name: name.into(), span, library: true, parameters: None, body };
            context.macros.set(context.symbols.intern(name), Some(definition));
        }
    }

    /// Its value at `span`, or nothing for an operator that only `#if` evaluates.
    pub fn value(self, span: Span, context: &mut Context) -> Option<TokenKind> {
        let Context { symbols, sources, builtins, .. } = context;
        let number = match self {
            Self::File => {
                let name = literal::escaped(builtins.presumed(span, sources).0);
                return Some(TokenKind::Str(symbols.intern(&format!("\"{name}\""))));
            }
            Self::Line => builtins.presumed(span, sources).1,
            Self::Counter => {
                builtins.counter += 1;
                builtins.counter - 1
            }
            _ => return None,
        };
        Some(TokenKind::Number(symbols.intern(&number.to_string())))
    }
}

/// What the values of [`Builtin`] macros depend on.
#[derive(Default)]
pub struct Builtins {
    counter: u32,
    /// By the offset of each `#line`, the file name that it sets and what it adds to line numbers.
    line_marks: BTreeMap<u32, (String, u32)>,
}

impl Builtins {
    /// Makes the line after `span` line `number` of `file`. Diagnostics keep the true place.
    pub fn mark_line(&mut self, span: Span, number: u32, file: Option<String>, map: &SourceMap) {
        let file = file.unwrap_or_else(|| self.presumed(span, map).0.into());
        let next = map.position(span).map_or(0, |position| position.line + 1);
        self.line_marks.insert(span.start, (file, number.wrapping_sub(next)));
    }

    /// The file and line of the outermost macro use around `span`, as `#line` would have them.
    fn presumed<'a>(&'a self, span: Span, map: &'a SourceMap) -> (&'a str, u32) {
        let span = map.outermost(span);
        let position = map.position(span).expect("every token is spelled in a file");
        match self.line_marks.range(position.file.start..span.start).next_back() {
            Some((_, (file, shift))) => (file, position.line.wrapping_add(*shift)),
            None => (&position.file.name, position.line),
        }
    }
}

/// The `__cpp_` macros that each standard adds or raises, of the features that are supported.
const FEATURES: [(u32, &str); 4] = [
    (
        201103,
        "alias_templates=200704 attributes=200809 constexpr=200704 decltype=200707 \
              delegating_constructors=200604 inheriting_constructors=201511 \
              initializer_lists=200806 lambdas=200907 nsdmi=200809 range_based_for=200907 \
              raw_strings=200710 ref_qualifiers=200710 rvalue_references=200610 \
              static_assert=200410 user_defined_literals=200809 variadic_templates=200704",
    ),
    (
        201402,
        "aggregate_nsdmi=201304 binary_literals=201304 constexpr=201304 decltype_auto=201304 \
              generic_lambdas=201304 init_captures=201304 return_type_deduction=201304 \
              variable_templates=201304",
    ),
    (
        201703,
        "aggregate_bases=201603 capture_star_this=201603 constexpr=201603 \
              deduction_guides=201703 fold_expressions=201603 guaranteed_copy_elision=201606 \
              if_constexpr=201606 inline_variables=201606 nontype_template_parameter_auto=201606 \
              range_based_for=201603 static_assert=201411 structured_bindings=201606 \
              variadic_using=201611",
    ),
    (
        202002,
        "concepts=202002 consteval=201811 designated_initializers=201707 generic_lambdas=201707",
    ),
];

/// The `#define` lines that nvcc and its host compiler imply.
pub fn predefined(options: &Options) -> String {
    let cplusplus = match options.std {
        3 | 98 => 199711,
        11 => 201103,
        14 => 201402,
        17 => 201703,
        20 => 202002,
        _ => 202302,
    };
    let arch = u64::from(options.arch) * 10;
    let fast_math = if options.fast_math { "#define __USE_FAST_MATH__ 1\n" } else { "" };
    let features = FEATURES
        .iter()
        .filter(|&&(since, _)| since <= cplusplus)
        .flat_map(|(_, list)| list.split(' '));
    let features: String =
        features.map(|one| format!("#define __cpp_{}L\n", one.replace('=', " "))).collect();
    format!(
        "{}{features}#define __cplusplus {cplusplus}L\n#define __CUDA_ARCH__ {arch}\n\
         #define __CUDA_ARCH_LIST__ {arch}\n{fast_math}",
        include_str!("predefined.h")
    )
}

/// The `#define` line for a `-D NAME[=VALUE]`.
pub fn command_line_define(define: &str) -> String {
    let (name, value) = define.split_once('=').unwrap_or((define, "1"));
    format!("#define {name} {value}").replace('\n', " ")
}
