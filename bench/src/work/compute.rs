//! Kernels from SPIR-V, beside the same algorithms in CUDA C++ or the same SPIR-V on OpenCL.

use anyhow::{Result, ensure};

use crate::kernels::{self, COMPUTE, GROUP, TILE};
use crate::runtime::Launch;
use crate::workspace::{Batch, NotOffered, Workspace, time};

const LAUNCHES: usize = 10;
const SAMPLES: usize = 37;

/// Each takes `(out, x, y, n)`.
#[derive(Clone, Copy)]
pub enum Algorithm {
    Saxpy,
    Reduction,
    Stencil,
    Matmul,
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
        }
    }
}

/// Times `algorithm` with `n` elements, or on a square that has `n` in a row.
pub fn kernel<'a>(space: &'a Workspace<'_>, algorithm: Algorithm, n: usize) -> Result<Batch<'a>> {
    let line = |n| (n, [[n / GROUP, 1], [GROUP, 1]]);
    let square = |n| (n, [[n / TILE; 2], [TILE; 2]]);
    let (name, (n, shape)) = match algorithm {
        Algorithm::Saxpy => (c"saxpy", line(space.size(n, 1 << 12))),
        Algorithm::Reduction => (c"reduction", line(space.size(n, 1 << 12))),
        Algorithm::Stencil => (c"stencil", square(space.size(n, 64))),
        Algorithm::Matmul => (c"matmul", square(space.size(n, 32))),
    };
    let image =
        if space.is_driver() { kernels::baseline(space.plan.architecture)? } else { COMPUTE };
    let kernel = match space.kernel(image, name) {
        Err(error) if space.is_extra() => return Err(error.context(NotOffered)),
        built => built?,
    };

    let items: usize = shape.as_flattened().iter().product();
    let outputs = if matches!(algorithm, Algorithm::Reduction) { items / GROUP } else { items };
    let (queue, out) = (space.queue(true)?, space.memory(false, 4 * outputs)?);
    let input = |value: fn(usize) -> f32| {
        let at = space.memory(false, 4 * items)?;
        space.write(queue, at, &(0..items).map(value).collect::<Vec<_>>()).map(|()| at)
    };
    let launch = Launch::new(kernel, shape, &[out, input(x)?, input(y)?], n as u32);
    let samples = move || (0..=SAMPLES).map(move |it| it * (outputs - 1) / SAMPLES);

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
            ensure!(got == expected, "element {i} is {got}, not {expected}");
        }
        Ok(seconds)
    }))
}
