//! Copies in chunks through our own memory. They have ended when they return.

use support::Result;
use support::host::HostBytes;
use support::staging::{self, Lease, Link};

use super::transfer::may_stage;
use super::{Command, Operation};
use crate::event::Event;
use crate::memory::Region;
use crate::pinned;
use crate::slab::Slab;

struct Chunks<'a> {
    operation: &'a Operation<'a>,
    region: &'a Region,
    command: fn(&Region, usize, *mut u8, usize) -> Command,
}

impl Link for Chunks<'_> {
    /// `None` stands for the whole stream.
    type Fence = Option<Event>;

    unsafe fn start(&mut self, slab: *mut u8, at: usize, length: usize) -> Result<Self::Fence> {
        pinned::reclaim(slab, length);
        // SAFETY: the caller vouches for the slab.
        unsafe { self.operation.issue(&(self.command)(self.region, at, slab, length))? };
        if at + length == self.region.bytes.len() {
            return Ok(None);
        }
        // Without its event the chunk is still in flight, so it must be waited for all the same.
        Ok(self.operation.stream.record(false).ok())
    }

    fn wait(&mut self, fence: Self::Fence) -> Result<()> {
        let Some(event) = fence else { return self.operation.stream.finish() };
        event.wait().inspect_err(|_| drop(self.operation.stream.finish()))
    }
}

impl Operation<'_> {
    pub(super) fn upload_staged(&self, region: &Region, source: &dyn HostBytes) -> Result<()> {
        let command = |region: &_, at, from: *mut u8, size| Command::upload(region, at, from, size);
        let mut chunks = Chunks { operation: self, region, command };
        staging::upload(&mut chunks, self.lease(source.size()), source)
    }

    pub(super) fn download_staged(&self, region: &Region, target: &dyn HostBytes) -> Result<()> {
        let mut chunks = Chunks { operation: self, region, command: Command::download };
        staging::download(&mut chunks, self.lease(target.size()), target)
    }

    fn lease(&self, size: usize) -> Lease<'_, Slab> {
        let context = &self.stream.context;
        let allocate = |size| context.run(|| Slab::new(size));
        let pinned = may_stage().then(|| context.staging.lease(size, allocate));
        pinned.flatten().unwrap_or_else(|| Lease::pageable(size))
    }
}
