// SYCL's older images and its bindless ones, each checked against values worked out here.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

namespace ext = sycl::ext::oneapi::experimental;
using sycl::float2, sycl::float4, sycl::int2;

static constexpr size_t WIDTH = 8, HEIGHT = 4;

// Every texel holds its own index, so a blend of neighbours is easy to predict.
static std::vector<float> ramp(size_t count) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), 0.f);
  return values;
}

static bool older_images(sycl::queue &queue) {
  auto in = ramp(4 * WIDTH * HEIGHT), out = in;
  {
    auto order = sycl::image_channel_order::rgba;
    auto type = sycl::image_channel_type::fp32;
    sycl::image<2> from(in.data(), order, type, {WIDTH, HEIGHT});
    sycl::image<2> to(out.data(), order, type, {WIDTH, HEIGHT});
    queue.submit([&](sycl::handler &handler) {
      auto source = from.get_access<float4, sycl::access::mode::read>(handler);
      auto target = to.get_access<float4, sycl::access::mode::write>(handler);
      sycl::sampler sampler(sycl::coordinate_normalization_mode::unnormalized,
                            sycl::addressing_mode::clamp_to_edge, sycl::filtering_mode::linear);
      handler.parallel_for(sycl::range(WIDTH, HEIGHT), [=](sycl::id<2> at) {
        target.write(int2(at[0], at[1]), source.read(float2(at[0] + 1, at[1] + 0.5f), sampler));
      });
    });
  }
  for (size_t index = 0; index < in.size(); index++)
    if (out[index] != in[index] + (index / 4 % WIDTH == WIDTH - 1 ? 0 : 2)) {
      std::printf("value %zu is %g\n", index, out[index]);
      return false;
    }
  return true;
}

static bool fetching_and_writing(sycl::queue &queue) {
  ext::image_descriptor shape({WIDTH, HEIGHT}, 1, sycl::image_channel_type::fp32,
                              ext::image_type::array, 1, 3);
  ext::image_mem memory(shape, queue);
  auto in = ramp(3 * WIDTH * HEIGHT), out = in;
  queue.ext_oneapi_copy(in.data(), memory.get_handle(), shape);
  auto image = ext::create_image(memory, shape, queue);
  queue.parallel_for(sycl::range(3, HEIGHT, WIDTH), [=](sycl::id<3> at) {
    int2 place(at[2], at[1]);
    float texel = ext::fetch_image_array<float>(image, place, at[0]);
    ext::write_image_array<float>(image, place, at[0], 2 * texel + at[0]);
  });
  queue.ext_oneapi_copy(memory.get_handle(), out.data(), shape).wait();
  ext::destroy_image_handle(image, queue);
  for (size_t index = 0; index < in.size(); index++)
    if (out[index] != 2 * in[index] + index / (WIDTH * HEIGHT)) return false;
  return true;
}

static bool copying_a_region(sycl::queue &queue) {
  ext::image_descriptor shape({WIDTH, HEIGHT}, 1, sycl::image_channel_type::fp32);
  ext::image_mem memory(shape, queue);
  auto in = ramp(WIDTH * HEIGHT);
  std::vector<float> out(3 * 2, -1);
  queue.ext_oneapi_copy(in.data(), memory.get_handle(), shape);
  queue.ext_oneapi_copy(memory.get_handle(), {2, 1, 0}, shape, out.data(), {1, 0, 0}, {3, 2, 1},
                        {2, 2, 1}).wait();
  return out == std::vector<float>{-1, 10, 11, -1, 18, 19};
}

static bool sampling_a_mipmap(sycl::queue &queue) {
  ext::image_descriptor shape({WIDTH, WIDTH}, 1, sycl::image_channel_type::fp32,
                              ext::image_type::mipmap, 3);
  ext::image_mem memory(shape, queue);
  for (unsigned level = 0; level < 3; level++) {
    std::vector<float> flat(WIDTH * WIDTH, 8.f * level);
    queue.ext_oneapi_copy(flat.data(), memory.get_mip_level_mem_handle(level),
                          shape.get_mip_level_desc(level)).wait();
  }
  ext::bindless_image_sampler sampler(
      sycl::addressing_mode::repeat, sycl::coordinate_normalization_mode::normalized,
      sycl::filtering_mode::linear, sycl::filtering_mode::linear, 0, 2, 1);
  auto image = ext::create_image(memory, sampler, shape, queue);
  float *out = sycl::malloc_host<float>(5, queue);
  queue.parallel_for(5, [=](sycl::id<1> at) {
    out[at] = ext::sample_mipmap<float>(image, float2(0.3f, 1.6f), at[0] * 0.5f);
  }).wait();
  bool is_right = true;
  for (int index = 0; index < 5; index++) is_right &= std::abs(out[index] - 4 * index) < 0.05f;
  sycl::free(out, queue);
  ext::destroy_image_handle(image, queue);
  return is_right;
}

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  int failures = 0;
#define CHECK(name) if (!name(queue)) failures += std::puts("wrong: " #name) >= 0
  CHECK(older_images);
  CHECK(fetching_and_writing);
  CHECK(copying_a_region);
  if (!queue.get_device().has(sycl::aspect::ext_oneapi_mipmap)) std::puts("no mipmaps");
  else CHECK(sampling_a_mipmap);
  return failures;
}
