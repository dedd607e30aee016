//! Copies that touch the memory of a device that is not a peer, such as a laptop's other GPU.
//!
//! No one command list can make such a copy. It goes through pinned host memory instead, with each
//! leg on a device that can reach its end.

use ur_core::{Address, Command, Pitched, Priority, Result, Transfer};
use ze_sys::*;

use crate::LevelZero;
use crate::context::Context;
use crate::device::Device;
use crate::memory::Pinned;
use crate::stream::Stream;

pub struct Detour {
    to: End,
    from: End,
    extent: [usize; 3],
}

struct End {
    rows: Pitched,
    /// The device that has the memory, if it is out of reach.
    stranger: Option<&'static Device>,
}

impl Detour {
    /// The detour that a command needs on this context's device, if any.
    pub fn of(command: &Command<'_, LevelZero>, context: &Context) -> Result<Option<Self>> {
        let (to, from, extent) = match *command {
            Command::Transfer(Transfer::Copy { to, from, size }) => {
                (packed(to, [size, 1, 1]), packed(from, [size, 1, 1]), [size, 1, 1])
            }
            Command::Transfer(Transfer::CopyBox { to, from, extent }) => (to, from, extent),
            _ => return Ok(None),
        };
        let strangers = context.strangers();
        if strangers.is_empty() {
            return Ok(None);
        }
        let end = |rows: Pitched| {
            let (kind, owner) = context.locate(rows.at)?;
            let has_it =
                |device: &&Device| kind == ZE_MEMORY_TYPE_DEVICE && device.handle.0 == owner;
            let stranger = strangers.iter().copied().find(has_it);
            Ok(End { rows, stranger })
        };
        let (to, from) = (end(to)?, end(from)?);
        Ok(to.stranger.or(from.stranger).map(|_| Self { to, from, extent }))
    }

    /// Adds the copy to `stream`. It does not block.
    ///
    /// # Safety
    /// Both ends must be valid until the copy has run.
    pub unsafe fn submit(&self, stream: &Stream) -> Result {
        let context = stream.context();
        let staging = Pinned::new(context, self.extent.iter().product())?;
        let (between, extent) = (packed(staging.at, self.extent), self.extent);
        let leg = |stranger: Option<&'static Device>, to, from| {
            let copy = Command::Transfer(Transfer::CopyBox { to, from, extent });
            // SAFETY: the caller vouches for the ends, and the stream keeps the staging memory.
            let submit = |stream: &Stream| unsafe { stream.append(&copy) };
            let Some(device) = stranger else { return submit(stream) };
            let helper = Stream::new(&Context { device, ..context.clone() }, Priority::Normal)?;
            helper.wait_for(&stream.mark(false)?)?;
            submit(&helper)?;
            stream.wait_for(&helper.mark(false)?)?;
            stream.keep(helper);
            Ok(())
        };
        let outcome = leg(self.from.stranger, between, self.from.rows)
            .and_then(|()| leg(self.to.stranger, self.to.rows, between));
        stream.keep(staging);
        // Each mark lets go of what earlier detours kept, which would otherwise pile up.
        outcome.and_then(|()| stream.mark(false).map(drop))
    }
}

fn packed(at: Address, [width, height, _]: [usize; 3]) -> Pitched {
    Pitched { at, row_pitch: width, slice_pitch: width * height }
}
