// One module. Each of its images is told by its kernels' shared memory, which is MARK words.
#include "small_gpu.h"

#ifndef MARK
#define MARK 1
#endif

extern "C" __global__ void first(int *out, int index) {
  __shared__ volatile int mark[MARK];
  mark[index] = index;
  *out = mark[*out];
}

#ifndef LACKS_KERNEL
extern "C" __global__ void second(int *out) { *out = 2; }
#endif
