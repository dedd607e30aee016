// Built for one GPU's own instruction set. It uses local memory, a barrier, a sub-group collective,
// an atomic and a launch in three dimensions, and prints what they give.

#include <cstdio>
#include <sycl/sycl.hpp>

int main() {
  sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
  constexpr int ITEMS = 512, GROUP = 128;
  int *data = sycl::malloc_shared<int>(ITEMS + 1, queue), *sum = data + ITEMS;
  *sum = 0;
  queue.parallel_for(sycl::range{4, 8, 16}, [=](sycl::item<3> item) {
    data[item.get_linear_id()] = item[0] * 10000 + item[1] * 100 + item[2];
  });
  queue.submit([&](sycl::handler &handler) {
    sycl::local_accessor<int> local{GROUP, handler};
    handler.parallel_for(sycl::nd_range<1>{ITEMS, GROUP}, [=](sycl::nd_item<1> item) {
      int &own = data[item.get_global_id(0)];
      local[item.get_local_id(0)] = own;
      sycl::group_barrier(item.get_group());
      own = local[GROUP - 1 - item.get_local_id(0)];
      int total = sycl::reduce_over_group(item.get_sub_group(), own, sycl::plus<>());
      if (item.get_sub_group().leader())
        sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(*sum) += total;
    });
  });
  queue.wait();
  std::printf("%d %d %d\n", data[0], data[ITEMS - 1], *sum);
  sycl::free(data, queue);
}
