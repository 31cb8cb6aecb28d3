//! What Linux offers against losing or littering files.

use std::ffi::{CString, c_int};
use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

/// A file that vanishes with the process, however that ends, unless it is [`link`]ed. Some file
/// systems have no such files.
pub(super) fn unnamed_in(folder: &Path) -> Option<File> {
    let file = File::options().write(true).custom_flags(libc::O_TMPFILE).open(folder).ok()?;
    fs::exists(descriptor_path(&file)).ok()?.then_some(file)
}

/// Gives a name to what [`unnamed_in`] made.
pub(super) fn link(file: &File, path: &Path) -> io::Result<()> {
    let (from, to) =
        (CString::new(descriptor_path(file))?, CString::new(path.as_os_str().as_bytes())?);
    let (here, follow) = (libc::AT_FDCWD, libc::AT_SYMLINK_FOLLOW);
    // SAFETY: both paths are C strings.
    match unsafe { libc::linkat(here, from.as_ptr(), here, to.as_ptr(), follow) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn descriptor_path(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

/// Whether standard output goes to this file or pipe.
pub(super) fn is_stdout(file: &Metadata) -> bool {
    let stdout = io::stdout().as_fd().try_clone_to_owned().and_then(|it| File::from(it).metadata());
    let is_same = stdout.is_ok_and(|it| (it.dev(), it.ino()) == (file.dev(), file.ino()));
    is_same && !file.file_type().is_char_device()
}

/// Makes a write past `ulimit -f` an error, where it would end the process.
pub(super) fn survive_size_limit() {
    extern "C" fn carry_on(_: c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(libc::SIGXFSZ, carry_on as *const () as libc::sighandler_t) };
}
