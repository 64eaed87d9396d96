//! The driver's ways of moving bytes between the host and one part of a buffer.

use std::ptr;
use std::sync::Arc;

use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION};
use opencl3::types::CL_BLOCKING;
use support::Result;
use support::host::HostBytes;
use support::staging::{self, Lease, Link};

use crate::Buffer;
use crate::pinned::PinnedSlab;
use crate::queue::{Borrows, Command, Fence, Snapshot, Step, Target};
use crate::status::{CL_SUCCESS, check};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Upload,
    Download,
}

/// Bytes that are known to lie within a buffer, and the way that they are to travel.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub buffer: &'a Arc<Buffer>,
    pub offset: usize,
    pub size: usize,
    pub direction: Direction,
}

impl Region<'_> {
    /// One read or write by the driver.
    ///
    /// # Safety
    /// `host` must be valid for the region's size until the command is complete.
    pub unsafe fn copy(self, to: Target, host: *mut u8, blocking: bool) -> Result<()> {
        let Self { buffer, offset, size, direction } = self;
        let (api, raw, blocking) = (buffer.context.api, buffer.raw(), blocking.into());
        let Target { queue, count, waits, event } = to;
        // SAFETY: the buffer is alive and holds the region; the caller vouches for `host`.
        let (function, status) = unsafe {
            match direction {
                Direction::Upload => {
                    let write = api.clEnqueueWriteBuffer()?;
                    (
                        "Write",
                        write(queue, raw, blocking, offset, size, host.cast(), count, waits, event),
                    )
                }
                Direction::Download => {
                    let read = api.clEnqueueReadBuffer()?;
                    (
                        "Read",
                        read(queue, raw, blocking, offset, size, host.cast(), count, waits, event),
                    )
                }
            }
        };
        check(status, format_args!("clEnqueue{function}Buffer({size} bytes at offset {offset})"))
    }

    /// Moves the region in chunks through `lease`, and returns when that is done.
    pub fn stage(
        self,
        command: &mut Command<'_>,
        lease: Lease<'_, PinnedSlab>,
        host: &dyn HostBytes,
    ) -> Result<()> {
        let mut link = Chunks { region: self, command };
        match self.direction {
            Direction::Upload => staging::upload(&mut link, lease, host),
            Direction::Download => staging::download(&mut link, lease, host),
        }
    }

    /// Copies in place, on a device that shares the host's memory, and returns when that is done.
    /// The wait for earlier commands is over before `host` is pinned.
    pub fn map(self, command: &mut Command<'_>, host: &dyn HostBytes) -> Result<()> {
        let Self { buffer, offset, size, direction } = self;
        let (context, raw) = (&buffer.context, buffer.raw());
        let (map, unmap) =
            (context.api.clEnqueueMapBuffer()?, context.api.clEnqueueUnmapMemObject()?);
        let access = match direction {
            Direction::Download => CL_MAP_READ,
            Direction::Upload if context.modern => CL_MAP_WRITE_INVALIDATE_REGION,
            Direction::Upload => CL_MAP_WRITE,
        };
        let mut mapped = ptr::null_mut();
        command.run(|Target { queue, count, waits, event }| {
            let mut status = CL_SUCCESS;
            // SAFETY: the buffer is alive and holds the region.
            mapped = unsafe {
                map(queue, raw, CL_BLOCKING, access, offset, size, count, waits, event, &mut status)
            };
            check(status, format_args!("clEnqueueMapBuffer({size} bytes at offset {offset})"))
        })?;
        // SAFETY: the mapping has `size` bytes, and lasts until the unmap below.
        let copied = unsafe {
            match direction {
                Direction::Upload => host.copy_to(0, mapped.cast(), size),
                Direction::Download => host.copy_from(0, mapped.cast(), size),
            }
        };
        let fence = command.start(|Target { queue, count, waits, event }| {
            // SAFETY: this ends the mapping made above.
            check(
                unsafe { unmap(queue, raw, mapped, count, waits, event) },
                "clEnqueueUnmapMemObject",
            )
        })?;
        command.wait(fence).and(copied)
    }

    /// Enqueues an upload of `bytes`, which the queue keeps until it is complete.
    pub fn upload_snapshot(self, command: &mut Command<'_>, mut bytes: Vec<u8>) -> Result<()> {
        assert!(self.direction == Direction::Upload && bytes.len() == self.size);
        let Self { buffer, offset, size, .. } = self;
        let step =
            Step::Upload { buffer: buffer.clone(), offset, source: bytes.as_mut_ptr(), size };
        let snapshot = Snapshot { bytes, buffer: Arc::downgrade(buffer), offset };
        // SAFETY: moving a vector leaves its bytes in place.
        unsafe { command.defer(Borrows::Snapshot(snapshot), step) }
    }
}

struct Chunks<'a, 'queue> {
    region: Region<'a>,
    command: &'a mut Command<'queue>,
}

impl Link for Chunks<'_, '_> {
    type Fence = Fence;

    unsafe fn start(&mut self, slab: *mut u8, at: usize, length: usize) -> Result<Fence> {
        let chunk = Region { offset: self.region.offset + at, size: length, ..self.region };
        // SAFETY: the caller keeps the slab until the fence has been waited for.
        self.command.start(|to| unsafe { chunk.copy(to, slab, false) })
    }

    fn wait(&mut self, fence: Fence) -> Result<()> {
        self.command.wait(fence)
    }
}
