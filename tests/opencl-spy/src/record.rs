//! Counts calls, and decides which of them fail.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crate::{Status, Word};

static COUNTS: Mutex<BTreeMap<String, u64>> = Mutex::new(BTreeMap::new());
static FAILURES: Mutex<BTreeMap<String, Status>> = Mutex::new(BTreeMap::new());

pub fn count(name: &str) {
    *COUNTS.lock().entry(name.to_owned()).or_default() += 1;
}

/// The sum of the counters whose names start with `prefix`.
pub fn total(prefix: &str) -> u64 {
    let counts = COUNTS.lock();
    let matching = counts.iter().filter(|(name, _)| name.starts_with(prefix));
    matching.map(|(_, count)| count).sum()
}

/// Counts an object or a mapping, if the driver has made one.
pub fn made(object: Word) -> Word {
    if object != 0 {
        count("objects");
    }
    object
}

/// The objects, mappings and events that the library has not tried to give back.
pub fn live() -> i64 {
    let ended = total("clRelease") + total("clEnqueueUnmapMemObject");
    (total("objects") + total("events")) as i64 - ended as i64
}

pub fn fail_next(prefix: String, status: Status) {
    FAILURES.lock().insert(prefix, status);
}

/// Counts a call, and gives the status with which it must fail, if any.
pub fn call(function: &'static str) -> Option<Status> {
    let deferred = injection::deferred_name(function).and_then(|name| call_named(&name));
    deferred.or(call_named(function)).or(injection::due(function))
}

fn call_named(function: &str) -> Option<Status> {
    count(function);
    let mut failures = FAILURES.lock();
    let prefix = failures.keys().find(|key| function.starts_with(*key))?.clone();
    failures.remove(&prefix)
}
