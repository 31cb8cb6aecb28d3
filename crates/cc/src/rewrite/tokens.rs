//! Preprocessed C++ as tokens that can be edited without moving any line.

use std::borrow::Cow;
use std::ops::Range;

/// Only as fine as rewriting needs: every mark but `::`, `->` and `...` is one byte, so that `>>`
/// can close two lists. Directives lie in the gaps between tokens.
pub(super) struct Tokens<'a> {
    text: &'a [u8],
    spans: Vec<Range<usize>>,
    /// For a bracket, the one that matches it. Any other token is its own partner.
    partners: Vec<usize>,
    edits: Vec<Edit>,
}

#[derive(Clone, Default)]
struct Edit {
    replacement: Option<Cow<'static, [u8]>>,
    erased: bool,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn line_length(text: &[u8]) -> usize {
    text.iter().position(|&byte| byte == b'\n').unwrap_or(text.len())
}

/// The length of the string or character at the start of `text`.
fn quoted_length(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != text[0] && text[at] != b'\n' {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

/// The length of `"delimiter(...)delimiter"`.
fn raw_length(text: &[u8]) -> Option<usize> {
    let end = [b")", &text[1..text.iter().position(|&byte| byte == b'(')?], b"\""].concat();
    Some(text.windows(end.len()).position(|window| window == end)? + end.len())
}

fn token_length(text: &[u8]) -> usize {
    match text {
        [b'"' | b'\'', ..] => quoted_length(text),
        [b':', b':', ..] | [b'-', b'>', ..] => 2,
        [b'.', b'.', b'.', ..] => 3,
        [b'0'..=b'9', ..] => {
            text.iter().take_while(|&&byte| is_word_byte(byte) || b".'".contains(&byte)).count()
        }
        &[first, ..] if is_word_byte(first) => {
            let (word, rest) = text.split_at(text.iter().take_while(|&&b| is_word_byte(b)).count());
            let is_raw =
                rest.starts_with(b"\"") && matches!(word, b"R" | b"LR" | b"uR" | b"UR" | b"u8R");
            word.len() + if is_raw { raw_length(rest).unwrap_or(0) } else { 0 }
        }
        _ => 1,
    }
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let (mut spans, mut partners, mut open) = (Vec::new(), Vec::new(), Vec::new());
        let mut at = 0;
        while at < text.len() {
            let (byte, index) = (text[at], spans.len());
            if byte.is_ascii_whitespace() || byte == b'#' {
                at += if byte == b'#' { line_length(&text[at..]) } else { 1 };
                continue;
            }
            let length = token_length(&text[at..]);
            spans.push(at..at + length);
            partners.push(index);
            at += length;
            match byte {
                b'(' | b'[' | b'{' => open.push(index),
                b')' | b']' | b'}' if let Some(first) = open.pop() => partners.swap(first, index),
                _ => {}
            }
        }
        Self { text, edits: vec![Edit::default(); spans.len()], spans, partners }
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// A token as it was written. Beyond either end, and for a literal that is not UTF-8, it is "".
    pub fn at(&self, index: usize) -> &'a str {
        let span = self.spans.get(index).cloned().unwrap_or_default();
        str::from_utf8(&self.text[span]).unwrap_or_default()
    }

    pub fn before(&self, index: usize) -> &'a str {
        self.at(index.wrapping_sub(1))
    }

    /// Whether it is an identifier or a keyword.
    pub fn is_word(&self, index: usize) -> bool {
        self.at(index)
            .bytes()
            .next()
            .is_some_and(|byte| is_word_byte(byte) && !byte.is_ascii_digit())
    }

    pub fn partner(&self, index: usize) -> usize {
        self.partners.get(index).copied().unwrap_or(index)
    }

    /// The token after this one, or after the group that this one opens.
    pub fn skip(&self, index: usize) -> usize {
        self.partner(index).max(index) + 1
    }

    /// The token after the `>` that closes the `<` at `open`, if it is a template's.
    pub fn skip_angles(&self, open: usize) -> Option<usize> {
        let (mut at, mut depth) = (open, 0);
        loop {
            match self.at(at) {
                "<" if self.at(at + 1) == "<" || self.at(at + 1) == "=" => at += 1,
                "<" if self.is_word(at.wrapping_sub(1)) => depth += 1,
                ">" if depth <= 1 => return Some(at + 1),
                ">" => depth -= 1,
                ";" | ")" | "]" | "}" => return None,
                _ if at >= self.len() => return None,
                _ => {}
            }
            at = self.skip(at);
        }
    }

    /// The current text of some tokens, on one line.
    pub fn spell(&self, range: Range<usize>) -> Vec<u8> {
        let mut text = Vec::new();
        for index in range {
            let is_apart = index > 0 && self.spans[index - 1].end < self.spans[index].start;
            text.extend(is_apart.then_some(b' '));
            text.extend(self.current(index));
        }
        text
    }

    fn current(&self, index: usize) -> &[u8] {
        self.edits[index].replacement.as_deref().unwrap_or(&self.text[self.spans[index].clone()])
    }

    pub fn replace(&mut self, index: usize, text: impl Into<Vec<u8>>) {
        if let Some(edit) = self.edits.get_mut(index) {
            edit.replacement = Some(text.into().into());
        }
    }

    pub fn append(&mut self, index: usize, text: &str) {
        if index < self.len() {
            self.replace(index, [self.current(index), text.as_bytes()].concat());
        }
    }

    /// Removes tokens, and the pragmas between them.
    pub fn erase(&mut self, range: Range<usize>) {
        let end = range.end.min(self.len());
        self.edits[range.start..end]
            .fill(Edit { replacement: Some(Cow::Borrowed(b"")), erased: true });
    }

    pub fn is_erased(&self, index: usize) -> bool {
        self.edits[index].erased
    }

    pub fn finish(self) -> Vec<u8> {
        let (mut text, mut copied) = (Vec::with_capacity(self.text.len()), 0);
        for (index, span) in self.spans.iter().enumerate() {
            if self.edits[index].replacement.is_none() {
                continue;
            }
            let gap = &self.text[copied..span.start];
            if index > 0 && self.is_erased(index - 1) && self.is_erased(index) {
                for line in gap.split_inclusive(|&byte| byte == b'\n') {
                    text.extend(if line.starts_with(b"#pragma") { b"\n" } else { line });
                }
            } else {
                text.extend(gap);
            }
            text.extend(self.current(index));
            copied = span.end;
        }
        text.extend(&self.text[copied..]);
        text
    }
}
