//! `PTXStream`: streams, markers and launches.

use bridge::{Array, Call, Receiver, Text, Throws, symbol};
use cuda::{Arguments, Shape, Stream, nvtx};

use crate::event;
use crate::outcomes::{IN_EXECUTION, SUCCESS};
use crate::wrapper::{EVENTS, STREAMS, Wrapper, Wrappers};
use crate::{module, selection};

#[unsafe(export_name = symbol!("ptx_PTXStream_cuCreateStream"))]
extern "system" fn create<'call>(call: Call<'call>, _: Receiver) -> Wrapper<'call> {
    call.run(IN_EXECUTION, |java| STREAMS.insert(java, Stream::new(&selection::current(java)?)?))
}

#[unsafe(export_name = symbol!("ptx_PTXStream_cuDestroyStream"))]
extern "system" fn destroy(call: Call, _: Receiver, stream: Wrapper) -> i64 {
    call.run(Throws::UNCHECKED, |java| {
        // This comes first, because a ticket whose stream has gone counts as complete.
        if let Some(stream) = STREAMS.get_if_live(java, stream)? {
            stream.close();
        }
        STREAMS.release(java, stream)
    })
}

#[unsafe(export_name = symbol!("ptx_PTXStream_nvtxNameStream"))]
extern "system" fn set_name(call: Call, _: Receiver, stream: Wrapper, name: Text) {
    call.run(Throws::UNCHECKED, |java| {
        STREAMS.get(java, stream)?.set_name(&java.c_string("the stream's name", name)?)
    })
}

#[unsafe(export_name = symbol!("ptx_PTXStream_cuStreamSynchronize"))]
extern "system" fn finish(call: Call, _: Receiver, stream: Wrapper) -> i64 {
    call.run(IN_EXECUTION, |java| {
        let stream = STREAMS.get(java, stream)?;
        if java.may_run_ahead()? {
            stream.seem_finished()?
        } else {
            stream.finish()?
        }
        Ok(SUCCESS)
    })
}

#[unsafe(export_name = symbol!("ptx_PTXStream_cuEventCreateAndRecord"))]
extern "system" fn marker<'call>(
    call: Call<'call>,
    _: Receiver,
    timed: u8,
    stream: Wrapper,
) -> Wrappers<'call> {
    call.run(IN_EXECUTION, |java| event::pair(java, STREAMS.get(java, stream)?.marker(timed != 0)?))
}

#[unsafe(export_name = symbol!("ptx_PTXStream_cuRecordEventOnStream"))]
extern "system" fn record<'call>(
    call: Call<'call>,
    _: Receiver,
    stream: Wrapper,
) -> Wrapper<'call> {
    call.run(IN_EXECUTION, |java| {
        EVENTS.insert(java, STREAMS.get(java, stream)?.marker(false)?.after)
    })
}

#[unsafe(export_name = symbol!("ptx_PTXStream_cuStreamWaitEventOnStream"))]
extern "system" fn wait_for(call: Call, _: Receiver, stream: Wrapper, event: Wrapper) {
    event::make_stream_wait(call, stream, event);
}

#[unsafe(export_name = symbol!("ptx_PTXStream_cuLaunchKernel"))]
extern "system" fn launch<'call>(
    call: Call<'call>,
    _: Receiver,
    module: Wrapper,
    name: Text,
    grid_x: i32,
    grid_y: i32,
    grid_z: i32,
    block_x: i32,
    block_y: i32,
    block_z: i32,
    shared_bytes: i64,
    stream: Wrapper,
    arguments: Array<u8>,
) -> Wrappers<'call> {
    call.run(IN_EXECUTION, |java| {
        let _range = nvtx::Range::new(c"PTX kernel");
        let (stream, kernel) = (STREAMS.get(java, stream)?, module::kernel(java, module, name));
        // A loop with a negative bound runs no round, but TornadoVM makes that bound the block's size.
        let is_loop = || java.is_tornado() && kernel.as_ref().is_ok_and(|it| it.strides());
        let block = [block_x, block_y, block_z].map(|it| if it < 0 && is_loop() { 1 } else { it });
        let tickets = stream.launch(
            kernel,
            Shape::new([grid_x, grid_y, grid_z], block, shared_bytes),
            arguments.to_vec(java, "the kernel's argument buffer").map(Arguments::packed),
            java.wants_timing()?,
        )?;
        event::pair(java, tickets)
    })
}
