#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace kernlink::bind {

struct Placement {
  llvm::StringRef section;
  unsigned alignment;
  std::string symbol;
};

/// Appends C++ that puts `bytes` in a section, under a hidden symbol.
void embed(std::string &text, llvm::StringRef bytes, const Placement &placement);

} // namespace kernlink::bind
