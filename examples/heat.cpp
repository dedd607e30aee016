// Heat spreads through a plate whose top edge is held at 100 degrees.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

#include <sycl/sycl.hpp>

constexpr size_t side = 64, steps = 200;

int main() {
    sycl::queue queue{sycl::property::queue::in_order{}};

    std::vector<float> plate(side * side);
    std::fill_n(plate.begin(), side, 100.0f);
    float *now = sycl::malloc_device<float>(plate.size(), queue);
    float *next = sycl::malloc_device<float>(plate.size(), queue);
    queue.copy(plate.data(), now, plate.size());
    queue.copy(plate.data(), next, plate.size());

    for (size_t step = 0; step < steps; step++) {
        queue.parallel_for(sycl::range{side - 2, side - 2}, [=](sycl::id<2> inner) {
            size_t cell = (inner[0] + 1) * side + inner[1] + 1;
            next[cell] = 0.25f * (now[cell - side] + now[cell + side] + now[cell - 1] + now[cell + 1]);
        });
        std::swap(now, next);
    }

    queue.copy(now, plate.data(), plate.size()).wait_and_throw();
    double sum = std::accumulate(plate.begin(), plate.end(), 0.0);
    std::string name = queue.get_device().get_info<sycl::info::device::name>();
    std::printf("%s: the mean is %.3f degrees\n", name.c_str(), sum / plate.size());
    sycl::free(now, queue);
    sycl::free(next, queue);
}
