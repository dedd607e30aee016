//! A command's entry in the profile.

use std::sync::Arc;

use ur_sys::*;
use urus_records::profile::{self, Kind, Record};

use crate::backend::Command as Step;
use crate::objects::command::Work;
use crate::objects::{Command, ContextDevice};
use crate::runtime::{Fence, OpenDevice, host_time};
use crate::{MemoryKind, Result, Transfer, UrAdapter};

/// What a command is.
struct Subject {
    kind: Kind,
    name: Arc<str>,
    bytes: usize,
    registers: Option<u32>,
}

pub(super) struct Timing<A: UrAdapter> {
    subject: Subject,
    queue: Arc<str>,
    thread: u32,
    call: [u64; 2],
    /// A GPU gets a kernel only as the call ends. Other commands may run within their calls.
    runs_after_call: bool,
    start: Option<Arc<Fence<A>>>,
    device: Arc<OpenDevice<A>>,
}

impl<A: UrAdapter> Timing<A> {
    /// `None` if there is no profile, or the command is no work for the device.
    pub fn start(
        queue: &Arc<str>,
        kind: ur_command_t,
        command: &Command<'_, A>,
        device: &ContextDevice<A>,
    ) -> Option<Self> {
        let began = profile::is_on().then(profile::now)?;
        let subject = Subject::of(kind, command, device)?;
        let is_gpu = device.properties.kind != UR_DEVICE_TYPE_CPU;
        let runs_after_call = is_gpu && command.function().is_some();
        let device = device.context.opened[device.index].clone();
        let (queue, thread) = (queue.clone(), profile::thread());
        Some(Self {
            subject,
            queue,
            thread,
            call: [began; 2],
            runs_after_call,
            start: None,
            device,
        })
    }

    pub fn submitted(self, start: Arc<Fence<A>>) -> Self {
        Self { start: Some(start), call: [self.call[0], profile::now()], ..self }
    }

    /// Its `end` must have been reached.
    pub fn write(self, end: &Fence<A>) {
        let Self { subject: Subject { kind, name, bytes, registers }, thread, call, .. } = &self;
        let Some(Ok(run)) = self.start.as_ref().map(|start| self.times(start, end)) else { return };
        let (kind, bytes, registers, thread, call) =
            (*kind, *bytes as u64, *registers, *thread, *call);
        let stream = end.stream_key();
        profile::write([name, &self.queue], |[name, queue]| {
            let command =
                profile::Command { kind, name, queue, stream, thread, call, run, bytes, registers };
            Record::Command(command)
        });
    }

    fn times(&self, start: &Fence<A>, end: &Fence<A>) -> Result<[u64; 2]> {
        let free = self.device.time_of(start)? + profile::now() - host_time();
        let ended = free + end.since(start)?.max(0) as u64;
        let given = self.call[usize::from(self.runs_after_call)];
        Ok([free.max(given).min(ended), ended])
    }
}

impl Subject {
    fn of<A: UrAdapter>(
        kind: ur_command_t,
        command: &Command<'_, A>,
        device: &ContextDevice<A>,
    ) -> Option<Self> {
        let plain = |kind, name: &str| Self { kind, name: name.into(), bytes: 0, registers: None };
        if let Some(function) = command.function() {
            let (name, properties) = (function.name.clone(), &function.properties);
            let (bytes, registers) = (properties.private_memory, properties.registers);
            return Some(Self { kind: Kind::Kernel, name, bytes, registers });
        }
        match &command.work {
            Work::Routines(routines) => {
                Some(plain(Kind::Library, routines.first()?.routine.name()))
            }
            Work::Images(_) => Some(plain(Kind::Transfer, "a copy of an image")),
            Work::Graph(_) | Work::Sequence(_) => Some(plain(Kind::Kernel, "a command buffer")),
            _ => {
                let mut found: Option<Self> = None;
                _ = command.steps(&[], |step, _| {
                    if let Step::Transfer(transfer) = step {
                        let (name, bytes) = describe(kind, transfer, device);
                        found.get_or_insert_with(|| plain(Kind::Transfer, &name)).bytes += bytes;
                    }
                    Ok(())
                });
                found
            }
        }
    }
}

/// A transfer's name, and its bytes.
fn describe<A: UrAdapter>(
    kind: ur_command_t,
    transfer: Transfer<'_>,
    device: &ContextDevice<A>,
) -> (String, usize) {
    let [to_buffer, from_buffer] = match kind {
        UR_COMMAND_MEM_BUFFER_READ | UR_COMMAND_MEM_BUFFER_READ_RECT => [false, true],
        UR_COMMAND_MEM_BUFFER_WRITE | UR_COMMAND_MEM_BUFFER_WRITE_RECT => [true, false],
        UR_COMMAND_MEM_BUFFER_COPY | UR_COMMAND_MEM_BUFFER_COPY_RECT => [true, true],
        UR_COMMAND_MEM_BUFFER_MAP | UR_COMMAND_DEVICE_GLOBAL_VARIABLE_READ => [false, true],
        UR_COMMAND_MEM_UNMAP | UR_COMMAND_DEVICE_GLOBAL_VARIABLE_WRITE => [true, false],
        _ => [false, false],
    };
    let side = |at, is_on_device: bool| match device.context.find(at).map(|it| it.kind) {
        Some(MemoryKind::Host) => "pinned",
        Some(MemoryKind::Shared) => "shared",
        None if !is_on_device => "pageable",
        _ => "device",
    };
    let copy = |to, from| format!("copy, {} to {}", side(from, from_buffer), side(to, to_buffer));
    match transfer {
        Transfer::Copy { to, from, size } => (copy(to, from), size),
        Transfer::CopyBox { to, from, extent } => (copy(to.at, from.at), extent.iter().product()),
        Transfer::Fill { size, .. } => ("fill".into(), size),
        Transfer::Prefetch { size, .. } => ("prefetch".into(), size),
        Transfer::Advise { .. } => ("advice".into(), 0),
    }
}
