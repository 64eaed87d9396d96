//! A thread that keeps the trace current while Java is idle or stuck, and gathers the last figures.
//!
//! A driver whose device hangs may never answer, and that must not keep the JVM from ending. So the
//! thread that ends the JVM calls no driver itself.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;
use std::{io, thread};

use crate::{summary, trace, track};

const INTERVAL: Duration = Duration::from_millis(250);
const PATIENCE_AT_EXIT: Duration = Duration::from_secs(2);

pub(crate) struct Collector {
    stop: Sender<()>,
    energy: Receiver<Vec<String>>,
}

impl Collector {
    pub fn start() -> io::Result<Self> {
        let ((stop, stopped), (report, energy)) = (channel(), channel());
        thread::Builder::new().name("tornado-observe".into()).spawn(move || {
            while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                trace::flush();
                track::all().iter().for_each(|track| track.collect());
                trace::flush();
            }
            track::all().iter().for_each(|track| track.collect_last());
            let _ = report.send(summary::read_energy());
        })?;
        Ok(Self { stop, energy })
    }

    /// Ends every track, and gives the summary's lines on energy.
    pub fn finish(self) -> Vec<String> {
        drop(self.stop);
        self.energy.recv_timeout(PATIENCE_AT_EXIT).unwrap_or_else(|_| {
            log::warn!("the driver does not answer, so the last times and the energy are missing");
            // Releasing their events would call the driver too.
            track::all().into_iter().for_each(|track| std::mem::forget((track.give_up(), track)));
            Vec::new()
        })
    }
}
