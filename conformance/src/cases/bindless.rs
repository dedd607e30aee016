//! Bindless images, whose handles a kernel takes as plain numbers.

use super::prelude::*;
use crate::kernels::BINDLESS_KERNELS;
use crate::pictures::*;

cases! {
    [USM, BINDLESS];
    memory_describes_itself,
    boxes_are_copied,
    boxes_of_arrays_are_copied[IMAGE_ARRAYS],
    every_rule_on_a_line_and_a_plane[SPIRV],
    every_rule_on_a_volume[SPIRV, DEEP_FILTERS],
    every_rule_on_an_array[SPIRV, IMAGE_ARRAYS, DEEP_FILTERS],
    each_dimension_has_its_own_addressing[SPIRV, AXIS_ADDRESSING, DEEP_FILTERS],
    sampled_image_gives_single_texels[SPIRV, FETCH],
    unsampled_image_is_read_and_written[SPIRV_SURFACES],
    pitched_usm_is_sampled[SPIRV, USM_IMAGES],
    mipmap_keeps_its_levels_apart[MIPMAPS],
    mipmap_is_sampled_by_level[SPIRV, MIPMAPS],
    mipmap_is_sampled_by_slope[SPIRV, MIPMAPS],
    mistakes,
}

const TEXEL: usize = size_of::<Colour>();

/// Image memory of [`FLOATS`], or one level of a mipmap's.
struct Memory<'a> {
    rig: &'a Rig<'a>,
    handle: usize,
    form: Form,
    description: ur_image_desc_t,
    is_owned: bool,
}

/// A handle for kernels.
struct Image<'a> {
    rig: &'a Rig<'a>,
    handle: usize,
    is_sampled: bool,
}

/// One side of a copy, and the copy's first texel in it.
#[derive(Clone, Copy)]
struct Side {
    at: *mut c_void,
    description: ur_image_desc_t,
    origin: [usize; 3],
    is_image: bool,
}

impl Side {
    fn host(picture: &mut Picture, origin: [usize; 3]) -> Self {
        let rows = Form { kind: VOLUME.kind, dimensions: 3, ..picture.form }.description();
        let description =
            ur_image_desc_t { r#type: picture.form.kind, rowPitch: rows.width * TEXEL, ..rows };
        Self { at: picture.texels.as_mut_ptr().cast(), description, origin, is_image: false }
    }
}

/// Copies a box, and waits for that. Along a row, the call counts bytes.
#[track_caller]
fn copy(rig: &Rig, to: Side, from: Side, part: Form) {
    let in_bytes = |[x, y, z]: [usize; 3]| [x * TEXEL, y, z];
    let mut region = ur_exp_image_copy_region_t {
        stype: UR_STRUCTURE_TYPE_EXP_IMAGE_COPY_REGION,
        pNext: Null.convert(),
        srcOffset: offset_of(in_bytes(from.origin)),
        dstOffset: offset_of(in_bytes(to.origin)),
        copyExtent: extent_of(in_bytes(part.size)),
    };
    let (direction, kinds) = match (from.is_image, to.is_image) {
        (true, true) => {
            (UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_DEVICE, UR_EXP_IMAGE_COPY_INPUT_TYPES_IMAGE_TO_IMAGE)
        }
        (true, false) => {
            (UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_HOST, UR_EXP_IMAGE_COPY_INPUT_TYPES_IMAGE_TO_MEM)
        }
        (false, true) => {
            (UR_EXP_IMAGE_COPY_FLAG_HOST_TO_DEVICE, UR_EXP_IMAGE_COPY_INPUT_TYPES_MEM_TO_IMAGE)
        }
        (false, false) => {
            (UR_EXP_IMAGE_COPY_FLAG_HOST_TO_DEVICE, UR_EXP_IMAGE_COPY_INPUT_TYPES_MEM_TO_MEM)
        }
    };
    let (source, target) = (&from.description, &to.description);
    enqueue!(urBindlessImagesImageCopyExp(
        &rig.queue,
        from.at,
        to.at,
        source,
        target,
        &FLOATS,
        &FLOATS,
        &mut region,
        direction,
        kinds
    ))
    .wait();
}

impl<'a> Memory<'a> {
    #[track_caller]
    fn new(rig: &'a Rig, form: Form, levels: u32) -> Self {
        let description = ur_image_desc_t { numMipLevel: levels, ..form.description() };
        let handle =
            get!(urBindlessImagesImageAllocateExp(&rig.context, rig.device, &FLOATS, &description));
        Self { rig, handle, form, description, is_owned: true }
    }

    #[track_caller]
    fn of(rig: &'a Rig, picture: &Picture) -> Self {
        let memory = Self::new(rig, picture.form, 0);
        memory.upload(picture);
        memory
    }

    /// A mipmap whose levels have nothing in common, and their pictures.
    #[track_caller]
    fn mipmap(rig: &'a Rig) -> (Self, Vec<Picture>) {
        let mipmap = Self::new(rig, Form { size: [16, 8, 1], ..PLANE }, 4);
        let fill = |number: u32| {
            let level = mipmap.level(number);
            let picture = Picture::new(level.form, number.into());
            level.upload(&picture);
            picture
        };
        let pictures = (0..4).map(fill).collect();
        (mipmap, pictures)
    }

    #[track_caller]
    fn level(&self, level: u32) -> Self {
        let (rig, size) = (self.rig, self.form.size.map(|it| (it >> level).max(1)));
        let handle =
            get!(urBindlessImagesMipmapGetLevelExp(&rig.context, rig.device, self.handle, level));
        let form = Form { size, ..self.form };
        Self { rig, handle, form, description: form.description(), is_owned: false }
    }

    fn side(&self, origin: [usize; 3]) -> Side {
        Side { at: self.handle as _, description: self.description, origin, is_image: true }
    }

    #[track_caller]
    fn upload(&self, picture: &Picture) {
        copy(self.rig, self.side([0; 3]), Side::host(&mut picture.clone(), [0; 3]), self.form);
    }

    #[track_caller]
    fn download(&self) -> Vec<Colour> {
        let mut picture = Picture::new(self.form, 99);
        copy(self.rig, Side::host(&mut picture, [0; 3]), self.side([0; 3]), self.form);
        picture.texels
    }

    #[track_caller]
    fn size(&self, name: ur_image_info_t) -> usize {
        let mut size = 0usize;
        ok!(urBindlessImagesImageGetInfoExp(&self.rig.context, self.handle, name, &mut size));
        size
    }

    #[track_caller]
    fn sampled(&self, sampler: &ur_sampler_desc_t) -> Image<'a> {
        let Self { rig, handle, description, .. } = self;
        let handle = get!(urBindlessImagesSampledImageCreateExp(
            &rig.context,
            rig.device,
            *handle,
            &FLOATS,
            description,
            sampler
        ));
        Image { rig, handle, is_sampled: true }
    }

    #[track_caller]
    fn unsampled(&self) -> Image<'a> {
        let Self { rig, handle, description, .. } = self;
        let handle = get!(urBindlessImagesUnsampledImageCreateExp(
            &rig.context,
            rig.device,
            *handle,
            &FLOATS,
            description
        ));
        Image { rig, handle, is_sampled: false }
    }

    /// A handle that samples a mipmap smoothly, between these levels.
    #[track_caller]
    fn sampled_between(&self, [least, most]: [f32; 2], blends_levels: bool) -> Image<'a> {
        let levels = ur_exp_sampler_mip_properties_t {
            stype: UR_STRUCTURE_TYPE_EXP_SAMPLER_MIP_PROPERTIES,
            pNext: Null.convert(),
            minMipmapLevelClamp: least,
            maxMipmapLevelClamp: most,
            maxAnisotropy: 1.0,
            mipFilterMode: filter(blends_levels),
        };
        let sampler = Rule::smooth(REPEAT).description();
        self.sampled(&ur_sampler_desc_t { pNext: (&raw const levels).cast(), ..sampler })
    }
}

impl Drop for Memory<'_> {
    fn drop(&mut self) {
        let (context, device) = (&self.rig.context, self.rig.device);
        match self.description.numMipLevel {
            _ if !self.is_owned => {}
            0 => ok!(urBindlessImagesImageFreeExp(context, device, self.handle)),
            _ => ok!(urBindlessImagesMipmapFreeExp(context, device, self.handle)),
        }
    }
}

impl Image<'_> {
    #[track_caller]
    fn run(&self, program: &Program, kernel: &str, probes: &[Colour]) -> Vec<Colour> {
        transform(self.rig, (program, kernel), &[probes.len()], args![self.handle as u64], probes)
    }
}

impl Drop for Image<'_> {
    fn drop(&mut self) {
        let (context, device) = (&self.rig.context, self.rig.device);
        match self.is_sampled {
            true => ok!(urBindlessImagesSampledImageHandleDestroyExp(context, device, self.handle)),
            false => {
                ok!(urBindlessImagesUnsampledImageHandleDestroyExp(context, device, self.handle))
            }
        }
    }
}

fn kernels(rig: &Rig) -> Program {
    rig.build(rig.program(BINDLESS_KERNELS))
}

fn memory_describes_itself(rig: &Rig) {
    let (context, memory) = (&rig.context, Memory::new(rig, VOLUME, 0));
    let sides = [UR_IMAGE_INFO_WIDTH, UR_IMAGE_INFO_HEIGHT, UR_IMAGE_INFO_DEPTH];
    assert_eq!(sides.map(|name| memory.size(name)), VOLUME.size);
    let mut format = [0u32; 2];
    ok!(urBindlessImagesImageGetInfoExp(context, memory.handle, UR_IMAGE_INFO_FORMAT, &mut format));
    assert_eq!(format, [FLOATS.channelOrder.0, FLOATS.channelType.0]);

    let width = rig.device.info::<usize>(UR_DEVICE_INFO_IMAGE3D_MAX_WIDTH) + 1;
    let (good, kind) = (memory.description, UR_EXP_IMAGE_MEM_TYPE_OPAQUE_HANDLE);
    for (image, is_possible) in [(&good, true), (&ur_image_desc_t { width, ..good }, false)] {
        let answers: [ur_bool_t; 3] = [
            get!(urBindlessImagesGetImageMemoryHandleTypeSupportExp(
                context, rig.device, image, &FLOATS, kind
            )),
            get!(urBindlessImagesGetImageUnsampledHandleSupportExp(
                context, rig.device, image, &FLOATS, kind
            )),
            get!(urBindlessImagesGetImageSampledHandleSupportExp(
                context, rig.device, image, &FLOATS, kind
            )),
        ];
        assert_eq!(answers, [ur_bool_t::from(is_possible); 3]);
    }
}

fn check_boxes(rig: &Rig, form: Form) {
    let ([mut first, mut second, mut host], aside) =
        ([1, 2, 3].map(|it| Picture::new(form, it)), [1, 0, 0]);
    let (one, other, (part, corner)) =
        (Memory::of(rig, &first), Memory::of(rig, &second), form.inner_box());

    copy(rig, one.side(aside), Side::host(&mut host, corner), part);
    first.paste(aside, &host, corner, part);
    assert_same(&format!("the {} after a write", form.name), &one.download(), &first.texels);

    copy(rig, other.side(corner), one.side([0; 3]), part);
    second.paste(corner, &first, [0; 3], part);
    assert_same(&format!("the {} after a copy", form.name), &other.download(), &second.texels);

    let mut expected = host.clone();
    copy(rig, Side::host(&mut host, aside), other.side(corner), part);
    expected.paste(aside, &second, corner, part);
    assert_same(&format!("a box of the {}", form.name), &host.texels, &expected.texels);
}

fn boxes_are_copied(rig: &Rig) {
    [LINE, PLANE, VOLUME].into_iter().for_each(|form| check_boxes(rig, form));
}

fn boxes_of_arrays_are_copied(rig: &Rig) {
    [LINES, PLANES].into_iter().for_each(|form| check_boxes(rig, form));
}

#[track_caller]
fn check_every_rule(program: &Program, memory: &Memory, picture: &Picture) {
    let kernel = format!("sample_{}", picture.form.name);
    for rule in Rule::all() {
        let image = memory.sampled(&rule.description());
        picture.check(memory.rig, rule, |probes| image.run(program, &kernel, probes));
    }
}

fn every_rule_on_a_line_and_a_plane(rig: &Rig) {
    let program = kernels(rig);
    for picture in [LINE, PLANE].map(|form| Picture::new(form, 1)) {
        check_every_rule(&program, &Memory::of(rig, &picture), &picture);
    }
}

fn every_rule_on_a_volume(rig: &Rig) {
    let picture = Picture::new(VOLUME, 1);
    check_every_rule(&kernels(rig), &Memory::of(rig, &picture), &picture);
}

fn every_rule_on_an_array(rig: &Rig) {
    let picture = Picture::new(PLANES, 1);
    check_every_rule(&kernels(rig), &Memory::of(rig, &picture), &picture);
}

fn each_dimension_has_its_own_addressing(rig: &Rig) {
    let (program, picture) = (kernels(rig), Picture::new(VOLUME, 1));
    let memory = Memory::of(rig, &picture);
    for addressing in [[REPEAT, EDGE, MIRROR], [MIRROR, BORDER, REPEAT]] {
        let rule = Rule { addressing, ..Rule::smooth(EDGE) };
        let stype = UR_STRUCTURE_TYPE_EXP_SAMPLER_ADDR_MODES;
        let modes =
            ur_exp_sampler_addr_modes_t { stype, pNext: Null.convert(), addrModes: addressing };
        let image = memory
            .sampled(&ur_sampler_desc_t { pNext: (&raw const modes).cast(), ..rule.description() });
        picture.check(rig, rule, |probes| image.run(&program, "sample_volume", probes));
    }
}

/// The coordinates of each texel of [`PLANE`], and then two more numbers.
fn plane_places() -> Vec<Colour> {
    PLANE.places().map(|[x, y, _]| [x as f32, y as f32, -0.25, 100.0]).collect()
}

fn sampled_image_gives_single_texels(rig: &Rig) {
    let picture = Picture::new(PLANE, 1);
    let memory = Memory::of(rig, &picture);
    let image = memory.sampled(&Rule::nearest(EDGE).description());
    assert_same(
        "the texels",
        &image.run(&kernels(rig), "fetch_plane", &plane_places()),
        &picture.texels,
    );
}

fn unsampled_image_is_read_and_written(rig: &Rig) {
    let (program, picture, places) = (kernels(rig), Picture::new(PLANE, 1), plane_places());
    let memory = Memory::of(rig, &picture);
    let image = memory.unsampled();
    assert_same("what was read", &image.run(&program, "read_plane", &places), &picture.texels);
    image.run(&program, "write_plane", &places);
    assert_same("what was written", &memory.download(), &places);
}

fn pitched_usm_is_sampled(rig: &Rig) {
    let (mut picture, [width, height, _], mut at) =
        (Picture::new(PLANE, 1), PLANE.size, Null.convert());
    let (context, row) = (&rig.context, width * TEXEL);
    let pitch: usize = get!(urUSMPitchedAllocExp(
        context,
        rig.device,
        Null,
        Null,
        row,
        height,
        TEXEL,
        Out(&mut at)
    ));
    let _usm = Usm::new(context, at, pitch * height);
    let alignment = bits(rig, UR_DEVICE_INFO_IMAGE_PITCH_ALIGN_EXP) as usize;
    assert!(pitch >= row && pitch.is_multiple_of(alignment), "the pitch is {pitch}");

    let description = ur_image_desc_t { rowPitch: pitch, ..PLANE.description() };
    let memory = Memory { rig, handle: at.addr(), form: PLANE, description, is_owned: false };
    copy(
        rig,
        Side { is_image: false, ..memory.side([0; 3]) },
        Side::host(&mut picture, [0; 3]),
        PLANE,
    );
    assert_same(
        "the second row",
        &rig.read_at(at.wrapping_byte_add(pitch), width),
        &picture.texels[width..][..width],
    );
    check_every_rule(&kernels(rig), &memory, &picture);
}

fn mipmap_keeps_its_levels_apart(rig: &Rig) {
    let (mipmap, pictures) = Memory::mipmap(rig);
    for (number, picture) in (0..).zip(&pictures) {
        let level = mipmap.level(number);
        assert_eq!(level.size(UR_IMAGE_INFO_WIDTH), 16 >> number);
        assert_same(&format!("level {number}"), &level.download(), &picture.texels);
    }
    refuses! { call!(urBindlessImagesMipmapGetLevelExp(&rig.context, rig.device, mipmap.handle, 0, Unread));
        UR_RESULT_ERROR_INVALID_VALUE: (mipmapLevel = 4u32);
    }
}

fn mipmap_is_sampled_by_level(rig: &Rig) {
    let (program, (mipmap, pictures), rule) =
        (kernels(rig), Memory::mipmap(rig), Rule::smooth(REPEAT));
    let mut probes = rule.probes(mipmap.form);
    let levels = [0.0, 0.25, 0.75, 1.0, 1.375, 2.0, 2.625, 3.0, 5.0];
    probes.iter_mut().zip(levels.iter().cycle()).for_each(|(at, &level)| at[3] = level);
    for ([least, most], blends) in [([0.0, 3.0], false), ([0.0, 3.0], true), ([1.0, 2.0], true)] {
        let found =
            mipmap.sampled_between([least, most], blends).run(&program, "sample_plane", &probes);
        let what = format!("levels {least} to {most}, {:?},", filter(blends));
        check_colours(&what, &probes, &found, rule.tolerance(rig, 3), |at| {
            let level = if blends { at[3] } else { at[3].round() }.clamp(least, most);
            let [fine, coarse] =
                [level.floor(), level.ceil()].map(|it| pictures[it as usize].sample(rule, at));
            std::array::from_fn(|i| fine[i] + level.fract() * (coarse[i] - fine[i]))
        });
    }
}

fn mipmap_is_sampled_by_slope(rig: &Rig) {
    let (program, (mipmap, pictures), rule) =
        (kernels(rig), Memory::mipmap(rig), Rule::smooth(REPEAT));
    let image = mipmap.sampled_between([0.0, 3.0], false);
    // The steeper slope, in texels, chooses the level.
    for (across, down, level) in [(1.0, 1.0, 0), (2.0, 1.0, 1), (1.0, 4.0, 2), (64.0, 64.0, 3)] {
        let with_slopes = |at: &Colour| [at[0], at[1], across / 16.0, down / 8.0];
        let probes = Vec::from_iter(rule.probes(mipmap.form).iter().map(with_slopes));
        let found = image.run(&program, "sample_by_slope", &probes);
        let expected = |at| pictures[level].sample(rule, at);
        check_colours(&format!("level {level}"), &probes, &found, rule.tolerance(rig, 2), expected);
    }
}

fn mistakes(rig: &Rig) {
    let (context, device, memory) = (&rig.context, rig.device, Memory::new(rig, PLANE, 0));
    let (good, sampler) = (&memory.description, &Rule::smooth(EDGE).description());
    let width = device.info::<usize>(UR_DEVICE_INFO_IMAGE2D_MAX_WIDTH) + 1;
    let too_wide = ur_image_desc_t { width, ..*good };
    refuses! { call!(urBindlessImagesImageAllocateExp(context, device, &FLOATS, good, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hDevice;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pImageFormat, pImageDesc, phImageMem;
        UR_RESULT_ERROR_INVALID_IMAGE_SIZE: (pImageDesc = &too_wide);
    }
    let other = VOLUME.description();
    refuses! { call!(urBindlessImagesSampledImageCreateExp(context, device, memory.handle, &FLOATS, good, sampler, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hDevice;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pImageFormat, pImageDesc, pSamplerDesc, phImage;
        UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR: (pImageDesc = &other);
        UR_RESULT_ERROR_INVALID_VALUE: hImageMem;
    }
    let (gone, freed) = (memory.sampled(sampler).handle, Memory::new(rig, PLANE, 0).handle);
    let invalid = [UR_RESULT_ERROR_INVALID_VALUE];
    let destroy = call!(urBindlessImagesSampledImageHandleDestroyExp(context, device, gone));
    expect_refusal(destroy, "a destroyed handle", &invalid);
    expect_refusal(
        call!(urBindlessImagesImageFreeExp(context, device, freed)),
        "freed memory",
        &invalid,
    );
}
