//! Device memory. Java does arithmetic on its addresses, so they stay raw and are looked up by
//! range. Unified addressing makes them unique across contexts.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use check::Zones;
use observe::{Held, Listed};
use order::{Anchor, LastUser, Poison};
use parking_lot::RwLock;
use support::{Error, ErrorKind, Result, checked_range};
use tornado::context_block::{self, NotedBlock};

use super::context::Context;
use super::pinned::RANGES;
use crate::driver::{DeviceMemory, call};

const REMEMBERED_RELEASES: usize = 4096;

struct Allocations {
    live: BTreeMap<u64, Arc<Allocation>>,
    /// Where released buffers started, until the driver hands that address out again.
    released: BTreeSet<u64>,
}

static ALLOCATIONS: RwLock<Allocations> =
    RwLock::new(Allocations { live: BTreeMap::new(), released: BTreeSet::new() });

pub(crate) struct Allocation {
    pub memory: DeviceMemory,
    /// Where the buffer starts, which in the check mode is after the first of its `zones`.
    address: u64,
    pub zones: Option<Arc<Zones>>,
    /// Counts all allocations, from 1.
    pub number: u64,
    pub context: Arc<Context>,
    pub size: usize,
    pub poison: Arc<Poison>,
    pub last_user: LastUser,
    pub is_shared: bool,
    /// Present if the allocation has the size of a context block.
    pub block: Option<Block>,
    pub listed: Listed,
    _held: Held,
}

#[derive(Default)]
pub(crate) struct Block {
    pub noted: NotedBlock,
    pub anchor: Anchor,
}

/// The bytes of an allocation that a transfer covers.
#[derive(Clone)]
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
    add_allocation(context, size, false)
}

/// A buffer that every kernel of every plan is given, such as the one for atomics. Its poison stops
/// no launch, or one plan's failure would stop all: a task that needs its bytes uploads them first.
pub fn allocate_shared(context: &Arc<Context>, size: usize) -> Result<u64> {
    add_allocation(context, size, true)
}

fn add_allocation(context: &Arc<Context>, size: usize, is_shared: bool) -> Result<u64> {
    if size == 0 {
        return Err(Error::argument("a device buffer cannot have 0 bytes"));
    }
    let (zones, memory) = check::is_on().then(|| with_zones(context, size)).flatten().unzip();
    let memory = memory.map_or_else(|| DeviceMemory::new(&context.driver, size), Ok);
    let memory = memory.map_err(|it| explain_shortage(context, it))?;
    let address = memory.address + zones.as_ref().map_or(0, |it| it.start() as u64);
    let end = address.saturating_add(size as u64);
    let allocation = Allocation {
        memory,
        address,
        zones,
        number: RANGES.count_arrival(),
        context: context.clone(),
        size,
        poison: Arc::default(),
        last_user: LastUser::default(),
        is_shared,
        block: (size == context_block::SIZE).then(Block::default),
        listed: if is_shared { Listed::default() } else { Listed::new(size) },
        _held: Held::device_buffer(size).among(&context.holdings),
    };
    let mut allocations = ALLOCATIONS.write();
    while let Some(&reused) = allocations.released.range(address..=end).next() {
        allocations.released.remove(&reused);
    }
    allocations.live.insert(address, Arc::new(allocation));
    Ok(address)
}

/// A zone is a multiple of any alignment that the driver promises, so the buffer keeps that.
fn with_zones(context: &Context, size: usize) -> Option<(Arc<Zones>, DeviceMemory)> {
    Zones::allocate(size, 0, |zones| {
        let memory = DeviceMemory::new(&context.driver, zones.total())?;
        let (start, total) = (memory.address, zones.total());
        // SAFETY: `memory` has those bytes, and outlasts the wait.
        let fill = |stream| unsafe { call!(cuMemsetD8Async(start, check::FRESH, total, stream)) };
        context.zeroing.complete(&context.driver, fill).map(|()| memory)
    })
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
    drop(allocations);
    // Commands own the buffers that they name. But a kernel may also reach one through an address
    // that is stored in another, and the caller counts on having the memory back.
    freed.context.driver.streams.wait_for_all();
    Ok(true)
}

/// Fills memory with zeros, after the work that used it last and before all later work.
pub fn zero(address: u64, size: usize) -> Result<()> {
    let Region { allocation, bytes } = Region::find(address, size)?;
    allocation.last_user.finish();
    allocation.bring_up_to_date()?;
    // SAFETY: `allocation` has those bytes, and outlasts the wait.
    let fill = |stream| unsafe { call!(cuMemsetD8Async(address, 0, size, stream), "{size} bytes") };
    allocation.context.zeroing.complete(&allocation.context.driver, fill)?;
    allocation.poison.heal(&bytes);
    Ok(())
}

/// The address `offset` bytes further on, which must not leave the buffer.
pub fn offset_address(address: u64, offset: usize) -> Result<u64> {
    Region::find(address, offset).map(|_| address.wrapping_add(offset as u64))
}

impl Allocations {
    fn containing(&self, address: u64) -> Option<&Arc<Allocation>> {
        let (_, allocation) = self.live.range(..=address).next_back()?;
        allocation.holds(address).then_some(allocation)
    }
}

impl Allocation {
    /// All 64 bits belong to the driver, so it may look negative to Java.
    pub fn address(&self) -> u64 {
        self.address
    }

    pub fn holds(&self, address: u64) -> bool {
        address.wrapping_sub(self.address) < self.size as u64
    }

    pub fn as_output(&self) -> (Arc<Poison>, Range<usize>) {
        (self.poison.clone(), 0..self.size)
    }

    pub fn check_for_launch(&self) -> Result<()> {
        if self.is_shared { Ok(()) } else { self.poison.check_for_launch(&(0..self.size)) }
    }

    /// Must precede every use of the real memory, other than an upload of a whole context block.
    pub fn bring_up_to_date(&self) -> Result<()> {
        let (Some(block), context) = (&self.block, &self.context) else { return Ok(()) };
        block
            .noted
            .bring_up_to_date(|it| context.constants.write(&context.driver, self.address(), it))
    }
}

impl Region {
    pub fn find(address: u64, size: usize) -> Result<Self> {
        let allocation = ALLOCATIONS.read().containing(address).cloned().ok_or_else(|| {
            Error::argument(format_args!("{address:#x} is in no live device buffer"))
        })?;
        let offset = (address - allocation.address()) as usize;
        let bytes = checked_range("the device buffer", offset, size, allocation.size)?;
        Ok(Self { allocation, bytes })
    }

    pub fn address(&self) -> u64 {
        self.allocation.address() + self.bytes.start as u64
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
