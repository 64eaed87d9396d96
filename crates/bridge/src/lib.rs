//! The JNI side of every library.
//!
//! An export takes a [`Call`] where JNI passes its environment, and does its work inside
//! [`Call::run`], which turns errors and panics into Java exceptions:
//!
//! ```ignore
//! #[unsafe(export_name = symbol!("opencl_OCLProgram_clCreateKernel"))]
//! extern "system" fn create(call: Call, _: Receiver, id: Handle<Program>, name: Text) -> i64 {
//!     call.run(Throws::UNCHECKED, |java| { ... })
//! }
//! ```
//!
//! Calls made for every launch use JNI's function table directly, because the `jni` crate's
//! environment costs more than they do. Everything else goes through [`Java::with_env`].

mod array;
pub mod class;
mod gate;
mod handle;
mod java;
mod kept;
mod objects;
pub mod power;
mod runtime;

pub use array::{Array, ArrayBytes, Element};
pub use gate::{Call, Throws};
pub use handle::{Handle, Table, second_release};
pub use java::{Java, Object, Receiver, Text};
pub use jni;
pub use kept::KeptBytes;
pub use objects::Objects;
pub use runtime::on_load;

/// The JNI symbol of a native, given its mangled name below TornadoVM's `drivers` package.
#[macro_export]
macro_rules! symbol {
    ($($part:expr),+) => {
        concat!("Java_uk_ac_manchester_tornado_drivers_", $($part),+)
    };
}

/// Exports `JNI_OnLoad`, which reads the settings. It opens no driver, so it cannot fail.
#[macro_export]
macro_rules! export_on_load {
    () => {
        #[unsafe(no_mangle)]
        unsafe extern "system" fn JNI_OnLoad(
            vm: *mut $crate::jni::sys::JavaVM,
            _: *mut ::std::ffi::c_void,
        ) -> i32 {
            // SAFETY: the JVM passes itself, on an attached thread.
            unsafe { $crate::on_load(vm, env!("TORNADO_NATIVE_STAMP")) }
        }
    };
}
