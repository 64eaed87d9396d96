//! Modules and their build logs.

use std::ffi::{CStr, c_char};
use std::ptr;
use std::sync::Arc;

use cache::Entry;
use level_zero_sys::*;
use support::{Error, Result, signals};

use crate::api::{Owned, enumerate, refused};
use crate::descriptor::{Descriptor, ModuleOptions};
use crate::{Context, Device, cache_key, spirv, text};

pub struct Module {
    pub(crate) raw: Owned<_ze_module_handle_t>,
    pub(crate) device: Device,
    context: Arc<Context>,
    pub(crate) strides: bool,
}

/// The outcome of a build, with the compiler's log, which a successful build can have too.
pub struct Build {
    pub module: Result<Module>,
    pub log: String,
}

impl Module {
    /// Every caller gets a module of its own, also from the kernel cache, so none shares variables.
    pub fn build(
        context: Arc<Context>,
        device: Device,
        options: &ModuleOptions,
        code: &[u8],
    ) -> Build {
        if let Err(error) = check_code(options, code) {
            return Build { module: Err(error), log: String::new() };
        }
        let Some(key) = cache_key::of(context.driver, device, options, code) else {
            return Self::create(context, device, options, code);
        };
        let revive = |entry: &Entry| {
            let build_flags = options.build_flags.clone();
            let native = ModuleOptions { format: ZE_MODULE_FORMAT_NATIVE, build_flags };
            let module = Self::create(context.clone(), device, &native, &entry.binary).module?;
            let module = Self { strides: tornado::strides(code), ..module };
            Ok(Build { module: Ok(module), log: entry.notes.clone() })
        };
        cache::load(&key, revive).unwrap_or_else(|| {
            let build = Self::create(context, device, options, code);
            if let Ok(module) = &build.module {
                let notes = build.log.clone();
                cache::keep(&key, module.native_binary().map(|binary| Entry { binary, notes }));
            }
            build
        })
    }

    fn create(
        context: Arc<Context>,
        device: Device,
        options: &ModuleOptions,
        code: &[u8],
    ) -> Build {
        let descriptor = ze_module_desc_t {
            inputSize: code.len(),
            pInputModule: code.as_ptr(),
            ..options.raw()
        };
        let mut log = ptr::null_mut();
        // SAFETY: the code and the flags outlive the call. The module keeps its context, and
        // kernels keep their module.
        let raw = signals::preserving(|| unsafe {
            Owned::create(|out| {
                ze!(zeModuleCreate(context.raw()?, device.0, &descriptor, out, &mut log))
            })
        });
        // SAFETY: the driver either left `log` null or gave us a new one, which has no other use.
        let log = unsafe { Owned::adopt(log) }.map_or(Ok(String::new()), |log| whole_text(&log));
        Build {
            module: raw.map(|raw| Self { raw, device, context, strides: tornado::strides(code) }),
            log: log.unwrap_or_else(|error| format!("the build log is lost: {error}")),
        }
    }

    fn native_binary(&self) -> Result<Vec<u8>> {
        let (raw, mut size) = (self.raw.get(), 0);
        // SAFETY: the module is alive, and a null buffer asks for the size.
        unsafe { ze!(zeModuleGetNativeBinary(raw, &mut size, ptr::null_mut())) }?;
        if size == 0 {
            return Err(Error::unavailable("the driver gives no native binary"));
        }
        let mut binary = vec![0; size];
        // SAFETY: the buffer has room for `size` bytes.
        unsafe { ze!(zeModuleGetNativeBinary(raw, &mut size, binary.as_mut_ptr())) }?;
        Ok(binary)
    }

    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    pub(crate) fn kernel_names(&self) -> Result<Vec<String>> {
        // SAFETY: the module is alive, and `enumerate` sizes the array.
        let query = |count: &mut u32, array| unsafe {
            ze!(zeModuleGetKernelNames(self.raw.get(), count, array))
        };
        let names = enumerate(c"".as_ptr(), query)?.into_iter();
        // SAFETY: each is a C string that lives as long as the module.
        Ok(names
            .map(|name| unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned())
            .collect())
    }
}

fn check_code(options: &ModuleOptions, code: &[u8]) -> Result<()> {
    let refusal = |status| refused("zeModuleCreate", status);
    if code.is_empty() {
        // The validation layer reads the code even then.
        return Err(refusal(ZE_RESULT_ERROR_INVALID_SIZE).explained("the code is empty"));
    }
    match spirv::defect(code) {
        Some(defect) if options.format == ZE_MODULE_FORMAT_IL_SPIRV => {
            Err(refusal(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE)
                .explained(format_args!("the code is not valid SPIR-V: {defect}")))
        }
        _ => Ok(()),
    }
}

fn whole_text(log: &Owned<_ze_module_build_log_handle_t>) -> Result<String> {
    let mut size = 0;
    // SAFETY: the log is alive, and a null buffer asks for its size.
    unsafe { ze!(zeModuleBuildLogGetString(log.get(), &mut size, ptr::null_mut())) }?;
    // The extra letter is for a driver that writes a closing NUL without counting it.
    let mut letters: Vec<c_char> = vec![0; size + 1];
    // SAFETY: the buffer has room for `size` letters.
    unsafe { ze!(zeModuleBuildLogGetString(log.get(), &mut size, letters.as_mut_ptr())) }?;
    Ok(text(&letters))
}
