// Usage: prove-pruned GPU INPUT OUTPUT
// Gives OUTPUT to prune's proof, as if pruning INPUT had made it. The lit tests plant faults in it.
#include "prune/elf/plan.h"
#include "support/mapped_file.h"

int main(int count, char **arguments) {
  using namespace kernlink;
  if (count != 4)
    return kExitNotChecked;
  const llvm::ExitOnError orExit;
  const std::vector<gpus::Machine> machines{{model::Target::parse(arguments[1]).value()}};
  const prune::Job job{.question = {machines}, .wishes = {machines}};
  const auto input = orExit(MappedFile::open(arguments[2]));
  const auto output = orExit(MappedFile::open(arguments[3]));
  prune::Plan plan = orExit(prune::plan(arguments[2], input->bytes(), job));
  orExit(prune::prove(output->bytes(), std::move(plan.promise), job));
}
