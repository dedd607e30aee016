// Prints the platform of each GPU. Its kernel is there to be found, and is not run.
#include <iostream>
#include <sycl/sycl.hpp>

int main(int count, char **) {
    for (const sycl::device &gpu : sycl::device::get_devices(sycl::info::device_type::gpu))
        std::cout << gpu.get_platform().get_info<sycl::info::platform::name>() << '\n';
    if (count > 1) sycl::queue{}.single_task([] {}).wait();
}
