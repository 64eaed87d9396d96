//! The driver's events. Most of Java's events have none; see [`Ticket`](crate::Ticket).

use std::sync::Arc;

use cudarc::driver::sys::{CUevent, CUevent_flags, CUevent_st, CUresult, CUstream};
use support::Result;

use crate::Context;
use crate::api::{Raw, call, has_status};

pub(crate) struct Event {
    raw: Raw<CUevent_st>,
    context: Arc<Context>,
    timed: bool,
}

impl Event {
    /// An event after all that the driver has been given for `stream`.
    ///
    /// # Safety
    /// `stream` must be a live stream of `context`.
    pub unsafe fn record(context: &Arc<Context>, stream: CUstream, timed: bool) -> Result<Self> {
        let flags = match timed {
            true => CUevent_flags::CU_EVENT_DEFAULT,
            false => CUevent_flags::CU_EVENT_DISABLE_TIMING,
        };
        context.run(|| {
            // SAFETY: the output is valid.
            let raw = Raw::from_driver(|out| unsafe { call!(cuEventCreate(out, flags as u32)) })?;
            let event = Self { raw, context: context.clone(), timed };
            // SAFETY: the caller vouches for the stream.
            unsafe { call!(cuEventRecord(event.raw(), stream))? };
            Ok(event)
        })
    }

    pub fn raw(&self) -> CUevent {
        self.raw.get()
    }

    pub fn wait(&self) -> Result<()> {
        // SAFETY: `self` keeps the event alive.
        self.context.run(|| unsafe { call!(cuEventSynchronize(self.raw())) })
    }

    pub fn has_passed(&self) -> Result<bool> {
        // SAFETY: `self` keeps the event alive.
        is_ready(self.context.run(|| unsafe { call!(cuEventQuery(self.raw())) }))
    }

    /// 0 unless both events are timed and have passed.
    pub fn nanoseconds_since(&self, start: &Self) -> Result<i64> {
        if !(self.timed && start.timed) {
            return Ok(0);
        }
        let mut millis = 0.0;
        // SAFETY: the output is valid, and both events are alive.
        let asked = || unsafe { call!(cuEventElapsedTime(&mut millis, start.raw(), self.raw())) };
        let ready = is_ready(self.context.run(asked))?;
        Ok(if ready { (f64::from(millis) * 1e6) as i64 } else { 0 })
    }
}

fn is_ready(answer: Result<()>) -> Result<bool> {
    match answer {
        Err(error) if has_status(&error, CUresult::CUDA_ERROR_NOT_READY) => Ok(false),
        answer => answer.map(|()| true),
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: we own the event. If it has yet to pass, the driver keeps it until then.
        self.context.release(|| unsafe { call!(cuEventDestroy_v2(self.raw())) });
    }
}
