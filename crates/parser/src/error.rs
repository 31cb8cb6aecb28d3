//! Why a piece of source cannot be compiled.

use std::fmt::Display;

use cuda2wasm_ir::{Diagnostic, Span};

use crate::limits::Limit;

pub type Result<T> = std::result::Result<T, Error>;

/// One or more diagnostics, on their way out to the user or to a caller that can do without.
#[derive(Clone, Debug)]
pub struct Error {
    diagnostics: Box<[Diagnostic]>,
    kind: Kind,
    /// Whether its notes already tell which template instances led to it.
    traced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// Invalid because a name is in no namespace, unless a header that was never read declares it.
    Undeclared,
    /// The code is invalid. In a template's substitution, that only rules the template out.
    Invalid,
    /// Invalid because something depends on itself, which may not be so when asked again later.
    Cycle,
    /// Nothing may recover from it, since carrying on could change what the program means.
    Fatal,
    /// Fatal, and likely to cost as much again if more is tried.
    Limit,
}

/// The most notes that a trace adds to a diagnostic.
const MAX_NOTES: usize = 12;

impl Error {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        let diagnostics = Box::new([Diagnostic::error(span, message)]);
        Self { diagnostics, kind: Kind::Invalid, traced: false }
    }

    pub fn undeclared(span: Span, message: String) -> Self {
        Self { kind: Kind::Undeclared, ..Self::new(span, message) }
    }

    /// For valid CUDA that this compiler lacks.
    pub fn unsupported(span: Span, what: impl Display) -> Self {
        Self::new(span, format!("{what} is not supported yet")).fatal()
    }

    pub fn limit(span: Span, limit: &Limit) -> Self {
        let Limit { what, most, help } = limit;
        let error = Self::new(span, format!("{what} exceeds the limit of {most}"));
        Self { kind: Kind::Limit, ..error.help(*help) }
    }

    pub fn cycle(span: Span, what: impl Display) -> Self {
        Self { kind: Kind::Cycle, ..Self::new(span, format!("{what} depends on itself")) }
    }

    /// All of `errors`, each diagnostic once.
    pub fn all(errors: Vec<Self>) -> Self {
        let kind = errors.iter().fold(Kind::Fatal, |kind, error| kind.max(error.kind));
        let traced = errors.iter().all(|error| error.traced);
        let mut diagnostics = Vec::<Diagnostic>::new();
        let mut seen = rustc_hash::FxHashSet::default();
        for diagnostic in errors.into_iter().flat_map(Self::into_diagnostics) {
            if seen.insert((diagnostic.span, diagnostic.message.clone())) {
                diagnostics.push(diagnostic);
            }
        }
        Self { diagnostics: diagnostics.into(), kind, traced }
    }

    pub fn fatal(self) -> Self {
        Self { kind: self.kind.max(Kind::Fatal), ..self }
    }

    pub fn is_fatal(&self) -> bool {
        self.kind >= Kind::Fatal
    }

    /// Whether host code could meet it only for want of the host's headers.
    pub fn may_lack_header(&self) -> bool {
        matches!(self.kind, Kind::Undeclared | Kind::Fatal)
    }

    pub fn is_limit(&self) -> bool {
        self.kind == Kind::Limit
    }

    pub fn is_cycle(&self) -> bool {
        self.kind == Kind::Cycle
    }

    pub fn message(&self) -> &str {
        &self.diagnostics[0].message
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.diagnostics[0].help = Some(help.into());
        self
    }

    /// Adds a note to each diagnostic that has room for it.
    pub fn note(mut self, span: Span, message: impl Display) -> Self {
        for diagnostic in self.diagnostics.iter_mut().filter(|d| d.notes.len() < MAX_NOTES) {
            diagnostic.notes.push(cuda2wasm_ir::Note { message: message.to_string(), span });
        }
        self
    }

    /// Adds the notes of an instantiation trace, unless a deeper instance has done so.
    pub fn trace(self, steps: impl Iterator<Item = (Span, String)>) -> Self {
        if self.traced {
            return self;
        }
        let traced = Self { traced: true, ..self };
        steps.take(MAX_NOTES).fold(traced, |error, (span, message)| error.note(span, message))
    }

    pub fn span(&self) -> Span {
        self.diagnostics[0].span
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.diagnostics.into()
    }
}

/// Turns the failure of something that was only being tried into `None`.
pub fn recover<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if !error.is_fatal() => Ok(None),
        result => result.map(Some),
    }
}

/// The one of `known` that `name` is most likely a slip for.
pub fn nearest<'k>(name: &str, known: impl Iterator<Item = &'k str>) -> Option<&'k str> {
    let lower = name.to_lowercase();
    let most = name.len().div_ceil(4).min(name.len().saturating_sub(1));
    known
        .filter(|&other| other != name && other.len().abs_diff(name.len()) <= most)
        .map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other))
        .filter(|&(distance, _)| distance <= most)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, other)| other)
}

/// Returns an [`Error`] at a span, with a formatted message.
macro_rules! bail {
    ($span:expr, $($message:tt)*) => {
        return Err($crate::error::Error::new($span, format!($($message)*)))
    };
}
pub(crate) use bail;
