//! One piece of work for the driver. It owns all that it names, and its stream keeps it until it is
//! complete, since the driver keeps nothing alive by itself.

use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys::CUstream;
use order::watched;
use support::Result;

use super::arguments::Arguments;
use super::graph::{ExecutableGraph, Recorded};
use super::holds::HostCopy;
use super::memory::{Allocation, Region};
use super::module::Kernel;
use super::pinned::PinnedRange;
use super::shape::{Shape, explain_refusal};
use crate::driver::{DriverStream, Fence, call};

/// The markers in `cuLaunchKernel`'s list of extras.
const ARGUMENT_BUFFER: usize = 1;
const ARGUMENT_BUFFER_SIZE: usize = 2;
const END_OF_EXTRAS: usize = 0;

pub(crate) enum Command {
    Upload(Region, HostMemory),
    Download(Region, HostMemory),
    Copy {
        from: Region,
        to: Region,
    },
    Launch {
        kernel: Kernel,
        shape: Shape,
        arguments: Arguments,
        buffers: Vec<Arc<Allocation>>,
    },
    Graph(Arc<ExecutableGraph>),
    Record {
        is_timed: bool,
    },
    Follow(Fence),
    /// Takes a sequence number, so that the next wait covers a fence that was recorded without one.
    Nothing,
}

/// The host's side of a copy.
pub(crate) struct HostMemory {
    address: usize,
    pub pinned: Option<Arc<PinnedRange>>,
    own: Vec<u8>,
}

impl HostMemory {
    /// # Safety
    /// The memory must have the size of the command's region, and stay valid until the command is
    /// complete. For a captured command, that means whenever its graph runs.
    pub unsafe fn at(address: *mut u8, pinned: Option<Arc<PinnedRange>>) -> Self {
        Self { address: address as usize, pinned, own: Vec::new() }
    }
}

impl Command {
    /// An upload that owns its source.
    pub fn upload_of(target: &Region, bytes: Vec<u8>) -> Self {
        assert_eq!(bytes.len(), target.bytes.len());
        let host = HostMemory { address: bytes.as_ptr() as usize, pinned: None, own: bytes };
        Self::Upload(target.clone(), host)
    }

    /// For a copy of the caller's memory: that memory, and its pinning, which the command gives up.
    pub fn take_host_copy(&mut self) -> Option<(HostCopy, Option<Arc<PinnedRange>>)> {
        let (Self::Upload(region, host) | Self::Download(region, host)) = self else { return None };
        let (memory, pinned) =
            (host.address..host.address + region.bytes.len(), host.pinned.take());
        host.own.is_empty().then(|| (HostCopy { memory, was_pinned: pinned.is_some() }, pinned))
    }

    pub fn issue(&self, stream: &DriverStream) -> Result<Option<Fence>> {
        // A copy of pageable memory may wait for the stream inside the driver.
        let issued = match self {
            Self::Upload(region, host) => stream.run(|stream| {
                let (to, from, size) = (region.address(), host.address as _, region.bytes.len());
                // SAFETY: the command owns the region, and `HostMemory` vouches for the host.
                watched(|| unsafe {
                    call!(cuMemcpyHtoDAsync_v2(to, from, size, stream), "{size} bytes")
                })
            }),
            Self::Download(region, host) => stream.run(|stream| {
                let (to, from, size) = (host.address as _, region.address(), region.bytes.len());
                // SAFETY: as above.
                watched(|| unsafe {
                    call!(cuMemcpyDtoHAsync_v2(to, from, size, stream), "{size} bytes")
                })
            }),
            Self::Copy { from, to } => stream.run(|stream| {
                let (size, to, from) = (to.bytes.len(), to.address(), from.address());
                // SAFETY: the command owns both regions, which have the same size.
                unsafe { call!(cuMemcpyDtoDAsync_v2(to, from, size, stream), "{size} bytes") }
            }),
            Self::Launch { kernel, shape, arguments, .. } => {
                // SAFETY: `run` gives a live stream.
                let launched = stream.run(|it| unsafe { launch(it, kernel, *shape, arguments) });
                launched.map_err(|error| explain_refusal(error, kernel, *shape))
            }
            Self::Graph(graph) => graph.launch(stream),
            Self::Record { is_timed } => return stream.record(*is_timed).map(Some),
            Self::Follow(fence) => stream.follow(fence),
            Self::Nothing => Ok(()),
        };
        issued.map(|()| None)
    }

    /// Whether the caller could see that it has not run yet, without going through a buffer.
    pub fn shows_on_host(&self) -> bool {
        match self {
            Self::Upload(_, host) => host.own.is_empty(),
            Self::Launch { kernel, .. } => kernel.module.may_print,
            Self::Copy { .. } | Self::Nothing => false,
            Self::Graph(graph) => graph.shows_on_host(),
            Self::Record { is_timed } => *is_timed,
            Self::Download(..) | Self::Follow(_) => true,
        }
    }

    /// How much memory of its own it ties up.
    pub fn host_bytes(&self) -> usize {
        if let Self::Upload(_, host) = self { host.own.len() } else { 0 }
    }

    pub fn kernel_name(&self) -> Option<&Arc<str>> {
        match self {
            Self::Launch { kernel, .. } => Some(&kernel.function.name),
            Self::Graph(graph) => Some(&graph.kernel_names),
            _ => None,
        }
    }
}

impl Recorded for Command {
    /// Fences only order the streams of a capture, and this one has a single stream.
    fn record_again(&self, stream: &DriverStream) -> Result<()> {
        match self {
            Self::Record { .. } | Self::Follow(_) => Ok(()),
            _ => self.issue(stream).map(drop),
        }
    }
}

/// # Safety
/// `stream` must be alive, and its context current.
unsafe fn launch(
    stream: CUstream,
    kernel: &Kernel,
    shape: Shape,
    arguments: &Arguments,
) -> Result<()> {
    let Shape { grid: grid @ [x, y, z], block: block @ [i, j, k], shared_bytes } = shape;
    let (function, name, size) =
        (kernel.function.raw(), &kernel.function.name, arguments.slots.len());
    let (start, size) = (arguments.slots.as_ptr() as usize, ptr::from_ref(&size) as usize);
    let mut extras = [ARGUMENT_BUFFER, start, ARGUMENT_BUFFER_SIZE, size, END_OF_EXTRAS];
    let is_count_known = !kernel.function.parameters.is_empty();
    let mut addresses = arguments.are_separate.then(|| arguments.addresses(is_count_known));
    let (each, extras) = match &mut addresses {
        Some(addresses) => (addresses.as_mut_ptr().cast(), ptr::null_mut()),
        None => (ptr::null_mut(), extras.as_mut_ptr()),
    };
    // SAFETY: the driver copies the arguments before it returns. What a kernel does with them can
    // harm only device and pinned memory.
    unsafe {
        call!(
            cuLaunchKernel(function, x, y, z, i, j, k, shared_bytes, stream, each, extras),
            "{name:?}, grid {grid:?}, block {block:?}"
        )
    }
}
