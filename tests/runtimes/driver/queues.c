// A thread plays the GPUs' command processors. It takes each packet from its queue, reports it as
// done, and prints the launches of the program's kernels:
//   launch NAME gpu=0 grid=3,1,1 block=64,1,1 shared=48 arguments=0700000000000000
// The grid counts blocks. The arguments are in the order of memory, with their padding, and are
// followed by those that the runtime adds.
#include "driver.h"

#include <errno.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

typedef hsa_kernel_dispatch_packet_t Packet;

typedef struct {
  Packet *ring; ///< Null if the queue is not in use.
  uint64_t capacity;
  uint64_t *readCount;
  uint32_t gpu;
} Queue;

enum { kMaxQueues = 64 };
static Queue queues[kMaxQueues];
static pthread_mutex_t queuesLock = PTHREAD_MUTEX_INITIALIZER;

static void printLaunch(const Packet *packet, uint32_t gpu) {
  const Kernel *kernel = kernelAt(packet->kernel_object);
  if (!kernel)
    return;
  flockfile(stdout);
  printf("launch %s gpu=%u grid=%u,%u,%u block=%u,%u,%u shared=%u arguments=", kernel->name, gpu,
         packet->grid_size_x / packet->workgroup_size_x,
         packet->grid_size_y / packet->workgroup_size_y,
         packet->grid_size_z / packet->workgroup_size_z, packet->workgroup_size_x,
         packet->workgroup_size_y, packet->workgroup_size_z, packet->group_segment_size);
  for (uint32_t at = 0; at < kernel->argumentBytes; ++at)
    printf("%02x", ((const uint8_t *)packet->kernarg_address)[at]);
  puts("");
  fflush(stdout);
  funlockfile(stdout);
}

static void drain(const Queue *queue) {
  for (;;) {
    Packet *packet = &queue->ring[*queue->readCount % queue->capacity];
    const uint8_t type = __atomic_load_n(&packet->header, __ATOMIC_ACQUIRE);
    if (type == HSA_PACKET_TYPE_INVALID)
      return;
    if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH)
      printLaunch(packet, queue->gpu);
    // Every kind of packet has its signal in this place.
    amd_signal_t *completion = (amd_signal_t *)packet->completion_signal.handle;
    __atomic_store_n(&packet->header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELEASE);
    __atomic_fetch_add(queue->readCount, 1, __ATOMIC_RELEASE);
    if (completion)
      __atomic_fetch_sub(&completion->value, 1, __ATOMIC_RELEASE);
  }
}

/// A doorbell is plain memory here, so the queues must be polled.
static void *serveQueues(void *unused) {
  for (;; usleep(500)) {
    pthread_mutex_lock(&queuesLock);
    for (const Queue *queue = queues; queue < queues + kMaxQueues; ++queue)
      if (queue->ring)
        drain(queue);
    pthread_mutex_unlock(&queuesLock);
  }
  return unused;
}

static void startServing(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, serveQueues, NULL);
}

int createQueue(struct kfd_ioctl_create_queue_args *request) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (request->queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL)
    return EINVAL;
  pthread_once(&once, startServing);
  pthread_mutex_lock(&queuesLock);
  uint32_t id = 0;
  while (id < kMaxQueues && queues[id].ring)
    ++id;
  if (id < kMaxQueues)
    queues[id] = (Queue){(Packet *)request->ring_base_address, request->ring_size / sizeof(Packet),
                         (uint64_t *)request->read_pointer_address, request->gpu_id - kFirstGpuId};
  pthread_mutex_unlock(&queuesLock);
  request->queue_id = id;
  // The high bits say where the doorbells are mapped from, and the low ones which is this queue's.
  request->doorbell_offset = (1ULL << 41) + id * sizeof(uint64_t);
  return id < kMaxQueues ? 0 : ENOMEM;
}

void destroyQueue(uint32_t id) {
  pthread_mutex_lock(&queuesLock);
  queues[id].ring = NULL;
  pthread_mutex_unlock(&queuesLock);
}
