// One module of many kernels, which share a device global. One of them cannot be translated.
//
//   sycl_lazy_kernels cpu|gpu
//
// It prints what it found, and tests/sycl/lazy_kernels.rs judges that.

#include <cstdio>
#include <string>
#include <thread>

#include <sycl/sycl.hpp>

sycl::ext::oneapi::experimental::device_global<int> total;

template <int Amount> struct Add {
    void operator()() const {
        sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(total.get()) += Amount;
    }
};

struct Assembly {
    void operator()() const {
#ifdef __SYCL_DEVICE_ONLY__
        asm volatile("fence_sw");
#endif
        total.get() = -1;
    }
};

template <class Kernel> void launch(sycl::queue queue) { queue.single_task(Kernel{}).wait(); }

template <int... Amounts> auto launchers(std::integer_sequence<int, Amounts...>) {
    return std::array{launch<Add<Amounts>>...};
}

int main(int, char **arguments) {
    using sycl::info::device_type;
    auto type = std::string(arguments[1]) == "gpu" ? device_type::gpu : device_type::cpu;
    sycl::queue queue(sycl::device::get_devices(type).at(0));
    auto add = launchers(std::make_integer_sequence<int, 12>());

    int sum = 100;
    queue.copy(&sum, total).wait();
    add[1](queue);
    try {
        launch<Assembly>(queue);
    } catch (const sycl::exception &) {
        std::puts("one kernel is refused");
    }
    std::thread other(add[10], queue);
    add[4](queue);
    other.join();
    add[1](queue);
    queue.copy(total, &sum).wait();
    std::printf("the total is %d\n", sum);
}
