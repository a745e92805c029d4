// A stand-in for AMD's kernel driver, for LD_PRELOAD. All that lies above the kernel is AMD's own
// code: libhsakmt, ROCr with its loader, comgr and HIP. So modules load, kernels resolve, and each
// launch reaches a queue, where it is printed. No GPU instruction runs, and so no copy happens.
//
// ../on-gpus describes the GPUs in a folder, and sets the variables that these files read.
#pragma once

#include <linux/kfd_ioctl.h>
#include <stdint.h>

/// The driver's id of the first GPU. The others follow it.
enum { kFirstGpuId = 1000 };

/// Serves a request to /dev/kfd. Returns 0, or the number of an error.
int serveRequest(unsigned number, void *arguments);

int createQueue(struct kfd_ioctl_create_queue_args *request);
void destroyQueue(uint32_t id);

typedef struct {
  uint64_t address; ///< Of its descriptor, by which a packet names it.
  char *name;
  uint32_t argumentBytes;
} Kernel;

/// Null for the kernels with which the runtime itself fills and copies.
const Kernel *kernelAt(uint64_t address);
