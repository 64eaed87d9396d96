//! Launching kernels, and making sure that a failed launch cannot pass unnoticed.

use std::fmt::{self, Display};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use opencl3::device::{CL_DEVICE_LOCAL_MEM_SIZE, CL_DEVICE_MAX_WORK_ITEM_SIZES};
use opencl3::error_codes::CL_INVALID_WORK_GROUP_SIZE;
use opencl3::event::CL_COMMAND_NDRANGE_KERNEL;
use opencl3::kernel::{
    CL_KERNEL_COMPILE_WORK_GROUP_SIZE, CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_WORK_GROUP_SIZE,
};
use support::{Error, Result};

use crate::argument::Bound;
use crate::kernel::Parameter;
use crate::queue::{Borrows, Purpose, Step, Target};
use crate::status::{CL_INVALID_KERNEL_ARGS, CL_OUT_OF_RESOURCES, check};
use crate::work::GroupLimits;
use crate::{Buffer, Device, Event, Kernel, Order, Queue, Work};

/// A kernel with its present arguments, and its sizes.
pub(crate) struct Launch {
    kernel: Arc<Kernel>,
    work: Work,
    /// Each with its parameter's index. They keep a release from taking effect before the driver
    /// has the launch.
    buffers: Vec<(usize, Arc<Buffer>)>,
}

impl Launch {
    fn new(
        queue: &Queue,
        kernel: &Arc<Kernel>,
        parameters: &[Parameter],
        work: &Work,
    ) -> Result<Self> {
        let mut buffers = Vec::with_capacity(parameters.len());
        for (index, parameter) in parameters.iter().enumerate() {
            let buffer =
                parameter.bound.buffer().map_err(|error| error.during(kernel.launch_call()))?;
            let Some(buffer) = buffer else { continue };
            queue.keep_promises_on(&buffer, Purpose::Launch)?;
            buffer.check_launchable()?;
            if kernel.may_write(index) {
                buffer.contents.stop_tracking();
            }
            buffers.push((index, buffer));
        }
        Ok(Self { kernel: kernel.clone(), work: *work, buffers })
    }

    pub fn enqueue(&self, Target { queue, count, waits, event }: Target) -> Result<()> {
        let Self { kernel, work, .. } = self;
        if self.would_crash_driver() {
            return check(CL_INVALID_WORK_GROUP_SIZE, kernel.launch_call());
        }
        let launch = kernel.program().context().api.clEnqueueNDRangeKernel()?;
        let sizes = |it: &Option<[usize; 3]>| it.as_ref().map_or(ptr::null(), |it| it.as_ptr());
        let (offset, global, local) =
            (sizes(&work.offset), work.global.as_ptr(), sizes(&work.local));
        let dimensions = work.dimensions() as u32;
        // SAFETY: the kernel and its buffers are alive, and each array has three entries.
        let status = unsafe {
            launch(queue, kernel.raw(), dimensions, offset, global, local, count, waits, event)
        };
        check(status, kernel.launch_call())
    }

    /// Some drivers divide by a local size of 0. PoCL 3.1 survives one in the first dimension and
    /// gives the right result, so programs may rely on that.
    fn would_crash_driver(&self) -> bool {
        let Some(axis) = self.work.last_axis_of_empty_groups() else { return false };
        let mut platforms = self.kernel.program().context().devices().map(Device::platform);
        platforms.any(|platform| platform.is_nvidia() || (axis > 0 && platform.is_pocl()))
    }

    pub fn spoil_outputs(&self, cause: &Error) {
        self.buffers.iter().for_each(|(index, buffer)| self.kernel.spoil(*index, buffer, cause));
    }
}

impl Queue {
    /// Enqueues `kernel`. A caller whose launch fails, or who cannot get as far as calling this,
    /// passes the error to [`Self::fail`] and [`Kernel::fail`].
    pub fn launch(
        self: &Arc<Self>,
        kernel: &Arc<Kernel>,
        work: &Work,
        order: &Order,
    ) -> Result<Event> {
        self.context().require_same(kernel.program().context(), "the kernel")?;
        let mut command = self.command(order)?;
        let parameters = kernel.parameters.lock();
        // This may wait for another queue under the lock, since the arguments must not change
        // meanwhile. No queue needs that lock in order to finish.
        let launch = Arc::new(Launch::new(self, kernel, &parameters, work)?);
        if work.is_empty() {
            // Drivers disagree on whether an empty loop's launch is an error.
        } else if kernel.was_accepted(self, work) {
            // SAFETY: it is no upload.
            unsafe { command.defer(Borrows::Nothing, Step::Launch(launch.clone()))? };
        } else {
            command.enqueue(Borrows::Nothing, |to| {
                launch
                    .enqueue(to)
                    .map_err(|error| self.explain_refusal(error, kernel, &parameters, work))
            })?;
            kernel.set_accepted(Some((Arc::downgrade(self), *work)));
        }
        command.report(work.observed(&kernel.name));
        let event = command.into_event(CL_COMMAND_NDRANGE_KERNEL)?;
        launch.buffers.iter().for_each(|(_, buffer)| buffer.uses().note(&event, Purpose::Launch));
        self.has_launched.store(true, Ordering::Relaxed);
        Ok(event)
    }

    /// The stated limits only explain a refusal, since a driver may accept what they rule out.
    #[cold]
    fn explain_refusal(
        &self,
        error: Error,
        kernel: &Kernel,
        parameters: &[Parameter],
        work: &Work,
    ) -> Error {
        let device = self.device();
        let fact = |parameter| kernel.group_info(device, parameter).unwrap_or_default();
        let unset = parameters.iter().position(|it| matches!(it.bound, Bound::Nothing));
        if let (Some(CL_INVALID_KERNEL_ARGS), Some(index)) = (error.status(), unset) {
            return error.explained(format_args!("argument {index} was never set"));
        }
        let limits = GroupLimits {
            required: fact(CL_KERNEL_COMPILE_WORK_GROUP_SIZE).sizes(),
            items: fact(CL_KERNEL_WORK_GROUP_SIZE).number() as usize,
            items_per_dimension: device.fact(CL_DEVICE_MAX_WORK_ITEM_SIZES).sizes(),
        };
        let needed = fact(CL_KERNEL_LOCAL_MEM_SIZE).number();
        let available = device.fact(CL_DEVICE_LOCAL_MEM_SIZE).number();
        if error.status() == Some(CL_OUT_OF_RESOURCES) && needed > available {
            return error.explained(format_args!(
                "it needs {needed} bytes of local memory, and the device has {available}"
            ));
        }
        let diagnosis = work.diagnose(&limits).filter(|_| limits.items > 0);
        error.explained(diagnosis.unwrap_or_else(|| work.to_string()))
    }
}

impl Kernel {
    fn may_write(&self, index: usize) -> bool {
        index != 0 || !self.only_reads_first_parameter
    }

    /// Marks what a launch that did not happen should have written, so that no queue reads it.
    pub fn fail(&self, cause: &Error) {
        for (index, parameter) in self.parameters.lock().iter().enumerate() {
            if let Ok(Some(buffer)) = parameter.bound.buffer() {
                self.spoil(index, &buffer, cause);
            }
        }
    }

    fn spoil(&self, index: usize, buffer: &Buffer, cause: &Error) {
        if self.may_write(index) {
            buffer.note_failed_launch(cause, &self.culprit);
        }
    }

    fn launch_call(&self) -> LaunchCall<'_> {
        LaunchCall(&self.name)
    }
}

/// Names a launch in a message, at no cost unless there is one.
struct LaunchCall<'a>(&'a str);

impl Display for LaunchCall<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "clEnqueueNDRangeKernel({:?})", self.0)
    }
}
