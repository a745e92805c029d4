// What the launcher and `reduce` read: sources, Make rules and preprocessed text. A NUL parts the
// host's text from the device's.
#include "fuzz.h"
#include "launcher/compile/clang/dependency_file.h"
#include "launcher/compile/clang/leading_text.h"
#include "reduce/merge.h"
#include "reduce/prune.h"
#include "reduce/slice.h"

namespace kernlink::fuzz {

void sourceTarget(ByteView bytes) {
  const llvm::StringRef text = bytes.text();
  require(text.starts_with(launcher::leadingText(text)));

  const auto [host, device] = text.split('\0');
  launcher::mergeDependencyFiles({host.str(), device.str()}, /*addsPhonyRules=*/true);

  const std::string merged =
      reduce::mergeSides(reduce::readWithoutSystemHeaders(host, {"/usr/include"}).body,
                         reduce::readWhole(device).body, "DEVICE", reduce::Grain::Tokens);
  for (const auto reach :
       {reduce::Reach::Types, reduce::Reach::Statements, reduce::Reach::Functions})
    require(
        llvm::StringRef(reduce::slice(merged, {merged.size() / 2}, reach, "k;")).ends_with("k;"));
  unsigned tests = 0;
  llvm::cantFail(reduce::prune(
      merged, [&](const std::string &) -> llvm::Expected<bool> { return ++tests % 3 == 0; },
      [&] { return tests > 20; }));
}

} // namespace kernlink::fuzz
