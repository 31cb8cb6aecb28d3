//! Source text as a tree that knows which of its parts may be simplified.
//!
//! Any statement may be dropped, and any expression replaced by one of its type. Whatever keeps a
//! kernel free of races and wild accesses is therefore fixed text, within the statement that
//! needs it.

use std::fmt;

use crate::types::Type;

/// A statement or an expression.
#[derive(Clone, Debug, Default)]
pub struct Code(pub Vec<Part>);

#[derive(Clone, Debug)]
pub enum Part {
    Text(String),
    Expression(Type, Code),
    Statements(Vec<Code>),
}

impl From<String> for Code {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|part| match part {
            Part::Text(text) => f.write_str(text),
            Part::Expression(_, code) => code.fmt(f),
            Part::Statements(list) => list.iter().try_for_each(|code| writeln!(f, "{code}")),
        })
    }
}

impl Code {
    /// Makes simplification number `skip`, or else subtracts how many there are.
    pub fn simplify(&mut self, skip: &mut usize) -> bool {
        self.0.iter_mut().any(|part| match part {
            Part::Text(_) => false,
            Part::Expression(ty, code) => {
                let one = Code::from(ty.literal("1"));
                let mut simpler =
                    Vec::from_iter((one.to_string() != code.to_string()).then_some(&one));
                code.operands(*ty, &mut simpler);
                match pick(simpler, skip).cloned() {
                    Some(chosen) => {
                        *code = chosen;
                        true
                    }
                    None => code.simplify(skip),
                }
            }
            Part::Statements(list) => {
                let mut shorter =
                    (0..list.len()).rev().map(|index| (index, &[][..])).collect::<Vec<_>>();
                for (index, statement) in list.iter().enumerate() {
                    shorter.extend(statement.liftable().map(|inner| (index, inner)));
                }
                match pick(shorter, skip).map(|(index, inner)| (index, inner.to_vec())) {
                    Some((index, inner)) => {
                        list.splice(index..=index, inner);
                        true
                    }
                    None => list.iter_mut().any(|statement| statement.simplify(skip)),
                }
            }
        })
    }

    /// Collects the outermost expressions of type `ty` within it.
    fn operands<'a>(&'a self, ty: Type, found: &mut Vec<&'a Code>) {
        for part in &self.0 {
            match part {
                Part::Expression(own, code) if *own == ty => found.push(code),
                Part::Expression(_, code) => code.operands(ty, found),
                _ => {}
            }
        }
    }

    /// The lists in a statement that can take its place. A `break` would change its target.
    fn liftable(&self) -> impl Iterator<Item = &[Code]> {
        let jumps = |code: &Code| {
            let text = code.to_string();
            mentions(&text, "break") || mentions(&text, "continue")
        };
        self.0.iter().filter_map(move |part| match part {
            Part::Statements(list) if !list.is_empty() && !list.iter().any(jumps) => {
                Some(&list[..])
            }
            _ => None,
        })
    }
}

fn pick<T>(choices: Vec<T>, skip: &mut usize) -> Option<T> {
    let count = choices.len();
    let chosen = choices.into_iter().nth(*skip);
    *skip = skip.saturating_sub(count);
    chosen
}

/// Whether `word` is one of the words of `text`.
pub fn mentions(text: &str, word: &str) -> bool {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
    text.match_indices(word).any(|(start, _)| {
        let after = &text[start + word.len()..];
        !text[..start].ends_with(in_word) && !after.starts_with(|c| in_word(c) && c != '.')
    })
}

/// `text` without blank lines, and indented by its braces.
pub fn indented(text: &str) -> String {
    let (mut output, mut depth) = (String::new(), 0);
    for line in text.lines().filter(|line| !line.is_empty()) {
        depth -= usize::from(line.starts_with('}'));
        output.extend([&"    ".repeat(depth), line, "\n"]);
        depth += usize::from(line.ends_with('{'));
    }
    output
}
