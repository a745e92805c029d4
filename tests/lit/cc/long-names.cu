// A headline names the member first, and leaves a kernel's long name to a note.
// RUN: not kernlink-cc %{hip} -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error: 'body.range.count' has a different layout on host and device, in parameter 1 of kernel 'library::launch' [gfx90a]
// CHECK: note: in full, it is kernel 'void library::launch<Body<std_like::AVeryLongPolicyName, std_like::AVeryLongPolicyName>>(

namespace std_like {
struct AVeryLongPolicyName;
}
namespace library {
template <class Body> __global__ void launch(Body body) {}
} // namespace library

struct Range {
  DEVICE_ONLY(int first;)
  int count;
};
template <class...> struct Body {
  Range range;
};
auto *used = library::launch<Body<std_like::AVeryLongPolicyName, std_like::AVeryLongPolicyName>>;
