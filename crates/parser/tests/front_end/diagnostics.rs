//! Each file in `cases` holds small programs, separated by blank lines.
//!
//! A line's comment says what the front end must report there: `// error: TEXT`, with any help
//! after ` | `, or `// note: TEXT`. A program must give exactly the errors that it lists.

use cuda2wasm_parser::Parsed;

use crate::{errors, parse};

/// The line and text of each comment that starts with `marker`.
fn expected<'a>(program: &'a str, marker: &'a str) -> Vec<(u32, String)> {
    (1..)
        .zip(program.lines())
        .filter_map(|(line, text)| Some((line, text.split_once(marker)?.1.into())))
        .collect()
}

fn line(parsed: &Parsed, span: cuda2wasm_ir::Span) -> u32 {
    parsed.sources.position(parsed.sources.outermost(span)).map_or(0, |position| position.line)
}

fn check(cases: &str) {
    let mut failures = Vec::new();
    for program in cases.split("\n\n").skip(1) {
        let parsed = parse(program, &[]);
        let (mut found, mut notes) = (Vec::new(), Vec::new());
        for error in errors(&parsed) {
            let help = error.help.iter().map(|help| format!(" | {help}")).collect::<String>();
            found.push((line(&parsed, error.span), format!("{}{help}", error.message)));
            notes.extend(
                error.notes.iter().map(|note| (line(&parsed, note.span), note.message.clone())),
            );
        }
        found.sort();
        let wanted = expected(program, "// error: ");
        let is_as_wanted = |(found, wanted): (&(u32, String), &(u32, String))| {
            found.0 == wanted.0 && found.1.starts_with(&wanted.1)
        };
        let has_errors = found.len() == wanted.len() && found.iter().zip(&wanted).all(is_as_wanted);
        let has_notes = expected(program, "// note: ").iter().all(|note| notes.contains(note));
        if !has_errors || !has_notes || (wanted.is_empty() && parsed.module.kernels.is_empty()) {
            failures.push(format!("{program}\ngives {found:?}\nwith notes {notes:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn invalid_syntax_and_names() {
    check(include_str!("cases/names.cu"));
}

#[test]
fn invalid_expressions_and_statements() {
    check(include_str!("cases/expressions.cu"));
}

#[test]
fn invalid_classes_and_templates() {
    check(include_str!("cases/classes.cu"));
}

#[test]
fn invalid_cuda() {
    check(include_str!("cases/cuda.cu"));
}

#[test]
fn unsupported_features_are_named() {
    check(include_str!("cases/unsupported.cu"));
}

#[test]
fn what_nvcc_tolerates_compiles() {
    check(include_str!("cases/lenient.cu"));
}

#[test]
fn what_no_kernel_reaches_cannot_fail() {
    check(include_str!("cases/unreached.cu"));
}
