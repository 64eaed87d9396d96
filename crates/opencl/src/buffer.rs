//! Device memory.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;

use observe::Held;
use opencl3::memory::{
    CL_BUFFER_CREATE_TYPE_REGION, CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_ONLY,
    CL_MEM_USE_HOST_PTR,
};
use opencl3::types::{cl_buffer_region, cl_mem};
use support::failure::{Culprit, Taint};
use support::{Error, ErrorKind, Result, checked_range};

use crate::Context;
use crate::contents::Contents;
use crate::owned::Owned;
use crate::queue::Uses;

pub struct Buffer {
    raw: Owned,
    pub(crate) context: Arc<Context>,
    size: usize,
    flags: u64,
    /// For a sub-buffer, its parent and where in it this one begins.
    parent: Option<(Arc<Buffer>, usize)>,
    pub(crate) contents: Contents,
    /// A sub-buffer uses its parent's, as it does for `uses`.
    taint: Taint,
    uses: Uses,
    _held: Held,
}

impl Buffer {
    /// # Safety
    /// Where `flags` call for it, `host` must be valid for `size` bytes: during the call for
    /// `CL_MEM_COPY_HOST_PTR`, and for the buffer's life for `CL_MEM_USE_HOST_PTR`.
    pub unsafe fn new(
        context: &Arc<Context>,
        flags: u64,
        size: usize,
        host: *mut c_void,
    ) -> Result<Arc<Self>> {
        let call = format_args!("clCreateBuffer({size} bytes)");
        // Some drivers accept any size here, and fail when the buffer is first used.
        if size > context.largest_buffer {
            let error = Error::new(ErrorKind::OutOfMemory, format_args!("{call} is too large"));
            return Err(context.with_memory_figures(error));
        }
        if flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0 && host.is_null() {
            return Err(Error::null("the host address that the flags call for"));
        }
        let (create, release) = (context.api.clCreateBuffer()?, context.api.clReleaseMemObject()?);
        // SAFETY: the context is alive, and the caller vouches for `host`.
        let raw = unsafe {
            Owned::create(call, release, |status| create(context.raw(), flags, size, host, status))
        };
        let raw = raw.map_err(|error| context.with_memory_figures(error))?;
        let buffer = Self::around(raw, context, size, flags, None);
        if flags & CL_MEM_USE_HOST_PTR != 0 {
            // The caller can see and change this memory behind our back.
            buffer.contents.stop_tracking();
            context.promises.forbid();
        }
        Ok(buffer)
    }

    pub fn sub_buffer(
        self: &Arc<Self>,
        flags: u64,
        origin: usize,
        size: usize,
    ) -> Result<Arc<Self>> {
        checked_range("the parent buffer", origin, size, self.size)?;
        let api = self.context.api;
        let (create, release) = (api.clCreateSubBuffer()?, api.clReleaseMemObject()?);
        let call = format_args!("clCreateSubBuffer({size} bytes at offset {origin})");
        let region = cl_buffer_region { origin, size };
        // SAFETY: `self` keeps the parent alive, and `region` is what this kind of call reads.
        let raw = unsafe {
            Owned::create(call, release, |status| {
                let region = (&raw const region).cast();
                create(self.raw(), flags, CL_BUFFER_CREATE_TYPE_REGION, region, status)
            })?
        };
        let parent = Some((self.clone(), origin));
        let buffer = Self::around(raw, &self.context, size, flags | self.flags, parent);
        self.contents.stop_tracking();
        buffer.contents.stop_tracking();
        Ok(buffer)
    }

    fn around(
        raw: Owned,
        context: &Arc<Context>,
        size: usize,
        flags: u64,
        parent: Option<(Arc<Self>, usize)>,
    ) -> Arc<Self> {
        let (contents, taint, uses) = (Contents::new(size), Taint::default(), Uses::default());
        let _held =
            Held::device_buffer(if parent.is_none() { size } else { 0 }).among(&context.holdings);
        let context = context.clone();
        Arc::new(Self { raw, context, size, flags, parent, contents, taint, uses, _held })
    }

    /// The driver's handle. Java passes it as a kernel argument and stores it in device memory,
    /// so it gets it raw.
    pub fn id(&self) -> usize {
        self.raw() as usize
    }

    pub(crate) fn raw(&self) -> cl_mem {
        self.raw.raw()
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn range(&self, offset: usize, size: usize) -> Result<Range<usize>> {
        checked_range("the device buffer", offset, size, self.size)
    }

    /// The record of damage that covers `bytes`, and where they lie in it.
    fn taint(&self, bytes: &Range<usize>) -> (&Taint, Range<usize>) {
        match &self.parent {
            Some((parent, origin)) => (&parent.taint, origin + bytes.start..origin + bytes.end),
            None => (&self.taint, bytes.clone()),
        }
    }

    pub(crate) fn check_readable(&self, bytes: &Range<usize>) -> Result<()> {
        let (taint, bytes) = self.taint(bytes);
        taint.check(&bytes)
    }

    pub(crate) fn uses(&self) -> &Uses {
        self.parent.as_ref().map_or(&self.uses, |(parent, _)| &parent.uses)
    }

    /// TornadoVM's regions for constants and atomics. Every kernel of every plan is given them,
    /// and a kernel that uses one has it uploaded first.
    pub fn is_given_to_every_kernel(&self) -> bool {
        self.flags & CL_MEM_ALLOC_HOST_PTR != 0
    }

    pub(crate) fn check_launchable(&self) -> Result<()> {
        if self.is_given_to_every_kernel() {
            return Ok(());
        }
        let (taint, bytes) = self.taint(&(0..self.size));
        taint.forget_closed_plans();
        taint.check(&bytes)
    }

    /// Runs `write`, which replaces `bytes`. They count as good from the start, since a deferred
    /// write can fail before `write` has returned.
    pub(crate) fn overwrite<T>(
        &self,
        bytes: &Range<usize>,
        write: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let (taint, in_taint) = self.taint(bytes);
        taint.overwritten(&in_taint);
        write().inspect_err(|cause| self.note_failed_write(bytes, cause))
    }

    pub(crate) fn note_failed_write(&self, bytes: &Range<usize>, cause: &Error) {
        self.contents.stop_tracking();
        let (taint, bytes) = self.taint(bytes);
        taint.mark(bytes, cause, None);
    }

    pub(crate) fn note_failed_launch(&self, cause: &Error, culprit: &Culprit) {
        if self.flags & CL_MEM_READ_ONLY == 0 {
            let (taint, bytes) = self.taint(&(0..self.size));
            taint.mark(bytes, cause, Some(culprit));
        }
    }
}
