// Usage: fuzzer --target=NAME LIBFUZZER_OPTION…
// The targets share one program, so that their headers are compiled, and their libraries linked,
// only once. libFuzzer leaves an option with two dashes to us.
#include "fuzz.h"

#include <llvm/ADT/StringSwitch.h>

namespace kernlink::fuzz {
namespace {

using Target = void (*)(ByteView);

Target chosen = nullptr;

Target targetNamed(llvm::StringRef name) {
  return llvm::StringSwitch<Target>(name)
      .Case("bind", bindTarget)
      .Case("code_object", codeObjectTarget)
      .Case("cubin", cubinTarget)
      .Case("host", hostTarget)
      .Case("input", inputTarget)
      .Case("kpack", kpackTarget)
      .Case("loading", loadingTarget)
      .Case("packing", packingTarget)
      .Case("prune", pruneTarget)
      .Case("ptx", ptxTarget)
      .Case("record", recordTarget)
      .Case("source", sourceTarget)
      .Case("text", textTarget)
      .Default(nullptr);
}

} // namespace

extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) {
  for (llvm::StringRef word : llvm::ArrayRef(*argv, *argc))
    if (word.consume_front("--target="))
      chosen = targetNamed(word);
  if (!chosen)
    llvm::reportFatalUsageError("give --target=NAME, for one of tests/fuzz/NAME_fuzzer.cpp");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  chosen(ByteView({reinterpret_cast<const char *>(data), size}));
  return 0;
}

} // namespace kernlink::fuzz
