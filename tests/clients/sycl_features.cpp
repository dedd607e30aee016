// Uses each main feature of SYCL once, and checks the answers.
//
// It runs on the best device that ONEAPI_DEVICE_SELECTOR lets through.

#include <dlfcn.h>

#include <iostream>
#include <numeric>
#include <string>
#include <vector>

#include <sycl/sycl.hpp>

namespace {

constexpr size_t count = 1 << 14;
constexpr sycl::specialization_id<int> factor{1};

template <typename Expected> bool all_are(const int *values, size_t length, Expected expected) {
    for (size_t i = 0; i < length; i++)
        if (values[i] != static_cast<int>(expected(i))) return false;
    return true;
}

bool usm(sycl::queue &queue) {
    int *device = sycl::malloc_device<int>(count, queue);
    int *shared = sycl::malloc_shared<int>(count, queue);
    int *host = sycl::malloc_host<int>(count, queue);
    std::iota(shared, shared + count, 0);
    auto filled = queue.fill(device, 5, count);
    auto added = queue.parallel_for(count, filled, [=](sycl::id<1> i) { device[i] += shared[i]; });
    queue.copy(device, host, count, added).wait();
    bool is_right = all_are(host, count, [](size_t i) { return i + 5; });
    for (int *memory : {device, shared, host}) sycl::free(memory, queue);
    return is_right;
}

bool buffers_and_accessors(sycl::queue &queue) {
    constexpr size_t rows = 64, columns = count / rows;
    std::vector<int> numbers(count), transposed(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    {
        sycl::buffer<int, 2> from(numbers.data(), {rows, columns}), to(transposed.data(), {columns, rows});
        queue.submit([&](sycl::handler &group) {
            sycl::accessor all(from, group, sycl::read_write);
            group.parallel_for(from.get_range(), [=](sycl::id<2> at) { all[at] *= 3; });
        });
        queue.submit([&](sycl::handler &group) {
            sycl::accessor in(from, group, sycl::read_only);
            sycl::accessor out(to, group, sycl::write_only, sycl::no_init);
            group.parallel_for(from.get_range(), [=](sycl::id<2> at) { out[at[1]][at[0]] = in[at]; });
        });
    }
    return all_are(transposed.data(), count, [](size_t i) { return 3 * (i % rows * columns + i / rows); });
}

bool reductions(sycl::queue &queue) {
    int *results = sycl::malloc_shared<int>(2, queue);
    results[0] = results[1] = 0;
    auto sum = sycl::reduction(results, sycl::plus<int>());
    auto most = sycl::reduction(results + 1, sycl::maximum<int>());
    queue.parallel_for(sycl::range(count), sum, most, [=](sycl::id<1> i, auto &sum, auto &most) {
        sum += int(i[0]);
        most.combine(int(i[0] % 1000));
    }).wait();
    bool is_right = results[0] == count * (count - 1) / 2 && results[1] == 999;
    sycl::free(results, queue);
    return is_right;
}

bool local_memory(sycl::queue &queue) {
    constexpr size_t size = 64;
    int *reversed = sycl::malloc_shared<int>(count, queue);
    queue.submit([&](sycl::handler &group) {
        sycl::local_accessor<int> tile(size, group);
        group.parallel_for(sycl::nd_range<1>(count, size), [=](sycl::nd_item<1> item) {
            tile[item.get_local_id(0)] = item.get_global_id(0);
            sycl::group_barrier(item.get_group());
            reversed[item.get_global_id(0)] = tile[size - 1 - item.get_local_id(0)];
        });
    }).wait();
    bool is_right = all_are(reversed, count, [](size_t i) { return i ^ (size - 1); });
    sycl::free(reversed, queue);
    return is_right;
}

bool host_tasks(sycl::queue &queue) {
    int *value = sycl::malloc_shared<int>(1, queue);
    auto first = queue.single_task([=] { *value = 3; });
    auto second = queue.submit([&](sycl::handler &group) {
        group.depends_on(first);
        group.host_task([=] { *value *= 5; });
    });
    queue.single_task(second, [=] { *value += 2; }).wait();
    bool is_right = *value == 17;
    sycl::free(value, queue);
    return is_right;
}

bool profiling(sycl::queue &plain) {
    using namespace sycl::info::event_profiling;
    sycl::queue queue(plain.get_context(), plain.get_device(), sycl::property::queue::enable_profiling());
    int *values = sycl::malloc_device<int>(count, queue);
    auto earlier = queue.parallel_for(count, [=](sycl::id<1> i) { values[i] = i; });
    auto later = queue.fill(values, 1, count, earlier);
    later.wait();
    sycl::free(values, queue);
    return earlier.get_profiling_info<command_submit>() > 0 &&
           earlier.get_profiling_info<command_start>() < earlier.get_profiling_info<command_end>() &&
           earlier.get_profiling_info<command_end>() <= later.get_profiling_info<command_end>();
}

bool specialisation_constants(sycl::queue &queue) {
    int *products = sycl::malloc_shared<int>(2, queue);
    for (int i = 0; i < 2; i++) {
        queue.submit([&](sycl::handler &group) {
            group.set_specialization_constant<factor>(7 + i);
            group.single_task([=](sycl::kernel_handler constants) {
                products[i] = 6 * constants.get_specialization_constant<factor>();
            });
        }).wait();
    }
    bool is_right = products[0] == 42 && products[1] == 48;
    sycl::free(products, queue);
    return is_right;
}

// The runtime's own words come with the exception, and ours from urGetLastResult.
bool exceptions(sycl::queue &queue) {
    int *small = sycl::malloc_device<int>(4, queue);
    std::vector<int> large(count);
    std::string what;
    try {
        queue.copy(large.data(), small, count).wait_and_throw();
    } catch (const sycl::exception &exception) {
        what = exception.what();
    }
    const char *message = "";
    auto last_result = reinterpret_cast<int (*)(void *, const char **)>(dlsym(RTLD_DEFAULT, "urGetLastResult"));
    if (last_result) last_result(nullptr, &message);
    bool is_right = what.find("UR_RESULT_ERROR_INVALID_SIZE") != what.npos &&
                    std::string(message).find("urEnqueueUSMMemcpy") != what.npos;
    sycl::free(small, queue);
    return is_right;
}

// Only the reader of the output can judge this.
void print(sycl::queue &queue) {
    std::cout << std::flush;
    queue.single_task([=] { sycl::ext::oneapi::experimental::printf("printf gives %d, %.1f and %s\n", 42, 2.5f, "text"); }).wait();
}

} // namespace

int main() try {
    sycl::queue queue;
    std::cout << queue.get_device().get_info<sycl::info::device::name>() << " ("
              << queue.get_device().get_platform().get_info<sycl::info::platform::name>() << ")\n";

    const std::pair<const char *, bool (*)(sycl::queue &)> features[] = {
        {"USM", usm},
        {"buffers and accessors", buffers_and_accessors},
        {"reductions", reductions},
        {"local memory", local_memory},
        {"host tasks", host_tasks},
        {"profiling", profiling},
        {"specialisation constants", specialisation_constants},
        {"exceptions", exceptions},
    };
    size_t passed = 0;
    for (auto [name, check] : features) {
        bool is_right = check(queue);
        std::cout << (is_right ? "ok     " : "FAILED ") << name << std::endl;
        passed += is_right;
    }
    print(queue);
    std::cout << passed << " passed, " << std::size(features) - passed << " failed\n";
    return passed != std::size(features);
} catch (const sycl::exception &exception) {
    std::cerr << "error: " << exception.what() << '\n';
    return 2;
}
