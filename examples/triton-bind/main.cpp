#include <kernlink/ops.h>

#include <cstdio>

#ifdef __HIP_PLATFORM_AMD__
#define GPU(name) hip##name
#else
#define GPU(name) cuda##name
#endif

int main() {
  namespace ops = kernlink::ops;
  constexpr int kRows = 16;
  constexpr int kColumns = 1000;
  float *rows = nullptr;
  // Each call gives a grid, a stream and the kernel's own arguments. The rest comes from Triton.
  if (GPU(Malloc)(&rows, sizeof(float) * kRows * kColumns) ||
      ops::normalize_w4_s1(kRows, nullptr, rows, kColumns, 2.0F) ||
      ops::normalize_w8_s1(kRows, nullptr, rows, kColumns, 2.0F) || GPU(DeviceSynchronize)()) {
    std::puts("the kernels did not run; is there a GPU that they were built for?");
    return 1;
  }
  std::puts("both variants were launched");
}
