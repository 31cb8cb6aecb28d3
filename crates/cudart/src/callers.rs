//! Finds the line of the program that has made a call, by its debug information.

use std::collections::HashMap;
use std::ffi::c_void;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::sync::Mutex;
use std::{env, fs, mem, ptr};

use cuda2wasm_checker::Location;

use crate::lock;

/// How far out of a call it looks. Most of these frames are this crate's.
const MAX_FRAMES: usize = 48;

pub(crate) struct Callers {
    /// Open, since its path may be gone.
    program: fs::File,
    /// Where it is loaded.
    base: usize,
    /// By the offsets of the program's calls.
    known: Mutex<HashMap<Vec<usize>, Option<Location>>>,
}

impl Callers {
    pub fn new(program: fs::File, inside: usize) -> Self {
        Self { program, base: base_of(inside), known: Mutex::default() }
    }

    /// The innermost line of the user's own files that this thread is in.
    pub fn innermost(&self) -> Option<Location> {
        let mut frames = [ptr::null_mut::<c_void>(); MAX_FRAMES];
        // SAFETY: the pointer and length are an array's.
        let count = unsafe { libc::backtrace(frames.as_mut_ptr(), MAX_FRAMES as i32) };
        let returns = frames[..count as usize].iter().map(|frame| frame.addr());
        // A call is just before the address that it returns to.
        let calls = returns.filter(|&it| base_of(it) == self.base).map(|it| it - 1 - self.base);
        lock(&self.known).entry(calls.collect()).or_insert_with_key(|it| self.resolve(it)).clone()
    }

    /// `addr2line` comes with the assembler, which built the program.
    fn resolve(&self, calls: &[usize]) -> Option<Location> {
        let program = format!("/proc/{}/fd/{}", process::id(), self.program.as_raw_fd());
        let mut command = Command::new("addr2line");
        command.args(["-i", "-e", &program]).args(calls.iter().map(|call| format!("{call:#x}")));
        let output = command.stdin(Stdio::null()).output().ok()?;
        let here = env::current_dir().unwrap_or_default();
        String::from_utf8_lossy(&output.stdout).lines().find_map(|place| {
            let (path, line) = place.rsplit_once(':')?;
            let (path, line) = (Path::new(path), line.split(' ').next()?.parse().ok()?);
            // The bundled headers were there only for the build.
            let is_users = path.exists() && !path.starts_with("/usr/include");
            let file = path.strip_prefix(&here).unwrap_or(path).display().to_string();
            is_users.then_some(Location { file, line, column: 0 })
        })
    }
}

/// Where the shared object that holds `address` is loaded, or zero.
fn base_of(address: usize) -> usize {
    // SAFETY: zeros are a valid `Dl_info`, and `dladdr` only compares the address.
    unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        libc::dladdr(ptr::without_provenance(address), &raw mut info);
        info.dli_fbase.addr()
    }
}
