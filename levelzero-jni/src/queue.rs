//! `LevelZeroCommandQueue` and `LevelZeroFence`. A negative time limit is taken as unsigned, so -1
//! means none.

use bridge::{Call, Handle, Receiver, Throws};
use levelzero::{Fence, Queue};
use support::Error;

use crate::classes::*;
use crate::handles::{FENCES, LISTS, QUEUES, get, optional};
use crate::results::{EXECUTING, SUCCESS, progress};

#[unsafe(export_name = native!("LevelZeroCommandQueue_zeCommandQueueExecuteCommandLists_1native"))]
extern "system" fn execute<'c>(
    call: Call<'c>,
    _: Receiver,
    queue: Handle<Queue>,
    list_count: i32,
    list: ZeCommandListHandle<'c>,
    fence: i64,
) -> i32 {
    call.run(EXECUTING, |java| {
        if list_count != 1 {
            return Err(Error::bounds(format_args!(
                "one command list was given, not {list_count}"
            )));
        }
        let list = get(&LISTS, list.ptrZeCommandListHandle(java)?.get())?;
        list.execute(&QUEUES.get(queue)?, optional(&FENCES, fence)?.as_deref())?;
        Ok(SUCCESS)
    })
}

#[unsafe(export_name = native!("LevelZeroCommandQueue_zeCommandQueueSynchronize_1native"))]
extern "system" fn synchronize(
    call: Call,
    _: Receiver,
    queue: Handle<Queue>,
    nanoseconds: i64,
) -> i32 {
    call.run(EXECUTING, |_| {
        QUEUES.get(queue)?.synchronize(nanoseconds.cast_unsigned()).map(progress)
    })
}

#[unsafe(export_name = native!("LevelZeroFence_zeFenceCreate_1native"))]
extern "system" fn create_fence<'c>(
    call: Call<'c>,
    _: Receiver,
    queue: Handle<Queue>,
    descriptor: ZeFenceDescriptor<'c>,
    out: ZeFenceHandle<'c>,
) -> i32 {
    call.run(Throws::UNCHECKED, |java| {
        let out = out.ptrZeFenceHandle(java)?;
        out.set(FENCES.insert(Fence::new(QUEUES.get(queue)?, &descriptor.options(java)?)?)?.raw());
        Ok(SUCCESS)
    })
}

#[unsafe(export_name = native!("LevelZeroFence_zeFenceHostSynchronize_1native"))]
extern "system" fn synchronize_fence(
    call: Call,
    _: Receiver,
    fence: Handle<Fence>,
    nanoseconds: i64,
) -> i32 {
    call.run(EXECUTING, |_| {
        FENCES.get(fence)?.synchronize(nanoseconds.cast_unsigned()).map(progress)
    })
}

#[unsafe(export_name = native!("LevelZeroFence_zeFenceReset_1native"))]
extern "system" fn reset_fence(call: Call, _: Receiver, fence: Handle<Fence>) -> i32 {
    call.run(Throws::UNCHECKED, |_| FENCES.get(fence)?.reset().map(|()| SUCCESS))
}
