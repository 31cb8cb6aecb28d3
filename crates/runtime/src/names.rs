//! Finding what a user means by a name.

use crate::{Error, Result};

/// The most names that an error lists.
const MAX_LISTED: usize = 12;

/// The index of the C++ name that `wanted` stands for, where `what` says what the names are of.
/// Spaces do not count, and namespaces or template arguments may be left out if only one name fits.
pub fn find_name<'a>(
    what: &str,
    wanted: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    if let Some(index) = names.clone().position(|name| name == wanted) {
        return Ok(index);
    }
    let compact = |name: &str| format!("::{}", name.trim_start_matches("::").replace(' ', ""));
    let key = compact(wanted);
    let tests: [&dyn Fn(&str) -> bool; 2] = [&|name| name == key, &|name| {
        name.ends_with(&key) || name.split(['<', '(']).next().is_some_and(|n| n.ends_with(&key))
    }];
    for test in tests {
        let found: Vec<_> = names.clone().enumerate().filter(|(_, n)| test(&compact(n))).collect();
        match found[..] {
            [] => {}
            [(index, _)] => return Ok(index),
            _ => {
                let names = list(found.iter().map(|&(_, name)| name));
                return Err(Error::Name(format!("`{wanted}` could be any {what} of {names}")));
            }
        }
    }
    let hint = match suggest(wanted, names.clone()) {
        Some(near) => format!(": did you mean `{near}`?"),
        None if names.clone().next().is_none() => String::new(),
        None => format!(", only {}", list(names)),
    };
    Err(Error::Name(format!("there is no {what} named `{wanted}`{hint}")))
}

/// A kernel's name without the parameter types that follow it if it is overloaded.
pub fn without_parameters(name: &str) -> &str {
    let mut depth = 0;
    let start = name.rfind(|c| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth == 0
    });
    start.filter(|_| name.ends_with(')')).map_or(name, |start| &name[..start])
}

/// The name that `wanted` is most likely a misspelling of, if any is near.
pub fn suggest<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = wanted.to_lowercase();
    let scored = names.map(|name| (strsim::osa_distance(&wanted, &name.to_lowercase()), name));
    let (distance, name) = scored.min_by_key(|&(distance, _)| distance)?;
    (distance <= (wanted.len().max(name.len()) + 1) / 3).then_some(name)
}

fn list<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let mut shown: Vec<_> = names.by_ref().take(MAX_LISTED).map(|n| format!("`{n}`")).collect();
    match names.count() {
        0 => {}
        more => shown.push(format!("and {more} more")),
    }
    shown.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_be_shortened_while_only_one_fits() {
        let names = ["scan", "ops::scan", "ops::fill", "sum<float, 256>", "top<int>", "top<float>"];
        let find = |name| find_name("kernel", name, names.into_iter()).map_err(|e| e.to_string());
        assert_eq!(find("::scan"), Ok(0));
        assert_eq!(find("fill"), Ok(2));
        assert_eq!(find("sum<float,256>"), Ok(3));
        assert_eq!(find("sum"), Ok(3));
        assert_eq!(
            find("top").unwrap_err(),
            "`top` could be any kernel of `top<int>`, `top<float>`"
        );
        assert_eq!(
            find("sacn").unwrap_err(),
            "there is no kernel named `sacn`: did you mean `scan`?"
        );
        assert!(find("ill").unwrap_err().contains("only `scan`, `ops::scan`"));
    }
}
