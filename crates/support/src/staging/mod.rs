//! Large copies in chunks, through slabs of pinned memory: threads fill or empty one slab while
//! the device moves another. The caller's memory is never pinned while we wait for the device.

mod pipeline;
mod pool;

pub use pipeline::{Link, download, upload};
pub use pool::{Budget, Lease, Pool, Slab};

/// From this size on, staging beats the driver's own copy of pageable memory.
pub const WORTHWHILE_SIZE: usize = 4 << 20;
