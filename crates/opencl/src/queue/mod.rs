//! Command queues.
//!
//! A queue counts its commands, and knows how many have been flushed and how many are complete.
//! That lets an event be a number, and lets a flush or a wait with nothing to do be skipped.

mod command;
mod deferred;
mod lanes;
mod promises;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use observe::Track;
use opencl3::command_queue::{
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_PROPERTIES,
};
use parking_lot::Mutex;
use support::failure::Sticky;
use support::submitter::{Backlog, Backlogged};
use support::{Error, Result, settings};

pub use self::command::Order;
pub(crate) use self::command::{Borrows, Command, Fence, Snapshot};
use self::deferred::Deferred;
pub(crate) use self::deferred::Step;
use self::lanes::Lanes;
pub(crate) use self::lanes::{Target, create_driver_queue};
pub(crate) use self::promises::{Promises, Purpose, Uses};
use crate::api::{Info, query};
use crate::context::Member;
use crate::event::DriverEvent;
use crate::status::check;
use crate::{Context, Device};

pub struct Queue {
    /// Held while a command is handed to the driver, so that counting follows its order. It is
    /// never held while waiting.
    state: Mutex<State>,
    /// Commands up to this place are known to be complete.
    completed: AtomicU64,
    /// Commands up to this place are complete as far as the caller has been told.
    promised: AtomicU64,
    failure: Sticky,
    backlog: Backlog<Deferred>,
    /// A command that was counted but never reached the driver. Nothing from then on completes.
    backlog_failure: Sticky,
    pub(crate) has_launched: AtomicBool,
    properties: u64,
    /// Whether commands may take shortcuts, all of which rely on their running in order.
    fast: bool,
    /// Present while a trace or a summary is being made. Every command is then timed.
    track: Option<Arc<Track>>,
    is_devices_first: bool,
    member: usize,
    context: Arc<Context>,
}

struct State {
    lanes: Lanes,
    submitted: u64,
    flushed: u64,
    /// The place of the last command that reads or writes the caller's memory.
    uses_caller_memory: u64,
    /// The place of the last command that writes it, or waits for another queue's that might.
    writes_caller_memory: u64,
    /// Copies of uploaded bytes, each kept until the command at its place is complete.
    snapshots: VecDeque<(u64, Snapshot)>,
    snapshot_bytes: usize,
    /// The latest marker that was needed, and the place that it covers.
    checkpoint: Option<(u64, Arc<DriverEvent>)>,
}

impl Queue {
    pub fn new(context: &Arc<Context>, device: &'static Device, properties: u64) -> Result<Self> {
        let member = context.position(device)?;
        let in_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0;
        let fast = settings::get().fast_path && in_order;
        let track = device.observed().map(|device| Track::new(device, "queue"));
        let lanes = match track {
            Some(_) => Lanes::new(context, device, properties | CL_QUEUE_PROFILING_ENABLE, false)?,
            None => Lanes::new(context, device, properties, fast)?,
        };
        let state = State {
            lanes,
            submitted: 0,
            flushed: 0,
            uses_caller_memory: 0,
            writes_caller_memory: 0,
            snapshots: VecDeque::new(),
            snapshot_bytes: 0,
            checkpoint: None,
        };
        Ok(Self {
            state: Mutex::new(state),
            completed: AtomicU64::new(0),
            promised: AtomicU64::new(0),
            failure: Sticky::default(),
            backlog: Backlog::default(),
            backlog_failure: Sticky::default(),
            has_launched: AtomicBool::new(false),
            properties,
            fast,
            track,
            is_devices_first: !context.members[member].has_had_queue.swap(true, Ordering::Relaxed),
            member,
            context: context.clone(),
        })
    }

    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// Whether its context had made no queue for its device before.
    pub fn is_devices_first(&self) -> bool {
        self.is_devices_first
    }

    pub(crate) fn member(&self) -> &Member {
        &self.context.members[self.member]
    }

    pub(crate) fn device(&self) -> &'static Device {
        self.member().device
    }

    pub fn info(&self, parameter: u32) -> Result<Info> {
        if parameter == CL_QUEUE_PROPERTIES {
            return Ok(self.properties.to_ne_bytes().into());
        }
        let (get, queue) =
            (self.context.api.clGetCommandQueueInfo()?, self.state.lock().lanes.current());
        // SAFETY: `self` keeps its lanes alive, and `query` passes matching room.
        query("clGetCommandQueueInfo", parameter, |room, value, size| unsafe {
            get(queue, parameter, room, value, size)
        })
    }

    /// Ends the queue's use: all later commands repeat its first failure.
    pub fn fail(&self, error: &Error) {
        self.record_failure(error);
        // The caller can no longer wait for earlier work, yet may free its memory or turn to another
        // queue. An error here would only hide the first.
        let place = self.state.lock().submitted;
        let _ = self.wait_for(place);
    }

    fn record_failure(&self, error: &Error) {
        self.context.latest_failure.record(self.failure.record(error));
    }

    /// Fails if an execution that ends on this queue can only be the remains of a failed one.
    /// TornadoVM resumes behind the step that threw, so on a new queue nothing may be left that
    /// could fail. A whole execution always launches something.
    pub fn check_execution_was_whole(&self) -> Result<()> {
        // Java also flushes while it waits for a transfer that it has asked for by itself.
        if self.has_launched.load(Ordering::Relaxed)
            || self.state.lock().uses_caller_memory > self.completed()
        {
            return Ok(());
        }
        self.context.latest_failure.check_idle_execution()
    }

    pub fn flush(&self) -> Result<()> {
        self.failure.check()?;
        self.flush_driver().inspect_err(|error| self.fail(error))
    }

    pub fn finish(&self) -> Result<()> {
        self.failure.check()?;
        self.drain()
    }

    /// Waits for all work, as the queue's last use. Its events stay valid.
    pub fn close(&self) {
        if let Err(error) = self.drain() {
            log::warn!("while releasing a queue: {error}");
        }
    }

    pub(crate) fn flush_driver(&self) -> Result<()> {
        let (queue, submitted) = {
            let state = self.state.lock();
            if self.fast && state.flushed.max(self.completed()) >= state.submitted {
                return Ok(());
            }
            (state.lanes.current(), state.submitted)
        };
        self.settle()?;
        // SAFETY: `self` keeps its lanes alive.
        check(unsafe { self.context.api.clFlush()?(queue) }, "clFlush")?;
        let mut state = self.state.lock();
        state.flushed = state.flushed.max(submitted);
        Ok(())
    }

    /// Waits for everything enqueued so far, also on a queue that has failed.
    fn drain(&self) -> Result<()> {
        let (queue, submitted) = {
            let state = self.state.lock();
            (state.lanes.current(), state.submitted)
        };
        if self.fast && self.completed() >= submitted {
            return Ok(());
        }
        let settled = self.settle();
        // SAFETY: `self` keeps its lanes alive.
        let finished = check(unsafe { self.context.api.clFinish()?(queue) }, "clFinish");
        if let Err(error) = &finished {
            self.spoil_pending_uploads(error);
        }
        if let Err(error) = settled.and(finished) {
            let error = self.context.with_memory_figures(error);
            self.record_failure(&error);
            return Err(error);
        }
        self.advance_to(submitted);
        Ok(())
    }

    /// Their callers were told that they had succeeded. Each is marked once, so that a later
    /// upload can put it right.
    fn spoil_pending_uploads(&self, cause: &Error) {
        let take = |(_, it): &mut (u64, Snapshot)| {
            (std::mem::take(&mut it.buffer), it.offset..it.offset + it.bytes.len())
        };
        let pending: Vec<_> = self.state.lock().snapshots.iter_mut().map(take).collect();
        for (buffer, bytes) in pending {
            if let Some(buffer) = buffer.upgrade() {
                buffer.note_failed_write(&bytes, cause);
            }
        }
    }

    pub(crate) fn wait_for(&self, place: u64) -> Result<()> {
        if self.completed() >= place { Ok(()) } else { self.drain() }
    }

    /// Notes that the command at `place` is complete, which in order covers all before it.
    pub(crate) fn note_complete(&self, place: u64) {
        if self.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0 {
            self.advance_to(place);
        }
    }

    fn completed(&self) -> u64 {
        self.completed.load(Ordering::Acquire)
    }

    fn advance_to(&self, place: u64) {
        self.completed.fetch_max(place, Ordering::AcqRel);
        let mut state = self.state.lock();
        while state.snapshots.front().is_some_and(|(used_at, _)| *used_at <= place) {
            state.snapshot_bytes -= state.snapshots.pop_front().map_or(0, |(_, it)| it.bytes.len());
        }
    }

    /// A driver's event that covers `place`, or none if that is complete.
    pub(crate) fn checkpoint(&self, place: u64) -> Result<Option<Arc<DriverEvent>>> {
        if self.completed() >= place {
            return Ok(None);
        }
        let mut state = self.state.lock();
        if state.checkpoint.as_ref().is_none_or(|(covered, _)| *covered < place) {
            self.settle()?;
            let marker = state.lanes.marker(&self.context)?;
            state.submitted += 1;
            state.checkpoint = Some((state.submitted, marker));
        }
        Ok(state.checkpoint.as_ref().map(|(_, marker)| marker.clone()))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.drain_backlog();
        if !self.state.get_mut().snapshots.is_empty() && self.drain().is_err() {
            // There is no telling whether the driver is still reading them.
            std::mem::forget(std::mem::take(&mut self.state.get_mut().snapshots));
        }
    }
}
