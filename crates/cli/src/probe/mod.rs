//! The side of `doctor` that touches drivers. It runs in a child process, which may crash or hang,
//! so it sends each finding as soon as it has it.

mod cuda;
mod kernel;
pub mod levelzero;
mod locate;
mod nvml;
mod opencl;
mod spirv;

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::thread;

use serde::{Deserialize, Serialize};
use support::library::{self, Library};

use crate::doctor::report::{Backend, Device, Outcome};

/// Sets our lines apart from whatever a driver prints.
pub const MARKER: &str = "tornado-native-probe:";

#[derive(Serialize, Deserialize)]
pub enum Task {
    /// `driver` is opened first, because the loader keeps quiet about why a driver fails.
    OpenCl {
        driver: Option<String>,
        run_kernels: bool,
    },
    Cuda,
    LevelZero,
    Nvml,
    /// Opens a library as a JVM would that has already loaded the system's C++ library.
    OpenAfterSystemCxx(String),
}

#[derive(Serialize, Deserialize)]
pub enum Finding {
    Tried(Attempt),
    /// The driver named in [`Task::OpenCl`] or [`Task::OpenAfterSystemCxx`].
    TriedDriver(Attempt),
    Failed {
        message: String,
        status: Option<i32>,
    },
    Platform(String),
    Device(Device),
    /// `device` counts the devices sent before.
    Checked {
        device: usize,
        backend: Backend,
        outcome: Outcome,
        detail: String,
    },
    CxxLibrary(PathBuf),
    Done,
}

/// One try at opening a library.
#[derive(Clone, Serialize, Deserialize)]
pub struct Attempt {
    pub name: String,
    /// The file that was loaded, or the system loader's reason.
    pub result: Result<String, String>,
}

impl Attempt {
    fn new(name: &str, result: Result<(), String>) -> Self {
        Self { name: name.into(), result: result.map(|()| locate::file_of(name)) }
    }
}

pub fn run(task: &str) -> anyhow::Result<()> {
    let task = serde_json::from_str(task)?;
    thread::spawn(end_with_parent);
    let finished = match task {
        Task::OpenCl { driver, run_kernels } => match driver {
            Some(driver) if !open_driver(&driver) => Ok(()),
            _ => opencl::probe(run_kernels),
        },
        Task::Cuda => cuda::probe(),
        Task::LevelZero => levelzero::probe(),
        Task::Nvml => nvml::probe(),
        Task::OpenAfterSystemCxx(driver) => {
            if Library::open(locate::CXX_LIBRARY).is_ok() {
                open_driver(&driver);
            }
            Ok(())
        }
    };
    if let Err(error) = finished {
        send_failure(&error);
    }
    if let Some(file) = locate::loaded_cxx_library() {
        send(&Finding::CxxLibrary(file.into()));
    }
    send(&Finding::Done);
    Ok(())
}

/// The parent holds our standard input open, so a hung probe never outlives it.
fn end_with_parent() {
    let _ = io::stdin().read(&mut [0]);
    #[cfg(unix)]
    // SAFETY: it takes any status. Unlike `exit`, it runs none of the hung driver's code.
    unsafe {
        libc::_exit(1)
    }
    #[cfg(not(unix))]
    std::process::exit(1)
}

fn send(finding: &Finding) {
    if let Ok(json) = serde_json::to_string(finding) {
        // Without a parent there is nobody to tell.
        let _ = io::stdout().write_all(format!("{MARKER}{json}\n").as_bytes());
    }
}

fn send_failure(error: &support::Error) {
    send(&Finding::Failed { message: error.to_string(), status: error.status() });
}

fn open_driver(name: &str) -> bool {
    let attempt = Attempt::new(name, Library::open(name).map(drop));
    let opened = attempt.result.is_ok();
    send(&Finding::TriedDriver(attempt));
    opened
}

/// Runs `start`, and reports the libraries that it tried.
fn starting<T>(start: impl FnOnce() -> T) -> T {
    let earlier = library::attempts().len();
    let started = start();
    for (name, result) in library::attempts().into_iter().skip(earlier) {
        send(&Finding::Tried(Attempt::new(&name.to_string_lossy(), result)));
    }
    started
}

/// Runs every check that `devices` list, a thread for each device, since a context takes a while
/// to create. The devices must have been sent, in this order.
fn check_all<D: Sync>(
    devices: &[(D, Device)],
    check: impl Fn(&D, Backend) -> Result<Vec<u8>, kernel::Failure> + Sync,
) {
    let check_one = |index, (device, description): &(D, Device)| {
        for backend in description.checks.iter().map(|it| it.backend) {
            let (outcome, detail) = kernel::judge(check(device, backend));
            send(&Finding::Checked { device: index, backend, outcome, detail });
        }
    };
    thread::scope(|scope| {
        for (index, device) in devices.iter().enumerate() {
            // Compilers recurse deeply.
            let thread = thread::Builder::new().stack_size(64 << 20);
            if thread.spawn_scoped(scope, move || check_one(index, device)).is_err() {
                check_one(index, device);
            }
        }
    });
}
