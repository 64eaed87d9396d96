//! Event pools, events, and the events that an `Append` native is given.

use std::sync::Arc;

use bridge::class::{Class, Instance};
use bridge::{Call, Handle, Java, Object, Objects, Receiver, Throws};
use levelzero::sys::ZE_RESULT_ERROR_INVALID_NULL_HANDLE;
use levelzero::{Context, Event, EventPool, Order};
use support::{Error, Result, non_negative};

use crate::classes::*;
use crate::deferral::created;
use crate::handles::*;
use crate::results::{EXECUTING, SUCCESS};

static EVENT_ARRAY: Class =
    Class::new(c"[Luk/ac/manchester/tornado/drivers/spirv/levelzero/ZeEventHandle;");

impl<'c> ZeEventHandle<'c> {
    pub fn event(self, java: &Java<'c>) -> Result<Arc<Event>> {
        get(&EVENTS, self.ptrZeEventHandle(java)?.get())
    }
}

/// `waits` is one `ZeEventHandle` or an array of them; Java's declarations have both, and `Object`.
#[inline]
pub fn order<'c>(
    java: &Java<'c>,
    signal: ZeEventHandle<'c>,
    wait_count: i32,
    waits: Object<'c>,
) -> Result<Order> {
    let mut order = Order::default();
    if !signal.is_null() {
        order.signal = optional(&EVENTS, signal.ptrZeEventHandle(java)?.get())?;
    }
    if wait_count != 0 {
        let handles =
            wait_list(java, non_negative("the number of wait events", wait_count)?, waits)?;
        order.waits =
            handles.into_iter().map(|handle| handle.event(java)).collect::<Result<_>>()?;
    }
    Ok(order)
}

fn wait_list<'c>(
    java: &Java<'c>,
    count: usize,
    waits: Object<'c>,
) -> Result<Vec<ZeEventHandle<'c>>> {
    const WHAT: &str = "the wait list";
    waits.non_null(WHAT)?;
    if EVENT_ARRAY.is_class_of(java, waits)? {
        // SAFETY: just checked.
        return unsafe { Objects::from_object(waits) }.prefix(java, WHAT, count);
    }
    match ZeEventHandle::cast(java, waits)? {
        Some(only) if count == 1 => Ok(vec![only]),
        Some(_) => Err(Error::bounds(format_args!("{WHAT} has one event, but {count} are needed"))),
        None => {
            Err(Error::argument(format_args!("{WHAT} is no ZeEventHandle, nor an array of them")))
        }
    }
}

// TornadoVM's profiler makes a pool and an event in the middle of each launch.
#[unsafe(export_name = native!("LevelZeroContext_zeEventPoolCreate_1native"))]
extern "system" fn create_pool<'c>(
    call: Call<'c>,
    _: Receiver,
    context: Handle<Context>,
    descriptor: ZeEventPoolDescriptor<'c>,
    device_count: i32,
    device: i64,
    out: ZeEventPoolHandle<'c>,
) -> i32 {
    call.run(EXECUTING, |java| {
        let out = out.ptrZeEventPoolHandle(java)?;
        let device = match device_count {
            0 => None,
            1 => Some(*get(&DEVICES, device)?),
            _ => {
                return Err(Error::bounds(format_args!(
                    "one device was given, not {device_count}"
                )));
            }
        };
        let pool = EventPool::new(CONTEXTS.get(context)?, device, descriptor.options(java)?);
        created(java, &POOLS, pool, out)
    })
}

#[unsafe(export_name = native!("LevelZeroContext_zeEventCreate_1native"))]
extern "system" fn create_event<'c>(
    call: Call<'c>,
    _: Receiver,
    pool: ZeEventPoolHandle<'c>,
    descriptor: ZeEventDescriptor<'c>,
    out: ZeEventHandle<'c>,
) -> i32 {
    call.run(EXECUTING, |java| {
        let out = out.ptrZeEventHandle(java)?;
        let event = match optional(&POOLS, pool.ptrZeEventPoolHandle(java)?.get())? {
            Some(pool) => Event::new(pool, &descriptor.options(java)?),
            None => Err(Error::argument("the event's pool was never created")
                .with_status(ZE_RESULT_ERROR_INVALID_NULL_HANDLE.cast_signed())),
        };
        created(java, &EVENTS, event, out)
    })
}

#[unsafe(export_name = native!("LevelZeroContext_zeEventPoolDestroy_1native"))]
extern "system" fn destroy_pool(call: Call, _: Receiver, pool: i64) -> i32 {
    call.run(Throws::UNCHECKED, |_| release(&POOLS, pool).map(|_| SUCCESS))
}

#[unsafe(export_name = native!("LevelZeroContext_zeEventDestroy_1native"))]
extern "system" fn destroy_event(call: Call, _: Receiver, event: i64) -> i32 {
    call.run(Throws::UNCHECKED, |_| release(&EVENTS, event).map(|_| SUCCESS))
}
