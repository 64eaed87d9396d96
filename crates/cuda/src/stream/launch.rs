//! Kernel launches: their checks, and what to say when the driver refuses one.

use std::sync::Arc;

use cudarc::driver::sys::{CUdevice_attribute, CUfunction_attribute};
use observe::Work;
use support::{Error, Result};

use super::command::{Command, Outputs};
use super::{Marks, Operation, Span, Stream};
use crate::memory::Pointee;
use crate::ptx::Usage;
use crate::{Kernel, nvtx};

/// Every argument takes this many bytes, little-endian.
const SLOT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
}

impl Shape {
    pub fn new(grid: [i32; 3], block: [i32; 3], shared_bytes: i64) -> Result<Self> {
        match u32::try_from(shared_bytes) {
            Ok(shared_bytes) if grid.iter().chain(&block).all(|size| *size >= 0) => {
                let [grid, block] = [grid, block].map(|sizes| sizes.map(i32::unsigned_abs));
                Ok(Self { grid, block, shared_bytes })
            }
            _ => Err(Error::argument(format_args!(
                "cannot launch grid {grid:?}, block {block:?} with {shared_bytes} shared bytes"
            ))),
        }
    }

    #[inline]
    fn work(self, name: &str) -> Work<&str> {
        let local = self.block.map(u64::from);
        let global = std::array::from_fn(|axis| u64::from(self.grid[axis]) * local[axis]);
        Work::Kernel { name, global, local: Some(local) }
    }

    fn is_empty(&self) -> bool {
        self.grid.contains(&0) || self.block.contains(&0)
    }
}

impl Stream {
    /// Takes its inputs as results, because a launch that fails for a bad one must stick too.
    pub fn launch(
        self: &Arc<Self>,
        kernel: Result<Kernel>,
        shape: Result<Shape>,
        arguments: Result<Vec<u8>>,
        timed: bool,
    ) -> Result<Span> {
        let _range = nvtx::Range::new(c"PTX kernel");
        let slots = arguments.as_deref().unwrap_or_default().as_chunks::<SLOT>().0;
        let pointees = Pointee::of_each(slots.iter().map(|slot| u64::from_le_bytes(*slot)));
        let launched = self.attempt(|| {
            let (kernel, shape) = (kernel.as_ref().map_err(Clone::clone)?, shape?);
            let mut launch = Launch { kernel, shape, arguments: arguments?, pointees: &pointees };
            if shape.is_empty() {
                return self.mark(Marks::new(timed));
            }
            launch.check(self)?;
            launch.resolve_context_blocks(self.is_capturing())?;
            self.operate(shape.work(&kernel.function.name), Marks::new(timed), |operation| {
                launch.queue(operation)
            })
        });
        launched.inspect_err(|error| {
            for (taint, size) in outputs(kernel.as_ref().ok(), &pointees) {
                taint.mark(0..size, error, Some(&self.culprit));
            }
        })
    }
}

fn outputs(kernel: Option<&Kernel>, pointees: &[Pointee]) -> Outputs {
    let may_write = |slot| kernel.is_none_or(|kernel| kernel.function.usage(slot) == Usage::Any);
    let written = pointees.iter().enumerate().filter(|(slot, _)| may_write(*slot));
    written.filter_map(|(_, it)| it.live()).map(|it| (it.taint.clone(), it.size)).collect()
}

struct Launch<'a> {
    kernel: &'a Kernel,
    shape: Shape,
    arguments: Vec<u8>,
    pointees: &'a [Pointee],
}

impl Launch<'_> {
    fn check(&self, stream: &Stream) -> Result<()> {
        let function = &self.kernel.function;
        let refuse = |reason: &str| {
            Err(Error::argument(format_args!("cannot launch {:?}: {reason}", function.name)))
        };
        if !Arc::ptr_eq(&self.kernel.module.context, &stream.context) {
            return refuse("its module and the stream are of different contexts");
        }
        let (given, needed) = (self.arguments.len(), function.parameters.len() * SLOT);
        if given < needed {
            return refuse(&format!("it takes {needed} bytes of arguments, but got {given}"));
        }
        for (slot, pointee) in self.pointees.iter().enumerate() {
            match pointee {
                _ if function.usage(slot) == Usage::Unused => {}
                Pointee::Released => return refuse(&format!("argument {slot} has been released")),
                Pointee::Live(buffer) if !Arc::ptr_eq(&buffer.context, &stream.context) => {
                    return refuse(&format!("argument {slot} is another context's buffer"));
                }
                Pointee::Live(buffer) => buffer.taint.check_for_launch()?,
                Pointee::Nothing => {}
            }
        }
        Ok(())
    }

    /// Makes sure that the kernel sees the latest upload to every context block that it is given.
    fn resolve_context_blocks(&mut self, capturing: bool) -> Result<()> {
        // A graph must see later uploads too, so it needs the real block.
        let replaced = !capturing && self.use_constant_block()?;
        let first = self.pointees.first().and_then(Pointee::live).filter(|_| replaced);
        let buffers = self.pointees.iter().filter_map(Pointee::live);
        buffers
            .filter(|buffer| first.is_none_or(|first| !Arc::ptr_eq(first, buffer)))
            .try_for_each(|buffer| buffer.bring_up_to_date())
    }

    /// Points the kernel at a constant copy of argument 0, if it cannot tell the difference.
    fn use_constant_block(&mut self) -> Result<bool> {
        let Some(Pointee::Live(buffer)) = self.pointees.first() else { return Ok(false) };
        let Some(block) = &buffer.block else { return Ok(false) };
        let is_block =
            |slot: usize| self.pointees[slot].live().is_some_and(|it| Arc::ptr_eq(it, buffer));
        let slots = self.arguments.as_chunks_mut::<SLOT>().0;

        let aliases = (0..slots.len()).filter(|slot| is_block(*slot));
        let usage = aliases.map(|slot| self.kernel.function.usage(slot)).max();
        if usage == Some(Usage::Any) {
            return Ok(false);
        }
        let Some(contents) = block.contents_for_launch() else { return Ok(false) };
        if usage == Some(Usage::Unused) {
            return Ok(true);
        }
        let Some(copy) = buffer.context.constant_block(&contents)? else { return Ok(false) };
        for (_, slot) in slots.iter_mut().enumerate().filter(|(slot, _)| is_block(*slot)) {
            *slot = (u64::from_le_bytes(*slot) - buffer.address + copy).to_le_bytes();
        }
        Ok(true)
    }

    fn queue(self, operation: &Operation<'_>) -> Result<()> {
        let Self { kernel, shape, arguments, pointees } = self;
        let (function, argument_bytes) = (&kernel.function, arguments.len());
        let outputs = outputs(Some(kernel), pointees);
        let command = Command::Launch { function: function.clone(), shape, arguments, outputs };
        // A refusal must reach Java from the launch itself, so only a repeat may wait its turn.
        if function.was_accepted(shape, argument_bytes) {
            // SAFETY: a launch borrows no host memory.
            unsafe { operation.issue_soon(command)? };
        } else {
            // SAFETY: as above.
            unsafe { operation.issue(&command) }.map_err(|error| explain(error, kernel, shape))?;
            function.note_accepted(shape, argument_bytes);
        }
        match &operation.capture {
            None => operation.stream.progress.add_kernel(&function.name),
            Some(capture) => {
                let mut resources = capture.resources.lock();
                resources.add_kernel(kernel);
                pointees
                    .iter()
                    .filter_map(Pointee::live)
                    .for_each(|it| resources.add_allocation(it));
            }
        }
        Ok(())
    }
}

fn explain(error: Error, kernel: &Kernel, shape: Shape) -> Error {
    match exceeded_limit(kernel, shape) {
        Some(limit) => error.explained(limit),
        None => error,
    }
}

fn exceeded_limit(kernel: &Kernel, Shape { grid, block, shared_bytes }: Shape) -> Option<String> {
    use CUdevice_attribute::*;
    use CUfunction_attribute::*;

    if let Some(required) = kernel.required_block().filter(|required| *required != block) {
        return Some(format!("this kernel requires the block {required:?}"));
    }
    let device = kernel.module.context.device;
    let sizes = [
        (grid[0], "blocks in X", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
        (grid[1], "blocks in Y", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
        (grid[2], "blocks in Z", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z),
        (block[0], "threads in X", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
        (block[1], "threads in Y", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
        (block[2], "threads in Z", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z),
        (shared_bytes, "shared bytes", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
    ];
    for (size, unit, attribute) in sizes {
        let limit = device.property(attribute)?;
        if size > limit {
            return Some(format!("{size} {unit} exceed the device's limit of {limit}"));
        }
    }
    let threads: u64 = block.into_iter().map(u64::from).product();
    let limit = kernel.property(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?;
    (threads > limit.into())
        .then(|| format!("{threads} threads in a block exceed this kernel's limit of {limit}"))
}
