//! Captured graphs, and what they need in order to run again.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys::{CUgraph_st, CUgraphExec_st};
use order::Outputs;
use parking_lot::Mutex;
use support::{Error, Result};

use super::context::Context;
use super::holds::{Holds, HostCopy};
use super::memory::Allocation;
use super::pinned::RANGES;
use crate::driver::{DriverStream, Raw, call};

/// A captured command.
pub(crate) trait Recorded: Send + Sync {
    fn record_again(&self, stream: &DriverStream) -> Result<()>;
}

/// What captured work refers to. A graph keeps it alive, but cannot stop the caller from freeing
/// its own memory.
#[derive(Default)]
pub(crate) struct Resources {
    pub commands: Vec<Box<dyn Recorded>>,
    pub host_copies: Vec<HostCopy>,
    pub allocations: BTreeMap<u64, Arc<Allocation>>,
    pub kernel_names: BTreeSet<Arc<str>>,
    /// For each allocation's address, the kernels that are given it, and as which argument.
    pub uses: BTreeMap<u64, BTreeSet<(Arc<str>, usize)>>,
    /// Whether any of the commands does.
    pub shows_on_host: bool,
    /// Whether a library may have added work to the capture, which the commands lack.
    pub may_have_unseen_work: bool,
}

impl Resources {
    /// Gives `held` or, if those are outdated, new holds. They stay current while the guard lives.
    fn current_holds(
        &self,
        context: &Context,
        mut held: Arc<Holds>,
    ) -> Result<(Arc<Holds>, impl Sized + use<>)> {
        loop {
            let steady = RANGES.keep_steady();
            if held.are_current() {
                return Ok((held, steady));
            }
            drop(steady);
            if self.may_have_unseen_work {
                return Err(Error::argument(
                    "this CUDA graph has library tasks, and cannot run again because another plan \
                     has registered an array that it copies; give each plan arrays of its own, or \
                     do without withCUDAGraph()",
                ));
            }
            held = Holds::anew(&context.driver, &self.host_copies)?.into();
        }
    }
}

// The driver does not guard graphs against concurrent use, hence the locks.
pub struct Graph {
    raw: Mutex<Raw<CUgraph_st>>,
    context: Arc<Context>,
    resources: Arc<Resources>,
    holds: Arc<Holds>,
}

/// The driver's executable graph.
struct Instance {
    raw: Raw<CUgraphExec_st>,
    context: Arc<Context>,
    holds: Arc<Holds>,
}

pub struct ExecutableGraph {
    instance: Mutex<Instance>,
    pub(crate) context: Arc<Context>,
    resources: Arc<Resources>,
    pub(crate) outputs: Outputs,
    /// Its kernels, as one item for a list of those in flight.
    pub(crate) kernel_names: Arc<str>,
}

impl Graph {
    pub(crate) fn new(
        raw: Raw<CUgraph_st>,
        context: Arc<Context>,
        resources: Arc<Resources>,
        holds: Arc<Holds>,
    ) -> Self {
        Self { raw: Mutex::new(raw), context, resources, holds }
    }

    pub fn instantiate(&self) -> Result<ExecutableGraph> {
        let (holds, _steady) = self.resources.current_holds(&self.context, self.holds.clone())?;
        let instance = match Arc::ptr_eq(&holds, &self.holds) {
            true => self.instance()?,
            false => Self::record_again(&self.context, &self.resources, holds)?.instance()?,
        };
        let names: Vec<_> = self.resources.kernel_names.iter().cloned().collect();
        Ok(ExecutableGraph {
            instance: Mutex::new(instance),
            context: self.context.clone(),
            resources: self.resources.clone(),
            outputs: Outputs::of(self.resources.allocations.values().map(|it| it.as_output())),
            kernel_names: format!("a graph of [{}]", names.join(", ")).into(),
        })
    }

    fn instance(&self) -> Result<Instance> {
        let (graph, context) = (self.raw.lock(), self.context.clone());
        // SAFETY: the output is valid, the graph is alive, and the two reports are optional.
        let instantiate = |out| unsafe {
            call!(cuGraphInstantiate_v2(out, graph.get(), ptr::null_mut(), ptr::null_mut(), 0))
        };
        Ok(Instance {
            raw: context.driver.run(|| Raw::from_driver(instantiate))?,
            context,
            holds: self.holds.clone(),
        })
    }

    /// Captures the same commands with the pinnings that their host memory has now. They go to one
    /// stream in their first order, which keeps every dependency that there was between streams.
    fn record_again(
        context: &Arc<Context>,
        resources: &Arc<Resources>,
        holds: Arc<Holds>,
    ) -> Result<Self> {
        log::debug!("capturing a graph again, since its host memory has been pinned anew");
        let stream = DriverStream::new(&context.driver)?;
        stream.begin_capture()?;
        let recorded = resources.commands.iter().try_for_each(|it| it.record_again(&stream));
        let graph = stream
            .end_capture()
            .map(|raw| Self::new(raw, context.clone(), resources.clone(), holds));
        recorded.and(graph)
    }
}

impl ExecutableGraph {
    pub(crate) fn buffers(&self) -> impl Iterator<Item = &Allocation> + Clone {
        self.resources.allocations.values().map(Arc::as_ref)
    }

    pub(crate) fn uses_of(&self, buffer: &Allocation) -> impl Iterator<Item = &(Arc<str>, usize)> {
        self.resources.uses.get(&buffer.address()).into_iter().flatten()
    }

    pub(crate) fn shows_on_host(&self) -> bool {
        self.resources.shows_on_host
    }

    /// Must precede each launch, and the guard that it gives must live until that is issued.
    pub(crate) fn prepare(&self) -> Result<impl Sized + use<>> {
        let held = self.instance.lock().holds.clone();
        let (holds, steady) = self.resources.current_holds(&self.context, held)?;
        let mut instance = self.instance.lock();
        if !instance.holds.are_current() {
            // The old one's launches were waited for when its memory was unpinned.
            *instance = Graph::record_again(&self.context, &self.resources, holds)?.instance()?;
        }
        self.buffers().try_for_each(Allocation::check_for_launch).map(|()| steady)
    }

    pub(crate) fn launch(&self, stream: &DriverStream) -> Result<()> {
        let instance = self.instance.lock();
        // SAFETY: the graph, its resources and the stream are alive.
        stream.run(|stream| unsafe { call!(cuGraphLaunch(instance.raw.get(), stream)) })
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        let graph = self.raw.get_mut().get();
        // SAFETY: we own the graph, and its executable copies do not need it.
        self.context.driver.release(|| unsafe { call!(cuGraphDestroy(graph)) });
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let graph = self.raw.get();
        // SAFETY: we own the graph, and its launches have ended.
        self.context.driver.release(|| unsafe { call!(cuGraphExecDestroy(graph)) });
    }
}
