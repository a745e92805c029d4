#include "prune/choose/usage.h"

#include "formats/signatures.h"
#include "model/pruned.h"
#include "prune/choose/selection.h"
#include "prune/choose/verdict.h"
#include "support/byte_writing.h"
#include "support/demangle.h"

#include <llvm/Support/xxhash.h>

#include <unordered_map>

namespace kernlink::prune {
namespace {

using model::FileUse;
using model::Use;
using UseKind = uint64_t Use::*;
using KernelUses = std::unordered_map<model::Name, Use>;

/// For each image of the module.
std::vector<UseKind> usesIn(const model::Module &module, bool dropsLeftovers,
                            const Wishes &wishes) {
  if (module.loading == model::Loading::LinkInput)
    return std::vector(module.images.size(), dropsLeftovers ? &Use::spare : &Use::staying);
  if (!isLaunched(module) || !namesVendorOf(module, wishes))
    return std::vector(module.images.size(), &Use::staying);
  std::vector uses(module.images.size(),
                   isImageSection(module.location.section) ? &Use::spare : &Use::staying);
  const Selection selection = select(module, wishes, [](size_t) {});
  for (const size_t index : selection.used)
    uses[index] = &Use::used;
  for (const size_t index : selection.standIns)
    uses[index] = &Use::staying;
  return uses;
}

FileUse useOf(const model::File &file, const rules::Question &question, KernelUses &kernels) {
  const Wishes wishes{question.machines};
  FileUse result{file.path};
  result.unsupported = model::gpusWith(model::Answer::No, verdictOn(file, question).gpus);
  for (const model::Binary &binary : file.binaries) {
    const bool dropsLeftovers = canDropLeftovers(binary, wishes);
    for (const model::Module &module : binary.modules) {
      for (auto [image, kind] : llvm::zip(module.images, usesIn(module, dropsLeftovers, wishes))) {
        if (kind == &Use::spare && !result.unsupported.empty())
          kind = &Use::staying;
        result.use.*kind += image.storedBytes;
        if (kind == &Use::used && image.compression == model::Compression::None)
          result.uncompressedBytes += image.storedBytes;
        for (const model::Kernel &kernel : image.kernels)
          kernels[kernel.name].*kind += kernel.storedBytes;
      }
    }
  }
  return result;
}

uint64_t hashOfGpuCode(const model::File &file) {
  std::string summary;
  for (const model::Binary &binary : file.binaries) {
    for (const model::Module &module : binary.modules) {
      for (const model::Image &image : module.images) {
        summary += image.target.name() + bytesOf(image.storedBytes);
        for (const model::Kernel &kernel : image.kernels)
          summary += bytesOf(kernel.name.identity());
      }
    }
  }
  return llvm::xxh3_64bits(summary);
}

} // namespace

model::Usage usageOf(llvm::ArrayRef<model::File> files, const rules::Question &question) {
  model::Usage usage;
  for (const gpus::Machine &machine : question.machines)
    if (!llvm::is_contained(usage.gpus, machine.gpu))
      usage.gpus.push_back(machine.gpu);
  KernelUses kernels;
  std::map<uint64_t, std::string> firstWithCode;
  for (const model::File &file : files) {
    FileUse use = useOf(file, question, kernels);
    if (use.use.total() == 0)
      continue;
    if (const auto [first, isNew] = firstWithCode.try_emplace(hashOfGpuCode(file), file.path);
        !isNew)
      use.duplicateOf = first->second;
    usage.files.push_back(std::move(use));
  }
  for (const auto &[name, use] : kernels)
    usage.templates[templateName(name.view())].add(use);
  return usage;
}

} // namespace kernlink::prune
