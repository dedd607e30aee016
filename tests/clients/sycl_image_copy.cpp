// Copies a square of 2 by 2 pixels into a blank bindless image, and prints the image.
#include <array>
#include <cstdio>
#include <numeric>
#include <sycl/sycl.hpp>

namespace bindless = sycl::ext::oneapi::experimental;

int main() {
    sycl::queue queue{sycl::property::queue::in_order{}};
    bindless::image_descriptor layout({4, 4}, 1, sycl::image_channel_type::fp32);
    bindless::image_mem image(layout, queue);
    std::array<float, 16> numbers, pixels{};
    std::iota(numbers.begin(), numbers.end(), 0);

    queue.ext_oneapi_copy(pixels.data(), image.get_handle(), layout);
    queue.ext_oneapi_copy(numbers.data(), {1, 0, 0}, {4, 4, 0}, image.get_handle(), {2, 1, 0},
                          layout, {2, 2, 1});
    queue.ext_oneapi_copy(image.get_handle(), pixels.data(), layout).wait();
    for (float pixel : pixels) std::printf("%g ", pixel);
    std::puts("");
}
