// A sound program, with a kernel and a variable. Its argument is the number of a GPU.
#include "outcome.h"

__device__ int table[4];
extern "C" __global__ void store(int *out, int value) { *out = table[value]; }

int main(int count, char **arguments) {
  if (count > 1)
    hipSetDevice(arguments[1][0] - '0');
  store<<<1, 64>>>(nullptr, 7);
  printOutcome();
  printOutcomeOfUsing(table);
  return 0;
}
