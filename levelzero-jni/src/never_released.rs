//! What TornadoVM holds to the end however its plans are closed, and the summary leaves out.

use levelzero::{Event, EventPool, timestamp_memory};
use observe::Counter;

use crate::handles::{CONTEXTS, EVENTS, KERNELS, MODULES, POOLS};

pub fn counts() -> Vec<(Counter, usize)> {
    let mut counts = vec![
        (Counter::Contexts, CONTEXTS.count(|_| true)),
        (Counter::Programs, MODULES.count(|_| true)),
        (Counter::Kernels, KERNELS.count(|_| true)),
        // These, and the memory below, are its profiler's.
        (Counter::EventPools, POOLS.count(EventPool::keeps_timestamps)),
        (Counter::Events, EVENTS.count(Event::keeps_timestamps)),
    ];
    counts.extend(timestamp_memory());
    counts
}
