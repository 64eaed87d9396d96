//! The caller's memory that a graph copies. The driver's graph faults once a pinning that it was
//! recorded with has ended, so a graph holds those pinnings, and notices if one ends all the same.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use support::{Error, Result};
use tornado::registrations::{Pinned, Pinning};

use super::pinned::{self, PinnedRange, RANGES};
use crate::driver::{DriverContext, pinning_id};

/// The host's side of a captured copy.
#[derive(Clone)]
pub(crate) struct HostCopy {
    pub memory: Range<usize>,
    pub was_pinned: bool,
}

/// Plans that share an array share its registration, which must outlive the first to be closed.
struct Hold {
    range: Arc<PinnedRange>,
    renewals_before: usize,
    is_for_good: bool,
}

/// The pinnings that one recording of a graph rests on.
pub(crate) struct Holds {
    own: Vec<Hold>,
    /// Addresses that others have pinned, such as our other library, each with its pinning's id.
    /// Those cannot be held, only watched.
    foreign: Vec<(usize, u64)>,
    context: Arc<DriverContext>,
}

impl Holds {
    /// `copies` go to or from `ranges`, or else to memory that we have not pinned. The holds
    /// `are_for_good` if the graph cannot be recorded again.
    pub fn new(
        context: &Arc<DriverContext>,
        copies: &[HostCopy],
        ranges: Vec<Arc<PinnedRange>>,
        are_for_good: bool,
    ) -> Self {
        let is_own = |address: &usize| ranges.iter().any(|it| it.addresses().contains(address));
        let others = copies.iter().map(|it| it.memory.start).filter(|it| !is_own(it));
        let foreign = others.filter_map(|it| Some((it, pinning_id(context, it)?))).collect();
        let _steady = RANGES.keep_steady();
        let hold = |range: Arc<PinnedRange>| {
            range.holds.fetch_add(1, SeqCst);
            range.holds_for_good.fetch_add(are_for_good.into(), SeqCst);
            Hold { renewals_before: range.renewals.load(SeqCst), range, is_for_good: are_for_good }
        };
        Self { own: ranges.into_iter().map(hold).collect(), foreign, context: context.clone() }
    }

    /// For recording `copies` again. What has lost its pinning gets one that ends with the graph.
    pub fn anew(context: &Arc<DriverContext>, copies: &[HostCopy]) -> Result<Self> {
        let mut ranges = Vec::new();
        for HostCopy { memory, was_pinned } in &merged(copies) {
            let is_ours = match RANGES.find(memory, 0) {
                Pinning::Whole(_) => false,
                Pinning::None if !was_pinned => false,
                _ => pinned::pin_for_graph(context, memory).map_err(|it| {
                    Error::argument(format_args!(
                        "the graph copies host memory that has been freed: {it}"
                    ))
                })?,
            };
            if let Pinning::Whole(range) = RANGES.find(memory, 0) {
                ranges.push(range);
            }
            if is_ours {
                RANGES.release(memory.start, true);
            }
        }
        Ok(Self::new(context, copies, ranges, false))
    }

    /// False once one of the ranges has been unpinned, whether or not it is pinned again.
    pub fn are_current(&self) -> bool {
        let is_kept = |Hold { range, renewals_before, .. }: &Hold| {
            range.is_pinned.load(SeqCst) && range.renewals.load(SeqCst) == *renewals_before
        };
        self.own.iter().all(is_kept)
            && self.foreign.iter().all(|&(at, id)| pinning_id(&self.context, at) == Some(id))
    }
}

/// Joins the copies that overlap, since the driver refuses memory that is pinned in part.
fn merged(copies: &[HostCopy]) -> Vec<HostCopy> {
    let mut merged = copies.to_vec();
    merged.sort_by_key(|it| it.memory.start);
    merged.dedup_by(|next, earlier| {
        let overlaps = next.memory.start < earlier.memory.end;
        if overlaps {
            earlier.memory.end = earlier.memory.end.max(next.memory.end);
            earlier.was_pinned |= next.was_pinned;
        }
        overlaps
    });
    merged
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.range.holds_for_good.fetch_sub(self.is_for_good.into(), SeqCst);
        self.range.holds.fetch_sub(1, SeqCst);
    }
}
