// A difference behind a pointer is an error if the file copies those bytes, and otherwise a warning.
// RUN: %{fresh}
// RUN: not kernlink-cc clang++ %{hip-flags} --offload-arch=gfx90a -c %s 2>&1 | FileCheck %s
// RUN: %if cuda %{ not kernlink-cc nvcc -arch=sm_90 -c %s 2>&1 | FileCheck %s %}
#ifdef __HIP__
#include <hip/hip_runtime.h>
#define API(name) hip##name
#else
#define API(name) cuda##name
#endif
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define SKEWED int lane, x
#else
#define SKEWED int x
#endif

struct Scratch { SKEWED; };
struct Cast { SKEWED; };
struct Inner { SKEWED; };
struct Outer { Inner all[2]; };
struct Managed { SKEWED; };
// CHECK: warning: 's{{.*}}' has a different layout on host and device, behind parameter 1 of kernel 'onDevice(Scratch*)'
// CHECK: note: this file is not seen to copy that data
// CHECK: 1 warning generated
__global__ void onDevice(Scratch *s) { s->x = 1; }
// CHECK: error: 'c{{.*}}' has a different layout on host and device, behind parameter 2 of kernel 'throughCasts(Scratch*, Cast*)'
__global__ void throughCasts(Scratch *s, Cast *c) { s->x = c->x; }
// CHECK: error: 'i{{.*}}' has a different layout on host and device, behind parameter 1 of kernel 'asPart(Inner*)'
__global__ void asPart(Inner *i) { i->x = 1; }
// CHECK: error: 'm{{.*}}' has a different layout on host and device, behind parameter 1 of kernel 'shared(Managed*)'
// CHECK: 3 errors generated
__global__ void shared(Managed *m) { m->x = 1; }

void run(Scratch *a, Scratch *b, void *device, Outer *outer, Managed *managed) {
  Cast cast{};
  (void)API(Memcpy)(a, b, sizeof *a, API(MemcpyDeviceToDevice));
  (void)API(Memcpy)(device, (const void *)reinterpret_cast<char *>(&cast), sizeof cast, API(MemcpyHostToDevice));
  (void)API(MemcpyAsync)(outer, device, sizeof *outer, API(MemcpyDeviceToHost), 0);
  (void)API(MallocManaged)((void **)&managed, sizeof *managed);
  (void)API(Memcpy)(NULL, 0, 0, API(MemcpyDefault));
}
