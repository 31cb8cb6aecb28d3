//! Diagnostics as JSON.

use cuda2wasm_compiler::Report;
use cuda2wasm_ir::{Diagnostic, Severity, SourceMap, Span};
use serde_json::{Value, json};

/// A list of `Diagnostic`, as JavaScript knows them.
pub fn diagnostics(report: &Report) -> Value {
    let sources = report.sources();
    let one = |diagnostic: &Diagnostic| {
        let notes = (diagnostic.notes.iter())
            .map(|note| json!({ "message": note.message, "range": range(note.span, sources) }));
        json!({
            "severity": match diagnostic.severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
                Severity::Remark => "remark",
            },
            "message": diagnostic.message,
            "range": range(diagnostic.span, sources),
            "notes": notes.collect::<Value>(),
            "help": diagnostic.help,
            "rendered": Report::new(vec![diagnostic.clone()], sources.clone()).to_string(),
        })
    };
    report.diagnostics().iter().map(one).collect()
}

/// The text outside any macro definition that led to `span`.
fn range(span: Span, sources: &SourceMap) -> Option<Value> {
    let span = sources.outermost(span);
    let start = sources.position(span)?;
    let end = sources.position(Span { start: span.end, ..span });
    let end = end.filter(|end| end.file.start == start.file.start).unwrap_or(start);
    Some(json!({
        "file": start.file.name,
        "line": start.line,
        "column": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    }))
}
