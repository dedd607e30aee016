//! Kernels from SPIR-V, beside the same algorithms in CUDA C++ or the same SPIR-V on OpenCL.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::kernels::{COMPUTE, GROUP, TILE, TWINS};
use crate::runtime::Launch;
use crate::workspace::{Batch, NotOffered, Workspace, time};

const LAUNCHES: usize = 10;
const SAMPLES: usize = 37;
/// Time enough for a hot kernel to get its variant.
const SETTLING: Duration = Duration::from_millis(600);

/// Each takes `(out, x, y, n)`.
#[derive(Clone, Copy)]
pub enum Algorithm {
    Saxpy,
    Reduction,
    Stencil,
    Matmul,
    Registers,
    WideLoads,
    Contraction,
    FastMaths,
    Collectives,
    Divisors,
}

// Small whole numbers keep every sum exact, in whatever order it is taken.
fn x(index: usize) -> f32 {
    (index % 7) as f32
}

fn y(index: usize) -> f32 {
    (index % 5) as f32
}

impl Algorithm {
    fn expected(self, i: usize, n: usize) -> f32 {
        let (row, column) = (i / n, i % n);
        match self {
            Self::Saxpy => 2.0 * x(i) + y(i),
            Self::Reduction => (i * GROUP..(i + 1) * GROUP).map(|k| x(k) + y(k)).sum(),
            Self::Stencil if [row, column].iter().any(|&it| it == 0 || it == n - 1) => y(i),
            Self::Stencil => y(i) + x(i - 1) + x(i + 1) + x(i - n) + x(i + n) - 4.0 * x(i),
            Self::Matmul => (0..n).map(|k| x(row * n + k) * y(k * n + column)).sum(),
            Self::Registers => {
                let product = |at, k| x(at + k / 8 * 32) * y(at + k % 8 * 32) * (k % 3 + 1) as f32;
                (0..64 * 96).map(|it| product(it / 96 * 32 + i % 32, it % 96)).sum()
            }
            Self::WideLoads => {
                let bytes =
                    |of: fn(_) -> f32| (4 * i..4 * i + 4).flat_map(move |k| of(k).to_le_bytes());
                bytes(x).zip(bytes(y)).map(|(a, b)| f32::from(a) * f32::from(b)).sum()
            }
            Self::Contraction => {
                [x(i), y(i)].map(|c| (0..512).fold(0.0, |a: f32, _| a * a - c / 32.0)).iter().sum()
            }
            Self::FastMaths => {
                let term =
                    |value: f32| value.sqrt() + (-value).exp() / (value + 1.0) + value.ln_1p();
                (1..=64).map(|step| term(x(i) + step as f32 / 8.0)).sum()
            }
            Self::Collectives => {
                let first = i / GROUP * GROUP;
                let terms = (first..=i).map(x).chain((first..first + GROUP).map(y));
                terms.flat_map(|term| (0..8).map(move |step| term + step as f32)).sum()
            }
            Self::Divisors => {
                let next =
                    |value: u32, step| value.wrapping_mul(2_654_435_761) % (n as u32 - 3) + step;
                (0..64).fold(i as u32, next) as f32
            }
        }
    }

    /// The share by which an answer may be off.
    fn tolerance(self) -> f32 {
        if matches!(self, Self::Contraction | Self::FastMaths) { 1e-4 } else { 0.0 }
    }
}

/// Times `algorithm` with `n` elements, or on a square that has `n` in a row.
pub fn kernel<'a>(space: &'a Workspace<'_>, algorithm: Algorithm, n: usize) -> Result<Batch<'a>> {
    let line = |n| (n, [[n / GROUP, 1], [GROUP, 1]]);
    let square = |n| (n, [[n / TILE; 2], [TILE; 2]]);
    let twin = |name| (&TWINS, name, line(space.size(n, 1 << 12)));
    let (pair, name, (n, shape)) = match algorithm {
        Algorithm::Saxpy => (&COMPUTE, c"saxpy", line(space.size(n, 1 << 12))),
        Algorithm::Reduction => (&COMPUTE, c"reduction", line(space.size(n, 1 << 12))),
        Algorithm::Stencil => (&COMPUTE, c"stencil", square(space.size(n, 64))),
        Algorithm::Matmul => (&COMPUTE, c"matmul", square(space.size(n, 32))),
        Algorithm::Registers => twin(c"registers"),
        Algorithm::WideLoads => twin(c"wide_loads"),
        Algorithm::Contraction => twin(c"contraction"),
        Algorithm::FastMaths => twin(c"fast_maths"),
        Algorithm::Collectives => twin(c"collectives"),
        Algorithm::Divisors => twin(c"divisors"),
    };
    let image =
        if space.is_driver() { pair.baseline(space.plan.architecture)? } else { pair.spirv };
    let kernel = match space.kernel(image, name) {
        Err(error) if space.is_extra() => return Err(error.context(NotOffered)),
        built => built?,
    };

    let items: usize = shape.as_flattened().iter().product();
    let outputs = if matches!(algorithm, Algorithm::Reduction) { items / GROUP } else { items };
    let (queue, out) = (space.queue(true)?, space.memory(false, 4 * outputs)?);
    let inputs = if matches!(algorithm, Algorithm::WideLoads) { 4 * items } else { items };
    let input = |value: fn(usize) -> f32| {
        let at = space.memory(false, 4 * inputs)?;
        space.write(queue, at, &(0..inputs).map(value).collect::<Vec<_>>()).map(|()| at)
    };
    let launch = Launch::new(kernel, shape, &[out, input(x)?, input(y)?], n as u32);
    let samples = move || (0..=SAMPLES).map(move |it| it * (outputs - 1) / SAMPLES);

    let mut must_settle = !space.is_driver() && !space.plan.is_small;
    Ok(Box::new(move || {
        samples().try_for_each(|i| space.write(queue, out + 4 * i, &[f32::NAN]))?;
        let seconds = time(LAUNCHES, || {
            for _ in 0..LAUNCHES {
                space.runtime.launch(queue, &launch, None, false)?;
            }
            space.runtime.finish(queue)
        })?;
        for i in samples() {
            let (got, expected) =
                (f32::from_bits(space.word(queue, out + 4 * i)?), algorithm.expected(i, n));
            let is_right = (got - expected).abs() <= algorithm.tolerance() * expected.abs();
            ensure!(is_right, "element {i} is {got}, not {expected}");
        }
        if std::mem::take(&mut must_settle) {
            std::thread::sleep(SETTLING);
        }
        Ok(seconds)
    }))
}
