//! Page-locked host memory of the caller's, which transfers use directly.

use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};

use crate::driver::{DriverContext, call, has_status, host_alloc, wait_for_every_context};
use cudarc::driver::sys::CU_MEMHOSTREGISTER_PORTABLE;
use cudarc::driver::sys::CUresult::{
    CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED,
};
use observe::Held;
use once_cell::sync::Lazy;
use support::host::{HostBytes, OffHeap};
use support::settings::{self, Staging};
use support::{Error, Result, checked_range};
use tornado::claims::{Claim, Claims};
use tornado::postponed::{Postponed, SMALLEST_POSTPONED, Use};
use tornado::registrations::{Pinned, Pinning, Registrations};

pub(crate) static RANGES: Lazy<Registrations<PinnedRange>> = Lazy::new(Registrations::default);
/// Java has registered these, so the counters include them before they are pinned.
static POSTPONED: Lazy<Postponed<(Arc<DriverContext>, Held)>> = Lazy::new(Postponed::default);
static CLAIMS: Lazy<Claims> = Lazy::new(Claims::default);

/// Host memory that every context can reach without staging.
pub(crate) struct PinnedRange {
    context: Arc<DriverContext>,
    addresses: Range<usize>,
    is_registered: bool,
    pub is_pinned: AtomicBool,
    /// Set once a download was left running into it. Its bytes may then be yet to arrive.
    pub receives: AtomicBool,
    edges_seen_right: [AtomicU64; 2],
    unpinned: Arc<OnceLock<()>>,
    /// How often it has been pinned anew.
    pub renewals: AtomicUsize,
    pub holds: AtomicUsize,
    pub holds_for_good: AtomicUsize,
    _held: Held,
}

/// Whether large copies may go through pinned memory of our own.
pub(crate) fn may_stage() -> bool {
    settings::get().fast_path && settings::get().staging != Staging::Never
}

pub(crate) fn addresses(start: *const u8, size: usize) -> Range<usize> {
    start as usize..(start as usize).saturating_add(size)
}

/// Must precede a copy of our own ordinary memory. It may change the thread's context.
pub(crate) fn reclaim(start: *const u8, size: usize) {
    let memory = addresses(start, size);
    POSTPONED.forget(&memory);
    RANGES.reclaim(&memory);
}

/// The pinning of `memory` as it stands, after pinning it if that was postponed and is now due.
pub(crate) fn for_use(memory: &Range<usize>, how: Use) -> Pinning<PinnedRange> {
    POSTPONED.note_use(memory, how, |addresses, (context, _), copied| {
        RANGES.neighbours_allow(&addresses, copied)
            && pin(context, addresses).inspect_err(|it| log::debug!("{it}")).unwrap_or(true)
    });
    RANGES.find(memory, 0)
}

/// Likewise for a captured copy with the buffer of that number. It cannot go around a range that
/// is in doubt or in the way, as other copies do.
pub(crate) fn for_capture(memory: &Range<usize>, buffer: u64) -> Pinning<PinnedRange> {
    // Another thread's copy can thwart a review, but is soon over. If another capture has the range,
    // or a graph that cannot be recorded again, we have to take it as it is.
    const REVIEWS: usize = 3;
    for _ in 0..REVIEWS {
        if !matches!(RANGES.find_in_use(memory, buffer), Pinning::Unusable) {
            break;
        }
        RANGES.make_way_for(memory);
    }
    for_use(memory, Use::Pinned)
}

/// Whether that has made a new range. It has not if others have pinned the memory, or keep it from
/// being pinned.
pub(crate) fn pin_for_graph(context: &Arc<DriverContext>, memory: &Range<usize>) -> Result<bool> {
    if matches!(for_use(memory, Use::Pinned), Pinning::Whole(_)) {
        return Ok(false);
    }
    match pin(context, memory.clone()) {
        Err(error) if has_status(&error, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED) => Ok(false),
        outcome => outcome,
    }
}

/// Keeps `memory` from being pinned while the driver copies it as ordinary memory. `None` if
/// another thread has it, or has pinned it by now.
pub(crate) fn keep_pageable(memory: &Range<usize>) -> Option<Claim<'static>> {
    CLAIMS.try_claim(memory).filter(|_| matches!(RANGES.find(memory, 0), Pinning::None))
}

fn add(context: &Arc<DriverContext>, addresses: Range<usize>, is_registered: bool) {
    let replaced = RANGES.add(PinnedRange {
        context: context.clone(),
        is_registered,
        is_pinned: true.into(),
        receives: false.into(),
        edges_seen_right: Default::default(),
        unpinned: Arc::default(),
        renewals: 0.into(),
        holds: 0.into(),
        holds_for_good: 0.into(),
        _held: Held::host_buffer(addresses.len()),
        addresses,
    });
    // The driver has given the address out again, so releasing the old range would hit the new.
    replaced.inspect(|old| old.is_pinned.store(false, SeqCst));
}

fn host_register(addresses: &Range<usize>) -> Result<()> {
    let (start, size) = (addresses.start as *mut u8, addresses.len());
    // SAFETY: the driver checks that the pages are mapped.
    unsafe { call!(cuMemHostRegister_v2(start, size, CU_MEMHOSTREGISTER_PORTABLE), "{size} bytes") }
}

pub(crate) fn allocate(context: &Arc<DriverContext>, size: usize) -> Result<usize> {
    let start = host_alloc(context, size)?.get();
    POSTPONED.forget(&addresses(start, size));
    add(context, addresses(start, size), false);
    Ok(start as usize)
}

/// False if no memory that the driver allocated starts there.
pub fn free_pinned(address: usize) -> bool {
    RANGES.release(address, false)
}

pub(crate) fn register(
    context: &Arc<DriverContext>,
    memory: &OffHeap,
    may_postpone: bool,
) -> Result<i32> {
    let addresses = addresses(memory.address().unwrap_or(ptr::null_mut()), memory.size());
    RANGES.count_arrival();
    if POSTPONED.has_exactly(&addresses) {
        return Ok(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED as i32);
    }
    // A larger array that this is a part of must not end up pinned in part.
    let is_apart = matches!(for_use(&addresses, Use::Pinned), Pinning::None);
    POSTPONED.forget(&addresses);
    if may_postpone && RANGES.put_off_review(&addresses) {
        return Ok(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED as i32);
    }
    // By a small array's first copy its neighbours have mostly been copied too, which spares them
    // being pinned anew.
    let gains_by_waiting =
        || addresses.len() >= SMALLEST_POSTPONED || !RANGES.neighbours_allow(&addresses, 0);
    if may_postpone && is_apart && gains_by_waiting() || !pin(context, addresses.clone())? {
        let held = Held::host_buffer(addresses.len());
        POSTPONED.add(addresses, (context.clone(), held));
    }
    Ok(0)
}

/// False if a neighbour could pass an old page on, and cannot be pinned anew now.
fn pin(context: &Arc<DriverContext>, addresses: Range<usize>) -> Result<bool> {
    RANGES.make_way_for(&addresses);
    let _claim = CLAIMS.claim(&addresses);
    let is_apart = matches!(RANGES.find(&addresses, 0), Pinning::None);
    if is_apart && !RANGES.renew_neighbours_of(&addresses) {
        return Ok(false);
    }
    context.run(|| host_register(&addresses))?;
    add(context, addresses, true);
    Ok(true)
}

/// Gives the status that the driver would.
pub fn unregister(address: usize) -> i32 {
    let was_registered = POSTPONED.remove(address) | RANGES.release(address, true);
    if was_registered { 0 } else { CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED as i32 }
}

/// Copies between two runs of the same size, which may overlap. The target must be pinned, since
/// that is what lets us check it and keep it alive meanwhile.
pub fn copy_on_host(target: &OffHeap, source: &OffHeap) -> Result<()> {
    let size = source.size().min(target.size());
    let (Some(to), Some(from), 1..) = (target.address(), source.address(), size) else {
        return Ok(());
    };
    let Pinning::Whole(range) = for_use(&addresses(to, 1), Use::Pinned) else {
        return Err(Error::argument(format_args!("{to:p} is in no live pinned memory")));
    };
    let offset = to as usize - range.addresses.start;
    checked_range("the pinned memory", offset, size, range.addresses.len())?;
    // SAFETY: both are valid for `size` bytes, and `range` keeps the target alive.
    unsafe { ptr::copy(from, to, size) };
    Ok(())
}

impl Pinned for PinnedRange {
    fn addresses(&self) -> Range<usize> {
        self.addresses.clone()
    }

    fn is_registered(&self) -> bool {
        self.is_registered
    }

    fn captured_owners(&self) -> usize {
        self.holds.load(SeqCst)
    }

    fn is_captured_for_good(&self) -> bool {
        self.holds_for_good.load(SeqCst) > 0
    }

    fn edges_seen_right(&self) -> &[AtomicU64; 2] {
        &self.edges_seen_right
    }

    fn unpinned(&self) -> Arc<OnceLock<()>> {
        self.unpinned.clone()
    }

    fn pin_anew(&self) -> bool {
        self.renewals.fetch_add(1, SeqCst);
        self.unpin();
        let is_pinned = self.context.run(|| host_register(&self.addresses)).is_ok();
        self.is_pinned.store(is_pinned, SeqCst);
        is_pinned
    }

    fn unpin(&self) {
        let start = self.addresses.start as *mut u8;
        if self.is_pinned.swap(false, SeqCst) {
            // SAFETY: the memory was pinned in this way, and the work that used it has ended.
            self.context.release(|| unsafe {
                match self.is_registered {
                    true => call!(cuMemHostUnregister(start)),
                    false => call!(cuMemFreeHost(start)),
                }
            });
        }
    }

    fn wait_for_copies() {
        wait_for_every_context();
    }
}

impl Drop for PinnedRange {
    fn drop(&mut self) {
        self.unpin();
        self.unpinned.get_or_init(|| ());
    }
}
