// Calls oneMKL on a GPU and on the host adapter, where it is oneMKL's own code, and compares every
// byte of the arrays, gaps too. The argument names a group of cases.
#include <oneapi/mkl/blas.hpp>
#include <oneapi/mkl/dft.hpp>
#include <oneapi/mkl/lapack.hpp>
#include <sycl/sycl.hpp>

#include <atomic>
#include <complex>
#include <functional>
#include <iostream>
#include <map>
#include <random>
#include <thread>

namespace mkl = oneapi::mkl;
namespace lapack = mkl::lapack;
namespace dft = mkl::dft;
namespace columns = mkl::blas::column_major;
namespace rows = mkl::blas::row_major;
using bfloat16 = sycl::ext::oneapi::bfloat16;
using Wide = std::complex<double>;
using Long = std::int64_t;
using mkl::transpose, mkl::uplo;
constexpr auto N = transpose::N, T = transpose::T, C = transpose::C;

template <class X> constexpr bool is_complex = false;
template <class X> constexpr bool is_complex<std::complex<X>> = true;
template <class X> using Real = decltype(std::real(X()));

std::atomic<int> checks, failures;

void expect(bool holds, const std::string &what) {
  ++checks;
  if (!holds) ++failures, std::cout << "WRONG: " << what << '\n';
}

// A queue's arrays, which hold the same small whole numbers on every device.
struct Arrays {
  sycl::queue queue;
  std::mt19937 random{};
  std::vector<std::function<void(std::vector<Wide> &)>> readers{};

  template <class X> X *of(std::vector<X> values, bool is_compared = true) {
    X *array = sycl::malloc_device<X>(values.size() + 1, queue);
    queue.copy(values.data(), array, values.size()).wait();
    readers.push_back([=, queue = queue](std::vector<Wide> &all) mutable {
      queue.copy(array, values.data(), values.size()).wait();
      sycl::free(array, queue);
      if constexpr (is_complex<X>) all.insert(all.end(), values.begin(), is_compared ? values.end() : values.begin());
      else if constexpr (!std::is_pointer_v<X>)
        for (X value : values) if (is_compared) all.push_back(double(value));
    });
    return array;
  }

  template <class X> std::vector<X> numbers(size_t count) {
    std::vector<X> values(count);
    auto next = [&] { return float(int(random() % 7) - 3); };
    for (X &value : values) {
      value = X(next());
      if constexpr (is_complex<X>) value.imag(next());
    }
    return values;
  }

  template <class X> X *any(size_t count) { return of(numbers<X>(count)); }

  // Either triangle of each is that of a positive definite matrix.
  template <class X> X *dominant(Long n, Long ld, Long stride, Long count) {
    auto values = numbers<X>(stride * count);
    for (Long i = 0; i < n * count; i++) values[i / n * stride + i % n * (ld + 1)] = X(5 * n + 3 * (i % n));
    return of(values);
  }

  template <class X> X *scratch(Long count) { return of(std::vector<X>(count), false); }

  template <class X> X **each(X *first, Long stride, Long count) {
    std::vector<X *> pointers;
    while (count--) pointers.push_back(first + count * stride);
    return of(pointers);
  }

  std::vector<Wide> read() {
    std::vector<Wide> all;
    queue.wait_and_throw();
    for (auto &reader : readers) reader(all);
    return all;
  }
};

sycl::queue gpu() {
  auto rethrow = [](sycl::exception_list all) { for (auto one : all) std::rethrow_exception(one); };
  return sycl::queue(sycl::gpu_selector_v, rethrow);
}

// Singular vectors and eigenvectors agree only in magnitude.
void compare(const std::string &name, std::function<void(Arrays &, sycl::queue &)> run, bool by_magnitude = false) {
  static sycl::queue queues[] = {gpu(), sycl::queue(sycl::cpu_selector_v)};
  std::vector<Wide> results[2];
  for (int side : {0, 1}) {
    Arrays arrays{queues[side]};
    run(arrays, queues[side]);
    results[side] = arrays.read();
  }
  bool agree = !results[0].empty();
  for (size_t i = 0; i < results[0].size(); i++) {
    Wide ours = results[0][i], theirs = results[1][i];
    double error = by_magnitude ? std::abs(std::abs(ours) - std::abs(theirs)) : std::abs(ours - theirs);
    agree &= error <= 2e-3 * (1 + std::abs(theirs));
  }
  expect(agree, name);
}

template <class X> std::string named(std::string routine, auto... numbers) {
  ((routine += " " + std::to_string(Long(numbers))), ...);
  return routine + " of " + typeid(X).name();
}

// Makes `routine` a function of the layout that `by_rows` says, for a case's arguments.
#define BLAS(routine, ...) (by_rows ? rows::routine(q, __VA_ARGS__) : columns::routine(q, __VA_ARGS__))

template <class S, class A, class R> void products() {
  for (bool by_rows : {false, true})
    for (auto [ta, tb] : {std::pair{N, N}, {T, C}, {C, N}})
      for (Long ld : {8, 7}) {
        compare(named<void(A, R)>("gemm", by_rows, ta, tb, ld), [&, ta, tb](Arrays &x, sycl::queue &q) {
          auto *a = x.any<A>(192), *b = x.any<A>(192);
          BLAS(gemm, ta, tb, 3, 4, 5, S(2), a, ld, b, ld, S(-1), x.any<R>(64), 6);
          // oneMKL's own narrow products cannot do this.
          if (sizeof(A) >= 4) BLAS(gemm, ta, tb, 3, 4, 0, S(2), a, ld, b, ld, S(3), x.any<R>(64), 6);
          BLAS(gemm, ta, tb, 3, 4, 5, x.any<S>(1), a, ld, b, ld, S(1), x.any<R>(64), 6, mkl::blas::compute_mode::standard);
          BLAS(gemm_batch, ta, tb, 3, 4, 5, S(1), a, ld, 64, b, ld, 0, S(2), x.any<R>(120), 6, 40, 3);

          transpose as[] = {ta, N}, bs[] = {tb, T};
          Long m[] = {3, 2}, n[] = {4, 5}, k[] = {5, 1}, lds[] = {ld, 8}, sizes[] = {2, 1};
          S alphas[] = {S(1), S(2)}, betas[] = {S(0), S(-1)};
          auto **each_a = x.each<const A>(a, 64, 3), **each_b = x.each<const A>(b, 64, 3);
          BLAS(gemm_batch, as, bs, m, n, k, alphas, each_a, lds, each_b, lds, betas, x.each(x.any<R>(192), 64, 3), lds, 2, sizes).wait();
        });
      }
}

template <class X> void blas() {
  products<X, X, X>();
  X alpha = 2, beta = -1;
  if constexpr (is_complex<X>) alpha.imag(1);
  for (bool by_rows : {false, true})
    for (auto how : {N, T, C}) {
      for (Long step : {1, 2, -2})
        compare(named<X>("gemv", by_rows, how, step), [&](Arrays &x, sycl::queue &q) {
          auto *a = x.any<X>(40), *v = x.any<X>(12);
          BLAS(gemv, how, 3, 5, alpha, a, 6, v, step, &beta, x.any<X>(20), 3);
        });
      for (auto half : {uplo::U, uplo::L}) {
        if (how != C)
          compare(named<X>("syrk", by_rows, how, half), [&](Arrays &x, sycl::queue &q) {
            auto *a = x.any<X>(40);
            BLAS(syrk, half, how, 3, 5, alpha, a, 6, beta, x.any<X>(20), 4);
          });
        for (auto side : {mkl::side::L, mkl::side::R})
          compare(named<X>("trsm", by_rows, how, half, side), [&](Arrays &x, sycl::queue &q) {
            auto *a = x.dominant<X>(4, 5, 21, 2);
            auto diagonal = mkl::diag::N;
            Long m = 3, n = 4, ld = 5, count = 2;
            BLAS(trsm, side, half, how, mkl::diag::U, m, n, alpha, a, ld, x.any<X>(20), ld);
            BLAS(trsm_batch, side, half, how, diagonal, m, n, alpha, a, ld, 21, x.any<X>(50), ld, 25, count);
            auto **each_a = x.each<const X>(a, 21, 2);
            BLAS(trsm_batch, &side, &half, &how, &diagonal, &m, &n, &alpha, each_a, &ld, x.each(x.any<X>(50), 25, 2), &ld, 1, &count).wait();
          });
      }
    }
  for (Long n : {0, 5})
    compare(named<X>("dot and scal", n), [&](Arrays &x, sycl::queue &q) {
      auto *u = x.any<X>(10), *v = x.any<X>(15);
      if constexpr (is_complex<X>) {
        columns::dotu(q, n, u, 2, v, -3, x.any<X>(1));
        rows::dotc(q, n, u, 2, v, 1, x.any<X>(1));
        columns::scal(q, n, (const Real<X> *)x.any<Real<X>>(1), x.any<X>(10), 2);
      } else {
        columns::dot(q, n, u, 2, v, -3, x.any<X>(1));
      }
      columns::scal(q, n, alpha, x.any<X>(10), 2);
    });
  for (Long n : {1, 3})
    compare(named<X>("dot with a step of 0", n), [&](Arrays &x, sycl::queue &q) {
      auto *u = x.any<X>(1), *v = x.any<X>(3);
      if constexpr (is_complex<X>) columns::dotc(q, n, u, 0, v, 1, x.any<X>(1));
      else columns::dot(q, n, u, 0, v, 1, x.any<X>(1));
    });
}

// Calls a routine with the scratchpad that it asks for, given the arguments for that in brackets.
#define UNPACK(...) __VA_ARGS__
#define LAPACK(routine, sizes, ...) [&] { \
    Long size = lapack::routine##_scratchpad_size<X>(q, UNPACK sizes); \
    lapack::routine(q, __VA_ARGS__, x.scratch<X>(size), size).wait(); }()

template <class X> void factorisations() {
  for (Long n : {1, 6, 520}) {
    Long ld = n + 2, stride = ld * n + 3, count = n < 100 ? 3 : 2;
    if (n > 100 && sizeof(Real<X>) == 4) continue;
    compare(named<X>("LU", n), [&](Arrays &x, sycl::queue &q) {
      // Each matrix starts a row late, so that the pivots are not on the diagonal.
      auto *a = x.dominant<X>(n, ld, stride, count) + (n == 6), *one = x.dominant<X>(n, ld, stride, 1);
      auto *pivots = x.any<Long>(ld * count), *more = x.any<Long>(n);
      LAPACK(getrf_batch, (n, n, ld, stride, ld, count), n, n, a, ld, stride, pivots, ld, count);
      LAPACK(getrs, (C, n, 2, ld, ld), C, n, 2, a, ld, pivots, x.any<X>(2 * ld), ld);
      LAPACK(getrs_batch, (T, n, 1, ld, stride, ld, ld, ld, count), T, n, 1, a, ld, stride, pivots, ld, x.any<X>(ld * count), ld, ld, count);
      LAPACK(getri_batch, (n, ld, stride, ld, count), n, a, ld, stride, pivots, ld, count);
      LAPACK(gesv, (n, 2, ld, ld), n, 2, one, ld, more, x.any<X>(2 * ld), ld);
    });
    for (auto half : {uplo::U, uplo::L})
      compare(named<X>("Cholesky", n, half), [&](Arrays &x, sycl::queue &q) {
        auto *a = x.dominant<X>(n, ld, stride, 1), *many = x.dominant<X>(n, ld, stride, count);
        LAPACK(potrf, (half, n, ld), half, n, a, ld);
        LAPACK(potrs, (half, n, 2, ld, ld), half, n, 2, a, ld, x.any<X>(2 * ld), ld);
        LAPACK(potrf_batch, (half, n, ld, stride, count), half, n, many, ld, stride, count);
      });
  }
  compare(named<X>("QR"), [&](Arrays &x, sycl::queue &q) {
    auto *a = x.dominant<X>(4, 7, 30, 1), *many = x.dominant<X>(4, 7, 30, 3), *tau = x.any<X>(4), *taus = x.any<X>(15);
    auto *tall = x.dominant<X>(4, 7, 30, 1);
    LAPACK(getrf, (6, 4, 7), 6, 4, tall, 7, x.any<Long>(5));
    LAPACK(geqrf, (6, 4, 7), 6, 4, a, 7, tau);
    LAPACK(geqrf_batch, (6, 4, 7, 30, 5, 3), 6, 4, many, 7, 30, taus, 5, 3);
    if constexpr (is_complex<X>) {
      LAPACK(ungqr, (6, 4, 3, 7), 6, 4, 3, a, 7, tau);
      LAPACK(ungqr_batch, (6, 4, 4, 7, 30, 5, 3), 6, 4, 4, many, 7, 30, taus, 5, 3);
    } else {
      LAPACK(orgqr, (6, 4, 3, 7), 6, 4, 3, a, 7, tau);
      LAPACK(orgqr_batch, (6, 4, 4, 7, 30, 5, 3), 6, 4, 4, many, 7, 30, taus, 5, 3);
    }
  });
  using job = mkl::jobsvd;
  for (auto [m, n] : {std::pair<Long, Long>{4, 3}, {3, 4}})
    for (auto [ju, jv] : {std::pair{job::A, job::A}, {job::S, job::O}, {job::O, job::S}, {job::N, job::S}, {job::N, job::N}})
      compare(named<X>("gesvd", m, n, ju, jv), [&, m, n, ju, jv](Arrays &x, sycl::queue &q) {
        // Only the vectors that replace the matrix are defined there.
        auto *a = x.of(x.numbers<X>(20), (m > n ? ju : jv) == job::O), *u = x.any<X>(24), *vt = x.any<X>(28);
        LAPACK(gesvd, (ju, jv, m, n, 5, 6, 7), ju, jv, m, n, a, 5, x.any<Real<X>>(4), u, 6, vt, 7);
      }, true);
  for (auto half : {uplo::U, uplo::L})
    compare(named<X>("eigenvectors", half), [&](Arrays &x, sycl::queue &q) {
      auto *a = x.dominant<X>(4, 5, 20, 1);
      if constexpr (is_complex<X>) LAPACK(heevd, (mkl::job::V, half, 4, 5), mkl::job::V, half, 4, a, 5, x.any<Real<X>>(5));
      else LAPACK(syevd, (mkl::job::V, half, 4, 5), mkl::job::V, half, 4, a, 5, x.any<X>(5));
    }, true);
}

template <dft::precision precision, class R> void transforms() {
  using X = std::complex<R>;
  using Longs = std::vector<Long>;
  using parameter = dft::config_param;
  auto set = [](auto &plan, Longs forward, Longs backward, bool in_place) {
    plan.set_value(parameter::PLACEMENT, in_place ? dft::config_value::INPLACE : dft::config_value::NOT_INPLACE);
    plan.set_value(parameter::NUMBER_OF_TRANSFORMS, 2);
    plan.set_value(parameter::FWD_DISTANCE, forward.back()), forward.pop_back();
    plan.set_value(parameter::BWD_DISTANCE, backward.back()), backward.pop_back();
    plan.set_value(parameter::FWD_STRIDES, forward);
    plan.set_value(parameter::BWD_STRIDES, backward);
    plan.set_value(parameter::BACKWARD_SCALE, R(0.5));
  };
  // Each layout is an offset, the strides and the distance.
  for (auto [lengths, forward, backward] : {
         std::tuple<Longs, Longs, Longs>{{5}, {0, 1, 5}, {0, 1, 5}}, {{6}, {1, 2, 20}, {3, 3, 1}},
         {{3, 4}, {0, 4, 1, 12}, {0, 1, 3, 20}}, {{2, 3, 4}, {0, 20, 5, 1, 50}, {0, 13, 4, 1, 40}}}) {
    compare(named<X>("complex transform", lengths.size(), lengths[0]), [&, lengths, forward, backward](Arrays &x, sycl::queue &q) {
      dft::descriptor<precision, dft::domain::COMPLEX> plan(lengths);
      set(plan, forward, backward, false);
      plan.commit(q);
      auto *in = x.any<X>(100), *out = x.any<X>(100);
      dft::compute_backward(plan, out, x.any<X>(100), {dft::compute_forward(plan, in, out)}).wait();
      set(plan, forward, forward, true);
      plan.commit(q);
      auto moved = std::move(plan);
      dft::config_value status;
      moved.get_value(parameter::COMMIT_STATUS, &status);
      expect(status == dft::config_value::COMMITTED, "a moved descriptor is committed");
      dft::compute_backward(moved, in).wait();
    });
    compare(named<R>("real transform", lengths.size(), lengths[0]), [&, lengths, forward, backward](Arrays &x, sycl::queue &q) {
      dft::descriptor<precision, dft::domain::REAL> plan(lengths);
      set(plan, forward, backward, false);
      plan.commit(q);
      auto *in = x.any<R>(100);
      auto *out = x.any<X>(100);
      dft::compute_backward(plan, out, x.any<R>(100), {dft::compute_forward(plan, in, out)}).wait();
    });
  }
  compare(named<R>("real transform in place"), [](Arrays &x, sycl::queue &q) {
    dft::descriptor<precision, dft::domain::REAL> plan(Longs{3, 6});
    plan.commit(q);
    dft::compute_forward(plan, x.any<R>(30)).wait();
  });
}

template <class Exception> void throws(const std::string &what, auto call, auto holds) {
  try {
    call();
    expect(false, what + " throws");
  } catch (const Exception &exception) {
    expect(holds(exception), what + ": " + exception.what());
  }
}

auto says(std::string part) {
  return [=](auto &exception) { return std::string(exception.what()).find(part) != std::string::npos; };
}

void exceptions() {
  using X = double;
  compare("the factors of singular matrices", [](Arrays &x, sycl::queue &q) {
    std::vector<X> singular = {1, 2, 2, 4}, three = {1, 0, 0, 1, 1, 2, 2, 4, 0, 0, 0, 1};
    throws<lapack::computation_error>("getrf", [&] { LAPACK(getrf, (2, 2, 2), 2, 2, x.of(singular), 2, x.any<Long>(2)); },
                                      [](auto &it) { return it.info() == 2; });
    throws<lapack::exception>("potrf", [&] { LAPACK(potrf, (uplo::L, 2, 2), uplo::L, 2, x.of(singular, false), 2); },
                              [](auto &it) { return it.info() == 2 && says("potrf")(it); });
    throws<lapack::invalid_argument>("a short lda", [&] { lapack::getrf(q, 2, 2, x.of(singular), 1, x.any<Long>(2), x.scratch<X>(99), 99); },
                                     [](auto &it) { return it.info() == -5; });
    throws<lapack::batch_error>("getrf_batch", [&] { LAPACK(getrf_batch, (2, 2, 2, 4, 2, 3), 2, 2, x.of(three), 2, 4, x.any<Long>(6), 2, 3); }, [](auto &it) {
      throws<lapack::computation_error>("its last", [&] { std::rethrow_exception(it.exceptions().at(1)); },
                                        [](auto &one) { return one.info() == 1; });
      return it.ids() == std::vector<Long>{1, 2} && it.info() == 2;
    });
  });

  sycl::queue q = gpu();
  Arrays x{q};
  auto *a = x.any<X>(16);
  throws<mkl::invalid_argument>("gemm", [&] { columns::gemm(q, N, N, 4, 4, 4, 1.0, a, 4, a, 3, 0.0, a, 4); }, says("ldb is 3, less than 4"));
  // The second time shows that the first has left no lock held.
  for (int time : {1, 2}) {
    throws<mkl::unimplemented>("symm", [&] { columns::symm(q, mkl::side::L, uplo::U, 2, time, 1.0, a, 2, a, 2, 0.0, a + 8, 2); }, says("blas::symm"));
    throws<mkl::unimplemented>("potri", [&] { LAPACK(potri, (uplo::U, 2, 2), uplo::U, 2, a, 2); }, says("lapack::potri"));
  }
  x.read();
}

void order() {
  compare("behind a host task", [](Arrays &x, sycl::queue &q) {
    auto *a = sycl::malloc_host<float>(4, q), *c = x.any<float>(4);
    auto written = q.submit([&](sycl::handler &group) {
      group.host_task([=] { std::this_thread::sleep_for(std::chrono::milliseconds(50)), std::fill_n(a, 4, 2); });
    });
    auto product = columns::gemm(q, N, N, 2, 2, 2, 1.f, a, 2, a, 2, 1.f, c, 2, {written});
    q.single_task(product, [=] { c[0] *= 2; }).wait();
    sycl::free(a, q);
  });
  compare("from many threads", [](Arrays &x, sycl::queue &q) {
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < 4; thread++) {
      auto *a = x.any<float>(16), *c = x.any<float>(16);
      threads.emplace_back([=] {
        sycl::queue own = thread < 2 ? q : sycl::queue(q.get_context(), q.get_device());
        sycl::event last;
        for (int time = 0; time < 25; time++) last = rows::gemm(own, N, T, 4, 4, 4, 1.f, a, 4, a, 4, 1.f, c, 4, {last});
        last.wait();
      });
    }
  });
}

void graphs() {
  sycl::queue q(sycl::gpu_selector_v, sycl::property::queue::in_order());
  sycl::ext::oneapi::experimental::command_graph graph(q.get_context(), q.get_device());
  auto *a = sycl::malloc_shared<float>(1, q), *c = sycl::malloc_shared<float>(1, q);
  *a = 3, *c = 0;
  graph.begin_recording(q);
  columns::gemm(q, N, N, 1, 1, 1, 1.f, a, 1, a, 1, 1.f, c, 1);
  q.single_task([=] { *c *= 2; });
  graph.end_recording();
  expect(*c == 0, "recording runs nothing");
  for (int time : {1, 2}) q.ext_oneapi_graph(graph.finalize()).wait_and_throw();
  expect(*c == 54, "a graph runs its product each time");
  sycl::free(a, q), sycl::free(c, q);
}

int main(int, char **arguments) try {
  std::map<std::string, std::function<void()>> groups = {
    {"blas", [] { blas<float>(), blas<double>(), blas<std::complex<float>>(), blas<Wide>(); }},
    {"narrow", [] {
       products<sycl::half, sycl::half, sycl::half>(), products<float, sycl::half, float>();
       products<float, bfloat16, bfloat16>(), products<float, bfloat16, float>();
       products<float, std::int8_t, std::int32_t>(), products<float, std::int8_t, float>();
     }},
    {"lapack", [] { factorisations<float>(), factorisations<double>(), factorisations<std::complex<float>>(), factorisations<Wide>(); }},
    {"dft", [] { transforms<dft::precision::SINGLE, float>(), transforms<dft::precision::DOUBLE, double>(); }},
    {"exceptions", exceptions}, {"order", order}, {"graphs", graphs},
  };
  while (*++arguments) groups.at(*arguments)();
  std::cout << checks << " checks, " << failures << " wrong\n";
  return checks == 0 || failures > 0;
} catch (const std::exception &exception) {
  std::cout << "thrown: " << exception.what() << '\n';
  return 2;
}
