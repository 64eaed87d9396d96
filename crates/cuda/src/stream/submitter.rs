//! A thread that makes driver calls while Java prepares the next operation.
//!
//! Nothing depends on it: whoever needs a stream's backlog issued does that themselves, unless the
//! thread is at it. It runs only while operations come in quick succession, and spins meanwhile,
//! because waking it costs more than a launch.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize, fence};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use support::settings;

use super::{Command, Stream};
use crate::nvtx;

/// The thread sleeps after this long without work.
const PATIENCE: Duration = Duration::from_micros(200);
/// It is woken after this many commands with shorter gaps than that.
const BURST: u32 = 16;
const LONGEST_BACKLOG: usize = 256;

/// Commands of one stream that the driver has yet to be given.
#[derive(Default)]
pub(super) struct Backlog {
    commands: Mutex<VecDeque<Command>>,
    /// Counts the command that is being issued too.
    length: AtomicUsize,
    issuer: Mutex<()>,
}

impl Stream {
    /// Returns once the driver has been given every command so far. A failure sticks.
    pub(super) fn drain_backlog(&self) {
        while self.backlog.length.load(Acquire) > 0 {
            if !self.try_to_issue_backlog() {
                thread::yield_now();
            }
        }
    }

    /// False if another thread is at it.
    fn try_to_issue_backlog(&self) -> bool {
        let Some(_issuer) = self.backlog.issuer.try_lock() else { return false };
        let next = || self.backlog.commands.lock().pop_front();
        while let Some(command) = next() {
            // SAFETY: the stream is alive, and the caller of `hand_over` vouched for the rest.
            if let Err(error) = self.attempt(|| unsafe { command.issue(self.raw.get()) }) {
                command.spoil(&error, &self.culprit);
            }
            self.backlog.length.fetch_sub(1, Release);
        }
        true
    }
}

/// A context's submitting thread.
#[derive(Default)]
pub(crate) struct Submitter {
    shared: Arc<Shared>,
    waker: Mutex<Waker>,
}

#[derive(Default)]
struct Shared {
    awake: AtomicBool,
    stopped: AtomicBool,
    has_work: AtomicBool,
    streams: Mutex<Vec<Weak<Stream>>>,
}

#[derive(Default)]
struct Waker {
    thread: Option<JoinHandle<()>>,
    last_command: Option<Instant>,
    burst: u32,
}

impl Submitter {
    /// Whether the thread would take a command at once. Asking often enough wakes it.
    pub(super) fn is_ready(&self) -> bool {
        if self.shared.awake.load(Relaxed) {
            return true;
        }
        // A profiler must see each call on the thread whose range it belongs to.
        if settings::get().submit_thread && !nvtx::is_attached() {
            self.wake_on_burst();
        }
        false
    }

    fn wake_on_burst(&self) {
        let (mut waker, now) = (self.waker.lock(), Instant::now());
        let follows_closely = waker.last_command.replace(now).is_some_and(|at| now - at < PATIENCE);
        waker.burst = if follows_closely { waker.burst + 1 } else { 0 };
        if waker.burst < BURST || self.shared.stopped.load(Relaxed) {
            return;
        }
        waker.burst = 0;
        match &waker.thread {
            Some(running) => running.thread().unpark(),
            None => {
                let (builder, shared) = (thread::Builder::new(), self.shared.clone());
                waker.thread =
                    builder.name("tornado-submit".into()).spawn(move || shared.run()).ok();
            }
        }
    }

    /// Adds `command` to the stream's backlog.
    ///
    /// # Safety
    /// As for [`Command::issue`], apart from the context.
    pub(super) unsafe fn hand_over(&self, stream: &Arc<Stream>, command: Command) {
        let mut commands = stream.backlog.commands.lock();
        let is_first = commands.is_empty();
        let length = stream.backlog.length.fetch_add(1, AcqRel);
        commands.push_back(command);
        drop(commands);
        if is_first {
            self.shared.streams.lock().push(Arc::downgrade(stream));
            self.shared.has_work.store(true, Release);
        }
        // The thread may have just gone to sleep, and work must not sit idle until Java waits.
        fence(SeqCst);
        if length >= LONGEST_BACKLOG || !self.shared.awake.load(Relaxed) {
            stream.drain_backlog();
        }
    }

    /// Ends the thread for good. Callers issue their own commands from then on.
    pub(crate) fn stop(&self) {
        let mut waker = self.waker.lock();
        self.shared.stopped.store(true, Release);
        let running = waker.thread.take();
        drop(waker);
        if let Some(running) = running {
            running.thread().unpark();
            // The thread itself gets here if it drops the context's last stream.
            if running.thread().id() != thread::current().id() {
                let _ = running.join();
            }
        }
    }
}

impl Shared {
    fn run(&self) {
        let mut streams = Vec::new();
        while !self.stopped.load(Acquire) {
            self.awake.store(true, Relaxed);
            let mut last_work = Instant::now();
            while last_work.elapsed() < PATIENCE && !self.stopped.load(Relaxed) {
                if self.serve(&mut streams) {
                    last_work = Instant::now();
                }
                std::hint::spin_loop();
            }
            self.awake.store(false, Relaxed);
            fence(SeqCst);
            self.serve(&mut streams);
            if !self.stopped.load(Acquire) {
                thread::park();
            }
        }
    }

    /// Issues the backlogs that were handed over, if any. `streams` is spare room for their list.
    fn serve(&self, streams: &mut Vec<Weak<Stream>>) -> bool {
        if !self.has_work.load(Relaxed) {
            return false;
        }
        self.has_work.swap(false, AcqRel);
        std::mem::swap(streams, &mut self.streams.lock());
        for stream in streams.drain(..).filter_map(|stream| stream.upgrade()) {
            stream.drain_backlog();
        }
        true
    }
}
