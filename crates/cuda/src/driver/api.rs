//! The driver's functions and statuses.
//!
//! Types and constants are cudarc's, but not the calls: its loader panics on a missing library or
//! symbol, and it receives a status as an enum, for which a newer driver's code is undefined
//! behaviour. Every function here exists in the drivers for CUDA 11 to 13.

use std::ffi::{CStr, c_char, c_void};
use std::fmt::Display;
use std::path::PathBuf;
use std::ptr;

use cudarc::driver::sys::{
    self, CUcontext, CUdevice, CUdeviceptr, CUevent, CUfunction, CUgraph, CUgraphExec, CUgraphNode,
    CUlinkState, CUmodule, CUresult, CUstream,
};
use support::{Error, ErrorKind, Result};

macro_rules! cudarc_binding {
    ($name:ident) => {
        sys::$name
    };
}

support::driver_functions! {
    pub(crate) struct Api;
    checked against cudarc_binding! {
        // Enums are numbers here, because Java and newer drivers use values that cudarc lacks.
        i32 => CUresult,
        i32 => sys::CUdevice_attribute,
        i32 => sys::CUfunction_attribute,
        u32 => sys::CUstreamCaptureMode,
        u32 => sys::CUjitInputType,
        u32 => sys::CUpointer_attribute,
        *mut i32 => *mut sys::CUjit_option,
        // Untyped memory has the type of what we keep in it.
        *const u8 => *const c_void,
        *mut u8 => *mut c_void,
        *mut u64 => *mut c_void,
        *mut *mut u8 => *mut *mut c_void,
        *mut usize => *mut *mut c_void,
        *mut [u8; 16] => *mut sys::CUuuid,
        // We always pass null for this callback.
        *const c_void => sys::CUoccupancyB2DSize,
    }

    fn cuInit(u32) -> i32;
    fn cuGetErrorName(i32, *mut *const c_char) -> i32;
    fn cuDriverGetVersion(*mut i32) -> i32;

    fn cuDeviceGetCount(*mut i32) -> i32;
    fn cuDeviceGet(*mut CUdevice, i32) -> i32;
    fn cuDeviceGetName(*mut c_char, i32, CUdevice) -> i32;
    fn cuDeviceGetUuid(*mut [u8; 16], CUdevice) -> i32;
    fn cuDeviceGetAttribute(*mut i32, i32, CUdevice) -> i32;
    fn cuDeviceTotalMem_v2(*mut usize, CUdevice) -> i32;

    fn cuCtxCreate_v2(*mut CUcontext, u32, CUdevice) -> i32;
    fn cuCtxDestroy_v2(CUcontext) -> i32;
    fn cuCtxGetCurrent(*mut CUcontext) -> i32;
    fn cuCtxSetCurrent(CUcontext) -> i32;
    fn cuCtxGetStreamPriorityRange(*mut i32, *mut i32) -> i32;

    fn cuMemGetInfo_v2(*mut usize, *mut usize) -> i32;
    fn cuMemAlloc_v2(*mut CUdeviceptr, usize) -> i32;
    fn cuMemFree_v2(CUdeviceptr) -> i32;
    fn cuMemHostAlloc(*mut *mut u8, usize, u32) -> i32;
    fn cuMemFreeHost(*mut u8) -> i32;
    fn cuMemHostRegister_v2(*mut u8, usize, u32) -> i32;
    fn cuMemHostUnregister(*mut u8) -> i32;
    fn cuPointerGetAttribute(*mut u64, u32, CUdeviceptr) -> i32;
    fn cuMemcpyHtoDAsync_v2(CUdeviceptr, *const u8, usize, CUstream) -> i32;
    fn cuMemcpyDtoHAsync_v2(*mut u8, CUdeviceptr, usize, CUstream) -> i32;
    fn cuMemcpyDtoDAsync_v2(CUdeviceptr, CUdeviceptr, usize, CUstream) -> i32;
    fn cuMemsetD8Async(CUdeviceptr, u8, usize, CUstream) -> i32;

    fn cuLinkCreate_v2(u32, *mut i32, *mut usize, *mut CUlinkState) -> i32;
    fn cuLinkAddData_v2(
        CUlinkState, u32, *mut u8, usize, *const c_char, u32, *mut i32, *mut usize,
    ) -> i32;
    fn cuLinkComplete(CUlinkState, *mut *mut u8, *mut usize) -> i32;
    fn cuLinkDestroy(CUlinkState) -> i32;

    fn cuModuleLoadDataEx(*mut CUmodule, *const u8, u32, *mut i32, *mut usize) -> i32;
    fn cuModuleUnload(CUmodule) -> i32;
    fn cuModuleGetFunction(*mut CUfunction, CUmodule, *const c_char) -> i32;
    fn cuFuncGetAttribute(*mut i32, i32, CUfunction) -> i32;
    fn cuOccupancyMaxPotentialBlockSize(
        *mut i32, *mut i32, CUfunction, *const c_void, usize, i32,
    ) -> i32;
    fn cuLaunchKernel(
        CUfunction, u32, u32, u32, u32, u32, u32, u32, CUstream, *mut *mut c_void, *mut usize,
    ) -> i32;

    fn cuStreamCreateWithPriority(*mut CUstream, u32, i32) -> i32;
    fn cuStreamDestroy_v2(CUstream) -> i32;
    fn cuStreamSynchronize(CUstream) -> i32;
    fn cuStreamWaitEvent(CUstream, CUevent, u32) -> i32;

    fn cuEventCreate(*mut CUevent, u32) -> i32;
    fn cuEventDestroy_v2(CUevent) -> i32;
    fn cuEventRecord(CUevent, CUstream) -> i32;
    fn cuEventSynchronize(CUevent) -> i32;
    fn cuEventQuery(CUevent) -> i32;
    fn cuEventElapsedTime(*mut f32, CUevent, CUevent) -> i32;

    fn cuStreamBeginCapture_v2(CUstream, u32) -> i32;
    fn cuStreamEndCapture(CUstream, *mut CUgraph) -> i32;
    fn cuGraphInstantiate_v2(
        *mut CUgraphExec, CUgraph, *mut CUgraphNode, *mut c_char, usize,
    ) -> i32;
    fn cuGraphLaunch(CUgraphExec, CUstream) -> i32;
    fn cuGraphDestroy(CUgraph) -> i32;
    fn cuGraphExecDestroy(CUgraphExec) -> i32;
}

impl Api {
    pub(crate) fn file(&self) -> Option<PathBuf> {
        self.library.file_of("cuInit")
    }

    #[cold]
    pub(crate) fn error(&self, function: &str, subject: Option<&String>, status: i32) -> Error {
        let function = function.trim_end_matches("_v2");
        let subject = subject.map(|it| format!("({it})")).unwrap_or_default();
        let error = Error::driver(format_args!("{function}{subject}"), self.name(status), status);
        match has_status(&error, CUresult::CUDA_ERROR_OUT_OF_MEMORY) {
            true => error.with_kind(ErrorKind::OutOfMemory),
            false => error,
        }
    }

    fn name(&self, status: i32) -> impl Display {
        let mut name = ptr::null();
        // SAFETY: the driver accepts any status, and stores null or a static C string.
        unsafe {
            let known = self.cuGetErrorName().is_ok_and(|get| get(status, &mut name) == 0);
            match known && !name.is_null() {
                true => CStr::from_ptr(name).to_string_lossy(),
                false => "unknown status".into(),
            }
        }
    }
}

pub(crate) fn has_status(error: &Error, status: CUresult) -> bool {
    error.status() == Some(status as i32)
}

/// One of the driver's handles.
pub(crate) struct Raw<T>(*mut T);

// SAFETY: the driver's handles are valid on every thread, and we never dereference them.
unsafe impl<T> Send for Raw<T> {}
// SAFETY: as above. The only objects that the driver does not guard are graphs, which we do.
unsafe impl<T> Sync for Raw<T> {}

impl<T> Raw<T> {
    /// The handle that `create` stores.
    pub fn from_driver(create: impl FnOnce(*mut *mut T) -> Result<()>) -> Result<Self> {
        let mut handle = ptr::null_mut();
        create(&mut handle)?;
        Ok(Self(handle))
    }

    pub fn get(&self) -> *mut T {
        self.0
    }
}

/// Logs a failed release, unless the process is ending or the context has taken all with it.
pub(crate) fn log_failed_release(result: Result<()>) {
    if let Err(error) = result
        && !has_status(&error, CUresult::CUDA_ERROR_DEINITIALIZED)
        && !is_kernel_fault(&error)
    {
        log::warn!("{error}");
    }
}

/// Whether the status is one of those after which a context fails every call.
pub(crate) fn is_kernel_fault(error: &Error) -> bool {
    use CUresult::*;
    const FAULTS: [CUresult; 9] = [
        CUDA_ERROR_ILLEGAL_ADDRESS,
        CUDA_ERROR_LAUNCH_TIMEOUT,
        CUDA_ERROR_ASSERT,
        CUDA_ERROR_HARDWARE_STACK_ERROR,
        CUDA_ERROR_ILLEGAL_INSTRUCTION,
        CUDA_ERROR_MISALIGNED_ADDRESS,
        CUDA_ERROR_INVALID_ADDRESS_SPACE,
        CUDA_ERROR_INVALID_PC,
        CUDA_ERROR_LAUNCH_FAILED,
    ];
    FAULTS.into_iter().any(|fault| has_status(error, fault))
}
