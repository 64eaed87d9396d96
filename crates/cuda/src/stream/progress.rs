//! How far a stream has got, and what its unfinished work still needs.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use parking_lot::Mutex;

#[derive(Default)]
pub(super) struct Progress {
    queued: AtomicU64,
    reached: AtomicU64,
    unfinished: Mutex<Unfinished>,
}

/// Each item with the count at which it will have ended.
#[derive(Default)]
struct Unfinished {
    kernels: Vec<(u64, Arc<str>)>,
    snapshots: VecDeque<(u64, Vec<u8>)>,
}

impl Progress {
    /// Counts a command. It must be with the driver or in the backlog by now, so that a wait which
    /// starts after reading the count covers it.
    pub fn count(&self) -> u64 {
        self.queued.fetch_add(1, AcqRel) + 1
    }

    pub fn queued(&self) -> u64 {
        self.queued.load(Acquire)
    }

    pub fn has_reached(&self, count: u64) -> bool {
        self.reached.load(Acquire) >= count
    }

    /// Notes that the first `count` commands have ended.
    pub fn reach(&self, count: u64) {
        self.reached.fetch_max(count, AcqRel);
        let mut unfinished = self.unfinished.lock();
        unfinished.kernels.retain(|(end, _)| *end > count);
        while unfinished.snapshots.front().is_some_and(|(end, _)| *end <= count) {
            unfinished.snapshots.pop_front();
        }
    }

    /// Notes that a kernel was just queued.
    pub fn add_kernel(&self, name: &Arc<str>) {
        let kernels = &mut self.unfinished.lock().kernels;
        match kernels.iter_mut().find(|(_, known)| Arc::ptr_eq(known, name)) {
            Some((end, _)) => *end = self.queued(),
            None => kernels.push((self.queued(), name.clone())),
        }
    }

    pub fn kernels(&self) -> Vec<Arc<str>> {
        self.unfinished.lock().kernels.iter().map(|(_, name)| name.clone()).collect()
    }

    /// Keeps the source of an upload that was just queued, and gives how many are kept.
    pub fn keep(&self, snapshot: Vec<u8>) -> usize {
        let snapshots = &mut self.unfinished.lock().snapshots;
        snapshots.push_back((self.queued(), snapshot));
        snapshots.len()
    }
}
