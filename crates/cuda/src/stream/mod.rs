//! Streams: the order of work, its progress, and failures that stick.
//!
//! Work is numbered as it is queued, and a stream remembers how far it is known to have got. So
//! most waits need no driver call, and most events no driver event.

mod capture;
mod command;
mod launch;
mod progress;
mod staged;
mod ticket;
mod timeline;
mod transfer;

use std::ffi::CStr;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use cudarc::driver::sys::{CUstream_flags, CUstream_st};
use observe::Work;
use parking_lot::{Mutex, RwLock};
use support::failure::{Culprit, Sticky};
use support::submitter::{Backlog, Backlogged};
use support::{Result, settings};

use self::capture::Capture;
use self::command::Command;
pub use self::launch::Shape;
use self::progress::Progress;
pub use self::ticket::{Span, Ticket};
pub(crate) use self::timeline::Clock;
use self::timeline::Timeline;
pub use self::transfer::{Completion, Transfer};
use crate::api::{Raw, call, log_failed_release};
use crate::event::Event;
use crate::{Context, nvtx};

static STREAMS: Mutex<Vec<Weak<Stream>>> = Mutex::new(Vec::new());

pub struct Stream {
    raw: Raw<CUstream_st>,
    context: Arc<Context>,
    progress: Progress,
    backlog: Backlog<Command>,
    failure: Sticky,
    /// Buffers that this stream's failures spoiled stay unusable for as long as it lives.
    culprit: Culprit,
    /// Read-locked while we wait for the stream, since a capture must not begin under a wait.
    capture: RwLock<Option<Arc<Capture>>>,
    /// Other streams wait for this one, so each operation gets an event to wait for exactly.
    is_awaited: AtomicBool,
    /// It has copied another context's memory.
    reaches_other_contexts: AtomicBool,
    timeline: Option<Timeline>,
}

/// One of Java's operations while it is being queued.
struct Operation<'a> {
    stream: &'a Arc<Stream>,
    capture: Option<Arc<Capture>>,
    /// An event will follow it, so nothing is gained by leaving its commands to another thread.
    gets_event: bool,
}

/// What an operation needs besides its place in the stream.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Marks {
    None,
    EventAfter,
    Times,
}

impl Marks {
    fn new(timed: bool) -> Self {
        if timed || !settings::get().fast_path { Self::Times } else { Self::None }
    }
}

impl Stream {
    pub fn new(context: &Arc<Context>) -> Result<Arc<Self>> {
        let flags = CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        let (mut lowest, mut highest) = (0, 0);
        // SAFETY: the outputs are valid.
        let raw = context.run(|| unsafe {
            call!(cuCtxGetStreamPriorityRange(&mut lowest, &mut highest))?;
            Raw::from_driver(|out| call!(cuStreamCreateWithPriority(out, flags, highest)))
        })?;
        let mut stream = Self {
            raw,
            context: context.clone(),
            progress: Progress::default(),
            backlog: Backlog::default(),
            failure: Sticky::default(),
            culprit: Culprit::default(),
            capture: RwLock::default(),
            is_awaited: AtomicBool::new(false),
            reaches_other_contexts: AtomicBool::new(false),
            timeline: None,
        };
        stream.timeline = Timeline::of_new(&stream)?;
        let stream = Arc::new(stream);
        let mut streams = STREAMS.lock();
        streams.retain(|known| known.strong_count() > 0);
        streams.push(Arc::downgrade(&stream));
        Ok(stream)
    }

    /// Names the stream for a profiler.
    pub fn set_name(&self, name: &CStr) {
        nvtx::name_stream(self.raw.get(), name);
        self.timeline.iter().for_each(|it| it.track.label(&name.to_string_lossy()));
    }

    /// An operation that does nothing, for the sake of its events.
    pub fn marker(self: &Arc<Self>, timed: bool) -> Result<Span> {
        self.attempt(|| self.mark(Marks::new(timed)))
    }

    /// Waits for all work so far, and fails if any of it failed.
    pub fn finish(&self) -> Result<()> {
        let waited = self.wait_for_queued();
        self.attempt(|| waited)
    }

    /// Ends the stream's work, even after a failure, so that dropping it has nothing to wait for.
    pub fn close(&self) {
        self.abandon_capture();
        log_failed_release(self.wait_for_queued());
    }

    /// Runs `work` unless the stream has failed, and makes its own failure stick.
    fn attempt<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.idle_on_failure(self.attempt_without_waiting(work))
    }

    /// Nobody can wait for a failed stream. Yet Java may free its host memory once it has the
    /// error, and read what earlier work wrote from another stream.
    fn idle_on_failure<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.inspect_err(|_| drop(self.wait_for_queued()))
    }

    /// For whoever is issuing the backlog, which a wait would need issued first.
    fn attempt_without_waiting<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.failure.check()?;
        self.context.run(work).inspect_err(|error| {
            self.failure.record(error);
        })
    }

    /// Queues only the events that `marks` asks for.
    fn mark(self: &Arc<Self>, marks: Marks) -> Result<Span> {
        self.between(marks, |_| Ok(()))
    }

    /// Queues `work` by running `body`, between the events that `marks` asks for.
    fn operate(
        self: &Arc<Self>,
        work: Work<&str>,
        marks: Marks,
        body: impl FnOnce(&Operation<'_>) -> Result<()>,
    ) -> Result<Span> {
        self.between(marks, |it| self.observe(work, it.capture.is_some(), || body(it)))
    }

    fn between(
        self: &Arc<Self>,
        marks: Marks,
        body: impl FnOnce(&Operation<'_>) -> Result<()>,
    ) -> Result<Span> {
        let capture = self.capture.read().clone();
        let gets_event = marks != Marks::None || capture.is_some() || self.is_awaited.load(Relaxed);
        let operation = Operation { stream: self, capture, gets_event };
        let timed = marks == Marks::Times && operation.capture.is_none();

        let before = if timed { Some(self.ticket_with_event(true)?) } else { None };
        body(&operation)?;
        let after = Arc::new(match &operation.capture {
            Some(capture) => capture.ticket(self)?,
            None if gets_event => self.ticket_with_event(timed)?,
            None => self.ticket(),
        });
        Ok(Span { before: before.map_or_else(|| after.clone(), Arc::new), after })
    }

    /// A driver event after all work so far.
    fn record(&self, timed: bool) -> Result<Event> {
        self.drain_backlog();
        // SAFETY: `self` keeps the stream alive.
        unsafe { Event::record(&self.context, self.raw.get(), timed) }
    }

    fn wait_for_queued(&self) -> Result<()> {
        let queued = self.progress.queued();
        if self.progress.has_reached(queued) && settings::get().fast_path {
            return Ok(());
        }
        let capture = self.capture.read();
        // A capture begins on an idle stream, and runs nothing.
        if capture.is_none() {
            self.drain_backlog();
            // SAFETY: `self` keeps the stream alive.
            unsafe { self.context.wait_for(self.raw.get())? };
            self.progress.reach(queued);
        }
        Ok(())
    }
}

impl Operation<'_> {
    /// Gives `command` to the driver now, after any that wait in the backlog.
    ///
    /// # Safety
    /// The host memory of a copy must stay valid until the copy has ended.
    unsafe fn issue(&self, command: &Command) -> Result<()> {
        self.stream.drain_backlog();
        self.stream.failure.check()?;
        // Preparing the command may have worked in another context.
        // SAFETY: the stream is alive and its context current; the caller vouches for the memory.
        self.stream.context.run(|| unsafe { command.issue(self.stream.raw.get()) })?;
        self.count();
        Ok(())
    }

    /// Like [`Self::issue`], but may leave `command` to the submitting thread. For commands that
    /// neither block nor can be refused for their arguments.
    ///
    /// # Safety
    /// The host memory of a copy must stay valid until the copy has ended.
    unsafe fn issue_soon(&self, command: Command) -> Result<()> {
        let submitter = &self.stream.context.submitter;
        // A profiler must see each call on the thread whose range it belongs to.
        if self.gets_event
            || self.stream.timeline.is_some()
            || nvtx::is_attached()
            || !submitter.is_ready()
        {
            // SAFETY: passed on to the caller.
            return unsafe { self.issue(&command) };
        }
        // SAFETY: passed on to the caller.
        unsafe { submitter.hand_over(self.stream, command) };
        self.count();
        Ok(())
    }

    /// Numbers what was just queued. Captured work does not run, so it does not count.
    fn count(&self) {
        if self.capture.is_none() {
            self.stream.progress.count();
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.close();
        // SAFETY: we own the stream.
        self.context.release(|| unsafe { call!(cuStreamDestroy_v2(self.raw.get())) });
    }
}

fn all_streams() -> Vec<Arc<Stream>> {
    STREAMS.lock().iter().filter_map(Weak::upgrade).collect()
}

/// Waits for the work that might use something of `context`, or of any context. Java releases
/// things without waiting, and the driver cannot wait for commands that it has yet to be given.
pub(crate) fn settle(context: Option<&Context>) {
    for stream in all_streams() {
        let is_own = context.is_none_or(|context| ptr::eq(context, &*stream.context));
        if (is_own || stream.reaches_other_contexts.load(Relaxed))
            && let Err(error) = stream.wait_for_queued()
        {
            stream.failure.record(&error);
        }
    }
}

/// The kernels of `context` that are not known to have ended.
pub(crate) fn kernels_in_flight(context: &Context) -> Vec<Arc<str>> {
    let mut names = Vec::new();
    for stream in all_streams().iter().filter(|stream| ptr::eq(context, &*stream.context)) {
        names.extend(stream.progress.kernels());
    }
    names.sort();
    names.dedup();
    names
}
