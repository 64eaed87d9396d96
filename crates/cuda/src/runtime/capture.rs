//! Stream capture: commands are recorded for a graph instead of being run.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Weak};

use order::Queue;
use parking_lot::Mutex;
use support::{Error, Result};

use super::command::Command;
use super::context::Context;
use super::graph::{Graph, Resources};
use super::holds::Holds;
use super::lane::Lane;
use super::memory::Allocation;
use super::pinned::PinnedRange;
use crate::driver::{DriverStream, Fence};

/// A capture in progress. The streams that take part own it.
#[derive(Default)]
pub(crate) struct Capture {
    /// The stream that began it comes first.
    streams: Mutex<Vec<Weak<Capturer>>>,
    /// Callers do not release the events of a capture, so those end with it.
    fences: Mutex<Vec<Fence>>,
    /// Until the capture ends these count as being copied, so nobody pins them anew.
    pinned: Mutex<Vec<Arc<PinnedRange>>>,
    resources: Mutex<Resources>,
}

impl Capture {
    /// Keeps what a recorded command names. Gives its fence's index, if it has one.
    fn add(&self, mut command: Command, fence: Option<Fence>) -> Option<usize> {
        let resources = &mut *self.resources.lock();
        if let Some((copy, pinned)) = command.take_host_copy() {
            resources.host_copies.push(copy);
            self.pinned.lock().extend(pinned);
        }
        let mut name =
            |it: &Arc<Allocation>| drop(resources.allocations.insert(it.address(), it.clone()));
        match &command {
            Command::Upload(region, _) | Command::Download(region, _) => name(&region.allocation),
            Command::Copy { from, to } => {
                [from, to].into_iter().for_each(|it| name(&it.allocation))
            }
            Command::Launch { kernel, arguments, buffers, .. } => {
                buffers.iter().for_each(name);
                for (index, slot) in arguments.slots.as_chunks().0.iter().enumerate() {
                    if let Some(buffer) =
                        buffers.iter().find(|it| it.holds(u64::from_le_bytes(*slot)))
                    {
                        let uses = resources.uses.entry(buffer.address()).or_default();
                        uses.insert((kernel.function.name.clone(), index));
                    }
                }
            }
            _ => {}
        }
        resources.kernel_names.extend(command.kernel_name().cloned());
        if !matches!(command, Command::Follow(_)) {
            resources.shows_on_host |= command.shows_on_host();
            resources.commands.push(Box::new(command));
        }
        let mut fences = self.fences.lock();
        fences.push(fence?);
        Some(fences.len() - 1)
    }

    pub fn fence(&self, index: usize) -> Option<Fence> {
        self.fences.lock().get(index).cloned()
    }
}

/// One stream's part in captures.
pub(crate) struct Capturer {
    queue: Arc<Queue<Lane>>,
    context: Arc<Context>,
    /// Spares a stream that is not capturing the lock.
    is_capturing: AtomicBool,
    current: Mutex<Option<(Arc<Capture>, Arc<DriverStream>)>>,
}

impl Capturer {
    pub fn new(queue: Arc<Queue<Lane>>, context: Arc<Context>) -> Arc<Self> {
        Arc::new(Self { queue, context, is_capturing: false.into(), current: Mutex::default() })
    }

    #[inline]
    pub fn is_capturing(&self) -> bool {
        self.is_capturing.load(Acquire)
    }

    fn current(&self) -> Option<(Arc<Capture>, Arc<DriverStream>)> {
        self.current.lock().clone()
    }

    /// Recorded work does not run, so it gets no sequence number. Gives the capture and the index
    /// of the command's fence there, if it has one.
    pub fn record(&self, command: Command) -> Result<Option<(Weak<Capture>, usize)>> {
        let (capture, stream) =
            self.current().ok_or_else(|| Error::argument("the capture has ended"))?;
        let fence = command.issue(&stream)?;
        Ok(capture.add(command, fence).map(|index| (Arc::downgrade(&capture), index)))
    }

    /// The stream must be idle.
    pub fn begin(self: &Arc<Self>) -> Result<()> {
        self.enter(&Arc::default(), DriverStream::begin_capture)
    }

    /// Takes part in `capture` from `call` on, unless it is in one. The stream must be idle.
    pub fn enter(
        self: &Arc<Self>,
        capture: &Arc<Capture>,
        call: impl FnOnce(&DriverStream) -> Result<()>,
    ) -> Result<()> {
        self.queue.with_lane(|lane, _| {
            let stream = lane.stream()?;
            let mut was_capturing = stream.is_capturing.write();
            call(stream)?;
            if !std::mem::replace(&mut *was_capturing, true) {
                capture.streams.lock().push(Arc::downgrade(self));
                *self.current.lock() = Some((capture.clone(), stream.clone()));
                self.is_capturing.store(true, Release);
            }
            Ok(())
        })
    }

    /// Every stream leaves the capture, even if the driver refuses. The inner error is that
    /// refusal, or the failure of one of the streams.
    pub fn end(&self) -> Result<Result<Graph>> {
        let is_origin = |(it, _): &(Arc<Capture>, _)| {
            it.streams.lock().first().is_some_and(|it| it.as_ptr() == self)
        };
        let (capture, stream) = self
            .current()
            .filter(is_origin)
            .ok_or_else(|| Error::argument("this stream began no capture"))?;
        let raw = stream.end_capture();

        let joined: Vec<_> =
            capture.streams.lock().iter().skip(1).filter_map(Weak::upgrade).collect();
        let members = || joined.iter().map(Arc::as_ref).chain([self]);
        for member in members() {
            let left = member.current.lock().take();
            left.inspect(|(_, stream)| *stream.is_capturing.write() = false);
            member.is_capturing.store(false, Release);
        }
        let mut resources = std::mem::take(&mut *capture.resources.lock());
        resources.may_have_unseen_work = members().any(|member| member.queue.is_lent());
        let pinned = std::mem::take(&mut *capture.pinned.lock());
        let holds = Holds::new(
            &self.context.driver,
            &resources.host_copies,
            pinned,
            resources.may_have_unseen_work,
        );
        let graph =
            raw.map(|raw| Graph::new(raw, self.context.clone(), resources.into(), holds.into()));
        Ok(members().try_for_each(|member| member.queue.health().check()).and(graph))
    }

    /// Discards a capture that this stream is in, as when a plan failed in the middle of one.
    pub fn abandon(&self) {
        let Some((capture, _)) = self.current() else { return };
        // The origin cannot be upgraded while it is being dropped, and then it is `self`.
        let origin = capture.streams.lock().first().and_then(Weak::upgrade);
        if let Err(error) = origin.as_deref().unwrap_or(self).end().and_then(|graph| graph) {
            log::debug!("discarding a capture: {error}");
        }
    }
}

impl Drop for Capturer {
    fn drop(&mut self) {
        self.abandon();
    }
}
