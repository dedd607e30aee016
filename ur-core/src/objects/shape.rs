//! Turns the user's range into a shape that the kernel and the device can run.

use ur_sys::*;

use crate::{DeviceProperties, KernelProperties, Result, Shape, require};

const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE;

/// The work-items that the user asks for. Unused dimensions have offset 0 and sizes of 1.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub dimensions: u32,
    pub offset: [usize; 3],
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
}

/// All that bounds the groups of one kernel on one device.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub required: Option<[usize; 3]>,
    pub max_size: usize,
    pub max_extent: [usize; 3],
    pub max_groups: [usize; 3],
    /// The size to aim for when the user gives none.
    pub preferred_size: usize,
    pub accepts_partial_groups: bool,
}

impl Bounds {
    pub fn new(
        device: &DeviceProperties,
        kernel: &KernelProperties,
        max_extent: Option<[usize; 3]>,
    ) -> Self {
        // A GPU is fastest with middling groups. On a CPU a group is a loop, and longer is better.
        let preferred_size = if device.kind == UR_DEVICE_TYPE_CPU { 1024 } else { 256 };
        let max_extent = max_extent.unwrap_or(device.max_group_extent);
        Self {
            required: kernel.required_group_size,
            max_size: kernel.max_group_size,
            max_extent: [0, 1, 2].map(|axis| max_extent[axis].min(device.max_group_extent[axis])),
            max_groups: if kernel.accepts_any_group_count {
                [usize::MAX; 3]
            } else {
                device.max_groups
            },
            preferred_size: kernel.max_group_size.min(preferred_size),
            accepts_partial_groups: kernel.accepts_partial_groups,
        }
    }

    /// Checks the user's group size, or chooses one. The range is not empty.
    #[inline(always)]
    pub fn shape(&self, &Range { dimensions, offset, global, local }: &Range) -> Result<Shape> {
        // Most launches are one row of work-items, and plainly fit.
        if let ([_, 0, 0], [_, 1, 1], Some([side, 1, 1]), None) =
            (offset, global, local, self.required)
            && (1..=self.max_size.min(self.max_extent[0])).contains(&side)
            && (side == 1 || global[0].is_multiple_of(side))
            && global[0] <= self.max_groups[0]
            && offset[0].checked_add(global[0]).is_some()
        {
            let (offset, global) = ([offset[0], 0, 0], [global[0], 1, 1]);
            return Ok(Shape { dimensions, offset, global, local: [side, 1, 1] });
        }
        let local = match local.or(self.required) {
            Some(local) => self.check(global, local).map(|()| local)?,
            None => self.choose(global, self.accepts_partial_groups),
        };
        for axis in 0..3 {
            let (size, side, limit) = (global[axis], local[axis], self.max_groups[axis]);
            require!(
                size <= limit || size.div_ceil(side) <= limit,
                UR_RESULT_ERROR_INVALID_VALUE,
                "{size} work-items in groups of {side} are more than the {limit} groups that dimension {axis} can have"
            );
            let fits = offset[axis].checked_add(size).is_some();
            require!(
                fits,
                UR_RESULT_ERROR_INVALID_VALUE,
                "the offset and size of dimension {axis} overflow"
            );
        }
        Ok(Shape { dimensions, offset, global, local })
    }

    #[inline(always)]
    fn check(&self, global: [usize; 3], local: [usize; 3]) -> Result {
        if let Some(required) = self.required {
            require!(
                local == required,
                INVALID,
                "the work-group is {local:?}, but the kernel requires {required:?}"
            );
        }
        let size = local.into_iter().fold(1, usize::saturating_mul);
        require!(
            size <= self.max_size,
            INVALID,
            "the work-group {local:?} has {size} work-items, and this kernel can have at most {}",
            self.max_size
        );
        for axis in 0..3 {
            require!(
                local[axis] <= self.max_extent[axis],
                INVALID,
                "the work-group {local:?} is larger than {:?}",
                self.max_extent
            );
            require!(
                local[axis] == 1 || global[axis].is_multiple_of(local[axis]),
                INVALID,
                "the work-group {local:?} does not divide the range {global:?}"
            );
        }
        Ok(())
    }

    /// A good group size. It divides the range, unless `partial` allows otherwise.
    pub fn choose(&self, global: [usize; 3], partial: bool) -> [usize; 3] {
        let fits = |axis: usize, size: usize| partial || global[axis].is_multiple_of(size);
        // Each side first gets what it needs to keep the number of groups within the limit.
        let mut local = [0, 1, 2].map(|axis| {
            let least = global[axis].div_ceil(self.max_groups[axis]).max(1);
            (least..=self.max_extent[axis].min(self.max_size))
                .find(|&size| fits(axis, size))
                .unwrap_or(1)
        });
        if local.iter().product::<usize>() > self.max_size {
            return [1; 3];
        }
        // Then each grows, x first: neighbours in x are neighbours in memory.
        for axis in 0..3 {
            let others = local.iter().product::<usize>() / local[axis];
            let most = (self.preferred_size / others).min(self.max_extent[axis]).min(global[axis]);
            local[axis] =
                (local[axis]..=most).rev().find(|&size| fits(axis, size)).unwrap_or(local[axis]);
        }
        local
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GPU: Bounds = Bounds {
        required: None,
        max_size: 1024,
        max_extent: [1024, 1024, 64],
        max_groups: [i32::MAX as usize, 65_535, 65_535],
        preferred_size: 256,
        accepts_partial_groups: false,
    };

    fn local(bounds: Bounds, global: [usize; 3], local: Option<[usize; 3]>) -> Result<[usize; 3]> {
        bounds
            .shape(&Range { dimensions: 3, offset: [0; 3], global, local })
            .map(|shape| shape.local)
    }

    #[test]
    fn a_chosen_group_divides_the_range_unless_it_need_not() {
        assert_eq!(local(GPU, [1 << 20, 1, 1], None).unwrap(), [256, 1, 1]);
        assert_eq!(local(GPU, [7, 1021, 67], None).unwrap(), [7, 1, 1]);
        assert_eq!(local(GPU, [1, 1, 4096], None).unwrap(), [1, 1, 64]);
        let lenient = Bounds { accepts_partial_groups: true, ..GPU };
        assert_eq!(local(lenient, [1021, 1, 1], None).unwrap(), [256, 1, 1]);
    }

    #[test]
    fn a_long_y_gets_enough_of_the_group_to_fit_the_grid() {
        assert_eq!(local(GPU, [256, 1 << 18, 1], None).unwrap(), [32, 8, 1]);
        assert_eq!(
            local(GPU, [1, 1_000_003, 1], None).unwrap_err().result(),
            UR_RESULT_ERROR_INVALID_VALUE
        );
    }

    #[test]
    fn the_size_limit_is_on_the_product_of_the_sides() {
        let hungry = Bounds { max_size: 512, ..GPU };
        assert_eq!(local(hungry, [32, 32, 1], Some([32, 32, 1])).unwrap_err().result(), INVALID);
        assert_eq!(local(hungry, [32, 32, 1], Some([0, 32, 1])).unwrap_err().result(), INVALID);
    }
}
