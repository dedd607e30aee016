//! Calls of the vendor's maths libraries, as commands.

use std::sync::{Arc, LazyLock};

use urus_maths::Routine;

use super::command::Work;
use super::{Command, Context, ContextDevice};
use crate::backend::Command as Step;
use crate::runtime::{Memory, StreamGuard};
use crate::{MemoryKind, Result, UrAdapter, Workspace};

/// What a fault's diagnostic lists among the recent kernels.
static NAME: LazyLock<Arc<str>> = LazyLock::new(|| "a routine of oneMKL".into());

/// A routine with the memory that it works in, on the device and on the host.
pub(super) struct PlannedRoutine<A: UrAdapter> {
    pub routine: Routine,
    workspace: [Option<Memory<A>>; 2],
}

impl<A: UrAdapter> Command<'static, A> {
    pub fn routines(device: &ContextDevice<A>, routines: &[Routine]) -> Result<Self> {
        let planned = routines.iter().map(|routine| PlannedRoutine::new(device, *routine));
        Ok(Self::of(Work::Routines(planned.collect::<Result<_>>()?)))
    }
}

impl<A: UrAdapter> PlannedRoutine<A> {
    fn new(device: &ContextDevice<A>, routine: Routine) -> Result<Self> {
        device.context.check_operands(&routine)?;
        if let Routine::Copy(_) = routine {
            return Ok(Self { routine, workspace: [None, None] });
        }
        // Handles and plans take up the device's memory.
        let opened = device.opened();
        let plan = || opened.driver.call(|native| A::plan_routine(native, &routine));
        let sizes = opened.with_room(plan)?;
        let allocate = |kind, size| (size > 0).then(|| device.allocate(kind, size)).transpose();
        let workspace =
            [allocate(MemoryKind::Device, sizes.device)?, allocate(MemoryKind::Host, sizes.host)?];
        Ok(Self { routine, workspace })
    }

    pub fn add_to(&self, stream: &mut StreamGuard<'_, A>) -> Result {
        if let Routine::Copy(rows) = self.routine {
            return stream.submit(&Step::Transfer(rows.into()), None);
        }
        let [device, host] =
            self.workspace.each_ref().map(|it| it.as_ref().map_or(0, |it| it.address));
        stream.submit_routine(&self.routine, Workspace { device, host }, &NAME)
    }
}

impl<A: UrAdapter> Context<A> {
    /// Fails if an operand has been freed, or reaches past its allocation.
    pub(super) fn check_operands(&self, routine: &Routine) -> Result {
        let mut outcome = Ok(());
        routine.operands(|array, _, _| {
            let bytes = array.bytes();
            if outcome.is_ok() && !bytes.is_empty() {
                outcome = self.check_use([bytes.start], bytes.len());
            }
        });
        outcome
    }
}
