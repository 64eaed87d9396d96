//! Works out why the loader found no platform, which it does not say itself.

use std::path::{Path, PathBuf};
use std::{env, fs};

use support::library::Library;

const SYSTEM_VENDORS: &str = "/etc/OpenCL/vendors";
const INSTALL: &str = "install your GPU's OpenCL driver, or PoCL for the CPU";

pub fn why_no_platform() -> String {
    if !cfg!(target_os = "linux") {
        return INSTALL.into();
    }
    let vendors = env::var_os("OCL_ICD_VENDORS").filter(|it| !it.is_empty());
    let extra = env::var("OCL_ICD_FILENAMES").unwrap_or_default();
    explain(&vendors.map_or(SYSTEM_VENDORS.into(), PathBuf::from), &extra)
}

/// `vendors` is a folder of `.icd` files, one such file, or a driver; `extra` lists more drivers.
fn explain(vendors: &Path, extra: &str) -> String {
    let is_icd = |path: &PathBuf| path.extension().is_some_and(|it| it == "icd");
    let mut findings = Vec::new();
    match fs::read_dir(vendors) {
        Ok(entries) => {
            let mut files: Vec<_> = entries.flatten().map(|it| it.path()).filter(is_icd).collect();
            files.sort();
            findings.extend(files.iter().map(|file| examine_icd(file)));
        }
        Err(_) if is_icd(&vendors.into()) => findings.push(examine_icd(vendors)),
        Err(_) if vendors.is_file() => {
            findings.push(examine_driver("OCL_ICD_VENDORS", &vendors.to_string_lossy()));
        }
        Err(_) => {}
    }
    let named = extra.split(':').filter(|it| !it.is_empty());
    findings.extend(named.map(|driver| examine_driver("OCL_ICD_FILENAMES", driver)));
    if findings.is_empty() {
        return format!(
            "no driver is registered, as {} holds no .icd file; {INSTALL}",
            vendors.display()
        );
    }
    findings.join("; ")
}

fn examine_icd(file: &Path) -> String {
    let name = file.display().to_string();
    match fs::read_to_string(file) {
        Err(reason) => format!("{name} cannot be read: {reason}"),
        Ok(text) => match text.lines().next().map(str::trim) {
            None | Some("") => format!("{name} names no driver"),
            Some(driver) => examine_driver(&name, driver),
        },
    }
}

fn examine_driver(origin: &str, driver: &str) -> String {
    match Library::open(driver) {
        Err(reason) => {
            format!("{origin} names a driver that does not load ({reason}), so reinstall it")
        }
        Ok(_) => {
            format!("{origin} names {driver}, which loads but offers no platform on this machine")
        }
    }
}
