//! The driver's queues behind one of ours.
//!
//! TornadoVM always asks for profiling, which slows every command, and a driver's queue cannot
//! turn it on later. So work runs on a plain queue, and moves to a second, profiling one for as
//! long as times are wanted.

use std::ptr;
use std::sync::Arc;

use opencl3::command_queue::CL_QUEUE_PROFILING_ENABLE;
use opencl3::types::{cl_command_queue, cl_event};
use support::Result;

use crate::event::DriverEvent;
use crate::owned::Owned;
use crate::status::check;
use crate::{Context, Device};

pub(crate) fn create_driver_queue(
    context: &Context,
    device: &Device,
    properties: u64,
) -> Result<Owned> {
    let (create, release) =
        (context.api.clCreateCommandQueue()?, context.api.clReleaseCommandQueue()?);
    let call = format_args!("clCreateCommandQueue(properties {properties:#x})");
    // SAFETY: the context is alive, and the device is one that the driver listed.
    unsafe {
        Owned::create(call, release, |status| {
            create(context.raw(), device.raw(), properties, status)
        })
    }
}

/// Where a command goes: the arguments that all of the driver's enqueue functions share.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub queue: cl_command_queue,
    pub count: u32,
    pub waits: *const cl_event,
    pub event: *mut cl_event,
}

impl Target {
    /// Enqueues a marker, or with `barrier` a command that also holds back all later ones.
    pub fn synchronise(self, context: &Context, barrier: bool) -> Result<()> {
        let (api, Self { queue, count, waits, event }) = (context.api, self);
        // SAFETY: whoever made this target keeps its queue and events alive during the call.
        unsafe {
            if context.modern && barrier {
                let status = api.clEnqueueBarrierWithWaitList()?(queue, count, waits, event);
                return check(status, "clEnqueueBarrierWithWaitList");
            }
            if context.modern {
                let status = api.clEnqueueMarkerWithWaitList()?(queue, count, waits, event);
                return check(status, "clEnqueueMarkerWithWaitList");
            }
            if count > 0 {
                check(
                    api.clEnqueueWaitForEvents()?(queue, count, waits),
                    "clEnqueueWaitForEvents",
                )?;
            } else if barrier {
                check(api.clEnqueueBarrier()?(queue), "clEnqueueBarrier")?;
            }
            if !event.is_null() {
                check(api.clEnqueueMarker()?(queue, event), "clEnqueueMarker")?;
            }
            Ok(())
        }
    }
}

pub(super) struct Lanes {
    usual: Owned,
    profiling: Option<Owned>,
    /// What to create the profiling lane with, if the usual one lacks what Java asked for.
    withheld_properties: Option<u64>,
    on_profiling_lane: bool,
}

impl Lanes {
    pub fn new(context: &Context, device: &Device, properties: u64, fast: bool) -> Result<Self> {
        let usual = if fast { properties & !CL_QUEUE_PROFILING_ENABLE } else { properties };
        Ok(Self {
            usual: create_driver_queue(context, device, usual)?,
            profiling: None,
            withheld_properties: (usual != properties).then_some(properties),
            on_profiling_lane: false,
        })
    }

    /// The lane in use. Everything on the other is ordered before its end. Both live as long as
    /// `self`.
    pub fn current(&self) -> cl_command_queue {
        self.profiling.as_ref().filter(|_| self.on_profiling_lane).unwrap_or(&self.usual).raw()
    }

    pub fn is_profiling(&self) -> bool {
        self.on_profiling_lane
    }

    /// An event for everything enqueued so far.
    pub fn marker(&self, context: &Context) -> Result<Arc<DriverEvent>> {
        DriverEvent::from_call(context.api, |event| {
            Target { queue: self.current(), count: 0, waits: ptr::null(), event }
                .synchronise(context, false)
        })
    }

    /// Moves to the lane that suits `timed`. With `busy`, the lane being left still has work.
    pub fn select(
        &mut self,
        context: &Context,
        device: &Device,
        timed: bool,
        busy: bool,
    ) -> Result<()> {
        let Some(properties) = self.withheld_properties.filter(|_| timed != self.on_profiling_lane)
        else {
            return Ok(());
        };
        let profiling = match &self.profiling {
            Some(lane) => lane.raw(),
            None => self.profiling.insert(create_driver_queue(context, device, properties)?).raw(),
        };
        if busy {
            let marker = self.marker(context)?;
            let flush = context.api.clFlush()?;
            // SAFETY: `self` keeps both lanes alive.
            let flush = |queue| check(unsafe { flush(queue) }, "clFlush");
            flush(self.current())?;
            let queue = if timed { profiling } else { self.usual.raw() };
            Target { queue, count: 1, waits: &marker.raw(), event: ptr::null_mut() }
                .synchronise(context, true)?;
            flush(queue)?;
        }
        self.on_profiling_lane = timed;
        Ok(())
    }
}
