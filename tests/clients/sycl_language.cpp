// Corners of the kernel language that only a SYCL compiler and runtime reach. Prints what is wrong.
#include <cstdio>
#include <sycl/sycl.hpp>

namespace experimental = sycl::ext::oneapi::experimental;
#define VIRTUAL SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(experimental::indirectly_callable) virtual

static bool is_right = true;

static void expect(const char *what, size_t index, long found, long expected) {
  if (found == expected) return;
  std::printf("%s: element %zu is %ld, not %ld\n", what, index, found, expected);
  is_right = false;
}

struct Term {
  VIRTUAL long at(long x) const = 0;
};
struct Label {
  VIRTUAL long code() const { return 5; }
};
struct Line : Label, Term {
  long slope = 3;
  VIRTUAL long at(long x) const override { return slope * x + code(); }
};
struct Composed : Term {
  const Term *outer, *inner;
  Composed(const Term *outer, const Term *inner) : outer(outer), inner(inner) {}
  VIRTUAL long at(long x) const override { return outer->at(inner->at(x)); }
};
struct Terms {
  Line line;
  Composed twice{&line, &line}, thrice{&twice, &line};
};

struct Evaluate {
  const Terms *terms;
  long *out;
  void operator()(sycl::nd_item<1> item) const {
    size_t id = item.get_global_id(0);
    const Term *all[] = {&terms->line, &terms->twice, &terms->thrice};
    out[id] = all[id]->at(1);
  }
  auto get(experimental::properties_tag) const { return experimental::properties{experimental::assume_indirect_calls}; }
};

static void virtual_functions(sycl::queue &queue, long *out) {
  Terms *terms = sycl::malloc_device<Terms>(1, queue);
  queue.single_task([=] { new (terms) Terms; }).wait();
  queue.parallel_for(sycl::nd_range<1>(3, 3), Evaluate{terms, out}).wait();
  for (long id = 0, value = 1; id < 3; ++id) expect("virtual functions", id, out[id], value = 3 * value + 5);
  sycl::free(terms, queue);
}

// The odd lanes pass values round among themselves, through a barrier of their own.
static void partial_barriers(sycl::queue &queue, long *out) {
  queue.submit([&](sycl::handler &handler) {
    sycl::local_accessor<long> tile(32, handler);
    handler.parallel_for(sycl::nd_range<1>(32, 32), [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(16)]] {
      size_t id = item.get_local_id(0);
      auto odd = experimental::get_ballot_group(item.get_sub_group(), id % 2);
      out[id] = -1;
      if (id % 2 == 0) return;
      tile[id] = id;
      sycl::group_barrier(odd);
      out[id] = tile[id ^ 14] + 100 * sycl::exclusive_scan_over_group(odd, 1, sycl::plus<>());
    });
  }).wait();
  for (long id = 0; id < 32; ++id) expect("partial barriers", id, out[id], id % 2 ? (id ^ 14) + 100 * (id % 16 / 2) : -1);
}

struct Smooth {
  long *data;
  void operator()(sycl::nd_item<1> item) const {
    auto root = item.ext_oneapi_get_root_group();
    for (size_t id = item.get_global_id(0), round = 0; round < 4; ++round) {
      long next = data[(id + 8) % item.get_global_range(0)];
      sycl::group_barrier(root);
      data[id] += next;
      sycl::group_barrier(root);
    }
  }
  auto get(experimental::properties_tag) const { return experimental::properties{experimental::use_root_sync}; }
};

static void root_barriers(sycl::queue &queue, long *out) {
  auto kernel = sycl::get_kernel_bundle<Smooth, sycl::bundle_state::executable>(queue.get_context()).get_kernel<Smooth>();
  using Most = experimental::info::kernel_queue_specific::max_num_work_groups;
  size_t groups = std::min<size_t>(kernel.ext_oneapi_get_info<Most>(queue, sycl::range<1>(8), 0), 2);
  for (long id = 0; id < 16; ++id) out[id] = id;
  queue.parallel_for<Smooth>(sycl::nd_range<1>(8 * groups, 8), Smooth{out}).wait();
  for (size_t id = 0; id < 8 * groups; ++id) expect("root barriers", id, out[id], 8 * (id + (id + 8) % (8 * groups)));
}

// The first group waits for the second, which only a concurrent guarantee allows.
struct Relay {
  long *data;
  void operator()(sycl::nd_item<1> item) const {
    sycl::atomic_ref<long, sycl::memory_order::acq_rel, sycl::memory_scope::device> baton(*data);
    while (baton.load() != 1 - long(item.get_group(0))) {}
    baton += 1;
  }
  static constexpr auto concurrent = experimental::forward_progress_guarantee::concurrent;
  static constexpr auto root = experimental::execution_scope::root_group;
  auto get(experimental::properties_tag) const { return experimental::properties{experimental::work_group_progress<concurrent, root>}; }
};

static void forward_progress(sycl::queue &queue, long *out) {
  using Offered = experimental::info::device::work_group_progress_capabilities<Relay::root>;
  bool is_offered = queue.get_device().get_info<Offered>().front() == Relay::concurrent;
  expect("concurrent work-groups", 0, is_offered, queue.get_device().is_gpu());
  if (!is_offered) return;
  *out = 0;
  queue.parallel_for(sycl::nd_range<1>(2, 1), Relay{out}).wait();
  expect("a relay between groups", 0, *out, 2);
}

struct __attribute__((packed)) Sample {
  long level : 19, offset : 21;
};

static void bit_fields(sycl::queue &queue, long *out) {
  Sample *samples = reinterpret_cast<Sample *>(out + 32);
  for (long id = 0; id < 8; ++id) samples[id] = {-1000 * id, 7 - id};
  queue.parallel_for(sycl::nd_range<1>(8, 8), [=](sycl::nd_item<1> item) {
    size_t id = item.get_global_id(0);
    samples[id].offset -= 10;
    unsigned long product;
    bool overflows = __builtin_mul_overflow(id, 1ul << 62, &product);
    out[id] = samples[id].level / 8 + samples[id].offset + overflows + __builtin_rotateleft16(0x8001, id);
  }).wait();
  for (long id = 0; id < 8; ++id)
    expect("bit fields", id, out[id], -125 * id - 3 - id + (id > 3) + (id ? 3 << (id - 1) : 0x8001));
}

int main() {
  sycl::queue queue;
  long *out = sycl::malloc_shared<long>(64, queue);
  for (auto check : {virtual_functions, partial_barriers, root_barriers, forward_progress, bit_fields}) check(queue, out);
  sycl::free(out, queue);
  if (is_right) std::puts("all is right");
  return !is_right;
}
