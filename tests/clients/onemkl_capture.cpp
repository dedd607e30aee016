// oneMKL's calls inside a graph that the adapter captures. That takes the runtime of oneAPI 2026.1
// or later, so this has no kernels: any C++ compiler builds it against that runtime's headers.
#include <oneapi/mkl/blas.hpp>
#include <sycl/sycl.hpp>

#include <iostream>

namespace ext = sycl::ext::oneapi::experimental;

int main() {
  sycl::queue queue(sycl::gpu_selector_v, sycl::property::queue::in_order());
  ext::command_graph graph(queue.get_context(), queue.get_device(),
                           ext::property::graph::enable_native_recording());
  auto *a = sycl::malloc_shared<float>(1, queue), *c = sycl::malloc_shared<float>(1, queue);
  *a = 3, *c = 0;
  constexpr auto N = oneapi::mkl::transpose::N;
  graph.begin_recording(queue);
  oneapi::mkl::blas::column_major::gemm(queue, N, N, 1, 1, 1, 1.f, a, 1, a, 1, 1.f, c, 1);
  queue.memcpy(a, c, sizeof *a);
  graph.end_recording();
  std::cout << *c;
  auto executable = graph.finalize();
  for (int run = 0; run < 2; run++) {
    queue.ext_oneapi_graph(executable).wait_and_throw();
    std::cout << ' ' << *c;
  }
  std::cout << '\n';
  sycl::free(a, queue), sycl::free(c, queue);
}
