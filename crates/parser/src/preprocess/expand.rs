//! Replaces macros.
//!
//! The hide set is the set of macros whose replacement is still being read. A name read while it
//! is in that set stays hidden for good. This is the rule of GCC, which is nvcc's preprocessor;
//! `FOR_EACH` macros that recurse by deferring a call depend on it.

use std::vec;

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{Diagnostic, Expansion, ExpansionId, SourceMap, Span};

use super::builtin::Builtins;
use super::lexer::{Lexeme, single_token, spell};
use super::macros::{Body, Macro, Macros, Parameters, Piece, PieceKind};
use super::{Punct, Result, Symbol, Symbols, TokenKind, fail, limits};

/// What directives and expansions share.
#[derive(Default)]
pub struct Context {
    pub symbols: Symbols,
    pub sources: SourceMap,
    pub macros: Macros,
    pub builtins: Builtins,
    /// Whether a bundled header is being read, which the user's `#define N 64` must not rewrite.
    pub in_library: bool,
    hide_set: SecondaryMap<Symbol, bool>,
    /// Counts toward [`limits::MACRO_TOKENS`].
    work: usize,
    /// Counts toward [`limits::NESTING`].
    depth: usize,
}

impl Context {
    /// Whether `#ifdef` finds `name`. CUDA's keywords are macros to nvcc, and portable headers define
    /// them away where they are not.
    pub fn is_defined(&self, name: Symbol) -> bool {
        let is_cuda = matches!(TokenKind::Ident(name).classified(), TokenKind::Keyword(word) if word.is_cuda());
        is_cuda || self.macros.get(name).is_some()
    }

    #[inline(always)]
    fn is_macro(&self, name: Symbol) -> bool {
        self.macros.get(name).is_some_and(|found| found.library || !self.in_library)
    }

    /// Replaces every macro in `tokens`, without looking past them.
    pub fn expand(&mut self, tokens: Vec<Lexeme>) -> Result<Vec<Lexeme>> {
        if !tokens.iter().filter_map(Lexeme::name).any(|name| self.is_macro(name)) {
            return Ok(tokens);
        }
        if self.depth == limits::NESTING {
            let message = format!("macro calls are nested more than {} deep", limits::NESTING);
            return fail(self.sources.outermost(tokens[0].span), message);
        }
        self.depth += 1;
        let mut output = Vec::with_capacity(tokens.len());
        let mut expander = Expander::new(tokens.into_iter());
        loop {
            let token = expander.next(self)?;
            if token.kind == TokenKind::Eof {
                self.depth -= 1;
                return Ok(output);
            }
            output.push(token);
        }
    }

    fn charge(&mut self, work: usize, span: Span) -> Result<()> {
        self.work += work;
        if self.work <= limits::MACRO_TOKENS {
            return Ok(());
        }
        let message = format!("macros expand to more than {} tokens", limits::MACRO_TOKENS);
        let error = Diagnostic::error(self.sources.outermost(span), message);
        Err(error.with_help("write the repetition as a loop or a template").into())
    }

    /// The `#` operator.
    fn stringize(&mut self, tokens: &mut [Lexeme], span: Span) -> Result<Lexeme> {
        for token in tokens.iter_mut() {
            self.charge(self.symbols.spelling(token.kind).len(), span)?;
            if let TokenKind::Str(text) | TokenKind::Char(text) = &mut token.kind {
                let escaped = super::literal::escaped(&self.symbols[*text]);
                *text = self.symbols.intern(&escaped);
            }
        }
        let text = format!("\"{}\"", spell(tokens, &self.symbols));
        self.make_token(&text, span)
    }

    /// The `##` operator.
    fn paste(&mut self, left: Lexeme, right: Lexeme, span: Span) -> Result<Lexeme> {
        let text = [left, right].map(|token| self.symbols.spelling(token.kind)).concat();
        self.charge(text.len(), span)?;
        Ok(Lexeme { spaced: left.spaced, ..self.make_token(&text, span)? })
    }

    fn make_token(&mut self, text: &str, span: Span) -> Result<Lexeme> {
        match single_token(text, &mut self.symbols) {
            Some(kind) => Ok(Lexeme::new(kind, span)),
            None => fail(span, format!("this macro forms `{text}`, which is not one token")),
        }
    }
}

/// Tokens whose macros are not replaced yet. They end with any number of [`TokenKind::Eof`].
pub trait Input {
    fn read(&mut self, context: &mut Context) -> Result<Lexeme>;
}

impl Input for vec::IntoIter<Lexeme> {
    fn read(&mut self, _: &mut Context) -> Result<Lexeme> {
        Ok(self.next().unwrap_or(Lexeme::new(TokenKind::Eof, Span::default())))
    }
}

/// Reads an [`Input`] with its macros replaced.
pub struct Expander<I> {
    pub input: I,
    /// The macros being read, innermost last, each with the rest of its replacement.
    replacements: Vec<(Symbol, vec::IntoIter<Lexeme>)>,
    /// A token that was read in search of a `(`.
    lookahead: Option<Lexeme>,
}

impl<I: Input> Expander<I> {
    pub fn new(input: I) -> Self {
        Self { input, replacements: Vec::new(), lookahead: None }
    }

    /// The next token that is not a macro.
    #[inline(always)]
    pub fn next(&mut self, context: &mut Context) -> Result<Lexeme> {
        let mut spaced = false;
        loop {
            let mut token = self.next_unexpanded(context)?;
            token.spaced |= spaced;
            match token.name() {
                Some(name) if !token.hidden && context.is_macro(name) => {
                    if !self.replace(name, token.span, context)? {
                        return Ok(token);
                    }
                    spaced = token.spaced;
                }
                _ => return Ok(token),
            }
        }
    }

    /// The next token, even if it is a macro.
    #[inline(always)]
    pub fn next_unexpanded(&mut self, context: &mut Context) -> Result<Lexeme> {
        if let Some(token) = self.lookahead {
            self.lookahead = None;
            return Ok(token);
        }
        let mut token = loop {
            let Some((name, rest)) = self.replacements.last_mut() else {
                break self.input.read(context)?;
            };
            if let Some(token) = rest.next() {
                break token;
            }
            context.hide_set[*name] = false;
            self.replacements.pop();
        };
        token.hidden |= token.name().is_some_and(|name| context.hide_set[name]);
        Ok(token)
    }

    /// Starts reading the replacement of the macro `name`, unless it is not called here.
    fn replace(&mut self, name: Symbol, mut site: Span, context: &mut Context) -> Result<bool> {
        let definition = context.macros.get(name).expect("the caller found it").clone();
        let mut arguments = Vec::new();
        if let Some(parameters) = definition.parameters {
            let next = self.next_unexpanded(context)?;
            if !next.is(Punct::LParen) {
                self.lookahead = Some(next);
                return Ok(false);
            }
            (arguments, site) = self.arguments(&definition, parameters, site, context)?;
        }
        let mut output = Vec::new();
        match &definition.body {
            Body::Builtin(builtin) => match builtin.value(site, context) {
                Some(kind) => output.push(Lexeme::new(kind, site)),
                None => return Ok(false),
            },
            Body::Pieces(pieces) => {
                context.charge(1, site)?;
                let expansion = Expansion { name: definition.name.clone(), site };
                let expansion = context.sources.expansions.push(expansion);
                let variadic = definition.parameters.filter(|p| p.variadic).map(|p| p.count - 1);
                output.reserve(pieces.len());
                let expanded = vec![None; arguments.len()];
                Call { arguments, expanded, variadic, expansion }.substitute(
                    pieces,
                    &mut output,
                    context,
                )?;
            }
        }
        context.hide_set[name] = true;
        self.replacements.push((name, output.into_iter()));
        Ok(true)
    }

    /// Reads up to the `)` of a call, and gives the arguments and the whole call's span. Variable
    /// arguments that are left out have no entry.
    fn arguments(
        &mut self,
        definition: &Macro,
        Parameters { count, variadic }: Parameters,
        site: Span,
        context: &mut Context,
    ) -> Result<(Vec<Vec<Lexeme>>, Span)> {
        let name = &definition.name;
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        let site = loop {
            let token = self.next_unexpanded(context)?;
            context.charge(1, site)?;
            let separates = depth == 0 && !(variadic && arguments.len() + 1 == count);
            match token.kind {
                TokenKind::Eof => return fail(site, format!("this call of `{name}` has no `)`")),
                TokenKind::Punct(Punct::RParen) if depth == 0 => break site.to(token.span),
                TokenKind::Punct(Punct::Comma) if separates => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                TokenKind::Punct(Punct::LParen) => depth += 1,
                TokenKind::Punct(Punct::RParen) => depth -= 1,
                _ => {}
            }
            current.push(token);
        };
        let required = count - usize::from(variadic);
        if required > 0 || !arguments.is_empty() || !current.is_empty() {
            arguments.push(current);
        }
        if (required..=count).contains(&arguments.len()) {
            return Ok((arguments, site));
        }
        let at_least = if variadic { "at least " } else { "" };
        let plural = if required == 1 { "" } else { "s" };
        let given = arguments.len();
        let message = format!("`{name}` takes {at_least}{required} argument{plural}, not {given}");
        Err(Diagnostic::error(site, message)
            .with_note(definition.span, "it is defined here")
            .into())
    }
}

/// One use of a macro.
struct Call {
    arguments: Vec<Vec<Lexeme>>,
    /// Each argument with its macros replaced, once that is needed.
    expanded: Vec<Option<Vec<Lexeme>>>,
    /// The position of `...` among the parameters.
    variadic: Option<usize>,
    expansion: ExpansionId,
}

impl Call {
    /// Appends `pieces` with the arguments filled in.
    fn substitute(
        &mut self,
        pieces: &[Piece],
        output: &mut Vec<Lexeme>,
        context: &mut Context,
    ) -> Result<()> {
        // Where the left operand of a `##` would start. An empty operand leaves the other as it is.
        let mut left = output.len();
        let mut spaced = false;
        for (index, piece) in pieces.iter().enumerate() {
            let span = Span { expansion: self.expansion.into(), ..piece.token.span };
            let start = output.len();
            let pasting = piece.pasted || pieces.get(index + 1).is_some_and(|next| next.pasted);
            match piece.kind {
                PieceKind::Token => output.push(Lexeme { span, ..piece.token }),
                PieceKind::Parameter(index) if pasting || piece.stringized => {
                    output.extend(self.arguments.get(index).into_iter().flatten());
                }
                PieceKind::Parameter(index) => output.extend(self.expanded(index, context)?),
                PieceKind::Optional(ref inner) => {
                    let rest = self.variadic.expect("only a variadic macro has `__VA_OPT__`");
                    if !self.expanded(rest, context)?.is_empty() {
                        self.substitute(inner, output, context)?;
                    }
                }
            }
            context.charge(output.len() - start, span)?;
            if piece.stringized {
                let string = context.stringize(&mut output[start..], span)?;
                output.truncate(start);
                output.push(string);
            }
            if !piece.pasted {
                left = start;
                spaced |= piece.token.spaced;
            }
            if start == left {
                if let Some(first) = output.get_mut(start) {
                    first.spaced = std::mem::take(&mut spaced);
                }
            } else if let Some(rest) = self.comma_rule(&pieces[index - 1], piece) {
                output.truncate(output.len() - usize::from(rest == self.arguments.len()));
            } else if output.len() > start {
                let right = output.remove(start);
                output[start - 1] = context.paste(output[start - 1], right, span)?;
            }
        }
        Ok(())
    }

    /// The position of `...` if these are GNU's `, ## __VA_ARGS__`, which pastes nothing and drops
    /// its comma when the arguments are left out.
    fn comma_rule(&self, left: &Piece, right: &Piece) -> Option<usize> {
        let after_comma = left.token.is(Punct::Comma) && !right.stringized;
        self.variadic.filter(|&rest| after_comma && right.kind == PieceKind::Parameter(rest))
    }

    fn expanded(&mut self, index: usize, context: &mut Context) -> Result<&[Lexeme]> {
        Ok(match self.expanded.get_mut(index) {
            None => &[],
            Some(Some(tokens)) => tokens,
            Some(unset) => unset.insert(context.expand(self.arguments[index].clone())?),
        })
    }
}
