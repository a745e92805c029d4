// What a program needs to say how its launches went.
#pragma once

#include "small_gpu.h"

extern "C" {
int hipDeviceSynchronize();
int hipGetLastError();
int hipGetSymbolSize(__SIZE_TYPE__ *size, const void *symbol);
int hipSetDevice(int device);
const char *hipGetErrorName(int error);
int dprintf(int file, const char *format, ...);
}

/// Waits for the last launch, which the driver prints, and then prints its error.
static inline void printOutcome() {
  const int error = hipGetLastError();
  hipDeviceSynchronize();
  hipGetLastError();
  dprintf(1, "outcome: %s\n", hipGetErrorName(error));
}

template <class Variable> static void printOutcomeOfUsing(const Variable &variable) {
  __SIZE_TYPE__ size = 0;
  const int error = hipGetSymbolSize(&size, &variable);
  dprintf(1, "size: %zu\noutcome: %s\n", size, hipGetErrorName(error));
}
