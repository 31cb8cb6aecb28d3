//! The preprocessor: files to tokens.

pub mod literal;
mod options;
mod token;

use cuda2wasm_ir::{Diagnostic, SourceMap, Span};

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
}

impl Preprocessed {
    /// The most alignment that `#pragma pack` allows a member declared at `tokens[index]`.
    pub fn packing_at(&self, index: usize) -> Option<u32> {
        let changes = self.packing.partition_point(|&(start, _)| start <= index);
        self.packing[..changes].last().and_then(|&(_, alignment)| alignment)
    }
}

/// Preprocesses the prelude and then `source`, whose path is `name`. Each of `snippets`, such as
/// a kernel's name from the command line, is then expanded with the file's macros.
pub fn preprocess(
    _name: &str,
    _source: &[u8],
    _options: &Options,
    _snippets: &[String],
    _files: &dyn Files,
) -> Preprocessed {
    Preprocessed::default()
}
