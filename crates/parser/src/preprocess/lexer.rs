//! Splits text into preprocessing tokens.
//!
//! The path of an ordinary token, from here to the output, is always inlined: handing it back
//! through memory at each layer would cost more than finding it.

use std::sync::{Arc, LazyLock};

use cuda2wasm_ir::{Order, Span};

use super::token::PUNCTUATORS;
use super::{Punct, Result, Symbol, Symbols, TokenKind, fail};

/// A token as macros see it: every word is a [`TokenKind::Ident`].
#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub kind: TokenKind,
    pub span: Span,
    /// Whether white space comes before it.
    pub spaced: bool,
    /// Whether it is a name that is never replaced, even if it is a macro's.
    pub hidden: bool,
}

impl Lexeme {
    pub fn new(kind: TokenKind, span: Span) -> Self {
        Self { kind, span, spaced: false, hidden: false }
    }

    pub fn is(&self, punct: Punct) -> bool {
        self.kind == TokenKind::Punct(punct)
    }

    pub fn name(&self) -> Option<Symbol> {
        if let TokenKind::Ident(name) = self.kind { Some(name) } else { None }
    }
}

/// The text of `tokens`, with one space wherever the source had any.
pub fn spell(tokens: &[Lexeme], symbols: &Symbols) -> String {
    let words = tokens.iter().enumerate().flat_map(|(index, token)| {
        [if token.spaced && index > 0 { " " } else { "" }, symbols.spelling(token.kind)]
    });
    words.collect()
}

/// A place in one file.
pub struct Lexer {
    original: Arc<str>,
    /// `original` without its backslash-newline pairs.
    text: Arc<str>,
    /// For each such pair, its offset in `text` and the bytes removed up to there.
    splices: Vec<(usize, usize)>,
    /// The [`Span`] offset of the file's first byte.
    base: u32,
    position: usize,
    spaced: bool,
    line_start: bool,
}

impl Lexer {
    pub fn new(original: Arc<str>, base: u32) -> Self {
        let (mut joined, mut splices, mut copied) = (String::new(), Vec::new(), 0);
        for (backslash, _) in original.match_indices('\\') {
            let after = original[backslash + 1..].trim_start_matches([' ', '\t']);
            if let Some(rest) = after.strip_prefix('\n') {
                joined.push_str(&original[copied..backslash]);
                copied = original.len() - rest.len();
                splices.push((joined.len(), copied - joined.len()));
            }
        }
        let text =
            if copied == 0 { original.clone() } else { (joined + &original[copied..]).into() };
        Self { original, text, splices, base, position: 0, spaced: false, line_start: true }
    }

    /// A lexer within a directive's line, for text that is in no file.
    pub fn on_directive(text: &str) -> Self {
        Self { line_start: false, ..Self::new(text.into(), 0) }
    }

    /// The next token, and whether it is the first of its line.
    #[inline(always)]
    pub fn next(&mut self, symbols: &mut Symbols) -> Result<(Lexeme, bool)> {
        self.skip_blanks()?;
        let start = self.position;
        let (class, length) = scan(&self.text.as_bytes()[start..]);
        self.position += length;
        let span = self.span(start, self.position);
        let spelling = match class {
            Class::RawString => {
                &self.original[(span.start - self.base) as usize..(span.end - self.base) as usize]
            }
            Class::OpenRawString => return fail(span, "this raw string never ends"),
            _ => &self.text[start..self.position],
        };
        let spaced = std::mem::take(&mut self.spaced);
        let token = Lexeme { spaced, ..Lexeme::new(class.kind(spelling, symbols), span) };
        Ok((token, std::mem::take(&mut self.line_start)))
    }

    /// The tokens from here to the end of the line.
    pub fn rest_of_line(&mut self, symbols: &mut Symbols) -> Result<Vec<Lexeme>> {
        let mut tokens = Vec::new();
        while !self.at_end()? && !self.line_start {
            tokens.push(self.next(symbols)?.0);
        }
        Ok(tokens)
    }

    /// Whether only white space and comments are left.
    pub fn at_end(&mut self) -> Result<bool> {
        self.skip_blanks()?;
        Ok(self.position == self.text.len())
    }

    #[inline(always)]
    fn skip_blanks(&mut self) -> Result<()> {
        loop {
            let at = self.position;
            self.position += match self.text.as_bytes()[at..] {
                [b' ' | b'\t' | b'\r' | b'\x0b' | b'\x0c' | b'\0', ..] => 1,
                [b'\n', ..] => {
                    self.line_start = true;
                    1
                }
                [b'/', b'/', ..] => self.text[at..].find('\n').unwrap_or(self.text.len() - at),
                [b'/', b'*', ..] => match self.text[at + 2..].find("*/") {
                    Some(length) => length + 4,
                    None => return fail(self.span(at, at + 2), "this comment never ends"),
                },
                _ => return Ok(()),
            };
            self.spaced = true;
        }
    }

    #[inline(always)]
    fn span(&self, start: usize, end: usize) -> Span {
        let mut passed = self.splices.partition_point(|&(at, _)| at <= start);
        let offset = |position: usize, passed: usize| {
            let removed = self.splices[..passed].last().map_or(0, |&(_, removed)| removed);
            self.base + (position + removed) as u32
        };
        let start = offset(start, passed);
        passed += self.splices[passed..].iter().take_while(|&&(at, _)| at < end).count();
        Span { start, end: offset(end, passed), ..Span::default() }
    }
}

/// The token that `text` spells, if it spells exactly one.
pub fn single_token(text: &str, symbols: &mut Symbols) -> Option<TokenKind> {
    let (class, length) = scan(text.as_bytes());
    (length == text.len()).then(|| class.kind(text, symbols))
}

#[derive(Clone, Copy)]
enum Class {
    Word,
    Number,
    Char,
    String,
    RawString,
    OpenRawString,
    Punct(Punct),
    Stray,
    End,
}

impl Class {
    #[inline(always)]
    fn kind(self, spelling: &str, symbols: &mut Symbols) -> TokenKind {
        let with_text = match self {
            Self::Punct(punct) => return punct.into(),
            Self::End => return TokenKind::Eof,
            Self::Word => return TokenKind::Ident(symbols.intern(spelling)),
            Self::Number => TokenKind::Number,
            Self::Char => TokenKind::Char,
            Self::String | Self::RawString => TokenKind::Str,
            Self::Stray | Self::OpenRawString => TokenKind::Stray,
        };
        with_text(symbols.intern(spelling))
    }
}

/// The class and length of the token with which `text` starts.
#[inline(always)]
fn scan(text: &[u8]) -> (Class, usize) {
    match *text {
        [] => (Class::End, 0),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Class::Number, number_length(text)),
        [b'"' | b'\'', ..] => quoted(text, 0),
        [first, ..] if in_word(first) => {
            let length = text.iter().position(|&byte| !in_word(byte)).unwrap_or(text.len());
            match (text.get(length), &text[..length]) {
                (Some(b'"' | b'\''), b"L" | b"u" | b"U" | b"u8") => quoted(text, length),
                (Some(b'"'), b"R" | b"LR" | b"uR" | b"UR" | b"u8R") => raw_string(text, length),
                _ => (Class::Word, length),
            }
        }
        // `vector<::T>` does not start with the digraph `<:`.
        [b'<', b':', b':', next, ..] if next != b':' && next != b'>' => {
            (Class::Punct(Punct::Lt), 1)
        }
        _ => punctuator(text),
    }
}

#[inline(always)]
fn in_word(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

fn number_length(text: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += match text[length..] {
            [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => 2,
            [b'\'', next, ..] if in_word(next) => 2,
            [byte, ..] if in_word(byte) || byte == b'.' => 1,
            _ => return length,
        };
    }
}

/// An unmatched quote takes the rest of its line, as prose in `#if 0` or `#error` needs.
fn quoted(text: &[u8], prefix: usize) -> (Class, usize) {
    let (quote, mut length) = (text[prefix], prefix + 1);
    loop {
        length += match text[length..] {
            [] | [b'\n', ..] => return (Class::Stray, length),
            [b'\\', _, ..] => 2,
            [b'"', ..] if quote == b'"' => return (Class::String, length + 1),
            [b'\'', ..] if quote == b'\'' => return (Class::Char, length + 1),
            _ => 1,
        };
    }
}

fn raw_string(text: &[u8], prefix: usize) -> (Class, usize) {
    const LONGEST_DELIMITER: usize = 16;
    let rest = &text[prefix + 1..];
    let open = rest.iter().take(LONGEST_DELIMITER + 1).position(|&byte| byte == b'(');
    let end = open.and_then(|open| {
        let closing = [b")", &rest[..open], b"\""].concat();
        let body = rest[open..].windows(closing.len()).position(|window| window == closing)?;
        Some(prefix + 1 + open + body + closing.len())
    });
    end.map_or((Class::OpenRawString, prefix + 1), |end| (Class::RawString, end))
}

#[inline(always)]
fn punctuator(text: &[u8]) -> (Class, usize) {
    /// For each first byte, the punctuators that start with it, longest first.
    static BY_FIRST_BYTE: LazyLock<[Vec<(&str, Punct)>; 128]> = LazyLock::new(|| {
        let mut table = [const { Vec::new() }; 128];
        let mut all = PUNCTUATORS.to_vec();
        all.order_by_key(|(spelling, _)| std::cmp::Reverse(spelling.len()));
        all.into_iter().for_each(|row| table[usize::from(row.0.as_bytes()[0])].push(row));
        table
    });
    let starts_text = |spelling: &str| {
        spelling.bytes().enumerate().skip(1).all(|(index, byte)| text.get(index) == Some(&byte))
    };
    let found = BY_FIRST_BYTE[usize::from(text[0])].iter().find(|row| starts_text(row.0));
    found.map_or((Class::Stray, 1), |&(spelling, punct)| (Class::Punct(punct), spelling.len()))
}
