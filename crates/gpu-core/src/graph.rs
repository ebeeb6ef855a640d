//! Sequences of launches that are queued with one call.
//!
//! Graphs are built node by node rather than by stream capture. Capture is refused on the default
//! stream, and is ruined when any other thread of the program synchronises the context.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::{mem, ptr};

use crate::buffer::{Access, Allocation};
use crate::driver::{Handle, cu, sys};
use crate::kernel::Function;
use crate::{Device, Error, Result, Stream, lock};

/// A programmatic dependency, from the port that `gpu_core::release_next()` opens.
const OVERLAP: sys::CUgraphEdgeData =
    sys::CUgraphEdgeData { from_port: 1, to_port: 0, type_: 1, reserved: [0; 5] };
const ARCHITECTURE_WITH_OVERLAP: i32 = 90;
const DRIVER_WITH_OVERLAP: i32 = 12_030;

/// Recorded launches. It keeps their buffers and kernels alive.
///
/// Pointers and parameters are frozen: keep what changes between replays in device memory.
#[derive(Debug)]
pub struct Graph {
    device: Device,
    executable: Mutex<Handle<sys::CUgraphExec_st>>,
    kept: Kept,
}

#[derive(Debug, Default)]
struct Kept {
    /// By address.
    buffers: BTreeMap<usize, (Arc<Allocation>, Access)>,
    functions: Vec<Function>,
}

#[derive(Debug)]
pub(crate) struct Recorder {
    device: Device,
    graph: Handle<sys::CUgraph_st>,
    last: Handle<sys::CUgraphNode_st>,
    kept: Kept,
    finished: bool,
}

impl Stream {
    /// Records what `work` queues on the stream it is given, without running it.
    ///
    /// Launches, fills, copies, scans and sorts can be recorded, and run in order on replay.
    /// Allocating, transferring or waiting on that stream is an error.
    pub fn record(&self, work: impl FnOnce(&Stream) -> Result<()>) -> Result<Graph> {
        self.live("another recording")?;
        let (device, mut graph) = (self.device().clone(), ptr::null_mut());
        // SAFETY: the pointer is to a live local.
        unsafe { cu!(self.context(), cuGraphCreate(&mut graph, 0)) }?;
        let recorder = Arc::new(Mutex::new(Recorder {
            device: device.clone(),
            graph: Handle(graph),
            last: Handle(ptr::null_mut()),
            kept: Kept::default(),
            finished: false,
        }));
        work(&Stream { queue: self.queue.clone(), recorder: Some(recorder.clone()) })?;
        let mut recorder = lock(&recorder);
        recorder.finished = true;
        let mut executable = ptr::null_mut();
        // SAFETY: the graph is live and locked.
        unsafe { cu!(self.context(), cuGraphInstantiateWithFlags(&mut executable, graph, 0)) }?;
        Ok(Graph {
            device,
            executable: Mutex::new(Handle(executable)),
            kept: mem::take(&mut recorder.kept),
        })
    }

    /// Queues everything that `graph` recorded.
    pub fn replay(&self, graph: &Graph) -> Result<()> {
        let stream = self.live("a replay")?;
        self.device().check_owns(&graph.device, "a graph")?;
        let executable = lock(&graph.executable);
        for (allocation, access) in graph.kept.buffers.values() {
            allocation.order(&self.queue, *access)?;
        }
        // SAFETY: the graph is locked, and holds everything that its launches refer to.
        unsafe { cu!(self.context(), cuGraphLaunch(executable.0, stream)) }
    }
}

impl Recorder {
    pub(crate) fn keep(&mut self, allocation: &Arc<Allocation>, access: Access) {
        let entry = self.kept.buffers.entry(Arc::as_ptr(allocation).addr());
        let kept = entry.or_insert_with(|| (allocation.clone(), access));
        kept.1 = kept.1.max(access);
    }

    /// # Safety
    /// `node` must be a sound launch of `function`.
    pub(crate) unsafe fn append(
        &mut self,
        function: Function,
        node: &sys::CUDA_KERNEL_NODE_PARAMS,
        overlaps: bool,
    ) -> Result<()> {
        if self.finished {
            return Err(Error::Recording { operation: "a launch after the recording ended" });
        }
        let previous = self.last.0;
        let overlaps = overlaps && !previous.is_null() && self.can_overlap(&function)?;
        let (after, count) = if previous.is_null() || overlaps {
            (ptr::null(), 0)
        } else {
            (&raw const previous, 1)
        };
        // SAFETY: the caller's promise; `previous` is a node of this graph.
        unsafe {
            cu!(
                self.device.context(),
                cuGraphAddKernelNode_v2(&mut self.last.0, self.graph.0, after, count, node)
            )
        }?;
        if overlaps {
            // SAFETY: both are kernel nodes of this graph.
            unsafe {
                cu!(
                    self.device.context(),
                    cuGraphAddDependencies_v2(self.graph.0, &previous, &self.last.0, &OVERLAP, 1)
                )
            }?;
        }
        self.kept.functions.push(function);
        Ok(())
    }

    /// Code for an older architecture does not wait, even where a newer GPU runs it.
    fn can_overlap(&self, function: &Function) -> Result<bool> {
        use sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_PTX_VERSION as ARCHITECTURE;
        let (context, mut architecture) = (self.device.context(), 0);
        // SAFETY: the function is loaded, and the pointer is to a live local.
        unsafe {
            cu!(context, cuFuncGetAttribute(&mut architecture, ARCHITECTURE, function.handle()))
        }?;
        Ok(architecture >= ARCHITECTURE_WITH_OVERLAP
            && context.info.driver_version >= DRIVER_WITH_OVERLAP)
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // SAFETY: this is the last use; an instantiated graph does not depend on its source.
        let _ = unsafe { cu!(self.device.context(), cuGraphDestroy(self.graph.0)) };
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: this is the last use; the driver lets queued replays finish.
        let _ = unsafe { cu!(self.device.context(), cuGraphExecDestroy(lock(&self.executable).0)) };
    }
}
