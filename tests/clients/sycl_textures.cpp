// Uses as much of bindless images as DPC++ can build for an AMD GPU. It samples, reads and writes
// planes of floats and of shorts and a line in USM, and prints what they give.

#include <cstdio>
#include <numeric>
#include <sycl/sycl.hpp>
#include <vector>

namespace ext = sycl::ext::oneapi::experimental;

int main() {
  sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
  constexpr size_t WIDTH = 8, HEIGHT = 4;
  std::vector<float> floats(WIDTH * HEIGHT);
  std::vector<short> shorts(WIDTH * HEIGHT);
  std::iota(floats.begin(), floats.end(), 0.f);
  std::iota(shorts.begin(), shorts.end(), -20);

  ext::image_descriptor of_floats({WIDTH, HEIGHT}, 1, sycl::image_channel_type::fp32);
  ext::image_descriptor of_shorts({WIDTH, HEIGHT}, 1, sycl::image_channel_type::signed_int16);
  ext::image_mem source(of_floats, queue), target(of_floats, queue), counts(of_shorts, queue);
  queue.ext_oneapi_copy(floats.data(), source.get_handle(), of_floats);
  queue.ext_oneapi_copy(shorts.data(), counts.get_handle(), of_shorts);

  sycl::addressing_mode modes[3] = {sycl::addressing_mode::repeat, sycl::addressing_mode::clamp_to_edge,
                                    sycl::addressing_mode::none};
  ext::bindless_image_sampler sampler(modes, sycl::coordinate_normalization_mode::normalized,
                                      sycl::filtering_mode::linear);
  auto texture = ext::create_image(source, sampler, of_floats, queue);
  float *usm = sycl::aligned_alloc_device<float>(256, WIDTH, queue), *blend = sycl::malloc_host<float>(1, queue);
  queue.copy(floats.data(), usm, WIDTH);
  ext::image_descriptor of_line(WIDTH, 1, sycl::image_channel_type::fp32);
  auto line = ext::create_image(usm, 0, sampler, of_line, queue);
  auto same_line = ext::create_image(ext::image_mem_handle{(ext::image_mem_handle::raw_handle_type)usm}, of_line, queue);
  auto written = ext::create_image(target, of_floats, queue);
  auto doubled = ext::create_image(counts, of_shorts, queue);
  queue.parallel_for(sycl::range{HEIGHT, WIDTH}, [=](sycl::id<2> id) {
    sycl::int2 at(id[1], id[0]);
    // This is the corner that a texel shares with three neighbours.
    sycl::float2 corner((at.x() + 1.f) / WIDTH, (at.y() + 1.f) / HEIGHT);
    ext::write_image<float>(written, at, ext::sample_image<float>(texture, corner));
    ext::write_image<short>(doubled, at, 2 * ext::fetch_image<short>(doubled, at));
  });
  queue.single_task([=] { ext::write_image<float>(same_line, 2, 10 * ext::fetch_image<float>(same_line, 3)); });
  queue.single_task([=] { *blend = ext::sample_image<float>(line, 1.25f); });
  queue.ext_oneapi_copy(target.get_handle(), floats.data(), of_floats);
  queue.ext_oneapi_copy(counts.get_handle(), shorts.data(), of_shorts).wait();
  std::printf("%g %g %g %d %d\n", floats.front(), floats.back(), *blend, shorts.front(), shorts.back());

  ext::destroy_image_handle(texture, queue);
  ext::destroy_image_handle(written, queue);
  ext::destroy_image_handle(doubled, queue);
  ext::destroy_image_handle(line, queue);
  ext::destroy_image_handle(same_line, queue);
  sycl::free(usm, queue);
  sycl::free(blend, queue);
}
