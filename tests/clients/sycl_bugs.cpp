// A bug of each kind that `urus check` finds, and kernels that look like them but are right.
// The arguments name the parts to run. A comment after a bug's line has its kernel's name.

#include <sycl/sycl.hpp>

#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <vector>

using namespace sycl;
using Item = nd_item<1>;
constexpr int N = 64;
const nd_range<1> GROUP{N, N};

[[gnu::noinline]] int *make_array(queue &q) {
  int *array = malloc_device<int>(N, q);
  q.memset(array, 0, N * sizeof *array);
  return array;
}

// Runs one work-group that has N ints of local memory.
template <class Name, class Body> void with_tile(queue &q, Body body) {
  q.submit([&](handler &h) {
    local_accessor<int> tile(N, h);
    h.parallel_for<Name>(GROUP, [=](Item it) { body(it, int(it.get_local_id(0)), tile); });
  });
}

void memory_bugs(queue &q, int *out, int one) {
  int *a = make_array(q), *b = make_array(q);
  q.fill(b, 7, N);
  for (int launch = 0; launch < 3; ++launch)
    q.parallel_for<class overrun>(N + 2, [=](id<1> i) { a[i] = 1; }); // overrun
  q.single_task<class underrun>([=] { out[0] = a[-one]; }); // underrun
  long far = b - a;
  q.single_task<class neighbour>([=] { a[far] = 0; }); // neighbour
  q.single_task<class misaligned>([=] { *(int *)((char *)a + one) = 0; }); // misaligned
  int *none = one ? nullptr : a;
  q.single_task<class null>([=] { none[one * 100000] = 0; }); // null

  int **table = malloc_device<int *>(1, q), kept = 0;
  q.copy(&a, table, 1);
  q.single_task<class indirect>([=] { (*table)[N * one] = 0; }); // indirect
  q.copy(b, &kept, 1).wait();
  std::printf("the neighbour has %d\n", kept);

  free(b, q);
  make_array(q);
  q.single_task<class stale>([=] { out[0] = b[3]; }); // stale

  buffer<int> whole{N};
  q.submit([&](handler &h) {
    accessor data(whole, h, no_init);
    h.parallel_for<class past_buffer>(N, [=](id<1> i) { data[i + one] = 1; }); // past_buffer
  });
  q.parallel_for<class past_private>(N, [=](id<1> i) {
    int own[8];
    for (int at = 0; at < 8; ++at) own[(at + i) % 8] = at;
    out[i] = own[i % 8 + one]; // past_private
  });
  with_tile<class past_local>(q, [=](Item, int i, auto tile) { tile[i + one] = i; }); // past_local
}

void barrier_bugs(queue &q, int *out, int one) {
  q.parallel_for<class half_barrier>(GROUP, [=](Item it) {
    if (it.get_local_id(0) < N / 2 * one) group_barrier(it.get_group());
    out[it.get_local_id(0)] = 1;
  });
}

void local_bugs(queue &q, int *out, int one) {
  with_tile<class race>(q, [=](Item, int i, auto tile) {
    tile[i] = i;
    out[i] = tile[i / 2 * one];
  });
  with_tile<class unwritten>(q, [=](Item it, int i, auto tile) {
    if (i > one) tile[i] = i;
    group_barrier(it.get_group());
    out[i] = tile[N - 1 - i]; // unwritten
  });
}

void gpu_bugs(queue &q, int *out, int) {
  std::vector<int> plain(N);
  q.single_task<class pageable>([=, from = plain.data()] { out[0] = from[1]; }).wait(); // pageable
}

constexpr int SQUARES[] = {0, 1, 4, 9};

void no_bugs(queue &q, int *out, int one) {
  int *end = out + N;
  q.parallel_for<class from_the_end>(N, [=](id<1> i) { end[-1 - int(i)] = SQUARES[i % 4]; });
  with_tile<class tree>(q, [=](Item it, int i, auto tile) {
    tile[i] = out[i];
    // No compiler knows that all work-items go round as often.
    for (int half = N / 2 * (one + i / N); half > 0; half /= 2) {
      group_barrier(it.get_group());
      if (i < half) tile[i] += tile[i + half];
    }
    if (i == 0) out[0] = tile[0];
  });
  with_tile<class lanes>(q, [=](Item it, int i, auto tile) {
    tile[i] = i;
    group_barrier(it.get_sub_group());
    if (i > 0) out[i] = tile[i ^ 1];
  });
  int sum = 0;
  q.copy(out, &sum, 1).wait();
  std::printf("the sum is %d\n", sum);
}

int main(int count, char **arguments) {
  const std::map<std::string, std::function<void(queue &, int *, int)>> parts{
      {"memory", memory_bugs}, {"barrier", barrier_bugs}, {"local", local_bugs}, {"gpu", gpu_bugs}, {"none", no_bugs}};
  queue q{property::queue::in_order()};
  int *out = make_array(q);
  for (int at = 1; at < count; ++at) parts.at(arguments[at])(q, out, count > 0);
  q.wait();
}
