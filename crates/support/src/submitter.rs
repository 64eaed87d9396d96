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

use crate::settings;

/// The thread sleeps after this long without work. It must outlast the start of an execution,
/// where TornadoVM clears 128 KiB for each task.
const PATIENCE: Duration = Duration::from_millis(1);
/// It is woken after this many commands with shorter gaps than that.
const BURST: u32 = 16;
const LONGEST_BACKLOG: usize = 256;
const FEWEST_CORES: usize = 4;

/// Commands of one stream that the driver has yet to be given.
pub struct Backlog<C> {
    commands: Mutex<VecDeque<C>>,
    /// Counts the command that is being issued too.
    length: AtomicUsize,
    issuer: Mutex<()>,
}

impl<C> Default for Backlog<C> {
    fn default() -> Self {
        Self { commands: Mutex::default(), length: AtomicUsize::new(0), issuer: Mutex::default() }
    }
}

/// An in-order queue or stream whose commands any thread can give to the driver.
pub trait Backlogged: Send + Sync + 'static {
    type Command;

    fn backlog(&self) -> &Backlog<Self::Command>;

    /// Nobody is there to hear of a failure, so it must stick.
    ///
    /// # Safety
    /// `command` must come from this stream's backlog.
    unsafe fn issue_deferred(&self, command: Self::Command);

    /// Returns once the driver has been given every command so far.
    fn drain_backlog(&self) {
        let backlog = self.backlog();
        while backlog.length.load(Acquire) > 0 {
            let Some(_issuer) = backlog.issuer.try_lock() else {
                thread::yield_now();
                continue;
            };
            let next = || backlog.commands.lock().pop_front();
            while let Some(command) = next() {
                // SAFETY: it has just left the backlog.
                unsafe { self.issue_deferred(command) };
                backlog.length.fetch_sub(1, Release);
            }
        }
    }
}

/// A context's submitting thread.
pub struct Submitter<S> {
    shared: Arc<Shared<S>>,
    waker: Mutex<Waker>,
    enabled: bool,
}

struct Shared<S> {
    awake: AtomicBool,
    stopped: AtomicBool,
    has_work: AtomicBool,
    streams: Mutex<Vec<Weak<S>>>,
}

#[derive(Default)]
struct Waker {
    thread: Option<JoinHandle<()>>,
    last_command: Option<Instant>,
    burst: u32,
}

impl<S: Backlogged> Submitter<S> {
    /// Unless a setting says otherwise, there is no thread for a device whose kernels would
    /// compete with it for cores.
    pub fn new(kernels_run_on_host: bool) -> Self {
        let settings = settings::get();
        let has_spare_core = !kernels_run_on_host && settings::cores() >= FEWEST_CORES;
        let shared = Shared {
            awake: false.into(),
            stopped: false.into(),
            has_work: false.into(),
            streams: Mutex::default(),
        };
        Self {
            shared: Arc::new(shared),
            waker: Mutex::default(),
            enabled: settings.fast_path && settings.submit_thread.unwrap_or(has_spare_core),
        }
    }

    /// Whether the thread would take a command at once. Asking often enough wakes it.
    pub fn is_ready(&self) -> bool {
        if self.shared.awake.load(Relaxed) {
            return true;
        }
        if self.enabled {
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
    /// Whatever `command` points to must stay valid until the command has ended.
    pub unsafe fn hand_over(&self, stream: &Arc<S>, command: S::Command) {
        let mut commands = stream.backlog().commands.lock();
        let is_first = commands.is_empty();
        let length = stream.backlog().length.fetch_add(1, AcqRel);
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
    pub fn stop(&self) {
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

impl<S: Backlogged> Shared<S> {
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
    fn serve(&self, streams: &mut Vec<Weak<S>>) -> bool {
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
