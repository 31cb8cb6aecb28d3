//! What can go wrong.

use std::time::Duration;
use std::{fmt, io};

#[cfg(feature = "compiler")]
use cuda2wasm_compiler::{Report, Source};
use cuda2wasm_format::wgsl::Reason;
use cuda2wasm_format::{Cause, Location, ReadError};
#[cfg(feature = "compiler")]
use cuda2wasm_ir::{Diagnostic, SourceMap, Span};

use crate::{Backend, Dim3};

/// A value, or an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. The device stays usable after each of these but [`Error::Lost`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source does not compile.
    #[cfg(feature = "compiler")]
    #[error(transparent)]
    Compile(#[from] Report),
    /// The bytes are not a module that this version can load.
    #[error(transparent)]
    Module(#[from] ReadError),
    /// A stored module was given to a back end that runs only source.
    #[error("the {0} back end needs CUDA source, and cannot load a compiled module")]
    NeedsSource(Backend),
    /// A module without WGSL was given to the `webgpu` back end.
    #[error("this module was compiled without shaders, so it runs only on the wasm back end")]
    NoShaders,
    /// This machine, or this build, lacks a back end.
    #[error("the {backend} back end is unavailable: {reason}")]
    Unavailable {
        /// The one that was asked for.
        backend: Backend,
        /// What is missing.
        reason: String,
    },
    /// The kernel does something that WebGPU cannot.
    #[error(transparent)]
    Refused(#[from] Box<Refusal>),
    /// No kernel or variable has this name, or several have.
    #[error("{0}")]
    Name(String),
    /// The grid, block or shared memory is past a limit.
    #[error("cannot launch `{kernel}`: {problem}")]
    Launch {
        /// The kernel's name.
        kernel: String,
        /// What is past which limit.
        problem: String,
    },
    /// The arguments do not fit the kernel's parameters.
    #[error("wrong arguments for `{kernel}`: {problem}")]
    Arguments {
        /// The kernel's name.
        kernel: String,
        /// Which argument, and why.
        problem: String,
    },
    /// An operator was given shapes that do not fit it, or each other.
    #[error("{0}")]
    Shape(String),
    /// The two sides of a copy differ in size.
    #[error("cannot copy {from} bytes to a place of {to} bytes")]
    Size {
        /// Bytes in the source.
        from: usize,
        /// Bytes in the destination.
        to: usize,
    },
    /// A slice reaches outside its buffer.
    #[error("elements {start}..{end} are not in a buffer of {len}")]
    Range {
        /// The first element.
        start: usize,
        /// The element after the last.
        end: usize,
        /// The buffer's length.
        len: usize,
    },
    /// A buffer or kernel of one device was given to another.
    #[error("a buffer or kernel belongs to another device")]
    OtherDevice,
    /// A buffer would be larger than the device allows.
    #[error(
        "a buffer of {requested} bytes is past this device's limit of {limit}: use the wasm back end"
    )]
    BufferLimit {
        /// Bytes asked for.
        requested: u64,
        /// The most bytes in one buffer.
        limit: u64,
    },
    /// An allocation does not fit.
    #[error(
        "out of device memory: {requested} bytes were asked for, and {in_use} of {limit} are in use"
    )]
    OutOfMemory {
        /// Bytes asked for.
        requested: u64,
        /// Bytes in other allocations.
        in_use: u64,
        /// The device's limit.
        limit: u64,
    },
    /// The heap's size was set too late.
    #[error("the heap's size cannot change once a kernel that uses it has been launched")]
    HeapInUse,
    /// A launch or a wait was asked for inside [`read`](crate::Slice::read) or
    /// [`write`](crate::Slice::write) on the same device, where it would wait for ever.
    #[error(
        "cannot launch or wait for a kernel while this thread is viewing a buffer of its device"
    )]
    Viewing,
    /// A kernel stopped before its end.
    #[error(transparent)]
    Fault(#[from] Box<Fault>),
    /// A device that checks found races or memory errors in a launch.
    #[cfg(feature = "compiler")]
    #[error(transparent)]
    Findings(Box<cuda2wasm_checker::Report>),
    /// A kernel ran to its end, but what it printed could not be written.
    #[error("cannot write the kernel's output: {0}")]
    Output(io::Error),
    /// Work on a stream was left undone, as [`synchronize`](crate::Stream::synchronize) explains.
    #[error("earlier work on the stream failed")]
    Skipped,
    /// A GPU was reset or removed, or a kernel faulted on `cuda`. Its buffers are gone.
    #[error("the device was lost: {0}")]
    Lost(String),
    /// The engine or the operating system refused something.
    #[error("the device failed: {0}")]
    Device(String),
}

impl Error {
    pub(crate) fn device(cause: impl fmt::Display) -> Self {
        Self::Device(format!("{cause:#}"))
    }
}

/// Why WebGPU cannot run a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The kernel's name.
    pub kernel: String,
    /// What it does.
    pub reason: Reason,
    /// Where it does that.
    pub place: Option<Place>,
}

impl Refusal {
    /// The refusal as a diagnostic that shows its line, given the source that was compiled.
    #[cfg(feature = "compiler")]
    pub fn report(&self, source: Source) -> Option<Report> {
        self.place.as_ref()?.report(source, self.summary())
    }

    fn summary(&self) -> String {
        format!("{}: run `{}` on the wasm back end", self.reason, self.kernel)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.place.iter().try_for_each(|place| write!(f, "{place}: "))?;
        f.write_str(&self.summary())
    }
}

impl std::error::Error for Refusal {}

/// Why and where a kernel stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The kernel's name.
    pub kernel: String,
    /// What happened. [`Cause::Stopped`] is a time-out.
    pub cause: Cause,
    /// The source line that it happened on, or else the kernel's.
    pub place: Option<Place>,
    /// `blockIdx`.
    pub block: Dim3,
    /// How many blocks, from that one on along `x`, ran as one. It happened in one of them.
    pub blocks: u32,
    /// `threadIdx`, on a back end that runs one thread at a time.
    pub thread: Option<Dim3>,
    /// The launch's time limit.
    pub timeout: Option<Duration>,
}

impl Fault {
    /// The fault as a diagnostic that shows its line, given the source that was compiled.
    #[cfg(feature = "compiler")]
    pub fn report(&self, source: Source) -> Option<Report> {
        self.place.as_ref()?.report(source, self.summary())
    }

    fn summary(&self) -> String {
        let what = match (&self.cause, self.timeout) {
            (Cause::Stopped, Some(limit)) => format!("timed out after {limit:?}"),
            (Cause::Stopped, None) => "overwrote its launch record and stopped".into(),
            (cause, _) => cause.to_string(),
        };
        let thread = self.thread.map(|thread| format!(", thread {thread}")).unwrap_or_default();
        let others = match self.blocks {
            0 | 1 => String::new(),
            blocks => format!(" or one of the next {}", blocks - 1),
        };
        format!("kernel `{}` {what} in block {}{others}{thread}", self.kernel, self.block)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.place.iter().try_for_each(|place| write!(f, "{place}: "))?;
        f.write_str(&self.summary())
    }
}

impl std::error::Error for Fault {}

/// A place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file's path when it was compiled.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in characters.
    pub column: u32,
}

impl Place {
    pub(crate) fn of(Location { file, line, column }: Location, files: &[String]) -> Option<Self> {
        let file = files.get(file as usize).filter(|_| line > 0)?.clone();
        Some(Self { file, line, column })
    }

    #[cfg(feature = "compiler")]
    fn report(&self, source: Source, message: String) -> Option<Report> {
        let Place { file, line, column } = self;
        let bytes =
            if file == source.name { source.text.into() } else { source.files.read(file).ok()? };
        let mut sources = SourceMap::default();
        let (line_start, text) = sources.add_for_line(file, &bytes, *line)?;
        let (within, _) = text.char_indices().nth(column.checked_sub(1)? as usize)?;
        let start = line_start + within as u32;
        let span = Span { start, end: start, ..Span::default() };
        Some(Report::new(vec![Diagnostic::error(span, message)], sources.into()))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}
