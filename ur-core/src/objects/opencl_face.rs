//! The part of an object that an OpenCL handle points to.

use std::ffi::c_void;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed};

use super::{Buffer, Context, Kernel, Platform, PlatformDevice, Program};
use crate::UrAdapter;

#[derive(Default)]
#[repr(C)]
pub struct OpenClFace {
    /// OpenCL's loader calls through a handle's first word.
    table: AtomicUsize,
    /// The UR handle of the object that it is in.
    owner: AtomicPtr<c_void>,
}

impl OpenClFace {
    /// Fills it in, and gives its address.
    pub fn show(&self, table: usize, owner: *mut c_void) -> usize {
        self.table.store(table, Relaxed);
        self.owner.store(owner, Relaxed);
        std::ptr::from_ref(self).expose_provenance()
    }

    pub fn owner(&self) -> *mut c_void {
        self.owner.load(Relaxed)
    }
}

pub trait HasOpenClFace {
    fn face(&self) -> &OpenClFace;
}

macro_rules! faces {
    ($($object:ident)*) => {$(
        impl<A: UrAdapter> HasOpenClFace for $object<A> {
            fn face(&self) -> &OpenClFace {
                &self.opencl
            }
        }
    )*};
}
faces!(Platform PlatformDevice Context Program Kernel Buffer);
