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
// CHECK: warning: parameter 1 ('s') of kernel 'onDevice(Scratch*)' points to data that
// CHECK: note: this file is not seen to copy that data
// CHECK: 1 warning generated
__global__ void onDevice(Scratch *s) { s->x = 1; }
// CHECK: error: parameter 2 ('c') of kernel 'throughCasts(Scratch*, Cast*)' points to data that
__global__ void throughCasts(Scratch *s, Cast *c) { s->x = c->x; }
// CHECK: error: parameter 1 ('i') of kernel 'asPart(Inner*)' points to data that
__global__ void asPart(Inner *i) { i->x = 1; }
// CHECK: error: parameter 1 ('m') of kernel 'shared(Managed*)' points to data that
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
