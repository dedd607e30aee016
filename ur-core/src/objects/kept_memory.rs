//! USM that a captured graph names. If the user frees it, it stays until the graph has gone, so
//! that a later run cannot write into another allocation.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::command::Work;
use super::usm::Backing;
use super::{Command, Context, Handle, Shared};
use crate::backend::Command as Step;
use crate::runtime::Memory;
use crate::{Address, Argument, Error, Transfer, UrAdapter};

/// One allocation, which all the graphs that name it share.
pub(super) struct KeptMemory<A: UrAdapter> {
    context: Shared<Context<A>>,
    base: Address,
    is_freed: AtomicBool,
    /// Its memory, once a buffer has taken that over and it is no longer USM.
    taken: OnceLock<Arc<Memory<A>>>,
}

impl<A: UrAdapter> KeptMemory<A> {
    /// Puts the user's free off. Says no if that has been done already.
    pub fn free_later(&self) -> bool {
        !self.is_freed.swap(true, Relaxed)
    }

    /// Keeps memory that now has another owner, who may let go of it first.
    pub fn share(&self, memory: &Arc<Memory<A>>) {
        self.taken.get_or_init(|| memory.clone());
    }

    pub fn is_freed(&self) -> bool {
        self.is_freed.load(Relaxed)
    }
}

impl<A: UrAdapter> Drop for KeptMemory<A> {
    fn drop(&mut self) {
        if self.is_freed() {
            self.context.free(self.base).unwrap_or_else(Error::report);
        }
    }
}

impl<A: UrAdapter> Handle<Context<A>> {
    /// Keeps the allocations that a command's transfers and pointer arguments name.
    pub(super) fn keep_memory_of(&self, command: &Command<'static, A>) -> Vec<Arc<KeptMemory<A>>> {
        addresses_in(command).into_iter().filter_map(|at| self.keep(at)).collect()
    }

    fn keep(&self, at: Address) -> Option<Arc<KeptMemory<A>>> {
        let mut allocations = self.usm.allocations.lock();
        let base = allocations.holder_of(at)?.info.base;
        let found = allocations.by_address.get_mut(&base);
        let allocation = found.filter(|it| matches!(it.backing, Backing::Owned(_)))?;
        allocation.kept.upgrade().or_else(|| {
            let (is_freed, taken) = Default::default();
            let kept = KeptMemory { context: self.share(), base, is_freed, taken };
            Some(Arc::new(kept)).inspect(|kept| allocation.kept = Arc::downgrade(kept))
        })
    }
}

/// The addresses in a command's copies, fills, operands and pointer arguments.
fn addresses_in<A: UrAdapter>(command: &Command<'static, A>) -> Vec<Address> {
    let arguments = command.arguments();
    let mut named = Vec::from_iter(arguments.iter().filter_map(|argument| match *argument {
        Argument::Address(at) => Some(at),
        _ => None,
    }));
    match &command.work {
        Work::Sequence(parts) => named.extend(parts.iter().flat_map(|part| addresses_in(part))),
        Work::Images(steps) => named.extend(steps.addresses()),
        Work::Routines(all) => {
            for planned in all {
                planned.routine.operands(|array, _, _| named.push(array.bytes().start));
            }
        }
        _ => {
            _ = command.steps(&arguments, |step, _| {
                if let Step::Transfer(transfer) = step {
                    named.extend(addresses_in_transfer(transfer));
                }
                Ok(())
            });
        }
    }
    named
}

pub(super) fn addresses_in_transfer(transfer: Transfer<'_>) -> Vec<Address> {
    match transfer {
        Transfer::Copy { to, from, .. } => vec![to, from],
        Transfer::CopyBox { to, from, .. } => vec![to.at, from.at],
        Transfer::Fill { to, .. } => vec![to],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objects::testing::{allocate, context};

    #[test]
    fn memory_that_a_buffer_has_taken_over_stays_until_the_graph_has_gone() {
        let context = context();
        let at = allocate(&context);
        let kept = context.keep(at).unwrap();
        let memory = Arc::downgrade(&context.take(at).unwrap());
        assert_ne!(allocate(&context), at);
        assert!(memory.upgrade().is_some());
        drop(kept);
        assert!(memory.upgrade().is_none());
    }

    #[test]
    fn memory_whose_free_was_put_off_cannot_be_taken_over() {
        let context = context();
        let at = allocate(&context);
        let _kept = context.keep(at).unwrap();
        context.free(at).unwrap();
        assert!(context.take(at).is_err());
    }

    #[test]
    fn a_command_buffer_in_a_graph_keeps_the_memory_of_its_commands() {
        let context = context();
        let [to, from] = [(); 2].map(|()| allocate(&context));
        let copy = Arc::new(Command::transfer(Transfer::Copy { to, from, size: 1 }));
        let kept = context.keep_memory_of(&Command::of(Work::Sequence(vec![copy])));
        context.free(to).unwrap();
        assert!(context.find(to).is_some());
        drop(kept);
        assert!(context.find(to).is_none());
    }
}
