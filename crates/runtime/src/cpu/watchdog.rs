//! A thread that acts when a launch has run for too long.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Error, Result, lock};

/// Watches one launch at a time. Its thread starts with the first alarm.
#[derive(Default)]
pub(crate) struct Watchdog(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    alarm: Option<(Instant, Box<dyn FnOnce() + Send>)>,
    /// When the thread wakes by itself. A later alarm need not wake it, which saves a system call.
    wakes_at: Option<Instant>,
    started: bool,
    closed: bool,
}

/// Once this is dropped, the action has ended or will never start.
pub(crate) struct Armed<'a>(&'a Shared);

impl Watchdog {
    /// Runs `action` after `timeout`, unless the result is dropped first.
    pub fn arm(
        &self,
        timeout: Duration,
        action: impl FnOnce() + Send + 'static,
    ) -> Result<Armed<'_>> {
        let mut state = lock(&self.0.state);
        if !state.started {
            let (shared, builder) = (self.0.clone(), thread::Builder::new());
            builder
                .name("cuda2wasm-watchdog".into())
                .spawn(move || shared.watch())
                .map_err(Error::device)?;
            state.started = true;
        }
        if let Some(deadline) = Instant::now().checked_add(timeout) {
            state.alarm = Some((deadline, Box::new(action)));
            if state.wakes_at.is_none_or(|wakes_at| wakes_at > deadline) {
                state.wakes_at = Some(deadline);
                self.0.changed.notify_one();
            }
        }
        Ok(Armed(&self.0))
    }
}

impl Shared {
    fn watch(&self) {
        let mut state = lock(&self.state);
        while !state.closed {
            let now = Instant::now();
            if let Some((_, action)) = state.alarm.take_if(|(deadline, _)| *deadline <= now) {
                action();
            }
            // Keeping the time of an alarm that is gone lets the next ones go without a call.
            let promised = state.wakes_at.filter(|&time| time > now);
            state.wakes_at = state.alarm.as_ref().map(|&(deadline, _)| deadline).or(promised);
            let sleep = state.wakes_at.map_or(Duration::MAX, |deadline| deadline - now);
            state =
                self.changed.wait_timeout(state, sleep).unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

impl Drop for Armed<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).alarm = None;
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        lock(&self.0.state).closed = true;
        self.0.changed.notify_one();
    }
}
