//! Copies that are [requests](urus_maths::request) of our stand-in for oneMKL.

use urus_maths::request::Request;
use urus_maths::{Blas, Routine};

use super::prelude::*;
use crate::objects::{ContextDevice, warn_of_refusal};

/// Submits the request at `at`. If the stand-in takes a refusal, the command only keeps its place.
#[inline(never)]
pub(super) fn submit<A: UrAdapter>(
    queue: &Handle<Queue<A>>,
    at: Address,
    order: Order<'_, A>,
) -> Result<Option<Event<A>>> {
    const KIND: ur_command_t = UR_COMMAND_USM_MEMCPY;
    let blocking = order.blocking || queue.blocks_on_launch;
    let submitted = serve(at, |routines, has_begun| {
        let command = Command::routines(&queue.device, routines)?;
        *has_begun = !matches!(routines, [Routine::Blas(Blas::Gemm { .. })]);
        queue.submit(KIND, command, Order { blocking, ..order })
    })?;
    submitted.map_or_else(|| queue.submit(KIND, Command::nothing(), order), Ok)
}

/// The request at `at` as a command for a command buffer.
pub(super) fn keep<A: UrAdapter>(
    device: &ContextDevice<A>,
    at: Address,
) -> Result<Command<'static, A>> {
    let command = serve(at, |routines, _| Command::routines(device, routines))?;
    Ok(command.unwrap_or_else(Command::nothing))
}

/// Gives `work` the routines, and the sender its answer. `work` sets its flag once a failure may
/// leave memory changed. `None` means that the sender computes them after all.
fn serve<T>(
    at: Address,
    work: impl FnOnce(&[Routine], &mut bool) -> Result<T>,
) -> Result<Option<T>> {
    let is_expected = crate::objects::maths_extension().is_some();
    require!(is_expected, UR_RESULT_ERROR_INVALID_VALUE, "the destination is not an address");
    let request = at as *const Request;
    // SAFETY: only the stand-in copies to the mailbox, and its request lives until the answer.
    let (routines, answer) = unsafe {
        let Request { routines, count, answer } = *request;
        (std::slice::from_raw_parts(routines, count), answer)
    };
    let mut has_begun = false;
    let outcome = work(routines, &mut has_begun);
    let is_refused = outcome.as_ref().is_err_and(|error| {
        !has_begun
            && (error.result() == UR_RESULT_ERROR_UNSUPPORTED_FEATURE || error.is_exhaustion())
    });
    // SAFETY: this is the one answer, and the last use of the request.
    let is_taken_back = unsafe { answer(request, is_refused) };
    match outcome {
        Err(error) if is_refused && is_taken_back => {
            warn_of_refusal(&error);
            Ok(None)
        }
        Err(error) if is_refused => Err(Error::new(error.result(), &error)
            .advise("the call was in a graph or behind a host task, too late to use the CPU")),
        outcome => outcome.map(Some),
    }
}
