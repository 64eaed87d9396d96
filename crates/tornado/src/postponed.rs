//! Registrations that are put off until they pay.
//!
//! TornadoVM registers every array that it allocates a buffer for. Pinning takes several times as
//! long as one staged copy, and a model's weights are copied only once. So a large array is merely
//! noted here, and pinned when it is about to travel the same way for a second time.

use std::collections::BTreeMap;
use std::ops::Range;

use parking_lot::{RwLock, RwLockUpgradableReadGuard};

/// Smaller arrays are quickly pinned, and their copies gain most from running in the background.
pub const SMALLEST_POSTPONED: usize = 1 << 20;
/// What a short copy counts as, since one of unpinned memory costs a wait whatever its size.
pub(crate) const SMALLEST_CHARGE: usize = 64 << 10;

/// Why some memory is about to be used.
#[derive(Clone, Copy)]
pub enum Use {
    Upload,
    Download,
    /// Something that works only on pinned memory, or repeats out of our sight, as a graph does.
    Pinned,
}

struct Entry<C> {
    end: usize,
    uploaded: usize,
    downloaded: usize,
    context: C,
}

/// Each range comes with a `C`, which is what the caller needs in order to pin it.
pub struct Postponed<C>(RwLock<BTreeMap<usize, Entry<C>>>);

impl<C> Default for Postponed<C> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<C> Postponed<C> {
    /// The caller first [forgets](Self::forget) whatever overlaps `memory`.
    pub fn add(&self, memory: Range<usize>, context: C) {
        let entry = Entry { end: memory.end, uploaded: 0, downloaded: 0, context };
        self.0.write().insert(memory.start, entry);
    }

    pub fn has_exactly(&self, memory: &Range<usize>) -> bool {
        self.0.read().get(&memory.start).is_some_and(|entry| entry.end == memory.end)
    }

    /// False if no range starts there.
    pub fn remove(&self, start: usize) -> bool {
        self.0.write().remove(&start).is_some()
    }

    /// Drops the ranges that overlap `memory`, whose arrays have evidently been freed.
    pub fn forget(&self, memory: &Range<usize>) {
        let last_overlap = || {
            let entries = self.0.read();
            let (start, entry) = entries.range(..memory.end).next_back()?;
            (entry.end > memory.start).then_some(*start)
        };
        while let Some(start) = last_overlap() {
            self.remove(start);
        }
    }

    /// Counts a use of `memory`. If its range is now worth pinning, `pin` gets it with the bytes that
    /// have been copied, and says whether it is to leave this table. That runs under the lock, so
    /// that nobody finds the range missing from both tables.
    pub fn note_use(
        &self,
        memory: &Range<usize>,
        how: Use,
        pin: impl FnOnce(Range<usize>, &C, usize) -> bool,
    ) {
        let entries = self.0.upgradable_read();
        let Some(start) = start_of_cover(&entries, memory) else { return };
        let mut entries = RwLockUpgradableReadGuard::upgrade(entries);
        let Some(entry) = entries.get_mut(&start) else { return };
        let (range, charge) = (start..entry.end, memory.len().max(SMALLEST_CHARGE));
        // An array's header travels apart from its elements, so one pass counts as a little more.
        let is_second_pass = |moved: &mut usize| {
            *moved += charge;
            *moved > range.len() + range.len() / 2
        };
        let is_due = match how {
            Use::Upload => is_second_pass(&mut entry.uploaded),
            Use::Download => is_second_pass(&mut entry.downloaded),
            Use::Pinned => true,
        };
        let copied = match how {
            Use::Pinned => usize::MAX,
            _ => entry.uploaded + entry.downloaded,
        };
        if is_due && pin(range, &entry.context, copied) {
            entries.remove(&start);
        }
    }
}

fn start_of_cover<C>(entries: &BTreeMap<usize, Entry<C>>, memory: &Range<usize>) -> Option<usize> {
    let (start, entry) = entries.range(..=memory.start).next_back()?;
    (memory.end <= entry.end).then_some(*start)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ARRAY: Range<usize> = 4096..4096 + SMALLEST_POSTPONED;
    const HEADER: Range<usize> = ARRAY.start..ARRAY.start + 16;
    const ELEMENTS: Range<usize> = HEADER.end..ARRAY.end;

    /// The index of the use at which a new array gets pinned.
    fn pinned_at(uses: impl IntoIterator<Item = (Range<usize>, Use)>) -> Option<usize> {
        let table = Postponed::default();
        table.add(ARRAY, ());
        uses.into_iter().position(|(memory, how)| {
            let mut pinned = None;
            table.note_use(&memory, how, |range, (), _| pinned.replace(range).is_none());
            assert_eq!(table.has_exactly(&ARRAY), pinned.is_none());
            pinned.inspect(|range| assert_eq!(*range, ARRAY)).is_some()
        })
    }

    #[test]
    fn an_array_is_pinned_for_its_second_pass_in_one_direction() {
        let pass = [(HEADER, Use::Upload), (ELEMENTS, Use::Upload), (ELEMENTS, Use::Download)];
        assert_eq!(pinned_at(pass.clone()), None);
        assert_eq!(pinned_at(pass.into_iter().cycle().take(6)), Some(4));
        assert_eq!(pinned_at([(ELEMENTS, Use::Download), (ARRAY, Use::Download)]), Some(1));
    }

    #[test]
    fn many_short_copies_add_up_and_a_graph_counts_at_once() {
        assert_eq!(pinned_at(std::iter::repeat_n((HEADER, Use::Download), 100)), Some(24));
        assert_eq!(pinned_at([(HEADER, Use::Pinned)]), Some(0));
    }

    #[test]
    fn a_copy_that_leaves_the_range_is_of_another_array() {
        assert_eq!(pinned_at([(ELEMENTS.start..ARRAY.end + 1, Use::Pinned)]), None);
    }

    #[test]
    fn only_overlapping_ranges_are_forgotten() {
        let (table, ranges) = (Postponed::default(), [0..10, 10..20, 20..30, 30..40]);
        ranges.iter().for_each(|range| table.add(range.clone(), ()));
        table.forget(&(10..30));
        assert_eq!(ranges.map(|range| table.has_exactly(&range)), [true, false, false, true]);
    }
}
