//! Work that runs in order while the caller goes on.
//!
//! A stream is a thread that hands each operation to the driver in turn. It waits for the device
//! only at an event or when it has nothing more to hand over, so a GPU gets its work in batches.

use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fmt, mem};

use crate::driver::Running;
use crate::{Arguments, Buffer, Device, Element, Error, Kernel, Launch, Result, Slice, cpu, lock};

/// The most launches that a stream starts before it waits for them, as each may hold memory.
const MAX_RUNNING: usize = 64;

type Work = Box<dyn FnOnce() -> Result<Running> + Send>;

enum Step {
    Work(Work),
    Record(Event),
}

/// A queue of launches, copies and fills, which run in order while the caller goes on.
///
/// Only [`Event`]s order one stream with another, or with a [`Buffer`]'s own methods. Queued work
/// keeps its buffers alive. After a failure, work is skipped until
/// [`synchronize`](Self::synchronize) has reported it. Dropping a stream waits for its work.
///
/// ```
/// # use cuda2wasm_runtime::{Device, Launch};
/// # let device = Device::wasm()?;
/// let module = device.compile("__global__ void twice(int* x) { x[threadIdx.x] *= 2; }")?;
/// let (stream, mut x) = (device.stream()?, device.allocate::<i32>(3)?);
/// stream.upload(&mut x, vec![1, 2, 3])?;
/// stream.launch(&module.kernel("twice")?, Launch::new(1, 3), (&mut x,))?;
/// assert_eq!(stream.download(&x)?.wait()?, [2, 4, 6]);
/// # Ok::<(), cuda2wasm_runtime::Error>(())
/// ```
pub struct Stream {
    device: Device,
    failure: Arc<Mutex<Option<Error>>>,
    /// Taken when the stream is dropped.
    worker: Option<(mpsc::Sender<Step>, JoinHandle<()>)>,
}

impl Stream {
    pub(crate) fn new(device: &Device) -> Result<Self> {
        let (sender, steps) = mpsc::channel();
        let failure = Arc::default();
        let worker = Worker { failure: Arc::clone(&failure), running: Vec::new() };
        let builder = thread::Builder::new().name("cuda2wasm stream".into());
        let thread = builder.spawn(move || worker.run(&steps));
        let worker = Some((sender, thread.map_err(Error::device)?));
        Ok(Self { device: device.clone(), failure, worker })
    }

    /// Queues a launch. Its shape and arguments are checked at once.
    pub fn launch<'a>(
        &self,
        kernel: &Kernel,
        launch: Launch,
        arguments: impl Arguments<'a>,
    ) -> Result<()> {
        self.device.check_owns(kernel.module().device())?;
        let arguments = arguments.into_list();
        let packed = kernel.prepare(launch, arguments.as_ref())?;
        let buffers = arguments.as_ref().iter().filter_map(|argument| argument.share());
        let (kernel, buffers) = (kernel.clone(), buffers.collect::<Vec<_>>());
        self.queue(move || Ok(kernel.start(&launch, &packed)?.keeping((kernel, buffers))));
        Ok(())
    }

    /// Queues a copy from the host that replaces every element.
    pub fn upload<T: Element>(&self, buffer: &mut Slice<T>, values: Vec<T>) -> Result<()> {
        buffer.check_len(values.len())?;
        let mut buffer = self.share(buffer)?;
        self.queue(move || buffer.start_upload(&values));
        Ok(())
    }

    /// Queues a copy to the host.
    pub fn download<T: Element>(&self, buffer: &Slice<T>) -> Result<Download<T>> {
        let (buffer, (sender, values)) = (self.share(buffer)?, mpsc::channel());
        self.queue(move || {
            // Nobody need be waiting for it.
            let _ = sender.send(buffer.download()?);
            Ok(Running::ENDED)
        });
        Ok(Download { values, done: self.record() })
    }

    /// Queues a copy between two buffers of the same length.
    pub fn copy<T: Element>(&self, to: &mut Slice<T>, from: &Slice<T>) -> Result<()> {
        to.check_len(from.len())?;
        let (mut to, from) = (self.share(to)?, self.share(from)?);
        self.queue(move || to.start_copy(&from));
        Ok(())
    }

    /// Queues setting every element to `value`.
    pub fn fill<T: Element>(&self, buffer: &mut Slice<T>, value: T) -> Result<()> {
        let mut buffer = self.share(buffer)?;
        self.queue(move || buffer.start_fill(value));
        Ok(())
    }

    /// An event that happens when all work queued so far has ended.
    pub fn record(&self) -> Event {
        let event = Event(Arc::default());
        self.send(Step::Record(event.clone()));
        event
    }

    /// Holds later work back until an event of any stream, on any device, has happened.
    pub fn wait_for(&self, event: &Event) {
        let event = event.clone();
        self.queue(move || event.wait().map(|()| Running::ENDED));
    }

    /// Waits for all work queued so far, and reports the first failure since the last call.
    pub fn synchronize(&self) -> Result<()> {
        self.record().end()?;
        lock(&self.failure).take().map_or(Ok(()), Err)
    }

    fn share<T: Element>(&self, buffer: &Slice<T>) -> Result<Buffer<T>> {
        self.device.check_owns(buffer.device())?;
        Ok(buffer.share())
    }

    fn queue(&self, work: impl FnOnce() -> Result<Running> + Send + 'static) {
        self.send(Step::Work(Box::new(work)));
    }

    fn send(&self, step: Step) {
        let sent = self.worker.as_ref().is_some_and(|(sender, _)| sender.send(step).is_ok());
        assert!(sent, "a stream's thread lives as long as the stream");
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let Some((sender, thread)) = self.worker.take() else { return };
        drop(sender);
        // The work may be waiting for this thread's view to end.
        if !cpu::is_viewing() {
            let _ = thread.join();
        }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Stream").field(&self.device).finish()
    }
}

struct Worker {
    failure: Arc<Mutex<Option<Error>>>,
    running: Vec<Running>,
}

impl Worker {
    fn run(mut self, steps: &mpsc::Receiver<Step>) {
        while let Ok(first) = steps.recv() {
            [first].into_iter().chain(steps.try_iter()).for_each(|step| self.take(step));
            self.settle();
        }
    }

    fn take(&mut self, step: Step) {
        match step {
            Step::Work(_) if self.has_failed() => {}
            Step::Work(work) => match work() {
                Ok(running) => self.running.push(running),
                // Work that started earlier may yet fail, and then comes first.
                Err(error) => {
                    self.settle();
                    lock(&self.failure).get_or_insert(error);
                }
            },
            Step::Record(event) => {
                self.settle();
                event.0.get_or_init(|| Moment { at: Instant::now(), failed: self.has_failed() });
            }
        }
        if self.running.len() == MAX_RUNNING {
            self.settle();
        }
    }

    fn settle(&mut self) {
        for running in mem::take(&mut self.running) {
            if let Err(error) = running.wait() {
                lock(&self.failure).get_or_insert(error);
            }
        }
    }

    fn has_failed(&self) -> bool {
        lock(&self.failure).is_some()
    }
}

/// A point in a [`Stream`]. A clone is the same event.
#[derive(Clone, Debug)]
pub struct Event(Arc<OnceLock<Moment>>);

#[derive(Clone, Copy, Debug)]
struct Moment {
    at: Instant,
    failed: bool,
}

impl Event {
    /// Whether the work before it has ended.
    pub fn has_happened(&self) -> bool {
        self.0.get().is_some()
    }

    /// Waits for the work before it, and gives [`Error::Skipped`] if some of that failed.
    pub fn wait(&self) -> Result<()> {
        if self.end()?.failed { Err(Error::Skipped) } else { Ok(()) }
    }

    /// Waits for both events, and gives the time from `earlier` to this one, or zero.
    pub fn since(&self, earlier: &Self) -> Result<Duration> {
        Ok(self.end()?.at.saturating_duration_since(earlier.end()?.at))
    }

    fn end(&self) -> Result<Moment> {
        if cpu::is_viewing() { Err(Error::Viewing) } else { Ok(*self.0.wait()) }
    }
}

/// Elements on their way to the host.
#[derive(Debug)]
#[must_use]
pub struct Download<T> {
    values: mpsc::Receiver<Vec<T>>,
    done: Event,
}

impl<T> Download<T> {
    /// Waits for them, and gives [`Error::Skipped`] if earlier work on their stream failed.
    pub fn wait(self) -> Result<Vec<T>> {
        self.done.wait()?;
        self.values.try_recv().map_err(|_| Error::Skipped)
    }
}
