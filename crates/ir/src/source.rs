//! Source files, and places in them.

use std::sync::{Arc, OnceLock};

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};
use cuda2wasm_format::Location;

/// One use of a macro.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExpansionId(u32);
entity_impl!(ExpansionId, "expansion");

/// Where something is spelled, and the macro use that put it where it is. Offsets run through all
/// the files of a [`SourceMap`]. The default span is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The offset of its first byte.
    pub start: u32,
    /// The offset past its last byte.
    pub end: u32,
    /// The macro use from whose definition it came.
    pub expansion: PackedOption<ExpansionId>,
}

impl Span {
    /// From this span to the end of `last`, or this span if they are not spelled together.
    pub fn to(self, last: Span) -> Span {
        let together = self.expansion == last.expansion && self.end <= last.end;
        if together { Span { end: last.end, ..self } } else { self }
    }
}

/// One use of a macro.
#[derive(Clone, Debug)]
pub struct Expansion {
    /// The macro's name.
    pub name: Arc<str>,
    /// Where it was used.
    pub site: Span,
}

/// The text of one file.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Its path, as the user or an `#include` gave it.
    pub name: String,
    /// Its text.
    pub text: Arc<str>,
    /// The [`Span`] offset of its first byte.
    pub start: u32,
    /// Whether it is a bundled header.
    pub library: bool,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    /// A file's bytes as its text. A byte-order mark and the kind of line end leave no trace.
    pub fn decode(bytes: &[u8]) -> String {
        let text = String::from_utf8_lossy(bytes);
        text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
    }
}

/// A span's start as people count it.
#[derive(Clone, Copy, Debug)]
pub struct Position<'a> {
    /// The file.
    pub file: &'a SourceFile,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in characters.
    pub column: u32,
}

/// Every file and macro use of one compilation.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<SourceFile>,
    /// The macro uses that spans refer to.
    pub expansions: PrimaryMap<ExpansionId, Expansion>,
}

impl SourceMap {
    /// Adds a file, and gives the offset of its first byte.
    pub fn add_file(&mut self, name: String, text: Arc<str>, library: bool) -> u32 {
        let start = self.files.last().map_or(0, |file| file.start + file.text.len() as u32) + 1;
        self.files.push(SourceFile { name, text, start, library, line_starts: OnceLock::new() });
        start
    }

    /// Adds a file that a message points into, and gives the offset and the text of one of its
    /// lines, counted from 1.
    pub fn add_for_line(&mut self, name: &str, bytes: &[u8], line: u32) -> Option<(u32, &str)> {
        let start = self.add_file(name.into(), SourceFile::decode(bytes).into(), false);
        let mut lines = self.files.last()?.text.split_inclusive('\n');
        let before: usize = lines.by_ref().take(line.checked_sub(1)? as usize).map(str::len).sum();
        Some((start + before as u32, lines.next()?))
    }

    /// The files, in the order in which they were added.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// The file in which `span` is spelled.
    pub fn file(&self, span: Span) -> Option<&SourceFile> {
        self.files[..self.files.partition_point(|file| file.start <= span.start)].last()
    }

    /// Where `span` is spelled.
    pub fn position(&self, span: Span) -> Option<Position<'_>> {
        let file = self.file(span)?;
        let offset = file.text.floor_char_boundary((span.start - file.start) as usize);
        let starts = file.line_starts.get_or_init(|| {
            std::iter::once(0).chain(file.text.match_indices('\n').map(|(i, _)| i + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        let column = file.text[starts[line - 1]..offset].chars().count() + 1;
        Some(Position { file, line: line as u32, column: column as u32 })
    }

    /// The macro uses that led to `span`, innermost first.
    pub fn trace(&self, span: Span) -> impl Iterator<Item = &Expansion> {
        let expansion = |span: Span| span.expansion.map(|id| &self.expansions[id]);
        std::iter::successors(expansion(span), move |inner| expansion(inner.site))
    }

    /// The place outside any macro definition that led to `span`.
    pub fn outermost(&self, span: Span) -> Span {
        self.trace(span).last().map_or(span, |expansion| expansion.site)
    }
}

/// Turns spans into a module's locations, and lists the files that those refer to.
pub struct Locator<'a> {
    sources: &'a SourceMap,
    files: Vec<String>,
}

impl<'a> Locator<'a> {
    /// One that has listed no file yet.
    pub fn new(sources: &'a SourceMap) -> Self {
        Self { sources, files: Vec::new() }
    }

    /// The place outside any macro definition that led to `span`.
    pub fn locate(&mut self, span: Span) -> Location {
        let position = self.sources.position(self.sources.outermost(span));
        let name = position.map_or("<unknown>", |position| &position.file.name);
        let file = self.files.iter().position(|known| known == name).unwrap_or_else(|| {
            self.files.push(name.to_owned());
            self.files.len() - 1
        });
        let (line, column) = position.map_or((0, 0), |position| (position.line, position.column));
        Location { file: file as u32, line, column }
    }

    /// The names that [`Location::file`] indexes.
    pub fn into_files(self) -> Vec<String> {
        self.files
    }
}
