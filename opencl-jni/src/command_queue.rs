//! `OCLCommandQueue`, apart from its transfers.

use bridge::cl_forms::answer;
use bridge::{Array, Call, Handle, Receiver, symbol};
use opencl::{AwaitedKernel, Event, Queue};
use opencl3::command_queue::CL_QUEUE_CONTEXT;

use crate::execution::{self, on_queue, schedule, work};
use crate::handles::{EVENTS, QUEUES, context_info};
use crate::{OCL_EXCEPTION, STEP};

#[unsafe(export_name = symbol!("opencl_OCLCommandQueue_clReleaseCommandQueue"))]
extern "system" fn release(call: Call, _: Receiver, id: Handle<Queue>) {
    call.run(OCL_EXCEPTION, |_| {
        // 0 is the first queue of a device that is unusable.
        if id.raw() != 0
            && let Some(queue) = QUEUES.remove(id)?
        {
            queue.close();
        }
        Ok(())
    })
}

#[unsafe(export_name = symbol!("opencl_OCLCommandQueue_clGetCommandQueueInfo"))]
extern "system" fn info(
    call: Call,
    _: Receiver,
    id: Handle<Queue>,
    parameter: i32,
    into: Array<u8>,
) {
    call.run(OCL_EXCEPTION, |java| {
        let queue = QUEUES.get(id)?;
        let info = match parameter as u32 {
            CL_QUEUE_CONTEXT => context_info(queue.context()),
            other => queue.info(other)?,
        };
        answer(java, into, info)
    })
}

#[unsafe(export_name = symbol!("opencl_OCLCommandQueue_clEnqueueNDRangeKernel"))]
extern "system" fn launch(
    call: Call,
    _: Receiver,
    id: Handle<Queue>,
    kernel: Handle<AwaitedKernel>,
    dimensions: i32,
    offset: Array<i64>,
    global: Array<i64>,
    local: Array<i64>,
    wait_list: Array<i64>,
) -> Handle<Event> {
    call.run(STEP, |java| {
        execution::launch(id, kernel, |kernel| {
            Ok((work(java, kernel, dimensions, offset, global, local)?, schedule(java, wait_list)?))
        })
    })
}

#[unsafe(export_name = symbol!("opencl_OCLCommandQueue_clEnqueueMarkerWithWaitList"))]
extern "system" fn marker(
    call: Call,
    _: Receiver,
    id: Handle<Queue>,
    wait_list: Array<i64>,
) -> Handle<Event> {
    call.run(STEP, |java| {
        on_queue(id, |queue| EVENTS.insert(queue.marker(&schedule(java, wait_list)?)?))
    })
}

#[unsafe(export_name = symbol!("opencl_OCLCommandQueue_clEnqueueBarrierWithWaitList"))]
extern "system" fn barrier(
    call: Call,
    _: Receiver,
    id: Handle<Queue>,
    wait_list: Array<i64>,
) -> Handle<Event> {
    call.run(STEP, |java| {
        on_queue(id, |queue| EVENTS.insert(queue.barrier(&schedule(java, wait_list)?)?))
    })
}

/// OpenCL 1.1's barrier, which has no event.
#[unsafe(export_name = symbol!("opencl_OCLCommandQueue_clEnqueueWaitForEvents"))]
extern "system" fn wait_for_events(
    call: Call,
    _: Receiver,
    id: Handle<Queue>,
    wait_list: Array<i64>,
) {
    call.run(STEP, |java| {
        on_queue(id, |queue| queue.barrier(&schedule(java, wait_list)?).map(drop))
    })
}

#[unsafe(export_name = symbol!("opencl_OCLCommandQueue_clFlush"))]
extern "system" fn flush(call: Call, _: Receiver, id: Handle<Queue>) {
    call.run(STEP, |java| {
        let queue = QUEUES.get(id)?;
        queue.flush()?;
        // TornadoVM flushes at the end of each execution. This property makes it flush at each
        // wait too, also on queues that ran nothing.
        let ends_execution = || java.is_tornado() && !java.is_set("tornado.opencl.syncflush");
        queue
            .check_not_resuming()
            .or_else(|error| if ends_execution() { Err(error) } else { Ok(()) })
    })
}

#[unsafe(export_name = symbol!("opencl_OCLCommandQueue_clFinish"))]
extern "system" fn finish(call: Call, _: Receiver, id: Handle<Queue>) {
    call.run(STEP, |java| {
        let queue = QUEUES.get(id)?;
        if java.may_run_ahead()? { queue.seem_finished() } else { queue.finish() }
    })
}
