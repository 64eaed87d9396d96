//! Which bytes lie at a device address or in pinned host memory, and how a copy moves them.

use std::ops::Range;

use crate::driver::Driver;
use crate::objects::{Handle, PinnedRange, Source, Transfer};
use crate::status::{INVALID_VALUE, Result};

const GARBAGE: u8 = 0xcd;
/// Fresh memory starts with this much garbage; filling all of it would commit every page.
const GARBAGE_BYTES: usize = 1 << 20;

impl Driver {
    /// The bytes at a device address, which must lie in one allocation.
    pub fn device_bytes(&mut self, address: u64, length: usize) -> Option<&mut [u8]> {
        let (start, allocation) = self.allocations.range_mut(..=address).next_back()?;
        let offset = (address - start) as usize;
        allocation.bytes.get_mut(offset..)?.get_mut(..length)
    }

    /// Gives `None` if either side has been released.
    pub fn write(&mut self, to: u64, length: usize, from: Source) -> Option<()> {
        let bytes = match from {
            Source::Address(address) => self.device_bytes(address, length)?.to_vec(),
            Source::Byte(byte) => vec![byte; length],
        };
        self.device_bytes(to, length)?.copy_from_slice(&bytes);
        Some(())
    }

    /// The start and end of the last pinned range that overlaps the given one.
    pub fn pinned_overlap(&self, start: usize, length: usize) -> Option<(usize, usize)> {
        let (&first, range) = self.pinned.range(..start + length).next_back()?;
        let end = first + range.length;
        (end > start).then_some((first, end))
    }

    /// The pinning of a copy's host side. Like the real driver, it refuses a mixture.
    pub fn pinning(&self, start: usize, length: usize) -> Result<Option<Handle>> {
        match self.pinned_overlap(start, length) {
            None => Ok(None),
            Some((first, end)) if first <= start && start + length <= end => {
                Ok(Some(self.pinned[&first].pinning))
            }
            Some(_) => Err(INVALID_VALUE),
        }
    }

    /// Notes that these addresses no longer have the pages that were pinned for them.
    pub fn detach_pages(&mut self, start: usize, length: usize) {
        let detached = pages(start, length);
        for (&first, range) in self.pinned.range_mut(start..start + length) {
            range.old_pages.extend(pages(first, range.length).filter(|it| detached.contains(it)));
        }
    }

    /// Like the real driver, it pins a page only once, so a range gets its neighbours' old pages.
    pub fn pin(&mut self, context: Handle, start: usize, length: usize, storage: Option<Vec<u8>>) {
        let own = pages(start, length);
        let held = self.pinned.values().flat_map(|range| &range.old_pages).copied();
        let old_pages = held.filter(|it| storage.is_none() && own.contains(it)).collect();
        let range = PinnedRange { pinning: self.new_handle(), context, length, storage, old_pages };
        self.pinned.insert(start, range);
    }
}

fn pages(start: usize, length: usize) -> Range<usize> {
    start / page_size::get()..(start + length).div_ceil(page_size::get())
}

pub fn garbage(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    bytes[..length.min(GARBAGE_BYTES)].fill(GARBAGE);
    bytes
}

impl Transfer {
    /// Moves the bytes, or gives `None` if either side has been released.
    pub fn run(&self, driver: &mut Driver) -> Option<()> {
        let is_pinned = self.pinning.is_some();
        if is_pinned && driver.pinning(self.host, self.length) != Ok(self.pinning) {
            return None;
        }
        let range = driver.pinned.range(..=self.host).next_back().filter(|_| is_pinned);
        let old_pages = range.map(|(_, range)| range.old_pages.clone()).unwrap_or_default();
        let device = driver.device_bytes(self.device, self.length)?;
        let offset =
            |page: usize| (page * page_size::get()).saturating_sub(self.host).min(self.length);
        for page in pages(self.host, self.length) {
            let (part, host) = (
                &mut device[offset(page)..offset(page + 1)],
                (self.host + offset(page)) as *mut u8,
            );
            // SAFETY: whoever queues a copy keeps the host side valid until it has run.
            unsafe {
                match (self.to_device, old_pages.contains(&page)) {
                    (true, false) => host.copy_to(part.as_mut_ptr(), part.len()),
                    (false, false) => host.copy_from(part.as_ptr(), part.len()),
                    (true, true) => part.fill(GARBAGE),
                    (false, true) => {}
                }
            }
        }
        Some(())
    }
}
