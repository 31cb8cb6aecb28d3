//! Reads words, strings and punctuation.

use std::str::FromStr;

/// Why text is not a module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: expected {expected}, found `{found}`")]
pub struct ParseError {
    line: usize,
    expected: String,
    found: String,
}

pub(super) type Result<T> = std::result::Result<T, ParseError>;

/// A position in the text. The end of a line is a token.
pub(super) struct Tokens<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Self { text, rest: text };
        tokens.advance(0);
        tokens
    }

    fn advance(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start_matches([' ', '\t', '\r']);
        if self.rest.starts_with("//") {
            self.rest = self.rest.trim_start_matches(|c| c != '\n');
        }
    }

    /// The next token, which is empty at the end.
    pub fn peek(&self) -> &'a str {
        let in_word = |c: char| c.is_alphanumeric() || "_.-".contains(c);
        let word = self.rest.len() - self.rest.trim_start_matches(in_word).len();
        &self.rest[..word.max(self.rest.ceil_char_boundary(1))]
    }

    /// Whether a word comes next, and then `token`.
    pub fn is_second(&self, token: &str) -> bool {
        self.rest[self.peek().len()..].trim_start_matches(' ').starts_with(token)
    }

    pub fn error(&self, expected: &str) -> ParseError {
        let line = self.text[..self.text.len() - self.rest.len()].matches('\n').count() + 1;
        ParseError { line, expected: expected.into(), found: self.peek().escape_debug().collect() }
    }

    /// Takes the next token if `read` accepts it.
    pub fn take<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let token = self.peek();
        read(token).inspect(|_| self.advance(token.len()))
    }

    /// Takes the next token, which `read` must accept.
    pub fn read<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        self.take(read).ok_or_else(|| self.error(what))
    }

    pub fn parse<T: FromStr>(&mut self, what: &str) -> Result<T> {
        self.read(what, |token| token.parse().ok())
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.take(|next| (next == token).then_some(())).is_some()
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.error(&format!("`{token}`"))) }
    }

    pub fn skip_lines(&mut self) {
        while self.eat("\n") {}
    }

    /// A keyword, then its number.
    pub fn field(&mut self, keyword: &str) -> Result<u32> {
        self.expect(keyword)?;
        self.parse("a number")
    }

    pub fn string(&mut self) -> Result<String> {
        let mut text = String::new();
        let mut chars = self.rest.strip_prefix('"').ok_or_else(|| self.error("a string"))?.chars();
        while let Some(c) = chars.next() {
            match c {
                '"' => {
                    self.advance(self.rest.len() - chars.as_str().len());
                    return Ok(text);
                }
                '\\' => text.extend(chars.next().map(|c| if c == 'n' { '\n' } else { c })),
                _ => text.push(c),
            }
        }
        Err(self.error("a string that ends"))
    }
}

/// Items with commas between them, up to the end of the line or a bracket.
pub(super) fn list<'a, P: AsMut<Tokens<'a>>, T>(
    parser: &mut P,
    mut item: impl FnMut(&mut P) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    while !matches!(parser.as_mut().peek(), "" | "\n" | "(" | ")" | "{" | "}" | "=") {
        if !items.is_empty() {
            parser.as_mut().expect(",")?;
        }
        items.push(item(parser)?);
    }
    Ok(items)
}

impl<'a> AsMut<Tokens<'a>> for Tokens<'a> {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}
