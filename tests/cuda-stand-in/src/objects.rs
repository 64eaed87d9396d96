//! The objects that the driver keeps, as plain data.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::thread::ThreadId;
use std::time::Instant;

use crate::status::Status;

/// Names any object. No number is used twice, so a stale handle is always noticed.
pub type Handle = usize;

pub struct Context {
    pub device: i32,
    /// The kernel fault that makes every later call fail.
    pub fault: Option<Status>,
}

pub struct Allocation {
    pub context: Handle,
    pub bytes: Vec<u8>,
}

pub struct PinnedRange {
    /// Tells it from an earlier or later pinning of the same addresses.
    pub pinning: Handle,
    pub context: Handle,
    pub length: usize,
    /// The memory, if the driver allocated it; `None` for a caller's registered memory.
    pub storage: Option<Vec<u8>>,
    /// The numbers of its pages that the caller has freed or replaced. A real device would go on
    /// using the old ones, so copies read garbage there and write nothing.
    pub old_pages: BTreeSet<usize>,
}

pub struct Module {
    pub context: Handle,
    pub functions: HashMap<String, Handle>,
}

pub struct Linker {
    pub target: Option<usize>,
    /// Empty until PTX has been added.
    pub cubin: Vec<u8>,
}

#[derive(Clone)]
pub struct Function {
    pub module: Handle,
    /// That of its double, which a line `// stand-in: NAME` in its body may give in place of its own.
    pub name: String,
    /// Every parameter is taken to be 8 bytes wide.
    pub parameter_count: usize,
    /// The bytes of each parameter, as it is declared.
    pub parameter_sizes: Vec<usize>,
    pub max_threads: u32,
    /// Only one-dimensional blocks can be required.
    pub required_threads: Option<u32>,
    /// Those of the shared arrays in its body. Only PTX is read for them.
    pub shared_bytes: u32,
}

#[derive(Default)]
pub struct Stream {
    pub context: Handle,
    pub queue: VecDeque<Work>,
    pub finished: u64,
    pub capture: Option<Handle>,
}

#[derive(Clone)]
pub enum Recording {
    Queued(Position),
    Captured(Handle, Progress),
}

pub struct Event {
    pub context: Handle,
    pub timed: bool,
    pub recording: Option<Recording>,
    pub time: Option<Instant>,
}

/// The place in a stream after its first `count` pieces of work.
#[derive(Clone, Copy)]
pub struct Position {
    pub stream: Handle,
    pub count: u64,
}

#[derive(Clone)]
pub enum Work {
    Transfer(Transfer),
    Launch(Launch),
    /// Writes that many bytes on the device: those at an address, or else the same one throughout.
    Write {
        to: u64,
        length: usize,
        from: Source,
    },
    /// Notes the time in an event.
    Stamp(Handle),
    WaitFor(Position),
    /// A kernel that has started and keeps its stream busy until then.
    BusyUntil(Instant),
}

#[derive(Clone, Copy)]
pub enum Source {
    Address(u64),
    Byte(u8),
}

/// A copy between the host and the device, in either direction.
#[derive(Clone)]
pub struct Transfer {
    pub to_device: bool,
    pub device: u64,
    pub host: usize,
    pub length: usize,
    /// The pinning that the host side had when the copy was queued or captured. On a GPU, a graph
    /// faults once that has ended, even if the memory has been pinned again.
    pub pinning: Option<Handle>,
}

#[derive(Clone)]
pub struct Launch {
    pub function: Function,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
    pub arguments: Vec<u64>,
}

/// A point in a capture, given as the number of nodes that each stream has recorded before it.
pub type Progress = HashMap<Handle, usize>;

pub struct Capture {
    pub origin: Handle,
    pub thread: ThreadId,
    pub mode: u32,
    pub valid: bool,
    pub members: HashMap<Handle, Progress>,
    pub nodes: Vec<Node>,
}

#[derive(Clone)]
pub struct Node {
    pub stream: Handle,
    /// The nodes that this one depends on, and the node itself.
    pub after: Progress,
    pub work: Work,
}

#[derive(Clone)]
pub struct Graph {
    pub context: Handle,
    pub work: Vec<Work>,
}
