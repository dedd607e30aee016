//! Unified shared memory: a context's allocations, its own and others'.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};

use ur_sys::*;

use super::foreign_memory::Foreign;
use super::kept_memory::KeptMemory;
use super::tools::{self, Quarantine, Tracked};
use super::{Context, Handle, Pool, Shared};
use crate::runtime::sync::{Mutex, rank};
use crate::runtime::{Memory, OpenDevices};
use crate::{
    ALLOCATION_ALIGNMENT, Address, Argument, Bytes, Error, MemoryKind, Result, UrAdapter, require,
};

/// How many of the pointers that kernels take are remembered as sound.
const SOUND_POINTERS: usize = 64;
/// A context keeps so many freed allocations of up to this size on its own books.
const SPARES: usize = 8;
const SPARE_BYTES: usize = 64 << 10;

pub(super) struct Usm<A: UrAdapter> {
    pub(super) allocations: Mutex<Allocations<A>, { rank::TABLE }>,
    /// Pointers that have been looked up since the last free, each in the place that its hash
    /// gives. They spare a launch the lock. They are written under it.
    sound_pointers: [AtomicUsize; SOUND_POINTERS],
    /// The largest spare, which is none if the devices are to cache nothing.
    spare_bytes: usize,
    quarantine: Quarantine<A>,
    /// Held while an IPC handle is opened, so that two threads do not both open the same.
    pub(super) importing: Mutex<(), { rank::OBJECT }>,
    /// The IPC handles that the user has not put back.
    pub(super) lent_handles: Mutex<Vec<Vec<u8>>>,
    pub default_pools: Vec<OnceLock<Shared<Pool<A>>>>,
    /// Each device's pool for asynchronous allocations that name none, if not the default.
    pub current_pools: Vec<Mutex<Weak<Handle<Pool<A>>>>>,
}

impl<A: UrAdapter> Usm<A> {
    pub fn new(opened: &OpenDevices<A>) -> Self {
        let devices = opened.len();
        Self {
            spare_bytes: if opened.cache(SPARES * SPARE_BYTES) && !tools::are_on() {
                SPARE_BYTES
            } else {
                0
            },
            allocations: Mutex::new(Allocations {
                by_address: BTreeMap::new(),
                spares: VecDeque::new(),
                frees: 0,
                written_slots: 0,
                lately_used: [0..0, 0..0],
            }),
            sound_pointers: [const { AtomicUsize::new(0) }; SOUND_POINTERS],
            quarantine: Quarantine::new(),
            importing: Mutex::default(),
            lent_handles: Mutex::default(),
            default_pools: (0..devices).map(|_| OnceLock::new()).collect(),
            current_pools: (0..devices).map(|_| Mutex::default()).collect(),
        }
    }
}

pub(super) struct Allocations<A: UrAdapter> {
    pub by_address: BTreeMap<Address, Allocation<A>>,
    /// Small allocations that were freed while no work could use them, the latest last. Each stays
    /// in `by_address` with a size of 0, so that the same request again costs one lock and one look.
    spares: VecDeque<(Request, Address)>,
    frees: u64,
    /// A bit for each of the sound pointers that is set.
    written_slots: u64,
    /// The allocations of our own that transfers were last checked against, unless one has been
    /// freed since. Copies come in runs between the same two.
    lately_used: [Range<Address>; 2],
}

/// A device's position, a kind and a size.
type Request = (usize, MemoryKind, usize);

pub(super) struct Allocation<A: UrAdapter> {
    pub(super) info: AllocationInfo<A>,
    /// It goes first, before its addresses can be another's.
    tracked: Tracked,
    pub(super) backing: Backing<A>,
    /// Set while a captured graph names it.
    pub(super) kept: Weak<KeptMemory<A>>,
}

/// What can be asked about an allocation.
pub struct AllocationInfo<A: UrAdapter> {
    pub base: Address,
    pub size: usize,
    pub kind: MemoryKind,
    /// The position of its device in the context.
    pub index: usize,
    pub pool: Weak<Handle<Pool<A>>>,
}

pub(super) enum Backing<A: UrAdapter> {
    Owned(Memory<A>),
    Foreign(Foreign),
}

impl<A: UrAdapter> Context<A> {
    /// Allocates on the device at `index`. An `align` of 0 asks for nothing special.
    #[inline(always)]
    pub fn allocate(
        &self,
        index: usize,
        kind: MemoryKind,
        size: usize,
        align: usize,
        pool: Option<&Handle<Pool<A>>>,
    ) -> Result<Address> {
        let is_plain = pool.is_none() && (align == 0 || ALLOCATION_ALIGNMENT.is_multiple_of(align));
        if is_plain
            && size <= self.usm.spare_bytes
            && self.opened[index].device().lost.get().is_none()
            && let Some(at) = self.usm.allocations.lock().revive((index, kind, size))
        {
            return Ok(at);
        }
        self.allocate_anew(index, kind, size, align, pool)
    }

    #[inline(never)]
    fn allocate_anew(
        &self,
        index: usize,
        kind: MemoryKind,
        size: usize,
        align: usize,
        pool: Option<&Handle<Pool<A>>>,
    ) -> Result<Address> {
        let device = self.opened[index].device();
        if kind == MemoryKind::Shared {
            device.require(|has| has.shared_memory, "shared USM")?;
        }
        let is_alignment = align == 0 || align.is_power_of_two();
        require!(
            is_alignment,
            UR_RESULT_ERROR_INVALID_VALUE,
            "the alignment {align} is no power of two"
        );
        require!(size > 0, UR_RESULT_ERROR_INVALID_USM_SIZE, "the size is 0");
        let limit = match kind {
            MemoryKind::Host => isize::MAX as u64,
            _ => device.properties.max_allocation,
        };
        require!(
            size as u64 <= limit,
            UR_RESULT_ERROR_INVALID_USM_SIZE,
            "{} are more than the largest allocation on {device}, {}",
            Bytes(size as u64),
            Bytes(limit)
        );

        let slack = align.saturating_sub(ALLOCATION_ALIGNMENT) + Tracked::gap();
        let memory = self.opened.allocate(index, kind, size + slack)?;
        let base = memory.address.next_multiple_of(align.max(1));
        if let Some(pool) = pool {
            pool.admit(self, index, base, size)?;
        }
        let pool = pool.map_or_else(Weak::new, Handle::downgrade);
        self.insert(AllocationInfo { base, size, kind, index, pool }, Backing::Owned(memory));
        Ok(base)
    }

    pub(super) fn insert(&self, info: AllocationInfo<A>, backing: Backing<A>) {
        let tracked = Tracked::usm(info.base, info.size, info.kind);
        let (base, allocation) =
            (info.base, Allocation { info, tracked, backing, kept: Weak::new() });
        let _replaced = self.usm.allocations.lock().by_address.insert(base, allocation);
    }

    /// Frees an allocation. Its memory is reused only after the work submitted so far.
    #[inline(always)]
    pub fn free(&self, at: Address) -> Result {
        let is_idle = self.opened.are_idle();
        let mut allocations = self.usm.allocations.lock();
        let live = allocations.by_address.get_mut(&at).filter(|it| it.info.size > 0);
        let Some(Allocation { info, backing: Backing::Owned(memory), kept, .. }) = live else {
            drop(allocations);
            return Err(self.not_made(at, "allocated"));
        };
        if let Some(kept) = kept.upgrade() {
            drop(allocations);
            return kept.free_later().then_some(()).ok_or_else(|| self.not_made(at, "allocated"));
        }
        memory.note_freed(at);
        // Shared memory may have had advice, and a pool counts what it has given out.
        let is_spare = is_idle
            && memory.size <= self.usm.spare_bytes
            && info.kind != MemoryKind::Shared
            && info.pool.ptr_eq(&Weak::new());
        let going = if is_spare {
            let request = (info.index, info.kind, std::mem::take(&mut info.size));
            allocations.spares.push_back((request, at));
            let has_too_many = allocations.spares.len() > SPARES;
            allocations.spares.pop_front_if(|_| has_too_many).map(|oldest| oldest.1)
        } else {
            Some(at)
        };
        self.forget_lookups(&mut allocations);
        if let Some(going) = going {
            let gone = allocations.by_address.remove(&going);
            drop(allocations);
            gone.into_iter().for_each(|it| it.give_back(&self.usm.quarantine));
        }
        Ok(())
    }

    #[inline(always)]
    fn forget_lookups(&self, allocations: &mut Allocations<A>) {
        allocations.frees += 1;
        allocations.lately_used = [0..0, 0..0];
        while allocations.written_slots != 0 {
            let slot = allocations.written_slots.trailing_zeros();
            self.usm.sound_pointers[slot as usize].store(0, Relaxed);
            allocations.written_slots ^= 1 << slot;
        }
    }

    /// Ends an allocation as a free would, but gives its memory to the caller. A captured graph that
    /// names the memory shares it.
    pub(super) fn take(&self, at: Address) -> Result<Arc<Memory<A>>> {
        let mut allocations = self.usm.allocations.lock();
        let kept = allocations.by_address.get(&at).and_then(|it| it.kept.upgrade());
        let is_freed = kept.as_ref().is_some_and(|kept| kept.is_freed());
        let taken = allocations.take_if(at, |it| !is_freed && matches!(it, Backing::Owned(_)));
        self.forget_lookups(&mut allocations);
        drop(allocations);
        let Some(Allocation { info, backing: Backing::Owned(memory), .. }) = taken else {
            return Err(self.not_made(at, "allocated"));
        };
        info.pool.upgrade().inspect(|pool| pool.usage.lock().used -= info.size);
        let memory = Arc::new(memory);
        if let Some(kept) = kept {
            kept.share(&memory);
        }
        Ok(memory)
    }

    pub(super) fn count_of_frees(&self) -> u64 {
        self.usm.allocations.lock().frees
    }

    /// The failure to give back a pointer that `was` not made in this way.
    #[cold]
    #[track_caller]
    pub(super) fn not_made(&self, at: Address, was: &str) -> Error {
        let description = match self.find(at) {
            Some(AllocationInfo { base, .. }) if base != at => {
                format!("{at:#x} is {} bytes into the allocation at {base:#x}", at - base)
            }
            _ => format!("{at:#x} was not {was} in this context, or has been released already"),
        };
        Error::new(UR_RESULT_ERROR_INVALID_VALUE, description).advise(
            "pass the pointer and the context that the allocation gave; malloc's memory goes to free()",
        )
    }

    /// The allocation that holds `at`.
    pub fn find(&self, at: Address) -> Option<AllocationInfo<A>> {
        let allocations = self.usm.allocations.lock();
        allocations.holder_of(at).map(|it| AllocationInfo { pool: it.info.pool.clone(), ..it.info })
    }

    /// Says whether `at` is shared memory, which alone heeds hints.
    pub(super) fn take_hint(&self, at: Address, is_advice: bool) -> bool {
        let allocations = self.usm.allocations.lock();
        let shared = allocations.holder_of(at).filter(|it| it.info.kind == MemoryKind::Shared);
        if is_advice && let Some(Allocation { backing: Backing::Owned(memory), .. }) = shared {
            memory.note_advised();
        }
        shared.is_some()
    }

    /// Checks that a transfer may use `size` bytes at each of these addresses: that they fit if it
    /// is USM, and that it has not been freed. No driver can do that for us: it sees only the larger
    /// blocks that we cache.
    #[inline(always)]
    pub fn check_use<const N: usize>(&self, addresses: [Address; N], size: usize) -> Result {
        let allocations = &mut *self.usm.allocations.lock();
        for (side, at) in addresses.into_iter().enumerate() {
            let room = match allocations.lately_used.iter().find(|range| range.contains(&at)) {
                Some(range) => range.end - at,
                None => self.look_up_end(allocations, at, side)? - at,
            };
            require!(
                size <= room,
                UR_RESULT_ERROR_INVALID_SIZE,
                "{size} bytes at {at:#x} reach past the {room} that are there"
            );
        }
        Ok(())
    }

    /// Where the memory that a transfer uses at `at` ends, so far as we know.
    fn look_up_end(
        &self,
        allocations: &mut Allocations<A>,
        at: Address,
        side: usize,
    ) -> Result<Address> {
        let Some(Allocation { info, backing, .. }) = allocations.holder_of(at) else {
            return self.opened.freed_at(at).map_or(Ok(Address::MAX), |it| Err(freed(at, it)));
        };
        let (base, end) = (info.base, info.base + info.size);
        match backing {
            Backing::Owned(_) => allocations.lately_used[side] = base..end,
            Backing::Foreign(foreign) => foreign.note_transfer(),
        }
        Ok(end)
    }

    /// Whether a kernel's pointer is known, without the lock, not to have been freed.
    #[inline(always)]
    pub(super) fn is_known_sound(&self, at: Address) -> bool {
        self.usm.sound_pointers[slot_of(at)].load(Relaxed) == at || at == 0
    }

    /// Checks that a kernel is given no pointer that has been freed.
    ///
    /// A kernel that `checks_itself`, under `urus check`, may have one. It does not make the access,
    /// and its finding says which line tried to, and where the memory was allocated and freed.
    pub(super) fn check_arguments(
        &self,
        arguments: &[Argument<'_>],
        checks_itself: bool,
    ) -> Result {
        if checks_itself {
            return Ok(());
        }
        for (index, argument) in arguments.iter().enumerate() {
            if let &Argument::Address(at) = argument
                && !self.is_known_sound(at)
            {
                self.check_pointer(at, index)?;
            }
        }
        Ok(())
    }

    /// A kernel may be given a pointer to the end of an array, or some way outside one. So only the
    /// very pointer that was freed is refused, and only if no array ends there.
    #[inline(never)]
    fn check_pointer(&self, at: Address, argument: usize) -> Result {
        let mut allocations = self.usm.allocations.lock();
        let is_live = [at, at - 1].into_iter().any(|at| allocations.holder_of(at).is_some());
        if !is_live && self.opened.freed_at(at) == Some(at) {
            return Err(freed(at, at).with("Argument", argument));
        }
        self.usm.sound_pointers[slot_of(at)].store(at, Relaxed);
        allocations.written_slots |= 1 << slot_of(at);
        Ok(())
    }
}

#[inline(always)]
fn slot_of(pointer: Address) -> usize {
    pointer.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - SOUND_POINTERS.ilog2())
}

#[cold]
#[track_caller]
fn freed(at: Address, pointer: Address) -> Error {
    let description = match at == pointer {
        true => format!("the memory at {at:#x} has been freed"),
        false => format!("{at:#x} is in the allocation at {pointer:#x}, which has been freed"),
    };
    Error::new(UR_RESULT_ERROR_INVALID_VALUE, description)
        .advise("free memory only after the last command that names it has been submitted")
}

impl<A: UrAdapter> Allocation<A> {
    #[inline(never)]
    fn give_back(self, quarantine: &Quarantine<A>) {
        if let Some(pool) = self.info.pool.upgrade() {
            pool.usage.lock().used -= self.info.size;
        }
        if let Backing::Owned(memory) = self.backing {
            quarantine.take(self.tracked, memory);
        }
    }
}

impl<A: UrAdapter> Allocations<A> {
    /// Makes a spare live again, if one was made for just this request.
    #[inline(always)]
    fn revive(&mut self, request: Request) -> Option<Address> {
        let place = self.spares.iter().rposition(|spare| spare.0 == request)?;
        let (_, at) = self.spares.swap_remove_back(place)?;
        let Allocation { info, backing, .. } = self.by_address.get_mut(&at)?;
        info.size = request.2;
        if let Backing::Owned(memory) = backing {
            memory.note_freed(0);
        }
        Some(at)
    }

    #[inline(always)]
    pub fn holder_of(&self, at: Address) -> Option<&Allocation<A>> {
        let (base, allocation) = self.by_address.range(..=at).next_back()?;
        (at - base < allocation.info.size).then_some(allocation)
    }

    /// Takes out the allocation that starts at `at`, if it `is_due`.
    pub fn take_if(
        &mut self,
        at: Address,
        is_due: impl FnOnce(&mut Backing<A>) -> bool,
    ) -> Option<Allocation<A>> {
        let Entry::Occupied(mut entry) = self.by_address.entry(at) else { return None };
        is_due(&mut entry.get_mut().backing).then(|| entry.remove())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objects::testing::{allocate, context};

    #[test]
    fn only_a_kernel_that_checks_itself_may_be_given_a_freed_pointer() {
        let context = context();
        let at = allocate(&context);
        context.free(at).unwrap();
        let arguments = [Argument::Address(at)];
        context.check_arguments(&arguments, true).unwrap();
        let refusal = context.check_arguments(&arguments, false).unwrap_err();
        assert_eq!(refusal.to_string(), format!("the memory at {at:#x} has been freed"));
    }
}
