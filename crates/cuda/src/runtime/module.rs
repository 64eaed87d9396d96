//! Modules, their compilation and their kernels.

use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys::{CUfunc_st, CUfunction, CUfunction_attribute, CUresult};
use order::Anchor;
use parking_lot::Mutex;
use support::{Error, ErrorKind, Result, logging};
use tornado::Usage;
use tornado::ptx::{self, Entry};
use tornado::ptx_outline::COMMON_NAME;

use super::cached::{self, Loaded};
use super::context::Context;
use crate::driver::{
    DriverModule, JitOptions, Raw, call, driver_version, has_status, is_kernel_fault,
};

/// Clearing this much takes milliseconds, so only a load that may need it gets such a log.
pub(super) const LOG_CAPACITY: usize = 4 << 20;
const REMEMBERED_SHAPES: usize = 32;

/// What one load has given its caller. The driver's module behind it may serve others too.
pub struct Module {
    loaded: Loaded,
    pub(crate) context: Arc<Context>,
    entries: Vec<Entry>,
    functions: Mutex<HashMap<Arc<str>, Arc<Function>>>,
    pub(crate) anchor: Anchor,
    pub(crate) may_print: bool,
}

/// A launch's grid, its block, its shared bytes and the bytes of its arguments.
type LaunchSizes = ([u32; 3], [u32; 3], u32, usize);

pub struct Function {
    raw: Raw<CUfunc_st>,
    pub name: Arc<str>,
    /// Empty if unknown.
    pub(crate) parameters: Vec<Usage>,
    /// The sizes with which the driver has launched it, the latest last.
    accepted: Mutex<Vec<LaunchSizes>>,
}

/// A function, and the module that must stay loaded for it.
#[derive(Clone)]
pub struct Kernel {
    pub(crate) module: Arc<Module>,
    pub(crate) function: Arc<Function>,
}

impl Module {
    /// Compiles and loads `image`. If the compiler rejects it, logs why and gives `None`.
    pub fn load(
        context: &Arc<Context>,
        mut image: Vec<u8>,
        options: &[(i32, i64)],
    ) -> Result<Option<Self>> {
        let options = JitOptions::new(options)?;
        image.push(0);
        let mut log = Vec::new();
        let loaded = cached::load(context, &image, options).map(Ok).unwrap_or_else(|| {
            log = vec![0; LOG_CAPACITY];
            let module = DriverModule::load(&context.driver, &image, options, &mut log)?.into();
            Ok::<_, Error>(Loaded { module, is_renamed: false })
        });
        let entries = ptx::entries(&image);
        match loaded {
            Ok(loaded) => Ok(Some(Self::new(context, loaded, entries, tornado::may_print(&image)))),
            Err(error) if error.kind() == ErrorKind::Driver && !is_kernel_fault(&error) => {
                let summary = explain_rejection(error, &image)
                    .during(format_args!("cannot compile [{}]", names(&entries)));
                let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
                logging::compiler_failure(&summary.to_string(), &log);
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    pub(super) fn new(
        context: &Arc<Context>,
        loaded: Loaded,
        entries: Vec<Entry>,
        may_print: bool,
    ) -> Self {
        let (context, functions, anchor) = (context.clone(), Mutex::default(), Anchor::default());
        Self { loaded, context, entries, functions, anchor, may_print }
    }

    /// Launches own their module, so after this wait, dropping it lets go of the driver's at once.
    pub fn wait_for_launches(&self) {
        self.context.driver.streams.wait_for_all();
    }

    pub fn kernel(self: &Arc<Self>, name: &str) -> Result<Kernel> {
        let known = self.functions.lock().get(name).cloned();
        let function = match known {
            Some(function) => function,
            None => {
                let function = Arc::new(self.look_up(name)?);
                self.functions.lock().insert(function.name.clone(), function.clone());
                function
            }
        };
        Ok(Kernel { module: self.clone(), function })
    }

    fn look_up(&self, name: &str) -> Result<Function> {
        let symbol = CString::new(self.symbol(name))
            .map_err(|_| Error::argument("a kernel name has a NUL"))?;
        let raw = self.loaded.module.function(&symbol, name).map_err(|error| {
            match has_status(&error, CUresult::CUDA_ERROR_NOT_FOUND) && !self.entries.is_empty() {
                true => error.explained(format_args!("the module has [{}]", names(&self.entries))),
                false => error,
            }
        })?;
        let entry = self.entries.iter().find(|entry| entry.name == name);
        let parameters = entry.map(|entry| entry.parameters.clone()).unwrap_or_default();
        Ok(Function { raw, name: name.into(), parameters, accepted: Mutex::default() })
    }

    /// The driver's name for a kernel. The user's name and the common one change places, so that
    /// the common one finds nothing.
    fn symbol<'a>(&'a self, name: &'a str) -> &'a str {
        match &self.entries[..] {
            [only] if self.loaded.is_renamed && name == only.name => COMMON_NAME,
            [only] if self.loaded.is_renamed && name == COMMON_NAME => &only.name,
            _ => name,
        }
    }
}

fn names(entries: &[Entry]) -> String {
    entries.iter().map(|entry| entry.name.as_str()).collect::<Vec<_>>().join(", ")
}

pub(super) fn explain_rejection(error: Error, image: &[u8]) -> Error {
    let too_new = has_status(&error, CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
    let (Some(ptx), Ok(driver)) = (ptx::version(image), driver_version()) else { return error };
    let (major, minor) = (driver / 1000, driver % 1000 / 10);
    let advice = if too_new { "; update NVIDIA's driver" } else { "" };
    error.explained(format_args!(
        "the code is PTX {ptx}, and the driver is for CUDA {major}.{minor}{advice}"
    ))
}

impl Kernel {
    /// The block size that keeps the most threads of this kernel on the GPU.
    pub fn best_block_size(&self) -> Result<i32> {
        let (mut grid, mut block, raw) = (0, 0, self.function.raw());
        // SAFETY: the outputs are valid, the function is alive, and the callback is optional.
        self.module.context.driver.run(|| unsafe {
            call!(cuOccupancyMaxPotentialBlockSize(&mut grid, &mut block, raw, ptr::null(), 0, 0))
        })?;
        Ok(block)
    }

    fn entry(&self) -> Option<&Entry> {
        self.module.entries.iter().find(|entry| *entry.name == *self.function.name)
    }

    pub(crate) fn required_block(&self) -> Option<[u32; 3]> {
        self.entry()?.required_block
    }

    pub fn strides(&self) -> bool {
        self.entry().is_some_and(|entry| entry.strides)
    }

    pub(crate) fn property(&self, attribute: CUfunction_attribute) -> Option<u32> {
        let (mut value, raw) = (0, self.function.raw());
        // SAFETY: the output is valid, and the function is alive.
        let ask = || unsafe { call!(cuFuncGetAttribute(&mut value, attribute as i32, raw)) };
        self.module.context.driver.run(ask).ok()?;
        value.try_into().ok()
    }
}

impl Function {
    pub fn raw(&self) -> CUfunction {
        self.raw.get()
    }

    pub(crate) fn usage(&self, slot: usize) -> Usage {
        Usage::at(&self.parameters, slot)
    }

    pub fn was_accepted(&self, sizes: &LaunchSizes) -> bool {
        self.accepted.lock().contains(sizes)
    }

    pub fn note_accepted(&self, sizes: LaunchSizes) {
        let mut accepted = self.accepted.lock();
        if accepted.len() == REMEMBERED_SHAPES {
            accepted.remove(0);
        }
        accepted.push(sizes);
    }
}
