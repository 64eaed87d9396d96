//! What the libraries show of their work. Nothing here knows Java or any one driver.
//!
//! The counters are always on. For the trace and the summary, each queue gets a [`Track`], to which
//! it adds its commands. Without either there are no tracks, and nothing is timed.

mod clock;
mod counters;
mod device;
pub mod energy;
mod summary;
pub mod trace;
mod track;
mod work;

use std::time::SystemTime;

pub use clock::{Nanos, Times, now};
pub use counters::{Counter, Held};
pub use device::Device;
use once_cell::sync::OnceCell;
use support::settings;
pub use track::Track;
pub use work::{Direction, Work};

/// One of the three libraries. Each has its own copy of this crate.
pub struct Library {
    /// As in its file's name.
    pub name: &'static str,
    /// From 1 to 9. It keeps the libraries' rows apart in a trace that they share.
    pub number: u32,
    /// How much of what is held now TornadoVM would never release.
    pub never_released: fn() -> Vec<(Counter, usize)>,
}

static OBSERVED: OnceCell<&Library> = OnceCell::new();

/// Whether the settings ask for something that needs [`start`] and [`finish`].
pub fn is_wanted() -> bool {
    settings::get().summary || settings::get().trace.is_some()
}

/// `origin` is the trace's time 0, on which the libraries of a process must agree.
pub fn start(library: &'static Library, origin: SystemTime) {
    if OBSERVED.set(library).is_ok() {
        clock::start(origin);
        trace::start(origin);
    }
}

/// Completes the trace and prints the summary, without waiting for any device.
pub fn finish() {
    let Some(library) = OBSERVED.get() else { return };
    track::end_all();
    trace::finish();
    if settings::get().summary {
        summary::print(library);
    }
}
