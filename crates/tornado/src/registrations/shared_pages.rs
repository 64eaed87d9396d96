//! Ranges that do not overlap, but lie on one page, as neighbours on the heap do.
//!
//! The driver pins such a page once, and keeps it until the last of its ranges is unpinned. If the
//! heap has given the page back since, a freed array's range hands the old page on to each new
//! neighbour. So before pinning, we need one living array on that page, or else must let go of it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Entries, Entry, Pinned, Registrations};

impl<R: Pinned> Registrations<R> {
    pub fn has_neighbours(&self, memory: &Range<usize>) -> bool {
        let entries = self.entries.read();
        edge_pages(memory).iter().any(|page| neighbours_on(&entries, page, memory).next().is_some())
    }

    /// Must precede pinning `memory`, which no range overlaps. False if it must stay unpinned.
    pub fn renew_neighbours_of(&self, memory: &Range<usize>) -> bool {
        self.renew_neighbours(&mut self.entries.write(), memory)
    }

    /// Has the driver take today's pages at both ends of `memory`, which must not be pinned itself.
    /// False if a graph that cannot be recorded again holds one of them.
    pub(super) fn renew_neighbours(&self, entries: &mut Entries<R>, memory: &Range<usize>) -> bool {
        let mut doubtful = BTreeMap::new();
        for page in edge_pages(memory) {
            let neighbours: Vec<_> = neighbours_on(entries, &page, memory).collect();
            if !neighbours.iter().any(|(entry, range)| self.is_surely_alive(entry, range)) {
                doubtful.extend(neighbours.into_iter().map(|(_, it)| (it.addresses().start, it)));
            }
        }
        if doubtful.values().any(|it| it.is_captured_for_good()) {
            return false;
        }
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

    /// Whether its array has been alive since the last arrival, and so together with the array that
    /// is about to be pinned. Their page cannot have been given back since.
    fn is_surely_alive(&self, entry: &Entry<R>, range: &Arc<R>) -> bool {
        range.last_seen_alive().load(Relaxed) == self.arrivals.load(Relaxed)
            || entry.is_in_use(range)
    }
}

/// The first page of `memory`, and its last if that is another.
fn edge_pages(memory: &Range<usize>) -> Vec<Range<usize>> {
    let size = page_size::get();
    let page_of = |address: usize| {
        let start = address - address % size;
        start..start.saturating_add(size)
    };
    let mut pages = vec![page_of(memory.start), page_of(memory.end.saturating_sub(1))];
    pages.dedup();
    pages
}

/// The registered ranges that touch `page` but not `memory`.
fn neighbours_on<'a, R: Pinned>(
    entries: &'a Entries<R>,
    page: &Range<usize>,
    memory: &Range<usize>,
) -> impl Iterator<Item = (&'a Entry<R>, Arc<R>)> {
    let touching = entries.range(..page.end).rev().take_while(|(_, entry)| entry.end > page.start);
    touching
        .filter(|(start, entry)| entry.end <= memory.start || **start >= memory.end)
        .filter_map(|(_, entry)| Some((entry, entry.live_range()?)))
        .filter(|(_, range)| range.is_registered())
}
