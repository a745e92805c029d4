#pragma once

#include "host/machine/program.h"

namespace kernlink::host {

/// Where a file's functions are, by its table for unwinding or else by its symbols.
class Functions {
public:
  struct Range {
    uint64_t start = 0;
    uint64_t end = 0; ///< Where the next one starts.

    uint64_t size() const { return end - start; }
    bool holds(uint64_t address) const { return address - start < size(); }
  };

  explicit Functions(const Program &program);

  uint64_t size() const { return symbolStarts.size() + table.size() / 8; }
  /// In the order of their addresses. Empty if it is not in code.
  Range operator[](uint64_t index) const;
  /// The index of the first one that starts after `address`.
  uint64_t after(uint64_t address) const;
  /// Empty if none is known to hold the address.
  Range around(uint64_t address) const;

private:
  uint64_t startOf(uint64_t index) const;

  const Program &program;
  uint64_t tableBase = 0;
  ByteView table;
  std::vector<uint64_t> symbolStarts;
};

} // namespace kernlink::host
