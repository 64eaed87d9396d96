//! What `doctor` found. This is also the JSON format, which docs/install.md describes: fields and
//! values may be added, and anything else needs a new [`FORMAT`].

use serde::{Deserialize, Serialize};

pub const FORMAT: u32 = 1;

#[derive(Serialize)]
pub struct Report {
    pub format: u32,
    pub version: &'static str,
    pub system: String,
    pub wsl2: bool,
    /// Whether some backend can use some device.
    pub works: bool,
    pub interfaces: Vec<Interface>,
    /// Those of the machine rather than of one interface.
    pub problems: Vec<Problem>,
}

/// OpenCL, CUDA, Level Zero or NVML.
#[derive(Default, Serialize)]
pub struct Interface {
    pub name: &'static str,
    pub library: Option<String>,
    pub devices: Vec<Device>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Device {
    pub name: String,
    pub kind: String,
    pub platform: Option<String>,
    pub driver_library: Option<String>,
    pub driver_version: String,
    pub languages: Vec<String>,
    pub limits: Option<Limits>,
    pub power_milliwatts: Option<u32>,
    pub checks: Vec<Check>,
    /// The TornadoVM backends that can use it.
    pub backends: Vec<Backend>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Limits {
    pub memory_bytes: u64,
    pub largest_buffer_bytes: u64,
    pub local_memory_bytes: u64,
    pub largest_group: u64,
    pub compute_units: u64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    OpenCl,
    Ptx,
    Spirv,
}

impl Backend {
    pub const ALL: [Self; 3] = [Self::OpenCl, Self::Ptx, Self::Spirv];

    pub fn name(self) -> &'static str {
        match self {
            Self::OpenCl => "OpenCL",
            Self::Ptx => "PTX",
            Self::Spirv => "SPIR-V",
        }
    }
}

/// How a small kernel in a backend's language fared.
#[derive(Clone, Serialize, Deserialize)]
pub struct Check {
    pub backend: Backend,
    pub outcome: Outcome,
    pub detail: String,
}

impl Check {
    pub fn unfinished(backend: Backend) -> Self {
        Self { backend, outcome: Outcome::Unfinished, detail: String::new() }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Passed,
    BuildFailed,
    RunFailed,
    WrongAnswer,
    /// The driver crashed or hung first.
    Unfinished,
}

impl Outcome {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Passed => "builds and gives the right answer",
            Self::BuildFailed => "does not build",
            Self::RunFailed => "does not run",
            Self::WrongAnswer => "gives a wrong answer",
            Self::Unfinished => "did not finish",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Something is broken, or hardware goes unused.
    Error,
    /// Worth knowing, such as a missing driver for hardware that is not there.
    Note,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Problem {
    /// Stable, for scripts and for the troubleshooting page.
    pub code: &'static str,
    pub severity: Severity,
    pub cause: String,
    #[serde(flatten)]
    pub fix: Fix,
}

impl Problem {
    pub fn error(code: &'static str, cause: impl Into<String>, fix: Fix) -> Self {
        Self { code, severity: Severity::Error, cause: cause.into(), fix }
    }

    pub fn note(code: &'static str, cause: impl Into<String>, fix: Fix) -> Self {
        Self { code, severity: Severity::Note, cause: cause.into(), fix }
    }

    /// Makes it a mere note if it is `harmless`.
    pub fn note_if(self, harmless: bool) -> Self {
        if harmless { Self { severity: Severity::Note, ..self } } else { self }
    }
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Fix {
    pub advice: String,
    /// For this system's shell, if a command can do it.
    pub command: Option<String>,
}

impl Fix {
    pub fn new(advice: impl Into<String>, command: impl Into<Option<String>>) -> Self {
        Self { advice: advice.into(), command: command.into() }
    }
}
