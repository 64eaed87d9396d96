//! Captured graphs, and what they need in order to run again.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys::{CUgraph_st, CUgraphExec_st, CUstream};
use parking_lot::Mutex;
use support::{Error, Result};

use crate::api::{Raw, call};
use crate::memory::Allocation;
use crate::pinned::Hold;
use crate::{Context, Kernel};

/// What captured work refers to. A graph keeps it alive or pinned, but cannot stop the caller
/// from freeing its own memory.
#[derive(Default)]
pub(crate) struct Resources {
    pub allocations: BTreeMap<u64, Arc<Allocation>>,
    pub kernels: BTreeMap<Arc<str>, Vec<Kernel>>,
    pub host_memory: Vec<Hold>,
}

impl Resources {
    pub fn add_allocation(&mut self, allocation: &Arc<Allocation>) {
        self.allocations.insert(allocation.address, allocation.clone());
    }

    pub fn add_kernel(&mut self, kernel: &Kernel) {
        self.kernels.entry(kernel.function.name.clone()).or_default().push(kernel.clone());
    }

    fn check(&self) -> Result<()> {
        if !self.host_memory.iter().all(Hold::is_intact) {
            return Err(Error::argument("the graph copies host memory that has been freed"));
        }
        self.allocations.values().try_for_each(|it| it.taint.check_for_launch())
    }
}

// The driver does not guard graphs against concurrent use, hence the locks.
pub struct Graph {
    raw: Mutex<Raw<CUgraph_st>>,
    context: Arc<Context>,
    resources: Arc<Resources>,
}

pub struct ExecutableGraph {
    raw: Mutex<Raw<CUgraphExec_st>>,
    pub(crate) context: Arc<Context>,
    pub(crate) resources: Arc<Resources>,
    /// Its kernels, as one item for a list of those in flight.
    pub(crate) kernel_names: Arc<str>,
}

impl Graph {
    pub(crate) fn new(raw: Raw<CUgraph_st>, context: Arc<Context>, resources: Resources) -> Self {
        Self { raw: Mutex::new(raw), context, resources: Arc::new(resources) }
    }

    pub fn instantiate(&self) -> Result<ExecutableGraph> {
        let graph = self.raw.lock();
        // SAFETY: the output is valid, the graph is alive, and the two reports are optional.
        let instantiate = |out| unsafe {
            call!(cuGraphInstantiate_v2(out, graph.get(), ptr::null_mut(), ptr::null_mut(), 0))
        };
        let names: Vec<_> = self.resources.kernels.keys().cloned().collect();
        Ok(ExecutableGraph {
            raw: Mutex::new(self.context.run(|| Raw::from_driver(instantiate))?),
            context: self.context.clone(),
            resources: self.resources.clone(),
            kernel_names: format!("a graph of [{}]", names.join(", ")).into(),
        })
    }
}

impl ExecutableGraph {
    /// # Safety
    /// `stream` must be a live stream of the graph's context, which must be current.
    pub(crate) unsafe fn launch(&self, stream: CUstream) -> Result<()> {
        self.resources.check()?;
        let graph = self.raw.lock();
        // SAFETY: the graph and its resources are alive; the caller vouches for the stream.
        unsafe { call!(cuGraphLaunch(graph.get(), stream)) }
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        let graph = self.raw.get_mut().get();
        // SAFETY: we own the graph, and its executable copies do not need it.
        self.context.release(|| unsafe { call!(cuGraphDestroy(graph)) });
    }
}

impl Drop for ExecutableGraph {
    fn drop(&mut self) {
        let graph = self.raw.get_mut().get();
        // SAFETY: we own the graph. If it is running, the driver keeps it until it ends.
        self.context.release(|| unsafe { call!(cuGraphExecDestroy(graph)) });
    }
}
