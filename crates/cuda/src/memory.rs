//! Device memory. Java does arithmetic on its addresses, so they stay raw and are looked up by
//! range. Unified addressing makes them unique across contexts.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use observe::Held;
use parking_lot::RwLock;
use support::failure::Taint;
use support::{Error, ErrorKind, Result, checked_range};

use crate::api::call;
use crate::context_block::{BLOCK_SIZE, ContextBlock};
use crate::{Context, stream};

const REMEMBERED_RELEASES: usize = 4096;

struct Allocations {
    live: BTreeMap<u64, Arc<Allocation>>,
    /// Where released buffers started, until the driver hands that address out again.
    released: BTreeSet<u64>,
}

static ALLOCATIONS: RwLock<Allocations> =
    RwLock::new(Allocations { live: BTreeMap::new(), released: BTreeSet::new() });

static BUFFERS_SO_FAR: AtomicU64 = AtomicU64::new(0);

pub(crate) struct Allocation {
    /// Its place among all allocations, from 1.
    pub number: u64,
    pub context: Arc<Context>,
    pub address: u64,
    pub size: usize,
    pub taint: Arc<Taint>,
    /// Present if the allocation has the size of a kernel context block.
    pub block: Option<ContextBlock>,
    _held: Held,
}

/// The bytes of an allocation that a transfer covers.
pub(crate) struct Region {
    pub allocation: Arc<Allocation>,
    pub bytes: Range<usize>,
}

/// What a kernel argument points to, if it is a pointer at all.
pub(crate) enum Pointee {
    Live(Arc<Allocation>),
    Released,
    Nothing,
}

pub fn allocate(context: &Arc<Context>, size: usize) -> Result<u64> {
    if size == 0 {
        return Err(Error::argument("a device buffer cannot have 0 bytes"));
    }
    let mut address = 0;
    context
        // SAFETY: the output is valid.
        .run(|| unsafe { call!(cuMemAlloc_v2(&mut address, size), "{size} bytes") })
        .map_err(|error| explain_shortage(context, error))?;
    let allocation = Allocation {
        number: BUFFERS_SO_FAR.fetch_add(1, Relaxed) + 1,
        context: context.clone(),
        address,
        size,
        taint: Arc::default(),
        block: (size == BLOCK_SIZE).then(ContextBlock::default),
        _held: Held::device_buffer(size).among(&context.holdings),
    };
    let mut allocations = ALLOCATIONS.write();
    while let Some(&reused) = allocations.released.range(address..=address + size as u64).next() {
        allocations.released.remove(&reused);
    }
    allocations.live.insert(address, Arc::new(allocation));
    Ok(address)
}

pub(crate) fn buffers_so_far() -> u64 {
    BUFFERS_SO_FAR.load(Relaxed)
}

fn explain_shortage(context: &Context, error: Error) -> Error {
    match (error.kind(), context.free_memory(), context.device.total_memory()) {
        (ErrorKind::OutOfMemory, Ok(free), Ok(total)) => error.explained(format_args!(
            "this context holds {} bytes, and {free} of the device's {total} are free",
            context.holdings.bytes()
        )),
        _ => error,
    }
}

/// Frees the buffer once no queued work and no graph needs it. False if it was freed before.
pub fn free(address: u64) -> Result<bool> {
    let mut allocations = ALLOCATIONS.write();
    let Some(freed) = allocations.live.remove(&address) else {
        if address == 0 || allocations.containing(address).is_some() {
            return Err(Error::argument(format_args!("no device buffer starts at {address:#x}")));
        }
        return Ok(false);
    };
    if allocations.released.len() == REMEMBERED_RELEASES {
        allocations.released.pop_first();
    }
    allocations.released.insert(address);
    // Dropping waits for the device, so the lock goes first.
    drop(allocations);
    drop(freed);
    Ok(true)
}

/// The address `offset` bytes further on, which must not leave the buffer.
pub fn offset_address(address: u64, offset: usize) -> Result<u64> {
    Region::find(address, offset).map(|_| address + offset as u64)
}

impl Allocations {
    fn containing(&self, address: u64) -> Option<&Arc<Allocation>> {
        let (start, allocation) = self.live.range(..=address).next_back()?;
        (address - start < allocation.size as u64).then_some(allocation)
    }
}

impl Region {
    pub fn find(address: u64, size: usize) -> Result<Self> {
        let allocation = ALLOCATIONS.read().containing(address).cloned().ok_or_else(|| {
            Error::argument(format_args!("{address:#x} is in no live device buffer"))
        })?;
        let offset = (address - allocation.address) as usize;
        let bytes = checked_range("the device buffer", offset, size, allocation.size)?;
        Ok(Self { allocation, bytes })
    }

    pub fn address(&self) -> u64 {
        self.allocation.address + self.bytes.start as u64
    }
}

impl Pointee {
    pub fn of_each(addresses: impl Iterator<Item = u64>) -> Vec<Self> {
        let allocations = ALLOCATIONS.read();
        let pointee = |address| match allocations.containing(address) {
            Some(allocation) => Self::Live(allocation.clone()),
            None if allocations.released.contains(&address) => Self::Released,
            None => Self::Nothing,
        };
        addresses.map(pointee).collect()
    }

    pub fn live(&self) -> Option<&Arc<Allocation>> {
        match self {
            Self::Live(allocation) => Some(allocation),
            _ => None,
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        stream::settle(Some(&self.context));
        // SAFETY: we own the memory, and the work that used it has ended.
        self.context.release(|| unsafe { call!(cuMemFree_v2(self.address)) });
    }
}
