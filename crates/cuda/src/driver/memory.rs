//! Device memory, and pinned memory from the driver.

use std::sync::Arc;

use cudarc::driver::sys::{CU_MEMHOSTALLOC_PORTABLE, CUpointer_attribute};
use observe::Held;
use support::{Result, staging};

use super::api::Raw;
use super::context::DriverContext;
use super::loader::call;

/// Whoever gives it to the device keeps it until that work is complete.
pub struct DeviceMemory {
    pub address: u64,
    context: Arc<DriverContext>,
}

impl DeviceMemory {
    pub fn new(context: &Arc<DriverContext>, size: usize) -> Result<Self> {
        let mut address = 0;
        // SAFETY: the output is valid.
        context.run(|| unsafe { call!(cuMemAlloc_v2(&mut address, size), "{size} bytes") })?;
        Ok(Self { address, context: context.clone() })
    }
}

impl Drop for DeviceMemory {
    fn drop(&mut self) {
        // SAFETY: we own the memory, and the work that used it has ended.
        self.context.release(|| unsafe { call!(cuMemFree_v2(self.address)) });
    }
}

pub fn host_alloc(context: &DriverContext, size: usize) -> Result<Raw<u8>> {
    // SAFETY: the output is valid.
    let allocate =
        |out| unsafe { call!(cuMemHostAlloc(out, size, CU_MEMHOSTALLOC_PORTABLE), "{size} bytes") };
    context.run(|| Raw::from_driver(allocate))
}

/// A number that no other pinning in this process has had. `None` if `address` is not pinned.
pub fn pinning_id(context: &DriverContext, address: usize) -> Option<u64> {
    let (mut id, attribute) = (0, CUpointer_attribute::CU_POINTER_ATTRIBUTE_BUFFER_ID as u32);
    // SAFETY: the output has this attribute's size, and the driver only looks the address up.
    let ask = || unsafe { call!(cuPointerGetAttribute(&mut id, attribute, address as u64)) };
    context.run(ask).ok().map(|()| id)
}

/// Pinned memory through which we stage copies.
pub struct Slab {
    memory: Raw<u8>,
    context: Arc<DriverContext>,
    _held: Held,
}

impl Slab {
    pub fn new(context: &Arc<DriverContext>, size: usize) -> Result<Self> {
        let memory = host_alloc(context, size)?;
        Ok(Self { memory, context: context.clone(), _held: Held::staging(size) })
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
        self.context.release(|| unsafe { call!(cuMemFreeHost(self.memory.get())) });
    }
}
