//! Owners of OpenCL objects. Children keep their parents alive, dropping releases, and every
//! size is checked before the driver sees it. Nothing here knows Java.

mod api;
mod argument;
mod buffer;
mod contents;
mod context;
mod device;
mod event;
pub mod icd;
mod kernel;
mod launch;
mod owned;
mod pinned;
mod platform;
mod program;
mod queue;
mod region;
mod source;
pub mod status;
mod transfer;
mod work;

pub use api::Info;
pub use argument::Argument;
pub use buffer::Buffer;
pub use context::{Context, log_driver_notifications};
pub use device::Device;
pub use event::Event;
pub use kernel::Kernel;
pub use platform::Platform;
pub use program::Program;
pub use queue::{Order, Queue};
pub use transfer::Transfer;
pub use work::Work;

/// Opens the OpenCL loader, unless it is open, and starts no driver.
pub fn open_loader() -> support::Result<()> {
    api::api().map(drop)
}
