// Small programs at the edges of SYCL: sycl_cases CASE cpu|gpu
//
// Each prints what it found, and tests/sycl/cases.rs judges that.

#undef NDEBUG
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <map>
#include <string>

#include <sycl/sycl.hpp>

using sycl::ext::oneapi::experimental::device_global;
using sycl::info::device_type;

device_global<int> counter;
device_global<long[4]> totals;

namespace {

device_type wanted;

sycl::queue make_queue() { return sycl::queue(sycl::device::get_devices(wanted).at(0)); }

// DPC++ exports each of these under two names.
void device_globals() {
    sycl::queue queue = make_queue();
    int count = 30;
    long sums[4] = {1, 2, 3, 4};
    queue.copy(&count, counter).wait();
    queue.copy(sums, totals).wait();
    queue.single_task([] { totals[2] += counter++; }).wait();
    queue.copy(counter, &count).wait();
    queue.copy(totals, sums).wait();
    std::printf("%d %ld %ld\n", count, sums[2], sums[3]);
}

// Both are in read-only pages. They are aligned, so that libsycl uses them in place.
alignas(4096) const int squares[1024] = {0, 1, 4, 9, 16, 25};
alignas(128) const int cubes[6] = {0, 1, 8, 27, 64, 125};

void constant_tables() {
    sycl::queue queue = make_queue();
    sycl::buffer<int> page(squares, std::size(squares)), small(cubes, std::size(cubes)), sum(1);
    for (int at : {3, 5}) {
        queue.submit([&](sycl::handler &group) {
            sycl::accessor square(page, group, sycl::read_only), cube(small, group, sycl::read_only);
            sycl::accessor out(sum, group, sycl::write_only, sycl::no_init);
            group.single_task([=] { out[0] = square[at] + cube[at]; });
        });
        sycl::host_accessor square(page, sycl::read_only), cube(small, sycl::read_only);
        std::printf("%d + %d = %d\n", square[at], cube[at], sycl::host_accessor(sum)[0]);
    }
}

// `wait` gets the queue, the kernel's event and its buffer. The buffer's end waits in any case.
void fail_an_assertion(bool (*wait)(sycl::queue &, sycl::event &, sycl::buffer<int> &)) {
    sycl::queue queue = make_queue();
    int marks[16] = {};
    {
        sycl::buffer<int> buffer(marks, std::size(marks));
        sycl::event event = queue.submit([&](sycl::handler &group) {
            sycl::accessor out(buffer, group);
            group.parallel_for(buffer.get_range(), [=](sycl::id<1> item) {
                assert(item[0] != 11);
                out[item] = 1;
            });
        });
        if (wait(queue, event, buffer)) std::puts("the wait returned");
    }
    std::puts("the buffer has ended");
}

void assert_at_queue_wait() {
    fail_an_assertion([](auto &queue, auto &, auto &) { return queue.wait(), true; });
}

void assert_at_event_wait() {
    fail_an_assertion([](auto &, auto &event, auto &) { return event.wait(), true; });
}

void assert_at_host_accessor() {
    fail_an_assertion([](auto &, auto &, auto &buffer) { return buffer.get_host_access(), true; });
}

void assert_at_buffer_end() {
    fail_an_assertion([](auto &, auto &, auto &) { return false; });
}

void compute() {
    sycl::queue queue = make_queue();
    int *product = sycl::malloc_shared<int>(1, queue);
    queue.single_task([=] { *product = 6 * 7; }).wait();
    std::printf("computed %d\n", *product);
    sycl::free(product, queue);
}

// The child computes or is refused, and then the parent computes.
void fork_after_listing() {
    for (const sycl::device &device : sycl::device::get_devices())
        device.get_info<sycl::info::device::name>();
    if (fork() == 0) {
        try {
            compute();
        } catch (const sycl::exception &) {
            std::puts("refused");
        }
        _exit(0);
    }
    int status = -1;
    wait(&status);
    std::printf("the child's status is %d\n", status);
    compute();
}

} // namespace

int main(int, char **arguments) {
    // An abort must not hide what was printed before it.
    std::setbuf(stdout, nullptr);
    const std::map<std::string, void (*)()> cases = {
        {"device_globals", device_globals},
        {"constant_tables", constant_tables},
        {"assert_at_queue_wait", assert_at_queue_wait},
        {"assert_at_event_wait", assert_at_event_wait},
        {"assert_at_host_accessor", assert_at_host_accessor},
        {"assert_at_buffer_end", assert_at_buffer_end},
        {"fork_after_listing", fork_after_listing},
    };
    wanted = std::string(arguments[2]) == "gpu" ? device_type::gpu : device_type::cpu;
    cases.at(arguments[1])();
}
