// A kernel whose lines a test looks for, and that a compiler will vectorise.
#include <sycl/sycl.hpp>

int main() {
  sycl::queue queue;
  float *x = sycl::malloc_shared<float>(1024, queue);
  queue.fill(x, 3.0f, 1024).wait();
  queue.parallel_for(1024, [=](auto i) {
    x[i] = x[i] * 2 + 1;  // The store.
  }).wait();
  std::cout << x[1023] << "\n";
  sycl::free(x, queue);
}
