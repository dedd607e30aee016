//! The memory behind a buffer and its sub-buffers, and how a command gets its part of it.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use once_cell::sync::OnceCell;
use rangemap::{RangeMap, RangeSet};
use ur_sys::*;
use urus_compiler::images::Layout;

use super::images::{ArgumentHandles, ImageMemory};
use super::residence::{End, Residence};
use super::{Context, ContextDevice, Shared};
use crate::backend::Command as Step;
use crate::runtime::sync::{Mutex, MutexGuard, rank};
use crate::runtime::{Fence, Fences, Memory};
use crate::{Address, Error, MemoryKind, Result, Transfer, UrAdapter};

pub(super) struct Storage<A: UrAdapter> {
    /// By device. A copy keeps its address for good, so recorded commands can hold it.
    copies: Box<[OnceCell<DeviceCopy<A>>]>,
    state: Mutex<State<A>, { rank::BUFFER }>,
    size: usize,
    /// That of an image. Its copies have no address, and move whole.
    pub layout: Option<Layout>,
    /// The user's memory, in which mappings must appear.
    pub host: Option<Address>,
    /// Whether its devices work in the host's own memory, so that there is never anything to copy.
    pub is_in_place: bool,
    pub context: Shared<Context<A>>,
}

enum DeviceCopy<A: UrAdapter> {
    Bytes { address: Address, _memory: Backing<A> },
    Image(ArgumentHandles<A>, ImageMemory<A>),
}

/// What keeps the bytes of a copy.
pub(super) enum Backing<A: UrAdapter> {
    /// The user.
    Borrowed,
    Ours {
        _memory: Memory<A>,
    },
    /// Memory that the user has given to us: USM, or an allocation of the driver's.
    Given {
        _owner: Box<dyn Any + Send + Sync>,
    },
}

struct State<A: UrAdapter> {
    /// Kept only if there are several devices.
    residence: Residence<Arc<Fence<A>>>,
    /// Until its first use, the user's memory is all that the buffer is.
    unread_host: Option<Address>,
    /// The parts that are unchanged copies of memory of the user's, each with the address that the
    /// storage's first byte would have there.
    originals: RangeMap<usize, Address>,
    /// The user has its native handle, and so may use it in work that we do not see.
    is_exposed: bool,
}

/// A part of a buffer that a command names. It is not empty.
pub struct BufferUse<A: UrAdapter> {
    pub(super) storage: Arc<Storage<A>>,
    pub(super) bytes: Range<usize>,
    pub(super) effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    Reads,
    Changes,
    /// It copies them from the user's memory, where the storage's first byte would be here.
    CopiesFrom(Address),
}

impl<A: UrAdapter> Storage<A> {
    pub fn new(
        context: Shared<Context<A>>,
        size: usize,
        host: Option<Address>,
        layout: Option<Layout>,
    ) -> Arc<Self> {
        let is_in_place = matches!(&context.devices[..], [only]
            if only.properties.kind == UR_DEVICE_TYPE_CPU && only.properties.features.system_memory);
        let copies: Box<[_]> = context.devices.iter().map(|_| OnceCell::new()).collect();
        if let Some(address) = host.filter(|_| is_in_place) {
            copies[0].get_or_init(|| DeviceCopy::Bytes { address, _memory: Backing::Borrowed });
        }
        let state = Mutex::new(State {
            residence: Residence::new(),
            unread_host: host.filter(|_| !is_in_place),
            originals: host.map(|host| (0..size, host)).into_iter().collect(),
            is_exposed: false,
        });
        Arc::new(Self { copies, state, size, layout, host, is_in_place, context })
    }

    /// Makes the user's memory its copy on the device at `index`. It must be new.
    pub fn adopt(&self, index: usize, address: Address, _memory: Backing<A>) {
        self.copies[index].get_or_init(|| DeviceCopy::Bytes { address, _memory });
        self.settle_exposed(index);
    }

    /// The same for an image.
    pub fn adopt_image(&self, memory: ImageMemory<A>) {
        let index = memory.index;
        self.copies[index].get_or_init(|| DeviceCopy::Image(ArgumentHandles::new(), memory));
        self.settle_exposed(index);
    }

    fn settle_exposed(&self, index: usize) {
        let mut state = self.state.lock();
        state.residence.settle(0..self.size, index);
        state.is_exposed = true;
    }

    /// The position of a device in its context. All contexts of a device share its memory, so a
    /// buffer may be used in any of them.
    pub fn index_of(&self, device: &ContextDevice<A>) -> Result<usize> {
        let index = self.context.devices.iter().position(|ours| ours.ordinal == device.ordinal);
        index.ok_or_else(|| {
            let description = format!("the buffer's context does not have {device}");
            Error::new(UR_RESULT_ERROR_INVALID_CONTEXT, description)
        })
    }

    /// Where it is on the device at `index`. The contents get there through a [`Claim`].
    pub fn address(&self, index: usize) -> Result<Address> {
        match self.copy(index)? {
            DeviceCopy::Bytes { address, .. } => Ok(*address),
            DeviceCopy::Image(..) => Err(not_a("buffer")),
        }
    }

    /// An image's texels on that device, and what kernels get for it.
    pub fn image(&self, index: usize) -> Result<(&ImageMemory<A>, &ArgumentHandles<A>)> {
        match self.copy(index)? {
            DeviceCopy::Image(handles, memory) => Ok((memory, handles)),
            DeviceCopy::Bytes { .. } => Err(not_a("image")),
        }
    }

    fn copy(&self, index: usize) -> Result<&DeviceCopy<A>> {
        self.copies[index].get_or_try_init(|| {
            if let Some(layout) = self.layout {
                let memory = ImageMemory::allocate(&self.context, index, layout, false)?;
                return Ok(DeviceCopy::Image(ArgumentHandles::new(), memory));
            }
            let _memory = self.context.opened.allocate(index, MemoryKind::Device, self.size)?;
            Ok(DeviceCopy::Bytes { address: _memory.address, _memory: Backing::Ours { _memory } })
        })
    }

    /// The parts of a range that are not known to be copies of the user's memory at `original`.
    pub fn changed_from(&self, original: Address, bytes: &Range<usize>) -> RangeSet<usize> {
        let mut changed = RangeSet::from_iter((!bytes.is_empty()).then(|| bytes.clone()));
        for (part, &at) in self.state.lock().originals.overlapping(bytes) {
            if at == original {
                changed.remove(part.clone());
            }
        }
        changed
    }

    /// Brings a range to a device for work that we will not see, and gives what that must wait for.
    pub fn expose(&self, bytes: &Range<usize>, device: &ContextDevice<A>) -> Result<Fences<A>> {
        let (mut state, mut arrivals) = (self.state.lock(), Fences::new());
        self.bring(&mut state, bytes, self.index_of(device)?, &mut arrivals)?;
        state.originals.remove(bytes.clone());
        state.is_exposed = true;
        Ok(arrivals)
    }

    fn is_shared_by_devices(&self) -> bool {
        self.copies.len() > 1
    }

    /// Makes a device the home of a range, and adds what work there must wait for.
    fn bring(
        &self,
        state: &mut State<A>,
        bytes: &Range<usize>,
        index: usize,
        arrivals: &mut Fences<A>,
    ) -> Result {
        if let Some(from) = state.unread_host {
            let copy = Transfer::Copy { to: self.address(index)?, from, size: self.size };
            self.context.opened[index].run_now(|it| it.submit(&Step::Transfer(copy), None))?;
            state.residence.settle(0..self.size, index);
            state.unread_host = None;
        }
        if self.is_shared_by_devices() {
            for (part, home) in state.residence.away_from(index, bytes) {
                let mut users: Fences<A> = state.residence.users(&part).cloned().collect();
                if state.is_exposed {
                    users.extend(self.context.opened[home].unfinished()?);
                }
                let end = self.migrate(&part, [home, index], &users)?;
                state.residence.note_move(part, index, end);
            }
            state.residence.settle(bytes.clone(), index);
            arrivals.extend(state.residence.arrivals(bytes).cloned());
        }
        Ok(())
    }

    fn migrate(
        &self,
        bytes: &Range<usize>,
        [home, index]: [usize; 2],
        users: &Fences<A>,
    ) -> Result<Arc<Fence<A>>> {
        if self.layout.is_some() {
            return self.migrate_image([home, index], users);
        }
        let (to, from) = (self.address(index)? + bytes.start, self.address(home)? + bytes.start);
        let mut stream = self.context.opened[index].migration_stream()?;
        users.iter().try_for_each(|fence| stream.wait_for(fence))?;
        stream.submit(&Step::Transfer(Transfer::Copy { to, from, size: bytes.len() }), None)?;
        stream.fence()
    }

    /// One device's images are out of another's reach, so the texels go by way of the host.
    fn migrate_image(&self, [home, index]: [usize; 2], users: &Fences<A>) -> Result<Arc<Fence<A>>> {
        let staging = self.context.opened.allocate(index, MemoryKind::Host, self.size)?;
        let leg = |device: usize, after: &[Arc<Fence<A>>]| {
            let (image, _) = self.image(device)?;
            let mut stream = self.context.opened[device].migration_stream()?;
            after.iter().try_for_each(|fence| stream.wait_for(fence))?;
            image.copy_whole(&mut stream, staging.address, device == home)?;
            stream.fence()
        };
        leg(index, &[leg(home, users)?])
    }
}

#[track_caller]
pub(super) fn not_a(kind: &str) -> Error {
    Error::new(UR_RESULT_ERROR_INVALID_MEM_OBJECT, format!("the memory object is no {kind}"))
}

/// Keeps the buffers of a command on its device until it has been submitted.
pub(super) struct Claim<'a, A: UrAdapter> {
    /// Only of buffers that several devices share.
    held: Vec<(&'a Arc<Storage<A>>, Guard<'a, A>)>,
    uses: &'a [BufferUse<A>],
    /// What the command must wait for.
    pub arrivals: Fences<A>,
}

type Guard<'a, A> = MutexGuard<'a, State<A>, { rank::BUFFER }>;

impl<'a, A: UrAdapter> Claim<'a, A> {
    pub fn new(uses: &'a [BufferUse<A>], device: &ContextDevice<A>) -> Result<Self> {
        let mut sorted = Vec::from_iter(uses);
        sorted.sort_by_key(|it| Arc::as_ptr(&it.storage));
        let (mut held, mut arrivals) = (Vec::new(), Fences::new());
        for parts in sorted.chunk_by(|a, b| Arc::ptr_eq(&a.storage, &b.storage)) {
            let storage = &parts[0].storage;
            let mut state = storage.state.lock();
            for part in parts {
                storage.bring(&mut state, &part.bytes, storage.index_of(device)?, &mut arrivals)?;
                match part.effect {
                    Effect::Reads => {}
                    Effect::CopiesFrom(original) if !state.is_exposed => {
                        state.originals.insert(part.bytes.clone(), original);
                    }
                    _ => state.originals.remove(part.bytes.clone()),
                }
            }
            held.extend(storage.is_shared_by_devices().then_some((storage, state)));
        }
        Ok(Self { held, uses, arrivals })
    }

    /// Whether it must be [ended](Self::end_at) with the command's fence.
    pub fn wants_fence(&self) -> bool {
        !self.held.is_empty()
    }

    pub fn end_at(self, end: &Arc<Fence<A>>) {
        for (storage, mut state) in self.held {
            for part in self.uses.iter().filter(|it| Arc::ptr_eq(&it.storage, storage)) {
                state.residence.note_use(part.bytes.clone(), end.clone());
            }
        }
    }
}

impl<A: UrAdapter> BufferUse<A> {
    /// The same bytes in as few uses as there can be.
    pub(super) fn merge<'a>(uses: impl Iterator<Item = &'a Self>) -> Vec<Self> {
        // Their order is lost, so a copy counts as any other change.
        let key = |it: &Self| (Arc::as_ptr(&it.storage), it.effect.min(Effect::Changes));
        let mut sorted: Vec<_> = uses.collect();
        sorted.sort_by_key(|it| key(it));
        let merge = |alike: &[&Self]| -> Vec<_> {
            let (storage, (_, effect)) = (&alike[0].storage, key(alike[0]));
            let ranges = RangeSet::from_iter(alike.iter().map(|it| it.bytes.clone()));
            ranges
                .into_iter()
                .map(|bytes| Self { storage: storage.clone(), bytes, effect })
                .collect()
        };
        sorted.chunk_by(|a, b| key(a) == key(b)).flat_map(merge).collect()
    }
}

impl<A: UrAdapter> End for Arc<Fence<A>> {
    fn is_known_reached(&self) -> bool {
        Fence::is_known_reached(self)
    }

    fn follows(&self, other: &Self) -> bool {
        Fence::follows(self, other)
    }
}
