// The parts of oneMKL that dpnp needs beside our stand-in, for `bundle-dpnp`: LAPACK's exceptions,
// a DFT descriptor that only keeps its settings, and the services that the vector maths calls.
// Every other symbol is `stub` or `nothing`.
#include <oneapi/mkl/dft.hpp>
#include <oneapi/mkl/lapack/exceptions.hpp>

#include <cstring>
#include <map>
#include <mutex>

namespace mkl = oneapi::mkl;

extern "C" void stub() { throw mkl::unimplemented("", "", "this bundle has only stubs for oneMKL's own code"); }
extern "C" long nothing() { return 0; }

// The stand-in throws these too, and so needs their vtables.
extern "C" void keep_vtables() { throw new mkl::exception[]{mkl::exception(), mkl::invalid_argument("", "")}; }

#ifdef STUB_LAPACK
mkl::lapack::computation_error::~computation_error() {}
mkl::lapack::batch_error::~batch_error() {}
mkl::lapack::invalid_argument::~invalid_argument() {}
#endif

#ifdef STUB_DFT
namespace oneapi::mkl::dft {
using Longs = std::vector<std::int64_t>;
using enum config_param;

struct Settings {
  std::map<config_param, Longs> lists;
  std::map<config_param, double> numbers{{FORWARD_SCALE, 1}, {BACKWARD_SCALE, 1}, {NUMBER_OF_TRANSFORMS, 1}};
  std::map<config_param, config_value> choices{
      {PLACEMENT, config_value::INPLACE}, {COMPLEX_STORAGE, config_value::COMPLEX_COMPLEX}, {COMMIT_STATUS, config_value::UNCOMMITTED}};
};

#define MEMBER(result) template <precision P, domain D> result descriptor<P, D>
#define SETTINGS reinterpret_cast<Settings *>(handle)

MEMBER()::descriptor(Longs lengths) : handle(reinterpret_cast<DFTI_DESCRIPTOR_HANDLE>(new Settings)), handle_buffer(1) {
  Longs strides(lengths.size() + 1, 1);
  for (size_t axis = lengths.size() - 1; axis > 0; axis--) strides[axis] = strides[axis + 1] * lengths[axis];
  strides[0] = 0;
  SETTINGS->lists = {{LENGTHS, lengths}, {FWD_STRIDES, strides}, {BWD_STRIDES, strides}};
  SETTINGS->numbers[DIMENSION] = lengths.size();
}
MEMBER()::descriptor(std::int64_t length) : descriptor(Longs{length}) {}
MEMBER()::descriptor(descriptor &&other) : handle(std::exchange(other.handle, nullptr)), handle_buffer(1) {}
MEMBER()::~descriptor() { delete SETTINGS; }
MEMBER(auto)::operator=(descriptor &&other) -> descriptor & { return std::swap(handle, other.handle), *this; }
MEMBER(void)::commit(sycl::queue &) { stub(); }
MEMBER(void)::set_value(config_param which, config_value value) { SETTINGS->choices[which] = value; }
MEMBER(void)::set_value(config_param which, std::int64_t value) { SETTINGS->numbers[which] = value; }
MEMBER(void)::set_value(config_param which, real_scalar_t value) { SETTINGS->numbers[which] = value; }
MEMBER(void)::set_value(config_param which, const Longs &value) { SETTINGS->lists[which] = value; }
MEMBER(void)::get_value(config_param which, config_value *value) const { *value = SETTINGS->choices[which]; }
MEMBER(void)::get_value(config_param, domain *value) const { *value = D; }
MEMBER(void)::get_value(config_param, precision *value) const { *value = P; }
MEMBER(void)::get_value(config_param which, std::int64_t *value) const { *value = SETTINGS->numbers[which]; }
MEMBER(void)::get_value(config_param which, real_scalar_t *value) const { *value = SETTINGS->numbers[which]; }
MEMBER(void)::get_value(config_param which, Longs *value) const { *value = SETTINGS->lists[which]; }

template class descriptor<precision::SINGLE, domain::REAL>;
template class descriptor<precision::SINGLE, domain::COMPLEX>;
template class descriptor<precision::DOUBLE, domain::REAL>;
template class descriptor<precision::DOUBLE, domain::COMPLEX>;
}
#endif

#ifdef STUB_CORE
static std::recursive_mutex lock;
extern "C" {
int mkl_serv_getenv(const char *, char *value, int) { return *value = 0; }
int mkl_serv_libc_is_static() { return 0; }
void mkl_serv_lock(void *) { lock.lock(); }
void mkl_serv_unlock(void *) { lock.unlock(); }
int mkl_serv_strncat_s(char *to, size_t, const char *from, size_t most) { return !strncat(to, from, most); }
int mkl_serv_strncpy_s(char *to, size_t room, const char *from, size_t most) { return *to = 0, mkl_serv_strncat_s(to, room, from, most); }
size_t mkl_serv_strnlen_s(const char *text, size_t most) { return strnlen(text, most); }
}
#endif
