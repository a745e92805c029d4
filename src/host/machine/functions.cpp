#include "host/machine/functions.h"

#include "host/machine/host_symbols.h"

namespace kernlink::host {

Functions::Functions(const Program &program) : program(program) {
  // As every linker writes it: version 1, three encodings, a pointer and a count, and then for
  // each function its start and its description, as 32-bit distances from the section.
  const llvm::ArrayRef<elf::Section> sections = program.sections();
  const auto *header = std::ranges::find(sections, ".eh_frame_hdr", &elf::Section::name);
  if (header != sections.end() && header->bytes.startsWith("\x01\x1b\x03\x3b")) {
    tableBase = header->address;
    table = ByteView(header->bytes.text().substr(12, 8ULL * header->bytes.readOr<uint32_t>(8, 0)));
    return;
  }
  symbolStarts = program.functionStarts.vec();
  const elf::SymbolTable symbols = fullestSymbols(program);
  for (uint64_t index = 1; index < symbols.size(); ++index)
    if (symbols[index].getType() == llvm::ELF::STT_FUNC && symbols.sectionIndex(index) != 0)
      symbolStarts.push_back(program.addressOf(symbols, index));
  std::ranges::sort(symbolStarts);
  symbolStarts.erase(llvm::unique(symbolStarts), symbolStarts.end());
}

uint64_t Functions::startOf(uint64_t index) const {
  return table.empty() ? symbolStarts[index] : tableBase + table.readOr<int32_t>(8 * index, 0);
}

Functions::Range Functions::operator[](uint64_t index) const {
  const uint64_t start = index < size() ? startOf(index) : 0;
  const Program::Region *region = program.regionAt(start);
  if (!region || !region->isCode())
    return {};
  const uint64_t limit = start + program.bytesAt(start).size();
  return {start, index + 1 < size() ? std::clamp(startOf(index + 1), start, limit) : limit};
}

uint64_t Functions::after(uint64_t address) const {
  uint64_t low = 0;
  for (uint64_t high = size(); low < high;) {
    const uint64_t middle = (low + high) / 2;
    if (startOf(middle) <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

Functions::Range Functions::around(uint64_t address) const {
  const Range range = (*this)[after(address) - 1];
  return range.holds(address) ? range : Range{};
}

} // namespace kernlink::host
