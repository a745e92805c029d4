// The driver's files: its topology under /sys, /dev/kfd, and a render node for each GPU.
#include "driver.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static int kfd = -1;

/// Every device is a view of one sparse file, so the runtime can map its memory without our help.
static int openDevice(void) {
  static int memory = -1;
  if (memory < 0) {
    memory = memfd_create("gpu-memory", MFD_CLOEXEC);
    if (ftruncate(memory, 1LL << 42) != 0)
      abort();
  }
  return dup(memory);
}

static const char *after(const char *prefix, const char *text) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const char *redirected(const char *path, char buffer[PATH_MAX]) {
  const char *rest = after("/sys/devices/virtual/kfd/kfd/topology", path);
  if (!rest)
    return path;
  snprintf(buffer, PATH_MAX, "%s%s", getenv("STAND_IN_TOPOLOGY"), rest);
  return buffer;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-*): the names are libc's and libdrm's.
FILE *fopen(const char *path, const char *mode) {
  char buffer[PATH_MAX];
  return REAL(fopen)(redirected(path, buffer), mode);
}
FILE *fopen64(const char *path, const char *mode) { return fopen(path, mode); }

DIR *opendir(const char *path) {
  char buffer[PATH_MAX];
  return REAL(opendir)(redirected(path, buffer));
}

int open(const char *path, int flags, ...) {
  va_list list;
  va_start(list, flags);
  const int mode = va_arg(list, int);
  va_end(list);
  if (strcmp(path, "/dev/kfd") == 0)
    return kfd = openDevice();
  return after("/dev/dri/renderD", path) ? openDevice() : REAL(open)(path, flags, mode);
}
int open64(const char *, int, ...) __attribute__((alias("open")));
int __open_2(const char *path, int flags) { return open(path, flags, 0); }
int __open64_2(const char *path, int flags) { return open(path, flags, 0); }

int ioctl(int file, unsigned long request, ...) {
  va_list list;
  va_start(list, request);
  void *arguments = va_arg(list, void *);
  va_end(list);
  if (file < 0 || file != kfd)
    return REAL(ioctl)(file, request, arguments);
  errno = serveRequest(_IOC_NR(request), arguments);
  return errno == 0 ? 0 : -1;
}

// ROCr asks libdrm for a GPU's name and clocks.
int drmOpenRender(int minor) { return openDevice(); }
int drmClose(int file) { return close(file); }
int amdgpu_device_initialize(int file, uint32_t *major, uint32_t *minor, intptr_t *device) {
  *major = 3;
  *minor = 60;
  *device = dup(file);
  return 0;
}
int amdgpu_device_deinitialize(intptr_t device) { return close((int)device); }
int amdgpu_device_get_fd(intptr_t device) { return (int)device; }
const char *amdgpu_get_marketing_name(intptr_t device) { return "No GPU"; }
int amdgpu_query_info(intptr_t device, unsigned id, unsigned size, void *value) { return -1; }
int amdgpu_query_gpu_info(intptr_t device, uint32_t *words) {
  enum { kWordsWithClocks = 24 }; // ROCr divides by some of them.
  for (int index = 0; index < kWordsWithClocks; ++index)
    words[index] = 100000;
  return 0;
}
// NOLINTEND(bugprone-reserved-identifier, readability-*)
