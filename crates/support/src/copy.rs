//! `memcpy` on several threads. One core moves a fraction of what a GPU's link can take.

use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};

use once_cell::sync::Lazy;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::settings;

/// Small enough that a thread which wakes late still finds work.
const PIECE: usize = 128 << 10;
/// Below this much each, waking a thread costs more than it saves.
const BYTES_PER_THREAD: usize = 512 << 10;

static HELPERS: Lazy<Option<ThreadPool>> = Lazy::new(|| {
    ThreadPoolBuilder::new()
        .num_threads(settings::get().copy_threads - 1)
        .thread_name(|index| format!("tornado-copy-{index}"))
        .build()
        .inspect_err(|reason| log::warn!("copying on one thread: {reason}"))
        .ok()
});

struct Job {
    from: *const u8,
    to: *mut u8,
    length: usize,
    next: AtomicUsize,
}

// SAFETY: `next` gives each piece of the two regions to exactly one thread.
unsafe impl Sync for Job {}

impl Job {
    /// # Safety
    /// As for [`copy`].
    unsafe fn work(&self) {
        loop {
            let at = self.next.fetch_add(PIECE, Ordering::Relaxed);
            if at >= self.length {
                return;
            }
            // SAFETY: the piece lies within both regions.
            unsafe { stream(self.from.add(at), self.to.add(at), PIECE.min(self.length - at)) };
        }
    }
}

/// # Safety
/// Both regions must be valid for `length` bytes, and must not overlap.
pub(crate) unsafe fn copy(from: *const u8, to: *mut u8, length: usize) {
    let settings = settings::get();
    let threads = settings.copy_threads.min(length / BYTES_PER_THREAD);
    let helpers = if settings.fast_path && threads > 1 { HELPERS.as_ref() } else { None };
    let Some(helpers) = helpers else {
        // SAFETY: passed on to the caller.
        return unsafe { ptr::copy_nonoverlapping(from, to, length) };
    };
    let job = Job { from, to, length, next: AtomicUsize::new(0) };
    // SAFETY: the regions stay valid until the scope has joined every helper.
    let work = || unsafe { job.work() };
    helpers.in_place_scope(|scope| {
        for _ in 1..threads {
            scope.spawn(|_| work());
        }
        work();
    });
}

/// Copies past the cache, which saves reading the destination first. The C library does so only
/// for sizes far above our pieces.
///
/// # Safety
/// As for [`copy`].
#[cfg(target_arch = "x86_64")]
unsafe fn stream(from: *const u8, to: *mut u8, length: usize) {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_sfence, _mm_stream_si128};
    const LINE: usize = 64;

    let head = to.align_offset(LINE).min(length);
    let tail = length - (length - head) % LINE;
    // SAFETY: head, lines and tail partition the regions, and `to + head` is aligned. The fence
    // publishes the streamed stores before anything else touches them.
    unsafe {
        ptr::copy_nonoverlapping(from, to, head);
        for line in (head..tail).step_by(LINE) {
            for at in [line, line + 16, line + 32, line + 48] {
                _mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast()));
            }
        }
        _mm_sfence();
        ptr::copy_nonoverlapping(from.add(tail), to.add(tail), length - tail);
    }
}

#[cfg(not(target_arch = "x86_64"))]
use ptr::copy_nonoverlapping as stream;

#[cfg(test)]
mod tests {
    use super::*;

    fn check(routine: unsafe fn(*const u8, *mut u8, usize), length: usize) {
        let source: Vec<u8> = (0..length + 3).map(|at| (at % 251) as u8 + 1).collect();
        for shift in [1, 16, 63] {
            let mut target = vec![0; length + 128];
            // SAFETY: both vectors have room for `length` bytes after their shifts.
            unsafe { routine(source[3..].as_ptr(), target[shift..].as_mut_ptr(), length) };
            assert!(target[shift..shift + length] == source[3..]);
            assert!(target[..shift].iter().chain(&target[shift + length..]).all(|&it| it == 0));
        }
    }

    #[test]
    fn every_byte_arrives_and_no_other_is_touched() {
        (0..200).for_each(|length| check(stream, length));
        for length in [0, 2 * BYTES_PER_THREAD, 2 * BYTES_PER_THREAD + PIECE + 1] {
            check(copy, length);
        }
    }
}
