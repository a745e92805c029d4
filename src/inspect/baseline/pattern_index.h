#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <vector>

namespace kernlink::rules {

/// Finds, among many wildcard patterns, the few that a text could match. Each is filed under the
/// rarest of its literal pieces, so the time of a search hardly depends on their number.
class PatternIndex {
public:
  PatternIndex() = default;
  /// Each pattern has several fields, with a space between them.
  explicit PatternIndex(llvm::ArrayRef<std::string> patterns);

  /// The indices of the patterns whose piece stands in `text`, in order.
  std::vector<size_t> candidates(llvm::StringRef text) const;

private:
  static constexpr size_t kNone = SIZE_MAX;

  struct Piece {
    std::string text;
    std::vector<size_t> patterns;
    size_t prefix = kNone; ///< The longest other piece that this one starts with.
  };

  std::vector<Piece> pieces; ///< Sorted.
};

} // namespace kernlink::rules
