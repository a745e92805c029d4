// The requests of linux/kfd_ioctl.h. Those that have no answer succeed, and do nothing.
#include "driver.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static void getApertures(struct kfd_ioctl_get_process_apertures_new_args *request) {
  struct kfd_process_device_apertures *gpus = (void *)request->kfd_process_device_apertures_ptr;
  request->num_of_nodes = strtoul(getenv("STAND_IN_GPU_COUNT"), NULL, 10);
  for (uint32_t index = 0; gpus && index < request->num_of_nodes; ++index)
    gpus[index] = (struct kfd_process_device_apertures){.lds_base = 1ULL << 48,
                                                        .lds_limit = (1ULL << 48) + UINT32_MAX,
                                                        .scratch_base = 2ULL << 48,
                                                        .scratch_limit = (2ULL << 48) + UINT32_MAX,
                                                        .gpuvm_base = 1 << 24,
                                                        .gpuvm_limit = (1ULL << 47) - 1,
                                                        .gpu_id = kFirstGpuId + index};
}

/// Memory is a range of the devices' file, and none is used twice.
static void allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *request) {
  static _Atomic uint64_t end = 1 << 24;
  const uint64_t size = (request->size + 0xffff) & ~0xffffULL;
  request->handle = request->mmap_offset = (end += size) - size;
}

static void mapOrUnmap(struct kfd_ioctl_map_memory_to_gpu_args *request) {
  request->n_success = request->n_devices;
}

static void createEvent(struct kfd_ioctl_create_event_args *request) {
  static _Atomic uint32_t count;
  request->event_id = request->event_slot_index = request->event_trigger_data = ++count;
  request->event_page_offset = 2 << 20;
}

/// No event ever fires. After a timeout, the runtime looks at its signals again.
static void waitForEvents(struct kfd_ioctl_wait_events_args *request) {
  usleep(1000);
  request->wait_result = KFD_IOC_WAIT_RESULT_TIMEOUT;
}

static void readClocks(struct kfd_ioctl_get_clock_counters_args *request) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  request->system_clock_freq = 1000000000;
  request->gpu_clock_counter = request->cpu_clock_counter = request->system_clock_counter =
      now.tv_sec * request->system_clock_freq + now.tv_nsec;
}

/// A negative value only asks. As on a real machine, xnack is off until HSA_XNACK=1 turns it on.
static void setXnack(struct kfd_ioctl_set_xnack_mode_args *request) {
  static int isOn;
  if (request->xnack_enabled >= 0)
    isOn = request->xnack_enabled;
  request->xnack_enabled = isOn;
}

int serveRequest(unsigned number, void *arguments) {
  switch (number) {
  case _IOC_NR(AMDKFD_IOC_GET_VERSION):
    *(struct kfd_ioctl_get_version_args *)arguments = (struct kfd_ioctl_get_version_args){1, 11};
    return 0;
  case _IOC_NR(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW):
    getApertures(arguments);
    return 0;
  case _IOC_NR(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU):
    allocate(arguments);
    return 0;
  case _IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU):
  case _IOC_NR(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU):
    mapOrUnmap(arguments);
    return 0;
  case _IOC_NR(AMDKFD_IOC_AVAILABLE_MEMORY):
    ((struct kfd_ioctl_get_available_memory_args *)arguments)->available = 16ULL << 30;
    return 0;
  case _IOC_NR(AMDKFD_IOC_CREATE_EVENT):
    createEvent(arguments);
    return 0;
  case _IOC_NR(AMDKFD_IOC_WAIT_EVENTS):
    waitForEvents(arguments);
    return 0;
  case _IOC_NR(AMDKFD_IOC_GET_CLOCK_COUNTERS):
    readClocks(arguments);
    return 0;
  case _IOC_NR(AMDKFD_IOC_SET_XNACK_MODE):
    setXnack(arguments);
    return 0;
  case _IOC_NR(AMDKFD_IOC_CREATE_QUEUE):
    return createQueue(arguments);
  case _IOC_NR(AMDKFD_IOC_DESTROY_QUEUE):
    destroyQueue(((struct kfd_ioctl_destroy_queue_args *)arguments)->queue_id);
    return 0;
  case _IOC_NR(AMDKFD_IOC_SVM):
    return EINVAL;
  default:
    return 0;
  }
}
