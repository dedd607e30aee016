//! Heat spreads through a plate whose top edge is held at 100 degrees.

use urus::{Arg, Device, Program, Queue};

const SIDE: usize = 64;
const STEPS: usize = 200;

fn main() -> urus::Result {
    let device = Device::preferred()?;
    let spread = Program::from_opencl_c(&device, include_str!("heat.cl"))?.kernel("spread")?;
    let queue = Queue::new(&device)?;

    let mut plate = vec![0f32; SIDE * SIDE];
    plate[..SIDE].fill(100.0);
    let (mut now, mut next) = (queue.upload(&plate)?, queue.upload(&plate)?);

    let side = SIDE as i32;
    for _ in 0..STEPS {
        let arguments = [Arg::output(&mut next), Arg::input(&now), Arg::value(&side)];
        // SAFETY: each work-item writes its own inner cell, whose neighbours are all on the plate.
        unsafe { queue.launch(&spread, [SIDE - 2, SIDE - 2], &arguments) }?;
        std::mem::swap(&mut now, &mut next);
    }

    let sum: f64 = queue.download(&now)?.into_iter().map(f64::from).sum();
    println!("{}: the mean is {:.3} degrees", device.name()?, sum / plate.len() as f64);
    Ok(())
}
