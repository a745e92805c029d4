// nvcc's two sides are compared as Clang's are, whichever compiler is its host.
// REQUIRES: cuda
// RUN: %{fresh}
// DEFINE: %{nvcc} = nvcc -arch=sm_90 --extended-lambda -w -c %s
// RUN: %{exits} 1 kernlink-cc --pointees %{nvcc} 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: test ! -e nvcc-rejects.o
// RUN: %if clang-19 %{ %{exits} 1 kernlink-cc --pointees %{nvcc} -ccbin clang++-19 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error: %}
// RUN: kernlink-cc --warn-only %{nvcc} 2> warnings && test -s nvcc-rejects.o
// RUN: grep 'warning: .* in parameter 2' warnings && not grep error: warnings

#ifdef __CUDA_ARCH__
#define HOST_ONLY(...)
#define DEVICE_ONLY(...) __VA_ARGS__
#else
#define HOST_ONLY(...) __VA_ARGS__
#define DEVICE_ONLY(...)
#endif

#ifndef __CUDA_ARCH__
// CHECK-DAG: nvcc-rejects.cu:[[#@LINE+1]]:17: error: kernel 'absent()' is missing on the device side [sm_90]
__global__ void absent() {}

// kernlink: accept-mismatch(sm_9*)
__global__ void accepted() {}
#endif

typedef HOST_ONLY(double) DEVICE_ONLY(float) Real;
// CHECK-DAG: nvcc-rejects.cu:[[#@LINE+1]]:17: error: kernel 'scale(double*)' is missing
__global__ void scale(Real *) {}

struct Base {
  struct {
    HOST_ONLY(int low;) int high;
    DEVICE_ONLY(int low;)
  } pairs[3];
};
struct Derived : Base {};
// CHECK-DAG: nvcc-rejects.cu:[[#@LINE+4]]:17: error: 'deep.{{.*}}low' has a different layout on host and device, in parameter 2 of kernel 'swapped(int, Derived)'
// CHECK-DAG: nvcc-rejects.cu:[[#@LINE-6]]:{{.*}} note: on the host, 'deep.(base Base).pairs[0].low' is at offset 0
// CHECK-DAG: nvcc-rejects.cu:[[#@LINE-6]]:{{.*}} note: on the device, 'deep.(base Base).pairs[0].low' is at offset 4
// CHECK-DAG: note: the same goes for kernel 'swappedToo(Derived)'
__global__ void swapped(int, Derived deep) {}
__global__ void swappedToo(Derived) {}

struct Particle {
  DEVICE_ONLY(int lane;) float x;
};
// CHECK-DAG: nvcc-rejects.cu:[[#@LINE+1]]:17: error: 'all{{.*}}' has a different layout on host and device, behind parameter 1 of kernel 'step(Particle*)'
__global__ void step(Particle *all) { all->x = 0; }

// None of these would be misread.
struct Renamed {
  HOST_ONLY(int x, y; void *handle;) DEVICE_ONLY(int both[2]; unsigned long address;)
  __int128 wide;
  struct Empty {
  } empty;
};
__global__ void renamed(Renamed) {}

template <class Body> __global__ void each(Body body) { body(); }
void captures(int *a, int *b) {
  // CHECK-DAG: nvcc-rejects.cu:[[#@LINE+3]]:18: error: parameter 1 ('body')
  // CHECK-DAG: note: on the host, the lambda captures 'a' {{.*}} at offset 0, 'b'
  // CHECK-DAG: note: on the device, the lambda captures 'b' {{.*}} at offset 0, 'a'
  each<<<1, 1>>>([=] __device__ { DEVICE_ONLY(++*b;) *a += *b; });
}

// CHECK-DAG: nvcc-rejects.cu:[[#@LINE+2]]:16: error: device variable 'table' has a different layout
// CHECK-DAG: note: on the device, 'table' is 32 bytes
__device__ int table[HOST_ONLY(16) DEVICE_ONLY(8)];

// nvcc writes a kernel template in another form if it is in a namespace.
template <int> struct Skewed {
  HOST_ONLY(int extra;) int value;
};
namespace outer {
inline namespace inner {
template <class T> __global__ void inNamespace(T nested) {}
template <class T> __global__ void declaredFirst(T);
#ifndef __CUDA_ARCH__
template <class T> __global__ void hostOnly(T) {}
#endif
} // namespace inner
namespace {
template <class... T> __global__ void unnamed(T...) {}
} // namespace
} // namespace outer
template <class T> __global__ void outer::inner::declaredFirst(T) {}

void namespaces() {
  // CHECK-DAG: nvcc-rejects.cu:[[#@LINE+1]]:{{.*}} error: 'nested.{{.*}}' has a different layout
  outer::inNamespace<<<1, 1>>>(Skewed<1>{});
  // CHECK-DAG: nvcc-rejects.cu:[[#@LINE+1]]:{{.*}} note: the same goes for {{.*}}unnamed<
  outer::unnamed<<<1, 1>>>(Skewed<2>{});
  // CHECK-DAG: nvcc-rejects.cu:[[#@LINE+1]]:{{.*}} note: the same goes for {{.*}}declaredFirst<
  outer::declaredFirst<<<1, 1>>>(Skewed<3>{});
  // CHECK-DAG: nvcc-rejects.cu:[[#@LINE+1]]:{{.*}} error: kernel '{{.*}}hostOnly<int>(int)' is missing
  HOST_ONLY(outer::hostOnly<<<1, 1>>>(1);)
}
