//! Contexts, and their loss to a kernel fault.

use std::ptr;
use std::sync::{Arc, Weak};

use cudarc::driver::sys::{CUctx_flags, CUctx_st, CUstream};
use observe::{Held, Holdings};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use support::staging::Pool;
use support::submitter::Submitter;
use support::{Error, Result};

use crate::Device;
use crate::api::{Raw, call, is_kernel_fault, log_failed_release};
use crate::context_block::ConstantBlocks;
use crate::slab::Slab;
use crate::stream::{self, Clock, Stream};

pub struct Context {
    pub(crate) device: Device,
    pub(crate) holdings: Holdings,
    pub(crate) submitter: Submitter<Stream>,
    pub(crate) clock: Mutex<Weak<Clock>>,
    lost: OnceCell<Error>,
    // These two release their memory when dropped, so they must come before `owner`.
    pub(crate) staging: Pool<Slab>,
    pub(crate) constants: ConstantBlocks,
    owner: Owner,
    _counted: Held,
}

struct Owner(Raw<CUctx_st>);

impl Context {
    pub fn new(device: Device) -> Result<Arc<Self>> {
        let flags = CUctx_flags::CU_CTX_SCHED_AUTO as u32;
        // SAFETY: the output is valid.
        let raw = Raw::from_driver(|out| unsafe { call!(cuCtxCreate_v2(out, flags, device.0)) })?;
        Ok(Arc::new(Self {
            device,
            holdings: Holdings::default(),
            submitter: Submitter::new(false),
            clock: Mutex::default(),
            lost: OnceCell::new(),
            staging: Pool::new(device.budget()),
            constants: ConstantBlocks::default(),
            owner: Owner(raw),
            _counted: Held::context(),
        }))
    }

    /// Bytes of device memory that nobody holds.
    pub fn free_memory(&self) -> Result<usize> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: both outputs are valid.
        self.run(|| unsafe { call!(cuMemGetInfo_v2(&mut free, &mut total)) })?;
        Ok(free)
    }

    /// Ends our background work, which must not outlast the driver when the process exits. The
    /// context stays usable until it is dropped.
    pub fn retire(&self) {
        self.submitter.stop();
    }

    /// Makes driver calls with this context current.
    pub(crate) fn run<T>(&self, calls: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(lost) = self.lost.get() {
            return Err(lost.clone());
        }
        self.make_current().and_then(|()| calls()).map_err(|error| self.explain_fault(error))
    }

    /// Waits for a stream's work. The wait itself may be what fails, and callers then free memory
    /// that the work still uses, so it is made once more before the error is returned.
    ///
    /// # Safety
    /// `stream` must be a live stream of this context.
    pub(crate) unsafe fn wait_for(&self, stream: CUstream) -> Result<()> {
        // SAFETY: passed on to the caller.
        let wait = || self.run(|| unsafe { call!(cuStreamSynchronize(stream)) });
        wait().inspect_err(|_| drop(wait()))
    }

    /// Like [`Self::run`], for a `Drop`.
    pub(crate) fn release(&self, calls: impl FnOnce() -> Result<()>) {
        log_failed_release(self.run(calls));
    }

    /// Asks the driver each time, because other libraries change a thread's context too.
    fn make_current(&self) -> Result<()> {
        let (own, mut current) = (self.owner.0.get(), ptr::null_mut());
        // SAFETY: the output is valid, and `self` keeps the context alive.
        unsafe {
            call!(cuCtxGetCurrent(&mut current))?;
            if current != own {
                call!(cuCtxSetCurrent(own))?;
            }
        }
        Ok(())
    }

    /// A fault surfaces in whichever call comes next, which is seldom to blame.
    #[cold]
    fn explain_fault(&self, error: Error) -> Error {
        if !is_kernel_fault(&error) {
            return error;
        }
        let kernels = stream::kernels_in_flight(self).join(", ");
        let lost = self.lost.get_or_init(|| {
            let lost = error.during(format_args!(
                "the CUDA context was lost to a kernel fault, and stays unusable until the JVM \
                 restarts; the kernels then in flight were [{kernels}]; the fault surfaced when"
            ));
            log::error!("{lost}");
            lost
        });
        lost.clone()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.retire();
        log_failed_release(self.make_current());
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: every child holds the context, so none is left.
        log_failed_release(unsafe { call!(cuCtxDestroy_v2(self.0.get())) });
    }
}
