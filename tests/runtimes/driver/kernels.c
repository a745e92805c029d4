// A packet names its kernel by an address. HIP learns that from ROCr's loader, and we listen in.
#include "driver.h"

#include <dlfcn.h>
#include <hsa/hsa.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define ROCR(function)                                                                             \
  ((__typeof__(&(function)))dlsym(dlopen("libhsa-runtime64.so.1", RTLD_LAZY), #function))

typedef struct Entry {
  Kernel kernel;
  struct Entry *older;
} Entry;

static Entry *_Atomic newest;

const Kernel *kernelAt(uint64_t address) {
  for (const Entry *entry = newest; entry; entry = entry->older)
    if (entry->kernel.address == address)
      return strstr(entry->kernel.name, "__amd_rocclr_") ? NULL : &entry->kernel;
  return NULL;
}

static void remember(hsa_executable_symbol_t symbol, char *name) {
  Entry *entry = calloc(1, sizeof *entry);
  entry->kernel.name = name;
  ROCR(hsa_executable_symbol_get_info)(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                       &entry->kernel.address);
  ROCR(hsa_executable_symbol_get_info)(
      symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE, &entry->kernel.argumentBytes);
  while (!atomic_compare_exchange_weak(&newest, &entry->older, entry)) {
  }
}

// NOLINTNEXTLINE(readability-*): the name is ROCr's.
hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char *name,
                                               const hsa_agent_t *agent,
                                               hsa_executable_symbol_t *symbol) {
  const hsa_status_t status =
      ROCR(hsa_executable_get_symbol_by_name)(executable, name, agent, symbol);
  const char *suffix = strrchr(name, '.');
  if (status == HSA_STATUS_SUCCESS && suffix && strcmp(suffix, ".kd") == 0)
    remember(*symbol, strndup(name, suffix - name));
  return status;
}
