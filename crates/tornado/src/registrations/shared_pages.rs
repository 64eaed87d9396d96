//! Ranges that do not overlap, but lie on one page, as neighbours on the heap do.
//!
//! The driver pins such a page once, and keeps it until the last of its ranges is unpinned. If the
//! heap has given the page back since, a freed array's range hands the old page on to each new
//! neighbour. So before memory is pinned, its first and last page must have been *seen right* since
//! the last arrival, when that memory was already there to keep them. Otherwise all the ranges on
//! the page are pinned anew. Copies of memory that is not pinned are right in any case.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Entries, Entry, Pinned, Registrations};
use crate::postponed::SMALLEST_CHARGE;

/// Pinning a range anew takes about as long as this many copies of it lose by not being pinned.
const COPIES_FOR_A_RENEWAL: usize = 16;

/// Ranges by their starts.
type Neighbours<R> = BTreeMap<usize, Arc<R>>;

impl<R: Pinned> Registrations<R> {
    /// Whether `memory` can be pinned now, and the bytes that have been `copied` without a pinning
    /// outweigh what that would cost its neighbours.
    pub fn neighbours_allow(&self, memory: &Range<usize>, copied: usize) -> bool {
        let size = |it: &Arc<R>| it.addresses().len().max(SMALLEST_CHARGE);
        let doubtful = self.doubtful_neighbours(&self.entries.read(), memory);
        doubtful
            .is_some_and(|it| it.values().map(size).sum::<usize>() * COPIES_FOR_A_RENEWAL <= copied)
    }

    /// Must precede pinning `memory`, which no range overlaps. False if it must stay unpinned.
    pub fn renew_neighbours_of(&self, memory: &Range<usize>) -> bool {
        self.renew_neighbours(&mut self.entries.write(), memory)
    }

    /// Has the driver take today's pages at both ends of `memory`, which must not be pinned itself.
    pub(super) fn renew_neighbours(&self, entries: &mut Entries<R>, memory: &Range<usize>) -> bool {
        let Some(doubtful) = self.doubtful_neighbours(entries, memory) else { return false };
        if doubtful.values().any(|it| it.captured_owners() > 0) {
            R::wait_for_copies();
        }
        doubtful.values().for_each(|it| it.unpin());
        for (start, range) in doubtful {
            if !range.pin_anew() {
                entries.remove(&start);
            }
        }
        true
    }

    /// Notes that the pages of `memory` are right in `range`. That says nothing of its other pages,
    /// since a new array may lie within a freed one's range.
    pub(super) fn note_right(&self, range: &R, memory: &Range<usize>) {
        let ends = edge_pages(&range.addresses()).into_iter().zip(edge_pages(memory));
        for ((own, reached), seen) in ends.zip(range.edges_seen_right()) {
            if own == reached {
                seen.store(self.arrivals.load(Relaxed), Relaxed);
            }
        }
    }

    /// `None` if one of them cannot be pinned anew now.
    fn doubtful_neighbours(
        &self,
        entries: &Entries<R>,
        memory: &Range<usize>,
    ) -> Option<Neighbours<R>> {
        let (mut doubtful, now) = (Neighbours::new(), self.arrivals.load(Relaxed));
        let [first, last] = edge_pages(memory);
        // A second look at one page would take the ranges that we have collected for being in use.
        for page in [first].into_iter().chain((last != first).then_some(last)) {
            let vouches = |range: &R| {
                let mut ends =
                    edge_pages(&range.addresses()).into_iter().zip(range.edges_seen_right());
                ends.any(|(own, seen)| own == page && seen.load(Relaxed) == now)
            };
            let neighbours: Vec<_> = neighbours_on(entries, page, memory).collect();
            if neighbours.iter().any(|(_, range)| vouches(range)) {
                continue;
            }
            for (entry, range) in neighbours {
                if entry.is_in_use(&range) || range.is_captured_for_good() {
                    return None;
                }
                doubtful.insert(range.addresses().start, range);
            }
        }
        Some(doubtful)
    }
}

/// Where the first and the last page of `memory` start.
fn edge_pages(memory: &Range<usize>) -> [usize; 2] {
    [memory.start, memory.end.saturating_sub(1)].map(|address| address & !(page_size::get() - 1))
}

/// The registered ranges that touch `page` but not `memory`.
fn neighbours_on<'a, R: Pinned>(
    entries: &'a Entries<R>,
    page: usize,
    memory: &Range<usize>,
) -> impl Iterator<Item = (&'a Entry<R>, Arc<R>)> {
    let before_its_end = entries.range(..page.saturating_add(page_size::get())).rev();
    before_its_end
        .take_while(move |(_, entry)| entry.end > page)
        .filter(|(start, entry)| entry.end <= memory.start || **start >= memory.end)
        .filter_map(|(_, entry)| Some((entry, entry.live_range()?)))
        .filter(|(_, range)| range.is_registered())
}
