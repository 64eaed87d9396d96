//! The driver's objects, each with an owner, and its calls, each checked. No shortcuts.

mod api;
mod context;
mod device;
mod fence;
mod loader;
mod memory;
mod module;
pub mod nvtx;
mod stream;

pub(crate) use api::{Raw, has_status, is_kernel_fault, log_failed_release};
pub use context::{DriverContext, wait_for_every_context};
pub use device::{Device, driver_version};
pub use fence::Fence;
pub use loader::start;
pub(crate) use loader::{api, call};
pub use memory::{DeviceMemory, Slab, host_alloc, pinning_id};
pub use module::{DriverModule, JitOptions, link};
pub use stream::DriverStream;
