//! Stream capture, and launching the graphs that come of it.

use std::sync::{Arc, Weak};

use cudarc::driver::sys::CUstreamCaptureMode;
use observe::Work;
use parking_lot::Mutex;
use support::submitter::Backlogged;
use support::{Error, Result};

use super::{Stream, Ticket};
use crate::api::{Raw, call};
use crate::event::Event;
use crate::graph::Resources;
use crate::{ExecutableGraph, Graph};

/// In the stricter modes, an allocation or a wait breaks the capture: in global mode, which
/// TornadoVM asks for, even another thread's. They guard against work that a capture would miss,
/// and all of ours goes to a named stream.
const MODE: CUstreamCaptureMode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;

/// A capture in progress. The streams that take part own it.
pub(super) struct Capture {
    origin: Weak<Stream>,
    joined: Mutex<Vec<Weak<Stream>>>,
    /// TornadoVM never releases its fork and join events, so they end with the capture.
    events: Mutex<Vec<Arc<Event>>>,
    pub resources: Mutex<Resources>,
}

impl Capture {
    pub fn ticket(self: &Arc<Self>, stream: &Stream) -> Result<Ticket> {
        let event = Arc::new(stream.record(false)?);
        let ticket = Ticket::captured(self, &event);
        self.events.lock().push(event);
        Ok(ticket)
    }
}

impl Stream {
    pub(super) fn is_capturing(&self) -> bool {
        self.capture.read().is_some()
    }

    /// Waits for earlier work first: Java waits for its events during the capture, when the
    /// driver would no longer let us wait for the stream.
    pub fn begin_capture(self: &Arc<Self>) -> Result<()> {
        self.finish()?;
        let mut capture = self.capture.write();
        // SAFETY: `self` keeps the stream alive.
        let begin = || unsafe { call!(cuStreamBeginCapture_v2(self.raw.get(), MODE as u32)) };
        self.context.run(begin)?;
        *capture = Some(Arc::new(Capture {
            origin: Arc::downgrade(self),
            joined: Mutex::default(),
            events: Mutex::default(),
            resources: Mutex::default(),
        }));
        Ok(())
    }

    /// Waits for a captured event, which draws this stream into the capture.
    pub(super) fn join(self: &Arc<Self>, capture: &Arc<Capture>, event: &Event) -> Result<()> {
        self.finish()?;
        let mut own = self.capture.write();
        self.wait_for_event(event)?;
        if own.is_none() {
            *own = Some(capture.clone());
            capture.joined.lock().push(Arc::downgrade(self));
        }
        Ok(())
    }

    /// The stream leaves the capture even if this fails.
    pub fn end_capture(&self) -> Result<Graph> {
        let capture = self.capture.read().clone();
        let capture = capture.filter(|capture| std::ptr::eq(capture.origin.as_ptr(), self));
        let capture = capture.ok_or_else(|| Error::argument("this stream began no capture"))?;
        // SAFETY: the output is valid, and `self` keeps the stream alive.
        let end = |out| unsafe { call!(cuStreamEndCapture(self.raw.get(), out)) };
        let raw = self.context.run(|| Raw::from_driver(end));

        let joined: Vec<_> = capture.joined.lock().iter().filter_map(Weak::upgrade).collect();
        let members = || joined.iter().map(Arc::as_ref).chain([self]);
        members().for_each(|member| *member.capture.write() = None);
        let resources = std::mem::take(&mut *capture.resources.lock());
        let graph = raw.map(|raw| Graph::new(raw, self.context.clone(), resources));
        self.attempt(|| members().try_for_each(|member| member.failure.check()).and(graph))
    }

    /// Discards a capture that this stream is in, as when a plan failed in the middle of one.
    pub(super) fn abandon_capture(&self) {
        let origin = self.capture.read().as_ref().map(|capture| capture.origin.clone());
        let Some(origin) = origin else { return };
        // The origin cannot be upgraded while it is being dropped, and then it is `self`.
        let ended = origin.upgrade().as_deref().unwrap_or(self).end_capture();
        if let Err(error) = ended {
            log::debug!("discarding a capture: {error}");
        }
    }

    pub fn launch_graph(&self, graph: Result<Arc<ExecutableGraph>>) -> Result<()> {
        let launched = self.attempt(|| {
            let graph = graph.as_ref().map_err(Clone::clone)?;
            if !Arc::ptr_eq(&graph.context, &self.context) {
                return Err(Error::argument("the graph and the stream are of different contexts"));
            }
            self.drain_backlog();
            self.failure.check()?;
            self.observe(Work::Graph { name: &graph.kernel_names }, self.is_capturing(), || {
                // SAFETY: `self` keeps the stream alive, and `attempt` made its context current.
                unsafe { graph.launch(self.raw.get())? };
                self.progress.count();
                self.progress.add_kernel(&graph.kernel_names);
                Ok(())
            })
        });
        if let (Err(error), Ok(graph)) = (&launched, &graph) {
            for allocation in graph.resources.allocations.values() {
                allocation.taint.mark(0..allocation.size, error, Some(&self.culprit));
            }
        }
        launched
    }
}
