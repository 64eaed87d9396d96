//! What Java takes for events: places in a stream, with a driver event only where one is needed.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use once_cell::sync::OnceCell;
use support::Result;
use support::submitter::Backlogged;

use super::Stream;
use super::capture::Capture;
use crate::api::call;
use crate::event::Event;

/// The places before and after an operation. Unless it is timed, both are the one after.
pub struct Span {
    pub before: Arc<Ticket>,
    pub after: Arc<Ticket>,
}

pub struct Ticket(Place);

enum Place {
    /// After a stream's first `count` commands. A stream ends its work before it goes.
    Queued { stream: Weak<Stream>, count: u64, proof: OnceCell<Proof> },
    /// In a graph that is being captured. It means nothing to the host, or once that has ended.
    Captured { capture: Weak<Capture>, event: Weak<Event> },
}

/// A driver event, and how many of its stream's commands have ended once it has passed.
struct Proof {
    event: Event,
    covers: u64,
}

impl Ticket {
    pub(super) fn captured(capture: &Arc<Capture>, event: &Arc<Event>) -> Self {
        Self(Place::Captured { capture: Arc::downgrade(capture), event: Arc::downgrade(event) })
    }

    pub fn is_captured(&self) -> bool {
        matches!(self.0, Place::Captured { .. })
    }

    /// Waits for the operation, and perhaps for later ones of its stream.
    pub fn wait(&self) -> Result<()> {
        let Place::Queued { stream, count, proof } = &self.0 else { return Ok(()) };
        let Some(stream) = stream.upgrade() else { return Ok(()) };
        match proof.get() {
            _ if stream.progress.has_reached(*count) => {
                stream.idle_on_failure(stream.failure.check())
            }
            None => stream.finish(),
            Some(Proof { event, covers }) => {
                let waited = event.wait().inspect(|()| stream.progress.reach(*covers));
                stream.attempt(|| waited)
            }
        }
    }

    pub fn is_complete(&self) -> Result<bool> {
        let Some((stream, proof)) = self.pending()? else { return Ok(true) };
        let passed = proof.event.has_passed()?;
        if passed {
            stream.progress.reach(proof.covers);
        }
        Ok(passed)
    }

    /// 0 unless both places were timed and have been reached.
    pub fn nanoseconds_since(&self, start: &Self) -> Result<i64> {
        match (start.event(), self.event()) {
            (Some(start), Some(end)) => end.nanoseconds_since(start),
            _ => Ok(0),
        }
    }

    fn event(&self) -> Option<&Event> {
        match &self.0 {
            Place::Queued { proof, .. } => proof.get().map(|proof| &proof.event),
            Place::Captured { .. } => None,
        }
    }

    /// The stream and an event at or after this place, unless the place is known to have been reached.
    fn pending(&self) -> Result<Option<(Arc<Stream>, &Proof)>> {
        let Place::Queued { stream, count, proof } = &self.0 else { return Ok(None) };
        let Some(stream) = stream.upgrade() else { return Ok(None) };
        // A capture waits for all earlier work, so under this lock the stream is not capturing if
        // anything is pending.
        let capture = stream.capture.read();
        let proof = match stream.progress.has_reached(*count) {
            true => None,
            false => Some(proof.get_or_try_init(|| stream.prove(false))?),
        };
        drop(capture);
        stream.idle_on_failure(stream.failure.check())?;
        Ok(proof.map(|proof| (stream, proof)))
    }
}

impl Stream {
    /// The place after all work so far.
    pub(super) fn ticket(self: &Arc<Self>) -> Ticket {
        let (stream, count) = (Arc::downgrade(self), self.progress.queued());
        Ticket(Place::Queued { stream, count, proof: OnceCell::new() })
    }

    pub(super) fn ticket_with_event(self: &Arc<Self>, timed: bool) -> Result<Ticket> {
        let mut proof = self.prove(timed)?;
        // The event counts as work, since its time is known only once it has passed.
        let count = self.progress.count();
        let nothing_slipped_in = count == proof.covers + 1;
        proof.covers += u64::from(nothing_slipped_in);
        Ok(Ticket(Place::Queued { stream: Arc::downgrade(self), count, proof: proof.into() }))
    }

    fn prove(&self, timed: bool) -> Result<Proof> {
        let covers = self.progress.queued();
        Ok(Proof { event: self.record(timed)?, covers })
    }

    /// Makes this stream's later work wait for `ticket`, without the host waiting.
    pub fn wait_for(self: &Arc<Self>, ticket: Result<Arc<Ticket>>) -> Result<()> {
        self.attempt(|| {
            let ticket = ticket?;
            match &ticket.0 {
                Place::Queued { stream, .. } if stream.as_ptr() == Arc::as_ptr(self) => Ok(()),
                // A graph cannot depend on work outside it, so that work has to end first.
                Place::Queued { .. } if self.is_capturing() => ticket.wait(),
                Place::Queued { .. } => {
                    let Some((source, proof)) = ticket.pending()? else { return Ok(()) };
                    source.is_awaited.store(true, Relaxed);
                    self.wait_for_event(&proof.event)?;
                    self.progress.count();
                    Ok(())
                }
                Place::Captured { capture, event } => match (capture.upgrade(), event.upgrade()) {
                    (Some(capture), Some(event)) => self.join(&capture, &event),
                    _ => Ok(()),
                },
            }
        })
    }

    pub(super) fn wait_for_event(&self, event: &Event) -> Result<()> {
        self.drain_backlog();
        // SAFETY: the stream and the event are alive.
        self.context.run(|| unsafe { call!(cuStreamWaitEvent(self.raw.get(), event.raw(), 0)) })
    }
}
