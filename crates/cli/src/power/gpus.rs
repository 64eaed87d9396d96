//! Finds the GPUs of NVML and Level Zero, and reads their meters.

use std::env;
use std::time::{Duration, Instant};

use levelzero::{Driver, PowerDomain};
use support::{Error, Result};

use super::tally::{Reading, Tally, Usage};
use crate::probe::levelzero::GPU_ONLY;

enum Meter {
    /// With the moment from which its readings are timed.
    Nvml(nvml::Gpu, Instant),
    Sysman(PowerDomain),
}

impl Meter {
    fn read(&self) -> Result<Reading> {
        match self {
            Self::Nvml(gpu, epoch) => {
                let microjoules = gpu.millijoules().ok().map(|it| it.saturating_mul(1000));
                let at = epoch.elapsed();
                let watts = match gpu.milliwatts() {
                    Err(error) if microjoules.is_none() => return Err(error),
                    milliwatts => milliwatts.ok().map(|it| f64::from(it) / 1000.0),
                };
                Ok(Reading { at, microjoules, watts })
            }
            Self::Sysman(domain) => domain.energy().map(|counter| Reading {
                at: Duration::from_micros(counter.timestamp),
                microjoules: Some(counter.energy),
                watts: None,
            }),
        }
    }
}

pub struct Gpu {
    pub interface: &'static str,
    /// In the interface's own order.
    pub index: usize,
    pub name: String,
    /// The latest failure to read it.
    pub error: Option<Error>,
    meters: Vec<(Meter, Tally)>,
}

impl Gpu {
    /// Keeps those meters that can be read.
    fn new(interface: &'static str, index: usize, name: Result<String>, meters: Meters) -> Self {
        let name = name.unwrap_or_else(|_| "unnamed GPU".into());
        let mut gpu = Self { interface, index, name, error: None, meters: Vec::new() };
        for meter in meters.map_err(|error| gpu.error = Some(error)).unwrap_or_default() {
            match meter.read() {
                Ok(_) => gpu.meters.push((meter, Tally::default())),
                Err(error) => gpu.error = Some(error),
            }
        }
        if gpu.meters.is_empty() {
            gpu.error.get_or_insert(Error::unavailable("the driver offers no power domain"));
        }
        gpu
    }

    pub fn sample(&mut self) {
        for (meter, tally) in &mut self.meters {
            match meter.read() {
                Ok(reading) => tally.add(reading),
                Err(error) => {
                    tally.miss();
                    self.error = Some(error);
                }
            }
        }
    }

    pub fn watts(&self) -> Option<f64> {
        self.widest()?.watts()
    }

    pub fn usage(&self, seconds: f64) -> Option<Usage> {
        self.widest()?.usage(seconds)
    }

    /// Sysman's domains nest, as a card, its package and its tiles do, so their sum would count
    /// the same energy twice. The one that draws the most holds the others.
    fn widest(&self) -> Option<&Tally> {
        let tallies = self.meters.iter().map(|(_, tally)| tally);
        let drawing = tallies.filter_map(|tally| Some((tally, tally.watts()?)));
        drawing.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(tally, _)| tally)
    }
}

type Meters = Result<Vec<Meter>>;

/// Fails unless some GPU can be read. Must be called before any thread starts.
pub fn find() -> anyhow::Result<Vec<Gpu>> {
    anyhow::ensure!(!cfg!(target_os = "macos"), "macOS has neither NVML nor Level Zero");
    // SAFETY: `main` comes here before it starts a thread or loads a driver.
    unsafe { env::set_var("ZES_ENABLE_SYSMAN", "1") };

    let (mut gpus, mut reasons) = (Vec::new(), String::new());
    for (interface, found) in [(NVML, of_nvml()), (LEVEL_ZERO, of_level_zero())] {
        match found {
            Ok(found) if found.is_empty() => reasons += &format!("\n  {interface} lists no GPU"),
            Ok(found) => gpus.extend(found),
            Err(error) => reasons += &format!("\n  {error}"),
        }
    }
    if gpus.iter().any(|gpu| !gpu.meters.is_empty()) {
        return Ok(gpus);
    }
    for gpu in &gpus {
        reasons.extend(gpu.error.iter().map(|error| format!("\n  {}: {error}", gpu.name)));
    }
    anyhow::bail!("no GPU reports its power{reasons}\n`tornado-native doctor` checks the drivers")
}

const NVML: &str = "NVML";
const LEVEL_ZERO: &str = "Level Zero";

fn of_nvml() -> Result<Vec<Gpu>> {
    let describe = |(index, gpu): (usize, Result<nvml::Gpu>)| {
        let name = gpu.as_ref().map_err(Clone::clone).and_then(nvml::Gpu::name);
        Gpu::new(NVML, index, name, gpu.map(|gpu| vec![Meter::Nvml(gpu, Instant::now())]))
    };
    Ok(nvml::Gpu::each()?.enumerate().map(describe).collect())
}

fn of_level_zero() -> Result<Vec<Gpu>> {
    levelzero::init(GPU_ONLY)?;
    let mut gpus = Vec::new();
    for driver in Driver::all()? {
        for device in driver.devices()? {
            let name = device.properties().map(|it| levelzero::text(&it.name));
            let meters =
                device.power_domains().map(|it| it.into_iter().map(Meter::Sysman).collect());
            gpus.push(Gpu::new(LEVEL_ZERO, gpus.len(), name, meters));
        }
    }
    Ok(gpus)
}
