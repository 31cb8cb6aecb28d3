//! Where kernels print.

use std::io::{self, BufWriter, Write};
use std::sync::{Arc, Mutex};
use std::{fmt, mem};

use crate::{Error, Result, lock};

/// Where `printf` goes. A clone is the same destination.
#[derive(Clone)]
pub struct Output(Arc<Mutex<Sink>>);

enum Sink {
    Capture(Vec<u8>),
    Writer(BufWriter<Box<dyn Write + Send>>),
}

impl Output {
    /// Writes to standard output.
    pub fn stdout() -> Self {
        Self::to(io::stdout())
    }

    /// Writes to `writer`, and flushes it at the end of each launch that printed.
    pub fn to(writer: impl Write + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(Sink::Writer(BufWriter::new(Box::new(writer))))))
    }

    /// Keeps the text for [`take`](Self::take).
    pub fn capture() -> Self {
        Self(Arc::new(Mutex::new(Sink::Capture(Vec::new()))))
    }

    /// What was captured since the last call.
    pub fn take(&self) -> Vec<u8> {
        match &mut *lock(&self.0) {
            Sink::Capture(text) => mem::take(text),
            Sink::Writer(_) => Vec::new(),
        }
    }

    fn with_writer(&self, act: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match &mut *lock(&self.0) {
            Sink::Capture(text) => act(text),
            Sink::Writer(writer) => act(writer),
        }
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Output")
    }
}

/// One launch's use of an output. After an error the kernel runs on, and its text is dropped.
pub(crate) struct Transcript {
    output: Output,
    /// How the writing has gone, once there is any.
    written: Option<io::Result<()>>,
}

impl Transcript {
    pub fn new(output: &Output) -> Self {
        Self { output: output.clone(), written: None }
    }

    pub fn write(&mut self, text: &[u8]) {
        if !matches!(self.written, Some(Err(_))) {
            self.written = Some(self.output.with_writer(|writer| writer.write_all(text)));
        }
    }

    pub fn finish(self) -> Result<()> {
        let Some(written) = self.written else { return Ok(()) };
        written
            .and_then(|()| self.output.with_writer(|writer| writer.flush()))
            .map_err(Error::Output)
    }
}
