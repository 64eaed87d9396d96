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

/// A command's times on its device's clock.
#[derive(Clone, Debug)]
pub struct Times {
    /// When the driver got it, if the driver says; or else its start.
    pub received: Nanos,
    pub run: Range<Nanos>,
}

impl From<Range<Nanos>> for Times {
    fn from(run: Range<Nanos>) -> Self {
        Self { received: run.start, run }
    }
}

/// What to add to a device's times to get ours.
///
/// Not every driver will read both clocks at once. But no command is received before it is issued,
/// or ends after it is seen to have ended. Holding the offset within those bounds brings it close
/// with the first command that does not wait, and follows a clock that drifts or wraps.
#[derive(Default)]
pub(crate) struct Offset(Option<Nanos>);

impl Offset {
    /// Our times for a command's run, which is known to lie `within` these of ours.
    pub fn place(&mut self, Times { received, run }: Times, within: Range<Nanos>) -> Range<Nanos> {
        let least = within.start.saturating_sub(received.min(run.start));
        let most = within.end.saturating_sub(run.end);
        // Some drivers stamp the receipt by another clock, so it counts only where it is possible.
        let least = if least > most { within.start.saturating_sub(run.start) } else { least };
        let offset = *self.0.insert(self.0.unwrap_or(least).min(most).max(least));
        run.start.saturating_add(offset)..run.end.saturating_add(offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_promptest_command_sets_the_offset_and_gaps_are_the_devices() {
        let mut offset = Offset::default();
        assert_eq!(offset.place((9050..9060).into(), 0..100), 0..10);
        assert_eq!(offset.place((9202..9210).into(), 200..300), 200..208);
        assert_eq!(offset.place((9270..9290).into(), 210..400), 268..288);
    }

    #[test]
    fn a_command_that_waited_is_placed_by_its_receipt_if_that_can_be_true() {
        let place = |received| Offset::default().place(Times { received, run: 9050..9060 }, 0..100);
        assert_eq!(place(9000), 50..60);
        assert_eq!(place(0), 0..10);
        assert_eq!(place(9999), 0..10);
    }

    #[test]
    fn a_clock_that_wraps_or_runs_ahead_is_followed() {
        let mut offset = Offset::default();
        offset.place((9000..9010).into(), 0..100);
        assert_eq!(offset.place((5..15).into(), 200..300), 200..210);
        assert_eq!(offset.place((400..420).into(), 500..600), 580..600);
    }
}
