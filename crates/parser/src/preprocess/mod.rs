//! The preprocessor: files to tokens.
//!
//! A `Lexer` splits one file, the `Reader` obeys directives across files, and an `Expander` on top
//! of it replaces macros. The first error ends the work, since the text after it has no meaning.

mod builtin;
mod condition;
mod expand;
mod headers;
mod known_headers;
mod lexer;
pub mod limits;
pub mod literal;
mod macros;
mod on_demand;
mod options;
mod packing;
mod reader;
#[cfg(test)]
mod tests;
mod token;

use cuda2wasm_ir::{Diagnostic, SourceMap, Span};
use rustc_hash::FxHashSet;

use builtin::Builtin;
use expand::{Context, Expander};
use headers::{FileId, Headers};
use lexer::{Lexeme, Lexer};
use on_demand::Named;
use reader::Reader;

pub use headers::BUNDLED as BUNDLED_HEADERS;
pub use known_headers::is_from_toolkit;
pub use options::{Files, NoFiles, Options};
pub use token::{Keyword, Punct, Symbol, Symbols, Token, TokenKind};

/// A translation unit as tokens.
#[derive(Debug, Default)]
pub struct Preprocessed {
    /// The prelude's tokens, then the file's, then one [`TokenKind::Eof`]. After an error, only
    /// the `Eof`.
    pub tokens: Vec<Token>,
    /// The tokens of each snippet, with a final `Eof`. After an error, none.
    pub snippets: Vec<Vec<Token>>,
    /// The text of names and literals.
    pub symbols: Symbols,
    /// The files and macro uses that spans refer to.
    pub sources: SourceMap,
    /// Warnings, then the error that stopped preprocessing, if one did.
    pub diagnostics: Vec<Diagnostic>,
    /// The headers that were treated as empty, each with its first `#include`.
    pub skipped_headers: Vec<(String, Span)>,
    /// Each token index at which `#pragma pack` changes, with its new value.
    packing: Vec<(usize, Option<u32>)>,
    /// Each token index that a `#pragma unroll` stands before, with the pragma's text.
    unroll_hints: Vec<(usize, String)>,
}

impl Preprocessed {
    /// The most alignment that `#pragma pack` allows a member declared at `tokens[index]`.
    pub fn packing_at(&self, index: usize) -> Option<u32> {
        let changes = self.packing.partition_point(|&(start, _)| start <= index);
        self.packing[..changes].last().and_then(|&(_, alignment)| alignment)
    }

    /// The text of the `#pragma unroll` just before `tokens[index]`, such as `unroll 4`.
    pub fn unroll_hint_at(&self, index: usize) -> Option<&str> {
        let found = self.unroll_hints.binary_search_by_key(&index, |&(before, _)| before);
        Some(&self.unroll_hints[found.ok()?].1)
    }
}

/// Preprocesses the prelude and then `source`, whose path is `name`. Each of `snippets`, such as
/// a kernel's name from the command line, is then expanded with the file's macros.
pub fn preprocess(
    name: &str,
    source: &[u8],
    options: &Options,
    snippets: &[String],
    files: &dyn Files,
) -> Preprocessed {
    let mut driver = Driver {
        expander: Expander::new(Reader::new(Headers::new(options, files))),
        context: Context::default(),
        named: Named::default(),
        output: Preprocessed::default(),
    };
    let outcome = driver.run(name, source, options, snippets);
    let Driver { expander: Expander { input: reader, .. }, context, mut output, .. } = driver;
    let mut diagnostics = reader.warnings;
    if let Err(error) = outcome {
        diagnostics.push(*error);
        output.tokens = vec![Token { kind: TokenKind::Eof, span: Span::default() }];
        output.snippets.clear();
    }
    let Context { symbols, sources, .. } = context;
    let (mut skipped_headers, mut seen) = (reader.skipped_headers, FxHashSet::default());
    skipped_headers.retain(|(name, _)| seen.insert(name.clone()));
    Preprocessed { symbols, sources, diagnostics, skipped_headers, ..output }
}

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

#[cold]
fn fail<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::error(span, message).into())
}

fn or_fail<T>(decoded: std::result::Result<T, literal::LiteralError>, span: Span) -> Result<T> {
    decoded.or_else(|error| fail(span, error.to_string()))
}

struct Driver<'a> {
    expander: Expander<Reader<'a>>,
    context: Context,
    /// The words read since the prelude.
    named: Named,
    output: Preprocessed,
}

impl Driver<'_> {
    fn run(
        &mut self,
        name: &str,
        source: &[u8],
        options: &Options,
        snippets: &[String],
    ) -> Result<()> {
        const TYPICAL_TOKENS: usize = 1 << 16;
        const COMMAND_LINE: &str = "<command line>";
        Builtin::install(&mut self.context);
        let (headers, map) = (&mut self.expander.input.headers, &mut self.context.sources);
        let main = headers.add_source(name, source, map)?;
        let mut preamble =
            vec![headers.add("<built-in>", &builtin::predefined(options), true, map)];
        let defines = options.defines.iter().map(|define| builtin::command_line_define(define));
        preamble.extend(defines.map(|line| headers.add(COMMAND_LINE, &line, false, map)));
        preamble.extend(headers.bundled("prelude.h", map));
        let snippets: Vec<_> =
            snippets.iter().map(|text| headers.add(COMMAND_LINE, text, false, map)).collect();

        let mut tokens = Vec::with_capacity(TYPICAL_TOKENS);
        for file in preamble {
            self.read(file, &mut tokens)?;
            tokens.pop();
        }
        let (prelude_end, prelude_macros) = (tokens.len(), self.context.macros.clone());
        self.named = Named::default();
        self.read(main, &mut tokens)?;
        for file in snippets {
            let mut tokens = Vec::new();
            self.read(file, &mut tokens)?;
            self.output.snippets.push(tokens);
        }
        self.context.macros = prelude_macros;
        let parts = self.read_named_parts()?;
        let packing = self.output.packing.iter_mut().map(|(index, _)| index);
        let hints = self.output.unroll_hints.iter_mut().map(|(index, _)| index);
        packing.chain(hints).for_each(|index| *index += parts.len());
        tokens.splice(prelude_end..prelude_end, parts);
        self.output.tokens = tokens;
        Ok(())
    }

    /// The tokens of those parts of the prelude that the file calls for.
    fn read_named_parts(&mut self) -> Result<Vec<Token>> {
        let mut tokens = Vec::new();
        let headers = &mut self.expander.input.headers;
        headers.defers_parts = false;
        for path in self.named.parts(&self.context.symbols, |part| headers.has_bundled(part)) {
            let headers = &mut self.expander.input.headers;
            let part = headers.bundled(path, &mut self.context.sources);
            if let Some(file) = part.filter(|&file| !headers.files[file].once) {
                self.read(file, &mut tokens)?;
                tokens.pop();
            }
        }
        Ok(tokens)
    }

    /// Appends the tokens of `file` and what it includes, and an `Eof`.
    fn read(&mut self, file: FileId, tokens: &mut Vec<Token>) -> Result<()> {
        let pragma = TokenKind::Ident(self.context.symbols.intern("_Pragma"));
        let mut packing = self.expander.input.packing.current;
        self.expander.input.start(file);
        loop {
            let Lexeme { kind, span, .. } = self.expander.next(&mut self.context)?;
            if packing != self.expander.input.packing.current {
                packing = self.expander.input.packing.current;
                self.output.packing.push((tokens.len(), packing));
            }
            if let Some(hint) = self.expander.input.unroll_hint.take() {
                self.output.unroll_hints.push((tokens.len(), hint));
            }
            if kind == pragma {
                self.pragma_operator(span)?;
                continue;
            }
            if let TokenKind::Ident(word) = kind {
                self.named.note(word, tokens, &self.context.symbols);
            } else if kind == Punct::Spaceship.into() {
                let spelling = self.context.symbols.intern(Punct::Spaceship.as_str());
                self.named.note(spelling, tokens, &self.context.symbols);
            }
            tokens.push(Token { kind: kind.classified(), span });
            if kind == TokenKind::Eof {
                return Ok(());
            }
        }
    }

    /// Obeys the `("...")` after a `_Pragma`.
    fn pragma_operator(&mut self, span: Span) -> Result<()> {
        let context = &mut self.context;
        let mut next = || self.expander.next(context).map(|token| token.kind);
        let (
            TokenKind::Punct(Punct::LParen),
            TokenKind::Str(text),
            TokenKind::Punct(Punct::RParen),
        ) = (next()?, next()?, next()?)
        else {
            return fail(span, "`_Pragma` needs one string in parentheses");
        };
        let text = or_fail(literal::unquoted(&context.symbols[text]), span)?;
        let tokens = Lexer::on_directive(&text).rest_of_line(&mut context.symbols);
        let mut tokens = tokens.or_else(|error| fail(span, error.message))?;
        tokens.iter_mut().for_each(|token| token.span = span);
        self.expander.input.pragma(&tokens, span, context)
    }
}
