//! Launches, and Rust doubles of the PTX kernels of the Java tests and the replay.

use std::time::Duration;

use crate::devices::{MAX_BLOCK, MAX_GRID, MAX_SHARED_BYTES};
use crate::driver::{Driver, Handle, call_in_context};
use crate::modules::Function;
use crate::status::{INVALID_VALUE, LAUNCH_OUT_OF_RESOURCES, Status, require};
use crate::work::{self, Work};

const BUFFER_POINTER: usize = 1;
const BUFFER_SIZE: usize = 2;

#[derive(Clone)]
pub struct Launch {
    function: Function,
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
    arguments: Vec<u64>,
}

impl Launch {
    /// Gives how long the kernel keeps running, or `None` if it faults.
    pub fn run(&self, driver: &mut Driver) -> Option<Duration> {
        driver.modules.get(&self.function.module)?;
        let threads = u64::from(self.grid[0]) * u64::from(self.block[0]);
        let offsets = (0..threads).map(|index| 4 * index);
        match (self.function.name.as_str(), &self.arguments[..]) {
            ("saxpy", &[_, x, y, out]) => {
                for offset in offsets {
                    let x = f32::from_bits(load(driver, x + offset)?);
                    let y = f32::from_bits(load(driver, y + offset)?);
                    store(driver, out + offset, (2.0 * x + y).to_bits())?;
                }
            }
            ("advance", &[context, data]) => {
                let step = load(driver, context)? as f32;
                for offset in offsets {
                    let sum = f32::from_bits(load(driver, data + offset)?) + step;
                    store(driver, data + offset, (sum % 65_521.0).to_bits())?;
                }
            }
            ("add_context", &[context, data]) => {
                for offset in offsets {
                    let sum = load(driver, data + offset)?.wrapping_add(load(driver, context)?);
                    store(driver, data + offset, sum)?;
                }
            }
            ("bump_context", &[context, out]) => {
                let bumped = load(driver, context)?.wrapping_add(1);
                store(driver, context, bumped)?;
                store(driver, out, bumped)?;
            }
            ("describe_launch", &[_, out]) => {
                let shape = [&self.grid[..], &self.block, &[self.shared_bytes]].concat();
                for (index, value) in (0..).zip(shape) {
                    store(driver, out + 4 * index, value)?;
                }
            }
            ("store_to_address_8", _) => store(driver, 8, 1)?,
            ("spin", &[_, millis]) => return Some(Duration::from_millis(millis)),
            _ => {}
        }
        Some(Duration::ZERO)
    }
}

fn load(driver: &mut Driver, address: u64) -> Option<u32> {
    let bytes = driver.device_bytes(address, 4)?;
    Some(u32::from_le_bytes(*bytes.first_chunk()?))
}

fn store(driver: &mut Driver, address: u64, value: u32) -> Option<()> {
    let bytes = driver.device_bytes(address, 4)?;
    bytes.copy_from_slice(&value.to_le_bytes());
    Some(())
}

fn fits(sizes: [u32; 3], limits: [u32; 3]) -> bool {
    (0..3).all(|axis| (1..=limits[axis]).contains(&sizes[axis]))
}

/// Takes arguments as one buffer only: `extra` must be its pointer, its size and the end mark.
#[unsafe(no_mangle)]
unsafe extern "C" fn cuLaunchKernel(
    function: Handle,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    shared_bytes: u32,
    stream: Handle,
    separate_arguments: usize,
    extra: Option<&[usize; 5]>,
) -> Status {
    call_in_context("cuLaunchKernel", |driver, _| {
        driver.launching_threads.insert(std::thread::current().id());
        let function = driver.function(function)?.clone();
        let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
        let shape_fits = fits(grid, MAX_GRID) && fits(block, MAX_BLOCK);
        require(shape_fits && separate_arguments == 0, INVALID_VALUE)?;
        let threads = block_x * block_y * block_z;
        require(threads <= function.max_threads, INVALID_VALUE)?;
        require(function.required_threads.is_none_or(|it| block == [it, 1, 1]), INVALID_VALUE)?;
        require(shared_bytes <= MAX_SHARED_BYTES, INVALID_VALUE)?;
        let Some(&[BUFFER_POINTER, buffer, BUFFER_SIZE, size, 0]) = extra else {
            return Err(INVALID_VALUE);
        };
        // SAFETY: these two entries point to the buffer and to its size.
        let bytes = unsafe { std::slice::from_raw_parts(buffer as _, *(size as *const usize)) };
        let size_fits = bytes.len() == 8 * function.parameter_count;
        require(size_fits, LAUNCH_OUT_OF_RESOURCES)?;
        let slots = bytes.as_chunks().0.iter();
        let launch = Launch {
            function,
            grid,
            block,
            shared_bytes,
            arguments: slots.map(|slot| u64::from_le_bytes(*slot)).collect(),
        };
        work::enqueue(driver, stream, Work::Launch(launch))
    })
}
