// One cause is one error, however many kernels, instantiations and targets it breaks.
// RUN: not kernlink-cc %{hip} --offload-arch=gfx908 -w -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error:

struct Shared {
  DEVICE_ONLY(int lane;) int count;
};
template <int N> struct Holder {
  char before[N];
  Shared shared;
};
// CHECK: one-cause.cu:[[#@LINE+3]]:17: error: 'shared.count' has a different layout on host and device, in parameter 1 of kernel 'direct(Shared)' [gfx908, gfx90a]
// CHECK-COUNT-2: note: the same goes for kernel 'void held<
// CHECK: note: the same goes for kernel {{.*}}, and 45 more
__global__ void direct(Shared shared) {}
template <int N> __global__ void held(Holder<N>) {}
template <int N> void launchAll() {
  held<N><<<1, 1>>>({});
  if constexpr (N > 1)
    launchAll<N - 1>();
}
template void launchAll<47>();
__device__ Shared variable;

// CHECK: error: 'other.count' has a different layout on host and device, in parameter 1 of kernel 'unrelated(Other)'
// CHECK-NOT: the same goes
struct Other {
  DEVICE_ONLY(int lane;) int count;
};
__global__ void unrelated(Other other) {}

// CHECK: error: kernel 'add(double*)' is missing
// CHECK: note: the same goes for kernel 'scale(int, double const*)'
using Real = HOST_ONLY(double) DEVICE_ONLY(float);
__global__ void add(Real *) {}
__global__ void scale(int, const Real *) {}
// CHECK: 3 errors generated
