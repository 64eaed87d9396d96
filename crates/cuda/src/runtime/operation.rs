//! One of the caller's operations on a stream: any number of commands, between two tickets.
//!
//! It runs inside [`Stream::attempt`], which deals with a failure.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use observe::Work;
use order::{Effects, Issue, LastUser, Outputs};
use support::{Error, Result, settings};

use super::command::Command;
use super::graph::ExecutableGraph;
use super::memory::Allocation;
use super::stream::Stream;
use super::ticket::{Place, Ticket, Tickets};
use crate::driver::{Fence, nvtx};

/// The fences that an operation needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fences {
    None,
    After,
    Timed,
}

impl Fences {
    pub fn new(timed: bool) -> Self {
        if timed || !settings::get().fast_path { Self::Timed } else { Self::None }
    }
}

/// Its commands are submitted through it, so that they are captured if the stream is capturing.
pub(crate) struct Operation<'a> {
    pub stream: &'a Arc<Stream>,
    /// What it writes on the device.
    outputs: &'a Outputs,
    pub is_captured: bool,
    fences: Fences,
}

impl Stream {
    /// An operation that does nothing, for the sake of its tickets.
    pub fn marker(self: &Arc<Self>, timed: bool) -> Result<Tickets> {
        self.operate(&Outputs::default(), Fences::new(timed), |it| it.run(None, || Ok(())))
    }

    pub fn launch_graph(self: &Arc<Self>, graph: Result<Arc<ExecutableGraph>>) -> Result<()> {
        let outputs = graph.as_ref().map(|graph| graph.outputs.clone()).unwrap_or_default();
        self.operate(&outputs, Fences::None, |it| {
            let graph = graph?;
            if !Arc::ptr_eq(&graph.context, &self.context) {
                return Err(Error::argument("the graph and the stream are of different contexts"));
            }
            it.using(graph.buffers(), || {
                let launch = || {
                    let _steady = graph.prepare()?;
                    let work = Work::Graph { name: &*graph.kernel_names };
                    it.observe(work, || it.submit(Command::Graph(graph.clone()), Issue::Now))
                };
                if check::is_on() { it.checking_graph(&graph, launch) } else { launch() }
            })
        })
    }

    /// Gives `steps` an operation that writes `outputs` and needs at least these `fences`.
    #[inline]
    pub(crate) fn operate<T>(
        self: &Arc<Self>,
        outputs: &Outputs,
        fences: Fences,
        steps: impl FnOnce(&Operation<'_>) -> Result<T>,
    ) -> Result<T> {
        let is_captured = self.capturer.is_capturing();
        let fences = match fences {
            _ if is_captured => Fences::After,
            Fences::None if self.is_awaited.load(Relaxed) => Fences::After,
            asked_for => asked_for,
        };
        self.attempt(outputs, || {
            let operation = Operation { stream: self, outputs, is_captured, fences };
            // The operation's tickets must cover what others have put on the stream before it.
            if self.order.is_lent() && !is_captured {
                operation.place(Command::Nothing, Outputs::default(), Issue::Now)?;
            }
            steps(&operation)
        })
    }
}

impl Operation<'_> {
    /// Runs `steps` as the last user of `buffers`. Their poison is known only then, since the work
    /// that another stream has promised may yet fail.
    #[inline]
    pub fn using<'a, T>(
        &self,
        buffers: impl Iterator<Item = &'a Allocation> + Clone,
        steps: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let (users, queue) = (buffers.map(|it| &it.last_user), self.stream.order.reference());
        LastUser::claim(users.clone(), queue);
        steps().inspect(|_| LastUser::claim(users, queue))
    }

    /// Runs `body`, which submits the commands for `work`, between the operation's fences.
    pub fn run(
        &self,
        work: Option<Work<&str>>,
        body: impl FnOnce() -> Result<()>,
    ) -> Result<Tickets> {
        let before = (self.fences == Fences::Timed).then(|| self.fenced_ticket()).transpose()?;
        work.map_or(Ok(()), |work| self.observe(work, body))?;
        let after = if self.fences == Fences::None { self.ticket() } else { self.fenced_ticket()? };
        Ok(Tickets { before: before.unwrap_or_else(|| after.clone()), after })
    }

    pub fn is_timed(&self) -> bool {
        self.fences == Fences::Timed
    }

    pub fn submit(&self, command: Command, issue: Issue) -> Result<()> {
        self.place(command, self.outputs.clone(), issue).map(drop)
    }

    /// Submits `command`, and gives its place in the stream or in its capture if it has a fence.
    fn place(&self, command: Command, outputs: Outputs, issue: Issue) -> Result<Option<Place>> {
        let Stream { order, capturer, timeline, .. } = &**self.stream;
        if self.is_captured {
            return Ok(capturer.record(command)?.map(|(it, index)| Place::Captured(it, index)));
        }
        let command = Arc::new(command);
        // A fence would wait for the command to be issued anyway. And a profiler must see each
        // call on the thread whose range it belongs to.
        let is_urgent = self.fences != Fences::None || timeline.is_some() || nvtx::is_attached();
        let (host_bytes, kernel) = (command.host_bytes(), command.kernel_name().cloned());
        let effects = Effects { outputs, host_bytes, kernel, kept: Some(command.clone()) };
        let issue = if is_urgent { Issue::Now } else { issue };
        let shows_on_host = command.shows_on_host();
        let (number, fence) = order.submit(command, effects, issue)?;
        if shows_on_host {
            order.bar_promises(number);
        }
        Ok(fence.map(|fence| self.queued(number, Some(fence))))
    }

    fn queued(&self, number: u64, fence: Option<Fence>) -> Place {
        Place::Queued { stream: Arc::downgrade(self.stream), number, fence }
    }

    /// The ticket after all work so far.
    pub fn ticket(&self) -> Arc<Ticket> {
        Arc::new(Ticket(self.queued(self.stream.order.submitted(), None)))
    }

    fn fenced_ticket(&self) -> Result<Arc<Ticket>> {
        let record = Command::Record { is_timed: self.is_timed() };
        let place = self.place(record, Outputs::default(), Issue::Now)?;
        Ok(Arc::new(Ticket(place.ok_or_else(|| Error::internal("an event was not recorded"))?)))
    }

    /// Runs `body`, and tells the counters and the trace. Captured work does not run, so it is left out.
    #[inline]
    fn observe(&self, work: Work<&str>, body: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.is_captured {
            return body();
        }
        // These fences bypass `submit`, so that one which the driver refuses costs only the time.
        let record = || self.stream.order.with_lane(|lane, _| lane.stream()?.record(true));
        let start = self.stream.timeline.as_ref().map(|it| (it, observe::now(), record()));
        body()?;
        work.count();
        let Some((timeline, issued, start)) = start else { return Ok(()) };
        timeline.add(work, issued, start.and_then(|start| Ok((start, record()?))));
        self.place(Command::Nothing, Outputs::default(), Issue::Now).map(drop)
    }
}
