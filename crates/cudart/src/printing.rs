//! What kernels print. As on a GPU, it joins the host's output when the host next waits for them.

use std::io::{self, Write};
use std::sync::Mutex;

use cuda2wasm_runtime::Output;

use crate::lock;

/// More than this is written at once, where a GPU would lose it.
const MAX_HELD: usize = 1 << 20;

static HELD: Mutex<Vec<u8>> = Mutex::new(Vec::new());

unsafe extern "C" {
    static stdout: *mut libc::FILE;
}

pub(crate) fn output() -> Output {
    Output::to(Holder)
}

/// Writes what is held to C's standard output, which keeps it in order with the host's own text.
pub(crate) extern "C" fn release() {
    let mut held = lock(&HELD);
    if !held.is_empty() {
        // SAFETY: the pointer and length are a slice's, and C locks the stream.
        unsafe { libc::fwrite(held.as_ptr().cast(), 1, held.len(), stdout) };
        held.clear();
    }
}

/// Tells the user what an error code cannot.
pub(crate) fn complain(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "cuda2wasm: {message}");
}

struct Holder;

impl Write for Holder {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        if lock(&HELD).len() > MAX_HELD {
            release();
        }
        lock(&HELD).write(text)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
