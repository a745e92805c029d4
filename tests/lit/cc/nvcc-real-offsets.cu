// nvcc's code generator moves members of some classes, with no #if in sight and often within the same size.
// REQUIRES: cuda
// RUN: %{fresh}
// RUN: not kernlink-cc nvcc -std=c++20 -arch=sm_90 -c %s 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not kernlink-cc nvcc -std=c++20 -arch=sm_90 -G -c %s 2>&1 | FileCheck %s --implicit-check-not=error:

struct Space {};
struct Accessor { [[no_unique_address]] Space space; };
class Flagged {
  Accessor accessor;
  char flag;
  int count;
};
// CHECK: error: 'f.flag' has a different layout on host and device, in parameter 1 of kernel 'sameSize(Flagged)'
// CHECK: note: on the host, 'f.flag' is at offset 1
// CHECK: note: on the device, 'f.flag' is at offset 0
// CHECK: note: nvcc gives the member 'accessor' (Accessor) 0 bytes on the device, where the host compiler gives it 1
__global__ void sameSize(Flagged f) {}

template <class T> struct Handle { Accessor accessor; T *data; };
template <class T> struct View { Handle<T> handle; long extent; };
// CHECK: error: 'v.{{.*}}' has a different layout on host and device, in parameter 1 of kernel 'smaller(View<double>)'
// CHECK: note: on the host, 'v.handle.data' is at offset 8
// CHECK: note: on the device, 'v.handle.data' is at offset 0
__global__ void smaller(View<double> v) {}

struct Healthy { [[no_unique_address]] Space space; int *data; };
__global__ void healthy(Healthy h) {}
