//! Launching kernels, and making sure that a failed launch cannot pass unnoticed.

use std::ptr;
use std::sync::Arc;

use opencl3::device::{CL_DEVICE_LOCAL_MEM_SIZE, CL_DEVICE_MAX_WORK_ITEM_SIZES};
use opencl3::event::CL_COMMAND_NDRANGE_KERNEL;
use opencl3::kernel::{
    CL_KERNEL_COMPILE_WORK_GROUP_SIZE, CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_WORK_GROUP_SIZE,
};
use support::{Error, Result};

use crate::argument::Bound;
use crate::kernel::Parameter;
use crate::queue::Borrows;
use crate::status::{CL_INVALID_KERNEL_ARGS, CL_OUT_OF_RESOURCES, check};
use crate::work::GroupLimits;
use crate::{Event, Kernel, Order, Queue, Work};

impl Queue {
    /// Enqueues `kernel`. A caller whose launch fails, or who cannot get as far as calling this,
    /// passes the error to [`Self::fail`] and [`Kernel::fail`].
    pub fn launch(self: &Arc<Self>, kernel: &Kernel, work: &Work, order: &Order) -> Result<Event> {
        self.context().require_same(kernel.program().context(), "the kernel")?;
        let mut command = self.command(order)?;
        let launch = self.context().api.clEnqueueNDRangeKernel()?;
        let call = format_args!("clEnqueueNDRangeKernel({:?})", kernel.name);

        let parameters = kernel.parameters.lock();
        // Keeps a release on another thread from taking effect before the driver has the launch.
        let mut buffers = Vec::with_capacity(parameters.len());
        for (index, parameter) in parameters.iter().enumerate() {
            let buffer = parameter.bound.buffer().map_err(|error| error.during(call))?;
            let Some(buffer) = buffer else { continue };
            buffer.check_launchable()?;
            if kernel.may_write(index) {
                buffer.contents.stop_tracking();
            }
            buffers.push(buffer);
        }
        // Drivers disagree on whether an empty loop's launch is an error.
        if !work.is_empty() {
            let sizes = |it: &Option<[usize; 3]>| it.as_ref().map_or(ptr::null(), |it| it.as_ptr());
            let (offset, global, local) =
                (sizes(&work.offset), work.global.as_ptr(), sizes(&work.local));
            let dimensions = work.dimensions() as u32;
            let enqueued = command.enqueue(Borrows::Nothing, |to| {
                // SAFETY: the kernel and its buffers are alive, and each array has three entries.
                let status = unsafe {
                    launch(
                        to.queue,
                        kernel.raw(),
                        dimensions,
                        offset,
                        global,
                        local,
                        to.count,
                        to.waits,
                        to.event,
                    )
                };
                check(status, call)
            });
            enqueued.map_err(|error| self.explain_refusal(error, kernel, &parameters, work))?;
        }
        command.into_event(CL_COMMAND_NDRANGE_KERNEL)
    }

    /// The driver is always asked first: it may accept what its stated limits rule out.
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
            if let (true, Ok(Some(buffer))) = (self.may_write(index), parameter.bound.buffer()) {
                buffer.note_failed_launch(cause, &self.culprit);
            }
        }
    }
}
