//! Code objects in a device's memory, and the ways to run their kernels.

use std::slice;
use std::sync::{Arc, LazyLock};

use simulated_amdgcn::{Disassembler, Dispatch, Image, Packet, Program};
use simulated_device::memory::{self, Kind, Origin, PAGE};
use simulated_device::{Device, EmulatedKernel, as_device, audit, breach, complain, interpreted};
use urus_compiler::{Grid, dump};

use crate::agent::model;
use crate::blit;
use crate::call::*;
use crate::code_object::Metadata;
use crate::interposers::COMGR;

static DISASSEMBLER: LazyLock<Option<Disassembler>> = LazyLock::new(|| {
    interpreted().map(|it| Disassembler::new(COMGR.library(), it).expect("comgr knows it"))
});

/// A code object that has been loaded.
pub struct Loaded {
    device: &'static Device,
    image: Arc<Image>,
    base: usize,
    runner: Runner,
    /// The address of the caller's bytes, and what they started with, if we built them.
    origin: Option<(usize, [u8; 32])>,
}

enum Runner {
    Interpreter(Program),
    Emulation(EmulatedKernel),
    /// Only HIP's own kernels can run.
    Blit,
}

impl Loaded {
    /// `object` is a copy of the bytes at `origin`.
    pub fn new(object: &[u8], origin: usize, device: &'static Device) -> Outcome<Self> {
        let image = Arc::new(Image::read(object).or(Err(INVALID_CODE_OBJECT))?);
        let emulated = match *DISASSEMBLER {
            Some(_) => None,
            None => EmulatedKernel::of_image(object, model(device).wavefront)
                .map_err(|error| breach!(ERROR, "{error:#}"))?,
        };
        let origin = dump::key_of(object).and(object.first_chunk()).map(|start| (origin, *start));

        let base = memory::allocate(Kind::Device, device, image.size(), PAGE);
        let base = base.ok_or(OUT_OF_RESOURCES)?;
        let bytes = image.placed_at(base);
        // SAFETY: the allocation is new, and has this size.
        as_device(|| unsafe { bytes.as_ptr().copy_to(base as *mut u8, bytes.len()) });
        let runner = match &*DISASSEMBLER {
            Some(reader) => Runner::Interpreter(Program::new(image.clone(), base, reader)),
            None => emulated.map_or(Runner::Blit, Runner::Emulation),
        };
        Ok(Self { device, image, base, runner, origin })
    }

    /// The address and size of the variable with this symbol.
    pub fn variable(&self, name: &str) -> Option<(usize, usize)> {
        self.image.symbol(name).map(|symbol| (self.base + symbol.offset, symbol.size))
    }

    /// Frees its memory, whatever may still be running there.
    pub fn unload(&self) {
        memory::release(self.base, Origin::Allocated);
    }
}

pub struct Kernel {
    pub device: &'static Device,
    pub metadata: Metadata,
    layout: Vec<(usize, usize)>,
    loaded: Arc<Loaded>,
}

impl Kernel {
    pub fn new(metadata: Metadata, loaded: &Arc<Loaded>) -> Self {
        let (device, layout) = (loaded.device, metadata.layout());
        if let Runner::Emulation(emulated) = &loaded.runner {
            emulated.check_layout(&layout);
        }
        if metadata.wavefront != model(device).wavefront {
            complain!("{} was built for wavefronts of {}", metadata.name, metadata.wavefront);
        }
        Self { device, metadata, layout, loaded: loaded.clone() }
    }

    /// # Safety
    /// The packet must point at the kernel's arguments, which may lead to any host memory.
    pub unsafe fn run(&self, packet: Packet, is_cooperative: bool) {
        let Metadata { name, symbol, static_local_bytes, .. } = &self.metadata;
        if let Err(mistake) = self.check(&packet) {
            return complain!("{name} {mistake}");
        }
        // SAFETY: the caller vouches for the arguments.
        audit::note("dispatch", unsafe { self.account(&packet) });
        let length = self.layout.last().map_or(0, |(offset, size)| offset + size);
        // SAFETY: the caller vouches for the arguments, and for what they lead to.
        unsafe {
            let block = || slice::from_raw_parts(packet.arguments.max(1) as *const u8, length);
            match &self.loaded.runner {
                Runner::Interpreter(program) => {
                    let descriptor = self.loaded.image.symbol(symbol).expect("it has one").offset;
                    let is_remote = |at| memory::find(at).is_some_and(|it| it.kind != Kind::Device);
                    let dispatch = Dispatch { packet, descriptor, is_cooperative, is_remote };
                    program.run(&dispatch).unwrap_or_else(|error| complain!("{name}: {error:#}"));
                }
                Runner::Emulation(emulated) => {
                    let group_size = packet.group_size.map(u32::from);
                    let local_bytes = packet.local_bytes as usize - static_local_bytes;
                    let grid = Grid { groups: packet.groups(), group_size, local_bytes };
                    emulated.run(&grid, block(), is_cooperative);
                }
                Runner::Blit => blit::run(name, &self.layout, block()),
            }
        }
    }

    /// What a launch asks for, without the addresses that its runtime chose. A line has a name and
    /// a value.
    ///
    /// # Safety
    /// The packet must point at the kernel's arguments.
    unsafe fn account(&self, packet: &Packet) -> String {
        let Packet { header, setup, group_size, items, private_bytes, local_bytes, .. } = *packet;
        let mut text = format!(
            "type {}\nbarrier {}\nsetup {setup}\ngroup {group_size:?}\nitems {items:?}\n\
             private {private_bytes}\nlocal {local_bytes}\nreserved {:?}\nfences {:?}\n",
            header & 0xFF,
            header >> 8 & 1,
            (header >> 13, packet.reserved0, packet.reserved2),
            [9, 11].map(|at| header >> at & 3),
        );
        for (kind, offset, size) in self.metadata.arguments().filter(|it| it.0 != "global_buffer") {
            // SAFETY: the caller vouches for the arguments.
            let bytes =
                unsafe { slice::from_raw_parts((packet.arguments + offset) as *const u8, size) };
            text += &match kind {
                "hidden_multigrid_sync_arg" => format!("{kind} {}\n", bytes != [0; 8]),
                _ => format!("{kind} {bytes:?}\n"),
            };
        }
        text
    }

    fn check(&self, packet: &Packet) -> Result<(), String> {
        let Metadata { static_local_bytes, private_bytes, max_group_size, .. } = self.metadata;
        if (packet.local_bytes as usize) < static_local_bytes
            || (packet.private_bytes as usize) < private_bytes
        {
            return Err("has less local or private memory than it declares".into());
        }
        if !packet.arguments.is_multiple_of(16) {
            return Err("has arguments that are not aligned to 16 bytes".into());
        }
        // HIP's own kernels exceed the limit that they were built with.
        let Some((origin, start)) = self.loaded.origin else { return Ok(()) };
        if packet.group_size.map(u32::from).iter().product::<u32>() > max_group_size {
            return Err(format!("cannot run in groups of {:?}", packet.group_size));
        }
        // SAFETY: HSA requires a code object's bytes to outlive its reader, which the caller keeps.
        if unsafe { (origin as *const [u8; 32]).read() } != start {
            return Err("is in a code object that has been freed or changed".into());
        }
        Ok(())
    }
}
