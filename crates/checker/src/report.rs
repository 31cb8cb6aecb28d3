//! What the checker has found, as data and as text.

use std::fmt;
use std::sync::Arc;

use cuda2wasm_compiler::Files;
use cuda2wasm_ir::{Diagnostic, SourceMap, Span};
use serde::{Deserialize, Serialize};

use crate::Cost;

/// A kind of fault.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// An access outside the object that its pointer came from.
    OutOfBounds,
    /// Two threads access one address, one of them writes, and nothing orders them.
    Race,
    /// A value that was never set decides something, or is a result.
    Uninitialized,
    /// The threads of a block do not wait at the same barrier.
    Barrier,
    /// An address is not a multiple of its type's alignment.
    Misaligned,
    /// An access to a freed buffer, or to a variable of a function that has returned.
    UseAfterFree,
    /// A buffer that a program never frees.
    Leak,
    /// A warp operation's mask does not name the lanes that take part.
    WarpMask,
}

/// A place in the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The file's path when it was compiled.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in characters. It is 0 in host code.
    pub column: u32,
}

impl Location {
    /// The place outside any macro definition that led to `span`.
    pub(crate) fn of(span: Span, sources: &SourceMap) -> Option<Self> {
        let at = sources.position(sources.outermost(span))?;
        Some(Self { file: at.file.name.clone(), line: at.line, column: at.column })
    }

    fn file_and_line(&self) -> (&str, u32) {
        (&self.file, self.line)
    }
}

/// `FILE:LINE`
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let visible = |c: char| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c };
        write!(f, "{}:{}", self.file.chars().map(visible).collect::<String>(), self.line)
    }
}

/// A thread of a launch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thread {
    /// The kernel's name.
    pub kernel: String,
    /// `blockIdx`.
    pub block: [u32; 3],
    /// `threadIdx`.
    pub thread: [u32; 3],
}

/// An element of an array, which may lie outside it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Element {
    /// The array's name, or empty if it has none.
    pub name: String,
    /// An index for each dimension. It counts bytes if the object is not known as an array.
    pub index: Vec<i64>,
    /// The length of each dimension.
    pub size: Vec<u64>,
}

/// Another place that has to do with a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Related {
    /// What happens there.
    pub message: String,
    /// Where.
    #[serde(flatten)]
    pub location: Location,
}

/// One fault, as it first came up.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub kind: Kind,
    /// Where it is. For an uninitialised value, that is where it was read.
    #[serde(flatten)]
    pub location: Option<Location>,
    /// What is wrong.
    pub message: String,
    /// The likely fix.
    pub help: String,
    /// How often it came up.
    pub count: u64,
    /// Which thread it was, unless it was the host.
    #[serde(flatten)]
    pub thread: Option<Thread>,
    /// What was accessed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<Element>,
    /// Other places. The first is a race's other access, the other barrier, or where an
    /// uninitialised value matters.
    pub related: Vec<Related>,
    /// The span of `location` and of each of `related`, as far as their source is at hand.
    #[serde(skip)]
    pub(crate) spans: Vec<Span>,
    #[serde(skip)]
    pub(crate) sources: Arc<SourceMap>,
}

impl Finding {
    /// A fault that has come up once, with no thread, element or related place yet.
    pub fn new(kind: Kind, location: Option<Location>, message: String, help: &str) -> Self {
        let (thread, element, related, spans, sources) = Default::default();
        let (help, count) = (help.into(), 1);
        Self { kind, location, message, help, count, thread, element, related, spans, sources }
    }

    /// Its kind and line, and for a race the other line too.
    fn lines(&self) -> [(Kind, Option<(&str, u32)>); 2] {
        let other = self.related.first().filter(|_| self.kind == Kind::Race);
        let own = self.location.as_ref();
        [own, other.map(|other| &other.location).or(own)]
            .map(|place| (self.kind, place.map(Location::file_and_line)))
    }

    /// Lets its [`diagnostic`](Self::diagnostic) show the lines of host code too.
    #[must_use]
    pub fn with_host_code(mut self, files: &dyn Files) -> Self {
        let places = self.location.iter().chain(self.related.iter().map(|other| &other.location));
        for Location { file, line, .. } in places.skip(self.spans.len()) {
            let Ok(bytes) = files.read(file) else { break };
            let sources = Arc::make_mut(&mut self.sources);
            let Some((first, text)) = sources.add_for_line(file, &bytes, *line) else { break };
            let ends = [text.len() - text.trim_start().len(), text.trim_end().len()];
            let [start, end] = ends.map(|within| first + within as u32);
            self.spans.push(Span { start, end, ..Span::default() });
        }
        self
    }

    /// The finding with its source lines.
    pub fn diagnostic(&self) -> cuda2wasm_compiler::Report {
        let mut spans = self.spans.iter().copied();
        let mut place = |location: Option<&Location>, message: &str| match (spans.next(), location)
        {
            (None, Some(location)) => (Span::default(), format!("{location}: {message}")),
            (span, _) => (span.unwrap_or_default(), message.into()),
        };
        let (span, title) =
            place(self.location.as_ref(), &format!("{}: {}", self.kind, self.message));
        let mut diagnostic = Diagnostic::error(span, title).with_help(&self.help);
        let times = format!("{} times", self.count);
        let when = match (&self.thread, self.count) {
            (None, 1) => None,
            (None, _) => Some(format!("it happens {times}")),
            (Some(thread), 1) => Some(format!("it happens in {thread}")),
            (Some(thread), _) => Some(format!("it happens {times}, first in {thread}")),
        };
        diagnostic =
            when.into_iter().fold(diagnostic, |it, when| it.with_note(Span::default(), when));
        for Related { message, location } in &self.related {
            let (span, message) = place(Some(location), message);
            diagnostic = diagnostic.with_note(span, message);
        }
        cuda2wasm_compiler::Report::new(vec![diagnostic], self.sources.clone())
    }
}

/// Such as `block (1, 0, 0), thread (5, 0, 0) of `add``.
impl fmt::Display for Thread {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ([x, y, z], [i, j, k]) = (self.block, self.thread);
        write!(f, "block ({x}, {y}, {z}), thread ({i}, {j}, {k}) of `{}`", self.kernel)
    }
}

/// One line, such as `k.cu:9: race with k.cu:7 (255 times)`.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.location.iter().try_for_each(|location| write!(f, "{location}: "))?;
        write!(f, "{}", self.kind)?;
        match (self.kind, self.related.first()) {
            (Kind::Race, Some(other)) => write!(f, " with {}", other.location)?,
            (Kind::Uninitialized, Some(usage)) => write!(f, ", used at {}", usage.location)?,
            _ => {}
        }
        if self.count > 1 { write!(f, " ({} times)", self.count) } else { Ok(()) }
    }
}

/// What the checker has found in one or more launches.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The faults, in the order in which they came up. Repeats on one line count as one.
    pub findings: Vec<Finding>,
    /// What each line would cost on a GPU, in the order of the source, if that was asked for.
    pub performance: Vec<Cost>,
}

impl Report {
    /// The `version` in [`to_json`](Self::to_json). A new field does not change it.
    pub const JSON_VERSION: u32 = 1;

    /// Adds a finding, and says whether it is new. One whose lines have all been named is a repeat.
    pub fn add(&mut self, finding: Finding) -> bool {
        let naming = |line| self.findings.iter().position(|old| old.lines().contains(&line));
        let [Some(first), Some(second)] = finding.lines().map(naming) else {
            self.findings.push(finding);
            return true;
        };
        self.findings[first.max(second)].count += finding.count;
        false
    }

    pub(crate) fn add_cost(&mut self, new: Cost) {
        let key = (new.location.file_and_line(), new.operation);
        let costs = &mut self.performance;
        match costs.binary_search_by_key(&key, |it| (it.location.file_and_line(), it.operation)) {
            Ok(index) => {
                costs[index].requests += new.requests;
                costs[index].cost += new.cost;
                costs[index].least += new.least;
            }
            Err(index) => costs.insert(index, new),
        }
    }

    /// Adds what a later launch gave.
    pub fn merge(&mut self, later: Self) {
        later.findings.into_iter().for_each(|finding| _ = self.add(finding));
        later.performance.into_iter().for_each(|cost| self.add_cost(cost));
    }

    /// The report as `cuda2wasm check --json` prints it.
    pub fn to_json(&self) -> serde_json::Value {
        let Self { findings, performance } = self;
        serde_json::json!({
            "version": Self::JSON_VERSION,
            "findings": findings,
            "performance": performance,
        })
    }

    /// How many findings there are, and a line for each.
    pub fn summary(&self) -> String {
        let lines = self.findings.iter().map(|finding| format!("\n  {finding}"));
        match self.findings.len() {
            0 => "the check found nothing".into(),
            1 => format!("the check found 1 fault:{}", lines.collect::<String>()),
            count => format!("the check found {count} faults:{}", lines.collect::<String>()),
        }
    }
}

/// Each finding with its source lines, and then the summary.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.findings.iter().try_for_each(|finding| writeln!(f, "{}\n", finding.diagnostic()))?;
        f.write_str(&self.summary())
    }
}

impl std::error::Error for Report {}
