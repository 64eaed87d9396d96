//! `LevelZeroCommandList`, whose copies are in `copies`, and `ZeKernelTimeStampResult`.

use bridge::{Array, Call, Handle, Java, Object, Receiver, Throws};
use levelzero::sys::ze_kernel_timestamp_result_t;
use levelzero::{CommandList, Device, Kernel, Recorder, Region};
use support::{Error, Result, non_negative};

use crate::classes::*;
use crate::events::order;
use crate::handles::{DEVICES, KERNELS, LISTS, address};
use crate::results::{EXECUTING, SUCCESS, unsigned};

const KERNEL_TIMESTAMPS: i64 = size_of::<ze_kernel_timestamp_result_t>() as i64;

/// The body of an `Append` native. All other arguments are read within `body`, so that a bad one
/// fails the list as a refusal by the driver does.
#[inline]
pub fn append<'c>(
    call: Call<'c>,
    list: Handle<CommandList>,
    body: impl FnOnce(&Java<'c>, &mut Recorder<'_>) -> Result<()>,
) -> i32 {
    call.run(EXECUTING, |java| {
        LISTS.get(list)?.record(|list| body(java, list))?;
        Ok(SUCCESS)
    })
}

fn region(list: &Recorder<'_>, pointer: i64, offset: i64, size: i64) -> Result<Region> {
    list.context().region(
        address(pointer)?,
        non_negative("the buffer offset", offset)?,
        non_negative("the size", size)?,
    )
}

impl<'c> LevelZeroByteBuffer<'c> {
    /// Some of the buffer's bytes, for a command of `list`.
    pub fn region(
        self,
        java: &Java<'c>,
        list: &Recorder<'_>,
        offset: i64,
        size: i64,
    ) -> Result<Region> {
        region(list, self.ptrBuffer(java)?.get(), offset, size)
    }
}

#[unsafe(export_name = native!("LevelZeroCommandList_zeCommandListClose_1native"))]
extern "system" fn close(call: Call, _: Receiver, list: Handle<CommandList>) -> i32 {
    call.run(EXECUTING, |java| {
        let list = LISTS.get(list)?;
        // Each thread has its own list. TornadoVM flushes one that it has never used only when it
        // resumes a failed execution on a new thread, past its last download.
        if let Err(error) = list.check_not_resuming()
            && java.is_tornado()
        {
            return Err(error);
        }
        list.close().map(|()| SUCCESS)
    })
}

#[unsafe(export_name = native!("LevelZeroCommandList_zeCommandListReset_1native"))]
extern "system" fn reset(call: Call, _: Receiver, list: Handle<CommandList>) -> i32 {
    call.run(EXECUTING, |_| LISTS.get(list)?.reset().map(|()| SUCCESS))
}

#[unsafe(export_name = native!("LevelZeroCommandList_zeCommandListAppendBarrier_1native"))]
extern "system" fn barrier<'c>(
    call: Call<'c>,
    _: Receiver,
    list: Handle<CommandList>,
    signal: ZeEventHandle<'c>,
    wait_count: i32,
    waits: Object<'c>,
) -> i32 {
    append(call, list, |java, list| list.barrier(order(java, signal, wait_count, waits)?))
}

#[unsafe(export_name = native!("LevelZeroCommandList_zeCommandListAppendLaunchKernel_1native"))]
extern "system" fn launch<'c>(
    call: Call<'c>,
    _: Receiver,
    list: Handle<CommandList>,
    kernel: Handle<Kernel>,
    groups: ZeGroupDispatch<'c>,
    signal: ZeEventHandle<'c>,
    wait_count: i32,
    waits: Object<'c>,
) -> i32 {
    append(call, list, |java, list| {
        let (x, y, z) =
            (groups.groupCountX(java)?, groups.groupCountY(java)?, groups.groupCountZ(java)?);
        let order = order(java, signal, wait_count, waits)?;
        let kernel = KERNELS.get(kernel)?;
        // A loop with a negative bound runs no round, but TornadoVM divides that bound into groups.
        let is_loop = || java.is_tornado() && kernel.strides();
        let groups = [x.get(), y.get(), z.get()].map(|it| if it < 0 && is_loop() { 0 } else { it });
        list.launch(kernel, groups, order)
    })
}

#[unsafe(export_name = native!("LevelZeroCommandList_zeCommandListAppendMemoryPrefetch_1native"))]
extern "system" fn prefetch<'c>(
    call: Call<'c>,
    _: Receiver,
    list: Handle<CommandList>,
    buffer: LevelZeroBufferInteger<'c>,
    size: i32,
) -> i32 {
    append(call, list, |java, list| {
        list.prefetch(region(list, buffer.ptrBuffer(java)?.get(), 0, size.into())?)
    })
}

#[unsafe(export_name = native!("LevelZeroCommandList_zeCommandListAppendMemAdvise_1native"))]
extern "system" fn advise<'c>(
    call: Call<'c>,
    _: Receiver,
    list: Handle<CommandList>,
    device: Handle<Device>,
    buffer: LevelZeroBufferInteger<'c>,
    size: i32,
    advice: i32,
) -> i32 {
    append(call, list, |java, list| {
        let region = region(list, buffer.ptrBuffer(java)?.get(), 0, size.into())?;
        list.advise(*DEVICES.get(device)?, region, unsigned("the advice", advice)?)
    })
}

#[unsafe(export_name = native!("LevelZeroCommandList_zeCommandListAppendWriteGlobalTimestamp_1native"))]
extern "system" fn write_global_timestamp<'c>(
    call: Call<'c>,
    _: Receiver,
    list: Handle<CommandList>,
    to: LevelZeroByteBuffer<'c>,
    signal: ZeEventHandle<'c>,
    wait_count: i32,
    waits: Object<'c>,
) -> i32 {
    append(call, list, |java, list| {
        let to = to.region(java, list, 0, size_of::<u64>() as i64)?;
        list.write_global_timestamp(to, order(java, signal, wait_count, waits)?)
    })
}

#[unsafe(export_name = native!("LevelZeroCommandList_zeCommandListAppendQueryKernelTimestamps_1native"))]
extern "system" fn query_kernel_timestamps<'c>(
    call: Call<'c>,
    _: Receiver,
    list: Handle<CommandList>,
    event_count: i32,
    event: ZeEventHandle<'c>,
    to: LevelZeroByteBuffer<'c>,
    offsets: Array<'c, i32>,
    signal: ZeEventHandle<'c>,
    wait_count: i32,
    waits: Object<'c>,
) -> i32 {
    append(call, list, |java, list| {
        if event_count != 1 {
            return Err(Error::bounds(format_args!("one event was given, not {event_count}")));
        }
        let offset = if offsets.is_null() { 0 } else { offsets.prefix(java, "the offsets", 1)?[0] };
        let to = to.region(java, list, offset.into(), KERNEL_TIMESTAMPS)?;
        list.query_kernel_timestamps(
            event.event(java)?,
            to,
            order(java, signal, wait_count, waits)?,
        )
    })
}

/// Java takes 1 to mean resolved.
#[unsafe(export_name = native!("ZeKernelTimeStampResult_resolve_1native"))]
extern "system" fn resolve<'c>(
    call: Call<'c>,
    _: Receiver,
    from: LevelZeroByteBuffer<'c>,
    to: ZeKernelTimeStampResult<'c>,
) -> i32 {
    call.run(Throws::UNCHECKED, |java| {
        let from = address(from.ptrBuffer(java)?.get())?;
        let ticks = Region::new(from, 0, KERNEL_TIMESTAMPS as usize)?.kernel_timestamps()?;
        to.globalKernelStart(java)?.set(ticks.global.kernelStart.cast_signed());
        to.globalKernelEnd(java)?.set(ticks.global.kernelEnd.cast_signed());
        to.contextKernelStart(java)?.set(ticks.context.kernelStart.cast_signed());
        to.contextKernelEnd(java)?.set(ticks.context.kernelEnd.cast_signed());
        Ok(1)
    })
}
