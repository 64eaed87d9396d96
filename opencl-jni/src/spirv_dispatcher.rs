//! `SPIRVOCLNativeDispatcher`. It shares its handles with the OpenCL backend, and reports the
//! driver's refusals as statuses.

use bridge::cl_forms::WAIT_LIST;
use bridge::{Array, Call, Handle, Java, Receiver, Text, Throws, cl_forms, symbol};
use opencl::status::{CL_INVALID_KERNEL_NAME, CL_SUCCESS};
use opencl::{Argument, AwaitedKernel, Program, Queue, Work};
use support::{Error, Result, checked_range, non_negative};

use crate::UNCHECKED_STEP;
use crate::execution::{self, schedule_after, set_argument, work};
use crate::handles::{self, KERNELS, PROGRAMS};
use crate::start_up::ContextSlot;

/// The driver's status, logged since Java reports it without detail. Other errors are thrown.
fn status_of(error: Error) -> Result<i32> {
    let Some(status) = error.status() else { return Err(error) };
    log::error!("{error}");
    Ok(status)
}

/// Runs `create`, and stores its status in `status[0]`.
fn reporting<T>(
    java: &Java<'_>,
    status: Array<'_, i32>,
    create: impl FnOnce() -> Result<Handle<T>>,
) -> Result<Handle<T>> {
    const WHAT: &str = "the array for the status";
    status.require(java, WHAT, 1)?;
    let (handle, code) = match create() {
        Ok(handle) => (handle, CL_SUCCESS),
        Err(error) => (Handle::default(), status_of(error)?),
    };
    status.write(java, WHAT, &[code])?;
    Ok(handle)
}

#[unsafe(export_name = symbol!("spirv_ocl_SPIRVOCLNativeDispatcher_clCreateProgramWithIL_1native"))]
extern "system" fn create_program(
    call: Call,
    _: Receiver,
    context: Handle<ContextSlot>,
    module: Array<u8>,
    lengths: Array<i64>,
    status: Array<i32>,
) -> Handle<Program> {
    call.run(Throws::UNCHECKED, |java| {
        reporting(java, status, || {
            PROGRAMS.insert(Program::from_il(
                &handles::context(context)?,
                &cl_forms::code(java, module, lengths)?,
            )?)
        })
    })
}

#[unsafe(export_name = symbol!("spirv_ocl_SPIRVOCLNativeDispatcher_clBuildProgram_1native"))]
extern "system" fn build(
    call: Call,
    _: Receiver,
    id: Handle<Program>,
    count: i32,
    devices: Array<i64>,
    options: Text,
) -> i32 {
    call.run(Throws::UNCHECKED, |java| {
        let devices =
            devices.prefix(java, "the device list", non_negative("the device count", count)?)?;
        let options = java.c_string("the build options", options)?;
        match PROGRAMS.get(id)?.build(&handles::devices(&devices)?, &options)? {
            Ok(()) => Ok(CL_SUCCESS),
            Err(refusal) => refusal.status().ok_or(refusal),
        }
    })
}

#[unsafe(export_name = symbol!("spirv_ocl_SPIRVOCLNativeDispatcher_clGetProgramBuildInfo_1native"))]
extern "system" fn build_log<'call>(
    call: Call<'call>,
    _: Receiver,
    id: Handle<Program>,
    device: i64,
) -> Text<'call> {
    call.run(Throws::UNCHECKED, |java| {
        java.new_string(&PROGRAMS.get(id)?.build_log(handles::device(device)?)?)
    })
}

/// TornadoVM would reduce a wrong name to "clCreateKernel failed", so it gets the
/// whole error, without a status, as an exception.
#[unsafe(export_name = symbol!("spirv_ocl_SPIRVOCLNativeDispatcher_clCreateKernel_1native"))]
extern "system" fn create_kernel(
    call: Call,
    _: Receiver,
    id: Handle<Program>,
    name: Text,
    status: Array<i32>,
) -> Handle<AwaitedKernel> {
    call.run(UNCHECKED_STEP, |java| {
        reporting(java, status, || {
            match AwaitedKernel::new(PROGRAMS.get(id)?, &java.c_string("the kernel's name", name)?)
            {
                Err(error)
                    if error.status() == Some(CL_INVALID_KERNEL_NAME) && java.is_tornado() =>
                {
                    Err(Error::new(error.kind(), error))
                }
                kernel => KERNELS.insert(kernel?),
            }
        })
    })
}

/// The argument is the low `size` bytes of `value`.
#[unsafe(export_name = symbol!("spirv_ocl_SPIRVOCLNativeDispatcher_clSetKernelArg_1native"))]
extern "system" fn set_value(
    call: Call,
    _: Receiver,
    id: Handle<AwaitedKernel>,
    index: i32,
    size: i32,
    value: i64,
) -> i32 {
    call.run(UNCHECKED_STEP, |java| {
        let bytes = value.to_le_bytes();
        let argument = non_negative("the argument's size", size)
            .and_then(|size| checked_range("a long", 0, size, bytes.len()))
            .map(|used| Argument::Bytes(&bytes[used]));
        set_argument(java, &*KERNELS.get(id)?, index, argument)
            .map_or_else(status_of, |()| Ok(CL_SUCCESS))
    })
}

/// Java ignores this status, so a failure is thrown. Its wait list has no count.
#[unsafe(export_name = symbol!("spirv_ocl_SPIRVOCLNativeDispatcher_clEnqueueNDRangeKernel_1native"))]
extern "system" fn launch(
    call: Call,
    _: Receiver,
    queue: Handle<Queue>,
    kernel: Handle<AwaitedKernel>,
    dimensions: i32,
    offset: Array<i64>,
    global: Array<i64>,
    local: Array<i64>,
    wait_list: Array<i64>,
    event: Array<i64>,
) -> i32 {
    const EVENT: &str = "the array for the event";
    call.run(UNCHECKED_STEP, |java| {
        let handle = execution::launch(queue, kernel, |kernel| {
            event.require(java, EVENT, 1)?;
            let waits =
                if wait_list.is_null() { Vec::new() } else { wait_list.to_vec(java, WAIT_LIST)? };
            // A sequential task has no dimensions.
            let work = match dimensions {
                0 => Work::SINGLE_ITEM,
                _ => work(java, kernel, dimensions, offset, global, local)?,
            };
            Ok((work, schedule_after(java, &waits)?))
        })?;
        event.write(java, EVENT, &[handle.raw()])?;
        Ok(CL_SUCCESS)
    })
}
