//! Makes failures stick.
//!
//! After an exception, TornadoVM's next `execute()` resumes in the middle of the graph, perhaps on
//! a new queue. It must then fail again rather than return what the failed step left behind.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use crate::{Error, ErrorKind, Result};

/// An error that says `what` follows from `cause`, and how to carry on.
fn repeated(what: &str, cause: &Error) -> Error {
    let advice = "close this execution plan and create a new one from a new snapshot()";
    Error::new(ErrorKind::Driver, format_args!("{what}; {advice}. The failure was: {cause}"))
}

/// The first failure of a queue or stream, which ends its use.
#[derive(Debug, Default)]
pub struct Sticky(OnceCell<Error>);

impl Sticky {
    /// Keeps `error` unless there is an earlier one, and returns the one kept.
    pub fn record(&self, error: &Error) -> &Error {
        self.0.get_or_init(|| error.clone())
    }

    pub fn check(&self) -> Result<()> {
        match self.0.get() {
            None => Ok(()),
            Some(cause) => Err(repeated("earlier work on this queue failed", cause)),
        }
    }
}

/// What last ended one of a context's queues or lists. A failed execution may resume on a new one.
#[derive(Debug, Default)]
pub struct Latest(Mutex<Option<Error>>);

impl Latest {
    pub fn record(&self, error: &Error) {
        *self.0.lock() = Some(error.clone());
    }

    /// For an execution that ends without having done any work. After a failure, that is its rest.
    pub fn check_idle_execution(&self) -> Result<()> {
        let what = "this execution launched nothing, because it resumed one that had failed";
        self.0.lock().as_ref().map_or(Ok(()), |cause| Err(repeated(what, cause)))
    }
}

/// Held by a kernel or module for as long as its execution plan is open.
#[derive(Debug, Default)]
pub struct Culprit(Arc<()>);

#[derive(Debug)]
struct Damage {
    bytes: Range<usize>,
    cause: Error,
    culprit: Option<Weak<()>>,
}

/// The bytes of a device allocation that a failed launch or upload should have written.
#[derive(Debug, Default)]
pub struct Taint {
    /// Spares healthy allocations the lock.
    ever_marked: AtomicBool,
    damage: Mutex<Vec<Damage>>,
}

impl Taint {
    pub fn mark(&self, bytes: Range<usize>, cause: &Error, culprit: Option<&Culprit>) {
        let mut damage = self.damage.lock();
        if !bytes.is_empty() && !damage.iter().any(|known| known.bytes == bytes) {
            let culprit = culprit.map(|culprit| Arc::downgrade(&culprit.0));
            damage.push(Damage { bytes, cause: cause.clone(), culprit });
            self.ever_marked.store(true, Ordering::Release);
        }
    }

    /// Fails if any of `bytes` is damaged.
    pub fn check(&self, bytes: &Range<usize>) -> Result<()> {
        if !self.ever_marked.load(Ordering::Acquire) {
            return Ok(());
        }
        let damage = self.damage.lock();
        match damage.iter().find(|it| it.bytes.start < bytes.end && bytes.start < it.bytes.end) {
            None => Ok(()),
            Some(it) => Err(repeated("earlier work on this buffer failed", &it.cause)),
        }
    }

    /// Fails if a kernel must not be given this allocation.
    pub fn check_for_launch(&self) -> Result<()> {
        self.forget_closed_plans();
        self.check(&(0..usize::MAX))
    }

    /// Forgets damage whose culprit is gone, as a launch must: TornadoVM hands a closed plan's
    /// buffers to the next plan.
    pub fn forget_closed_plans(&self) {
        if self.ever_marked.load(Ordering::Acquire) {
            let open = |it: &Damage| it.culprit.as_ref().is_none_or(|it| it.strong_count() > 0);
            self.damage.lock().retain(open);
        }
    }

    /// Notes that `bytes` hold good data again.
    pub fn overwritten(&self, bytes: &Range<usize>) {
        if !self.ever_marked.load(Ordering::Acquire) || bytes.is_empty() {
            return;
        }
        let mut damage = self.damage.lock();
        for Damage { bytes: old, cause, culprit } in std::mem::take(&mut *damage) {
            for bytes in [old.start..old.end.min(bytes.start), old.start.max(bytes.end)..old.end] {
                if !bytes.is_empty() {
                    damage.push(Damage { bytes, cause: cause.clone(), culprit: culprit.clone() });
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_failure_is_the_one_repeated() {
        let sticky = Sticky::default();
        assert!(sticky.check().is_ok());
        sticky.record(&Error::argument("first"));
        sticky.record(&Error::argument("second"));
        assert!(sticky.check().unwrap_err().to_string().ends_with("first"));
    }

    #[test]
    fn only_overwritten_bytes_recover() {
        let taint = Taint::default();
        taint.mark(0..100, &Error::argument("lost"), None);
        taint.overwritten(&(20..60));
        assert!(taint.check(&(20..60)).is_ok());
        assert!(taint.check(&(19..21)).is_err());
        assert!(taint.check(&(59..61)).is_err());
        assert!(taint.check_for_launch().is_err());
        taint.overwritten(&(0..20));
        taint.overwritten(&(60..100));
        assert!(taint.check_for_launch().is_ok());
    }

    #[test]
    fn a_closed_plans_buffer_can_be_launched_on_but_not_read_first() {
        let (taint, culprit) = (Taint::default(), Culprit::default());
        taint.mark(0..8, &Error::argument("lost"), Some(&culprit));
        assert!(taint.check_for_launch().is_err());
        drop(culprit);
        assert!(taint.check(&(0..8)).is_err());
        assert!(taint.check_for_launch().is_ok());
        assert!(taint.check(&(0..8)).is_ok());
    }
}
