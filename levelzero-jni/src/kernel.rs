//! `LevelZeroKernel`.

use bridge::{Array, Call, Handle, Java, Receiver, Throws};
use levelzero::Kernel;
use levelzero::sys::*;
use support::{Error, Result};

use crate::deferral::deferred;
use crate::handles::{KERNELS, NULL};
use crate::results::{EXECUTING, allowing, code};

/// The body of a native that prepares a launch. The kernel remembers what it was refused, and its
/// launch then fails.
#[inline]
fn prepare<'c>(
    call: Call<'c>,
    kernel: Handle<Kernel>,
    body: impl FnOnce(&Java<'c>, &Kernel) -> Result<()>,
) -> i32 {
    call.run(EXECUTING, |java| {
        let outcome = body(java, &*KERNELS.get(kernel)?);
        // Java answers this code by trying the size that the driver suggests.
        allowing(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION, outcome)
            .or_else(|error| deferred(java, error))
    })
}

/// Gives a failure of our own checks a code, so that it can be deferred as the driver's are.
fn with_code(error: Error) -> Error {
    let status = code(&error, ZE_RESULT_ERROR_INVALID_ARGUMENT);
    error.with_status(status)
}

/// A negative index or size becomes one that is too large, and is refused as that.
#[unsafe(export_name = native!("LevelZeroKernel_zeKernelSetArgumentValue_1nativePtrArg"))]
extern "system" fn set_pointer(
    call: Call,
    _: Receiver,
    kernel: Handle<Kernel>,
    index: u32,
    size: u32,
    pointer: i64,
) -> i32 {
    prepare(call, kernel, |_, kernel| {
        let size = size as usize;
        let outcome = match pointer {
            NULL | 0 => kernel.set_null(index, size),
            _ if size == size_of::<usize>() => kernel.set_buffer(index, pointer as usize),
            // Before version 0.1.4, levelzero-jni had no other way to pass a number.
            _ => kernel.set_value(index, size, &pointer.to_le_bytes()),
        };
        outcome.map_err(with_code)
    })
}

macro_rules! set_primitive {
    ($($function:ident: $signature:literal $type:ty,)*) => {$(
        #[unsafe(export_name = native!("LevelZeroKernel_zeKernelSetArgumentValue_1nativePrimitive__JII", $signature))]
        extern "system" fn $function(
            call: Call,
            _: Receiver,
            kernel: Handle<Kernel>,
            index: u32,
            size: u32,
            value: $type,
        ) -> i32 {
            prepare(call, kernel, |_, kernel| {
                kernel.set_value(index, size as usize, &value.to_le_bytes()).map_err(with_code)
            })
        }
    )*};
}

set_primitive! {
    set_boolean: "Z" u8,
    set_byte: "B" i8,
    set_char: "C" u16,
    set_short: "S" i16,
    set_int: "I" i32,
    set_long: "J" i64,
    set_float: "F" f32,
    set_double: "D" f64,
}

#[unsafe(export_name = native!("LevelZeroKernel_zeKernelSetGroupSize_1native"))]
extern "system" fn set_group_size(
    call: Call,
    _: Receiver,
    kernel: Handle<Kernel>,
    x: u32,
    y: u32,
    z: u32,
) -> i32 {
    prepare(call, kernel, |_, kernel| kernel.set_group_size([x, y, z]))
}

#[unsafe(export_name = native!("LevelZeroKernel_zeKernelSuggestGroupSize_1native"))]
extern "system" fn suggest_group_size<'c>(
    call: Call<'c>,
    _: Receiver,
    kernel: Handle<Kernel>,
    x: u32,
    y: u32,
    z: u32,
    out_x: Array<'c, i32>,
    out_y: Array<'c, i32>,
    out_z: Array<'c, i32>,
) -> i32 {
    prepare(call, kernel, |java, kernel| {
        let sizes = kernel.suggest_group_size([x, y, z])?;
        let mut answers = [out_x, out_y, out_z].into_iter().zip(sizes);
        answers.try_for_each(|(out, size)| {
            out.write(java, "the array for a group size", &[size.cast_signed()])
        })
    })
}

#[unsafe(export_name = native!("LevelZeroKernel_zeKernelSetCacheConfig_1native"))]
extern "system" fn set_cache_config(
    call: Call,
    _: Receiver,
    kernel: Handle<Kernel>,
    flags: u32,
) -> i32 {
    call.run(Throws::UNCHECKED, |_| {
        allowing(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, KERNELS.get(kernel)?.set_cache_config(flags))
    })
}
