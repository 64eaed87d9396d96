//! The table of pinned host memory, for a caller that may free an array without unregistering it.
//!
//! TornadoVM unregisters an array only when its plan is closed. If it never is, Java frees the array
//! all the same, and the driver goes on using the old pages for whatever gets that address next.
//! So whenever an address may have changed hands, its range is *reviewed*: pinned anew, or dropped.
//!
//! An *arrival* is a new device buffer or a registration, either of which may be for a new array.
//! Their count is this table's clock.

mod shared_pages;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::RwLock;

use crate::postponed::SMALLEST_CHARGE;

/// A range of pinned memory, which dropping unpins. Each copy owns it until the copy is complete.
pub trait Pinned {
    fn addresses(&self) -> Range<usize>;

    /// False for memory that the driver allocated, which nobody else can free.
    fn is_registered(&self) -> bool;

    /// How many of its owners belong to finished graphs, which may copy it at any time.
    fn captured_owners(&self) -> usize;

    /// Whether one of those graphs cannot be recorded again.
    fn is_captured_for_good(&self) -> bool;

    /// The counts of arrivals when its first and its last page were seen right. Only this table
    /// uses them.
    fn edges_seen_right(&self) -> &[AtomicU64; 2];

    /// Is set once dropping has unpinned it, which is some time after it has lost its last owner.
    fn unpinned(&self) -> Arc<OnceLock<()>>;

    /// Pins the pages that are at its addresses now, and says whether that worked. Copies that were
    /// recorded before must never run again.
    fn pin_anew(&self) -> bool;

    /// Unpins it although others still own it.
    fn unpin(&self);

    /// Waits for the copies in flight, on every device.
    fn wait_for_copies();
}

/// How the driver sees a run of host memory.
pub enum Pinning<R> {
    Whole(Arc<R>),
    /// Pinned in part, which the driver refuses to copy, or perhaps with the wrong pages.
    Unusable,
    None,
}

type Entries<R> = BTreeMap<usize, Entry<R>>;

struct Entry<R> {
    end: usize,
    range: Weak<R>,
    unpinned: Arc<OnceLock<()>>,
    /// The caller's reference, until it releases the range.
    owner: Option<Arc<R>>,
    /// The count of arrivals when its pages were last known to be right.
    arrivals_seen: u64,
    doubt: Doubt,
}

impl<R> Entry<R> {
    /// `None` only once the driver no longer has the range. Until then it would take the memory for
    /// pinned, and the device would lose the pages in the middle of a copy.
    fn live_range(&self) -> Option<Arc<R>> {
        let range = self.range.upgrade();
        if range.is_none() {
            self.unpinned.wait();
        }
        range
    }

    /// Sends all copies around the range until its next review, those with old buffers too.
    fn put_in_doubt(&mut self) {
        (self.arrivals_seen, self.doubt) = (0, Doubt::default());
    }
}

impl<R: Pinned> Entry<R> {
    /// Whether a copy or an unfinished capture has `range`, which the caller has taken from here.
    fn is_in_use(&self, range: &Arc<R>) -> bool {
        Arc::strong_count(range) > 1 + usize::from(self.owner.is_some()) + range.captured_owners()
    }

    /// A range that only graphs still hold may be a freed array's, and is not kept for a small one.
    fn is_wanted_for(&self, range: &R, memory: &Range<usize>) -> bool {
        self.owner.is_some() || range.captured_owners() > 0 && !dwarfs(&range.addresses(), memory)
    }
}

/// The copies that have gone around a range, because their buffers are newer than its pages.
#[derive(Default)]
struct Doubt {
    newest_buffer: u64,
    /// Since that buffer's first copy.
    bytes: usize,
}

impl Doubt {
    /// Counts a copy, and gives the bytes so far.
    fn count(&mut self, buffer: u64, copied: usize) -> usize {
        if buffer > self.newest_buffer {
            *self = Self { newest_buffer: buffer, bytes: 0 };
        }
        self.bytes += copied.max(SMALLEST_CHARGE);
        self.bytes
    }
}

pub struct Registrations<R> {
    entries: RwLock<Entries<R>>,
    arrivals: AtomicU64,
}

impl<R> Default for Registrations<R> {
    fn default() -> Self {
        Self { entries: RwLock::default(), arrivals: AtomicU64::new(0) }
    }
}

impl<R: Pinned> Registrations<R> {
    /// Gives the arrival's number, which for a device buffer is the one for [`Self::for_copy`].
    pub fn count_arrival(&self) -> u64 {
        self.arrivals.fetch_add(1, Relaxed) + 1
    }

    /// Gives the range that started at the same address, if there still is one.
    pub fn add(&self, range: R) -> Option<Arc<R>> {
        let (Range { start, end }, range) = (range.addresses(), Arc::new(range));
        let mut entries = self.entries.write();
        // An entry whose range has gone would hide the new one from look-ups.
        while let Some((&gone, _)) =
            entries.range(start..end).find(|(_, it)| it.range.strong_count() == 0)
        {
            entries.remove(&gone);
        }
        let (weak, arrivals_seen) = (Arc::downgrade(&range), self.arrivals.load(Relaxed));
        self.note_right(&range, &(start..end));
        let (unpinned, owner, doubt) = (range.unpinned(), Some(range), Doubt::default());
        let entry = Entry { end, range: weak, unpinned, owner, arrivals_seen, doubt };
        entries.insert(start, entry)?.range.upgrade()
    }

    /// Gives up the caller's reference. False if it has no such range at `start`.
    pub fn release(&self, start: usize, is_registered: bool) -> bool {
        let take =
            |entry: &mut Entry<R>| entry.owner.take_if(|it| it.is_registered() == is_registered);
        let Some(range) = self.entries.write().get_mut(&start).and_then(take) else { return false };
        // The caller may free the memory next.
        if Arc::strong_count(&range) > 1 {
            R::wait_for_copies();
        }
        drop(range);
        let mut entries = self.entries.write();
        if entries.get(&start).is_some_and(|it| it.unpinned.get().is_some()) {
            entries.remove(&start);
        }
        true
    }

    /// The live ranges that overlap `memory`, the last first, each with its `arrivals_seen`.
    fn overlapping(&self, memory: &Range<usize>) -> Vec<(Arc<R>, u64)> {
        let entries = self.entries.read();
        let before_end = entries.range(..memory.end).rev().map(|(_, entry)| entry);
        let overlapping = before_end.take_while(|entry| entry.end > memory.start);
        overlapping.filter_map(|it| Some((it.live_range()?, it.arrivals_seen))).collect()
    }

    /// The pinning of `memory` as it stands, in a range that is known to be right for `buffer`.
    pub fn find(&self, memory: &Range<usize>, buffer: u64) -> Pinning<R> {
        match self.overlapping(memory).pop() {
            None => Pinning::None,
            Some((range, seen))
                if covers(&*range, memory) && (seen >= buffer || !range.is_registered()) =>
            {
                Pinning::Whole(range)
            }
            Some(_) => Pinning::Unusable,
        }
    }

    /// Likewise for an array that is being copied, which shows that its pages are still there.
    pub fn find_in_use(&self, memory: &Range<usize>, buffer: u64) -> Pinning<R> {
        let pinning = self.find(memory, buffer);
        if let Pinning::Whole(range) = &pinning {
            self.note_right(range, memory);
        }
        pinning
    }

    /// The pinning for a copy to or from the device buffer with the number `buffer`. TornadoVM
    /// registers an array after allocating its buffer. So a buffer that is newer than the range may
    /// belong to an array that it does not register, at the address of one that was freed.
    pub fn for_copy(&self, memory: &Range<usize>, buffer: u64) -> Pinning<R> {
        let pinning = self.find_in_use(memory, buffer);
        let Pinning::Unusable = pinning else { return pinning };
        let Pinning::Whole(doubtful) = self.find(memory, 0) else { return pinning };
        if doubtful.is_captured_for_good() {
            return pinning;
        }
        let (range, doubtful) = (doubtful.addresses(), into_weak(doubtful));
        let count = |it: &mut Entry<R>| it.doubt.count(buffer, memory.len());
        let copied = self.entries.write().get_mut(&range.start).map_or(0, count);
        // Pinning takes several times as long as a staged copy, and many a buffer serves only one
        // upload and one download.
        let size = range.len().max(SMALLEST_CHARGE);
        if copied > 2 * size + size / 2 && self.neighbours_allow(&range, copied) {
            self.review(&doubtful, memory);
        }
        self.find(memory, buffer)
    }

    /// Must precede registering `memory`. A range over it is either the same array in another plan
    /// or a freed one. We cannot tell which, so we keep it only if it can serve with today's pages.
    pub fn make_way_for(&self, memory: &Range<usize>) {
        let registered = self.overlapping(memory).into_iter().filter(|it| it.0.is_registered());
        let ranges: Vec<_> = registered.map(|it| into_weak(it.0)).collect();
        ranges.iter().for_each(|range| self.review(range, memory));
    }

    /// May take the place of [`Self::make_way_for`] if it gives true. A range that covers `memory`,
    /// but is much larger or has doubtful neighbours, is only put in doubt until copies make its
    /// review pay.
    pub fn put_off_review(&self, memory: &Range<usize>) -> bool {
        let Pinning::Whole(range) = self.find(memory, 0) else { return false };
        let addresses = range.addresses();
        let is_cheap = !dwarfs(&addresses, memory) && self.neighbours_allow(&addresses, 0);
        if !range.is_registered() || is_cheap {
            return false;
        }
        let mut entries = self.entries.write();
        let entry = entries.get_mut(&addresses.start).filter(|it| it.is_wanted_for(&range, memory));
        entry.map(Entry::put_in_doubt).is_some()
    }

    /// No range is unpinned or pinned anew while this lives, so its owner may count recorded copies
    /// or set them going. It must not use this table meanwhile.
    pub fn keep_steady(&self) -> impl Sized + use<'_, R> {
        self.entries.read()
    }

    /// Must precede a copy of our own ordinary memory. If that lies in a registered range, then
    /// Java has certainly freed the range.
    pub fn reclaim(&self, memory: &Range<usize>) {
        for (range, _) in self.overlapping(memory).into_iter().filter(|it| it.0.is_registered()) {
            // The lock keeps new copies and replays away until the driver no longer has the range.
            let (start, mut entries) = (range.addresses().start, self.entries.write());
            R::wait_for_copies();
            range.unpin();
            if entries.get(&start).is_some_and(|it| it.range.as_ptr() == &*range) {
                entries.remove(&start);
            }
        }
    }

    /// Pins a range anew if it covers `memory`, and otherwise drops it. Its graphs are then recorded
    /// again. One that cannot be keeps the range until the caller has released it, as the CUDA
    /// backend does before it registers a new array there. The PTX backend has no such graphs.
    fn review(&self, range: &Weak<R>, memory: &Range<usize>) {
        // The caller is one owner. This wait may be long, so it comes before the lock.
        if range.strong_count() > 1 {
            R::wait_for_copies();
        }
        // The lock keeps new copies and replays away while the driver is between two registrations.
        let mut entries = self.entries.write();
        let Some(range) = range.upgrade() else { return };
        let addresses = range.addresses();
        let is_this = |entry: &&mut Entry<R>| entry.range.as_ptr() == &*range;
        let Some(entry) = entries.get_mut(&addresses.start).filter(is_this) else { return };
        if entry.owner.is_some() && range.is_captured_for_good() {
            return;
        }
        // A replay shows in no count of owners, so this wait must come after the lock has ended them.
        if range.captured_owners() > 0 {
            R::wait_for_copies();
        }
        // Being in use does not show it to be right, since its user may be one of several arrays
        // that have taken a freed one's place. In doubt it gets no new users, and so falls idle.
        if entry.is_in_use(&range) {
            return entry.put_in_doubt();
        }
        entry.arrivals_seen = self.arrivals.load(Relaxed);
        let is_wanted = entry.is_wanted_for(&range, memory);
        range.unpin();
        if is_wanted
            && covers(&*range, memory)
            && self.renew_neighbours(&mut entries, &addresses)
            && range.pin_anew()
        {
            self.note_right(&range, &addresses);
        } else {
            entries.remove(&addresses.start);
        }
    }
}

/// A range that waits for its review must not look as if a copy owned it.
fn into_weak<R>(range: Arc<R>) -> Weak<R> {
    Arc::downgrade(&range)
}

fn dwarfs(range: &Range<usize>, memory: &Range<usize>) -> bool {
    range.len() > 2 * memory.len().max(SMALLEST_CHARGE)
}

fn covers(range: &impl Pinned, memory: &Range<usize>) -> bool {
    let pinned = range.addresses();
    pinned.start <= memory.start && memory.end <= pinned.end
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;
    use std::sync::mpsc::{self, Sender};
    use std::thread;
    use std::time::Duration;

    use super::*;

    const ARRAY: Range<usize> = 4096..8192;

    /// Takes a while to unpin, as the driver does.
    struct SlowRange {
        began_unpinning: Sender<()>,
        is_pinned: Arc<AtomicBool>,
        edges_seen_right: [AtomicU64; 2],
        unpinned: Arc<OnceLock<()>>,
    }

    impl Pinned for SlowRange {
        fn addresses(&self) -> Range<usize> {
            ARRAY
        }

        fn is_registered(&self) -> bool {
            true
        }

        fn captured_owners(&self) -> usize {
            0
        }

        fn is_captured_for_good(&self) -> bool {
            false
        }

        fn edges_seen_right(&self) -> &[AtomicU64; 2] {
            &self.edges_seen_right
        }

        fn unpinned(&self) -> Arc<OnceLock<()>> {
            self.unpinned.clone()
        }

        fn pin_anew(&self) -> bool {
            true
        }

        fn unpin(&self) {
            if self.is_pinned.load(Relaxed) {
                self.began_unpinning.send(()).unwrap();
                thread::sleep(Duration::from_millis(50));
                self.is_pinned.store(false, Relaxed);
            }
        }

        fn wait_for_copies() {}
    }

    impl Drop for SlowRange {
        fn drop(&mut self) {
            self.unpin();
            self.unpinned.get_or_init(|| ());
        }
    }

    #[test]
    fn memory_passes_for_pageable_only_once_another_thread_has_finished_unpinning_it() {
        let endings: [fn(&Registrations<SlowRange>); 3] = [
            |table| assert!(table.release(ARRAY.start, true)),
            |table| {
                let _last_owner = table.find(&ARRAY, 0);
                assert!(table.release(ARRAY.start, true));
            },
            |table| table.reclaim(&ARRAY),
        ];
        for end in endings {
            let (table, (began_unpinning, beginning)) = (Registrations::default(), mpsc::channel());
            let is_pinned = Arc::new(AtomicBool::new(true));
            table.add(SlowRange {
                began_unpinning,
                is_pinned: is_pinned.clone(),
                edges_seen_right: Default::default(),
                unpinned: Arc::default(),
            });
            thread::scope(|scope| {
                scope.spawn(|| end(&table));
                beginning.recv().unwrap();
                assert!(matches!(table.find(&ARRAY, 0), Pinning::None));
                assert!(!is_pinned.load(Relaxed));
            });
        }
    }
}
