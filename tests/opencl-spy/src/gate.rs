//! Holds a kernel back until the test lets it go: a slow kernel that needs no clock.

use std::{ptr, slice};

use parking_lot::Mutex;

use crate::forward::{count_event, real};
use crate::{Status, Word, record};

const QUEUE_CONTEXT: u32 = 0x1090;
const COMPLETE: Status = 0;

enum Gate {
    Open,
    AwaitingKernel,
    Holding { user_event: Word },
}

static GATE: Mutex<Gate> = Mutex::new(Gate::Open);

pub fn hold_next_kernel() {
    *GATE.lock() = Gate::AwaitingKernel;
}

pub fn open() {
    let gate = std::mem::replace(&mut *GATE.lock(), Gate::Open);
    if let Gate::Holding { user_event } = gate {
        // SAFETY: the gate held the only reference of ours to this event, which is still incomplete.
        unsafe {
            real!(clSetUserEventStatus(user_event => Word, COMPLETE => Status) -> Status);
            real!(clReleaseEvent(user_event => Word) -> Status);
        }
    }
}

/// The event on which the kernel being launched must wait, if it is the one to hold.
///
/// # Safety
/// `queue` is a live command queue.
unsafe fn close_on(queue: Word) -> Option<Word> {
    let mut gate = GATE.lock();
    if !matches!(*gate, Gate::AwaitingKernel) {
        return None;
    }
    let mut context: Word = 0;
    // SAFETY: the queue, and so its context, is live; `context` has the size given.
    let user_event = unsafe {
        real!(clGetCommandQueueInfo(
            queue => Word, QUEUE_CONTEXT => u32, size_of::<Word>() => usize,
            &raw mut context => *mut Word, 0 => Word
        ) -> Status);
        real!(clCreateUserEvent(context => Word, 0 => Word) -> Word)
    };
    *gate = Gate::Holding { user_event };
    Some(user_event)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clEnqueueNDRangeKernel(
    queue: Word,
    kernel: Word,
    dimensions: u32,
    offset: Word,
    global: Word,
    local: Word,
    wait_count: u32,
    wait_list: *const Word,
    event: Word,
) -> Status {
    if let Some(status) = record::call("clEnqueueNDRangeKernel") {
        return status;
    }
    let mut waits = Vec::new();
    // SAFETY: the caller's queue is live and its list has `wait_count` events. The other arguments
    // are the caller's for this very function.
    let status = unsafe {
        if wait_count > 0 {
            waits.extend(slice::from_raw_parts(wait_list, wait_count as usize));
        }
        waits.extend(close_on(queue));
        let list = if waits.is_empty() { ptr::null() } else { waits.as_ptr() };
        real!(clEnqueueNDRangeKernel(
            queue => Word, kernel => Word, dimensions => u32, offset => Word, global => Word,
            local => Word, waits.len() as u32 => u32, list => *const Word, event => Word
        ) -> Status)
    };
    count_event(status, event)
}
