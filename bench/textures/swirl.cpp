// swirl SIDE FILE: draws the scene through a bindless texture, and saves it as RGBA floats.
#include <sycl/sycl.hpp>

#include "scene.h"

namespace ext = sycl::ext::oneapi::experimental;

int main(int, char **arguments) {
  const int side = std::atoi(arguments[1]);
  sycl::queue queue{sycl::property::queue::in_order{}};
  ext::image_descriptor shape({TEXELS, TEXELS}, 4, sycl::image_channel_type::unorm_int8);
  ext::image_mem memory(shape, queue);
  auto texels = tile();
  queue.ext_oneapi_copy(texels.data(), memory.get_handle(), shape).wait();
  ext::bindless_image_sampler sampler(sycl::addressing_mode::repeat,
                                      sycl::coordinate_normalization_mode::normalized,
                                      sycl::filtering_mode::linear);
  auto texture = ext::create_image(memory, sampler, shape, queue);
  auto *pixels = sycl::malloc_device<sycl::float4>(side * side, queue);

  time_best([&] {
    sycl::nd_range<2> range({size_t(side), size_t(side)}, {8, 32});
    queue.parallel_for(range, [=](sycl::nd_item<2> item) {
      int x = item.get_global_id(1), y = item.get_global_id(0);
      float u = float(x) / side - 0.5f, v = float(y) / side - 0.5f;
      sycl::float4 sum(0);
      for (int tap = 0; tap < TAPS; tap++) {
        sum += ext::sample_image<sycl::float4>(texture, sycl::float2(2 * u, 2 * v));
        u -= v / 512;
        v += u / 512;
      }
      pixels[y * side + x] = sum / float(TAPS);
    });
    queue.wait();
  });

  std::vector<float> picture(4 * side * side);
  queue.memcpy(picture.data(), pixels, 4 * picture.size()).wait();
  ext::destroy_image_handle(texture, queue);
  sycl::free(pixels, queue);
  return save(picture, arguments[2]);
}
