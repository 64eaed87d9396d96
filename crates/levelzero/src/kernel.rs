//! Kernels, and the arguments and group size that their next launch will take.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use level_zero_sys::*;
use order::Awaited;
use parking_lot::Mutex;
use support::{Error, ErrorKind, Result};

use crate::api::{Owned, refused};
use crate::descriptor::{Descriptor, KernelOptions};
use crate::memory::Allocation;
use crate::{Module, Region};

pub struct Kernel {
    raw: Result<Owned<_ze_kernel_handle_t>>,
    pub(crate) name: Arc<str>,
    /// The bytes of local memory that its code declares, if the driver says.
    declared_local_bytes: u64,
    /// Also keeps calls on the kernel from being simultaneous, which Level Zero forbids.
    pub(crate) settings: Mutex<Settings>,
    pub(crate) module: Arc<Module>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Setting {
    Argument(u32),
    GroupSize,
}

#[derive(Default)]
pub(crate) struct Settings {
    pub group_size: Option<[u32; 3]>,
    buffers: BTreeMap<u32, Weak<Allocation>>,
    /// The sizes of the arguments that are local memory.
    local_sizes: BTreeMap<u32, usize>,
    /// Settings whose latest value was refused. The driver still has an older one, so a launch would
    /// be wrong.
    refused: BTreeMap<Setting, Error>,
}

impl Settings {
    /// The allocations among the arguments, in their order. Fails if a launch would be wrong.
    pub fn buffers_for_launch(&self) -> Result<Vec<(u32, Arc<Allocation>)>> {
        if let Some(cause) = self.refused.values().next() {
            return Err(cause.clone());
        }
        let live = |(&index, buffer): (&u32, &Weak<Allocation>)| {
            let buffer = buffer.upgrade().filter(|it| !it.freed.load(Ordering::Relaxed));
            let gone =
                || Error::argument(format_args!("the buffer of argument {index} has been freed"));
            Ok((index, buffer.ok_or_else(gone)?))
        };
        self.buffers.iter().map(live).collect()
    }

    pub fn first_argument(&self) -> Option<Arc<Allocation>> {
        self.buffers.get(&0)?.upgrade()
    }

    pub fn live_buffers(&self) -> impl Iterator<Item = Arc<Allocation>> {
        self.buffers.values().filter_map(Weak::upgrade)
    }

    fn note(&mut self, setting: Setting, outcome: &Result<()>) {
        match outcome {
            Ok(()) => self.refused.remove(&setting),
            Err(error) => self.refused.insert(setting, error.clone()),
        };
    }
}

impl Awaited for Kernel {
    fn kernels(&self) -> Vec<Arc<str>> {
        vec![self.name.clone()]
    }
}

impl Kernel {
    /// Gives a kernel even if the driver refuses it; [`Self::check_created`] says whether it did.
    /// Such a kernel still takes arguments, so that its failing launch can poison those buffers.
    pub fn new(module: Arc<Module>, options: &KernelOptions) -> Self {
        let name = options.name.to_string_lossy().into_owned();
        // SAFETY: the name outlives the call. The kernel keeps its module, and lists their kernels.
        let created = unsafe {
            Owned::create(|out| {
                ze!(zeKernelCreate(module.raw.get(), &options.raw(), out), "{name:?}")
            })
        };
        let raw = created.map_err(|error| match module.kernel_names() {
            Ok(names) if !names.contains(&name) => {
                error.explained(format_args!("the module's kernels are {names:?}"))
            }
            _ => error,
        });
        let (name, settings) = (name.into(), Mutex::default());
        let mut kernel = Self { raw, name, declared_local_bytes: 0, settings, module };
        // Asked now, since some drivers include the local arguments and others do not.
        kernel.declared_local_bytes = kernel.properties().map_or(0, |it| it.localMemSize.into());
        kernel
    }

    pub fn check_created(&self) -> Result<()> {
        self.raw().map(drop)
    }

    pub(crate) fn raw(&self) -> Result<ze_kernel_handle_t> {
        self.raw.as_ref().map(Owned::get).map_err(Error::clone)
    }

    /// The settings must be locked.
    fn properties(&self) -> Result<ze_kernel_properties_t> {
        let mut properties = ze_kernel_properties_t {
            stype: ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES,
            ..Default::default()
        };
        // SAFETY: the kernel is alive, and the structure has its type and no chain.
        unsafe { ze!(zeKernelGetProperties(self.raw()?, &mut properties)) }?;
        Ok(properties)
    }

    /// Fails if a launch needs more than `available`. Intel's driver may end the process instead.
    pub(crate) fn check_local_memory(&self, settings: &Settings, available: u32) -> Result<()> {
        let sizes = settings.local_sizes.values().map(|size| *size as u64);
        let needed = sizes.fold(self.declared_local_bytes, u64::saturating_add);
        if needed <= available.into() {
            return Ok(());
        }
        Err(Error::argument(format_args!(
            "it needs {needed} bytes of local memory, and the device has {available}"
        )))
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Passes the first `size` of `bytes` by value.
    pub fn set_value(&self, index: u32, size: usize, bytes: &[u8]) -> Result<()> {
        self.set_argument(index, None, || {
            if size == 0 || size > bytes.len() {
                let message = format_args!("a value of {} bytes cannot give {size}", bytes.len());
                return Err(Error::new(ErrorKind::Bounds, message).during(self.argument(index)));
            }
            // SAFETY: `bytes` has at least `size`, and `set_argument` holds the lock.
            unsafe { self.pass(index, size, bytes.as_ptr().cast()) }
        })
    }

    /// Passes a null pointer, or asks for `size` bytes of local memory.
    pub fn set_null(&self, index: u32, size: usize) -> Result<()> {
        // SAFETY: the value may be null, and `set_argument` holds the lock.
        self.set_argument(index, None, || unsafe { self.pass(index, size, ptr::null()) })?;
        // With the size of an address it may be a null pointer, which must not count.
        let size = if size == size_of::<usize>() { 0 } else { size };
        self.settings.lock().local_sizes.insert(index, size);
        Ok(())
    }

    /// Passes an address within an allocation.
    pub fn set_buffer(&self, index: u32, address: usize) -> Result<()> {
        let context = self.module.context();
        let buffer = context.region(address, 0, 0).and_then(|Region { allocation, .. }| {
            context.check_owns("the buffer", &allocation.context)?;
            Ok(allocation)
        });
        self.set_argument(index, buffer.as_ref().ok(), || {
            buffer.as_ref().map_err(|error| error.clone().during(self.argument(index)))?;
            // SAFETY: the value is one address long, and `set_argument` holds the lock.
            unsafe { self.pass(index, size_of::<usize>(), (&raw const address).cast()) }
        })
    }

    fn argument(&self, index: u32) -> String {
        format!("argument {index} of {:?}", self.name)
    }

    /// # Safety
    /// `value` must be null or have `size` bytes, and the settings must be locked.
    unsafe fn pass(&self, index: u32, size: usize, value: *const c_void) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe {
            ze!(
                zeKernelSetArgumentValue(self.raw()?, index, size, value),
                "{}, {size} bytes",
                self.argument(index)
            )
        }
    }

    fn set_argument(
        &self,
        index: u32,
        buffer: Option<&Arc<Allocation>>,
        pass: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let mut settings = self.settings.lock();
        let outcome = pass();
        // An argument that the kernel does not take cannot change its result. Drivers differ in
        // the code that they give for one.
        if outcome.is_err() && self.properties().is_ok_and(|it| index >= it.numKernelArgs) {
            return outcome;
        }
        settings.note(Setting::Argument(index), &outcome);
        match buffer {
            Some(buffer) => settings.buffers.insert(index, Arc::downgrade(buffer)),
            None => settings.buffers.remove(&index),
        };
        outcome
    }

    pub fn strides(&self) -> bool {
        self.module.strides
    }

    /// A caller may answer `ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION` by trying another size.
    pub fn set_group_size(&self, size: [u32; 3]) -> Result<()> {
        let [x, y, z] = size;
        let mut settings = self.settings.lock();
        // SAFETY: the kernel is alive and locked.
        let outcome =
            unsafe { ze!(zeKernelSetGroupSize(self.raw()?, x, y, z), "{:?}, {size:?}", self.name) };
        let was_refused = settings.refused.contains_key(&Setting::GroupSize);
        let outcome = outcome
            .and_then(|()| if was_refused { self.check_required_size(size) } else { Ok(()) })
            .map_err(|error| self.explain_group_size(error));
        settings.note(Setting::GroupSize, &outcome);
        settings.group_size = outcome.is_ok().then_some(size);
        outcome
    }

    /// The only group size that the kernel's code allows, if it names one. The settings must be locked.
    fn required_size(&self) -> Option<[u32; 3]> {
        let it = self.properties().ok()?;
        let size = [it.requiredGroupSizeX, it.requiredGroupSizeY, it.requiredGroupSizeZ];
        (size[0] != 0).then_some(size)
    }

    /// Intel's driver remembers a size that it has refused, and reports success when asked for it
    /// again, without setting it. TornadoVM does ask again if the driver suggests that same size.
    fn check_required_size(&self, size: [u32; 3]) -> Result<()> {
        if self.required_size().is_none_or(|required| required == size) {
            return Ok(());
        }
        let call = format!("zeKernelSetGroupSize({:?}, {size:?})", self.name);
        Err(refused(call, ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION))
    }

    fn explain_group_size(&self, error: Error) -> Error {
        if let Some(required) = self.required_size() {
            return error.explained(format_args!("the kernel requires groups of {required:?}"));
        }
        match self.module.device.compute() {
            Ok(device) => error.explained(format_args!(
                "the device allows at most {} work-items in a group",
                device.maxTotalGroupSize
            )),
            Err(_) => error,
        }
    }

    pub fn suggest_group_size(&self, global: [u32; 3]) -> Result<[u32; 3]> {
        let [x, y, z] = global;
        let mut size = [0; 3];
        let [out_x, out_y, out_z] = &mut size;
        let _settings = self.settings.lock();
        // SAFETY: the kernel is alive and locked.
        unsafe {
            ze!(
                zeKernelSuggestGroupSize(self.raw()?, x, y, z, out_x, out_y, out_z),
                "{:?}, {global:?}",
                self.name
            )
        }?;
        Ok(size)
    }

    pub fn set_cache_config(&self, flags: ze_cache_config_flags_t) -> Result<()> {
        let _settings = self.settings.lock();
        // SAFETY: the kernel is alive and locked.
        unsafe { ze!(zeKernelSetCacheConfig(self.raw()?, flags), "{:?}", self.name) }
    }
}
