//! Lets a small blocking upload return before it has happened, without anyone being able to tell.
//!
//! TornadoVM makes one before every launch, and waiting for it idles both host and device. By
//! returning early, the queue *promises* that the upload and all before it are complete. Its own
//! later commands run in order, so they cannot tell. Three things could, and each is handled:
//!
//! - the caller's memory: there is no promise while a pending command uses it;
//! - an event's status: asking for it keeps the promise first;
//! - another queue: before any command, it waits until the context's one open promise is kept.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use support::Result;

use super::Queue;

/// Uploads that really wait after two queues have met. Keeping another queue's promise means
/// waiting for all its work, so plans that run side by side are better off without any.
const PAUSE_AFTER_MEETING: u32 = 4096;
/// How far the host may run ahead of the device on promises.
const MOST_PENDING_COMMANDS: u64 = 1024;
const MOST_SNAPSHOT_BYTES: usize = 4 << 20;

#[derive(Default)]
struct State {
    /// The one queue that may have a promise open.
    maker: Weak<Queue>,
    pause: u32,
    forbidden: bool,
}

/// The promises within one context. Queues of different contexts share no buffers.
#[derive(Default)]
pub(crate) struct Promises(Mutex<State>);

impl Promises {
    pub fn forbid(&self) {
        self.0.lock().forbidden = true;
    }
}

impl Queue {
    /// Waits if `place` was promised to be complete and is not yet known to be.
    pub(crate) fn keep_promise_of(&self, place: u64) -> Result<()> {
        if place <= self.promised.load(Ordering::Acquire) { self.wait_for(place) } else { Ok(()) }
    }

    /// Makes sure that no other queue of the context has a promise open.
    pub(super) fn keep_promises_of_others(self: &Arc<Self>) -> Result<()> {
        let promises = &self.context.promises.0;
        let maker = {
            let state = promises.lock();
            if state.maker.as_ptr() == Arc::as_ptr(self) {
                return Ok(());
            }
            state.maker.upgrade()
        };
        let Some(maker) = maker else { return Ok(()) };
        let has_promise_open = || maker.promised.load(Ordering::Acquire) > maker.completed();
        let mut kept = Ok(());
        if has_promise_open() {
            promises.lock().pause = PAUSE_AFTER_MEETING;
            kept = maker.drain();
        }
        let mut state = promises.lock();
        // A promise that can never be kept must not fail every queue from now on.
        if state.maker.as_ptr() == Arc::as_ptr(&maker) && (kept.is_err() || !has_promise_open()) {
            state.maker = Weak::new();
        }
        kept
    }

    /// Returns as if all commands up to `place` were complete: at once if that can be promised.
    pub(super) fn promise_or_wait(self: &Arc<Self>, place: u64) -> Result<()> {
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
        if harmless && self.try_promise(place) { Ok(()) } else { self.drain() }
    }

    fn try_promise(self: &Arc<Self>, place: u64) -> bool {
        let mut state = self.context.promises.0.lock();
        let is_maker = state.maker.as_ptr() == Arc::as_ptr(self);
        if state.forbidden || state.pause > 0 || !is_maker && state.maker.strong_count() > 0 {
            state.pause = state.pause.saturating_sub(1);
            return false;
        }
        if !is_maker {
            state.maker = Arc::downgrade(self);
        }
        self.promised.fetch_max(place, Ordering::AcqRel);
        true
    }

    /// Whether another copy of uploaded bytes may be kept.
    pub(super) fn has_room_for_snapshot(&self) -> bool {
        self.state.lock().snapshot_bytes <= MOST_SNAPSHOT_BYTES
    }
}
