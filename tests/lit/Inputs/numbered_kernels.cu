// COUNT kernels in the namespace NAME, each with a launch. With GUARD, they only trap before that
// target.
#include "small_gpu.h"

#ifndef NAME
#define NAME numbered
#define COUNT 1
#endif

namespace NAME {
template <int N> __global__ void kernel(int *out) {
#if defined(GUARD) && __CUDA_ARCH__ < GUARD
  __builtin_trap();
#endif
  *out = N;
}
template <int N> void launch() {
  kernel<N><<<1, 1>>>(nullptr);
  if constexpr (N > 1)
    launch<N - 1>();
}
template void launch<COUNT>();
} // namespace NAME
