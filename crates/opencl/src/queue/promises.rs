//! Lets a small blocking upload return before it has happened, without anyone being able to tell.
//!
//! TornadoVM makes one before every launch, and waiting for it idles both host and device. By
//! returning early, the queue *promises* that the upload and all before it are complete. Its own
//! later commands run in order, so they cannot tell. Three things could, and each is handled:
//!
//! - the caller's memory: there is no promise while a pending command uses it;
//! - an event's status: asking for it keeps the promise first;
//! - another queue: before it uses a buffer, it waits for the promised commands on that buffer.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use support::Result;

use super::Queue;
use crate::{Buffer, Event};

/// Uploads that really wait after two queues have met. Keeping another queue's promise means
/// waiting for all its work, so queues that share buffers are better off without any.
const PAUSE_AFTER_MEETING: u32 = 4096;
/// How far the host may run ahead of the device on promises.
const MOST_PENDING_COMMANDS: u64 = 1024;
const MOST_SNAPSHOT_BYTES: usize = 4 << 20;

/// Whether the queues of one context may make promises.
#[derive(Default)]
pub(crate) struct Promises {
    pause: AtomicU32,
    forbidden: AtomicBool,
}

impl Promises {
    pub fn forbid(&self) {
        self.forbidden.store(true, Relaxed);
    }

    fn allow_another(&self) -> bool {
        let paused = self.pause.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok();
        !paused && !self.forbidden.load(Relaxed)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Transfer,
    Launch,
}

struct Use {
    queue: Weak<Queue>,
    purpose: Purpose,
    /// The places of the earliest command that may be unfinished, and of the latest.
    first: u64,
    last: u64,
}

/// The commands on one buffer that may be unfinished, for each queue.
#[derive(Default)]
pub(crate) struct Uses(Mutex<Vec<Use>>);

impl Uses {
    /// To be called before the caller hears of `event`.
    pub fn note(&self, &Event { ref queue, place, .. }: &Event, purpose: Purpose) {
        let mut uses = self.0.lock();
        let is_same =
            |it: &&mut Use| it.queue.as_ptr() == Arc::as_ptr(queue) && it.purpose == purpose;
        match uses.iter_mut().find(is_same) {
            Some(known) if known.last <= queue.completed() => {
                (known.first, known.last) = (place, place)
            }
            Some(known) => {
                (known.first, known.last) = (known.first.min(place), known.last.max(place))
            }
            None => {
                uses.push(Use { queue: Arc::downgrade(queue), purpose, first: place, last: place })
            }
        }
    }
}

impl Queue {
    /// Waits if `place` was promised to be complete and is not yet known to be.
    pub(crate) fn keep_promise_of(&self, place: u64) -> Result<()> {
        if place <= self.promised.load(Acquire) { self.wait_for(place) } else { Ok(()) }
    }

    /// Waits for the commands on `buffer` that other queues have promised to be complete.
    pub(crate) fn keep_promises_on(&self, buffer: &Buffer, purpose: Purpose) -> Result<()> {
        let only_transfers = purpose == Purpose::Launch && buffer.is_given_to_every_kernel();
        let (mut others, mut makers) = (Vec::new(), Vec::new());
        buffer.uses().0.lock().retain(|it| {
            if std::ptr::eq(it.queue.as_ptr(), self) || only_transfers && it.purpose == purpose {
                return it.queue.strong_count() > 0;
            }
            let Some(other) = it.queue.upgrade() else { return false };
            let (completed, promised) = (other.completed(), other.promised.load(Acquire));
            let unfinished = it.last > completed;
            let is_promised = unfinished && promised > completed && promised >= it.first;
            // Dropping a queue may wait for it, which must not happen under the lock.
            if is_promised { &mut makers } else { &mut others }.push(other);
            unfinished
        });
        for maker in makers {
            self.context.promises.pause.store(PAUSE_AFTER_MEETING, Relaxed);
            let Err(error) = maker.drain() else { continue };
            // A promise that can never be kept must not outlaw the buffer for good.
            buffer.uses().0.lock().retain(|it| it.queue.as_ptr() != Arc::as_ptr(&maker));
            // A command that the driver refused has marked just what it should have written.
            if maker.backlog_failure.check().is_ok() {
                return Err(error);
            }
        }
        Ok(())
    }

    /// Returns as if all commands up to `place` were complete: at once if that can be promised.
    pub(super) fn promise_or_wait(&self, place: u64) -> Result<()> {
        let completed = self.completed();
        if completed >= place {
            return Ok(());
        }
        let harmless = {
            let state = self.state.lock();
            state.uses_caller_memory <= completed
                && place - completed <= MOST_PENDING_COMMANDS
                && state.snapshot_bytes <= MOST_SNAPSHOT_BYTES
        };
        if !(harmless && self.context.promises.allow_another()) {
            return self.drain();
        }
        self.promised.fetch_max(place, AcqRel);
        Ok(())
    }

    /// Whether another copy of uploaded bytes may be kept.
    pub(super) fn has_room_for_snapshot(&self) -> bool {
        self.state.lock().snapshot_bytes <= MOST_SNAPSHOT_BYTES
    }
}
