//! USM that a captured graph names. If the user frees it, it stays until the graph has gone, so
//! that a later run cannot write into another allocation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::command::Work;
use super::usm::Backing;
use super::{Command, Context, Handle, Shared};
use crate::backend::Command as Step;
use crate::{Address, Argument, Error, Transfer, UrAdapter};

pub(super) struct KeptMemory<A: UrAdapter> {
    context: Shared<Context<A>>,
    base: Address,
    is_freed: AtomicBool,
}

impl<A: UrAdapter> KeptMemory<A> {
    /// Puts the user's free off. Says no if that has been done already.
    pub fn free_later(&self) -> bool {
        !self.is_freed.swap(true, Relaxed)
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
        let arguments = match &command.work {
            Work::KeptLaunch(kept) => kept.arguments(),
            _ => Vec::new(),
        };
        let mut named = Vec::from_iter(arguments.iter().filter_map(|argument| match *argument {
            Argument::Address(at) => Some(at),
            _ => None,
        }));
        _ = command.steps(&arguments, |step, _| {
            match step {
                Step::Transfer(Transfer::Copy { to, from, .. }) => named.extend([to, from]),
                Step::Transfer(Transfer::CopyBox { to, from, .. }) => {
                    named.extend([to.at, from.at])
                }
                Step::Transfer(Transfer::Fill { to, .. }) => named.push(to),
                _ => {}
            }
            Ok(())
        });
        named.into_iter().filter_map(|at| self.keep(at)).collect()
    }

    fn keep(&self, at: Address) -> Option<Arc<KeptMemory<A>>> {
        let mut allocations = self.usm.allocations.lock();
        let base = allocations.holder_of(at)?.info.base;
        let found = allocations.by_address.get_mut(&base);
        let allocation = found.filter(|it| matches!(it.backing, Backing::Owned(_)))?;
        allocation.kept.upgrade().or_else(|| {
            let kept = KeptMemory { context: self.share(), base, is_freed: false.into() };
            Some(Arc::new(kept)).inspect(|kept| allocation.kept = Arc::downgrade(kept))
        })
    }
}
