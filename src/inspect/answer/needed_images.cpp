#include "inspect/answer/needed_images.h"

#include "inspect/link/known_libraries.h"

#include <llvm/ADT/DenseSet.h>

namespace kernlink::rules {

bool restsOnAllImages(llvm::ArrayRef<model::Image> images, const model::Module &registered,
                      llvm::ArrayRef<gpus::Machine> machines) {
  return llvm::any_of(machines, [&](const gpus::Machine &machine) {
    const llvm::SmallVector<size_t, 2> picks = gpus::picks(images, machine);
    if (picks.size() != 1)
      return true;
    llvm::DenseSet<const void *> sound;
    for (const model::Kernel &kernel : images[picks[0]].kernels)
      if (kernel.body == model::Body::Real || isProbe(kernel.name))
        sound.insert(kernel.name.identity());
    for (const model::Variable &variable : images[picks[0]].variables)
      sound.insert(variable.name.identity());
    return llvm::any_of(
        llvm::concat<const model::Registration>(registered.kernels, registered.variables),
        [&](const model::Registration &entry) { return !sound.contains(entry.name.identity()); });
  });
}

} // namespace kernlink::rules
