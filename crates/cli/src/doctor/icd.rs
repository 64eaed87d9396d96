//! The OpenCL drivers that are registered with the loader on Linux, and those that could be.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::packages::Package;
use super::report::{Fix, Problem};
use super::system::{System, Vendor, files_in};
use crate::shell::{quoted, unset};

const SYSTEM_VENDORS: &str = "/etc/OpenCL/vendors";
pub const VENDORS_VARIABLE: &str = "OCL_ICD_VENDORS";
const FILES_VARIABLE: &str = "OCL_ICD_FILENAMES";

/// A driver's file below a library folder, its usual `.icd` file, and its package.
const KNOWN_DRIVERS: [(&str, &str, Option<Package>); 6] = [
    ("libnvidia-opencl.so.1", "nvidia.icd", Some(Package::Driver(Vendor::Nvidia))),
    ("intel-opencl/libigdrcl.so", "intel.icd", Some(Package::Driver(Vendor::Intel))),
    ("libintelocl.so", "intel64.icd", None),
    ("libamdocl64.so", "amdocl64.icd", None),
    ("libRusticlOpenCL.so.1", "rusticl.icd", None),
    ("libpocl.so.2", "pocl.icd", Some(Package::Pocl)),
];

enum Origin {
    File(PathBuf),
    Variable(&'static str),
}

pub struct Registration {
    origin: Origin,
    /// The library that it names, or why it names none.
    pub driver: Result<String, String>,
}

impl Registration {
    fn in_file(file: PathBuf) -> Self {
        let driver = match fs::read_to_string(&file) {
            Err(reason) => Err(format!("cannot be read: {reason}")),
            Ok(text) => match text.lines().next().map(str::trim) {
                None | Some("") => Err("names no driver".into()),
                Some(driver) => Ok(driver.into()),
            },
        };
        Self { origin: Origin::File(file), driver }
    }

    fn in_variable(variable: &'static str, driver: &str) -> Self {
        Self { origin: Origin::Variable(variable), driver: Ok(driver.into()) }
    }

    pub fn origin(&self) -> String {
        match &self.origin {
            Origin::File(file) => file.display().to_string(),
            Origin::Variable(variable) => (*variable).into(),
        }
    }

    fn is_for(&self, library: &str) -> bool {
        self.driver.as_ref().is_ok_and(|driver| stem(driver) == stem(library))
    }

    pub fn disable(&self, advice: &str) -> Fix {
        Fix::new(
            advice,
            match &self.origin {
                Origin::File(file) => {
                    format!("sudo mv {} {}", quoted(file), quoted(&file.with_extension("disabled")))
                }
                Origin::Variable(variable) => unset(variable),
            },
        )
    }

    pub fn repair(&self, system: &System) -> Fix {
        let packaged =
            matches!(&self.origin, Origin::File(it) if it.starts_with(system.path("/etc")));
        let known = KNOWN_DRIVERS.iter().find(|(library, ..)| self.is_for(library));
        match known.and_then(|(.., package)| *package).filter(|_| packaged) {
            Some(package) => {
                Fix { advice: "reinstall the driver".into(), ..system.family.reinstall(package) }
            }
            None => self.disable("reinstall or update the driver, or else disable it"),
        }
    }
}

/// `libpocl` for `/usr/lib/libpocl.so.2.10`.
fn stem(library: &str) -> Option<&str> {
    library.rsplit('/').next()?.split('.').next()
}

/// The value of `OCL_ICD_VENDORS`: a folder of `.icd` files, one such file, or a driver.
pub fn chosen_vendors() -> Option<PathBuf> {
    env::var_os(VENDORS_VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from)
}

pub fn vendors_folder(system: &System) -> PathBuf {
    chosen_vendors().unwrap_or_else(|| system.path(SYSTEM_VENDORS))
}

fn is_icd(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "icd")
}

fn in_folder(folder: &Path) -> Vec<Registration> {
    files_in(folder).into_iter().filter(|it| is_icd(it)).map(Registration::in_file).collect()
}

pub fn registered(system: &System) -> Vec<Registration> {
    if !cfg!(target_os = "linux") {
        return Vec::new();
    }
    let vendors = vendors_folder(system);
    let mut found = if is_icd(&vendors) {
        // A bare name stands for a file in the system's folder.
        let file = Some(system.path(SYSTEM_VENDORS).join(&vendors)).filter(|it| it.exists());
        vec![Registration::in_file(file.unwrap_or(vendors))]
    } else if vendors.is_file() {
        vec![Registration::in_variable(VENDORS_VARIABLE, &vendors.to_string_lossy())]
    } else {
        in_folder(&vendors)
    };
    let extra = env::var(FILES_VARIABLE).unwrap_or_default();
    let extra = extra.split(':').filter(|driver| !driver.is_empty());
    found.extend(extra.map(|driver| Registration::in_variable(FILES_VARIABLE, driver)));
    found
}

/// Vendors' drivers that are installed, but that the loader is not told of.
pub fn unregistered(system: &System, registered: &[Registration]) -> Vec<Problem> {
    let folder = system.path(SYSTEM_VENDORS);
    let system_wide = in_folder(&folder);
    let problem = |&(library, icd, _): &(&str, &str, _)| {
        if registered.iter().any(|it| it.is_for(library)) {
            return None;
        }
        if let Some(hidden) = system_wide.iter().find(|it| it.is_for(library)) {
            let cause = format!("{VENDORS_VARIABLE} hides {}", hidden.origin());
            let fix = Fix::new("to use that driver, unset the variable", unset(VENDORS_VARIABLE));
            return Some(
                Problem::error("driver-hidden", cause, fix).note_if(!registered.is_empty()),
            );
        }
        let file = system.find_library(library)?;
        let target = chosen_vendors().filter(|it| it.is_dir()).unwrap_or_else(|| folder.clone());
        let command = format!(
            "sudo mkdir -p {} && echo {} | sudo tee {}",
            quoted(&target),
            quoted(&file),
            quoted(&target.join(icd))
        );
        let cause = format!("{} is installed, but no .icd file names it", file.display());
        Some(Problem::error("driver-not-registered", cause, Fix::new("register it", command)))
    };
    KNOWN_DRIVERS.iter().filter_map(problem).collect()
}
