// The parameters that Triton gives `scale(x, n, factor)`: its own, and two scratch pointers.
extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(1, THREADS))) void
scale(float *x, int n, float factor, void * /*globalScratch*/, void * /*profileScratch*/) {
  x[n] *= factor;
}
