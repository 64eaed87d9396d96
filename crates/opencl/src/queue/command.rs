//! One operation on a queue, made of any number of the driver's commands, with one event.

use std::ptr;
use std::sync::{Arc, Weak};

use observe::{Nanos, Work};
use opencl3::event::{CL_COMMAND_BARRIER, CL_COMMAND_MARKER};
use opencl3::types::{cl_command_queue, cl_event};
use support::Result;

use super::deferred::{Deferred, Step};
use super::lanes::Target;
use super::{Queue, State};
use crate::api::list;
use crate::event::{DriverEvent, Span};
use crate::{Buffer, Event};

/// When an operation may start, and whether its times will be asked for.
#[derive(Default)]
pub struct Order {
    pub after: Vec<Arc<Event>>,
    pub timed: bool,
}

/// The host memory that a command uses after the call that enqueued it has returned.
pub(crate) enum Borrows {
    /// None, or memory whose owner waits for the command.
    Nothing,
    /// These bytes, which the queue keeps for as long as needed.
    Snapshot(Snapshot),
    CallerSource,
    CallerTarget,
}

/// A copy of uploaded bytes, and where they are going.
pub(crate) struct Snapshot {
    pub bytes: Vec<u8>,
    pub buffer: Weak<Buffer>,
    pub offset: usize,
}

pub(crate) struct Command<'a> {
    queue: &'a Arc<Queue>,
    timed: bool,
    /// Whether every step gets an event from the driver, and nothing is skipped or promised.
    literal: bool,
    waits: Vec<Arc<DriverEvent>>,
    /// The place of the last step.
    place: Option<u64>,
    /// The events of its steps, if it is literal or its queue has a track.
    span: Option<Span>,
    began: Nanos,
}

impl Queue {
    /// Begins an operation. This may wait, so no lock may be held.
    pub(crate) fn command<'a>(self: &'a Arc<Self>, order: &Order) -> Result<Command<'a>> {
        self.failure.check()?;
        let mut waits = Vec::new();
        for event in &order.after {
            self.context.require_same(event.queue.context(), "an event of the wait list")?;
            if !(self.fast && Arc::ptr_eq(&event.queue, self)) {
                waits.extend(event.to_driver_event()?);
            }
        }
        let literal = !self.fast || order.timed || !waits.is_empty();
        let began = if self.track.is_some() { observe::now() } else { 0 };
        Ok(Command {
            queue: self,
            timed: order.timed,
            literal,
            waits,
            place: None,
            span: None,
            began,
        })
    }

    /// An event for the wait list or, if that is empty, for everything enqueued so far.
    pub fn marker(self: &Arc<Self>, order: &Order) -> Result<Event> {
        self.synchronise(order, false)?.into_event(CL_COMMAND_MARKER)
    }

    /// Like [`Self::marker`], but later commands wait for it on an out-of-order queue too.
    pub fn barrier(self: &Arc<Self>, order: &Order) -> Result<Event> {
        self.synchronise(order, true)?.into_event(CL_COMMAND_BARRIER)
    }

    fn synchronise<'a>(self: &'a Arc<Self>, order: &Order, barrier: bool) -> Result<Command<'a>> {
        let mut command = self.command(order)?;
        if command.literal {
            command.enqueue(Borrows::Nothing, |to| to.synchronise(&self.context, barrier))?;
        }
        Ok(command)
    }
}

impl Command<'_> {
    pub fn is_literal(&self) -> bool {
        self.literal
    }

    /// Whether the queue may keep a copy of the caller's memory, and let go of the original.
    pub fn may_snapshot(&self) -> bool {
        !self.literal && self.queue.has_room_for_snapshot()
    }

    /// Waits until nothing that this command follows can still write the caller's memory.
    pub fn wait_for_caller_memory(&self) -> Result<()> {
        self.waits.iter().try_for_each(|event| event.wait())?;
        let place = self.queue.state.lock().writes_caller_memory;
        self.queue.wait_for(place)
    }

    /// Waits for all that this command follows, in place of a blocking step.
    pub fn wait_for_earlier(&self) -> Result<()> {
        self.waits.iter().try_for_each(|event| event.wait())?;
        self.queue.drain()
    }

    /// Hands the driver a step that does not block.
    pub fn enqueue(
        &mut self,
        borrows: Borrows,
        step: impl FnOnce(Target) -> Result<()>,
    ) -> Result<()> {
        self.submit(borrows, self.literal, step).map(drop)
    }

    /// Like [`Self::enqueue`], but the submitting thread makes the call if it is at hand.
    ///
    /// # Safety
    /// An upload's source must be the snapshot in `borrows`.
    pub unsafe fn defer(&mut self, borrows: Borrows, step: Step) -> Result<()> {
        let (queue, submitter) = (self.queue, &self.queue.member().submitter);
        if !self.literal && queue.track.is_none() && submitter.is_ready() {
            let mut state = queue.state.lock();
            if !state.lanes.is_profiling() {
                // SAFETY: the queue keeps the lane, and from `count` on the snapshot.
                unsafe {
                    submitter.hand_over(queue, Deferred { lane: state.lanes.current(), step })
                };
                self.count(&mut state, borrows);
                return Ok(());
            }
        }
        // SAFETY: the queue keeps the snapshot until the command is complete.
        self.enqueue(borrows, |to| unsafe { step.enqueue(to) })
    }

    /// Like [`Self::enqueue`], and sets the step going. Returns what [`Self::wait`] takes.
    pub fn start(&mut self, step: impl FnOnce(Target) -> Result<()>) -> Result<Fence> {
        let (place, event) = self.submit(Borrows::Nothing, true, step)?;
        let fence = Fence { place, event };
        if let Err(error) = self.queue.flush_driver() {
            // The step's memory is about to be reused.
            let _ = self.wait(fence);
            return Err(error);
        }
        Ok(fence)
    }

    pub fn wait(&self, Fence { place, event }: Fence) -> Result<()> {
        if let Err(error) = event.map_or(Ok(()), |event| event.wait()) {
            // The wait itself may be what failed, with the step still running.
            let _ = self.queue.drain();
            return Err(error);
        }
        self.queue.note_complete(place);
        Ok(())
    }

    /// Runs a step that returns only when it is complete. It needs no place of its own, so the
    /// queue is not locked meanwhile.
    pub fn run(&mut self, step: impl FnOnce(Target) -> Result<()>) -> Result<()> {
        let (lane, place) = {
            let mut state = self.queue.state.lock();
            (self.lane(&mut state)?, state.submitted)
        };
        self.call(lane, self.literal, step)?;
        self.queue.note_complete(place);
        self.place = Some(place);
        Ok(())
    }

    /// Makes the operation a blocking one, as far as anyone can tell.
    pub fn seem_complete(&mut self) -> Result<()> {
        self.queue.promise_or_wait(self.place())
    }

    /// Says what the steps so far have done, if there were any.
    #[inline]
    pub fn report(&self, work: Work<&str>) {
        if self.place.is_some() {
            work.count();
        }
        if let (Some(track), Some(span)) = (&self.queue.track, self.span.clone()) {
            track.add(work, self.began, move || span.times());
        }
    }

    pub fn into_event(mut self, command_type: u32) -> Result<Event> {
        if self.literal && self.span.is_none() {
            // Nothing was enqueued, but the wait list and the times must still mean something.
            let context = &self.queue.context;
            self.enqueue(Borrows::Nothing, |to| to.synchronise(context, false))?;
        }
        let (place, span) = (self.place(), self.span.filter(|_| self.literal));
        Ok(Event { queue: self.queue.clone(), place, command_type, span })
    }

    /// Without a step of its own, the operation ends with whatever was enqueued before it.
    fn place(&self) -> u64 {
        self.place.unwrap_or_else(|| self.queue.state.lock().submitted)
    }

    fn lane(&self, state: &mut State) -> Result<cl_command_queue> {
        let queue = self.queue;
        queue.settle()?;
        let busy = state.submitted > queue.completed();
        state.lanes.select(&queue.context, queue.device(), self.timed, busy)?;
        Ok(state.lanes.current())
    }

    fn submit(
        &mut self,
        borrows: Borrows,
        with_event: bool,
        step: impl FnOnce(Target) -> Result<()>,
    ) -> Result<(u64, Option<Arc<DriverEvent>>)> {
        let mut state = self.queue.state.lock();
        let lane = self.lane(&mut state)?;
        let event = self.call(lane, with_event, step)?;
        Ok((self.count(&mut state, borrows), event))
    }

    /// Gives a step its place.
    fn count(&mut self, state: &mut State, borrows: Borrows) -> u64 {
        state.submitted += 1;
        let place = state.submitted;
        // What another queue's command does to the caller's memory, we do not know.
        if matches!(borrows, Borrows::CallerTarget) || !self.waits.is_empty() {
            (state.uses_caller_memory, state.writes_caller_memory) = (place, place);
        }
        match borrows {
            Borrows::CallerSource => state.uses_caller_memory = place,
            Borrows::Snapshot(snapshot) => {
                state.snapshot_bytes += snapshot.bytes.len();
                state.snapshots.push_back((place, snapshot));
            }
            Borrows::Nothing | Borrows::CallerTarget => {}
        }
        self.place = Some(place);
        place
    }

    fn call(
        &mut self,
        queue: cl_command_queue,
        with_event: bool,
        step: impl FnOnce(Target) -> Result<()>,
    ) -> Result<Option<Arc<DriverEvent>>> {
        let context = &self.queue.context;
        let waits: Vec<cl_event> = self.waits.iter().map(|event| event.raw()).collect();
        let step = |event| {
            step(Target { queue, count: waits.len() as u32, waits: list(&waits), event })
                .map_err(|error| context.with_memory_figures(error))
        };
        let spanned = self.literal || self.queue.track.is_some();
        if !(with_event || spanned) {
            return step(ptr::null_mut()).map(|()| None);
        }
        let event = DriverEvent::from_call(context.api, step)?;
        if spanned {
            let first = self.span.take().map_or_else(|| event.clone(), |span| span.first);
            self.span = Some(Span { first, last: event.clone() });
        }
        Ok(Some(event))
    }
}

/// A step that has been set going.
pub(crate) struct Fence {
    place: u64,
    event: Option<Arc<DriverEvent>>,
}
