// With --pointees, every difference in what a kernel reads through its pointers is an error.
// RUN: %{fresh}
// RUN: not kernlink-cc --pointees %{hip} -w -c %s 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: kernlink-cc %{hip} -w -c %s 2>&1 | grep '^2 warnings generated'

struct Particle {
  DEVICE_ONLY(int lane;) float x;
};
// CHECK: pointees.cu:[[#@LINE+3]]:17: error: 'all[0].x' has a different layout on host and device, behind parameter 1 of kernel 'step(Particle const*)'
// CHECK: note: on the host, 'all[0].x' is at offset 0
// CHECK: note: on the device, 'all[0].x' is at offset 4
__global__ void step(const Particle *all) {}

struct Tree;
struct Leaf {
  Tree *owner;
  HOST_ONLY(short) DEVICE_ONLY(int) weight;
};
struct Tree {
  Tree *left;
  Leaf **leaves;
};
// CHECK: error: 'tree{{.*}}' has a different layout on host and device, behind parameter 1 of kernel 'walk(Tree)'
// CHECK: note: on the host, 'tree.leaves[0][0].weight' is short, 2 bytes
// CHECK: note: the same goes for kernel 'walkFrom(Tree*)'
__global__ void walk(Tree tree) {}
__global__ void walkFrom(Tree *) {}

// None of these would be misread.
struct Opaque;
DEVICE_ONLY(struct Opaque { int known; };)
struct List {
  List *next;
  HOST_ONLY(void) DEVICE_ONLY(Particle) * erased;
};
template <class T> struct NeverInstantiated {
  static_assert(sizeof(T) == 0);
};
__global__ void healthy(Opaque *, List *, void (*)(Particle), NeverInstantiated<int> *) {}
// CHECK: 2 errors generated
