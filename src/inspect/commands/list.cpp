#include "inspect/commands/common.h"

namespace kernlink::commands {
namespace {

/// Leaves only what the filter asks for. False if that is nothing.
bool narrow(std::vector<model::File> &files, const rules::KernelFilter &filter) {
  bool anyLeft = false;
  const auto keepMatching = [&](auto &entities) {
    std::erase_if(entities, [&](const auto &entity) { return !filter.matches(entity.name); });
    anyLeft |= !entities.empty();
  };
  for (model::File &file : files) {
    for (model::Binary &binary : file.binaries) {
      for (model::Module &module : binary.modules) {
        keepMatching(module.kernels);
        keepMatching(module.variables);
        for (model::Image &image : module.images) {
          keepMatching(image.kernels);
          keepMatching(image.variables);
        }
      }
    }
  }
  return anyLeft;
}

} // namespace

llvm::Expected<Listed> list(const ListOptions &options, const model::ProgressListener &onProgress) {
  KL_TRY(const rules::Question question, questionOf(options, options));
  scan::Options scanOptions = scanOptionsOf(options, question, onProgress);
  scanOptions.focus.reset();
  scanOptions.followsLaunches = false;
  scanOptions.readsImages = !options.registered || options.json;
  // Only these show bodies, or shared memory, which a cubin states at its very end.
  const bool showsResources = options.listsKernels && !options.mangled;
  if (!showsResources && !options.json && !options.readAll && options.kernels.empty())
    scanOptions.depth = device::Depth::Tables;
  Listed listed;
  listed.files = scan::scanPaths(options.paths, scanOptions, *listed.names);
  listed.unread = rules::unreadParts(listed.files);
  if (question.filter.isNarrowing()) {
    listed.hasMatch = narrow(listed.files, question.filter);
    listed.explanations = rules::explain(listed.files, question);
  }
  return listed;
}

} // namespace kernlink::commands
