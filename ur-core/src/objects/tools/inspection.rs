//! Gives a checked kernel's launch its block, and reads that afterwards.

use std::sync::{Arc, Once};

use urus_compiler::Readable;
use urus_compiler::checks::{Checks, Memory as Kind, Region};
use urus_records::check;

use super::findings::{self, Surroundings};
use super::regions::Snapshot;
use crate::objects::command::Work;
use crate::objects::{BufferUse, Command, ContextDevice};
use crate::runtime::Memory;
use crate::{Argument, MemoryKind, OwnedArgument, Result, Transfer, UrAdapter};

const WORD: usize = size_of::<u64>();

/// One launch's checks.
pub(super) struct Inspection<A: UrAdapter> {
    checks: Arc<Checks>,
    surroundings: Surroundings,
    /// The block on the host, which gets the records back.
    staged: Memory<A>,
    _on_device: Memory<A>,
}

type Prepared<A> = (Command<'static, A>, Vec<Inspection<A>>);

/// What to submit in place of a command that launches checked kernels.
pub(super) fn prepare<A: UrAdapter>(
    command: &Command<'_, A>,
    device: &ContextDevice<A>,
) -> Result<Option<Prepared<A>>> {
    let (mut steps, mut inspections) = (Vec::new(), Vec::new());
    match &command.work {
        _ if !check::is_on() => {}
        Work::Sequence(parts) => {
            for part in parts {
                let (checked, theirs) = prepare(part, device)?.unzip();
                steps.push(checked.map_or_else(|| part.clone(), Arc::new));
                inspections.extend(theirs.into_iter().flatten());
            }
        }
        _ => inspections.extend(Inspection::of_launch(command, device, &mut steps)?),
    }
    let whole =
        || Command { work: Work::Sequence(steps), uses: BufferUse::merge(command.uses.iter()) };
    Ok((!inspections.is_empty()).then(|| (whole(), inspections)))
}

impl<A: UrAdapter> Inspection<A> {
    /// If the command launches a checked kernel, adds the steps that do so.
    fn of_launch(
        command: &Command<'_, A>,
        device: &ContextDevice<A>,
        steps: &mut Vec<Arc<Command<'static, A>>>,
    ) -> Result<Option<Self>> {
        let Some(function) = command.function() else { return Ok(None) };
        let Some(checks) = A::checks(&function.native).cloned() else {
            warn_of_unchecked(&function.name);
            return Ok(None);
        };
        let buffer = |BufferUse { storage, bytes, .. }: &BufferUse<A>| {
            let base = storage.address(storage.index_of(device)?)? + bytes.start;
            Ok(Region { base, size: bytes.len(), memory: Kind::Global })
        };
        let surroundings = Surroundings {
            kernel: function.name.clone(),
            device: device.to_string(),
            buffers: command.uses.iter().map(buffer).collect::<Result<_>>()?,
            allocations: Snapshot::take(),
        };
        let block = checks.block(surroundings.regions());
        let size = WORD * block.len();
        let (staged, on_device) =
            (device.allocate(MemoryKind::Host, size)?, device.allocate(MemoryKind::Device, size)?);
        // SAFETY: it is aligned host memory of that size, which nothing else uses yet.
        unsafe {
            (staged.address as *mut u64).copy_from_nonoverlapping(block.as_ptr(), block.len())
        };

        let launch = command.launch_with(|given: &[Argument<'_>]| {
            let bounds = checks.bounds(given, |pointer| surroundings.region_of(pointer));
            let words = [on_device.address as u64].into_iter().chain(bounds);
            words.map(|word| OwnedArgument::Value(word.to_ne_bytes().into())).collect()
        });
        let copy = |to, from, size| Some(Command::transfer(Transfer::Copy { to, from, size }));
        let upload = copy(on_device.address, staged.address, size);
        let download = copy(staged.address, on_device.address, WORD * checks.records().end);
        steps.extend([upload, launch, download].into_iter().flatten().map(Arc::new));
        Ok(Some(Self { checks, surroundings, staged, _on_device: on_device }))
    }

    /// Its steps must have ended.
    pub fn report(self) {
        let records = self.checks.records();
        // SAFETY: they are the start of our own block, which the device has finished writing.
        let words = unsafe { std::slice::from_raw_parts(self.staged.address as _, records.end) };
        findings::report(self.checks.faults(&words[records]), &self.surroundings);
    }
}

fn warn_of_unchecked(kernel: &str) {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        tracing::warn!(
            "kernel {} is not checked, nor is any other that comes as a native image or that the \
             driver compiles; Urus checks SPIR-V on the host, CUDA, HIP and HSA adapters",
            Readable(kernel)
        );
    });
}
