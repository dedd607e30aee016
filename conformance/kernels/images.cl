// llvm-spirv: --spirv-max-version=1.4
// Kernels that take images. A work-item has one element of `data`, which holds its coordinates
// before a read and the colour after it. A layer is always the third coordinate.

#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

#define PLACE ((int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0))
#define OWN data[get_global_linear_id()]

#define FORM(form, type, axes, height, depth)                                                    \
    kernel void sample_##form(read_only type image, sampler_t sampler, global float4 *data) {    \
        OWN = read_imagef(image, sampler, OWN.axes);                                             \
    }                                                                                            \
    kernel void fetch_##form(read_only type image, sampler_t sampler, global float4 *data) {     \
        OWN = read_imagef(image, sampler, convert_int4_rtn(OWN).axes);                           \
    }                                                                                            \
    kernel void read_##form(read_only type image, global float4 *data) {                         \
        OWN = read_imagef(image, PLACE.axes);                                                    \
    }                                                                                            \
    kernel void write_##form(write_only type image, global float4 *data) {                       \
        write_imagef(image, PLACE.axes, OWN);                                                    \
    }                                                                                            \
    kernel void measure_##form(read_only type image, global uint *facts) {                       \
        facts[0] = get_image_width(image);                                                       \
        facts[1] = height;                                                                       \
        facts[2] = depth;                                                                        \
        facts[3] = get_image_channel_order(image) == CLK_RGBA;                                   \
        facts[4] = get_image_channel_data_type(image) == CLK_FLOAT;                              \
    }

FORM(line, image1d_t, x, 1, 1)
FORM(plane, image2d_t, xy, get_image_height(image), 1)
FORM(volume, image3d_t, xyzw, get_image_height(image), get_image_depth(image))
FORM(lines, image1d_array_t, xz, 1, get_image_array_size(image))
FORM(planes, image2d_array_t, xyzw, get_image_height(image), get_image_array_size(image))

#define INTEGERS(name, type, suffix)                                         \
    kernel void read_##name(read_only image2d_t image, global type *data) {  \
        OWN = read_image##suffix(image, PLACE.xy);                           \
    }                                                                        \
    kernel void write_##name(write_only image2d_t image, global type *data) { \
        write_image##suffix(image, PLACE.xy, OWN);                           \
    }

INTEGERS(signed, int4, i)
INTEGERS(unsigned, uint4, ui)

constant sampler_t mirror = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;

kernel void sample_mirrored(read_only image2d_t image, global float4 *data) {
    OWN = read_imagef(image, mirror, OWN.xy);
}

kernel void double_in_place(read_write image2d_t image) {
    write_imagef(image, PLACE.xy, 2 * read_imagef(image, PLACE.xy));
}
