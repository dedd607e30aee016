// Calls the real oneMKL on an Intel GPU, and holds its answers to plain loops. Each argument names
// a case. It has no kernels of its own, so any C++ compiler builds it.
#include <oneapi/mkl/blas.hpp>
#include <oneapi/mkl/dft.hpp>
#include <oneapi/mkl/lapack.hpp>
#include <sycl/sycl.hpp>

#include <complex>
#include <iostream>
#include <map>

namespace mkl = oneapi::mkl;
namespace blas = mkl::blas::column_major;
constexpr auto N = mkl::transpose::N;
constexpr int n = 24;

float entry(int i) { return i * 7 % 5 - 2 + (i % (n + 1) == 0) * 3 * n; }

float product(int row, int column) {
  float sum = 0;
  for (int k = 0; k < n; k++) sum += entry(row + k * n) * entry(k + column * n);
  return sum;
}

template <class X> X *matrix(sycl::queue &queue) {
  X *all = sycl::malloc_shared<X>(n * n, queue);
  for (int i = 0; i < n * n; i++) all[i] = entry(i);
  return all;
}

bool is_square(const auto &found) {
  for (int i = 0; i < n * n; i++)
    if (found[i] != product(i % n, i / n)) return false;
  return true;
}

template <class X> bool gemm(sycl::queue &queue) {
  X *a = matrix<X>(queue), *c = matrix<X>(queue);
  blas::gemm(queue, N, N, n, n, n, X(1), a, n, a, n, X(0), c, n).wait_and_throw();
  return is_square(c);
}

bool gemm_of_buffers(sycl::queue &queue) {
  sycl::buffer<float> a(matrix<float>(queue), n * n), c(n * n);
  blas::gemm(queue, N, N, n, n, n, 1.f, a, n, a, n, 0.f, c, n);
  return is_square(sycl::host_accessor(c));
}

bool gemv(sycl::queue &queue) {
  float *a = matrix<float>(queue), *y = matrix<float>(queue);
  blas::gemv(queue, N, n, n, 1.f, a, n, a, 1, 0.f, y, 1).wait_and_throw();
  return y[0] == product(0, 0) && y[n - 1] == product(n - 1, 0);
}

bool dot(sycl::queue &queue) {
  float *a = matrix<float>(queue), *sum = matrix<float>(queue);
  blas::dot(queue, n, a, n, a, 1, sum).wait_and_throw();
  return *sum == product(0, 0);
}

// The right-hand side is the matrix's first column.
bool solve(sycl::queue &queue) {
  float *a = matrix<float>(queue), *x = matrix<float>(queue);
  auto *pivots = sycl::malloc_shared<std::int64_t>(n, queue);
  // This is plenty. g++ cannot link to the functions that give the size.
  constexpr int room = 1 << 16;
  float *scratch = sycl::malloc_shared<float>(room, queue);
  auto factored = mkl::lapack::getrf(queue, n, n, a, n, pivots, scratch, room);
  mkl::lapack::getrs(queue, N, n, 1, a, n, pivots, x, n, scratch, room, {factored}).wait_and_throw();
  for (int i = 0; i < n; i++)
    if (!(std::abs(x[i] - (i == 0)) < 1e-5)) return false;
  return true;
}

bool fft(sycl::queue &queue) {
  constexpr int length = 16;
  auto *x = matrix<std::complex<float>>(queue);
  mkl::dft::descriptor<mkl::dft::precision::SINGLE, mkl::dft::domain::COMPLEX> plan(length);
  plan.commit(queue);
  mkl::dft::compute_forward(plan, x).wait_and_throw();
  for (int k = 0; k < length; k++) {
    std::complex<float> sum;
    for (int i = 0; i < length; i++) sum += entry(i) * std::polar<float>(1, -2 * M_PI * i * k / length);
    if (!(std::abs(x[k] - sum) < 1e-3)) return false;
  }
  return true;
}

int main(int, char **arguments) {
  std::map<std::string, bool (*)(sycl::queue &)> cases = {
      {"sgemm", gemm<float>}, {"dgemm", gemm<double>}, {"buffers", gemm_of_buffers},
      {"gemv", gemv},         {"dot", dot},            {"solve", solve},
      {"fft", fft},
  };
  sycl::queue queue(sycl::gpu_selector_v);
  while (*++arguments) {
    bool is_right = cases.at(*arguments)(queue);
    std::cout << *arguments << (is_right ? " is right" : " is wrong") << std::endl;
  }
}
