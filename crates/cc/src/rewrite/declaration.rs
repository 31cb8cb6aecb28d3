//! The parts of a declaration, found from its punctuation alone.

use std::ops::Range;

use super::Marker;
use super::tokens::Tokens;

/// Words whose parentheses are not a list of parameters.
const WITH_OPERAND: [&str; 9] = [
    "__attribute__",
    "__attribute",
    "alignas",
    "__declspec",
    "explicit",
    "requires",
    "decltype",
    "typeof",
    "__typeof__",
];
const QUALIFIERS: [&str; 16] = [
    "const",
    "volatile",
    "__const__",
    "__volatile__",
    "__restrict__",
    "__restrict",
    "struct",
    "class",
    "enum",
    "union",
    "typename",
    "template",
    "register",
    "static",
    "extern",
    "inline",
];
const TYPE_WORDS: [&str; 15] = [
    "void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double",
    "auto", "wchar_t", "char16_t", "char32_t", "__int128",
];

/// A declaration that has a [`Marker`].
pub(super) struct Declaration {
    /// From its first token to its parameters, or else to the end of its first declarator.
    pub head: Range<usize>,
    /// Its last token.
    pub last: usize,
    pub function: Option<Function>,
}

#[derive(Clone, Copy)]
pub(super) struct Function {
    /// None for an operator, a lambda and a specialisation.
    pub name: Option<usize>,
    /// The `(`.
    pub parameters: usize,
    /// The `:` before a constructor's initialisers.
    pub initializers: Option<usize>,
    /// The `{`.
    pub body: Option<usize>,
}

impl Declaration {
    /// The one whose first marker is at `marker`.
    pub fn around(tokens: &Tokens, marker: usize) -> Self {
        let is_lambda = tokens.before(marker) == "]" && tokens.at(marker.wrapping_sub(2)) != "]";
        if is_lambda {
            let end = (marker..).find(|&at| Marker::of(tokens.at(at)).is_none()).unwrap_or(marker);
            return Self::function(tokens, marker..end, None);
        }
        let start = start(tokens, marker);
        let mut at = start;
        loop {
            at = match tokens.at(at) {
                "operator" => {
                    let after = if tokens.at(at + 1) == "(" { at + 3 } else { at + 1 };
                    let open = find(tokens, after, &["("]);
                    return Self::function(tokens, start..open, None);
                }
                "<" => tokens.skip_angles(at).unwrap_or(at + 1),
                "(" if WITH_OPERAND.contains(&tokens.before(at)) => tokens.skip(at),
                "(" if !matches!(tokens.at(at + 1), "*" | "&") => {
                    let name = at.checked_sub(1).filter(|&name| tokens.is_word(name));
                    return Self::function(tokens, start..at, name);
                }
                "(" | "=" | ";" | "{" | "," | "}" | ")" | "" => {
                    return Self {
                        head: start..at,
                        last: find(tokens, at, &[";"]),
                        function: None,
                    };
                }
                _ => tokens.skip(at),
            };
        }
    }

    fn function(tokens: &Tokens, head: Range<usize>, name: Option<usize>) -> Self {
        let mut at = find(tokens, head.end, &[";", ":", "{"]);
        let initializers = (tokens.at(at) == ":").then_some(at);
        if initializers.is_some() {
            at = find(tokens, at, &["{"]);
            while tokens.at(at) == "{" && !matches!(tokens.before(at), ")" | "}" | "...") {
                at = find(tokens, tokens.skip(at), &["{"]);
            }
        }
        let body = (tokens.at(at) == "{").then_some(at);
        let function = Some(Function { name, parameters: head.end, initializers, body });
        Self { head, last: tokens.partner(at).max(at), function }
    }

    /// Where its head has this word.
    pub fn word(&self, tokens: &Tokens, word: &str) -> Option<usize> {
        self.head.clone().find(|&at| tokens.at(at) == word)
    }

    pub fn has(&self, tokens: &Tokens, marker: Marker) -> bool {
        self.word(tokens, marker.word()).is_some()
    }

    pub fn whole(&self) -> Range<usize> {
        self.head.start..self.last + 1
    }

    /// The initialisers and body of a function's definition.
    pub fn code(&self) -> Option<Range<usize>> {
        let function = self.function?;
        Some(function.initializers.or(function.body)?..self.last + 1)
    }
}

fn start(tokens: &Tokens, mut at: usize) -> usize {
    while at > 0 && !matches!(tokens.before(at), ";" | "{" | "}" | "(" | "[") {
        let before_colon = tokens.at(at.wrapping_sub(2));
        if tokens.before(at) == ":" && matches!(before_colon, "public" | "protected" | "private") {
            break;
        }
        at = tokens.partner(at - 1).min(at - 1);
    }
    at
}

/// The first of `wanted` outside any brackets, or else where the enclosing ones close.
fn find(tokens: &Tokens, mut at: usize, wanted: &[&str]) -> usize {
    while at < tokens.len() && !wanted.contains(&tokens.at(at)) && tokens.partner(at) >= at {
        at = tokens.skip(at);
    }
    at
}

/// Cuts a list of parameters or declarators at its commas.
pub(super) fn split(tokens: &Tokens, list: Range<usize>) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut at) = (Vec::new(), list.start, list.start);
    while at < list.end {
        if tokens.at(at) == "," {
            parts.push(start..at);
            start = at + 1;
        }
        let angles = (tokens.at(at) == "<").then(|| tokens.skip_angles(at)).flatten();
        at = angles.unwrap_or(tokens.skip(at));
    }
    parts.extend((start < list.end).then_some(start..list.end));
    parts
}

/// The name that a parameter or declarator declares. With `typed`, its type has gone before.
pub(super) fn declared_name(tokens: &Tokens, part: Range<usize>, mut typed: bool) -> Option<usize> {
    let mut at = part.start;
    while at < part.end {
        match tokens.at(at) {
            "=" => return None,
            "<" => at = tokens.skip_angles(at)? - 1,
            "(" if matches!(tokens.at(at + 1), "*" | "&") => {
                at += 1;
                continue;
            }
            word if WITH_OPERAND.contains(&word) => typed |= word.contains("type"),
            word if QUALIFIERS.contains(&word) || Marker::of(word).is_some() => {}
            word if tokens.is_word(at) => {
                let is_qualified = tokens.at(at + 1) == "::" || tokens.before(at) == "::";
                let is_type =
                    TYPE_WORDS.contains(&word) || is_qualified || tokens.at(at + 1) == "<";
                if typed && !is_type {
                    return Some(at);
                }
                typed = true;
            }
            _ => {}
        }
        at = tokens.skip(at);
    }
    None
}
