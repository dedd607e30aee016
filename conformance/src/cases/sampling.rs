//! Samplers, and what kernels read through them.

use super::prelude::*;
use crate::kernels::IMAGE_KERNELS;
use crate::pictures::*;

cases! {
    [USM, IMAGES];
    sampler_describes_itself,
    every_rule_on_every_form[SPIRV],
    whole_coordinates_name_texels[SPIRV],
    kernel_has_a_sampler_of_its_own[SPIRV],
    bytes_are_filtered_as_fractions[SPIRV],
    border_is_opaque_without_alpha[SPIRV],
    mistakes,
}

fn sampler_describes_itself(rig: &Rig) {
    for rule in Rule::all() {
        let sampler = rule.sampler(rig);
        assert_eq!(rig.context.raw, sampler.info(UR_SAMPLER_INFO_CONTEXT));
        assert_eq!(rule.is_normalised, sampler.info::<bool>(UR_SAMPLER_INFO_NORMALIZED_COORDS));
        assert_eq!(rule.addressing[0].0, sampler.info::<u32>(UR_SAMPLER_INFO_ADDRESSING_MODE));
        assert_eq!(filter(rule.is_linear).0, sampler.info::<u32>(UR_SAMPLER_INFO_FILTER_MODE));
        sampler.check_counting();
    }
}

/// Checks what the kernel `verb_form` reads of an image that holds this picture.
#[track_caller]
fn check(
    rig: &Rig,
    (program, verb): (&Program, &str),
    picture: &Picture,
    image: &Buffer,
    rule: Rule,
) {
    let (name, sampler) = (format!("{verb}_{}", picture.form.name), rule.sampler(rig));
    picture.check(rig, rule, |probes| {
        transform(rig, (program, &name), &[probes.len()], args![image, &sampler], probes)
    });
}

fn every_rule_on_every_form(rig: &Rig) {
    let program = &rig.build(rig.program(IMAGE_KERNELS));
    for picture in FORMS.map(|form| Picture::new(form, 1)) {
        let image = picture.image(rig);
        Rule::all().for_each(|rule| check(rig, (program, "sample"), &picture, &image, rule));
    }
}

fn whole_coordinates_name_texels(rig: &Rig) {
    let program = &rig.build(rig.program(IMAGE_KERNELS));
    for picture in FORMS.map(|form| Picture::new(form, 1)) {
        let (image, name) = (picture.image(rig), format!("fetch_{}", picture.form.name));
        for rule in [NO_ADDRESSING, EDGE, BORDER].map(Rule::nearest) {
            let probes =
                Vec::from_iter(rule.probes(picture.form).iter().map(|at| at.map(f32::floor)));
            let sampler = rule.sampler(rig);
            let found =
                transform(rig, (program, &name), &[probes.len()], args![&image, &sampler], &probes);
            check_colours(&format!("{name} by {rule:?}"), &probes, &found, 0.0, |at| {
                picture.sample(rule, at)
            });
        }
    }
}

fn kernel_has_a_sampler_of_its_own(rig: &Rig) {
    let (program, picture) = (&rig.build(rig.program(IMAGE_KERNELS)), Picture::new(PLANE, 1));
    let image = picture.image(rig);
    picture.check(rig, Rule::smooth(MIRROR), |probes| {
        transform(rig, (program, "sample_mirrored"), &[probes.len()], args![&image], probes)
    });
}

fn bytes_are_filtered_as_fractions(rig: &Rig) {
    let (program, bytes) = (&rig.build(rig.program(IMAGE_KERNELS)), noise(4 * PLANE.count(), 1));
    let colour = |bgra: &[u8]| [2, 1, 0, 3].map(|channel| f32::from(bgra[channel]) / 255.0);
    let picture =
        Picture { texels: bytes.chunks(4).map(colour).collect(), ..Picture::new(PLANE, 1) };
    let image = PLANE.image(
        rig,
        format(UR_IMAGE_CHANNEL_ORDER_BGRA, UR_IMAGE_CHANNEL_TYPE_UNORM_INT8),
        &bytes,
    );
    for rule in [BORDER, REPEAT].map(Rule::smooth) {
        check(rig, (program, "sample"), &picture, &image, rule);
    }
}

fn border_is_opaque_without_alpha(rig: &Rig) {
    let (program, mut picture) = (&rig.build(rig.program(IMAGE_KERNELS)), Picture::new(PLANE, 1));
    let reds = Vec::from_iter(picture.texels.iter().map(|texel| texel[0]));
    picture.texels = reds.iter().map(|&red| [red, 0.0, 0.0, 1.0]).collect();
    picture.border = [0.0, 0.0, 0.0, 1.0];
    let image = PLANE.image(rig, format(UR_IMAGE_CHANNEL_ORDER_R, FLOATS.channelType), &reds);
    for rule in [Rule::nearest(BORDER), Rule::smooth(BORDER)] {
        check(rig, (program, "sample"), &picture, &image, rule);
    }
}

fn mistakes(rig: &Rig) {
    let (rule, good) = (Rule::smooth(EDGE), Rule::smooth(EDGE).description());
    let (mut mode, mut filter) = (good, good);
    (mode.addressingMode.0, filter.filterMode.0) = (99, 99);
    refuses! { call!(urSamplerCreate(&rig.context, &good, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pDesc, phSampler;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (pDesc = &mode), (pDesc = &filter);
    }
    let sampler = rule.sampler(rig);
    check_query_buffers(check_query!(
        urSamplerGetInfo(&sampler, UR_SAMPLER_INFO_CONTEXT),
        hSampler
    ));
}
