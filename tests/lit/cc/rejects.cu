// RUN: %{fresh}
// RUN: echo old > rejects.o
// RUN: %{exits} 1 kernlink-cc %{hip} -w -c %s 2> errors
// RUN: FileCheck %s --implicit-check-not=error: < errors
// RUN: test ! -e rejects.o
// RUN: kernlink-cc --warn-only %{hip} -w -c %s 2> warnings && test -s rejects.o
// RUN: sed 's/: error: /: warning: /; s/errors generated/warnings generated/' errors | diff - warnings

#ifndef ON_DEVICE
// CHECK: rejects.cu:[[#@LINE+1]]:17: error: kernel 'absent()' is missing on the device side [gfx90a]
__global__ void absent() {}
// CHECK-NEXT: __global__ void absent() {}
// CHECK-NEXT: | ^
// CHECK-NEXT: note: the device side never defines it
#endif

// CHECK: rejects.cu:[[#@LINE+2]]:17: error: kernel 'scale(double)' is missing
// CHECK: note: the device side has kernel 'scale(float)'
__global__ void scale(HOST_ONLY(double) DEVICE_ONLY(float)) {}

struct Base {
  struct {
    HOST_ONLY(int low;) int high;
    DEVICE_ONLY(int low;)
  } pairs[3];
};
struct Derived : Base {};
// CHECK: rejects.cu:[[#@LINE+3]]:17: error: 'deep.{{.*}}low' has a different layout on host and device, in parameter 2 of kernel 'swapped(int, Derived)'
// CHECK: rejects.cu:[[#@LINE-6]]:{{.*}} note: on the host, 'deep.(base Base).pairs[0].low' is at offset 0
// CHECK: rejects.cu:[[#@LINE-6]]:{{.*}} note: on the device, 'deep.(base Base).pairs[0].low' is at offset 4
__global__ void swapped(int, Derived deep) {}

struct Flags {
  unsigned first : HOST_ONLY(3) DEVICE_ONLY(4);
};
// CHECK: error: 'flags.first' has a different layout
// CHECK: note: on the host, 'flags.first' is bit-field, 3 bits
__global__ void bits(Flags flags) {}

struct Number {
  HOST_ONLY(int whole;) DEVICE_ONLY(float real;)
};
// CHECK: error: 'number.whole' has a different layout
// CHECK: note: on the host, 'number.whole' (int, 4 bytes) is at offset 0
// CHECK: note: on the device, 'number.real' (float, 4 bytes) is at offset 0
__global__ void kinds(Number number) {}

struct Padded {
  double wide;
  int narrow;
  DEVICE_ONLY(int extra;)
};
// CHECK: error: 'padded.extra' has a different layout
// CHECK: note: on the host, there is no such member
// CHECK: note: on the device, 'padded.extra' (int, 4 bytes) is at offset 12
__global__ void inPadding(Padded padded) {}

// None of these would be misread.
struct Renamed {
  HOST_ONLY(int x, y; void *handle;) DEVICE_ONLY(int both[2]; unsigned long address;)
  union {
    int bits;
    DEVICE_ONLY(float real;)
  };
};
__global__ void renamed(Renamed) {}

template <int N> __global__ void numbered() {}
void launch(int a, int b) {
  // CHECK: rejects.cu:[[#@LINE+2]]:13: error: kernel 'void numbered<2>()' is missing
  // CHECK: rejects.cu:[[#@LINE-3]]:34: note: the host side declares it here
  HOST_ONLY(numbered<2><<<1, 1>>>();)
}

template <class Body> __global__ void each(Body body) {}
void captures(int a, int b) {
  // CHECK: rejects.cu:[[#@LINE+3]]:18: error: parameter 1 ('body')
  // CHECK: note: on the host, the lambda captures 'a' (int, 4 bytes) at offset 0, 'b'
  // CHECK: note: on the device, the lambda captures 'b' (int, 4 bytes) at offset 0, 'a'
  each<<<1, 1>>>([=] { return DEVICE_ONLY(b +) a + b; });

  // CHECK: rejects.cu:[[#@LINE+2]]:28: error: kernel {{.*}} is missing on the device side
  // CHECK: rejects.cu:[[#@LINE+2]]:30: note: the device side gives the name {{.*}} to this
  HOST_ONLY(each<<<1, 1>>>([] { return 1; });)
  DEVICE_ONLY(each<<<1, 1>>>([] { return 2; });)
}

// CHECK: rejects.cu:[[#@LINE+3]]:16: error: device variable 'table' has a different layout
// CHECK: note: on the host, 'table' is 64 bytes
// CHECK: note: on the device, 'table' is 32 bytes
__device__ int table[HOST_ONLY(16) DEVICE_ONLY(8)];
// CHECK: rejects.cu:[[#@LINE+1]]:28: error: device variable 'level' is missing
HOST_ONLY(__constant__ int level;)
// CHECK: 11 errors generated when comparing host and device.
