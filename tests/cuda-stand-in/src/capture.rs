//! Stream capture, its rules, and graphs.

use std::collections::HashMap;
use std::thread::{self, ThreadId};

use crate::driver::{Driver, Handle, call_in_context, require_current};
use crate::status::{
    ILLEGAL_STATE, INVALID_HANDLE, INVALID_VALUE, Result, STREAM_CAPTURE_INVALIDATED,
    STREAM_CAPTURE_MERGE, STREAM_CAPTURE_UNJOINED, STREAM_CAPTURE_UNMATCHED,
    STREAM_CAPTURE_UNSUPPORTED, STREAM_CAPTURE_WRONG_THREAD, Status, put, require,
};
use crate::work::{self, Work};

const GLOBAL: u32 = 0;
const RELAXED: u32 = 2;

/// How many nodes of each stream something comes after.
pub type Progress = HashMap<Handle, usize>;

pub struct Capture {
    origin: Handle,
    thread: ThreadId,
    mode: u32,
    pub valid: bool,
    members: HashMap<Handle, Progress>,
    nodes: Vec<Node>,
}

#[derive(Clone)]
struct Node {
    stream: Handle,
    /// Counts itself.
    after: Progress,
    work: Work,
}

#[derive(Clone)]
pub struct Graph {
    context: Handle,
    work: Vec<Work>,
}

impl Capture {
    /// Orders the nodes so that each runs as late as its dependencies allow, which makes a
    /// missing dependency give wrong data.
    fn schedule(&self) -> Vec<Work> {
        let mut ordered = Vec::new();
        let mut placed = vec![false; self.nodes.len()];
        let by_origin = self.nodes.iter().filter(|node| node.stream == self.origin);
        let goals = by_origin.map(|node| &node.after);
        for goal in goals.chain([&self.members[&self.origin]]) {
            for (node, placed) in self.nodes.iter().zip(&mut placed) {
                if !*placed && goal.get(&node.stream) >= node.after.get(&node.stream) {
                    *placed = true;
                    ordered.push(node.work.clone());
                }
            }
        }
        ordered
    }
}

impl Driver {
    fn capture(&mut self, handle: Handle) -> Result<&mut Capture> {
        let capture = self.captures.get_mut(&handle).ok_or(INVALID_VALUE)?;
        require(capture.valid, STREAM_CAPTURE_INVALIDATED)?;
        Ok(capture)
    }

    pub fn invalidate<T>(&mut self, capture: Handle, status: Status) -> Result<T> {
        self.capture(capture)?.valid = false;
        Err(status)
    }

    /// Allocating and waiting break this thread's captures, and others' in global mode.
    pub fn forbid_during_strict_capture(&mut self) -> Result {
        let mut result = Ok(());
        for capture in self.captures.values_mut() {
            let own = capture.thread == thread::current().id();
            if capture.mode == GLOBAL || (own && capture.mode != RELAXED) {
                capture.valid = false;
                result = Err(STREAM_CAPTURE_UNSUPPORTED);
            }
        }
        result
    }

    pub fn progress(&mut self, capture: Handle, stream: Handle) -> Result<Progress> {
        Ok(self.capture(capture)?.members[&stream].clone())
    }

    pub fn add_to_capture(&mut self, capture: Handle, stream: Handle, work: Work) -> Result {
        let capture = self.capture(capture)?;
        let progress = capture.members.entry(stream).or_default();
        *progress.entry(stream).or_default() += 1;
        let after = progress.clone();
        let node = Node { stream, after, work };
        capture.nodes.push(node);
        Ok(())
    }

    /// Makes a stream wait for a captured event, which draws it into that capture.
    pub fn join(&mut self, capture: Handle, stream: Handle, event: &Progress) -> Result {
        if let Some(other) = self.stream(stream)?.capture.filter(|own| *own != capture) {
            return self.invalidate(other, STREAM_CAPTURE_MERGE);
        }
        let progress = self.capture(capture)?.members.entry(stream).or_default();
        for (&member, &count) in event {
            let known = progress.entry(member).or_default();
            *known = count.max(*known);
        }
        self.stream(stream)?.capture = Some(capture);
        Ok(())
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamBeginCapture_v2(stream: Handle, mode: u32) -> Status {
    call_in_context("cuStreamBeginCapture", |driver, _| {
        require(mode <= RELAXED, INVALID_VALUE)?;
        require(driver.stream(stream)?.capture.is_none(), ILLEGAL_STATE)?;
        let handle = driver.new_handle();
        let capture = Capture {
            origin: stream,
            thread: thread::current().id(),
            mode,
            valid: true,
            members: HashMap::from([(stream, Progress::new())]),
            nodes: Vec::new(),
        };
        driver.captures.insert(handle, capture);
        driver.stream(stream)?.capture = Some(handle);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamEndCapture(stream: Handle, out: Option<&mut Handle>) -> Status {
    call_in_context("cuStreamEndCapture", |driver, context| {
        let handle = driver.stream(stream)?.capture.ok_or(ILLEGAL_STATE)?;
        if driver.captures[&handle].origin != stream {
            return driver.invalidate(handle, STREAM_CAPTURE_UNMATCHED);
        }
        let capture = driver.captures.remove(&handle).ok_or(ILLEGAL_STATE)?;
        for member in capture.members.keys() {
            driver.stream(*member)?.capture = None;
        }
        let may_end = capture.mode == RELAXED || capture.thread == thread::current().id();
        require(may_end, STREAM_CAPTURE_WRONG_THREAD)?;
        require(capture.valid, STREAM_CAPTURE_INVALIDATED)?;
        let work = capture.schedule();
        require(work.len() == capture.nodes.len(), STREAM_CAPTURE_UNJOINED)?;
        driver.graphs.insert(handle, Graph { context, work });
        put(out, handle)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphInstantiate_v2(
    out: Option<&mut Handle>,
    graph: Handle,
    _failed_node: usize,
    _log: usize,
    _log_capacity: usize,
) -> Status {
    call_in_context("cuGraphInstantiate", |driver, _| {
        let graph = driver.graphs.get(&graph).ok_or(INVALID_HANDLE)?.clone();
        require_current(graph.context)?;
        let handle = driver.new_handle();
        driver.executable_graphs.insert(handle, graph);
        put(out, handle)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphLaunch(graph: Handle, stream: Handle) -> Status {
    call_in_context("cuGraphLaunch", |driver, _| {
        let graph = driver.executable_graphs.get(&graph).ok_or(INVALID_HANDLE)?;
        require_current(graph.context)?;
        let mut nodes = graph.work.clone().into_iter();
        if let Some(capture) = driver.stream(stream)?.capture {
            return driver.invalidate(capture, STREAM_CAPTURE_UNSUPPORTED);
        }
        nodes.try_for_each(|node| work::enqueue(driver, stream, node))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphDestroy(graph: Handle) -> Status {
    call_in_context("cuGraphDestroy", |driver, _| {
        let removed = driver.graphs.remove(&graph);
        require(removed.is_some(), INVALID_HANDLE)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphExecDestroy(graph: Handle) -> Status {
    call_in_context("cuGraphExecDestroy", |driver, _| {
        let removed = driver.executable_graphs.remove(&graph);
        require(removed.is_some(), INVALID_HANDLE)
    })
}
