//! A make-believe NVML for machines without a GPU.
//!
//! It lists the two GPUs of the stand-in CUDA driver in the opposite order, each drawing its own
//! constant power, so code that matches GPUs by index reads the wrong one.
//!
//! `NVML_STAND_IN_START_STATUS` and `NVML_STAND_IN_POWER_STATUS` make starting, or reading power
//! and energy, fail with that status. With `NVML_STAND_IN_ENERGY_FILE`, the energy counters show
//! the number in that file, and are not supported while there is no such file.
//!
//! Every export has the safety contract of the NVML function of the same name.
#![allow(non_snake_case, clippy::missing_safety_doc)]

use std::ffi::{CStr, c_char};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Instant;

type Status = u32;
const SUCCESS: Status = 0;
const UNINITIALIZED: Status = 1;
const INVALID_ARGUMENT: Status = 2;
const NOT_SUPPORTED: Status = 3;
const NOT_FOUND: Status = 6;
const INSUFFICIENT_SIZE: Status = 7;

struct Gpu {
    name: &'static CStr,
    uuid: &'static CStr,
    /// Domain, bus and device.
    pci: [u32; 3],
    milliwatts: u32,
}

static GPUS: [Gpu; 2] = [
    Gpu {
        name: c"Stand-in GPU B",
        uuid: c"GPU-b0b1b2b3-b4b5-b6b7-b8b9-babbbcbdbebf",
        pci: [0, 0x17, 0],
        milliwatts: 222_000,
    },
    Gpu {
        name: c"Stand-in GPU A",
        uuid: c"GPU-a0a1a2a3-a4a5-a6a7-a8a9-aaabacadaeaf",
        pci: [0, 0xca, 0],
        milliwatts: 111_000,
    },
];

/// Starts not yet matched by a shutdown.
static USERS: AtomicU32 = AtomicU32::new(0);
static FIRST_START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// A GPU's index, offset so that an index passed as a handle is refused.
type Handle = usize;
const FIRST_HANDLE: Handle = 0x4e56_0000;

fn requested_failure(variable: &str) -> Result<(), Status> {
    match std::env::var(variable).map(|text| text.parse()) {
        Ok(Ok(SUCCESS)) | Err(_) => Ok(()),
        Ok(Ok(status)) => Err(status),
        Ok(Err(_)) => Err(INVALID_ARGUMENT),
    }
}

fn once_started(body: impl FnOnce() -> Result<(), Status>) -> Status {
    if USERS.load(SeqCst) == 0 {
        return UNINITIALIZED;
    }
    body().err().unwrap_or(SUCCESS)
}

fn gpu(handle: Handle) -> Result<&'static Gpu, Status> {
    let index = handle.wrapping_sub(FIRST_HANDLE);
    GPUS.get(index).ok_or(INVALID_ARGUMENT)
}

fn find(matches: impl Fn(&Gpu) -> bool) -> Result<Handle, Status> {
    let index = GPUS.iter().position(matches).ok_or(NOT_FOUND)?;
    Ok(FIRST_HANDLE + index)
}

fn put<T>(out: Option<&mut T>, value: T) -> Result<(), Status> {
    *out.ok_or(INVALID_ARGUMENT)? = value;
    Ok(())
}

/// `out` must have room for `capacity` bytes.
unsafe fn put_text(out: *mut c_char, capacity: u32, text: &CStr) -> Result<(), Status> {
    let length = text.count_bytes() + 1;
    if length > capacity as usize {
        return Err(INSUFFICIENT_SIZE);
    }
    // SAFETY: the text and its NUL fit the room that the caller promised.
    unsafe { out.copy_from_nonoverlapping(text.as_ptr(), length) };
    Ok(())
}

/// Reads `domain:bus:device.function`, in hexadecimal of any width.
fn parse_pci(text: &CStr) -> Option<[u32; 3]> {
    let (address, _function) = text.to_str().ok()?.split_once('.')?;
    let parts = address.split(':').map(|part| u32::from_str_radix(part, 16));
    parts.collect::<Result<Vec<_>, _>>().ok()?.try_into().ok()
}

#[unsafe(no_mangle)]
extern "C" fn nvmlInit_v2() -> Status {
    if let Err(status) = requested_failure("NVML_STAND_IN_START_STATUS") {
        return status;
    }
    LazyLock::force(&FIRST_START);
    USERS.fetch_add(1, SeqCst);
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn nvmlShutdown() -> Status {
    match USERS.fetch_update(SeqCst, SeqCst, |users| users.checked_sub(1)) {
        Ok(_) => SUCCESS,
        Err(_) => UNINITIALIZED,
    }
}

#[unsafe(no_mangle)]
extern "C" fn nvmlDeviceGetCount_v2(count: Option<&mut u32>) -> Status {
    once_started(|| put(count, GPUS.len() as u32))
}

#[unsafe(no_mangle)]
extern "C" fn nvmlDeviceGetHandleByIndex_v2(index: u32, out: Option<&mut Handle>) -> Status {
    let handle = FIRST_HANDLE + index as usize;
    once_started(|| gpu(handle).and_then(|_| put(out, handle)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nvmlDeviceGetHandleByUUID(
    uuid: *const c_char,
    out: Option<&mut Handle>,
) -> Status {
    // SAFETY: NVML's callers pass a NUL-terminated string.
    let uuid = unsafe { CStr::from_ptr(uuid) };
    once_started(|| put(out, find(|gpu| gpu.uuid == uuid)?))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nvmlDeviceGetHandleByPciBusId_v2(
    address: *const c_char,
    out: Option<&mut Handle>,
) -> Status {
    // SAFETY: NVML's callers pass a NUL-terminated string.
    let address = unsafe { CStr::from_ptr(address) };
    once_started(|| {
        let pci = parse_pci(address).ok_or(INVALID_ARGUMENT)?;
        put(out, find(|gpu| gpu.pci == pci)?)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nvmlDeviceGetName(handle: Handle, out: *mut c_char, capacity: u32) -> Status {
    // SAFETY: NVML's callers pass room for `capacity` bytes.
    once_started(|| unsafe { put_text(out, capacity, gpu(handle)?.name) })
}

#[unsafe(no_mangle)]
extern "C" fn nvmlDeviceGetPowerUsage(handle: Handle, milliwatts: Option<&mut u32>) -> Status {
    once_started(|| {
        requested_failure("NVML_STAND_IN_POWER_STATUS")?;
        put(milliwatts, gpu(handle)?.milliwatts)
    })
}

#[unsafe(no_mangle)]
extern "C" fn nvmlDeviceGetTotalEnergyConsumption(
    handle: Handle,
    millijoules: Option<&mut u64>,
) -> Status {
    once_started(|| {
        requested_failure("NVML_STAND_IN_POWER_STATUS")?;
        if let Some(file) = std::env::var_os("NVML_STAND_IN_ENERGY_FILE") {
            let text = std::fs::read_to_string(file).map_err(|_| NOT_SUPPORTED)?;
            return put(millijoules, text.trim().parse().map_err(|_| INVALID_ARGUMENT)?);
        }
        let used = f64::from(gpu(handle)?.milliwatts) * FIRST_START.elapsed().as_secs_f64();
        put(millijoules, used as u64)
    })
}
