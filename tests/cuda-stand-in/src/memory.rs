//! The exports for device memory, pinned host memory, and copies between them.

use crate::address_space::garbage;
use crate::devices::MEMORY_PER_GPU;
use crate::driver::{Driver, call_in_context, require_current};
use crate::objects::{Allocation, Handle, Source, Transfer, Work};
use crate::status::{
    HOST_MEMORY_ALREADY_REGISTERED, HOST_MEMORY_NOT_REGISTERED, INVALID_VALUE, OUT_OF_MEMORY,
    Status, put, require,
};
use crate::work;

/// Far from anything mapped, so that the host crashes if it reads a device address. The top bit is
/// set, since nothing promises that an address looks positive to Java.
const FIRST_DEVICE_ADDRESS: u64 = 0xffde_0000_0000_0000;
const PINNED_LIMIT: usize = 8 << 30;

impl Driver {
    fn free_bytes(&self, context: Handle) -> usize {
        let device_of = |context| self.contexts.get(&context).map(|found| found.device);
        let held = self.allocations.values();
        let held = held.filter(|allocation| device_of(allocation.context) == device_of(context));
        MEMORY_PER_GPU - held.map(|held| held.bytes.len()).sum::<usize>()
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuMemGetInfo_v2(free: Option<&mut usize>, total: Option<&mut usize>) -> Status {
    call_in_context("cuMemGetInfo", |driver, context| {
        put(free, driver.free_bytes(context))?;
        put(total, MEMORY_PER_GPU)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAlloc_v2(out: Option<&mut u64>, length: usize) -> Status {
    call_in_context("cuMemAlloc", |driver, context| {
        driver.forbid_during_strict_capture()?;
        require(length > 0, INVALID_VALUE)?;
        require(length <= driver.free_bytes(context), OUT_OF_MEMORY)?;
        let address = FIRST_DEVICE_ADDRESS + driver.addresses_used;
        driver.addresses_used += length.next_multiple_of(512) as u64;
        let bytes = garbage(length);
        let allocation = Allocation { context, bytes };
        driver.allocations.insert(address, allocation);
        put(out, address)
    })
}

/// Does not wait for queued work, which the specification does not promise. Work that then finds
/// its memory gone faults.
#[unsafe(no_mangle)]
extern "C" fn cuMemFree_v2(address: u64) -> Status {
    call_in_context("cuMemFree", |driver, _| {
        driver.forbid_during_strict_capture()?;
        let allocation = driver.allocations.get(&address).ok_or(INVALID_VALUE)?;
        require_current(allocation.context)?;
        driver.allocations.remove(&address);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemHostAlloc(out: Option<&mut usize>, length: usize, _flags: u32) -> Status {
    call_in_context("cuMemHostAlloc", |driver, context| {
        driver.forbid_during_strict_capture()?;
        require(length > 0, INVALID_VALUE)?;
        require(length <= PINNED_LIMIT, OUT_OF_MEMORY)?;
        let mut storage = garbage(length);
        let start = storage.as_mut_ptr() as usize;
        driver.pin(context, start, length, Some(storage));
        put(out, start)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFreeHost(start: usize) -> Status {
    call_in_context("cuMemFreeHost", |driver, _| {
        driver.forbid_during_strict_capture()?;
        let range = driver.pinned.get(&start).ok_or(INVALID_VALUE)?;
        require(range.storage.is_some(), INVALID_VALUE)?;
        driver.pinned.remove(&start);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemHostRegister_v2(start: usize, length: usize, _flags: u32) -> Status {
    call_in_context("cuMemHostRegister", |driver, context| {
        driver.forbid_during_strict_capture()?;
        require(start != 0 && length > 0, INVALID_VALUE)?;
        let unpinned = driver.pinned_overlap(start, length).is_none();
        require(unpinned, HOST_MEMORY_ALREADY_REGISTERED)?;
        driver.pin(context, start, length, None);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemHostUnregister(start: usize) -> Status {
    call_in_context("cuMemHostUnregister", |driver, _| {
        driver.forbid_during_strict_capture()?;
        let range = driver.pinned.get(&start);
        let registered = range.is_some_and(|range| range.storage.is_none());
        require(registered, HOST_MEMORY_NOT_REGISTERED)?;
        driver.pinned.remove(&start);
        Ok(())
    })
}

/// Tests can neither count nor fail this call, which only looks a pinning up.
#[unsafe(no_mangle)]
extern "C" fn cuPointerGetAttribute(out: Option<&mut Handle>, attribute: u32, at: usize) -> Status {
    const BUFFER_ID: u32 = 7;
    let pinning = crate::driver::lock().pinning(at, 1).ok().flatten();
    let id = pinning.filter(|_| attribute == BUFFER_ID).ok_or(INVALID_VALUE);
    id.and_then(|id| put(out, id)).err().unwrap_or(0)
}

fn transfer(name: &'static str, stream: Handle, mut transfer: Transfer) -> Status {
    call_in_context(name, |driver, _| {
        let device_side = driver.device_bytes(transfer.device, transfer.length);
        require(device_side.is_some() && transfer.host != 0, INVALID_VALUE)?;
        transfer.pinning = driver.pinning(transfer.host, transfer.length)?;
        // The real driver may finish a pageable copy before it returns, but need not.
        work::enqueue(driver, stream, Work::Transfer(transfer))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyHtoDAsync_v2(
    device: u64,
    host: usize,
    length: usize,
    stream: Handle,
) -> Status {
    let upload = Transfer { to_device: true, device, host, length, pinning: None };
    transfer("cuMemcpyHtoDAsync", stream, upload)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyDtoHAsync_v2(
    host: usize,
    device: u64,
    length: usize,
    stream: Handle,
) -> Status {
    let download = Transfer { to_device: false, device, host, length, pinning: None };
    transfer("cuMemcpyDtoHAsync", stream, download)
}

fn write(name: &'static str, stream: Handle, to: u64, length: usize, from: Source) -> Status {
    call_in_context(name, |driver, _| {
        require(driver.device_bytes(to, length).is_some(), INVALID_VALUE)?;
        work::enqueue(driver, stream, Work::Write { to, length, from })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuMemcpyDtoDAsync_v2(
    to: u64,
    from: u64,
    length: usize,
    stream: Handle,
) -> Status {
    write("cuMemcpyDtoDAsync", stream, to, length, Source::Address(from))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD8Async(to: u64, byte: u8, length: usize, stream: Handle) -> Status {
    write("cuMemsetD8Async", stream, to, length, Source::Byte(byte))
}
