//! cuFFT and hipFFT.

use std::sync::Arc;

use crate::arguments::{Arguments, reachable};
use crate::cpu::{alone, call, spoil};
use crate::{Outcome, Work, demand};

const WORK_BYTES: usize = 1000;

#[derive(Clone, Default)]
pub struct Plan {
    /// Its place in `Dialect::fft_types`, once it is made.
    kind: Option<usize>,
    /// As FFTW has them: a length, with a step in the input and in the output. The batch is last.
    axes: Vec<[i64; 3]>,
    brings_workspace: bool,
    workspace: usize,
}

impl Plan {
    /// The work of a function, or none if it only changes the plan.
    pub fn call(&mut self, family: &str, next: &mut Arguments) -> Outcome<Option<Work>> {
        match family {
            "SetAutoAllocation" => self.brings_workspace = next.int() == 0,
            "SetWorkArea" => self.workspace = next.array(WORK_BYTES)?,
            "MakePlanMany64" => self.make(next)?,
            _ => return self.execute(family, next).map(Some),
        }
        Ok(None)
    }

    /// The length along the last axis, in the input or the output.
    fn stored(kind: usize, side: usize, length: i64) -> i64 {
        if kind / 2 == 2 - side { length / 2 + 1 } else { length }
    }

    fn make(&mut self, next: &mut Arguments) -> Outcome {
        let rank = next.count()?;
        demand(self.kind.is_none() && (1..=3).contains(&rank), "a second plan, or a bad rank")?;
        let lengths = next.list(rank)?;
        let mut side = || Outcome::Ok((next.list(rank)?, next.word() as i64, next.word() as i64));
        let sides = [side()?, side()?];
        let (kind, count) = (next.choice(&next.dialect.fft_types)?, next.word() as i64);
        self.axes = lengths.iter().chain([&count]).map(|&length| [length, 0, 0]).collect();
        for (side, (outer, mut step, distance)) in sides.into_iter().enumerate() {
            demand(
                step > 0 && distance > 0 && count > 0,
                "a step, distance or batch is not positive",
            )?;
            for axis in (0..rank).rev() {
                let length = lengths[axis];
                let stored =
                    if axis == rank - 1 { Self::stored(kind, side, length) } else { length };
                demand(length > 0 && stored <= outer[axis], "a length does not fit its embedding")?;
                self.axes[axis][1 + side] = step;
                step *= outer[axis];
            }
            self.axes[rank][1 + side] = distance;
        }
        self.kind = Some(kind);
        next.write(WORK_BYTES)
    }

    fn execute(&self, family: &str, next: &mut Arguments) -> Outcome<Work> {
        let class = ["ExecC2C", "ExecR2C", "ExecC2R"]
            .iter()
            .position(|it| *it == family)
            .expect("all are simulated");
        let kind = 2 * class + usize::from(next.real_size == 8);
        demand(self.kind == Some(kind), "the plan is for another type")?;
        demand(!self.brings_workspace || self.workspace != 0, "the plan has no work area")?;
        let Self { axes, workspace, .. } = self.clone();
        let (rank, real_size) = (axes.len() - 1, next.real_size);
        let mut array = |side: usize| {
            let reach = |(index, axis): (usize, &[i64; 3])| {
                let length =
                    if index == rank - 1 { Self::stored(kind, side, axis[0]) } else { axis[0] };
                (length - 1) * axis[1 + side]
            };
            let size = if class == 1 + side { real_size } else { 2 * real_size };
            let (at, bytes) = (
                next.word(),
                (1 + axes.iter().enumerate().map(reach).sum::<i64>()) as usize * size,
            );
            demand(at % (2 * real_size) == 0, "an array is not aligned like a complex number")?;
            Outcome::Ok((reachable(at, bytes)?, bytes))
        };
        let ((input, input_bytes), (output, _)) = (array(0)?, array(1)?);
        let direction = match class {
            0 => Some([-1, 1][next.choice(&next.dialect.fft_directions)?] as usize),
            _ => None,
        };
        let prefix = if real_size == 4 { "fftwf" } else { "fftw" };
        Ok(Arc::new(move || {
            const ESTIMATE_AND_UNALIGNED: usize = 1 << 6 | 1 << 1;
            let [dimensions, batch] = [0, rank].map(|it| axes[it..].as_ptr().expose_provenance());
            let mut words = vec![rank, dimensions, 1, batch, input, output];
            words.extend(direction.into_iter().chain([ESTIMATE_AND_UNALIGNED]));
            // SAFETY: both arrays have been checked against the axes.
            alone(|| unsafe {
                let plan = call(
                    &format!("{prefix}_plan_guru64_dft{}", ["", "_r2c", "_c2r"][class]),
                    &words,
                );
                assert_ne!(plan, 0, "FFTW has no plan for {axes:?}");
                call(&format!("{prefix}_execute"), &[plan]);
                call(&format!("{prefix}_destroy_plan"), &[plan]);
            });
            spoil(input, if class == 2 && input != output { input_bytes } else { 0 });
            (workspace != 0).then(|| spoil(workspace, WORK_BYTES));
        }))
    }
}
