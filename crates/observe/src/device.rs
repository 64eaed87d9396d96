//! The devices that have been given queues: their names, their clocks and their energy.

use std::sync::Arc;

use parking_lot::Mutex;
use support::Result;

use crate::clock::Offset;
use crate::energy::{Board, Meter};
use crate::{Nanos, OBSERVED, now, summary, trace};

/// Groups of rows in the trace that each library may have.
const GROUPS_PER_LIBRARY: u32 = 1000;

pub struct Device {
    pub(crate) group: u32,
    pub(crate) offset: Mutex<Offset>,
}

struct Known {
    key: usize,
    name: String,
    since: Nanos,
    board: Option<Board>,
    device: Arc<Device>,
}

static KNOWN: Mutex<Vec<Known>> = Mutex::new(Vec::new());

impl Device {
    /// The device that its driver knows as `key`, or none while nothing is observed.
    pub fn observed(
        key: usize,
        name: impl FnOnce() -> String,
        meters: impl FnOnce() -> Result<Vec<Meter>>,
    ) -> Option<Arc<Self>> {
        let library = OBSERVED.get()?;
        let mut known = KNOWN.lock();
        if let Some(it) = known.iter().find(|it| it.key == key) {
            return Some(it.device.clone());
        }
        let (name, group) = (name(), library.number * GROUPS_PER_LIBRARY + known.len() as u32);
        trace::name_group(group, &format!("{name} ({})", library.name));
        let mut board = summary::is_on().then(|| Board::new(meters()));
        board.iter_mut().for_each(Board::sample);
        let device = Arc::new(Self { group, offset: Mutex::default() });
        known.push(Known { key, name, since: now(), board, device: device.clone() });
        Some(device)
    }

    /// The same device, for times that count from another moment.
    pub fn with_own_clock(&self) -> Arc<Self> {
        Arc::new(Self { group: self.group, offset: Mutex::default() })
    }
}

/// Reads every device's meters, and shows `report` its name, them, and the seconds that they cover.
pub(crate) fn read_energy(mut report: impl FnMut(&str, &Board, f64)) {
    for Known { name, since, board, .. } in KNOWN.lock().iter_mut() {
        if let Some(board) = board {
            board.sample();
            report(name, board, (now() - *since) as f64 / 1e9);
        }
    }
}
