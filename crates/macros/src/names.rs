//! C++ names as Rust identifiers.

use std::collections::HashSet;

use proc_macro2::{Ident, Span};

/// Names that `syn` accepts, but that would not mean a new item or variable.
const RESERVED: &str = "gen None Some Ok Err bool u8 i8 u16 i16 u32 i32 u64 i64 f32 f64";

/// Gives each name in one namespace an identifier of its own.
#[derive(Default)]
pub struct Namespace(HashSet<String>);

impl Namespace {
    /// A namespace in which these names are taken.
    pub fn with(taken: &[&str]) -> Self {
        Self(taken.iter().map(ToString::to_string).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// `ops::sum<float, 256>` becomes `ops_sum_float_256`. A name that is a keyword, or is taken,
    /// gets `_` at its end until it is free.
    pub fn claim(&mut self, name: &str) -> Ident {
        let mut name = words(name, &['_']).collect::<Vec<_>>().join("_");
        if name.starts_with(char::is_numeric) {
            name.insert(0, '_');
        }
        while is_reserved(&name) || !self.0.insert(name.clone()) {
            name.push('_');
        }
        Ident::new(&name, Span::call_site())
    }
}

fn is_reserved(name: &str) -> bool {
    RESERVED.split(' ').any(|word| word == name) || syn::parse_str::<Ident>(name).is_err()
}

/// `vector_add` becomes `VectorAdd`.
pub fn camel_case(name: &str) -> String {
    let capitalize = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    words(name, &[]).map(capitalize).collect()
}

/// The runs of letters, digits and `others`.
fn words<'a>(name: &'a str, others: &'a [char]) -> impl Iterator<Item = &'a str> {
    let is_part = |c: char| c.is_alphabetic() || c.is_ascii_digit() || others.contains(&c);
    name.split(move |c| !is_part(c)).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_becomes_a_distinct_identifier() {
        let mut names = Namespace::with(&["load"]);
        for (name, expected) in [
            ("vectorAdd", "vectorAdd"),
            ("ops::sum<float, 256>", "ops_sum_float_256"),
            ("shift<1>", "shift_1"),
            ("shift<-1>", "shift_1_"),
            ("load", "load_"),
            ("in", "in_"),
            ("self", "self_"),
            ("2d", "_2d"),
            ("_", "__"),
        ] {
            assert_eq!(names.claim(name), expected);
        }
        assert_eq!(camel_case("my-vector_add 2"), "MyVectorAdd2");
    }
}
