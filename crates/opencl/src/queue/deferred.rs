//! Commands that the submitting thread hands to the driver while Java prepares the next ones.
//!
//! Only a launch that the driver has accepted before and a small upload go this way. Every other
//! use of the driver's queue issues the backlog first, and hears of its failure.

use std::ptr;
use std::sync::Arc;

use opencl3::types::cl_command_queue;
use support::Result;
use support::submitter::{Backlog, Backlogged};

use super::{Queue, Target};
use crate::Buffer;
use crate::launch::Launch;
use crate::region::{Direction, Region};

pub(crate) enum Step {
    /// Its source is a snapshot that the queue keeps.
    Upload {
        buffer: Arc<Buffer>,
        offset: usize,
        source: *mut u8,
        size: usize,
    },
    Launch(Arc<Launch>),
}

pub struct Deferred {
    pub(super) lane: cl_command_queue,
    pub(super) step: Step,
}

// SAFETY: any thread may enqueue, and only the driver reads the snapshot.
unsafe impl Send for Deferred {}

impl Step {
    /// # Safety
    /// An upload's source must stay valid until the command is complete.
    pub(super) unsafe fn enqueue(&self, to: Target) -> Result<()> {
        match *self {
            Self::Upload { ref buffer, offset, source, size } => {
                let region = Region { buffer, offset, size, direction: Direction::Upload };
                // SAFETY: passed on to the caller.
                unsafe { region.copy(to, source, false) }
            }
            Self::Launch(ref launch) => launch.enqueue(to),
        }
    }
}

impl Backlogged for Queue {
    type Command = Deferred;

    fn backlog(&self) -> &Backlog<Deferred> {
        &self.backlog
    }

    unsafe fn issue_deferred(&self, Deferred { lane, step }: Deferred) {
        let to = Target { queue: lane, count: 0, waits: ptr::null(), event: ptr::null_mut() };
        // SAFETY: the queue keeps its lanes, and the snapshots of unfinished commands.
        let issued = self.backlog_failure.check().and_then(|()| unsafe { step.enqueue(to) });
        let Err(error) = issued else { return };
        let error = self.context.with_memory_figures(error);
        match step {
            Step::Upload { buffer, offset, size, .. } => {
                buffer.note_failed_write(&(offset..offset + size), &error);
            }
            Step::Launch(launch) => launch.spoil_outputs(&error),
        }
        self.backlog_failure.record(&error);
        self.record_failure(&error);
    }
}

impl Queue {
    /// Gives the driver all that was deferred, and fails if it has refused any of that.
    pub(super) fn settle(&self) -> Result<()> {
        self.drain_backlog();
        self.backlog_failure.check()
    }
}
