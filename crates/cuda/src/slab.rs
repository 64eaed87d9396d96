//! Pinned memory from the driver, and the slabs of it through which we stage copies.

use cudarc::driver::sys::CU_MEMHOSTALLOC_PORTABLE;
use observe::Held;
use support::{Result, staging};

use crate::api::{Raw, call, log_failed_release};

pub(crate) fn host_alloc(size: usize) -> Result<Raw<u8>> {
    // SAFETY: the output is valid.
    Raw::from_driver(|out| unsafe {
        call!(cuMemHostAlloc(out, size, CU_MEMHOSTALLOC_PORTABLE), "{size} bytes")
    })
}

/// Staging memory. It is made and dropped with its context current.
pub(crate) struct Slab {
    memory: Raw<u8>,
    _held: Held,
}

impl Slab {
    pub fn new(size: usize) -> Result<Self> {
        Ok(Self { memory: host_alloc(size)?, _held: Held::staging(size) })
    }
}

// SAFETY: the memory is freed only by `drop`.
unsafe impl staging::Slab for Slab {
    fn address(&self) -> *mut u8 {
        self.memory.get()
    }
}

impl Drop for Slab {
    fn drop(&mut self) {
        // SAFETY: we own the memory, and a slab is idle whenever it is not leased.
        log_failed_release(unsafe { call!(cuMemFreeHost(self.memory.get())) });
    }
}
