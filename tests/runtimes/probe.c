// Usage: probe LIBRARY…   Prints a line for each library of marked.hip: the mark of the image that
// HIP loads, or "fails" unless both kernels resolve. Each gets a process, as HIP may abort.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static int printMark(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  struct hipFuncAttributes first;
  struct hipFuncAttributes second;
  if (hipFuncGetAttributes(&first, dlsym(library, "first")) != hipSuccess ||
      hipFuncGetAttributes(&second, dlsym(library, "second")) != hipSuccess)
    return 1;
  dprintf(1, "%zu\n", first.sharedSizeBytes / sizeof(int));
  return 0;
}

int main(int count, char **paths) {
  for (int index = 1; index < count; ++index) {
    if (fork() == 0)
      _exit(printMark(paths[index]));
    int status = 0;
    wait(&status);
    if (status != 0)
      dprintf(1, "fails\n");
  }
}
