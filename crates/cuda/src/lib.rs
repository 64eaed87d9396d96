//! Owners of the CUDA driver's objects. Nothing here knows Java.
//!
//! Children keep their context alive, and every call makes its own object's context current, so
//! any thread may use or drop anything. docs/ptx.md explains the shortcuts.

mod api;
mod context;
mod context_block;
mod device;
mod event;
mod graph;
mod loader;
mod memory;
mod module;
mod nvtx;
mod pinned;
mod ptx;
mod slab;
mod stream;

pub use context::Context;
pub use device::{Device, driver_version};
pub use graph::{ExecutableGraph, Graph};
pub use loader::start;
pub use memory::{allocate, free, offset_address};
pub use module::{Kernel, Module};
pub use pinned::{allocate_pinned, copy_on_host, free_pinned, register, unregister};
pub use stream::{Completion, Shape, Span, Stream, Ticket, Transfer};
