//! What can be learned from the block that TornadoVM uploads before a launch and passes as its
//! first argument. It holds the global size that a `GridScheduler` asked for, or zeros.

use std::sync::Arc;

use support::{Error, Result};

use crate::Region;
use crate::memory::Allocation;

impl Region {
    /// Says that TornadoVM is uploading `bytes` here, in case they are such a block.
    pub fn note_launch_context(&self, bytes: &[u8]) {
        if let (&[x, y, z], []) = bytes.as_chunks()
            && self.allocation.size == bytes.len()
        {
            *self.allocation.global_size.lock() = Some([x, y, z].map(i64::from_le_bytes));
        }
    }
}

/// Fails if work-items would be lost, as they are when TornadoVM divides a global size by a local
/// size that is not its divisor and drops the remainder.
/// `buffers` are the kernel's buffer arguments with their indices, in order.
pub(crate) fn check_grid(
    buffers: &[(u32, Arc<Allocation>)],
    group_size: [u32; 3],
    groups: [u32; 3],
) -> Result<()> {
    let [(0, block), others @ ..] = buffers else {
        return Ok(());
    };
    let Some(global_size) = *block.global_size.lock() else {
        return Ok(());
    };
    // The block is passed again for a `KernelContext` parameter. Other kernels loop over their
    // range, so any number of work-items but none covers it.
    let one_item_each = others.iter().any(|(_, it)| Arc::ptr_eq(it, block));
    for axis in 0..3 {
        let (global, local) = (global_size[axis], i64::from(group_size[axis]));
        let launched = local.saturating_mul(groups[axis].into());
        let rounded_down = launched < global && global - launched < local;
        if rounded_down && (one_item_each || launched == 0) {
            let fitting = (1..=local).rev().find(|size| global % size == 0).unwrap_or(1);
            return Err(Error::argument(format_args!(
                "local size {local} does not divide global size {global} in dimension {axis}; {fitting} would"
            )));
        }
    }
    Ok(())
}
