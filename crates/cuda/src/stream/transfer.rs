//! Copies between host and device, each by the cheapest route that is safe for its host memory.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use observe::{Direction, Work};
use support::host::HostBytes;
use support::settings::{self, Staging};
use support::{Error, Result, non_negative, staging};

use super::{Command, Marks, Operation, Span, Stream};
use crate::context_block::{BLOCK_SIZE, Contents};
use crate::memory::Region;
use crate::nvtx;
use crate::pinned::{self, Hold, PinnedRange, Pinning};

/// The driver sends this much along with the command itself, without waiting for the stream.
const LARGEST_SNAPSHOT: usize = 64 << 10;
const MOST_SNAPSHOTS: usize = 1024;
/// From this size on an event is cheap, and lets TornadoVM's staging ring wait for one slot alone.
const SIZE_WORTH_AN_EVENT: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Completion {
    /// The stream is idle on return, unless it is capturing.
    OnReturn,
    /// Memory that is not pinned may still be dealt with on return, and a Java array always is.
    Later,
}

/// The device's side of a copy, and how to run it.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub address: u64,
    pub size: i64,
    pub completion: Completion,
    pub timed: bool,
}

/// How the bytes get between the caller's memory and the driver.
enum Route {
    Pinned(*mut u8, Arc<PinnedRange>),
    /// The driver stages it, and may block to do so.
    Pageable(*mut u8),
    /// The driver must not see it: it moves, or its pinning is unusable.
    Indirect,
}

impl Stream {
    /// `source` is a result because an upload that fails for a bad one must stick too.
    pub fn upload(
        self: &Arc<Self>,
        transfer: Transfer,
        source: Result<impl HostBytes>,
    ) -> Result<Span> {
        let _range = nvtx::Range::new(c"PTX H2D");
        let region = self.region(transfer);
        let uploaded = self.run_transfer(transfer, &region, source, |target, source| {
            match self.context_block_contents(target, source)? {
                Some(contents) => self.upload_block(target, contents, transfer.timed),
                None => {
                    target.allocation.bring_up_to_date()?;
                    self.operate(work(Direction::Upload, target), transfer.marks(), |it| {
                        it.upload(target, source)
                    })
                }
            }
        });
        if let (Err(error), Ok(Some(Region { allocation, bytes }))) = (&uploaded, &region) {
            allocation.taint.mark(bytes.clone(), error, Some(&self.culprit));
        }
        uploaded
    }

    pub fn download(
        self: &Arc<Self>,
        transfer: Transfer,
        target: Result<impl HostBytes>,
    ) -> Result<Span> {
        let _range = nvtx::Range::new(c"PTX D2H");
        self.run_transfer(transfer, &self.region(transfer), target, |source, target| {
            source.allocation.taint.check(&source.bytes)?;
            source.allocation.bring_up_to_date()?;
            let completion = transfer.completion;
            self.operate(work(Direction::Download, source), transfer.marks(), |it| {
                it.download(source, target, completion)
            })
        })
    }

    /// `None` for an empty transfer, whose address may be anything.
    fn region(&self, transfer: Transfer) -> Result<Option<Region>> {
        let size = non_negative("the transfer size", transfer.size)?;
        if size == 0 {
            return Ok(None);
        }
        let region = Region::find(transfer.address, size)?;
        if !Arc::ptr_eq(&region.allocation.context, &self.context) {
            self.reaches_other_contexts.store(true, Relaxed);
        }
        Ok(Some(region))
    }

    fn run_transfer(
        self: &Arc<Self>,
        transfer: Transfer,
        region: &Result<Option<Region>>,
        host: Result<impl HostBytes>,
        copy: impl FnOnce(&Region, &dyn HostBytes) -> Result<Span>,
    ) -> Result<Span> {
        self.attempt(|| {
            let host = host?;
            let span = match region.as_ref().map_err(Clone::clone)? {
                Some(region) if region.bytes.len() == host.size() => copy(region, &host)?,
                Some(_) => return Err(Error::internal("a transfer's two sides differ in size")),
                None => self.mark(transfer.marks())?,
            };
            if transfer.completion == Completion::OnReturn {
                self.finish()?;
            }
            Ok(span)
        })
    }

    /// The bytes to upload, if they fill what may be a context block and can be taken now. Java
    /// overwrites them for the next launch without waiting, so they are taken on the slow path too.
    fn context_block_contents(
        &self,
        target: &Region,
        source: &dyn HostBytes,
    ) -> Result<Option<Contents>> {
        let fills_block = target.allocation.block.is_some() && source.size() == BLOCK_SIZE;
        if !fills_block || self.is_capturing() {
            return Ok(None);
        }
        if matches!(self.route(target, source)?, Route::Pinned(_, range) if range.receives.load(Relaxed))
        {
            return Ok(None);
        }
        let mut contents = [0; BLOCK_SIZE];
        // SAFETY: `contents` has room for that many bytes.
        unsafe { source.copy_to(0, contents.as_mut_ptr(), BLOCK_SIZE)? };
        Ok(Some(contents))
    }

    fn upload_block(
        self: &Arc<Self>,
        target: &Region,
        contents: Contents,
        timed: bool,
    ) -> Result<Span> {
        let block = target.allocation.block.as_ref().filter(|_| settings::get().fast_path);
        target.allocation.taint.overwritten(&target.bytes);
        if !timed && block.is_some_and(|block| block.note(contents)) {
            let ticket = Arc::new(self.ticket());
            return Ok(Span { before: ticket.clone(), after: ticket });
        }
        let upload = |operation: &Operation<'_>| operation.upload_snapshot(target, contents.into());
        let span = self.operate(work(Direction::Upload, target), Marks::new(timed), upload)?;
        if let Some(block) = block {
            block.uploaded(contents, span.after.clone());
        }
        Ok(span)
    }

    fn route(&self, region: &Region, host: &dyn HostBytes) -> Result<Route> {
        let Some(address) = host.address() else { return Ok(Route::Indirect) };
        let pinning = match self.is_capturing() {
            true => Pinning::of(address, host.size()),
            false => Pinning::for_copy(address, host.size(), &region.allocation),
        };
        Ok(match pinning {
            Pinning::Whole(range) => Route::Pinned(address, range),
            Pinning::None => Route::Pageable(address),
            Pinning::Unusable => {
                // We are about to touch it ourselves, and the device may not be done with it.
                self.finish()?;
                Route::Indirect
            }
        })
    }
}

impl Transfer {
    fn marks(&self) -> Marks {
        let is_long =
            self.completion == Completion::Later && self.size >= SIZE_WORTH_AN_EVENT as i64;
        match Marks::new(self.timed) {
            Marks::None if is_long => Marks::EventAfter,
            marks => marks,
        }
    }
}

fn work(direction: Direction, region: &Region) -> Work<&'static str> {
    Work::Transfer { direction, bytes: region.bytes.len() }
}

pub(super) fn may_stage() -> bool {
    settings::get().fast_path && settings::get().staging != Staging::Never
}

fn is_left_to_the_driver(size: usize) -> bool {
    size < staging::WORTHWHILE_SIZE || !may_stage()
}

impl Operation<'_> {
    fn upload(&self, target: &Region, source: &dyn HostBytes) -> Result<()> {
        let (route, size) = (self.stream.route(target, source)?, source.size());
        let command = |from: *mut u8| Command::upload(target, 0, from, size);
        if self.capture.is_some() {
            return self.capture_copy(target, route, command);
        }
        // Beforehand, because a failure on the submitting thread may mark it again at any moment.
        target.allocation.taint.overwritten(&target.bytes);
        match route {
            // SAFETY: `HostBytes` keeps the memory for the transfer.
            Route::Pinned(from, _range) => unsafe { self.issue_soon(command(from)) },
            // SAFETY: as above.
            Route::Pageable(from) if is_left_to_the_driver(size) => unsafe {
                self.issue(&command(from))
            },
            Route::Indirect if size <= LARGEST_SNAPSHOT && settings::get().fast_path => {
                self.upload_snapshot(target, source.snapshot()?)
            }
            _ => self.upload_staged(target, source),
        }
    }

    fn upload_snapshot(&self, target: &Region, snapshot: Vec<u8>) -> Result<()> {
        pinned::reclaim(snapshot.as_ptr(), snapshot.len());
        // SAFETY: the stream keeps the snapshot until the copy ends.
        unsafe { self.issue_soon(Command::upload(target, 0, snapshot.as_ptr(), snapshot.len()))? };
        if self.stream.progress.keep(snapshot) > MOST_SNAPSHOTS {
            self.stream.finish()?;
        }
        Ok(())
    }

    fn download(&self, source: &Region, target: &dyn HostBytes, when: Completion) -> Result<()> {
        let (route, size) = (self.stream.route(source, target)?, target.size());
        let command = |to: *mut u8| Command::download(source, 0, to, size);
        if let Route::Pinned(_, range) = &route
            && (when == Completion::Later || self.capture.is_some())
        {
            range.receives.store(true, Relaxed);
        }
        match route {
            route if self.capture.is_some() => self.capture_copy(source, route, command),
            // SAFETY: `HostBytes` keeps the memory for the transfer.
            Route::Pinned(to, _range) => unsafe { self.issue_soon(command(to)) },
            Route::Pageable(to) if is_left_to_the_driver(size) => {
                // SAFETY: as above.
                unsafe { self.issue(&command(to))? };
                // Most drivers have waited already. Staged uploads from this memory rely on it.
                self.stream.finish()
            }
            _ => self.download_staged(source, target),
        }
    }

    /// Adds a copy to the graph, which will use the caller's own memory each time it runs.
    fn capture_copy(
        &self,
        region: &Region,
        route: Route,
        command: impl FnOnce(*mut u8) -> Command,
    ) -> Result<()> {
        let (Some(capture), Route::Pinned(host, _) | Route::Pageable(host)) =
            (&self.capture, &route)
        else {
            return Err(Error::argument(
                "a CUDA graph cannot copy a Java array, which moves, or memory that is pinned in \
                 part; use an off-heap array such as FloatArray, or do without withCUDAGraph()",
            ));
        };
        // SAFETY: whoever launches the graph keeps the memory for it.
        unsafe { self.issue(&command(*host))? };
        let mut resources = capture.resources.lock();
        resources.add_allocation(&region.allocation);
        if let Route::Pinned(_, range) = &route {
            resources.host_memory.push(Hold::new(range));
        }
        Ok(())
    }
}
