//! A Level Zero driver for tests, which the real loader takes through `ZE_ENABLE_ALT_DRIVERS`.
//!
//! It runs SPIR-V kernels on the first OpenCL CPU device that accepts them, such as PoCL 7.1. Like
//! hardware, it only records a command when it is appended, reads and writes memory when the list
//! is executed, and does that on another thread. Breaches of the specification that Intel's driver
//! might let pass are reported through [`control::violation`].
//!
//! Entry points take references and [`objects::Handle`]s where the headers have pointers. The two
//! have the same ABI, and it keeps most of the driver in safe code.

#![allow(non_snake_case, non_camel_case_types)]

mod clock;
mod context;
mod control;
mod device;
mod dispatch;
mod engine;
mod event;
mod kernel;
mod list;
mod memory;
#[cfg(unix)]
mod migration;
mod module;
mod objects;
mod power;
mod queue;
#[rustfmt::skip]
mod tables;

use level_zero_sys::*;

/// What the body of an entry point returns.
type Outcome<T = ()> = Result<T, ze_result_t>;

/// Refuses a null pointer.
fn required<T>(argument: Option<T>) -> Outcome<T> {
    argument.ok_or(ZE_RESULT_ERROR_INVALID_NULL_POINTER)
}

fn require(condition: bool, otherwise: ze_result_t) -> Outcome {
    if condition { Ok(()) } else { Err(otherwise) }
}

fn expect_type(found: ze_structure_type_t, wanted: ze_structure_type_t) {
    if found != wanted {
        control::violation(format!("a structure of type {wanted:#x} is not marked as one"));
    }
}

/// Answers a count-then-fill query, and gives the elements that are to be filled.
///
/// # Safety
/// `elements` must be null or point to `count` elements.
unsafe fn count_then_fill<'a, T>(
    count: Option<&mut u32>,
    elements: *mut T,
    available: usize,
) -> Outcome<&'a mut [T]> {
    let count = required(count)?;
    let only_counting = *count == 0 || elements.is_null();
    if *count == 0 || *count as usize > available {
        *count = available as u32;
    }
    if only_counting {
        return Ok(&mut []);
    }
    // SAFETY: `count` has not grown, so the caller's promise still covers it.
    Ok(unsafe { std::slice::from_raw_parts_mut(elements, *count as usize) })
}
