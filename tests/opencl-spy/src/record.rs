//! Counts calls, and decides which of them fail.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crate::Status;

static COUNTS: Mutex<BTreeMap<String, u64>> = Mutex::new(BTreeMap::new());
static FAILURES: Mutex<BTreeMap<String, Status>> = Mutex::new(BTreeMap::new());

thread_local! {
    static IS_SUBMITTER: bool = crate::thread_name::current() == "tornado-submit";
}

pub fn count(name: &str) {
    *COUNTS.lock().entry(name.to_owned()).or_default() += 1;
}

/// The sum of the counters whose names start with `prefix`.
pub fn total(prefix: &str) -> u64 {
    let counts = COUNTS.lock();
    let matching = counts.iter().filter(|(name, _)| name.starts_with(prefix));
    matching.map(|(_, count)| count).sum()
}

pub fn fail_next(prefix: String, status: Status) {
    FAILURES.lock().insert(prefix, status);
}

/// Counts a call, and gives the status with which it must fail, if any.
pub fn call(function: &'static str) -> Option<Status> {
    let deferred = IS_SUBMITTER.with(|&it| it).then(|| call_named(&format!("deferred {function}")));
    deferred.flatten().or(call_named(function))
}

fn call_named(function: &str) -> Option<Status> {
    count(function);
    let mut failures = FAILURES.lock();
    let prefix = failures.keys().find(|key| function.starts_with(*key))?.clone();
    failures.remove(&prefix)
}
