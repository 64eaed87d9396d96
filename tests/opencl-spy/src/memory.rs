//! Keeps account of pinned memory: the buffers made with `CL_MEM_ALLOC_HOST_PTR`.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use crate::forward::{real, refuse};
use crate::{Status, Word, record};

const MEM_ALLOC_HOST_PTR: u64 = 1 << 4;

/// The size of each live pinned buffer.
static PINNED: Mutex<BTreeMap<Word, usize>> = Mutex::new(BTreeMap::new());
static PEAK: AtomicUsize = AtomicUsize::new(0);

pub fn peak_pinned_bytes() -> usize {
    PEAK.load(Ordering::Relaxed)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clCreateBuffer(
    context: Word,
    flags: u64,
    bytes: usize,
    host: Word,
    status: *mut Status,
) -> Word {
    // SAFETY: these are the caller's arguments for this very function.
    let buffer = unsafe {
        if let Some(failure) = record::call("clCreateBuffer") {
            return refuse(status, failure);
        }
        real!(clCreateBuffer(
            context => Word, flags => u64, bytes => usize, host => Word, status => *mut Status
        ) -> Word)
    };
    if buffer != 0 && flags & MEM_ALLOC_HOST_PTR != 0 {
        let mut pinned = PINNED.lock();
        pinned.insert(buffer, bytes);
        PEAK.fetch_max(pinned.values().sum(), Ordering::Relaxed);
    }
    record::made(buffer)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clReleaseMemObject(buffer: Word) -> Status {
    let failure = record::call("clReleaseMemObject");
    PINNED.lock().remove(&buffer);
    // SAFETY: this is the caller's argument for this very function.
    let status = unsafe { real!(clReleaseMemObject(buffer => Word) -> Status) };
    failure.unwrap_or(status)
}
