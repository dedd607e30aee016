//! Images of the older kind, which kernels take as arguments: their queries, copies and formats.

use super::prelude::*;
use crate::floats::{HALF, Rounding};
use crate::kernels::IMAGE_KERNELS;
use crate::pictures::*;

cases! {
    [USM, IMAGES];
    describes_itself,
    boxes_are_read_and_written_with_pitches,
    boxes_are_copied,
    starts_from_pitched_host_memory,
    copies_wait_for_their_events[SPIRV],
    kernels_read_write_and_measure_each_form[SPIRV],
    layers_of_arrays_are_copied,
    kernels_read_write_and_measure_arrays[SPIRV],
    kernels_convert_each_format[SPIRV],
    writes_round_and_saturate[SPIRV],
    released_early_lasts_for_its_kernel[SPIRV],
    is_an_argument_in_a_command_buffer[SPIRV, COMMAND_BUFFERS],
    moves_between_devices[SECOND_DEVICE],
    mistakes,
}

const TEXEL: usize = size_of::<Colour>();

fn describes_itself(rig: &Rig) {
    for form in FORMS {
        let (image, given) = (Picture::new(form, 1).image(rig), form.description());
        let size = |name| info!(usize, urMemImageGetInfo(&image, name));
        let sizes = [UR_IMAGE_INFO_WIDTH, UR_IMAGE_INFO_HEIGHT, UR_IMAGE_INFO_DEPTH].map(size);
        assert_eq!(sizes, [given.width, given.height, given.depth], "{}", form.name);
        assert_eq!(size(UR_IMAGE_INFO_ELEMENT_SIZE), TEXEL);
        assert!(size(UR_IMAGE_INFO_ROW_PITCH) >= given.width * TEXEL);
        let format = info!([u32; 2], urMemImageGetInfo(&image, UR_IMAGE_INFO_FORMAT));
        assert_eq!(format, [FLOATS.channelOrder.0, FLOATS.channelType.0]);
        assert_eq!(rig.context.raw, image.info(UR_MEM_INFO_CONTEXT));
        image.check_counting();
    }
}

/// Host memory with room around a box, and its row and slice pitches as the calls take them.
fn padded(part: Form, seed: u64) -> (Picture, usize, usize) {
    let [width, height, depth] = part.size;
    let size = [width + 2, if part.dimensions > 1 { height + 1 } else { 1 }, depth];
    let (row, has_slices) = (size[0] * TEXEL, part.dimensions > 2 || part.is_layered());
    (Picture::new(Form { size, ..part }, seed), row, if has_slices { row * size[1] } else { 0 })
}

fn boxes_are_read_and_written_with_pitches(rig: &Rig) {
    check_pitches(rig, &[LINE, PLANE, VOLUME]);
}

fn check_pitches(rig: &Rig, forms: &[Form]) {
    for &form in forms {
        let ((part, corner), mut picture) = (form.inner_box(), Picture::new(form, 1));
        let (image, origin, region) = (picture.image(rig), form.origin(corner), part.region());

        let (mut host, row, slice) = padded(part, 2);
        let mut found = host.texels.clone();
        ok!(urEnqueueMemImageRead(
            &rig.queue,
            &image,
            true,
            origin,
            region,
            row,
            slice,
            &mut found[..]
        ));
        host.paste([0; 3], &picture, corner, part);
        assert_same(form.name, &found, &host.texels);

        let (mut host, ..) = padded(part, 3);
        picture.paste(corner, &host, [0; 3], part);
        let texels = &mut host.texels[..];
        ok!(urEnqueueMemImageWrite(&rig.queue, &image, true, origin, region, row, slice, texels));
        assert_same(form.name, &form.download(rig, &image, TEXEL), &picture.texels);
    }
}

fn boxes_are_copied(rig: &Rig) {
    check_copies(rig, &[LINE, PLANE, VOLUME]);
}

fn check_copies(rig: &Rig, forms: &[Form]) {
    for &form in forms {
        let (source, mut target) = (Picture::new(form, 1), Picture::new(form, 2));
        let (from, to, (part, corner)) = (source.image(rig), target.image(rig), form.inner_box());
        let origins = [corner, [1, 0, 0]].map(|it| form.origin(it));
        ok!(urEnqueueMemImageCopy(&rig.queue, &from, &to, origins[0], origins[1], part.region()));
        target.paste([1, 0, 0], &source, corner, part);
        assert_same(form.name, &form.download(rig, &to, TEXEL), &target.texels);
    }
}

fn starts_from_pitched_host_memory(rig: &Rig) {
    check_pitched_start(rig, &[PLANE, VOLUME]);
}

fn check_pitched_start(rig: &Rig, forms: &[Form]) {
    for &form in forms {
        let ((mut host, row, slice), mut expected) = (padded(form, 1), Picture::new(form, 2));
        expected.paste([0; 3], &host, [0; 3], form);
        let description =
            ur_image_desc_t { rowPitch: row, slicePitch: slice, ..form.description() };
        let (flags, texels) = (UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, &mut host.texels[..]);
        let image = create!(urMemImageCreate(&rig.context, flags, &FLOATS, &description, texels));
        std::hint::black_box(&mut host.texels).fill([9.0; 4]);
        assert_same(form.name, &form.download(rig, &image, TEXEL), &expected.texels);
    }
}

fn copies_wait_for_their_events(rig: &Rig) {
    let (first, second) = (Picture::new(PLANE, 1).image(rig), Picture::new(PLANE, 2).image(rig));
    let (start, all, count) = (PLANE.origin([0; 3]), PLANE.region(), 4 * PLANE.count());
    let (data, mut found) =
        (rig.upload_to(UR_USM_TYPE_HOST, &vec![0u32; count]), vec![0u32; count]);
    let [a, b, c] = [0; 3].map(|flags| rig.new_queue(flags));
    let slow = rig.late_fill(&data, count, 1f32.to_bits()).on(&rig.queue);
    let write =
        enqueue!(urEnqueueMemImageWrite(&a, &first, false, start, all, 0, 0, &data), [&slow]);
    let copy = enqueue!(urEnqueueMemImageCopy(&b, &first, &second, start, start, all), [&write]);
    let read = call!(urEnqueueMemImageRead(&c, &second, false, start, all, 0, 0, &mut found[..]));
    let read = read.after(&[&copy]);
    read.wait();
    assert_same("the texels", &found, &vec![1f32.to_bits(); count]);
    let kinds = [write, copy, read].map(|it| it.info::<ur_command_t>(UR_EVENT_INFO_COMMAND_TYPE));
    assert_eq!(
        kinds,
        [UR_COMMAND_MEM_IMAGE_WRITE, UR_COMMAND_MEM_IMAGE_COPY, UR_COMMAND_MEM_IMAGE_READ]
    );
}

fn kernels_read_write_and_measure_each_form(rig: &Rig) {
    check_kernels(rig, &[LINE, PLANE, VOLUME]);
}

fn check_kernels(rig: &Rig, forms: &[Form]) {
    let program = &rig.build(rig.program(IMAGE_KERNELS));
    for &form in forms {
        let (old, new) = (Picture::new(form, 1), Picture::new(form, 2));
        let (image, name) = (old.image(rig), |verb| format!("{verb}_{}", form.name));
        let run =
            |verb| transform(rig, (program, &name(verb)), &form.size, args![&image], &new.texels);
        assert_same(&name("read"), &run("read"), &old.texels);
        run("write");
        assert_same(&name("write"), &form.download(rig, &image, TEXEL), &new.texels);

        let facts = transform(rig, (program, &name("measure")), &[1], args![&image], &[0u32; 5]);
        let [width, height, depth] = form.size.map(|it| it as u32);
        assert_eq!(facts, [width, height, depth, 1, 1], "{}", name("measure"));
    }
}

fn layers_of_arrays_are_copied(rig: &Rig) {
    check_pitches(rig, &[LINES, PLANES]);
    check_copies(rig, &[LINES, PLANES]);
    check_pitched_start(rig, &[PLANES]);
}

fn kernels_read_write_and_measure_arrays(rig: &Rig) {
    check_kernels(rig, &[LINES, PLANES]);
}

#[derive(Clone, Copy, PartialEq)]
enum Number {
    Unorm,
    Snorm,
    Unsigned,
    Signed,
    Float,
}

/// Each type of channel, with its size.
const CHANNELS: [(ur_image_channel_type_t, Number, usize); 12] = [
    (UR_IMAGE_CHANNEL_TYPE_UNORM_INT8, Number::Unorm, 1),
    (UR_IMAGE_CHANNEL_TYPE_UNORM_INT16, Number::Unorm, 2),
    (UR_IMAGE_CHANNEL_TYPE_SNORM_INT8, Number::Snorm, 1),
    (UR_IMAGE_CHANNEL_TYPE_SNORM_INT16, Number::Snorm, 2),
    (UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8, Number::Unsigned, 1),
    (UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16, Number::Unsigned, 2),
    (UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32, Number::Unsigned, 4),
    (UR_IMAGE_CHANNEL_TYPE_SIGNED_INT8, Number::Signed, 1),
    (UR_IMAGE_CHANNEL_TYPE_SIGNED_INT16, Number::Signed, 2),
    (UR_IMAGE_CHANNEL_TYPE_SIGNED_INT32, Number::Signed, 4),
    (UR_IMAGE_CHANNEL_TYPE_HALF_FLOAT, Number::Float, 2),
    (UR_IMAGE_CHANNEL_TYPE_FLOAT, Number::Float, 4),
];

/// Each order of channels, with the colours that each of its channels gives.
const ORDERS: [(ur_image_channel_order_t, &[&str]); 10] = [
    (UR_IMAGE_CHANNEL_ORDER_RGBA, &["r", "g", "b", "a"]),
    (UR_IMAGE_CHANNEL_ORDER_R, &["r"]),
    (UR_IMAGE_CHANNEL_ORDER_A, &["a"]),
    (UR_IMAGE_CHANNEL_ORDER_RG, &["r", "g"]),
    (UR_IMAGE_CHANNEL_ORDER_RA, &["r", "a"]),
    (UR_IMAGE_CHANNEL_ORDER_BGRA, &["b", "g", "r", "a"]),
    (UR_IMAGE_CHANNEL_ORDER_ARGB, &["a", "r", "g", "b"]),
    (UR_IMAGE_CHANNEL_ORDER_ABGR, &["a", "b", "g", "r"]),
    (UR_IMAGE_CHANNEL_ORDER_INTENSITY, &["rgba"]),
    (UR_IMAGE_CHANNEL_ORDER_LUMINANCE, &["rgb"]),
];

impl Number {
    /// How the names of its kernels end.
    fn kernel(self) -> &'static str {
        match self {
            Self::Unsigned => "unsigned",
            Self::Signed => "signed",
            _ => "plane",
        }
    }

    /// A random channel's bits, and the number that they stand for.
    fn random(self, bytes: usize, random: &mut fastrand::Rng) -> (u32, f64) {
        let most = u32::MAX >> (32 - 8 * bytes);
        let (whole, half) = (random.u32(..=most), (most / 2) as i32);
        let signed = random.i32(-half..=half);
        let float = f64::from(random.i16(-2000..2000)) / 64.0;
        match self {
            Self::Unorm => (whole, f64::from(whole) / f64::from(most)),
            Self::Snorm => (signed as u32, f64::from(signed) / f64::from(half)),
            Self::Unsigned => (whole, whole.into()),
            Self::Signed => (signed as u32, signed.into()),
            Self::Float if bytes == 2 => (HALF.encode(float, Rounding::Nearest) as u32, float),
            Self::Float => ((float as f32).to_bits(), float),
        }
    }

    /// Whether a kernel may read this word for a number.
    fn matches(self, word: u32, number: f64) -> bool {
        let float = f64::from(f32::from_bits(word));
        match self {
            Self::Unsigned => f64::from(word) == number,
            Self::Signed => f64::from(word as i32) == number,
            Self::Float => float == number,
            // OpenCL allows 1.5 ulp.
            _ => (float - number).abs() <= 1.5 * f64::from(f32::EPSILON) * number.abs(),
        }
    }
}

fn kernels_convert_each_format(rig: &Rig) {
    let program = &rig.build(rig.program(IMAGE_KERNELS));
    for (order, colours) in ORDERS {
        for (channel, number, bytes) in CHANNELS {
            let (format, is_rgba) = (format(order, channel), order == FLOATS.channelOrder);
            let is_integer = matches!(number, Number::Signed | Number::Unsigned);
            // OpenCL has the grey orders for fractions only, and the shuffled ones for bytes.
            if colours[0].len() > 1 && is_integer || colours.len() == 4 && !is_rgba && bytes > 1 {
                continue;
            }
            let (mut raw, flags) = (Null.convert(), UR_MEM_FLAG_READ_WRITE);
            let description = &PLANE.description();
            match result!(urMemImageCreate(
                &rig.context,
                flags,
                &format,
                description,
                Null,
                Out(&mut raw)
            )) {
                UR_RESULT_SUCCESS => {}
                // These are the formats that OpenCL leaves optional.
                UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT if !is_rgba || number == Number::Snorm => {
                    continue;
                }
                result => panic!("{order:?} in {channel:?} gave {result:?}"),
            }
            let (copy, mut random) = (Buffer::new(raw), fastrand::Rng::with_seed(1));
            let (mut stored, mut expected) =
                (Vec::<u8>::new(), vec![[0.0, 0.0, 0.0, 1.0]; PLANE.count()]);
            for texel in &mut expected {
                for gives in colours {
                    let (bits, value) = number.random(bytes, &mut random);
                    stored.extend(&bits.to_le_bytes()[..bytes]);
                    gives.chars().for_each(|it| texel["rgba".find(it).unwrap()] = value);
                }
            }
            let run = |verb, image: &Buffer, data: &[u32]| {
                let name = format!("{verb}_{}", number.kernel());
                transform(rig, (program, &name), &PLANE.size, args![image], data)
            };
            let expected = expected.as_flattened();
            let found = run("read", &PLANE.image(rig, format, &stored), &words(expected.len()));
            if let Some(i) = (0..found.len()).find(|&i| !number.matches(found[i], expected[i])) {
                complain(format!(
                    "{order:?} in {channel:?}: [{i}] reads as {:#x}, not {}",
                    found[i], expected[i]
                ));
                continue;
            }
            run("write", &copy, &found);
            if PLANE.download::<u8>(rig, &copy, bytes * colours.len()) != stored {
                complain(format!("{order:?} in {channel:?} is not written as it was read"));
            }
        }
    }
}

fn writes_round_and_saturate(rig: &Rig) {
    let (program, dot) = (&rig.build(rig.program(IMAGE_KERNELS)), Form { size: [1; 3], ..PLANE });
    let written = |channel, kernel, colour: [u32; 4]| {
        let image = dot.image(rig, format(FLOATS.channelOrder, channel), &[9u8; 4]);
        transform(rig, (program, kernel), &[1], args![&image], &colour);
        dot.download::<u8>(rig, &image, 4)
    };
    let fractions = [-0.5, 7.0, 100.3 / 255.0, 100.7 / 255.0].map(f32::to_bits);
    assert_eq!(
        written(UR_IMAGE_CHANNEL_TYPE_UNORM_INT8, "write_plane", fractions),
        [0, 255, 100, 101]
    );
    let signed = [-129, 128, -128, 1 << 20].map(|it: i32| it as u32);
    assert_eq!(
        written(UR_IMAGE_CHANNEL_TYPE_SIGNED_INT8, "write_signed", signed),
        [128, 127, 128, 127]
    );
    let unsigned = [256, 255, 3, 1 << 20];
    assert_eq!(
        written(UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8, "write_unsigned", unsigned),
        [255, 255, 3, 255]
    );
}

fn released_early_lasts_for_its_kernel(rig: &Rig) {
    let (picture, kernel) = (Picture::new(PLANE, 1), rig.kernel_of(IMAGE_KERNELS, "read_plane"));
    let (image, data) = (picture.image(rig), rig.zeros(4 * PLANE.count()));
    rig.late_fill(&data, 1, 0).on(&rig.queue);
    Launch::new(&kernel, &PLANE.size, args![&image, &data]).on(&rig.queue);
    drop(image);
    let _successor = Picture::new(PLANE, 2).image(rig);
    assert_same("the texels", &rig.read(&data), &picture.texels);
}

fn is_an_argument_in_a_command_buffer(rig: &Rig) {
    let (picture, commands) = (Picture::new(PLANE, 1), rig.command_buffer(true, false));
    let (image, kernel) = (picture.image(rig), rig.kernel_of(IMAGE_KERNELS, "double_in_place"));
    Launch::new(&kernel, &PLANE.size, args![&image]).record(&commands).succeed();
    commands.finalize();
    (0..2).for_each(|_| commands.run(&rig.queue));
    let expected = Vec::from_iter(picture.texels.iter().map(|texel| texel.map(|it| 4.0 * it)));
    assert_same("the texels", &PLANE.download(rig, &image, TEXEL), &expected);
}

fn moves_between_devices(rig: &Rig) {
    let devices = [rig.device, rig.client.other_device().unwrap()];
    let context: Context = create!(urContextCreate(2, &devices.map(|it| it.raw), Null));
    let rigs = devices.map(|device| Rig::within(rig.client, context.clone(), device));
    let (mut picture, (part, corner)) = (Picture::new(VOLUME, 1), VOLUME.inner_box());
    let (image, origin, mut patch) =
        (picture.image(&rigs[0]), VOLUME.origin(corner), Picture::new(part, 2));
    picture.paste(corner, &patch, [0; 3], part);
    ok!(urEnqueueMemImageWrite(
        &rigs[1].queue,
        &image,
        true,
        origin,
        part.region(),
        0,
        0,
        &mut patch.texels[..]
    ));
    assert_same("the texels", &VOLUME.download(&rigs[0], &image, TEXEL), &picture.texels);
}

fn mistakes(rig: &Rig) {
    let (good, flags) = (PLANE.description(), UR_MEM_FLAG_READ_WRITE);
    let width = rig.device.info::<usize>(UR_DEVICE_INFO_IMAGE2D_MAX_WIDTH) + 1;
    let (too_wide, pitched) =
        (ur_image_desc_t { width, ..good }, ur_image_desc_t { rowPitch: 256, ..good });
    let multisampled = ur_image_desc_t { numSamples: 1, ..good };
    refuses! { call!(urMemImageCreate(&rig.context, flags, &FLOATS, &good, Null, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pImageFormat, pImageDesc, phMem;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (flags = NO_SUCH_FLAG);
        UR_RESULT_ERROR_INVALID_HOST_PTR: (flags = UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER);
        UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR: (pImageDesc = &pitched), (pImageDesc = &multisampled);
        UR_RESULT_ERROR_INVALID_IMAGE_SIZE: (pImageDesc = &too_wide);
    }
    let (queue, [image, other]) = (&rig.queue, [1, 2].map(|it| Picture::new(PLANE, it).image(rig)));
    check_query_buffers(check_query!(urMemImageGetInfo(&image, UR_IMAGE_INFO_WIDTH), hMemory));

    let (start, next, all) = (PLANE.origin([0; 3]), PLANE.origin([0, 1, 0]), PLANE.region());
    let host = &mut Picture::new(PLANE, 3).texels[..];
    let read = call!(urEnqueueMemImageRead(queue, &image, true, start, all, 0, 0, &mut *host));
    refuses! { read;
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hQueue, hImage;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pDst;
        UR_RESULT_ERROR_INVALID_SIZE: region, (origin = next);
    }
    check_wait_list(read, &rig.past_event());
    refuses! { call!(urEnqueueMemImageWrite(queue, &image, true, start, all, 0, 0, host));
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pSrc;
        UR_RESULT_ERROR_INVALID_SIZE: region, (origin = next);
    }
    refuses! { call!(urEnqueueMemImageCopy(queue, &image, &other, start, start, all));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hImageSrc, hImageDst;
        UR_RESULT_ERROR_INVALID_SIZE: region, (srcOrigin = next), (dstOrigin = next);
    }
}
