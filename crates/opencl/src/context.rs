//! A context, and what its queues and buffers share.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use observe::Holdings;
use opencl3::context::context::CL_CONTEXT_PLATFORM;
use opencl3::device::{CL_DEVICE_GLOBAL_MEM_SIZE, CL_DEVICE_MAX_MEM_ALLOC_SIZE};
use opencl3::types::cl_context;
use support::failure::Latest;
use support::submitter::Submitter;
use support::{Error, ErrorKind, Result, signals};

use crate::api::{Api, Info, api, query};
use crate::owned::Owned;
use crate::pinned::PinnedPool;
use crate::queue::Promises;
use crate::{Device, Platform, Queue};

/// A device as one context uses it.
pub(crate) struct Member {
    pub device: &'static Device,
    pub shares_host_memory: bool,
    pub has_had_queue: AtomicBool,
    pub pinned: PinnedPool,
    pub submitter: Submitter<Queue>,
}

impl Drop for Member {
    fn drop(&mut self) {
        self.submitter.stop();
    }
}

pub struct Context {
    // Declared, and so dropped, before `raw`, which its pinned memory belongs to.
    pub(crate) members: Vec<Member>,
    raw: Owned,
    pub(crate) api: &'static Api,
    /// Whether the platform has the functions of OpenCL 1.2.
    pub(crate) modern: bool,
    pub(crate) largest_buffer: usize,
    pub(crate) holdings: Holdings,
    pub(crate) promises: Promises,
    pub(crate) latest_failure: Latest,
}

static NOTIFICATIONS_WANTED: AtomicBool = AtomicBool::new(false);

/// From now on, what drivers report through their contexts is logged as a warning. Otherwise it
/// is logged for information only, since most of it repeats an error that we explain ourselves.
pub fn log_driver_notifications() {
    NOTIFICATIONS_WANTED.store(true, Ordering::Relaxed);
}

unsafe extern "system" fn notify(text: *const c_char, _: *const c_void, _: usize, _: *mut c_void) {
    if text.is_null() {
        return;
    }
    let wanted = NOTIFICATIONS_WANTED.load(Ordering::Relaxed);
    let level = if wanted { log::Level::Warn } else { log::Level::Info };
    // SAFETY: the specification makes the first argument a C string.
    let text = unsafe { CStr::from_ptr(text) }.to_string_lossy();
    log::log!(level, "the OpenCL driver reports: {}", text.trim_end());
}

impl Context {
    pub fn new(platform: &Platform, devices: &[&'static Device]) -> Result<Arc<Self>> {
        if let Some(stranger) = devices.iter().find(|it| !ptr::eq(it.platform(), platform)) {
            return Err(Error::argument(format_args!(
                "{} is on another platform",
                stranger.name()
            )));
        }
        let api = api()?;
        let (create, release) = (api.clCreateContext()?, api.clReleaseContext()?);
        let properties = [CL_CONTEXT_PLATFORM, platform.id() as isize, 0];
        let ids: Vec<_> = devices.iter().map(|device| device.raw()).collect();
        let names: Vec<_> = devices.iter().map(|device| device.name()).collect();
        // SAFETY: the properties end in 0, and `ids` holds that many listed devices.
        let raw = signals::preserving(|| unsafe {
            Owned::create(format_args!("clCreateContext({names:?})"), release, |status| {
                let count = ids.len() as u32;
                create(
                    properties.as_ptr(),
                    count,
                    ids.as_ptr(),
                    Some(notify),
                    ptr::null_mut(),
                    status,
                )
            })
        })?;
        let member = |&device: &&'static Device| Member {
            device,
            shares_host_memory: device.shares_host_memory(),
            has_had_queue: AtomicBool::new(false),
            pinned: PinnedPool::new(device),
            submitter: Submitter::new(device.shares_host_memory()),
        };
        let largest = devices.iter().try_fold(0, |largest, device| {
            device.info(CL_DEVICE_MAX_MEM_ALLOC_SIZE).map(|size| size.number().max(largest))
        })?;
        Ok(Arc::new(Self {
            members: devices.iter().map(member).collect(),
            raw,
            api,
            modern: platform.version()? >= (1, 2),
            largest_buffer: largest as usize,
            holdings: Holdings::default(),
            promises: Promises::default(),
            latest_failure: Latest::default(),
        }))
    }

    pub(crate) fn raw(&self) -> cl_context {
        self.raw.raw()
    }

    pub fn info(&self, parameter: u32) -> Result<Info> {
        let get = self.api.clGetContextInfo()?;
        // SAFETY: `self` keeps the context alive, and `query` passes matching room.
        query("clGetContextInfo", parameter, |room, value, size| unsafe {
            get(self.raw(), parameter, room, value, size)
        })
    }

    pub(crate) fn devices(&self) -> impl Iterator<Item = &'static Device> {
        self.members.iter().map(|member| member.device)
    }

    /// The index of `device` among the members.
    pub(crate) fn position(&self, device: &Device) -> Result<usize> {
        self.devices().position(|member| ptr::eq(member, device)).ok_or_else(|| {
            Error::argument(format_args!("{} is not in this context", device.name()))
        })
    }

    /// Fails unless `other`, the context of `what`, is this one.
    pub(crate) fn require_same(&self, other: &Self, what: &str) -> Result<()> {
        if ptr::eq(self, other) {
            return Ok(());
        }
        Err(Error::argument(format_args!("{what} belongs to another context")))
    }

    /// Adds the figures that a report of exhausted memory needs; leaves other errors alone.
    /// Drivers allocate on first use, so any command can run out.
    pub(crate) fn with_memory_figures(&self, error: Error) -> Error {
        if error.kind() != ErrorKind::OutOfMemory {
            return error;
        }
        let limits = self.devices().map(|device| {
            let largest = device.fact(CL_DEVICE_MAX_MEM_ALLOC_SIZE).number();
            let total = device.fact(CL_DEVICE_GLOBAL_MEM_SIZE).number();
            format!("{} allows {largest} bytes in one buffer and {total} in all", device.name())
        });
        let held = self.holdings.bytes();
        error.explained(format_args!(
            "buffers hold {held} bytes; {}",
            limits.collect::<Vec<_>>().join("; ")
        ))
    }
}
