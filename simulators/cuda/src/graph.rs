//! Graphs. A launch runs the nodes in a random order that their edges allow, so a missing edge shows.

use std::collections::BTreeSet;
use std::sync::Arc;

use cuda_sys::CUresult;
use parking_lot::Mutex;
use simulated_device::{Device, Handles, Out, Signal};

use crate::call::*;
use crate::context;
use crate::stream::{Stream, Work};

pub static GRAPHS: Handles<Graph> = Handles::new("graph");
static EXECUTABLES: Handles<Executable> = Handles::new("executable-graph");

pub struct Graph {
    pub nodes: Vec<Node>,
}

pub struct Node {
    pub work: Work,
    /// Indices of earlier nodes.
    pub after: BTreeSet<usize>,
}

struct Executable {
    graph: Arc<Graph>,
    device: &'static Device,
    /// Launches of one executable never overlap.
    last_launch: Mutex<Option<Signal>>,
}

impl Graph {
    fn random_order(&self) -> Vec<&Work> {
        let mut ranks: Vec<u64> = Vec::new();
        for node in &self.nodes {
            let earliest = node.after.iter().map(|&index| ranks[index]).max().unwrap_or(0);
            ranks.push(earliest + fastrand::u64(1..1000));
        }
        let mut ranked: Vec<_> = ranks.into_iter().zip(&self.nodes).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, node)| &node.work).collect()
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphInstantiateWithFlags(made: Out<usize>, graph: usize, flags: u64) -> CUresult {
    call(|| {
        demand!(flags == 0, NOT_SUPPORTED, "the flags {flags:#x} are not simulated");
        let (graph, device) = (GRAPHS.get(graph).ok_or(INVALID_VALUE)?, context::current()?);
        made.set(EXECUTABLES.insert(Executable { graph, device, last_launch: Mutex::default() }));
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
        executable.graph.random_order().into_iter().for_each(|work| stream.submit(work.clone()));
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
