//! What the source text adds to a shader: variables' names, and quoted lines.

use cuda2wasm_ir::{SourceMap, Span};
use rustc_hash::FxHashSet;

use super::Quotes;

/// The most characters of a line to quote.
const MAX_QUOTED: usize = 90;
const UPDATES: [&str; 12] =
    ["++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

pub struct Source<'a> {
    sources: &'a SourceMap,
    quotes: Quotes,
    /// Each file and line that has been quoted.
    quoted: FxHashSet<(u32, u32)>,
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl<'a> Source<'a> {
    pub fn new(sources: &'a SourceMap, quotes: Quotes) -> Self {
        Self { sources, quotes, quoted: FxHashSet::default() }
    }

    /// The text of the user's file before a span, from its start on, and after it.
    fn around(&self, span: Span) -> Option<[&'a str; 3]> {
        let span = self.sources.outermost(span);
        let file = self.sources.file(span).filter(|file| !file.library)?;
        let (before, from) = file.text.split_at_checked((span.start - file.start) as usize)?;
        Some([before, from, from.get(span.end.checked_sub(span.start)? as usize..)?])
    }

    /// The variable that an expression is assigned to, as in `x = …;`, `x += …` or `++x`.
    pub fn assigned(&self, span: Span) -> Option<&'a str> {
        let [before, from, after] = self.around(span)?;
        let stepped = from.strip_prefix("++").or(from.strip_prefix("--"));
        let start = stepped.unwrap_or(from);
        let (first, rest) = start.split_at(start.find(|c| !is_in_name(c)).unwrap_or(start.len()));
        let name =
            if stepped.is_some() || UPDATES.iter().any(|op| rest.trim_start().starts_with(op)) {
                first
            } else if after.trim_start().starts_with([';', ',']) {
                let target = before.trim_end().strip_suffix('=')?.trim_end();
                &target[target.trim_end_matches(is_in_name).len()..]
            } else {
                ""
            };
        Some(name).filter(|name| !name.is_empty())
    }

    /// A comment with the line that a span starts on, unless that has been quoted.
    pub fn quote(&mut self, span: Span) -> Option<String> {
        let [before, ..] = self.around(span).filter(|_| self.quotes == Quotes::Shown)?;
        let position = self.sources.position(self.sources.outermost(span))?;
        if !self.quoted.insert((position.file.start, position.line)) {
            return None;
        }
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = position.file.text[start..].trim_start().chars().take_while(|&c| c != '\n');
        Some(format!("// {}: {}", position.line, printable(line.take(MAX_QUOTED)).trim_end()))
    }
}

/// Text that cannot end a comment.
pub fn printable(text: impl Iterator<Item = char>) -> String {
    text.map(|c| if c.is_control() || c.is_whitespace() { ' ' } else { c }).collect()
}
