//! `install` and `uninstall`: switch a TornadoVM SDK to our libraries and back.
//!
//! A file only ever changes by a rename, and in an order in which the SDK works after each one.
//! Nothing is replaced before [`backup`] can bring it back.

mod backup;
mod files;
mod flag;
mod install;
mod layout;
mod uninstall;

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

pub use install::run as install;
use layout::Sdk;
pub use uninstall::run as uninstall;

#[derive(clap::Args)]
pub struct Options {
    /// The SDK's folder [default: $TORNADOVM_HOME, or else $TORNADO_SDK]
    #[arg(long, value_name = "DIR")]
    sdk: Option<PathBuf>,
}

impl Options {
    fn open(self) -> Result<Sdk> {
        let variable = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let folder = self.sdk.or(variable("TORNADOVM_HOME")).or(variable("TORNADO_SDK"));
        Sdk::open(&folder.context("name the SDK with --sdk DIR, TORNADOVM_HOME or TORNADO_SDK")?)
    }
}
