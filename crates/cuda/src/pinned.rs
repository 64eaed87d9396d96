//! Page-locked host memory: the callers', which transfers use directly, and our staging slabs.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use cudarc::driver::sys::{CU_MEMHOSTALLOC_PORTABLE, CU_MEMHOSTREGISTER_PORTABLE};
use parking_lot::RwLock;
use support::host::{HostBytes, OffHeap};
use support::{Error, Result, checked_range, staging};

use crate::api::{Raw, call, log_failed_release};
use crate::{Context, stream};

static RANGES: RwLock<BTreeMap<usize, Arc<PinnedRange>>> = RwLock::new(BTreeMap::new());

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Allocated,
    Registered,
}

/// Host memory that every context can reach without staging.
pub(crate) struct PinnedRange {
    context: Arc<Context>,
    start: usize,
    size: usize,
    origin: Origin,
    /// Set once a download was left running into it. Its bytes may then be yet to arrive.
    pub receives: AtomicBool,
}

/// How the driver sees a run of host memory.
pub(crate) enum Pinning {
    Whole(Arc<PinnedRange>),
    /// The driver refuses to copy this.
    Partial,
    None,
}

impl Pinning {
    pub fn of(start: *const u8, size: usize) -> Self {
        let (start, end) = (start as usize, start as usize + size);
        match RANGES.read().range(..end).next_back() {
            Some((_, range)) if range.start <= start && end <= range.start + range.size => {
                Self::Whole(range.clone())
            }
            Some((_, range)) if start < range.start + range.size => Self::Partial,
            _ => Self::None,
        }
    }
}

fn add(context: &Arc<Context>, start: *mut u8, size: usize, origin: Origin) -> usize {
    let (start, receives) = (start as usize, AtomicBool::new(false));
    let range = PinnedRange { context: context.clone(), start, size, origin, receives };
    RANGES.write().insert(start, Arc::new(range));
    start
}

fn remove(start: usize, origin: Origin) -> bool {
    let mut ranges = RANGES.write();
    let matches = ranges.get(&start).is_some_and(|range| range.origin == origin);
    let removed = if matches { ranges.remove(&start) } else { None };
    // Dropping the range waits for the device, so the lock goes first.
    drop(ranges);
    removed.is_some()
}

fn host_alloc(size: usize) -> Result<Raw<u8>> {
    // SAFETY: the output is valid.
    Raw::from_driver(|out| unsafe {
        call!(cuMemHostAlloc(out, size, CU_MEMHOSTALLOC_PORTABLE), "{size} bytes")
    })
}

pub fn allocate_pinned(context: &Arc<Context>, size: usize) -> Result<usize> {
    // TornadoVM asks for 0 bytes to stage an empty array, and takes a refusal for a shortage.
    let size = size.max(1);
    let memory = context.run(|| host_alloc(size))?;
    Ok(add(context, memory.get(), size, Origin::Allocated))
}

/// False if [`allocate_pinned`] has no such memory out.
pub fn free_pinned(address: usize) -> bool {
    remove(address, Origin::Allocated)
}

/// Pins the caller's memory until [`unregister`].
pub fn register(context: &Arc<Context>, memory: &OffHeap) -> Result<()> {
    let (start, size) = (memory.address().unwrap_or(ptr::null_mut()), memory.size());
    // SAFETY: the driver checks that the pages are mapped.
    context.run(|| unsafe {
        call!(cuMemHostRegister_v2(start, size, CU_MEMHOSTREGISTER_PORTABLE), "{size} bytes")
    })?;
    add(context, start, size, Origin::Registered);
    Ok(())
}

/// False if no registered memory starts there.
pub fn unregister(address: usize) -> bool {
    remove(address, Origin::Registered)
}

/// Copies between two runs of the same size, which may overlap. The target must be pinned, as
/// TornadoVM's staging ring is, since that is what lets us check it and keep it alive meanwhile.
pub fn copy_on_host(target: &OffHeap, source: &OffHeap) -> Result<()> {
    let size = source.size().min(target.size());
    let (Some(to), Some(from), 1..) = (target.address(), source.address(), size) else {
        return Ok(());
    };
    let Pinning::Whole(range) = Pinning::of(to, 1) else {
        return Err(Error::argument(format_args!("{to:p} is in no live pinned memory")));
    };
    checked_range("the pinned memory", to as usize - range.start, size, range.size)?;
    // SAFETY: both are valid for `size` bytes, and `range` keeps the target alive.
    unsafe { ptr::copy(from, to, size) };
    Ok(())
}

impl Drop for PinnedRange {
    fn drop(&mut self) {
        stream::settle(None);
        let start = self.start as *mut u8;
        // SAFETY: the memory was pinned in this way, and the work that used it has ended.
        self.context.release(|| unsafe {
            match self.origin {
                Origin::Allocated => call!(cuMemFreeHost(start)),
                Origin::Registered => call!(cuMemHostUnregister(start)),
            }
        });
    }
}

/// Staging memory. It is made and dropped with its context current.
pub(crate) struct Slab(Raw<u8>);

impl Slab {
    pub fn new(size: usize) -> Result<Self> {
        host_alloc(size).map(Self)
    }
}

// SAFETY: the memory is freed only by `drop`.
unsafe impl staging::Slab for Slab {
    fn address(&self) -> *mut u8 {
        self.0.get()
    }
}

impl Drop for Slab {
    fn drop(&mut self) {
        // SAFETY: we own the memory, and a slab is idle whenever it is not leased.
        log_failed_release(unsafe { call!(cuMemFreeHost(self.0.get())) });
    }
}
