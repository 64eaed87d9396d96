//! The machine, as its files describe it. Off Linux those files are absent, and nothing is found.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use super::child::{self, Transcript};
use super::packages::Family;
use super::report::{Fix, Problem};
use crate::probe::Task;

pub const WSL_LIBRARIES: &str = support::wsl_libraries!();

const LIBRARY_FOLDERS: [&str; 11] = [
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib/aarch64-linux-gnu",
    "/usr/lib64",
    "/usr/lib",
    "/usr/local/lib",
    "/usr/local/nvidia/lib64",
    "/opt/rocm/lib",
    "/opt/rocm/opencl/lib",
    "/opt/amdgpu-pro/lib/x86_64-linux-gnu",
    "/opt/intel/oneapi/compiler/latest/lib",
    WSL_LIBRARIES,
];

#[derive(Clone, Copy, PartialEq)]
pub enum Vendor {
    Nvidia,
    Amd,
    Intel,
}

pub struct System {
    root: PathBuf,
    time_limit: Duration,
    pub name: String,
    pub family: Family,
    pub wsl2: bool,
    pub gpus: Vec<Vendor>,
}

impl System {
    /// Reads the machine whose `/` is `root`.
    pub fn read(root: PathBuf, time_limit: Duration) -> Self {
        let text = |file| fs::read_to_string(root.join(file)).unwrap_or_default();
        let release = text("etc/os-release");
        let field = |key| {
            let value = release.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
            value.map(|it| it.trim_matches(['"', '\'']))
        };
        let ids = [field("ID"), field("ID_LIKE")].map(Option::unwrap_or_default).join(" ");
        let kernel = text("proc/sys/kernel/osrelease");
        let mut system = Self {
            name: format!(
                "{}, {}",
                field("PRETTY_NAME").unwrap_or(env::consts::OS),
                env::consts::ARCH
            ),
            family: Family::of(&ids),
            // WSL1 spells it with a capital, and has no GPU.
            wsl2: kernel.contains("microsoft") || kernel.contains("WSL2"),
            gpus: Vec::new(),
            root,
            time_limit,
        };
        system.gpus = system.gpu_vendors();
        system
    }

    pub fn probe(&self, task: &Task, vendors: Option<&Path>) -> Transcript {
        child::run(task, vendors, self.time_limit)
    }

    pub fn path(&self, absolute: &str) -> PathBuf {
        self.root.join(absolute.trim_start_matches('/'))
    }

    /// Looks in the usual places, whether or not the system's loader does.
    pub fn find_library(&self, name: &str) -> Option<PathBuf> {
        let search_path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let chosen = env::split_paths(&search_path).filter(|folder| folder.is_absolute());
        let folders = LIBRARY_FOLDERS.iter().map(|folder| self.path(folder)).chain(chosen);
        folders.map(|folder| folder.join(name)).find(|file| file.is_file())
    }

    fn gpu_vendors(&self) -> Vec<Vendor> {
        let vendor_of = |device: PathBuf| {
            let text = |file| fs::read_to_string(device.join(file)).unwrap_or_default();
            match text("vendor").trim() {
                _ if !text("class").starts_with("0x03") => None,
                "0x10de" => Some(Vendor::Nvidia),
                "0x1002" => Some(Vendor::Amd),
                "0x8086" => Some(Vendor::Intel),
                _ => None,
            }
        };
        let on_bus = files_in(&self.path("/sys/bus/pci/devices")).into_iter().filter_map(vendor_of);
        // Containers and WSL2 may hide the bus.
        let signs = ["/dev/nvidiactl", support::wsl_libraries!("/libcuda.so.1")];
        let nvidia = signs.iter().any(|sign| self.path(sign).exists()).then_some(Vendor::Nvidia);
        nvidia.into_iter().chain(on_bus).collect()
    }

    pub fn problems(&self) -> Vec<Problem> {
        let named = |file: &PathBuf, prefixes: &[&str]| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            prefixes.iter().any(|prefix| name.starts_with(prefix)) && !file.is_dir()
        };
        let files = [files_in(&self.path("/dev")), files_in(&self.path("/dev/dri"))].concat();
        let nodes = files.iter().filter(|it| named(it, &["nvidia", "kfd", "dxg", "renderD"]));
        let mut problems: Vec<_> = nodes.filter_map(|node| denied(node)).collect();
        if self.wsl2 && !self.path("/dev/dxg").exists() {
            let advice = "install the GPU's driver on Windows, never a Linux driver inside WSL2; \
                          then run this on Windows";
            let fix = Fix::new(advice, "wsl --update; wsl --shutdown".to_owned());
            let cause = "this is WSL2, and without /dev/dxg it reaches no GPU";
            problems.push(Problem::error("wsl2-no-gpu", cause, fix));
        }
        problems
    }
}

/// Sorted; empty if there is no such folder.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.sort();
    files
}

#[cfg(unix)]
fn denied(node: &Path) -> Option<Problem> {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::MetadataExt;

    use crate::shell::quoted;

    let metadata = fs::metadata(node).ok()?;
    let name = std::ffi::CString::new(node.as_os_str().as_bytes()).ok()?;
    // SAFETY: the name is a C string. Opening the node instead would start the GPU.
    if unsafe { libc::access(name.as_ptr(), libc::R_OK | libc::W_OK) } == 0 {
        return None;
    }
    let (mode, group) = (metadata.mode() & 0o777, metadata.gid());
    let fix = if mode & 0o060 == 0o060 && group != 0 {
        let advice = "join its group and log in again; a container needs --group-add instead";
        Fix::new(advice, format!("sudo usermod -aG {group} \"$USER\""))
    } else {
        let command = format!("sudo setfacl -m \"u:$USER:rw\" {}", quoted(node));
        Fix::new("grant yourself access until the next boot; a udev rule makes it last", command)
    };
    let node = node.display();
    let cause = format!("you may not read and write {node} (mode {mode:o}, group {group})");
    Some(Problem::error("device-permission", cause, fix))
}

#[cfg(not(unix))]
fn denied(_: &Path) -> Option<Problem> {
    None
}
