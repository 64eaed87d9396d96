//! What TornadoVM holds to the end however its plans are closed, and the summary leaves out.

use observe::Counter;
use opencl::{Buffer, Program, Queue};

use crate::handles::{BUFFERS, CONTEXTS, KERNELS, PROGRAMS, QUEUES};

pub fn counts() -> Vec<(Counter, usize)> {
    let shared_regions = BUFFERS.sizes(Buffer::is_given_to_every_kernel);
    vec![
        (Counter::Contexts, CONTEXTS.count(|_| true)),
        (Counter::Queues, QUEUES.count(Queue::is_devices_first)),
        (Counter::Programs, PROGRAMS.count(Program::is_spirv)),
        (Counter::Kernels, KERNELS.count(|kernel| kernel.program().is_spirv())),
        (Counter::DeviceBuffers, shared_regions.len()),
        (Counter::DeviceBytes, shared_regions.iter().sum()),
    ]
}
