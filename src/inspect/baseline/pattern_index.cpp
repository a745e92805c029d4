#include "inspect/baseline/pattern_index.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <map>

namespace kernlink::rules {
namespace {

/// What every text that matches must hold. Never none: the empty piece stands in any text.
llvm::SmallVector<llvm::StringRef> literalPieces(llvm::StringRef pattern) {
  llvm::SmallVector<llvm::StringRef> pieces{""};
  for (const llvm::StringRef field : llvm::split(pattern, ' '))
    llvm::SplitString(field.take_front(field.find_first_of("[\\")), pieces, "*?");
  return pieces;
}

} // namespace

PatternIndex::PatternIndex(llvm::ArrayRef<std::string> patterns) {
  llvm::StringMap<size_t> uses;
  for (const std::string &pattern : patterns)
    for (const llvm::StringRef piece : literalPieces(pattern))
      ++uses[piece];
  std::map<llvm::StringRef, std::vector<size_t>> filed;
  for (const auto [index, pattern] : llvm::enumerate(patterns)) {
    const auto rarity = [&](llvm::StringRef piece) {
      return std::pair(uses[piece], SIZE_MAX - piece.size());
    };
    filed[std::ranges::min(literalPieces(pattern), {}, rarity)].push_back(index);
  }
  for (auto &[text, indices] : filed) {
    size_t prefix = pieces.empty() ? kNone : pieces.size() - 1;
    while (prefix != kNone && !text.starts_with(pieces[prefix].text))
      prefix = pieces[prefix].prefix;
    pieces.push_back({text.str(), std::move(indices), prefix});
  }
}

std::vector<size_t> PatternIndex::candidates(llvm::StringRef text) const {
  std::vector<size_t> found;
  for (size_t start = 0; start < text.size() && !pieces.empty(); ++start) {
    // Any piece that starts here is the last one that sorts before the rest, or a prefix of it.
    const llvm::StringRef rest = text.substr(start);
    const auto after = llvm::partition_point(
        pieces, [&](const Piece &piece) { return llvm::StringRef(piece.text) <= rest; });
    for (size_t at = after == pieces.begin() ? kNone : after - pieces.begin() - 1; at != kNone;
         at = pieces[at].prefix)
      if (rest.starts_with(pieces[at].text))
        found.push_back(at);
  }
  llvm::sort(found);
  found.erase(llvm::unique(found), found.end());
  std::vector<size_t> indices;
  for (const size_t piece : found)
    llvm::append_range(indices, pieces[piece].patterns);
  llvm::sort(indices);
  return indices;
}

} // namespace kernlink::rules
