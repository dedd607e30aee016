//! Copies to, from and between HIP's arrays.

use hip_sys::*;
use ur_core::images::Form;
use ur_core::sys::*;
use ur_core::{ImageCopy, ImageSide, Result, require};
use ur_gpu::{CopySide, StreamHandle, ask, driver_call};

use crate::api::{check, status};

/// Adds a copy to a stream.
///
/// HIP takes the layers of an array of lines as that array's rows, but as slices in plain memory.
/// Between such an array and an image of another form, each layer is copied by itself.
pub fn submit(stream: StreamHandle, copy: &ImageCopy) -> Result {
    let (sides, [width, height, depth]) = (CopySide::both(copy), copy.extent);
    check_copy(sides, copy.texel_bytes)?;
    let row = width * copy.texel_bytes;
    let is_lines = |side| matches!(side, ImageSide::Image { form: Form::Lines, .. });
    let are_lines = [copy.to, copy.from].map(is_lines);
    let from_layer = |layer| {
        [0, 1].map(|which| {
            let [x, y, z] = sides[which].origin;
            let origin = if are_lines[which] { [x, z + layer, 0] } else { [x, y, z + layer] };
            CopySide { origin, ..sides[which] }
        })
    };
    if are_lines == [false; 2] {
        copy_box(stream, sides, [row, height, depth], height)
    } else if are_lines == sides.map(|side| side.array != 0) {
        copy_box(stream, from_layer(0), [row, depth, 1], 1)
    } else {
        (0..depth).try_for_each(|layer| copy_box(stream, from_layer(layer), [row, 1, 1], 1))
    }
}

/// Refuses what HIP would copy wrongly. Its kernels move whole words, and convert between channels.
fn check_copy(sides: [CopySide; 2], texel_bytes: usize) -> Result {
    let alignment = texel_bytes.min(4);
    for CopySide { address, .. } in sides {
        require!(
            address.is_multiple_of(alignment),
            UR_RESULT_ERROR_INVALID_VALUE,
            "HIP copies these texels at multiples of {alignment}, not at {address:#x}"
        );
    }
    let bits = |side: CopySide| {
        ask!(hipGetChannelDesc(_, side.array as _)).map(|it: hipChannelFormatDesc| it.x)
    };
    require!(
        sides.iter().any(|side| side.array == 0) || bits(sides[0])? == bits(sides[1])?,
        UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
        "HIP cannot copy between images whose channels differ in size"
    );
    Ok(())
}

/// One call to HIP. `width` counts bytes, and a slice in plain memory has `rows` rows.
fn copy_box(
    stream: StreamHandle,
    [to, from]: [CopySide; 2],
    [width, height, depth]: [usize; 3],
    rows: usize,
) -> Result {
    let kind = |it: CopySide| if it.array == 0 { hipMemoryTypeUnified } else { hipMemoryTypeArray };
    let mut request = HIP_MEMCPY3D {
        srcXInBytes: from.origin[0],
        srcY: from.origin[1],
        srcZ: from.origin[2],
        srcMemoryType: kind(from),
        srcDevice: from.address as _,
        srcArray: from.array as _,
        srcPitch: width,
        srcHeight: rows,
        dstXInBytes: to.origin[0],
        dstY: to.origin[1],
        dstZ: to.origin[2],
        dstMemoryType: kind(to),
        dstDevice: to.address as _,
        dstArray: to.array as _,
        dstPitch: width,
        dstHeight: rows,
        WidthInBytes: width,
        Height: height,
        Depth: depth,
        ..Default::default()
    };
    // HIP writes to the request, though it takes it as constant.
    driver_call!(hipDrvMemcpy3DAsync(&raw mut request, stream.get()))
}
