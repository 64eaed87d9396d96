//! The loader, result codes, and the ownership of raw handles.

use std::ffi::c_void;
use std::fmt::Display;
use std::ptr;

use level_zero_sys::*;
use once_cell::sync::Lazy;
use support::library::Library;
use support::{Error, ErrorKind, Result, settings};

#[cfg(windows)]
const LOADERS: &[&str] = &["ze_loader.dll"];
#[cfg(not(windows))]
const LOADERS: &[&str] = &["libze_loader.so.1", "libze_loader.so"];

static API: Lazy<Result<Api>> = Lazy::new(|| {
    let chosen = settings::get().levelzero_library.as_deref();
    let loader = Library::find("the Level Zero loader", chosen, LOADERS)?;
    // SAFETY: an address is all that is read here, and any export has one.
    let find =
        |name: &str| unsafe { loader.function::<*const c_void>(name) }.unwrap_or(ptr::null());
    // SAFETY: the addresses are the loader's exports, and a `Library` is never unloaded.
    Ok(unsafe { Api::resolve(find) })
});

/// Opens the loader, unless it is open, and starts no driver.
pub fn open_loader() -> Result<()> {
    API.as_ref().map(drop).map_err(Error::clone)
}

#[inline]
pub fn function<F>(select: impl FnOnce(&Api) -> Result<F, MissingSymbol>) -> Result<F> {
    select(API.as_ref().map_err(Error::clone)?).map_err(Error::unavailable)
}

/// Calls a function of the loader, which is unsafe. Any further arguments format the subject that
/// a failure names.
macro_rules! ze {
    ($function:ident($($argument:expr),* $(,)?) $(, $($subject:tt)+)?) => {
        match $crate::api::function(level_zero_sys::Api::$function) {
            Err(missing) => Err(missing),
            Ok(function) => match function($($argument),*) {
                level_zero_sys::ZE_RESULT_SUCCESS => Ok(()),
                code => {
                    let call = String::from(stringify!($function));
                    $(let call = format!("{call}({})", format_args!($($subject)+));)?
                    Err($crate::api::refused(call, code))
                }
            },
        }
    };
}

#[cold]
pub fn refused(call: impl Display, code: ze_result_t) -> Error {
    let name = result_name(code).map_or_else(|| format!("result {code:#x}"), String::from);
    let error = Error::driver(call, name, code.cast_signed());
    match code {
        ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY | ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY => {
            error.with_kind(ErrorKind::OutOfMemory)
        }
        _ => error,
    }
}

/// Whether `error` is the driver's answer `code`.
pub fn has_status(error: &Error, code: ze_result_t) -> bool {
    error.status() == Some(code.cast_signed())
}

/// Asks a count-then-fill query for everything. `blank` carries the structure type, if any.
/// `query` gets either a null array, or one that has as many elements as the count says.
pub fn enumerate<T: Copy>(
    blank: T,
    mut query: impl FnMut(&mut u32, *mut T) -> Result<()>,
) -> Result<Vec<T>> {
    let mut count = 0;
    query(&mut count, ptr::null_mut())?;
    let mut elements = vec![blank; count as usize];
    if count > 0 {
        query(&mut count, elements.as_mut_ptr())?;
        elements.truncate(count as usize);
    }
    Ok(elements)
}

/// What the handle of a destructible object points to.
pub trait Object {
    /// # Safety
    /// The object must be live, without children, and unused by the host and the device.
    unsafe fn destroy(handle: *mut Self) -> Result<()>;
}

macro_rules! objects {
    ($($object:ty: $destroy:ident,)*) => {$(
        impl Object for $object {
            unsafe fn destroy(handle: *mut Self) -> Result<()> {
                // SAFETY: passed on to the caller.
                unsafe { ze!($destroy(handle)) }
            }
        }
    )*};
}

objects! {
    _ze_context_handle_t: zeContextDestroy,
    _ze_command_queue_handle_t: zeCommandQueueDestroy,
    _ze_command_list_handle_t: zeCommandListDestroy,
    _ze_fence_handle_t: zeFenceDestroy,
    _ze_event_pool_handle_t: zeEventPoolDestroy,
    _ze_event_handle_t: zeEventDestroy,
    _ze_module_handle_t: zeModuleDestroy,
    _ze_module_build_log_handle_t: zeModuleBuildLogDestroy,
    _ze_kernel_handle_t: zeKernelDestroy,
}

/// A handle that is destroyed when dropped. Owners declare it before the field that keeps their
/// parent, so that it goes first.
pub struct Owned<T: Object>(*mut T);

// SAFETY: no handle is tied to a thread. Owners lock around calls that must not be simultaneous.
unsafe impl<T: Object> Send for Owned<T> {}
// SAFETY: as above.
unsafe impl<T: Object> Sync for Owned<T> {}

impl<T: Object> Owned<T> {
    /// # Safety
    /// `create` must store a new handle if it succeeds, and the result must be dropped only when
    /// [`Object::destroy`] is allowed.
    pub unsafe fn create(create: impl FnOnce(*mut *mut T) -> Result<()>) -> Result<Self> {
        let mut handle = ptr::null_mut();
        create(&mut handle)?;
        Ok(Self(handle))
    }

    /// # Safety
    /// `handle` must be null or new; otherwise as for [`Self::create`].
    pub unsafe fn adopt(handle: *mut T) -> Option<Self> {
        (!handle.is_null()).then(|| Self(handle))
    }

    pub fn get(&self) -> *mut T {
        self.0
    }
}

impl<T: Object> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: whoever made this promised it.
        if let Err(error) = unsafe { T::destroy(self.0) } {
            log::warn!("{error}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_from_a_newer_driver_is_still_reported() {
        let error = refused("zeCall", 0x7800_0fff);
        assert_eq!(error.to_string(), "zeCall failed: result 0x78000fff (2013270015)");
        assert!(has_status(&error, 0x7800_0fff));
    }

    #[test]
    fn a_count_that_shrinks_between_the_two_calls_is_believed() {
        let found = enumerate(7, |count, elements| {
            *count = if elements.is_null() { 3 } else { 2 };
            Ok(())
        });
        assert_eq!(found.unwrap(), [7, 7]);
    }
}
