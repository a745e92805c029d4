#include "inspect/diff/diff.h"

#include "inspect/link/lasting_names.h"
#include "inspect/wording/wording.h"

#include <map>
#include <unordered_map>

namespace kernlink::rules {
namespace {

/// Each side must answer for the GPUs of both.
std::vector<gpus::Machine> machinesOfEither(llvm::ArrayRef<model::File> before,
                                            llvm::ArrayRef<model::File> after,
                                            const Question &question) {
  std::set<model::Target> gpus = gpusToShow(before);
  gpus.merge(gpusToShow(after));
  std::vector<gpus::Machine> machines;
  machines.reserve(gpus.size());
  for (const model::Target &gpu : gpus)
    machines.push_back(question.machineFor(gpu));
  return machines;
}

void compareAnswers(llvm::ArrayRef<model::GpuSupport> before,
                    llvm::ArrayRef<model::GpuSupport> after, model::Difference &difference) {
  using model::Answer;
  // A release that has no kernel left runs nowhere.
  const auto answerOf = [](const model::GpuSupport &side, const model::GpuSupport &other) {
    return side.total() == 0 && other.total() != 0 ? Answer::No : side.answer;
  };
  for (const auto [was, is] : llvm::zip_equal(before, after)) {
    const Answer old = answerOf(was, is);
    const Answer now = answerOf(is, was);
    if (old == Answer::NotChecked || now == Answer::NotChecked)
      continue;
    if (now != old)
      (now > old ? difference.lostGpus : difference.gainedGpus).push_back(is);
    if (old != Answer::No && now != Answer::No && is.oldestDriver > was.oldestDriver)
      difference.raisedDrivers.push_back({is.gpu.name(),
                                          was.oldestDriver ? was.oldestDriver->name() : "any",
                                          is.oldestDriver->name()});
  }
}

struct Bodies {
  std::set<model::Target> working;
  std::set<model::Target> hollow;
  bool isEmpty = false;
  /// Small, and uses the stack: so does an empty body that was built without optimization.
  bool mayBeEmpty = false;
};

/// Of the kernels that `wanted` accepts, by lasting name.
std::map<std::string, std::pair<model::Name, Bodies>>
bodiesOf(llvm::ArrayRef<model::File> files, const Question &question,
         llvm::function_ref<bool(const LinkedKernel &)> wanted) {
  std::unordered_map<model::Name, Bodies> byName;
  for (const model::File &file : files) {
    const LinkedFile linked(file, question.filter);
    for (const gpus::Machine &machine : question.machines) {
      for (const Launch &launch : launchesOn(linked, machine)) {
        if (!launch.code || !wanted(*launch.kernel))
          continue;
        constexpr uint32_t kSmallCodeBytes = 1024;
        Bodies &bodies = byName[launch.kernel->name];
        bodies.isEmpty |= launch.code->body == model::Body::Empty;
        bodies.mayBeEmpty |=
            launch.code->stackBytes != 0 && launch.code->codeBytes < kSmallCodeBytes;
        if (launch.outcome == Launch::Hollow || launch.code->body == model::Body::Empty)
          bodies.hollow.insert(machine.gpu);
        else if (launch.outcome != Launch::Unknown)
          bodies.working.insert(machine.gpu);
      }
    }
  }
  std::map<std::string, std::pair<model::Name, Bodies>> bodies;
  for (auto &[name, found] : byName) {
    auto &[shown, all] = bodies[lastingName(name.view())];
    shown = std::max(shown, name);
    all.working.merge(found.working);
    all.hollow.merge(found.hollow);
    all.isEmpty |= found.isEmpty;
    all.mayBeEmpty |= found.mayBeEmpty;
  }
  return bodies;
}

void compareBodies(llvm::ArrayRef<model::File> before, llvm::ArrayRef<model::File> after,
                   const Question &question, model::Difference &difference) {
  const auto now = bodiesOf(after, question, [](const LinkedKernel &kernel) {
    return llvm::any_of(kernel.code, [](const model::Kernel *code) {
      return code && code->body >= model::Body::Empty;
    });
  });
  std::unordered_map<model::Name, bool> isSuspect;
  const auto old = bodiesOf(before, question, [&](const LinkedKernel &kernel) {
    const auto [entry, isNew] = isSuspect.try_emplace(kernel.name);
    if (isNew)
      entry->second = now.contains(lastingName(kernel.name.view()));
    return entry->second;
  });
  for (const auto &[key, was] : old) {
    const auto &[name, is] = now.at(key);
    if (is.isEmpty && is.working.empty() && was.second.mayBeEmpty)
      continue;
    if (llvm::any_of(is.hollow, [&](const model::Target &gpu) {
          return was.second.working.contains(gpu) && !was.second.hollow.contains(gpu);
        }))
      difference.hollowedKernels.push_back(
          {name.str(), targetsPhrase(was.second.working), targetsPhrase(is.working)});
  }
}

} // namespace

void compareGpus(llvm::ArrayRef<model::File> before, llvm::ArrayRef<model::File> after,
                 Question question, model::Difference &difference) {
  if (question.machines.empty())
    question.machines = machinesOfEither(before, after, question);
  if (question.machines.empty())
    return;
  compareAnswers(check(before, question).gpus, check(after, question).gpus, difference);
  compareBodies(before, after, question, difference);
}

} // namespace kernlink::rules
