//! Stream capture, which turns the work of several streams into a graph.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::mem;
use std::sync::{Arc, Weak};

use cuda_sys::CUresult;
use parking_lot::Mutex;
use simulated_device::Out;

use crate::call::*;
use crate::graph::{GRAPHS, Graph, Node};
use crate::stream::{Stream, Work};

/// A capture in progress. It has ended once it has no streams.
#[derive(Default)]
struct Capture {
    nodes: Vec<Node>,
    /// The stream that began it, and then those that joined.
    streams: Vec<Weak<Stream>>,
}

/// A place in a capture: the nodes that the next one comes after.
#[derive(Clone)]
pub struct Tail {
    capture: Arc<Mutex<Capture>>,
    after: BTreeSet<usize>,
}

impl Tail {
    pub fn append(&mut self, work: Work) {
        let nodes = &mut self.capture.lock().nodes;
        let after = mem::replace(&mut self.after, [nodes.len()].into());
        nodes.push(Node::new(work, after));
    }
}

/// Makes `stream` wait for a captured event, which draws it into that capture.
pub fn join(stream: &Arc<Stream>, event: Tail) -> Outcome {
    let has_ended = event.capture.lock().streams.is_empty();
    demand!(!has_ended, INVALID_VALUE, "the event was recorded in a capture that has ended");
    match &mut *stream.capture.lock() {
        Some(tail) => {
            let is_same = Arc::ptr_eq(&tail.capture, &event.capture);
            demand!(is_same, STREAM_CAPTURE_MERGE, "the event is of another capture");
            tail.after.extend(event.after);
        }
        idle => {
            event.capture.lock().streams.push(Arc::downgrade(stream));
            *idle = Some(event);
        }
    }
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamBeginCapture_v2(stream: usize, _mode: u32) -> CUresult {
    call(|| {
        let stream = Stream::for_work(stream)?;
        demand!(!stream.is_capturing(), ILLEGAL_STATE, "the stream is already capturing");
        let capture = Capture { nodes: Vec::new(), streams: vec![Arc::downgrade(&stream)] };
        let tail = Tail { capture: Arc::new(Mutex::new(capture)), after: BTreeSet::new() };
        *stream.capture.lock() = Some(tail);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamEndCapture(stream: usize, graph: Out<usize>) -> CUresult {
    call(|| {
        let stream = Stream::get(stream)?;
        let tail = stream.capture.lock().clone();
        let tail = tail.ok_or_else(|| breach!(ILLEGAL_STATE, "the stream is not capturing"))?;
        let began_it = tail.capture.lock().streams[0].as_ptr() == Arc::as_ptr(&stream);
        demand!(began_it, STREAM_CAPTURE_UNMATCHED, "another stream began the capture");

        let Capture { nodes, streams } = mem::take(&mut *tail.capture.lock());
        streams.iter().filter_map(Weak::upgrade).for_each(|stream| *stream.capture.lock() = None);
        let mut joined = tail.after;
        for (index, node) in nodes.iter().enumerate().rev() {
            if !joined.contains(&index) {
                graph.set(0);
                return Err(STREAM_CAPTURE_UNJOINED);
            }
            joined.extend(&node.after);
        }
        health(stream.device())?;
        graph.set(GRAPHS.insert(Graph { nodes: Mutex::new(nodes) }));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamGetCaptureInfo_v3(
    stream: usize,
    status: Out<u32>,
    id: usize,
    graph: usize,
    last_nodes: Out<*const usize>,
    edges: usize,
    count: Out<usize>,
) -> CUresult {
    thread_local!(static LAST_NODES: RefCell<Vec<usize>> = RefCell::default());
    call(|| {
        demand!([id, graph, edges] == [0; 3], NOT_SUPPORTED, "only the last nodes are simulated");
        let tail = Stream::get(stream)?.capture.lock().clone();
        status.set(tail.is_some().into());
        if let Some(Tail { capture, after }) = tail {
            LAST_NODES.set(after.iter().map(|&index| capture.lock().nodes[index].handle).collect());
            last_nodes.offer(LAST_NODES.with_borrow(|nodes| nodes.as_ptr()));
            count.offer(after.len());
        }
        Ok(())
    })
}
