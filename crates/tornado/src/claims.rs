//! Keeps pinning away from memory that the driver is copying as ordinary memory.
//!
//! Closing one plan unregisters arrays that other plans go on copying, and the next plan registers
//! them again. If that met such a copy, the driver could take the memory for pinned and leave the
//! copy running. Nobody would wait for it before the next unpinning, and the GPU would fault.

use std::ops::Range;

use parking_lot::{Condvar, Mutex};

#[derive(Default)]
pub struct Claims {
    claimed: Mutex<Vec<Range<usize>>>,
    ended: Condvar,
}

/// While it lives, nobody else has a claim on any of its memory.
pub struct Claim<'a> {
    claims: &'a Claims,
    memory: Range<usize>,
}

impl Claims {
    /// For a copy, which has another route if the memory is taken.
    pub fn try_claim(&self, memory: &Range<usize>) -> Option<Claim<'_>> {
        let mut claimed = self.claimed.lock();
        (!is_taken(&claimed, memory)).then(|| self.grant(&mut claimed, memory))
    }

    /// For pinning, which must wait.
    pub fn claim(&self, memory: &Range<usize>) -> Claim<'_> {
        let mut claimed = self.claimed.lock();
        self.ended.wait_while(&mut claimed, |claimed| is_taken(claimed, memory));
        self.grant(&mut claimed, memory)
    }

    fn grant(&self, claimed: &mut Vec<Range<usize>>, memory: &Range<usize>) -> Claim<'_> {
        claimed.push(memory.clone());
        Claim { claims: self, memory: memory.clone() }
    }
}

fn is_taken(claimed: &[Range<usize>], memory: &Range<usize>) -> bool {
    claimed.iter().any(|it| it.start < memory.end && memory.start < it.end)
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.claims.claimed.lock().retain(|it| *it != self.memory);
        self.claims.ended.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;
    use std::sync::atomic::Ordering::SeqCst;
    use std::thread;
    use std::time::Duration;

    use super::*;

    #[test]
    fn only_overlapping_memory_is_taken_and_only_while_the_claim_lives() {
        let claims = Claims::default();
        let claim = claims.claim(&(100..200));
        assert!(claims.try_claim(&(199..300)).is_none());
        assert!(claims.try_claim(&(200..300)).is_some());
        assert!(claims.try_claim(&(0..101)).is_none());
        drop(claim);
        assert!(claims.try_claim(&(0..300)).is_some());
    }

    #[test]
    fn pinning_waits_for_a_copy_of_a_part() {
        let (claims, is_copying) = (Claims::default(), AtomicBool::new(true));
        let copy = claims.try_claim(&(116..200));
        thread::scope(|scope| {
            scope.spawn(|| {
                let _pinning = claims.claim(&(100..200));
                assert!(!is_copying.load(SeqCst));
            });
            thread::sleep(Duration::from_millis(50));
            is_copying.store(false, SeqCst);
            drop(copy);
        });
    }
}
