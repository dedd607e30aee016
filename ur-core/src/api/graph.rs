//! Entry points of graph capture.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::prelude::*;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urGraphCreateExp(
        context: &Handle<Context<A>>,
        graph: Out<ur_exp_graph_handle_t>,
    ) -> Result {
        graph.give(Graph::create(context))
    }

    pub(super) fn urGraphDestroyExp(graph: Release<Graph<A>>) -> Result {
        graph.object.end_capture();
        Ok(())
    }

    pub(super) fn urGraphIsEmptyExp(graph: &Handle<Graph<A>>, out: Out<bool>) -> Result {
        out.set(graph.is_empty())
    }

    pub(super) fn urGraphGetIdExp(graph: &Handle<Graph<A>>, id: Out<u64>) -> Result {
        id.set(graph.id)
    }

    pub(super) fn urGraphSetDestructionCallbackExp(
        graph: &Handle<Graph<A>>,
        callback: ur_exp_graph_destruction_callback_t,
        data: *mut c_void,
    ) -> Result {
        let (callback, data) = (required(callback, "pfnCallback")?, data as Address);
        // SAFETY: the user gave the callback and its data together.
        graph.on_destruction(move || unsafe { callback(data as *mut c_void) });
        Ok(())
    }

    pub(super) fn urGraphDumpContentsExp(graph: &Handle<Graph<A>>, file: &CStr) -> Result {
        std::fs::write(OsStr::from_bytes(file.to_bytes()), graph.to_dot()).map_err(|error| {
            Error::new(UR_RESULT_ERROR_UNKNOWN, format!("{file:?} cannot be written: {error}"))
        })
    }

    pub(super) fn urGraphInstantiateGraphExp(
        graph: &Handle<Graph<A>>,
        executable: Out<ur_exp_executable_graph_handle_t>,
    ) -> Result {
        executable.give_new(graph.instantiate()?)
    }

    pub(super) fn urGraphExecutableGraphDestroyExp(_: Release<ExecutableGraph<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urEnqueueGraphExp(
        queue: &Handle<Queue<A>>,
        graph: &Handle<ExecutableGraph<A>>,
        waits: Waits<'_, A>,
    ) -> Result {
        waits.run(|order| graph.submit(queue, order))
    }

    pub(super) fn urQueueBeginGraphCaptureExp(queue: &Handle<Queue<A>>) -> Result {
        queue.begin_capture(&Graph::create(&queue.device.context))
    }

    pub(super) fn urQueueBeginCaptureIntoGraphExp(
        queue: &Handle<Queue<A>>,
        graph: &Handle<Graph<A>>,
    ) -> Result {
        queue.begin_capture(graph)
    }

    /// The user's own graph comes back with no further reference.
    pub(super) fn urQueueEndGraphCaptureExp(
        queue: &Handle<Queue<A>>,
        out: Out<ur_exp_graph_handle_t>,
    ) -> Result {
        let graph = queue.end_capture()?;
        if graph.references() > 0 { out.set(graph.raw()) } else { out.give(graph) }
    }

    pub(super) fn urQueueIsGraphCaptureEnabledExp(
        queue: &Handle<Queue<A>>,
        out: Out<bool>,
    ) -> Result {
        out.set(queue.captured_graph().is_some())
    }

    pub(super) fn urQueueGetGraphExp(
        queue: &Handle<Queue<A>>,
        out: Out<ur_exp_graph_handle_t>,
    ) -> Result {
        let idle = || Error::new(UR_RESULT_ERROR_INVALID_OPERATION, "the queue is not capturing");
        out.set(queue.captured_graph().ok_or_else(|| idle().probe())?.raw())
    }
}
