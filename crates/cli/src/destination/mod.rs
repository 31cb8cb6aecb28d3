//! Output files that appear whole or not at all.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod system;

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::{NamedTempFile, TempPath};

use crate::console::unless_closed;

/// No command writes these, so naming one as an output is a slip.
const SOURCE_EXTENSIONS: [&str; 11] =
    ["cu", "cuh", "h", "hh", "hpp", "hxx", "inl", "c", "cc", "cpp", "cxx"];
/// The most links in a row, as on Linux.
const MAX_LINKS: usize = 40;

/// A path that has been found fit to write to.
pub(crate) struct Destination {
    given: PathBuf,
    kind: Kind,
}

enum Kind {
    /// `-`, or another name for it.
    Stdout,
    /// A device or a pipe, which is written to and never replaced.
    Stream,
    /// A file, with links followed so that they stay links, and its permissions if it exists.
    File(PathBuf, Option<Permissions>),
}

/// Finished contents that have not yet taken their name.
pub(crate) struct Staged<'a>(&'a Destination, Option<Draft<'a>>);

impl Destination {
    /// Checks now what could otherwise fail after a long run. `input` is never overwritten.
    pub fn new(path: &Path, input: &Path) -> Result<Self> {
        let kind = Kind::of(path, input).with_context(|| cannot_write(path))?;
        Ok(Self { given: path.into(), kind })
    }

    pub fn is_stdout(&self) -> bool {
        matches!(self.kind, Kind::Stdout)
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        matches!((&self.kind, &other.kind), (Kind::File(a, _), Kind::File(b, _)) if a == b)
    }

    /// Writes the contents beside the path.
    pub fn stage(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Staged<'_>> {
        system::survive_size_limit();
        let stage = || {
            let mut draft = None;
            let mut writer = BufWriter::<Box<dyn Write>>::new(match &self.kind {
                Kind::Stdout => Box::new(io::stdout()),
                Kind::Stream => Box::new(File::create(&self.given)?),
                Kind::File(path, permissions) => {
                    Box::new(draft.insert(Draft::new(path, permissions)?).file.try_clone()?)
                }
            });
            match write(&mut writer).and_then(|()| Ok(writer.flush()?)) {
                Err(error) if self.is_stdout() => unless_closed(Err(error.downcast()?))?,
                written => written?,
            }
            anyhow::Ok(Staged(self, draft))
        };
        stage().with_context(|| cannot_write(&self.given))
    }
}

impl Kind {
    fn of(path: &Path, input: &Path) -> Result<Self> {
        if path.as_os_str() == "-" {
            return Ok(Self::Stdout);
        }
        let (resolved, permissions) = match fs::metadata(path) {
            Ok(existing) if system::is_stdout(&existing) => return Ok(Self::Stdout),
            Ok(existing) if existing.is_file() => {
                let resolved = path.canonicalize()?;
                let is_source = |extension| resolved.extension().is_some_and(|it| it == extension);
                ensure!(input.canonicalize().ok().as_ref() != Some(&resolved), "it is the input");
                ensure!(!SOURCE_EXTENSIONS.into_iter().any(is_source), "it is a source file");
                ensure!(!existing.permissions().readonly(), "it is read-only");
                (resolved, Some(existing.permissions()))
            }
            Ok(existing) => {
                ensure!(!existing.is_dir(), "it is a folder");
                return Ok(Self::Stream);
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => (new_file(path)?, None),
            Err(error) => return Err(error.into()),
        };
        Draft::new(&resolved, &permissions)?;
        Ok(Self::File(resolved, permissions))
    }
}

/// Where a file that does not exist yet would be made.
fn new_file(path: &Path) -> Result<PathBuf> {
    let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    let path = std::iter::successors(Some(path.into()), follow).take(MAX_LINKS).last();
    let path = path.unwrap_or_default();
    let spelled = path.as_os_str().as_encoded_bytes();
    let name = (path.file_name().filter(|name| spelled.ends_with(name.as_encoded_bytes())))
        .context("it does not name a file")?;
    Ok(folder_of(&path).canonicalize()?.join(name))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file in the folder of the one that it is to replace.
struct Draft<'a> {
    path: &'a Path,
    file: File,
    /// It has no name where the system allows that, so that an interrupt leaves nothing behind.
    name: Option<TempPath>,
}

impl<'a> Draft<'a> {
    fn new(path: &'a Path, permissions: &Option<Permissions>) -> io::Result<Self> {
        let (file, name) = match system::unnamed_in(folder_of(path)) {
            Some(file) => (file, None),
            None => {
                let (file, name) = beside(path, |name| File::create_new(name))?.into_parts();
                (file, Some(name))
            }
        };
        permissions.clone().map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        Ok(Self { path, file, name })
    }

    fn commit(self) -> io::Result<()> {
        let name = match self.name {
            Some(name) => name,
            None => beside(self.path, |name| system::link(&self.file, name))?.into_temp_path(),
        };
        Ok(name.persist(self.path)?)
    }
}

/// Makes a file with a hidden name of its own.
fn beside<F>(
    path: &Path,
    make: impl FnMut(&Path) -> io::Result<F>,
) -> io::Result<NamedTempFile<F>> {
    tempfile::Builder::new().prefix(".cuda2wasm").make_in(folder_of(path), make)
}

impl Staged<'_> {
    pub fn commit(self) -> Result<()> {
        let Self(destination, draft) = self;
        draft.map_or(Ok(()), Draft::commit).with_context(|| cannot_write(&destination.given))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
