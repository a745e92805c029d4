// Every variable that the host registers is in the image, so `check` accepts what the launcher does.
// RUN: %{fresh}
// RUN: %{hip} -c %s && not kernlink check agrees-with-check.o | grep missing-variable
// RUN: kernlink-cc %{hip} -c %s && kernlink check agrees-with-check.o
// RUN: kernlink-cc %{hip} -fgpu-rdc -c %s 2>&1 | count 0
// RUN: %if cuda %{ kernlink-cc %{cuda} -c %s && kernlink check agrees-with-check.o %}
template <class T> struct Table { __device__ static T entries[4]; __constant__ static const T limit; };
template <class T> __device__ T Table<T>::entries[4];
template <class T> __constant__ const T Table<T>::limit = 3;
template struct Table<int>;
template <class T> __device__ T zero;
template __device__ float zero<float>;
template <> __device__ short zero<short> = 1;
struct Plain { __device__ static long count; };
__device__ long Plain::count;
[[gnu::used]] static __device__ int kept;
__global__ void k(int *out) { *out = 1; }
