//! Results go to stdout, and everything else to stderr.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Error, Result};
use cuda2wasm_compiler::{Messages, Report};
use cuda2wasm_ir::{Diagnostic, Severity, Span};

/// Writes a line of results.
pub(crate) fn result(text: &str) -> Result<()> {
    unless_closed(writeln!(io::stdout(), "{text}")).context("cannot write to standard output")
}

/// A reader that has seen enough, such as `head`, is not a failure.
pub(crate) fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}

/// Writes to stderr, whose own failure nobody could be told of.
pub(crate) fn tell(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub(crate) fn report(report: &Report) {
    let refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    tell(&report.render(io::stderr().is_terminal() && !refused));
}

/// Shows a report and an empty line.
pub(crate) fn paragraph(diagnostics: &Report) {
    report(diagnostics);
    tell("\n");
}

/// Shows what the compiler said without being asked, and any IR that was asked for.
pub(crate) fn messages(messages: &Messages) {
    tell(&messages.dumps);
    report(&messages.warnings);
}

pub(crate) fn warning(message: &str) {
    plain(Severity::Warning, message);
}

pub(crate) fn error(error: &Error) {
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(diagnostics), _) | (_, Some(cuda2wasm_runtime::Error::Compile(diagnostics))) => {
            report(diagnostics);
        }
        _ => plain(Severity::Error, &format!("{error:#}")),
    }
}

/// An error in a form that fits a table or JSON.
pub(crate) fn one_line(error: &Error) -> String {
    let text = match error.downcast_ref::<cuda2wasm_runtime::Error>() {
        Some(error) => error.to_string(),
        None => format!("{error:#}"),
    };
    text.lines().next().unwrap_or_default().into()
}

fn plain(severity: Severity, message: &str) {
    report(&Diagnostic::new(severity, Span::default(), message).into());
}
