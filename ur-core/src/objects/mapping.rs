//! Showing a part of a buffer in host memory.

use ur_sys::*;

use super::command::Work;
use super::transfers::Transfers;
use super::{Buffer, Command, Event, Handle, Order, Place, Queue};
use crate::runtime::Memory;
use crate::{Address, Error, MemoryKind, Result, Transfer, UrAdapter};

pub(super) struct Mapping<A: UrAdapter> {
    at: Address,
    offset: usize,
    /// The bytes that must go back to the device when it ends.
    written: usize,
    _staging: Option<Memory<A>>,
}

impl<A: UrAdapter> Handle<Buffer<A>> {
    /// Shows a part of the buffer in host memory, once the command has run.
    pub fn map(
        &self,
        queue: &Handle<Queue<A>>,
        flags: ur_map_flags_t,
        (offset, size): (usize, usize),
        order: Order<'_, A>,
    ) -> Result<(Address, Option<Event<A>>)> {
        self.check_range(offset, size)?;
        let (storage, device, start) = (&self.storage, &queue.device, self.origin() + offset);
        let overwrites = flags & UR_MAP_FLAG_WRITE_INVALIDATE_REGION != 0;
        let read = if overwrites && flags & UR_MAP_FLAG_READ == 0 { 0 } else { size };
        let (at, staging, command) = match storage.host {
            _ if storage.is_in_place => {
                (self.address_at(device)? + offset, None, Command::nothing())
            }
            Some(host) => {
                let (mut command, mut copies) = (Command::nothing(), Transfers::new());
                for part in storage.changed_from(host, &(start..start + read)) {
                    let place = Place::Buffer(self, part.start - self.origin());
                    let from = command.locate(device, place, 0, part.len(), false)?;
                    copies.rest.push(Transfer::Copy {
                        to: host + part.start,
                        from,
                        size: part.len(),
                    });
                }
                (host + start, None, Command { work: Work::Transfers(copies), ..command })
            }
            None => {
                let staging = device.allocate(MemoryKind::Host, size.max(1))?;
                let (to, from) = (Place::At(staging.address), Place::Buffer(self, offset));
                (staging.address, Some(staging), Command::copy(device, to, from, read)?)
            }
        };
        let event = queue.submit(UR_COMMAND_MEM_BUFFER_MAP, command, order)?;
        let written = if flags == UR_MAP_FLAG_READ || storage.is_in_place { 0 } else { size };
        self.mappings.lock().push(Mapping { at, offset, written, _staging: staging });
        Ok((at, event))
    }

    pub fn unmap(
        &self,
        queue: &Handle<Queue<A>>,
        at: Address,
        order: Order<'_, A>,
    ) -> Result<Option<Event<A>>> {
        let mut mappings = self.mappings.lock();
        let index = mappings.iter().rposition(|mapping| mapping.at == at).ok_or_else(|| {
            let description = format!("{at:#x} is not a mapping of the buffer");
            Error::new(UR_RESULT_ERROR_INVALID_VALUE, description)
        })?;
        let mapping = mappings.remove(index);
        drop(mappings);
        let to = Place::Buffer(self, mapping.offset);
        let write_back = Command::copy(&queue.device, to, Place::At(at), mapping.written);
        let event = write_back.and_then(|it| queue.submit(UR_COMMAND_MEM_UNMAP, it, order));
        if event.is_err() {
            self.mappings.lock().push(mapping);
        }
        event
    }
}
