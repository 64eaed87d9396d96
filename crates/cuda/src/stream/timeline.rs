//! A stream's commands in the trace and the summary.
//!
//! The driver gives only the time between two events, as a float that is coarse if they are far
//! apart. So a context's clock is a chain, in which each command is measured from the one before.

use std::sync::Arc;

use observe::{Nanos, Times, Track, Work};
use parking_lot::Mutex;
use support::Result;

use super::Stream;
use crate::event::Event;

/// The streams of a context share it. The context cannot own it, since its event owns the context.
pub(crate) struct Clock {
    device: Arc<observe::Device>,
    latest: Mutex<(Arc<Event>, Nanos)>,
}

impl Clock {
    /// An event on an idle stream passes at once, which ties this clock to the host's.
    fn new(device: &observe::Device, idle: &Stream) -> Result<Arc<Self>> {
        let (issued, zero) = (observe::now(), idle.record(true)?);
        zero.wait()?;
        let device = device.with_own_clock(issued..observe::now());
        Ok(Arc::new(Self { device, latest: Mutex::new((Arc::new(zero), 0)) }))
    }

    fn times(&self, start: &Event, end: &Arc<Event>) -> Result<Option<Times>> {
        if !end.has_passed()? {
            return Ok(None);
        }
        let (known, at) = self.latest.lock().clone();
        let began = at + start.nanoseconds_since(&known)?;
        let ended = began + end.nanoseconds_since(start)?;
        *self.latest.lock() = (end.clone(), ended);
        Ok(Some((began..ended).into()))
    }
}

pub(super) struct Timeline {
    pub track: Arc<Track>,
    clock: Arc<Clock>,
}

impl Timeline {
    /// None while nothing is observed.
    pub fn of_new(stream: &Stream) -> Result<Option<Self>> {
        let Some(device) = stream.context.device.observed() else { return Ok(None) };
        let mut shared = stream.context.clock.lock();
        let clock = shared.upgrade().map_or_else(|| Clock::new(&device, stream), Ok)?;
        *shared = Arc::downgrade(&clock);
        Ok(Some(Self { track: Track::new(clock.device.clone(), "stream"), clock }))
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
