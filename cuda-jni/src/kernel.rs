//! `CUDAKernel`, and its launch.

use std::sync::Once;

use bridge::cl_forms::{self, answer};
use bridge::{Array, Call, Handle, Java, Receiver, symbol};
use cuda::{Arguments, Shape, Stream, nvtx};
use opencl3::kernel::CL_KERNEL_FUNCTION_NAME;
use support::{Error, Result, non_negative};

use crate::execution::{event, follow, is_timing, on_stream};
use crate::frames;
use crate::handles::{Event, KERNELS, Kernel, Queue};
use crate::outcomes::{CUDA_EXCEPTION, STEP, UNCHECKED_STEP, unknown_query};

/// As many as fit in the 4 KiB that every GPU has for them, at a byte each.
const MOST_ARGUMENTS: usize = 4096;
/// The threads in a block where Java leaves the choice to us. Programs may rely on the number.
const DEFAULT_BLOCK: [usize; 3] = [256, 1, 1];

#[unsafe(export_name = symbol!("cuda_CUDAKernel_clReleaseKernel"))]
extern "system" fn release(call: Call, _: Receiver, id: Handle<Kernel>) {
    call.run(CUDA_EXCEPTION, |_| KERNELS.remove(id).map(drop))
}

#[unsafe(export_name = symbol!("cuda_CUDAKernel_clGetKernelInfo"))]
extern "system" fn info(call: Call, _: Receiver, id: Handle<Kernel>, query: i32, into: Array<u8>) {
    call.run(CUDA_EXCEPTION, |java| match (KERNELS.get(id)?, query as u32) {
        (kernel, CL_KERNEL_FUNCTION_NAME) => answer(java, into, kernel.name.as_bytes_with_nul()),
        (_, other) => Err(unknown_query("kernel", other)),
    })
}

#[unsafe(export_name = symbol!("cuda_CUDAKernel_cuOccupancyMaxPotentialBlockSize"))]
extern "system" fn best_block_size(call: Call, _: Receiver, id: Handle<Kernel>) -> i32 {
    // Java takes the declared exception as a cue to choose a size itself.
    call.run(CUDA_EXCEPTION, |_| KERNELS.get(id)?.built()?.best_block_size())
}

/// The argument is the first `size` bytes of `value`. A null array stands for a null pointer.
#[unsafe(export_name = symbol!("cuda_CUDAKernel_clSetKernelArg"))]
extern "system" fn set_bytes(
    call: Call,
    _: Receiver,
    id: Handle<Kernel>,
    index: i32,
    size: i64,
    value: Array<u8>,
) {
    call.run(UNCHECKED_STEP, |java| set(java, id, index, number(java, size, value)))
}

fn number(java: &Java<'_>, size: i64, value: Array<'_, u8>) -> Result<u64> {
    let (size, mut bytes) = (non_negative("the argument's size", size)?, [0; size_of::<u64>()]);
    if !value.is_null() {
        let too_wide = || Error::argument(format_args!("it has {size} bytes, and at most 8 fit"));
        value.read(java, "the argument's value", bytes.get_mut(..size).ok_or_else(too_wide)?)?;
    }
    Ok(u64::from_le_bytes(bytes))
}

#[unsafe(export_name = symbol!("cuda_CUDAKernel_clSetKernelArgRef"))]
extern "system" fn set_buffer(
    call: Call,
    _: Receiver,
    id: Handle<Kernel>,
    index: i32,
    buffer: u64,
) {
    call.run(UNCHECKED_STEP, |java| set(java, id, index, Ok(buffer)))
}

/// TornadoVM hears of a refused value from the launch that follows: only that knows the queue and
/// all the buffers that the failure must poison.
fn set(java: &Java<'_>, id: Handle<Kernel>, index: i32, value: Result<u64>) -> Result<()> {
    let kernel = KERNELS.get(id)?;
    let index = usize::try_from(index).ok().filter(|it| *it < MOST_ARGUMENTS).ok_or_else(|| {
        Error::argument(format_args!("{:?} has no argument {index}", kernel.name))
    })?;
    let value =
        value.map_err(|it| it.during(format_args!("argument {index} of {:?}", kernel.name)));
    let mut arguments = kernel.arguments.lock();
    if arguments.len() <= index {
        arguments.resize(index + 1, None);
    }
    arguments[index] = Some(value.clone());
    drop(arguments);
    value.map(drop).or_else(|error| if java.is_tornado() { Ok(()) } else { Err(error) })
}

#[unsafe(export_name = symbol!("cuda_CUDACommandQueue_clEnqueueNDRangeKernel"))]
extern "system" fn launch(
    call: Call,
    _: Receiver,
    queue: Handle<Queue>,
    id: Handle<Kernel>,
    dimensions: i32,
    offset: Array<i64>,
    global: Array<i64>,
    local: Array<i64>,
    wait_list: Array<i64>,
) -> Handle<Event> {
    call.run(STEP, |java| {
        on_stream(queue, |stream| {
            let kernel = KERNELS.get(id)?;
            let _range = nvtx::Range::new(&kernel.name);
            let (arguments, are_whole) = arguments(&kernel, stream);
            // Whatever is wrong goes into the launch, which poisons the kernel's outputs for it.
            let shape = are_whole
                .and_then(|()| follow(java, stream, wait_list))
                .and_then(|()| shape(java, &kernel, dimensions, offset, global, local));
            event(stream.launch(kernel.built(), shape, Ok(arguments), is_timing())?)
        })
    })
}

/// Those that are missing or were refused count as 0, and the result names the first.
fn arguments(kernel: &Kernel, stream: &Stream) -> (Arguments, Result<()>) {
    let mut outcome = Ok(());
    let value = |(index, argument): (usize, &Option<Result<u64>>)| {
        let unset = || {
            Err(Error::argument(format_args!(
                "argument {index} of {:?} was never set",
                kernel.name
            )))
        };
        argument.clone().unwrap_or_else(unset).unwrap_or_else(|error| {
            outcome = outcome.clone().and(Err(error));
            0
        })
    };
    let values: Vec<_> = kernel.arguments.lock().iter().enumerate().map(value).collect();
    let block = values.first().filter(|_| stream.is_capturing());
    (Arguments::separate(&values, block.and_then(|&it| frames::contents(it))), outcome)
}

/// `offset` and `local` may be null. Kernels without a bounds check rely on getting exactly the
/// threads that TornadoVM's own library gives them: sizes count beyond the number of dimensions too,
/// and a block is cut to the global size in X, and only there. An empty range gets one block, which
/// runs what stands outside the kernel's loop.
fn shape(
    java: &Java<'_>,
    kernel: &Kernel,
    dimensions: i32,
    offset: Array<'_, i64>,
    global: Array<'_, i64>,
    local: Array<'_, i64>,
) -> Result<Shape> {
    let Some(count) = cl_forms::dimensions(java, dimensions, global)? else {
        return Shape::covering([1; 3], [1; 3]);
    };
    let sizes = |what, array: Array<'_, i64>, may_be_a_bound: &dyn Fn() -> bool| {
        let count = array.length(java, what)?.clamp(count, 3);
        cl_forms::sizes(java, what, array, count, may_be_a_bound)
    };
    let optional = |what, array: Array<'_, i64>, may_be_a_bound| match array.is_null() {
        true => Ok([0; 3]),
        false => sizes(what, array, &|| may_be_a_bound),
    };
    if optional("the global offset", offset, false)? != [0; 3] {
        static WARNING: Once = Once::new();
        WARNING.call_once(|| log::warn!("ignoring a launch's global offset, since CUDA has none"));
    }
    let global = sizes("the global size", global, &|| kernel.built().is_ok_and(|it| it.strides()))?;
    // TornadoVM derives the local size from the global one.
    let local = optional("the local size", local, global[..count].contains(&0))?;
    let [x, y, z] = std::array::from_fn(|axis| match local[axis] {
        0 => DEFAULT_BLOCK[axis],
        given => given,
    });
    let x = if global[0] == 0 { x } else { x.min(global[0]) };
    Shape::covering(global.map(|size| size.max(1)), [x, y, z])
}
