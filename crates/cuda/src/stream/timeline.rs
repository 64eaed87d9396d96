//! A stream's commands in the trace and the summary.
//!
//! The driver gives only the time between two events, as a float that is coarse if they are far
//! apart. So a context's clock is a chain, in which each command is measured from the one before.

use std::ops::Range;
use std::sync::Arc;

use observe::{Nanos, Track, Work};
use parking_lot::Mutex;
use support::Result;

use super::Stream;
use crate::Context;
use crate::event::Event;

/// The streams of a context share it. The context cannot own it, since its event owns the context.
pub(crate) struct Clock {
    device: Arc<observe::Device>,
    latest: Mutex<Option<(Arc<Event>, Nanos)>>,
}

impl Clock {
    fn times(&self, start: &Event, end: &Arc<Event>) -> Result<Option<Range<Nanos>>> {
        if !end.has_passed()? {
            return Ok(None);
        }
        let latest = self.latest.lock().clone();
        let began = latest
            .map_or(Ok(0), |(event, at)| start.nanoseconds_since(&event).map(|it| at + it))?;
        let ended = began + end.nanoseconds_since(start)?;
        let _earlier = self.latest.lock().replace((end.clone(), ended));
        Ok(Some(began..ended))
    }
}

pub(super) struct Timeline {
    pub track: Arc<Track>,
    clock: Arc<Clock>,
}

impl Timeline {
    /// None while nothing is observed.
    pub fn of_new_stream(context: &Context) -> Option<Self> {
        let device = context.device.observed()?;
        let mut shared = context.clock.lock();
        let clock = shared.upgrade().unwrap_or_else(|| {
            Arc::new(Clock { device: device.with_own_clock(), latest: Mutex::default() })
        });
        *shared = Arc::downgrade(&clock);
        Some(Self { track: Track::new(clock.device.clone(), "stream"), clock })
    }
}

impl Stream {
    /// Runs `queue`, which queues `work`. Captured work does not run, so it is left out.
    #[inline]
    pub(super) fn observe(
        &self,
        work: Work<&str>,
        capturing: bool,
        queue: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let timeline = self.timeline.as_ref().filter(|_| !capturing);
        let start = timeline.map(|it| (it, observe::now(), self.record(true)));
        queue()?;
        if !capturing {
            work.count();
        }
        if let Some((Timeline { track, clock }, issued, start)) = start {
            // An event that the driver refuses costs the time, not the command.
            let events = start.and_then(|start| Ok((start, Arc::new(self.record(true)?))));
            // As work, it will have passed when the stream has been waited for.
            self.progress.count();
            let clock = clock.clone();
            track.add(work, issued, move || {
                let (start, end) = events.as_ref().map_err(Clone::clone)?;
                clock.times(start, end)
            });
        }
        Ok(())
    }
}
