// Names are read as they are mangled, since demangling every kernel would take longer than reading
// it. There a number may run into the length of the next identifier: in `4Sm8013OpMultiplyAdd`,
// only the 4 tells that the word is Sm80. The SM_800_900 in CUB's namespace is a list of targets,
// and as no GPU has the number 800, it names none.
#include "inspect/gpus/named_gpus.h"

#include "inspect/gpus/gpu_table.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::gpus {
namespace {

/// Whether some length before `start` makes an identifier end at `end`.
bool endsIdentifier(llvm::StringRef name, size_t start, size_t end) {
  for (size_t length = end - start; length < std::min<size_t>(end, 100); ++length)
    if (name.take_front(end - length).ends_with(std::to_string(length)))
      return true;
  return false;
}

bool isWordStart(llvm::StringRef name, size_t at) {
  return at == 0 || !llvm::isAlpha(name[at - 1]) ||
         (llvm::isUpper(name[at]) &&
          (llvm::isLower(name[at - 1]) || name.substr(at + 1).starts_with("m")));
}

/// Whether the word that starts at `start` goes on with `ending` at `at`, and no further.
bool endsWith(llvm::StringRef name, size_t start, size_t at, llvm::StringRef ending) {
  const size_t end = at + ending.size();
  const auto continues =
      llvm::isDigit(ending.front()) || ending.starts_with("gfx") ? llvm::isDigit : llvm::isLower;
  return name.substr(at).starts_with_insensitive(ending) &&
         (end == name.size() || !continues(name[end]) || endsIdentifier(name, start, end));
}

/// The rows of the GPUs that the word at `start` names.
std::bitset<128> rowsNamedAt(llvm::StringRef name, size_t start) {
  std::bitset<128> rows;
  llvm::StringRef rest = name.substr(start);
  if (rest.starts_with_insensitive("gfx")) {
    for (const auto [row, processor] : llvm::enumerate(amdProcessors()))
      rows[architectures().size() + row] = endsWith(name, start, start, processor.name);
    return rows;
  }
  const bool hasNumber = rest.consume_front_insensitive("sm") || rest.consume_front("cutlass_");
  rest.consume_front("_");
  if (rest.empty() || llvm::isDigit(rest[0]) != hasNumber)
    return rows;
  const size_t at = name.size() - rest.size();
  for (const auto [row, gpu] : llvm::enumerate(architectures())) {
    if (hasNumber)
      rows[row] = endsWith(name, start, at, std::to_string(gpu.sm)) ||
                  endsWith(name, start, at, std::to_string(gpu.sm / 10) + "x");
    else if (gpu.generation[0] == llvm::toUpper(rest[0]) && gpu.kind != Architecture::Tegra)
      rows[row] = endsWith(name, start, at, gpu.generation);
  }
  return rows;
}

} // namespace

void NamedGpus::read(llvm::StringRef name) {
  // Kepler, Maxwell, Pascal and Ada are words of physics and programming too, so they are left out.
  static constexpr std::array<llvm::StringLiteral, 8> kStarts{
      "sm", "gfx", "cutlass_", "volta", "turing", "ampere", "hopper", "blackwell"};
  for (size_t at = 0; at + 3 < name.size(); ++at) {
    const auto standsHere = [&](llvm::StringRef word) {
      return (name[at] | ' ') == word[0] && name.substr(at).starts_with_insensitive(word);
    };
    if (!llvm::isAlpha(name[at]) || !isWordStart(name, at) || llvm::none_of(kStarts, standsHere))
      continue;
    if (const std::bitset<128> rows = rowsNamedAt(name, at); rows.any()) {
      hasWord = true;
      common &= rows;
    }
  }
}

bool NamedGpus::allName(const model::Target &gpu) const {
  if (const Architecture *row = findArchitecture(gpu.sm))
    return hasWord && common[row - architectures().data()];
  const AmdProcessor *row = findProcessor(gpu.processor);
  return hasWord && row && common[architectures().size() + (row - amdProcessors().data())];
}

} // namespace kernlink::gpus
