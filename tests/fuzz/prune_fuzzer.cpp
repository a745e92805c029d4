// Plans a prune, and proves its output; the proof must refuse one that we damage.
// The input is also read as a wheel's RECORD, and as a zip.
#include "fuzz.h"
#include "prune/elf/host_file.h"
#include "prune/elf/plan.h"
#include "prune/packages/record.h"
#include "prune/packages/wheel.h"
#include "prune/packages/zip_edit.h"

namespace kernlink::fuzz {
namespace {

/// Changes a byte of host code, if `output` is an ELF file that has some.
bool damageHostCode(std::string &output) {
  using namespace llvm::ELF;
  if (!elf::header(ByteView(output)))
    return false;
  const auto file = llvm::expectedToOptional(prune::HostFile::open(ByteView(output)));
  if (!file)
    return false;
  const auto code = llvm::find_if(file->sections, [](const elf::Section &section) {
    return section.type == SHT_PROGBITS && section.flags == (SHF_ALLOC | SHF_EXECINSTR) &&
           !section.bytes.empty();
  });
  if (code == file->sections.end())
    return false;
  output[code->bytes.data() - output.data()] ^= 1;
  return true;
}

} // namespace

void pruneTarget(ByteView bytes) {
  const std::vector<gpus::Machine> machines{{{.sm = 90}}, {*model::Target::parse("gfx90a")}};
  const prune::Job job{.question = {machines},
                       .wishes = {machines, bytes.size() % 3 == 0},
                       .compresses = bytes.size() % 5 == 0,
                       .isDryRun = true,
                       .threads = 1};
  llvm::consumeError(prune::updatedRecord(bytes.text(), "a.so", {}).takeError());
  if (bytes.startsWith("PK\3\4")) {
    llvm::consumeError(prune::ZipEdit::open(bytes).takeError());
    llvm::consumeError(prune::rewriteWheel("in.whl", bytes, "", job).takeError());
    return;
  }
  std::optional<prune::Plan> plan = llvm::expectedToOptional(prune::plan("in", bytes, job));
  if (!plan || plan->outcome.status != prune::Outcome::Pruned)
    return;
  std::string output = plan->contents.flattened();
  require(output.size() == plan->outcome.bytesAfter);
  const bool isDamaged = bytes.size() % 7 == 0 && damageHostCode(output);
  const bool isRefused =
      llvm::errorToBool(prune::prove(ByteView(output), std::move(plan->promise), job));
  require(isRefused || !isDamaged);
}

} // namespace kernlink::fuzz
