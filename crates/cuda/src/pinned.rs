//! Page-locked host memory: the callers', which transfers use directly.
//!
//! TornadoVM unregisters an array only when its plan is closed. Java may free it without that, and
//! the driver then goes on using the old pages for whatever is given the address next.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Weak};

use cudarc::driver::sys::CU_MEMHOSTREGISTER_PORTABLE;
use observe::Held;
use parking_lot::RwLock;
use support::host::{HostBytes, OffHeap};
use support::{Error, Result, checked_range};

use crate::api::call;
use crate::memory::{self, Allocation};
use crate::slab::host_alloc;
use crate::{Context, stream};

/// Dropping an entry waits for the device, so that must happen outside the lock.
static RANGES: RwLock<BTreeMap<usize, Entry>> = RwLock::new(BTreeMap::new());

struct Entry {
    range: Arc<PinnedRange>,
    /// Java has released it, and it stays only for its [`Hold`]s.
    released: bool,
    holds: usize,
}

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
    /// Set by each look-up, and cleared by whoever wants to know of the next.
    looked_up: AtomicBool,
    /// How many device buffers had been allocated when its pages were last known to be right.
    buffers_seen: AtomicU64,
    is_pinned: AtomicBool,
    _held: Held,
}

/// How the driver sees a run of host memory.
pub(crate) enum Pinning {
    Whole(Arc<PinnedRange>),
    /// Pinned in part, which the driver refuses to copy, or perhaps with the wrong pages.
    Unusable,
    None,
}

impl Pinning {
    pub fn of(start: *const u8, size: usize) -> Self {
        let start = start as usize;
        match RANGES.read().range(..start + size).next_back().map(|(_, entry)| &entry.range) {
            Some(range) if range.covers(start, size) => {
                range.looked_up.store(true, SeqCst);
                Self::Whole(range.clone())
            }
            Some(range) if start < range.end() => Self::Unusable,
            _ => Self::None,
        }
    }

    /// For a copy to or from `buffer`. TornadoVM registers an array after allocating its buffer,
    /// so a newer buffer may be for one that it does not register, where a freed one was.
    pub fn for_copy(start: *const u8, size: usize, buffer: &Allocation) -> Self {
        let is_doubtful = |range: &PinnedRange| {
            range.origin == Origin::Registered && range.buffers_seen.load(SeqCst) < buffer.number
        };
        let doubtful = match Self::of(start, size) {
            Self::Whole(range) if is_doubtful(&range) => range.start,
            pinning => return pinning,
        };
        review(doubtful, |range| range.pin_anew().is_err());
        match Self::of(start, size) {
            Self::Whole(range) if is_doubtful(&range) => Self::Unusable,
            pinning => pinning,
        }
    }
}

/// Keeps a range pinned for a graph. Plans that share an array share its registration, which the
/// first of them ends when it is closed.
pub(crate) struct Hold {
    start: usize,
    range: Weak<PinnedRange>,
}

impl Hold {
    pub fn new(range: &Arc<PinnedRange>) -> Self {
        let hold = Self { start: range.start, range: Arc::downgrade(range) };
        if let Some(entry) = RANGES.write().get_mut(&hold.start).filter(|it| hold.is_of(it)) {
            entry.holds += 1;
        }
        hold
    }

    /// False if the memory has turned out to be freed.
    pub fn is_intact(&self) -> bool {
        self.range.strong_count() > 0
    }

    fn is_of(&self, entry: &Entry) -> bool {
        ptr::eq(self.range.as_ptr(), &*entry.range)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        remove_if(self.start, |entry| {
            entry.holds -= usize::from(self.is_of(entry));
            entry.released && entry.holds == 0
        });
    }
}

fn add(context: &Arc<Context>, start: *mut u8, size: usize, origin: Origin) -> usize {
    let range = Arc::new(PinnedRange {
        context: context.clone(),
        start: start as usize,
        size,
        origin,
        receives: false.into(),
        looked_up: false.into(),
        buffers_seen: memory::buffers_so_far().into(),
        is_pinned: true.into(),
        _held: Held::host_buffer(size),
    });
    let replaced = RANGES.write().insert(range.start, Entry { range, released: false, holds: 0 });
    // The driver has given the address out again, so releasing the old range would hit the new.
    if let Some(entry) = replaced {
        entry.range.is_pinned.store(false, SeqCst);
    }
    start as usize
}

fn remove_if(start: usize, decide: impl FnOnce(&mut Entry) -> bool) {
    let mut ranges = RANGES.write();
    let removed = ranges.get_mut(&start).is_some_and(decide).then(|| ranges.remove(&start));
    drop(ranges);
    drop(removed);
}

fn release(start: usize, origin: Origin) -> bool {
    let mut found = false;
    remove_if(start, |entry| {
        found = entry.range.origin == origin && !entry.released;
        entry.released |= found;
        found && entry.holds == 0
    });
    found
}

/// Where the registered ranges start that overlap this memory.
fn registered_over(start: *const u8, size: usize) -> Vec<usize> {
    let ranges = RANGES.read();
    let before_end = ranges.range(..start as usize + size).rev().map(|(_, entry)| &entry.range);
    let overlapping = before_end.take_while(|range| range.end() > start as usize);
    overlapping.filter(|range| range.origin == Origin::Registered).map(|it| it.start).collect()
}

/// Must precede a copy of our own ordinary memory: if that lies in a registered range, then Java
/// has freed the range. It may change the thread's context.
pub(crate) fn reclaim(start: *const u8, size: usize) {
    registered_over(start, size).into_iter().for_each(|start| remove_if(start, |_| true));
}

/// Removes a range if `decide` says so, which may count on no copy using it. One that another
/// thread is using has not been freed. One that a graph holds cannot be touched, and stays in doubt.
fn review(start: usize, decide: impl FnOnce(&PinnedRange) -> bool) {
    let is_idle = |entry: &Entry| entry.holds == 0 && Arc::strong_count(&entry.range) == 1;
    let mut was_idle = false;
    remove_if(start, |entry| {
        if entry.holds == 0 {
            entry.range.buffers_seen.store(memory::buffers_so_far(), SeqCst);
        }
        entry.range.looked_up.store(false, SeqCst);
        was_idle = is_idle(entry);
        false
    });
    if was_idle {
        stream::settle(None);
        // The lock keeps new copies away while the driver is between two registrations.
        remove_if(start, |entry| {
            let is_unused = is_idle(entry) && !entry.range.looked_up.load(SeqCst);
            is_unused && entry.range.origin == Origin::Registered && decide(&entry.range)
        });
    }
}

fn host_register(start: *mut u8, size: usize) -> Result<()> {
    // SAFETY: the driver checks that the pages are mapped.
    unsafe { call!(cuMemHostRegister_v2(start, size, CU_MEMHOSTREGISTER_PORTABLE), "{size} bytes") }
}

pub fn allocate_pinned(context: &Arc<Context>, size: usize) -> Result<usize> {
    // TornadoVM asks for 0 bytes to stage an empty array, and takes a refusal for a shortage.
    let size = size.max(1);
    let memory = context.run(|| host_alloc(size))?;
    Ok(add(context, memory.get(), size, Origin::Allocated))
}

/// False if [`allocate_pinned`] has no such memory out.
pub fn free_pinned(address: usize) -> bool {
    release(address, Origin::Allocated)
}

/// Pins the caller's memory until [`unregister`].
pub fn register(context: &Arc<Context>, memory: &OffHeap) -> Result<()> {
    let (start, size) = (memory.address().unwrap_or(ptr::null_mut()), memory.size());
    // Either another plan has the same array, or a freed one was here. We cannot tell which, so
    // we pin the pages that are here now, by whichever registration covers them.
    for earlier in registered_over(start, size) {
        review(earlier, |range| !range.covers(start as usize, size) || range.pin_anew().is_err());
    }
    context.run(|| host_register(start, size))?;
    add(context, start, size, Origin::Registered);
    Ok(())
}

/// False if no registered memory starts there.
pub fn unregister(address: usize) -> bool {
    release(address, Origin::Registered)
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

impl PinnedRange {
    fn end(&self) -> usize {
        self.start + self.size
    }

    fn covers(&self, start: usize, size: usize) -> bool {
        self.start <= start && start + size <= self.end()
    }

    /// Pins the pages that are now at this address. No work may be using the range.
    fn pin_anew(&self) -> Result<()> {
        let start = self.start as *mut u8;
        self.context.run(|| {
            // SAFETY: we registered the range, and the driver only lets go of its pages.
            unsafe { call!(cuMemHostUnregister(start))? };
            host_register(start, self.size).inspect_err(|_| self.is_pinned.store(false, SeqCst))
        })
    }
}

impl Drop for PinnedRange {
    fn drop(&mut self) {
        if !*self.is_pinned.get_mut() {
            return;
        }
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
