#include "inspect/diff/diff.h"
#include "inspect/link/known_libraries.h"
#include "inspect/link/lasting_names.h"
#include "inspect/rules/platforms.h"
#include "inspect/wording/wording.h"
#include "support/demangle.h"

#include <llvm/ADT/StringExtras.h>

#include <map>
#include <unordered_map>

namespace kernlink::rules {
namespace {

using Targets = std::set<model::Target>;

struct Shipped {
  model::Name name;
  Targets targets;
  std::set<std::string> layouts; ///< Static kernels of several files may share a name.
};

struct Release {
  std::map<std::string, Shipped> kernels; ///< By lasting name, as are the variables.
  std::map<std::string, model::Name> variables;
  Targets targets;

  Release(llvm::ArrayRef<model::File> files, const Question &question) {
    for (const model::File &file : files)
      for (const model::Binary &binary : file.binaries)
        for (const model::Module &module : binary.modules)
          if (!isToolImage(binary, module))
            add(module, question);
  }

private:
  void add(const model::Module &module, const Question &question) {
    const auto addVariables = [&](const auto &all) {
      for (const auto &variable : all)
        if (!question.filter.isNarrowing() && !isInternalName(variable.name.view()))
          variables[lastingName(variable.name.view())] = variable.name;
    };
    addVariables(module.variables);
    for (size_t index = 0; index < module.images.size(); ++index) {
      if (!question.machines.empty() && !question.picks(module.images, index))
        continue;
      add(module.images[index], question.filter);
      if (module.loading == model::Loading::ByHand)
        addVariables(module.images[index].variables);
    }
  }

  void add(const model::Image &image, const KernelFilter &filter) {
    for (const model::Kernel &kernel : image.kernels) {
      if (!filter.matches(kernel.name))
        continue;
      Shipped *&shipped = byName[kernel.name];
      if (!shipped)
        shipped = &kernels[lastingName(kernel.name.view())];
      shipped->name = kernel.name;
      shipped->targets.insert(image.target);
      shipped->layouts.insert(layoutPhrase(kernel));
      targets.insert(image.target);
    }
  }

  std::unordered_map<model::Name, Shipped *> byName;
};

std::vector<std::string> onlyIn(const Targets &these, const Targets &others) {
  std::vector<std::string> names;
  for (const model::Target &target : these)
    if (!others.contains(target))
      names.push_back(target.name());
  return names;
}

void compareContents(const Release &old, const Release &now, model::Difference &difference) {
  difference.lostTargets = onlyIn(old.targets, now.targets);
  difference.gainedTargets = onlyIn(now.targets, old.targets);
  for (const auto &[key, name] : old.variables)
    if (!now.variables.contains(key))
      difference.lostVariables.push_back(name.str());
  for (const auto &[key, was] : old.kernels) {
    const auto found = now.kernels.find(key);
    if (found == now.kernels.end()) {
      difference.lostKernels.push_back(was.name.str());
      continue;
    }
    const Shipped &is = found->second;
    if (llvm::any_of(was.targets, [&](const model::Target &target) {
          return now.targets.contains(target) && !is.targets.contains(target);
        }))
      difference.narrowedKernels.push_back(
          {is.name.str(), targetsPhrase(was.targets), targetsPhrase(is.targets)});
    if (was.layouts != is.layouts)
      difference.changedLayouts.push_back(
          {is.name.str(), llvm::join(was.layouts, " or "), llvm::join(is.layouts, " or ")});
  }
  for (const auto &[key, is] : now.kernels)
    if (!old.kernels.contains(key))
      difference.gainedKernels.push_back(is.name.str());
  difference.kernels = old.kernels.size() + difference.gainedKernels.size();
}

/// The files of `these` that have no counterpart among `others`.
std::vector<std::string> filesOnlyIn(llvm::ArrayRef<model::File> these,
                                     llvm::ArrayRef<model::File> others) {
  const auto nameOf = [](llvm::StringRef path) { return path.substr(path.rfind('/') + 1).str(); };
  std::multimap<std::string, std::string> byName;
  for (const model::File &file : others)
    byName.emplace(nameOf(lastingPath(file)), lastingPath(file));
  std::vector<std::string> paths;
  for (const model::File &file : these) {
    const std::string path = lastingPath(file);
    if (llvm::none_of(llvm::make_range(byName.equal_range(nameOf(path))),
                      [&](const auto &other) { return isSamePlace(path, other.second); }))
      paths.push_back(file.relativePath);
  }
  return paths;
}

void compareFiles(llvm::ArrayRef<model::File> before, llvm::ArrayRef<model::File> after,
                  model::Difference &difference) {
  for (const model::File &file : before)
    difference.bytesBefore += file.bytes;
  for (const model::File &file : after)
    difference.bytesAfter += file.bytes;
  // A file that was named for the comparison stands for the other, whatever they are called.
  const auto isNamedAlone = [](llvm::ArrayRef<model::File> files) {
    return files.size() == 1 && files[0].isNamed;
  };
  if (isNamedAlone(before) || isNamedAlone(after))
    return;
  difference.lostFiles = filesOnlyIn(before, after);
  difference.gainedFiles = filesOnlyIn(after, before);
}

model::Difference compare(ImageFiles before, ImageFiles after, const Question &question) {
  model::Difference difference{.isCompared = true};
  compareGpus(before, after, question, difference);
  compareFiles(before, after, difference);
  compareContents(Release(before, question), Release(after, question), difference);
  return difference;
}

template <class Item, class Key = std::identity>
void addAbsent(std::vector<Item> &total, const std::vector<Item> &part, Key key = {}) {
  llvm::append_range(total, part);
  std::ranges::stable_sort(total, {}, key);
  total.erase(std::ranges::unique(total, {}, key).begin(), total.end());
}

/// What one platform lost may not show in the whole, where another still has it.
void addLosses(model::Difference &total, const model::Difference &part) {
  using model::Difference;
  addAbsent(total.lostGpus, part.lostGpus, &model::GpuSupport::gpu);
  for (const auto names :
       {&Difference::lostVariables, &Difference::lostTargets, &Difference::lostKernels})
    addAbsent(total.*names, part.*names);
  for (const auto changes : {&Difference::raisedDrivers, &Difference::hollowedKernels,
                             &Difference::narrowedKernels, &Difference::changedLayouts})
    addAbsent(total.*changes, part.*changes, &Difference::Change::subject);
}

} // namespace

model::Difference diff(llvm::MutableArrayRef<model::File> before,
                       llvm::MutableArrayRef<model::File> after, const Question &question) {
  const std::vector<ImageFiles> olds = groupByImage(before);
  const std::vector<ImageFiles> news = groupByImage(after);
  model::Difference difference = compare(before, after, question);
  for (const ImageFiles old : olds) {
    const auto isAlike = [&](ImageFiles image) { return image[0].platform == old[0].platform; };
    if (!old[0].platform.empty() && llvm::count_if(olds, isAlike) == 1 &&
        llvm::count_if(news, isAlike) == 1)
      addLosses(difference, compare(old, *llvm::find_if(news, isAlike), question));
  }
  return difference;
}

} // namespace kernlink::rules
