//! The trace's clock, and the place of a device's own times on it.

use std::ops::Range;
use std::time::{Instant, SystemTime};

use once_cell::sync::OnceCell;

pub type Nanos = i64;

/// An instant, and its time on the trace's clock.
static START: OnceCell<(Instant, Nanos)> = OnceCell::new();

pub(crate) fn start(origin: SystemTime) {
    let since_origin = origin.elapsed().unwrap_or_default().as_nanos() as Nanos;
    START.get_or_init(|| (Instant::now(), since_origin));
}

pub fn now() -> Nanos {
    START.get().map_or(0, |(instant, at)| at + instant.elapsed().as_nanos() as Nanos)
}

/// What to add to a device's times to get ours.
///
/// Not every driver will read both clocks at once. But no command starts before it is issued, or
/// ends after it is seen to have ended. Holding the offset within those bounds brings it close after
/// a few commands, and follows a clock that drifts or wraps.
#[derive(Default)]
pub(crate) struct Offset(Option<Nanos>);

impl Offset {
    /// Our times for a command that took `on_device`, and is known to lie `within` these of ours.
    pub fn place(&mut self, on_device: Range<Nanos>, within: Range<Nanos>) -> Range<Nanos> {
        let least = within.start.saturating_sub(on_device.start);
        let most = within.end.saturating_sub(on_device.end);
        let offset = *self.0.insert(self.0.unwrap_or(least).min(most).max(least));
        on_device.start.saturating_add(offset)..on_device.end.saturating_add(offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_promptest_command_sets_the_offset_and_gaps_are_the_devices() {
        let mut offset = Offset::default();
        assert_eq!(offset.place(9050..9060, 0..100), 0..10);
        assert_eq!(offset.place(9202..9210, 200..300), 200..208);
        assert_eq!(offset.place(9270..9290, 210..400), 268..288);
    }

    #[test]
    fn a_clock_that_wraps_or_runs_ahead_is_followed() {
        let mut offset = Offset::default();
        offset.place(9000..9010, 0..100);
        assert_eq!(offset.place(5..15, 200..300), 200..210);
        assert_eq!(offset.place(400..420, 500..600), 580..600);
    }
}
