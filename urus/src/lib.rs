//! A small, safe, SYCL-like library over the Urus loader.
//!
//! Handles free themselves, commands that share memory keep their order, and an error carries the
//! runtime's whole diagnostic. Only [running a kernel](Queue::launch) or loading native code is
//! `unsafe`.
//!
//! ```
//! use urus::{Arg, Device, Program, Queue};
//!
//! # let spirv = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance/kernels/basics.spv"));
//! // `spirv` holds this, built from OpenCL C or SYCL:
//! //
//! //     kernel void saxpy(global float *y, global const float *x, float a) {
//! //         size_t i = get_global_id(0);
//! //         y[i] = a * x[i] + y[i];
//! //     }
//! let device = Device::preferred()?;
//! let saxpy = Program::from_spirv(&device, spirv)?.kernel("saxpy")?;
//!
//! let queue = Queue::new(&device)?;
//! let x = queue.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
//! let mut y = queue.upload(&[10.0f32; 4])?;
//!
//! let range = [x.len()];
//! // SAFETY: the kernel touches one float of each for each work-item.
//! unsafe { queue.launch(&saxpy, range, &[Arg::output(&mut y), Arg::input(&x), Arg::value(&2f32)]) }?;
//!
//! assert_eq!(queue.download(&y)?, [12.0, 14.0, 16.0, 18.0]);
//! # Ok::<(), urus::Error>(())
//! ```

mod clang;
#[cfg(feature = "command")]
#[doc(hidden)]
pub mod command;
mod device;
mod error;
mod event;
mod launch;
pub mod libraries;
mod loader;
mod memory;
mod owned;
mod program;
mod queue;
mod runtime;

pub use bytemuck::Pod;
pub use device::{Device, DeviceType, Limits};
pub use error::{Error, Result};
pub use event::{Event, Transfer};
pub use launch::{Arg, Range};
pub use memory::{Memory, Place, View, ViewMut};
pub use program::{Build, Kernel, Program};
pub use queue::Queue;
pub use runtime::{Adapter, Runtime, Verdict};
