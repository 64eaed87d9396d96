//! Saves the upload that precedes every launch.
//!
//! TornadoVM rewrites one 24-byte block with the global size before each launch, and passes it as
//! argument 0. Once a block has been passed so to a kernel that can only read it, its uploads are
//! merely noted, and such kernels get a constant copy of the noted contents instead. Any other use
//! brings the real block up to date, and ends this for that block.

use std::collections::HashMap;
use std::sync::Arc;

use cudarc::driver::sys::{CUstream_flags, CUstream_st};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use support::Result;

use crate::api::{Raw, call, log_failed_release};
use crate::memory::Allocation;
use crate::{Context, Ticket, pinned};

pub(crate) const BLOCK_SIZE: usize = 24;
/// A cache line each, so that adding a copy never touches a line that a kernel is reading.
const COPY_SPACING: usize = 128;
const MOST_COPIES: usize = 16_384;

pub(crate) type Contents = [u8; BLOCK_SIZE];

#[derive(Default)]
enum State {
    #[default]
    Unwritten,
    Tracked {
        contents: Contents,
        /// The last real upload, and whether `contents` have changed since.
        upload: Arc<Ticket>,
        outdated: bool,
        /// Size alone proves nothing: a `FloatArray(2)` has 24 bytes too.
        was_argument_zero: bool,
    },
    Ordinary,
}

#[derive(Default)]
pub(crate) struct ContextBlock(Mutex<State>);

impl ContextBlock {
    /// Takes `new` as the block's contents without an upload, if that is safe.
    pub fn note(&self, new: Contents) -> bool {
        let State::Tracked { contents, outdated, was_argument_zero: true, .. } =
            &mut *self.0.lock()
        else {
            return false;
        };
        *outdated |= *contents != new;
        *contents = new;
        true
    }

    /// Records a real upload of the whole block.
    pub fn uploaded(&self, contents: Contents, upload: Arc<Ticket>) {
        let mut state = self.0.lock();
        let was_argument_zero = match *state {
            State::Unwritten => false,
            State::Tracked { was_argument_zero, .. } => was_argument_zero,
            State::Ordinary => return,
        };
        *state = State::Tracked { contents, upload, outdated: false, was_argument_zero };
    }

    /// The contents for a launch that has this block as argument 0 and cannot write it.
    pub fn contents_for_launch(&self) -> Option<Contents> {
        let State::Tracked { contents, was_argument_zero, .. } = &mut *self.0.lock() else {
            return None;
        };
        *was_argument_zero = true;
        Some(*contents)
    }
}

impl Allocation {
    /// Must precede every use of the real memory, other than an upload of a whole block.
    pub fn bring_up_to_date(&self) -> Result<()> {
        let Some(block) = &self.block else { return Ok(()) };
        // Held across the wait, once in a block's life, so that no thread uses it before then.
        let mut state = block.0.lock();
        if let State::Tracked { contents, upload, outdated: true, .. } = &*state {
            upload.wait()?;
            self.context.write_block(self.address, contents)?;
        }
        *state = State::Ordinary;
        Ok(())
    }
}

/// A context's constant copies of blocks, one for each distinct contents. It is dropped with the
/// context current.
#[derive(Default)]
pub(crate) struct ConstantBlocks {
    copies: Mutex<Copies>,
    memory: OnceCell<u64>,
    stream: OnceCell<Raw<CUstream_st>>,
}

#[derive(Default)]
struct Copies {
    addresses: HashMap<Contents, u64>,
    slots_taken: usize,
}

impl Context {
    /// The address of a constant copy of `contents`, unless there is no room for one.
    pub(crate) fn constant_block(&self, contents: &Contents) -> Result<Option<u64>> {
        let constants = &self.constants;
        let mut copies = constants.copies.lock();
        if let Some(&address) = copies.addresses.get(contents) {
            return Ok(Some(address));
        }
        let slot = copies.slots_taken;
        if slot == MOST_COPIES {
            return Ok(None);
        }
        copies.slots_taken += 1;
        drop(copies);

        let Ok(memory) = constants.memory.get_or_try_init(|| self.run(allocate_copies)) else {
            return Ok(None);
        };
        let address = memory + (slot * COPY_SPACING) as u64;
        self.write_block(address, contents)?;
        constants.copies.lock().addresses.insert(*contents, address);
        Ok(Some(address))
    }

    /// Writes a block at once, on a stream of its own, so that all later work sees it.
    fn write_block(&self, address: u64, contents: &Contents) -> Result<()> {
        pinned::reclaim(contents.as_ptr(), BLOCK_SIZE);
        let flags = CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: the output is valid.
        let create = |out| unsafe { call!(cuStreamCreateWithPriority(out, flags, 0)) };
        self.run(|| {
            let stream = self.constants.stream.get_or_try_init(|| Raw::from_driver(create))?.get();
            // SAFETY: `address` is a live block, and `contents` outlast the wait for the copy.
            unsafe {
                call!(cuMemcpyHtoDAsync_v2(address, contents.as_ptr(), BLOCK_SIZE, stream))?;
                self.wait_for(stream)
            }
        })
    }
}

fn allocate_copies() -> Result<u64> {
    let mut address = 0;
    // SAFETY: the output is valid.
    unsafe { call!(cuMemAlloc_v2(&mut address, MOST_COPIES * COPY_SPACING))? };
    Ok(address)
}

impl Drop for ConstantBlocks {
    fn drop(&mut self) {
        if let Some(stream) = self.stream.get() {
            // SAFETY: we own the stream.
            log_failed_release(unsafe { call!(cuStreamDestroy_v2(stream.get())) });
        }
        if let Some(&memory) = self.memory.get() {
            // SAFETY: we own the memory, and the context has no stream left to read it.
            log_failed_release(unsafe { call!(cuMemFree_v2(memory)) });
        }
    }
}
