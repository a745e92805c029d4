// The types of the standard library and of libcu++ are the same on both sides.
// REQUIRES: cuda
// RUN: %{fresh}
// RUN: kernlink-cc --strict --pointees nvcc -std=c++20 --expt-relaxed-constexpr -arch=sm_90 -c %s 2>&1 | count 0
// RUN: kernlink-cc --strict --pointees clang++ %{cuda-flags} -std=c++20 --offload-arch=sm_90 -c %s 2>&1 | count 0
#include <array>
#include <atomic>
#include <bitset>
#include <chrono>
#include <complex>
#include <cuda/std/array>
#include <cuda/std/atomic>
#include <cuda/std/complex>
#include <cuda/std/optional>
#include <cuda/std/span>
#include <cuda/std/tuple>
#include <cuda/std/variant>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <variant>

template <class T> __global__ void take(T value, T *all, char *out) { *out = *(char *)&value + *(char *)(all + 1); }
template <class... T> void takeEach(char *out) { (take<<<1, 1>>>(*(T *)out, (T *)out, out), ...); }

template <template <class...> class Of, class First, class... Rest> void mixWith(char *out) {
  takeEach<Of<First, Rest>..., Of<First, Rest, char>..., Of<short, First, Rest, First>...>(out);
}
template <template <class...> class Of, class... T> void mix(char *out) { (mixWith<Of, T, T...>(out), ...); }

// nvcc gives this one 16 bytes, and reads the right 8.
__global__ void fixed(std::span<float, 4> s, int n) { s[n] = 1; }

void launch(char *out) {
  mix<std::tuple, char, int, double>(out);
  mix<cuda::std::tuple, char, double>(out);
  fixed<<<1, 1>>>(*(std::span<float, 4> *)out, 1);
  takeEach<std::pair<char, double>, std::array<short, 3>, std::optional<double>, std::variant<char, long>,
           std::span<float>, std::string_view, std::complex<float>, std::bitset<70>,
           std::chrono::milliseconds, std::tuple<std::pair<int, char>, std::tuple<char, long>>,
           cuda::std::pair<char, double>, cuda::std::array<short, 3>, cuda::std::optional<double>,
           cuda::std::variant<char, long>, cuda::std::span<float>, cuda::std::complex<double>>(out);
}
__global__ void count(std::atomic<int> *a, cuda::std::atomic<long> *b) { *b += *(int *)(a + 1); }
