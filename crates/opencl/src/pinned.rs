//! Pinned host memory. OpenCL gives it as a mapped buffer made with `CL_MEM_ALLOC_HOST_PTR`.

use std::ptr;
use std::sync::Arc;

use observe::Held;
use once_cell::sync::OnceCell;
use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE};
use opencl3::types::CL_BLOCKING;
use support::Result;
use support::staging::{Lease, Pool, Slab};

use crate::api::Api;
use crate::owned::Owned;
use crate::status::{CL_SUCCESS, check};
use crate::{Context, Device};

pub struct PinnedPool {
    device: &'static Device,
    slabs: Pool<PinnedSlab>,
    /// A queue of our own, since slabs outlive the callers' queues.
    mapping_queue: OnceCell<Arc<Owned>>,
}

pub struct PinnedSlab {
    api: &'static Api,
    address: usize,
    buffer: Owned,
    queue: Arc<Owned>,
    _held: Held,
}

impl PinnedPool {
    pub fn new(device: &'static Device) -> Self {
        let slabs = Pool::new(device.pinned_budget.clone());
        Self { device, slabs, mapping_queue: OnceCell::new() }
    }

    /// Slabs for a transfer of `size` bytes, if any are to be had. `context` is the pool's own.
    pub fn lease(&self, context: &Context, size: usize) -> Option<Lease<'_, PinnedSlab>> {
        self.slabs.lease(size, |slab_size| self.allocate(context, slab_size))
    }

    fn allocate(&self, context: &Context, size: usize) -> Result<PinnedSlab> {
        let api = context.api;
        let queue = self.mapping_queue.get_or_try_init(|| {
            crate::queue::create_driver_queue(context, self.device, 0).map(Arc::new)
        })?;
        let (create, map) = (api.clCreateBuffer()?, api.clEnqueueMapBuffer()?);
        let flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
        // SAFETY: the context is alive, and these flags take no host pointer.
        let buffer = unsafe {
            Owned::create("clCreateBuffer(pinned memory)", api.clReleaseMemObject()?, |status| {
                create(context.raw(), flags, size, ptr::null_mut(), status)
            })?
        };
        let (access, mut status) = (CL_MAP_READ | CL_MAP_WRITE, CL_SUCCESS);
        let (no_waits, no_event) = (ptr::null(), ptr::null_mut());
        // SAFETY: queue and buffer are alive, and the range is the whole buffer.
        let address = unsafe {
            map(
                queue.raw(),
                buffer.raw(),
                CL_BLOCKING,
                access,
                0,
                size,
                0,
                no_waits,
                no_event,
                &mut status,
            )
        };
        check(status, "clEnqueueMapBuffer(pinned memory)")?;
        Ok(PinnedSlab {
            api,
            address: address as usize,
            buffer,
            queue: queue.clone(),
            _held: Held::staging(size),
        })
    }
}

impl PinnedSlab {
    fn unmap(&self) -> Result<()> {
        let (unmap, finish) = (self.api.clEnqueueUnmapMemObject()?, self.api.clFinish()?);
        let (queue, buffer) = (self.queue.raw(), self.buffer.raw());
        // SAFETY: this ends the one mapping of the buffer, which no transfer is using.
        unsafe {
            let status = unmap(queue, buffer, self.address as _, 0, ptr::null(), ptr::null_mut());
            check(status, "clEnqueueUnmapMemObject(pinned memory)")?;
            check(finish(queue), "clFinish")
        }
    }
}

// SAFETY: the buffer stays mapped until the slab is dropped.
unsafe impl Slab for PinnedSlab {
    fn address(&self) -> *mut u8 {
        self.address as _
    }
}

impl Drop for PinnedSlab {
    fn drop(&mut self) {
        if let Err(error) = self.unmap() {
            log::warn!("{error}");
        }
    }
}
