//! What the steps of an execution share: wait lists, work sizes, arguments and launches.

use std::sync::Arc;

use bridge::{Array, Handle, Java, cl_forms};
use opencl::status::CL_INVALID_ARG_INDEX;
use opencl::{Argument, AwaitedKernel, Event, Queue, Schedule, Work};
use support::Result;

use crate::handles::{BUFFERS, EVENTS, KERNELS, QUEUES};

/// Runs a step on a queue. If it fails, even while its arguments are read, so does the queue.
pub fn on_queue<T>(id: Handle<Queue>, step: impl FnOnce(&Arc<Queue>) -> Result<T>) -> Result<T> {
    let queue = QUEUES.get(id)?;
    step(&queue).or_else(|error| queue.refuse(error))
}

pub fn launch(
    queue: Handle<Queue>,
    kernel: Handle<AwaitedKernel>,
    details: impl FnOnce(&AwaitedKernel) -> Result<(Work, Schedule)>,
) -> Result<Handle<Event>> {
    on_queue(queue, |queue| {
        let kernel = KERNELS.get(kernel)?;
        EVENTS.insert(queue.launch_awaited(&kernel, details(&kernel))?)
    })
}

/// TornadoVM hears of a refused argument, or of a build that has failed in the background, from the
/// launch that follows: only that knows the queue and all the buffers that the failure must poison.
/// It also passes kernels more arguments than they take, which does no harm.
pub fn set_argument(
    java: &Java<'_>,
    kernel: &AwaitedKernel,
    index: i32,
    argument: Result<Argument<'_>>,
) -> Result<()> {
    match kernel.set_argument(index, argument, |id| BUFFERS.get(id as i64)) {
        Err(error)
            if java.is_tornado()
                && (index >= 0 || error.status() != Some(CL_INVALID_ARG_INDEX)) =>
        {
            log::info!("{error}");
            Ok(())
        }
        outcome => outcome,
    }
}

pub fn schedule(java: &Java<'_>, wait_list: Array<'_, i64>) -> Result<Schedule> {
    schedule_after(java, &cl_forms::wait_list(java, wait_list)?)
}

pub fn schedule_after(java: &Java<'_>, events: &[i64]) -> Result<Schedule> {
    Ok(Schedule { after: live_events(events)?, timed: java.wants_timing()? })
}

/// The events behind `handles`, apart from 0, which is how Java marks an empty slot.
pub fn live_events(handles: &[i64]) -> Result<Vec<Arc<Event>>> {
    handles.iter().filter(|&&it| it != 0).map(|&it| EVENTS.get(Handle::from_raw(it))).collect()
}

/// The arrays may be longer than the number of dimensions; `offset` and `local` may be null.
pub fn work(
    java: &Java<'_>,
    kernel: &AwaitedKernel,
    dimensions: i32,
    offset: Array<'_, i64>,
    global: Array<'_, i64>,
    local: Array<'_, i64>,
) -> Result<Work> {
    let Some(count) = cl_forms::dimensions(java, dimensions, global)? else {
        return Ok(Work::SINGLE_ITEM);
    };
    let optional = |what, array: Array<'_, i64>, may_be_a_bound| {
        let read = || cl_forms::sizes(java, what, array, count, &|| may_be_a_bound);
        (!array.is_null()).then(read).transpose()
    };
    let global =
        cl_forms::sizes(java, "the global size", global, count, &|| kernel.program.strides())?;
    let offset = optional("the global offset", offset, false)?;
    // TornadoVM derives the local size from the global one.
    let local = optional("the local size", local, global[..count].contains(&0))?;
    Ok(Work::new(count, offset, global, local))
}
