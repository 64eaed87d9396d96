//! Copies between host and device, each by the cheapest route that is safe for its host memory.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use observe::{Direction, Work};
use order::{Issue, Outputs};
use support::host::HostBytes;
use support::{Error, Result, non_negative, settings, staging};
use tornado::claims::Claim;
use tornado::context_block::{self, Contents};
use tornado::postponed::Use;
use tornado::registrations::Pinning;

use super::command::{Command, HostMemory};
use super::memory::Region;
use super::operation::{Fences, Operation};
use super::pinned::{self, PinnedRange, RANGES, may_stage};
use super::stream::Stream;
use super::ticket::Tickets;

/// The driver sends this much along with the command itself, without waiting for the stream.
const LARGEST_HOST_COPY: usize = 64 << 10;
/// From this size on a fence is cheap, and lets the caller wait for this copy alone.
const SIZE_WORTH_A_FENCE: i64 = 1 << 20;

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
    /// The execution will end in [`Stream::seem_finished`], which an upload that still reads the
    /// caller's memory would turn into a real wait.
    pub runs_ahead: bool,
}

impl Transfer {
    /// `None` for an empty transfer, whose address may be anything.
    fn region(&self) -> Result<Option<Region>> {
        let size = non_negative("the transfer size", self.size)?;
        (size > 0).then(|| Region::find(self.address, size)).transpose()
    }

    fn fences(&self) -> Fences {
        let is_long = self.completion == Completion::Later && self.size >= SIZE_WORTH_A_FENCE;
        match Fences::new(self.timed) {
            Fences::None if is_long => Fences::After,
            fences => fences,
        }
    }
}

/// How the bytes get between the caller's memory and the driver.
enum Route {
    Pinned(*mut u8, Arc<PinnedRange>),
    /// The driver stages it, and may block to do so.
    Pageable(*mut u8),
    /// The driver must not see it: it moves, or its pinning is unusable.
    Indirect,
}

/// The caller's own memory, for the driver to copy.
struct Direct {
    host: HostMemory,
    issue: Issue,
    /// Must last until the driver has taken or delivered the bytes.
    _kept_pageable: Option<Claim<'static>>,
}

impl Route {
    /// False if a download may have yet to fill the memory.
    fn can_be_read_now(&self) -> bool {
        !matches!(self, Self::Pinned(_, range) if range.receives.load(Relaxed))
    }
}

impl Stream {
    /// `from` is a result because an upload that fails for a bad one must poison its target too.
    pub fn upload(self: &Arc<Self>, to: Transfer, from: Result<impl HostBytes>) -> Result<Tickets> {
        let region = to.region();
        let written = region.iter().flatten();
        let outputs =
            Outputs::of(written.map(|it| (it.allocation.poison.clone(), it.bytes.clone())));
        self.operate(&outputs, to.fences(), |it| {
            it.transfer(to, region, &from?, |target, source| {
                it.upload(target, source, to.runs_ahead)
            })
        })
    }

    pub fn download(
        self: &Arc<Self>,
        from: Transfer,
        to: Result<impl HostBytes>,
    ) -> Result<Tickets> {
        self.operate(&Outputs::default(), from.fences(), |it| {
            it.transfer(from, from.region(), &to?, |source, to| {
                it.download(source, to, from.completion)
            })
        })
    }

    /// Copies `size` bytes between two device addresses, and returns when that is done.
    pub fn copy(self: &Arc<Self>, from: u64, to: u64, size: usize) -> Result<()> {
        let to = Region::find(to, size);
        let outputs =
            Outputs::of(to.iter().map(|it| (it.allocation.poison.clone(), it.bytes.clone())));
        self.operate(&outputs, Fences::None, |it| {
            let (from, to) = (Region::find(from, size)?, to?);
            it.using([&*from.allocation, &*to.allocation].into_iter(), || it.copy(&from, &to))?;
            self.finish()
        })
    }
}

/// The bytes to upload, if they fill what may be a context block and can be taken now. The caller
/// overwrites them for the next launch without waiting, so they are taken on the slow path too.
fn context_block_contents(
    target: &Region,
    source: &dyn HostBytes,
    route: &Route,
) -> Result<Option<Contents>> {
    let fills_block = target.allocation.block.is_some() && source.size() == context_block::SIZE;
    if !fills_block || !route.can_be_read_now() {
        return Ok(None);
    }
    let mut contents = Contents::default();
    // SAFETY: `contents` has room for that many bytes.
    unsafe { source.copy_to(0, contents.as_mut_ptr(), contents.len())? };
    Ok(Some(contents))
}

fn work(direction: Direction, region: &Region) -> Option<Work<&'static str>> {
    Some(Work::Transfer { direction, bytes: region.bytes.len() })
}

impl Operation<'_> {
    fn transfer(
        &self,
        transfer: Transfer,
        region: Result<Option<Region>>,
        host: &dyn HostBytes,
        copy: impl FnOnce(&Region, &dyn HostBytes) -> Result<Tickets>,
    ) -> Result<Tickets> {
        let tickets = match region? {
            Some(region) if region.bytes.len() == host.size() => {
                self.using([&*region.allocation].into_iter(), || copy(&region, host))?
            }
            Some(_) => return Err(Error::internal("a transfer's two sides differ in size")),
            None => self.run(None, || Ok(()))?,
        };
        if transfer.completion == Completion::OnReturn {
            self.stream.finish()?;
        }
        Ok(tickets)
    }

    fn route(&self, region: &Region, host: &dyn HostBytes, how: Use) -> Result<Route> {
        let Some(address) = host.address() else { return Ok(Route::Indirect) };
        let memory = pinned::addresses(address, host.size());
        let pinning = match self.is_captured {
            true => pinned::for_capture(&memory, region.allocation.number),
            false => match RANGES.for_copy(&memory, region.allocation.number) {
                Pinning::None => pinned::for_use(&memory, how),
                pinning => pinning,
            },
        };
        match pinning {
            Pinning::Whole(range) => Ok(Route::Pinned(address, range)),
            Pinning::None => Ok(Route::Pageable(address)),
            // We are about to touch it ourselves, and the device may not be done with it.
            Pinning::Unusable => self.stream.finish().map(|()| Route::Indirect),
        }
    }

    /// `None` if the bytes are to go through memory of our own.
    fn direct(&self, route: Route, size: usize) -> Result<Option<Direct>> {
        let (address, pinned, issue, claim) = match route {
            Route::Pinned(address, range) => (address, Some(range), Issue::Soon, None),
            Route::Pageable(address) if self.is_captured => (address, None, Issue::Now, None),
            Route::Pageable(address) if size < staging::WORTHWHILE_SIZE || !may_stage() => {
                match pinned::keep_pageable(&pinned::addresses(address, size)) {
                    Some(claim) => (address, None, Issue::Now, Some(claim)),
                    None => return Ok(None),
                }
            }
            _ if !self.is_captured => return Ok(None),
            _ => {
                return Err(Error::argument(
                    "a CUDA graph cannot copy a Java array, which moves, or memory that is pinned in \
                     part; use an off-heap array such as FloatArray, do without withCUDAGraph(), or \
                     run with the guard of tornado-native, which leaves a graph with Java arrays \
                     uncaptured",
                ));
            }
        };
        // SAFETY: `HostBytes` keeps the memory for the transfer, as whoever launches a graph does.
        let host = unsafe { HostMemory::at(address, pinned) };
        Ok(Some(Direct { host, issue, _kept_pageable: claim }))
    }

    fn upload(&self, target: &Region, source: &dyn HostBytes, runs_ahead: bool) -> Result<Tickets> {
        target.check_transfer(source, true)?;
        let mut route = self.route(target, source, Use::Upload)?;
        let suits_host_copy = source.size() <= LARGEST_HOST_COPY && settings::get().fast_path;
        if !self.is_captured {
            target.allocation.poison.heal(&target.bytes);
            if let Some(contents) = context_block_contents(target, source, &route)? {
                return self.upload_block(target, contents);
            }
            if runs_ahead && suits_host_copy && route.can_be_read_now() {
                route = Route::Indirect;
            }
        }
        target.allocation.bring_up_to_date()?;
        self.run(work(Direction::Upload, target), || match self.direct(route, source.size())? {
            Some(Direct { host, issue, _kept_pageable }) => {
                self.submit(Command::Upload(target.clone(), host), issue)
            }
            None if suits_host_copy => self.upload_host_copy(target, source.to_vec()?),
            None => self.upload_staged(target, source),
        })
    }

    fn upload_block(&self, target: &Region, contents: Contents) -> Result<Tickets> {
        let block = target.allocation.block.as_ref().filter(|_| settings::get().fast_path);
        if !self.is_timed() && block.is_some_and(|block| block.noted.note(contents)) {
            let ticket = self.ticket();
            return Ok(Tickets { before: ticket.clone(), after: ticket });
        }
        let upload = || self.upload_host_copy(target, contents.into());
        let (tickets, order) =
            (self.run(work(Direction::Upload, target), upload)?, &self.stream.order);
        block.inspect(|it| {
            it.noted.uploaded(contents, (order.reference().clone(), order.submitted()))
        });
        Ok(tickets)
    }

    fn upload_host_copy(&self, target: &Region, bytes: Vec<u8>) -> Result<()> {
        pinned::reclaim(bytes.as_ptr(), bytes.len());
        self.submit(Command::upload_of(target, bytes), Issue::Soon)
    }

    fn copy(&self, from: &Region, to: &Region) -> Result<Tickets> {
        from.allocation.poison.check_for_reading(&from.bytes)?;
        to.allocation.poison.heal(&to.bytes);
        from.allocation.bring_up_to_date().and(to.allocation.bring_up_to_date())?;
        let copy = Command::Copy { from: from.clone(), to: to.clone() };
        self.run(work(Direction::Within, to), || self.submit(copy, Issue::Now))
    }

    fn download(&self, source: &Region, to: &dyn HostBytes, when: Completion) -> Result<Tickets> {
        source.allocation.poison.check_for_reading(&source.bytes)?;
        source.check_transfer(to, false)?;
        source.allocation.bring_up_to_date()?;
        let route = self.route(source, to, Use::Download)?;
        self.run(work(Direction::Download, source), || {
            let Some(Direct { host, issue, _kept_pageable }) = self.direct(route, to.size())?
            else {
                return self.download_staged(source, to);
            };
            let (is_pageable, is_left_running) =
                (host.pinned.is_none(), when == Completion::Later || self.is_captured);
            if let (Some(range), true) = (&host.pinned, is_left_running) {
                range.receives.store(true, Relaxed);
            }
            self.submit(Command::Download(source.clone(), host), issue)?;
            // Most drivers have waited already. Staged uploads from this memory rely on it.
            if is_pageable { self.stream.finish() } else { Ok(()) }
        })
    }
}
