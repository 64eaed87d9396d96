//! Remembers the newest context's callback, so that a test can make the driver complain.

use std::ffi::c_char;

use parking_lot::Mutex;

use crate::forward::{real, refuse};
use crate::{Word, record};

type Callback = unsafe extern "C" fn(*const c_char, Word, usize, Word);

/// The callback, and the data that it wants back.
static LISTENER: Mutex<Option<(Callback, Word)>> = Mutex::new(None);

pub fn complain() {
    if let Some((callback, data)) = *LISTENER.lock() {
        // SAFETY: this is how a driver calls it, and the test keeps the context alive.
        unsafe { callback(c"the spy complains".as_ptr(), 0, 0, data) };
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clCreateContext(
    properties: Word,
    count: u32,
    devices: Word,
    callback: Option<Callback>,
    data: Word,
    status: Word,
) -> Word {
    if let Some(failure) = record::call("clCreateContext") {
        // SAFETY: this is where the caller wants the status.
        return unsafe { refuse(status as _, failure) };
    }
    *LISTENER.lock() = callback.map(|callback| (callback, data));
    // SAFETY: these are the caller's arguments for this very function.
    record::made(unsafe {
        real!(clCreateContext(
            properties => Word, count => u32, devices => Word,
            callback => Option<Callback>, data => Word, status => Word
        ) -> Word)
    })
}
