//! Arrays and mipmaps. Their texels are packed in device memory, as the host's kernels expect.

use std::collections::BTreeMap;

use cuda_sys::*;
use parking_lot::Mutex;
use simulated_device::memory::{self, Kind, Origin, Rows};
use simulated_device::{Device, Handles, Out};
use urus_compiler::images::{Channel, Form, Layout, Order};

use crate::call::*;
use crate::context;
use crate::stream::synchronize_device;

static ARRAYS: Handles<Array> = Handles::new("array");
static MIPMAPS: Handles<Mipmap> = Handles::new("mipmap");

#[derive(Clone, Copy)]
pub struct Array {
    pub address: usize,
    /// Its channels count as integers. A texture may read them as normalised.
    pub layout: Layout,
    pub takes_surfaces: bool,
    device: &'static Device,
    is_level: bool,
}

struct Mipmap {
    whole: Array,
    /// The handles of the levels that have been asked for.
    levels: Mutex<BTreeMap<u32, usize>>,
}

pub fn layout(
    form: Form,
    size: [usize; 3],
    format: CUarray_format,
    channels: u32,
) -> Outcome<Layout> {
    let channel = match format {
        CU_AD_FORMAT_UNSIGNED_INT8 => Channel::U8,
        CU_AD_FORMAT_UNSIGNED_INT16 => Channel::U16,
        CU_AD_FORMAT_UNSIGNED_INT32 => Channel::U32,
        CU_AD_FORMAT_SIGNED_INT8 => Channel::I8,
        CU_AD_FORMAT_SIGNED_INT16 => Channel::I16,
        CU_AD_FORMAT_SIGNED_INT32 => Channel::I32,
        CU_AD_FORMAT_HALF => Channel::F16,
        CU_AD_FORMAT_FLOAT => Channel::F32,
        _ => return Err(breach!(INVALID_VALUE, "the format is {format:?}")),
    };
    let order = match channels {
        1 => Order::R,
        2 => Order::Rg,
        4 => Order::Rgba,
        _ => return Err(breach!(INVALID_VALUE, "a texel has {channels} channels")),
    };
    Ok(Layout { form, size, levels: 1, channel, order })
}

impl Array {
    fn new(shape: &CUDA_ARRAY3D_DESCRIPTOR, levels: u32) -> Outcome<Self> {
        let size = [shape.Width, shape.Height, shape.Depth];
        let form = match (size.map(|it| it > 0), shape.Flags & CUDA_ARRAY3D_LAYERED != 0) {
            ([true, false, false], false) => Form::Line,
            ([true, true, false], false) => Form::Plane,
            ([true, true, true], false) => Form::Volume,
            ([true, false, true], true) => Form::Lines,
            ([true, true, true], true) => Form::Planes,
            _ => return Err(breach!(INVALID_VALUE, "no array has the size {size:?}")),
        };
        let first = layout(form, size.map(|it| it.max(1)), shape.Format, shape.NumChannels)?;
        let (layout, device) = (Layout { levels, ..first }, context::current()?);
        let address = memory::allocate(Kind::Device, device, layout.bytes(), 16);
        let takes_surfaces = shape.Flags & CUDA_ARRAY3D_SURFACE_LDST != 0;
        Ok(Self {
            address: address.ok_or(OUT_OF_MEMORY)?,
            layout,
            takes_surfaces,
            device,
            is_level: false,
        })
    }

    pub fn get(handle: usize) -> Outcome<Self> {
        Ok(*ARRAYS.get(handle).ok_or(INVALID_HANDLE)?)
    }

    pub fn of_mipmap(handle: usize) -> Outcome<Self> {
        Ok(MIPMAPS.get(handle).ok_or(INVALID_HANDLE)?.whole)
    }

    /// Where a box is in it. The first of both triples is in bytes.
    pub fn rows(&self, origin: [usize; 3], extent: [usize; 3]) -> Outcome<Rows> {
        let ([_, height, depth], row) = (self.layout.size, self.layout.row_bytes());
        let fits = (0..3).all(|axis| origin[axis] + extent[axis] <= [row, height, depth][axis]);
        let is_whole = (origin[0] | extent[0]).is_multiple_of(self.layout.texel_bytes());
        demand!(fits && is_whole, INVALID_VALUE, "{extent:?} from {origin:?} of {:?}", self.layout);
        Ok(Rows::within(self.address, origin, row, row * height))
    }

    fn free(&self) -> Outcome {
        demand!(!self.is_level, INVALID_VALUE, "a level goes with its mipmap");
        synchronize_device(self.device);
        health(memory::release(self.address, Origin::Allocated).ok_or(INVALID_VALUE)?.device)
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuArray3DCreate_v2(array: Out<usize>, shape: &CUDA_ARRAY3D_DESCRIPTOR) -> CUresult {
    call(|| Array::new(shape, 1).map(|it| array.set(ARRAYS.insert(it))))
}

#[unsafe(no_mangle)]
extern "C" fn cuArrayDestroy(array: usize) -> CUresult {
    release(|| ARRAYS.remove(array).ok_or(INVALID_HANDLE)?.free())
}

#[unsafe(no_mangle)]
extern "C" fn cuMipmappedArrayCreate(
    mipmap: Out<usize>,
    shape: &CUDA_ARRAY3D_DESCRIPTOR,
    levels: u32,
) -> CUresult {
    call(|| {
        let whole = Array::new(shape, levels)?;
        mipmap.set(MIPMAPS.insert(Mipmap { whole, levels: Mutex::default() }));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMipmappedArrayGetLevel(array: Out<usize>, mipmap: usize, level: u32) -> CUresult {
    call(|| {
        let mipmap = MIPMAPS.get(mipmap).ok_or(INVALID_HANDLE)?;
        let whole @ Array { address, layout, .. } = mipmap.whole;
        demand!(level < layout.levels, INVALID_VALUE, "there is no level {level}");
        let (address, layout) = (address + layout.level_offset(level), layout.level(level));
        let add = || ARRAYS.insert(Array { address, layout, is_level: true, ..whole });
        array.set(*mipmap.levels.lock().entry(level).or_insert_with(add));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMipmappedArrayDestroy(mipmap: usize) -> CUresult {
    release(|| {
        let mipmap = MIPMAPS.remove(mipmap).ok_or(INVALID_HANDLE)?;
        mipmap.levels.lock().values().for_each(|&level| drop(ARRAYS.remove(level)));
        mipmap.whole.free()
    })
}
