//! Messages about the user's code, as data.

use crate::Span;

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The code cannot be compiled.
    Error,
    /// The code compiles, but the user should know something.
    Warning,
    /// An explanation that the user asked for.
    Remark,
}

/// A related place, such as a template's instantiation, or a related fact with the default span.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// What to say.
    pub message: String,
    /// Where.
    pub span: Span,
}

/// A message about a place in the user's code. Its macro trace follows from its span.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// The cause.
    pub message: String,
    /// Where.
    pub span: Span,
    /// Related places and facts.
    pub notes: Vec<Note>,
    /// A way out.
    pub help: Option<String>,
}

impl Diagnostic {
    /// A diagnostic with no notes or help yet.
    pub fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        Self { severity, message: message.into(), span, notes: Vec::new(), help: None }
    }

    /// An error with no notes or help yet.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    /// Adds a note.
    #[must_use]
    pub fn with_note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), span });
        self
    }

    /// Sets the way out.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}
