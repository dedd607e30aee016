//! Sorts instructions into their kinds, and carries out those that steer a wave or cross its lanes.

use anyhow::{Result, bail};

use crate::access::{Access, Memory};
use crate::compute::Compute;
use crate::number::{U32, U64};
use crate::operand::{Source, Target};
use crate::text::Line;
use crate::texture::TextureAccess;
use crate::wave::{EXEC, M0, SCC, State, VCC, Wave};

/// How the instructions start that only wait, hint, or keep caches coherent.
const IDLE: [&str; 17] = [
    "s_wait",
    "s_nop",
    "v_nop",
    "s_delay_alu",
    "s_clause",
    "s_sleep",
    "s_setprio",
    "s_set_inst_prefetch_distance",
    "s_prefetch",
    "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)",
    "s_barrier_signal -1",
    "s_dcache",
    "buffer_gl",
    "buffer_inv",
    "buffer_wbl2",
    "global_inv",
    "global_wb",
];

pub enum Instruction {
    Idle,
    Compute(Compute),
    Access(Access),
    Texture(TextureAccess),
    /// Goes this many bytes on, if the test holds.
    Branch(fn(&Wave) -> bool, i64),
    /// Notes the next instruction's address, or goes to another, or both.
    Jump {
        link: Option<Target>,
        to: Option<Source>,
    },
    Enter(State),
    /// Adds an index to the numbers of some vector registers: see [`Wave::indexed`].
    Index(Option<Source>, u8),
    /// Without a lane's number, it reads the first that is active.
    ReadLane(Target, Source, Option<Source>),
    WriteLane(Target, Source, Source),
    /// Each lane fetches from the lane whose number is a quarter of its address.
    Permute {
        to: Target,
        address: Source,
        offset: u64,
        data: Source,
    },
}

impl Instruction {
    pub fn decode(text: &str, generation: u32) -> Result<Self> {
        if IDLE.iter().any(|start| text.starts_with(start)) {
            return Ok(Self::Idle);
        }
        let line = Line::parse(text)?;
        let source = |index, kind| line.operand(index).map(|it| Source::new(it, kind));
        let target = |bits| Target::new(line.operand(0)?, bits);
        let branch = |test| {
            let words = text.rsplit(' ').next().unwrap_or_default().parse::<u16>()?;
            anyhow::Ok(Self::Branch(test, 4 * i64::from(words as i16)))
        };
        Ok(match line.mnemonic {
            "s_endpgm" => Self::Enter(State::Ended),
            "s_barrier" | "s_barrier_wait" => Self::Enter(State::AtBarrier),
            "s_trap" => bail!("the kernel has trapped"),

            "s_branch" => branch(|_| true)?,
            "s_cbranch_scc0" => branch(|wave| wave.scalar(SCC) == 0)?,
            "s_cbranch_scc1" => branch(|wave| wave.scalar(SCC) != 0)?,
            "s_cbranch_vccz" => branch(|wave| wave.mask(VCC) == 0)?,
            "s_cbranch_vccnz" => branch(|wave| wave.mask(VCC) != 0)?,
            "s_cbranch_execz" => branch(|wave| wave.mask(EXEC) == 0)?,
            "s_cbranch_execnz" => branch(|wave| wave.mask(EXEC) != 0)?,
            "s_getpc_b64" => Self::Jump { link: Some(target(64)?), to: None },
            "s_setpc_b64" => Self::Jump { link: None, to: Some(source(0, U64)?) },
            "s_swappc_b64" => Self::Jump { link: Some(target(64)?), to: Some(source(1, U64)?) },

            "s_set_gpr_idx_off" => Self::Index(None, 0),
            "s_set_gpr_idx_on" => {
                let named = ["SRC0", "SRC1", "SRC2", "DST"].map(|it| u8::from(text.contains(it)));
                Self::Index(
                    Some(source(0, U32)?),
                    named.iter().rev().fold(0, |all, it| all << 1 | it),
                )
            }

            "v_readfirstlane_b32" => Self::ReadLane(target(32)?, source(1, U32)?, None),
            "v_readlane_b32" => Self::ReadLane(target(32)?, source(1, U32)?, Some(source(2, U32)?)),
            "v_writelane_b32" => Self::WriteLane(target(32)?, source(1, U32)?, source(2, U32)?),
            "ds_bpermute_b32" => Self::Permute {
                to: target(32)?,
                address: source(1, U32)?,
                offset: line.number("offset")? as u64,
                data: source(2, U32)?,
            },

            _ => match (Access::decode(&line)?, TextureAccess::decode(&line)?) {
                (Some(access), _) => Self::Access(access),
                (_, Some(access)) => Self::Texture(access),
                _ => Self::Compute(Compute::decode(text, generation)?),
            },
        })
    }

    /// The wave is already at the instruction that follows.
    ///
    /// # Safety
    /// As for [`Access::run`].
    #[inline]
    pub unsafe fn run(&self, wave: &mut Wave, memory: &mut Memory) -> Result<()> {
        let width = u64::from(wave.width);
        let number = |lane: &Source, wave: &Wave| (lane.read(wave, 0, 0) % width) as usize;
        match self {
            Self::Idle => {}
            Self::Compute(compute) => compute.run(wave),
            // SAFETY: the caller's promise.
            Self::Access(access) => return unsafe { access.run(wave, memory) },
            // SAFETY: as above.
            Self::Texture(access) => return unsafe { access.run(wave) },
            Self::Branch(test, bytes) if test(wave) => {
                wave.next = wave.next.wrapping_add_signed(*bytes);
            }
            Self::Branch(..) => {}
            Self::Jump { link, to } => {
                let to = to.map_or(wave.next, |to| to.read(wave, 0, 0));
                link.inspect(|link| link.write(wave, 0, 0, wave.next));
                wave.next = to;
            }
            Self::Enter(state) => wave.state = *state,
            Self::Index(index, operands) => {
                index.inspect(|index| wave.set_scalar(M0, 32, index.read(wave, 0, 0)));
                wave.indexed = *operands;
            }
            Self::ReadLane(to, from, lane) => {
                let first = || wave.active().next().unwrap_or(0);
                let lane = lane.as_ref().map_or_else(first, |lane| number(lane, wave));
                to.write(wave, 0, 0, from.read(wave, lane, 0));
            }
            Self::WriteLane(to, from, lane) => {
                to.write(wave, number(lane, wave), 0, from.read(wave, 0, 0));
            }
            Self::Permute { to, address, offset, data } => {
                // A lane that is switched off offers zero.
                let mut offered = [0; 64];
                wave.active().for_each(|lane| offered[lane] = data.read(wave, lane, 0));
                for lane in wave.active() {
                    let from = (address.read(wave, lane, 0) + offset) / 4 % width;
                    to.write(wave, lane, 0, offered[from as usize]);
                }
            }
        }
        Ok(())
    }
}
