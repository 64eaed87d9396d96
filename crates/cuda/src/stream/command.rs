//! One piece of work for the driver, complete enough for another thread to issue.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys::CUstream;
use support::failure::{Culprit, Taint};
use support::submitter::{Backlog, Backlogged};
use support::{Error, Result};

use super::{Shape, Stream};
use crate::api::call;
use crate::memory::Region;
use crate::module::Function;

/// The markers in `cuLaunchKernel`'s list of extras.
const ARGUMENT_BUFFER: usize = 1;
const ARGUMENT_BUFFER_SIZE: usize = 2;
const END_OF_EXTRAS: usize = 0;

/// The buffers that a kernel could write, each with its size.
pub(super) type Outputs = Vec<(Arc<Taint>, usize)>;

/// It owns no driver object: their owners wait for the backlog before they release them.
pub enum Command {
    Upload { to: u64, from: usize, bytes: Range<usize>, taint: Arc<Taint> },
    Download { to: usize, from: u64, size: usize },
    Launch { function: Arc<Function>, shape: Shape, arguments: Vec<u8>, outputs: Outputs },
}

impl Command {
    /// Fills the `size` bytes that start `at` bytes into `region`.
    pub(super) fn upload(region: &Region, at: usize, from: *const u8, size: usize) -> Self {
        let start = region.bytes.start + at;
        Self::Upload {
            to: region.address() + at as u64,
            from: from as usize,
            bytes: start..start + size,
            taint: region.allocation.taint.clone(),
        }
    }

    pub(super) fn download(region: &Region, at: usize, to: *mut u8, size: usize) -> Self {
        Self::Download { to: to as usize, from: region.address() + at as u64, size }
    }

    /// # Safety
    /// `stream` must be alive and its context current. The host memory of a copy must stay valid
    /// until the copy has ended.
    pub unsafe fn issue(&self, stream: CUstream) -> Result<()> {
        match *self {
            Self::Upload { to, from, ref bytes, .. } => {
                let (from, size) = (from as *const u8, bytes.len());
                // SAFETY: passed on to the caller.
                unsafe { call!(cuMemcpyHtoDAsync_v2(to, from, size, stream), "{size} bytes") }
            }
            Self::Download { to, from, size } => {
                let to = to as *mut u8;
                // SAFETY: passed on to the caller.
                unsafe { call!(cuMemcpyDtoHAsync_v2(to, from, size, stream), "{size} bytes") }
            }
            Self::Launch { ref function, shape, ref arguments, .. } => {
                let Shape { grid, block, shared_bytes } = shape;
                let size = arguments.len();
                let mut extras = [
                    ARGUMENT_BUFFER,
                    arguments.as_ptr() as usize,
                    ARGUMENT_BUFFER_SIZE,
                    ptr::from_ref(&size) as usize,
                    END_OF_EXTRAS,
                ];
                // SAFETY: the driver copies the arguments before it returns. What a kernel does
                // with them can harm only device and pinned memory.
                unsafe {
                    call!(
                        cuLaunchKernel(
                            function.raw(),
                            grid[0],
                            grid[1],
                            grid[2],
                            block[0],
                            block[1],
                            block[2],
                            shared_bytes,
                            stream,
                            ptr::null_mut(),
                            extras.as_mut_ptr(),
                        ),
                        "{:?}, grid {grid:?}, block {block:?}",
                        function.name
                    )
                }
            }
        }
    }

    /// Marks what the command should have written.
    pub fn spoil(&self, cause: &Error, culprit: &Culprit) {
        match self {
            Self::Upload { bytes, taint, .. } => taint.mark(bytes.clone(), cause, Some(culprit)),
            Self::Download { .. } => {}
            Self::Launch { outputs, .. } => {
                outputs.iter().for_each(|(taint, size)| taint.mark(0..*size, cause, Some(culprit)));
            }
        }
    }
}

impl Backlogged for Stream {
    type Command = Command;

    fn backlog(&self) -> &Backlog<Command> {
        &self.backlog
    }

    unsafe fn issue_deferred(&self, command: Command) {
        // SAFETY: the stream is alive, and whoever handed the command over vouched for the rest.
        let issue = || unsafe { command.issue(self.raw.get()) };
        if let Err(error) = self.attempt_without_waiting(issue) {
            command.spoil(&error, &self.culprit);
        }
    }
}
