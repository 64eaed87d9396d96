//! The device's timer, with the resolution and widths of an Intel integrated GPU.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use level_zero_sys::ze_kernel_timestamp_data_t;

pub const NANOSECONDS_PER_TICK: u64 = 83;
pub const GLOBAL_BITS: u32 = 36;
pub const KERNEL_BITS: u32 = 32;

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
static WRAP_NEXT: AtomicBool = AtomicBool::new(false);

pub fn uptime() -> Duration {
    EPOCH.elapsed()
}

pub fn ticks() -> u64 {
    uptime().as_nanos() as u64 / NANOSECONDS_PER_TICK
}

pub fn global_timestamp() -> u64 {
    ticks() % (1 << GLOBAL_BITS)
}

pub fn wrap_in_next_kernel() {
    WRAP_NEXT.store(true, SeqCst);
}

/// The timestamps of a command that began at `start` and ends now.
pub fn span_since(start: u64) -> ze_kernel_timestamp_data_t {
    let period = 1 << KERNEL_BITS;
    let duration = ticks() - start;
    let start = if WRAP_NEXT.swap(false, SeqCst) { period - 1 } else { start };
    ze_kernel_timestamp_data_t {
        kernelStart: start % period,
        kernelEnd: (start + duration) % period,
    }
}
