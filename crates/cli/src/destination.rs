//! Output files that appear whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// No command writes these, so naming one as an output is a slip.
const SOURCE_EXTENSIONS: [&str; 7] = ["cu", "cuh", "h", "hpp", "c", "cc", "cpp"];

/// A path that has been found fit to write to.
pub(crate) struct Destination {
    given: PathBuf,
    /// With links followed, so that a link stays a link.
    resolved: PathBuf,
    existing: Option<Metadata>,
}

/// Finished contents that have not yet taken their name.
pub(crate) struct Staged<'a>(&'a Destination, Option<NamedTempFile>);

impl Destination {
    /// Checks now what could otherwise fail after a long run. `input` is never overwritten.
    pub fn new(path: &Path, input: &Path) -> Result<Self> {
        let check = || {
            let destination = Self::resolve(path)?;
            if let Some(existing) = &destination.existing {
                let is_source = |extension| path.extension().is_some_and(|own| own == extension);
                ensure!(!existing.is_dir(), "it is a folder");
                ensure!(
                    input.canonicalize().ok().as_ref() != Some(&destination.resolved),
                    "it is the input"
                );
                ensure!(!SOURCE_EXTENSIONS.into_iter().any(is_source), "it is a source file");
                ensure!(!existing.permissions().readonly(), "it is read-only");
            }
            destination.temporary()?;
            Ok(destination)
        };
        check().with_context(|| cannot_write(path))
    }

    fn resolve(path: &Path) -> Result<Self> {
        let existing = fs::metadata(path).ok();
        let resolved = match &existing {
            Some(metadata) if metadata.is_file() => path.canonicalize()?,
            Some(_) => path.into(),
            None => {
                let spelled = path.as_os_str().as_encoded_bytes();
                let name =
                    (path.file_name().filter(|name| spelled.ends_with(name.as_encoded_bytes())))
                        .context("it does not name a file")?;
                let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
                folder.unwrap_or(Path::new(".")).canonicalize()?.join(name)
            }
        };
        Ok(Self { given: path.into(), resolved, existing })
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        !self.is_stream() && self.resolved == other.resolved
    }

    /// A device or a pipe, such as `/dev/null`, is written to and never replaced.
    fn is_stream(&self) -> bool {
        self.existing.as_ref().is_some_and(|metadata| !metadata.is_file())
    }

    fn temporary(&self) -> io::Result<Option<NamedTempFile>> {
        let Some(folder) = self.resolved.parent().filter(|_| !self.is_stream()) else {
            return Ok(None);
        };
        let file = tempfile::Builder::new()
            .prefix(".cuda2wasm")
            .make_in(folder, |path| File::create_new(path))?;
        if let Some(existing) = &self.existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        Ok(Some(file))
    }

    /// Writes the contents beside the path.
    pub fn stage(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Staged<'_>> {
        let stage = || {
            let temporary = self.temporary()?;
            let mut writer = BufWriter::new(match &temporary {
                Some(temporary) => temporary.as_file().try_clone()?,
                None => File::create(&self.resolved)?,
            });
            write(&mut writer)?;
            writer.flush()?;
            anyhow::Ok(Staged(self, temporary))
        };
        stage().with_context(|| cannot_write(&self.given))
    }
}

impl Staged<'_> {
    pub fn commit(self) -> Result<()> {
        let Self(destination, Some(temporary)) = self else { return Ok(()) };
        let renamed = temporary.persist(&destination.resolved).map_err(|failure| failure.error);
        renamed.map(drop).with_context(|| cannot_write(&destination.given))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
