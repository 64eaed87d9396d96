//! `NativeCommandQueue`, through which one plan's array takes its data from another's.

use bridge::{Call, Handle, Receiver, Throws, symbol};
use opencl::Queue;
use support::{Error, non_negative};

use crate::UNCHECKED_STEP;
use crate::execution::on_queue;
use crate::handles::BUFFERS;

/// The destination becomes an alias of the source. Level Zero's addresses come here too, so
/// nothing can be checked.
#[unsafe(export_name = symbol!("opencl_natives_NativeCommandQueue_mapOnDeviceMemoryRegion"))]
extern "system" fn alias(call: Call, _: Receiver, _destination: i64, source: i64) -> i64 {
    call.run(Throws::UNCHECKED, |_| Ok(source))
}

/// Copies the source's payload, from `offset` elements in, to the destination's payload, until
/// either ends. Both sizes are bytes and include the header, which is counted in 4-byte words.
#[unsafe(export_name = symbol!("opencl_natives_NativeCommandQueue_mapOnDeviceMemoryNDRegion"))]
extern "system" fn copy_payload(
    call: Call,
    _: Receiver,
    queue: Handle<Queue>,
    destination: i64,
    source: i64,
    offset: i64,
    element_size: i32,
    header_words: i64,
    source_size: i64,
    destination_size: i64,
) -> i64 {
    call.run(UNCHECKED_STEP, |_| {
        on_queue(queue, |queue| {
            let (from, to) = (BUFFERS.get(source)?, BUFFERS.get(destination)?);
            let header = non_negative("the header size", header_words)?.saturating_mul(4);
            let skipped = non_negative("the offset", offset)?
                .saturating_mul(non_negative("the element size", element_size)?);
            let start = header.saturating_add(skipped);
            let rest = |what, size, start: usize| {
                non_negative(what, size)?.checked_sub(start).ok_or_else(|| {
                    Error::bounds(format_args!(
                        "{what} is {size} bytes, but the copy starts at {start}"
                    ))
                })
            };
            let size = rest("the source size", source_size, start)?.min(rest(
                "the destination size",
                destination_size,
                header,
            )?);
            queue.copy((&from, start), (&to, header), size)?;
            Ok(destination)
        })
    })
}
