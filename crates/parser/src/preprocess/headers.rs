//! Finds and loads the file that an `#include` names.

use std::io::ErrorKind;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use cuda2wasm_ir::{SourceFile, SourceMap, Span};
use rustc_hash::FxHashMap;

use super::expand::Context;
use super::lexer::{Lexeme, spell};
use super::{
    Files, Options, Punct, Result, Symbol, TokenKind, fail, known_headers, limits, on_demand,
};

/// The path and text of each file under the crate's `include` folder, without comments.
pub const BUNDLED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// The folder in which bundled headers appear to be.
const BUNDLED_FOLDER: &str = "<cuda2wasm>";

/// Where GCC finds installed libraries on Linux. They come after the bundled and the skipped
/// headers, whose originals they also hold.
const SYSTEM_FOLDERS: [&str; 4] = [
    "/usr/local/include",
    "/usr/include/x86_64-linux-gnu",
    "/usr/include/aarch64-linux-gnu",
    "/usr/include",
];

/// The operand of an `#include`.
pub struct HeaderName {
    pub path: String,
    pub span: Span,
    /// Whether it is in quotes, and so may be beside the file that includes it.
    quoted: bool,
    /// Whether the search starts after the `-I` folder of the file that includes it.
    next: bool,
}

impl HeaderName {
    /// Reads `"path"`, `<path>` or macros that give either, after the word at `span`.
    pub fn parse(
        mut tokens: Vec<Lexeme>,
        span: Span,
        next: bool,
        context: &mut Context,
    ) -> Result<Self> {
        let span = tokens.first().zip(tokens.last()).map_or(span, |(a, b)| a.span.to(b.span));
        if tokens.first().is_some_and(|token| token.name().is_some()) {
            tokens = context.expand(tokens)?;
        }
        let (path, quoted) = match tokens.first().map(|token| token.kind) {
            Some(TokenKind::Str(text)) => (context.symbols[text].trim_matches('"').into(), true),
            Some(TokenKind::Punct(Punct::Lt))
                if let Some(end) = tokens.iter().position(|token| token.is(Punct::Gt)) =>
            {
                (spell(&tokens[1..end], &context.symbols), false)
            }
            _ => return fail(span, "expected a header's name, as \"file.h\" or <file.h>"),
        };
        Ok(Self { path, span, quoted, next })
    }
}

/// A file that has been loaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileId(u32);
entity_impl!(FileId);

pub struct File {
    path: String,
    pub text: Arc<str>,
    /// The [`Span`] offset of its first byte.
    pub start: u32,
    pub library: bool,
    /// Whether it belongs to a library that is installed on the machine.
    pub installed: bool,
    /// The first `-I` folder that an `#include_next` in it searches.
    next_folder: usize,
    /// Whether it has said `#pragma once`.
    pub once: bool,
    /// The macro whose `#ifndef` is around the whole file.
    pub guard: Option<Symbol>,
}

/// What an `#include` comes to.
pub enum Header {
    File(FileId),
    /// The prelude has all that device code could use of it.
    InPrelude,
    /// It is treated as empty.
    Skipped,
    Missing,
}

/// The files of one compilation.
pub struct Headers<'a> {
    pub options: &'a Options,
    disk: &'a dyn Files,
    pub files: PrimaryMap<FileId, File>,
    /// What was found at each path, as it is spelled.
    by_path: FxHashMap<String, Option<FileId>>,
    /// The user's files by their text.
    by_text: FxHashMap<Arc<str>, Vec<FileId>>,
    /// Whether it is still too early to read the prelude's [parts](on_demand).
    pub defers_parts: bool,
}

impl<'a> Headers<'a> {
    pub fn new(options: &'a Options, disk: &'a dyn Files) -> Self {
        let (files, by_path, by_text) = Default::default();
        Self { options, disk, files, by_path, by_text, defers_parts: true }
    }

    /// Adds a file of the user's, unless this is another route to one. As links make paths an
    /// unsure guide, its text decides too, and for `#pragma once` decides alone, as in GCC.
    pub fn add_source(&mut self, path: &str, bytes: &[u8], map: &mut SourceMap) -> Result<FileId> {
        if bytes.len() > limits::SOURCE_BYTES {
            let limit = limits::SOURCE_BYTES >> 20;
            return fail(Span::default(), format!("`{path}` is larger than {limit} MiB"));
        }
        let (text, place) = (SourceFile::decode(bytes), normalized(path));
        let is_same = |file: &File| file.once || normalized(&file.path) == place;
        let mut alike = self.by_text.get(&*text).into_iter().flatten();
        if let Some(&known) = alike.find(|&&id| is_same(&self.files[id])) {
            return Ok(known);
        }
        let id = self.add(path, &text, false, map);
        self.by_text.entry(self.files[id].text.clone()).or_default().push(id);
        Ok(id)
    }

    pub fn add(&mut self, path: &str, text: &str, library: bool, map: &mut SourceMap) -> FileId {
        let text = Arc::<str>::from(text);
        let start = map.add_file(path.into(), text.clone(), library);
        let file = File {
            path: path.into(),
            text,
            start,
            library,
            installed: false,
            next_folder: 0,
            once: false,
            guard: None,
        };
        let id = self.files.push(file);
        self.by_path.insert(path.into(), Some(id));
        id
    }

    /// The bundled header at `path`.
    pub fn bundled(&mut self, path: &str, map: &mut SourceMap) -> Option<FileId> {
        let &(_, text) = BUNDLED.iter().find(|&&(name, _)| name == path)?;
        let path = format!("{BUNDLED_FOLDER}/{path}");
        let loaded = self.by_path.get(&path).copied().flatten();
        Some(loaded.unwrap_or_else(|| self.add(&path, text, true, map)))
    }

    /// Whether anything has asked for the bundled header at `path`.
    pub fn has_bundled(&self, path: &str) -> bool {
        self.by_path.contains_key(&format!("{BUNDLED_FOLDER}/{path}"))
    }

    /// Resolves an `#include` in the file `from`.
    pub fn find(
        &mut self,
        header: &HeaderName,
        from: FileId,
        map: &mut SourceMap,
    ) -> Result<Header> {
        let path = header.path.as_str();
        let includer = &self.files[from];
        let folder = includer.path.rfind(['/', std::path::MAIN_SEPARATOR]).map_or(0, |end| end + 1);
        let (beside, installed) = (joined(&includer.path[..folder], path), includer.installed);
        let found = if includer.library && !header.quoted {
            None
        } else if includer.library {
            self.bundled(
                normalized(&beside).trim_start_matches(BUNDLED_FOLDER).trim_start_matches('/'),
                map,
            )
        } else if self.options.skipped_headers.iter().any(|skipped| skipped == path) {
            return Ok(Header::Skipped);
        } else {
            self.search(header, &beside, includer.next_folder, map)?
        };
        let bundled = || known_headers::spellings(path).find_map(|name| self.bundled(&name, map));
        Ok(match found.or_else(bundled) {
            Some(file) if self.is_deferred(file) => Header::InPrelude,
            Some(file) => {
                self.files[file].installed |= installed;
                Header::File(file)
            }
            None if known_headers::is_in_prelude(path) => Header::InPrelude,
            None if known_headers::is_skipped(path) => Header::Skipped,
            None => match self.installed(header, map)? {
                Some(file) => Header::File(file),
                // What an installed library lacks comes with the host's compiler.
                None if installed => Header::Skipped,
                None => Header::Missing,
            },
        })
    }

    fn installed(&mut self, header: &HeaderName, map: &mut SourceMap) -> Result<Option<FileId>> {
        let Options { whole_program, include_dirs, .. } = self.options;
        for folder in SYSTEM_FOLDERS {
            // A program's host code may use any library, and not all can be read without libc.
            if (!whole_program || include_dirs.iter().any(|named| normalized(named) == folder))
                && let Some(file) = self.load(&joined(folder, &header.path), header.span, map)?
            {
                self.files[file].installed = true;
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    fn is_deferred(&self, file: FileId) -> bool {
        let File { path, library, .. } = &self.files[file];
        let bundled = path.split_once('/').filter(|_| *library && self.defers_parts);
        bundled.is_some_and(|(_, path)| on_demand::is_part(path))
    }

    /// Looks among the user's files.
    fn search(
        &mut self,
        header: &HeaderName,
        beside: &str,
        next_folder: usize,
        map: &mut SourceMap,
    ) -> Result<Option<FileId>> {
        if ((header.quoted && !header.next) || header.path.starts_with('/'))
            && let Some(file) = self.load(beside, header.span, map)?
        {
            return Ok(Some(file));
        }
        // A toolkit on the search path must not replace the bundled device library.
        if known_headers::is_from_toolkit(&header.path) {
            return Ok(None);
        }
        let folders = self.options.include_dirs.iter().enumerate();
        for (index, folder) in folders.skip(if header.next { next_folder } else { 0 }) {
            // As in GCC, `-I` does not move a system folder forward.
            if !SYSTEM_FOLDERS.contains(&&*normalized(folder))
                && let Some(file) = self.load(&joined(folder, &header.path), header.span, map)?
            {
                self.files[file].next_folder = index + 1;
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    fn load(&mut self, path: &str, span: Span, map: &mut SourceMap) -> Result<Option<FileId>> {
        use ErrorKind::*;
        if let Some(&known) = self.by_path.get(path) {
            return Ok(known);
        }
        let found = match self.disk.read(path) {
            Ok(bytes) => Some(self.add_source(path, &bytes, map)?),
            Err(error) if matches!(error.kind(), NotFound | IsADirectory | NotADirectory) => None,
            Err(error) => return fail(span, format!("cannot read `{path}`: {error}")),
        };
        self.by_path.insert(path.into(), found);
        Ok(found)
    }
}

fn joined(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.starts_with('/') {
        return path.into();
    }
    format!("{}/{path}", folder.trim_end_matches('/'))
}

/// `path` without `.` and `..` steps, so that two routes to one file compare equal.
fn normalized(path: &str) -> String {
    let mut steps = Vec::new();
    for step in path.split('/') {
        match step {
            "" | "." => {}
            ".." if steps.last().is_some_and(|&last| last != "..") => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, steps.join("/"))
}
