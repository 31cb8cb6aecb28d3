//! The syntax of a value: a word, or JSON.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

/// A value before its type is known. Numbers stay text, so that each type rounds them only once.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub(super) enum Literal {
    Word(String),
    List(Vec<Literal>),
    Fields(BTreeMap<String, Literal>),
}

impl Literal {
    pub fn parse(text: &str) -> Result<Self> {
        if text.trim_start().starts_with(['[', '{']) && !text.ends_with(".npy") {
            serde_json::from_str(&quote_words(text)).map_err(|error| {
                // Its column would count the added quotes.
                let error = error.to_string();
                anyhow::anyhow!(
                    "this is not JSON: {}",
                    error.split(" at line ").next().unwrap_or_default()
                )
            })
        } else {
            Ok(Self::Word(text.into()))
        }
    }

    /// The shape and words of lists that are nested evenly, as in NumPy.
    pub fn flatten(&self) -> Result<(Vec<u64>, Vec<&Self>)> {
        let (mut shape, mut level) = (Vec::new(), vec![self]);
        while let Some(Self::List(first)) = level.first() {
            let rows = level.iter().map(|row| match row {
                Self::List(items) if items.len() == first.len() => Some(items),
                _ => None,
            });
            let rows: Vec<_> =
                rows.collect::<Option<_>>().context("the list's rows differ in length")?;
            shape.push(first.len() as u64);
            level = rows.into_iter().flatten().collect();
        }
        ensure!(
            !level.iter().any(|item| matches!(item, Self::List(_))),
            "the list's rows differ in depth"
        );
        Ok((shape, level))
    }

    /// Whether it is made of nothing but lists and words.
    pub fn is_plain(&self) -> bool {
        match self {
            Self::Word(_) => true,
            Self::List(items) => items.iter().all(Self::is_plain),
            Self::Fields(_) => false,
        }
    }
}

/// Makes a JSON string of each bare word. That keeps every digit of a number, and admits `inf`,
/// `0xff` and field names whose quotes a shell has eaten.
fn quote_words(text: &str) -> String {
    let (mut quoted, mut in_word, mut in_string, mut escaped) =
        (String::new(), false, false, false);
    for c in text.chars() {
        let is_word = !in_string && !c.is_whitespace() && !"[]{},:\"".contains(c);
        if is_word != in_word {
            quoted.push('"');
        }
        quoted.push(c);
        in_word = is_word;
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
    }
    quoted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_are_optional() {
        let strict = r#"{"a": ["-1e3", "inf"], "b": "x \" y:1"}"#;
        let loose = r#"{a:[-1e3,inf], "b" : "x \" y:1"}"#;
        assert_eq!(Literal::parse(loose).unwrap(), serde_json::from_str(strict).unwrap());
    }

    #[test]
    fn only_even_lists_have_a_shape() {
        let shape = |text| Literal::parse(text).unwrap().flatten().map(|(shape, _)| shape).ok();
        assert_eq!(shape("[[1,2,3],[4,5,6]]"), Some(vec![2, 3]));
        assert_eq!(shape("[]"), Some(vec![0]));
        assert_eq!(shape("[[1,2],[3]]"), None);
        assert_eq!(shape("[1,[2]]"), None);
    }
}
