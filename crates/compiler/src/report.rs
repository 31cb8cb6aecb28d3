//! Diagnostics together with the source that they point into.

use std::fmt;
use std::sync::Arc;

use cuda2wasm_ir::{Diagnostic, Position, Severity, SourceMap};

use crate::render::render;

/// Diagnostics that can show themselves: `to_string` gives each with its source line and trace.
#[derive(Clone, Default)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    sources: Arc<SourceMap>,
}

impl Report {
    /// Diagnostics whose spans refer to `sources`.
    pub fn new(diagnostics: Vec<Diagnostic>, sources: Arc<SourceMap>) -> Self {
        Self { diagnostics, sources }
    }

    /// The diagnostics as data.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// What their spans refer to.
    pub fn sources(&self) -> &Arc<SourceMap> {
        &self.sources
    }

    /// Whether any is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// The place that the rendered form of one of the diagnostics names first.
    pub fn position(&self, diagnostic: &Diagnostic) -> Option<Position<'_>> {
        self.sources.position(self.sources.outermost(diagnostic.span))
    }

    /// The text, with or without a terminal's colours. Each diagnostic ends in a newline.
    pub fn render(&self, color: bool) -> String {
        let rendered = self.diagnostics.iter().map(|one| render(one, &self.sources, color) + "\n");
        rendered.collect::<Vec<_>>().join("\n")
    }
}

/// A diagnostic that points nowhere.
impl From<Diagnostic> for Report {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(vec![diagnostic], Arc::default())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.render(false).trim_end())
    }
}

/// The same as `Display`, so that `unwrap` shows the diagnostics and not the whole source.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Report {}
