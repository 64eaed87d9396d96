//! Kernels and their arguments.

use std::ffi::CStr;
use std::ptr;
use std::sync::{Arc, Weak};

use opencl3::kernel::{
    CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
    CL_KERNEL_NUM_ARGS,
};
use opencl3::types::{cl_kernel, cl_mem};
use parking_lot::Mutex;
use support::failure::Culprit;
use support::submitter::Backlogged;
use support::{Error, Result, settings, signals};

use crate::api::{Info, query};
use crate::argument::{Argument, Bound};
use crate::owned::Owned;
use crate::status::{
    self, CL_INVALID_ARG_INDEX, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, CL_SUCCESS, check,
};
use crate::{Buffer, Device, Program, Queue, Work};

#[derive(Default)]
pub(crate) struct Parameter {
    pub bound: Bound,
    /// Found out when it is first given a value that could be a buffer's id.
    takes_buffer: Option<bool>,
}

pub struct Kernel {
    raw: Owned,
    program: Arc<Program>,
    pub(crate) name: String,
    /// The lock also keeps other threads from the driver's copy of the arguments.
    pub(crate) parameters: Mutex<Vec<Parameter>>,
    /// A launch that the driver has accepted with the present arguments. Only its like is deferred.
    accepted: Mutex<Option<(Weak<Queue>, Work)>>,
    pub(crate) only_reads_first_parameter: bool,
    pub(crate) culprit: Culprit,
}

impl Kernel {
    pub fn new(program: &Arc<Program>, name: &CStr) -> Result<Self> {
        let api = program.context().api;
        let (create, release) = (api.clCreateKernel()?, api.clReleaseKernel()?);
        // SAFETY: the program is alive, and `name` is a C string.
        let raw = signals::preserving(|| unsafe {
            Owned::create(format_args!("clCreateKernel({name:?})"), release, |status| {
                create(program.raw(), name.as_ptr(), status)
            })
        });
        let name = name.to_string_lossy().into_owned();
        let kernel = Self {
            raw: raw.map_err(|error| program.explain_missing_kernel(error))?,
            program: program.clone(),
            parameters: Mutex::default(),
            accepted: Mutex::default(),
            only_reads_first_parameter: settings::get().fast_path
                && program.only_reads_first_parameter(&name),
            name,
            culprit: Culprit::default(),
        };
        let count = kernel.info(CL_KERNEL_NUM_ARGS)?.number() as usize;
        kernel.parameters.lock().resize_with(count, Parameter::default);
        Ok(kernel)
    }

    pub(crate) fn raw(&self) -> cl_kernel {
        self.raw.raw()
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    pub fn info(&self, parameter: u32) -> Result<Info> {
        let get = self.program.context().api.clGetKernelInfo()?;
        // SAFETY: `self` keeps the kernel alive, and `query` passes matching room.
        query("clGetKernelInfo", parameter, |room, value, size| unsafe {
            get(self.raw(), parameter, room, value, size)
        })
    }

    pub(crate) fn group_info(&self, device: &Device, parameter: u32) -> Result<Info> {
        let get = self.program.context().api.clGetKernelWorkGroupInfo()?;
        // SAFETY: `self` keeps the kernel alive, and `query` passes matching room.
        query("clGetKernelWorkGroupInfo", parameter, |room, value, size| unsafe {
            get(self.raw(), device.raw(), parameter, room, value, size)
        })
    }

    /// Sets an argument. `find` looks up a live buffer by its id. If the argument is refused, or
    /// is an error to begin with, launches fail until it has been set anew.
    pub fn set_argument(
        &self,
        index: i32,
        argument: Result<Argument<'_>>,
        find: impl FnOnce(usize) -> Result<Arc<Buffer>>,
    ) -> Result<()> {
        let call = format_args!("clSetKernelArg({:?}, {index})", self.name);
        let mut parameters = self.parameters.lock();
        let count = parameters.len();
        let Some(parameter) = usize::try_from(index).ok().and_then(|it| parameters.get_mut(it))
        else {
            let error = status::error(CL_INVALID_ARG_INDEX, &call);
            return Err(error.explained(format_args!("the kernel has {count} parameters")));
        };
        let bind = || {
            let argument = argument.map_err(|error| error.during(call))?;
            let buffer = self.buffer_named(index as u32, parameter, &argument, find);
            let buffer = buffer.map_err(|error| error.during(call))?;
            if !(settings::get().fast_path && parameter.bound.is(&argument, buffer.as_ref())) {
                check(self.send(index as u32, &argument)?, call).map_err(|error| {
                    error.explained(format_args!("{} bytes were given", argument.size()))
                })?;
                parameter.bound = Bound::new(&argument, buffer.as_ref());
            }
            Ok(())
        };
        bind().inspect_err(|error: &Error| parameter.bound = Bound::Refused(error.clone()))
    }

    /// The buffer that `argument` stands for. A buffer's id looks like any other 8 bytes, and
    /// drivers crash on one that is not live.
    fn buffer_named(
        &self,
        index: u32,
        parameter: &mut Parameter,
        argument: &Argument<'_>,
        find: impl FnOnce(usize) -> Result<Arc<Buffer>>,
    ) -> Result<Option<Arc<Buffer>>> {
        let Argument::Bytes(bytes) = *argument else { return Ok(None) };
        let Ok(id @ 1..) = bytes.try_into().map(usize::from_ne_bytes) else { return Ok(None) };
        let takes_buffer = match parameter.takes_buffer {
            Some(known) => known,
            None => {
                // Finding out may overwrite the driver's copy of the argument.
                parameter.bound = Bound::Nothing;
                *parameter.takes_buffer.insert(self.takes_buffer(index)?)
            }
        };
        if !takes_buffer {
            return Ok(None);
        }
        let buffer = find(id)?;
        self.program.context().require_same(&buffer.context, "the buffer")?;
        Ok(Some(buffer))
    }

    fn takes_buffer(&self, index: u32) -> Result<bool> {
        let context = self.program.context();
        if context.modern
            && let Ok(get) = context.api.clGetKernelArgInfo()
        {
            let (mut space, room) = (0_u32, size_of::<u32>());
            let value = (&raw mut space).cast();
            // SAFETY: the kernel is alive, and this query's answer is a `cl_uint`.
            let status = unsafe {
                get(
                    self.raw(),
                    index,
                    CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                    room,
                    value,
                    ptr::null_mut(),
                )
            };
            if status == CL_SUCCESS {
                return Ok(matches!(
                    space,
                    CL_KERNEL_ARG_ADDRESS_GLOBAL | CL_KERNEL_ARG_ADDRESS_CONSTANT
                ));
            }
        }
        // Drivers need not keep that information, but only a pointer parameter accepts null.
        match self.send(index, &Argument::Local(size_of::<cl_mem>()))? {
            // A shortage says nothing about the parameter.
            status @ (CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY) => {
                Err(status::error(status, &"asking for the parameter's type"))
            }
            status => Ok(status == CL_SUCCESS),
        }
    }

    pub(crate) fn was_accepted(&self, queue: &Arc<Queue>, work: &Work) -> bool {
        let accepted = self.accepted.lock();
        accepted.as_ref().is_some_and(|it| it.0.as_ptr() == Arc::as_ptr(queue) && it.1 == *work)
    }

    /// Launches that were deferred on the strength of the last one are issued first. The caller
    /// holds the lock on the parameters.
    pub(crate) fn set_accepted(&self, launch: Option<(Weak<Queue>, Work)>) {
        let last = std::mem::replace(&mut *self.accepted.lock(), launch);
        if let Some(queue) = last.and_then(|(queue, _)| queue.upgrade()) {
            queue.drain_backlog();
        }
    }

    /// The caller holds the lock on the parameters.
    fn send(&self, index: u32, argument: &Argument<'_>) -> Result<i32> {
        self.set_accepted(None);
        let set = self.program.context().api.clSetKernelArg()?;
        let value = match argument {
            Argument::Bytes(bytes) => bytes.as_ptr().cast(),
            Argument::Local(_) => ptr::null(),
        };
        // SAFETY: the kernel is alive, `value` is null or has that many bytes, and where they are
        // a buffer's id, the caller is keeping that buffer alive.
        Ok(unsafe { set(self.raw(), index, argument.size(), value) })
    }
}
