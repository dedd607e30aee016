//! Graphs. A launch runs the nodes in a random order that their edges allow, so a missing edge shows.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cuda_sys::{CUDA_KERNEL_NODE_PARAMS_v2, CUresult};
use parking_lot::Mutex;
use simulated_device::{Device, Handles, Out, Signal};

use crate::call::*;
use crate::context;
use crate::launch::work_of_node;
use crate::stream::{Stream, Work};

pub static GRAPHS: Handles<Graph> = Handles::new("graph");
static EXECUTABLES: Handles<Executable> = Handles::new("executable-graph");

pub struct Graph {
    pub nodes: Mutex<Vec<Node>>,
}

#[derive(Clone)]
pub struct Node {
    pub handle: usize,
    pub work: Work,
    /// Indices of earlier nodes.
    pub after: BTreeSet<usize>,
}

impl Node {
    pub fn new(work: Work, after: BTreeSet<usize>) -> Self {
        static HANDLES: AtomicUsize = AtomicUsize::new(1);
        Self { handle: HANDLES.fetch_add(1, Relaxed), work, after }
    }
}

struct Executable {
    nodes: Mutex<Vec<Node>>,
    /// The handle of its graph, whose nodes name its own.
    origin: usize,
    device: &'static Device,
    /// Launches of one executable never overlap.
    last_launch: Mutex<Option<Signal>>,
}

fn random_order(nodes: &[Node]) -> Vec<Work> {
    let mut ranks: Vec<u64> = Vec::new();
    for node in nodes {
        let earliest = node.after.iter().map(|&index| ranks[index]).max().unwrap_or(0);
        ranks.push(earliest + fastrand::u64(1..1000));
    }
    let mut ranked: Vec<_> = ranks.into_iter().zip(nodes).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, node)| node.work.clone()).collect()
}

fn index_of(handle: usize, nodes: &[Node]) -> Outcome<usize> {
    let index = nodes.iter().position(|node| node.handle == handle);
    index.ok_or_else(|| breach!(INVALID_VALUE, "the node is not of this graph"))
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphCreate(made: Out<usize>, flags: u32) -> CUresult {
    call(|| {
        demand!(flags == 0, INVALID_VALUE, "the flags are {flags:#x}");
        made.set(GRAPHS.insert(Graph { nodes: Mutex::default() }));
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuGraphAddKernelNode_v2(
    made: Out<usize>,
    graph: usize,
    after: *const usize,
    count: usize,
    launch: Option<&CUDA_KERNEL_NODE_PARAMS_v2>,
) -> CUresult {
    call(|| {
        let graph = GRAPHS.get(graph).ok_or(INVALID_VALUE)?;
        let mut nodes = graph.nodes.lock();
        // SAFETY: the caller passes so many nodes.
        let after = (0..count).map(|at| index_of(unsafe { *after.add(at) }, &nodes));
        // SAFETY: the caller vouches for the arguments.
        let node = Node::new(unsafe { work_of_node(launch) }?, after.collect::<Outcome<_>>()?);
        made.set(node.handle);
        nodes.push(node);
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuGraphExecKernelNodeSetParams_v2(
    executable: usize,
    node: usize,
    launch: Option<&CUDA_KERNEL_NODE_PARAMS_v2>,
) -> CUresult {
    call(|| {
        let executable = EXECUTABLES.get(executable).ok_or(INVALID_VALUE)?;
        demand!(GRAPHS.get(executable.origin).is_some(), INVALID_VALUE, "the node's graph is gone");
        let mut nodes = executable.nodes.lock();
        let index = index_of(node, &nodes)?;
        // SAFETY: the caller vouches for the arguments.
        nodes[index].work = unsafe { work_of_node(launch) }?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphInstantiateWithFlags(made: Out<usize>, origin: usize, flags: u64) -> CUresult {
    call(|| {
        demand!(flags == 0, NOT_SUPPORTED, "the flags {flags:#x} are not simulated");
        let (graph, device) = (GRAPHS.get(origin).ok_or(INVALID_VALUE)?, context::current()?);
        let nodes = Mutex::new(graph.nodes.lock().clone());
        made.set(EXECUTABLES.insert(Executable {
            nodes,
            origin,
            device,
            last_launch: Mutex::default(),
        }));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphLaunch(executable: usize, stream: usize) -> CUresult {
    call(|| {
        let executable = EXECUTABLES.get(executable).ok_or(INVALID_VALUE)?;
        let stream = Stream::for_work(stream)?;
        context::must_own("graph", executable.device)?;
        demand!(!stream.is_capturing(), STREAM_CAPTURE_UNSUPPORTED, "the stream is capturing");
        let mut last_launch = executable.last_launch.lock();
        last_launch.iter().for_each(|launch| stream.queue.wait(launch));
        let order = random_order(&executable.nodes.lock());
        order.into_iter().for_each(|work| stream.submit(work));
        *last_launch = Some(stream.queue.mark());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphExecDestroy(executable: usize) -> CUresult {
    release(|| health(EXECUTABLES.remove(executable).ok_or(INVALID_VALUE)?.device))
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphDestroy(graph: usize) -> CUresult {
    release(|| GRAPHS.remove(graph).map(drop).ok_or(INVALID_VALUE))
}
