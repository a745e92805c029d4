#include "bind/read/image_details.h"

#include "device/ptx_lexer.h"
#include "formats/elf.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace kernlink::bind {
namespace {

constexpr uint64_t kMaxManagedAlignment = 4096;

ImageDetails readPtxDetails(llvm::StringRef text) {
  ImageDetails details;
  device::PtxLexer lexer(text);
  llvm::StringRef previous;
  for (llvm::StringRef token = lexer.next(); !token.empty(); token = lexer.next()) {
    if (token == "{") {
      lexer.block();
    } else if (token == ".entry") {
      const llvm::StringRef name = lexer.next();
      if (!llvm::is_contained({".visible", ".weak", ".extern"}, previous))
        details.localKernels.insert(name);
    }
    previous = token;
  }
  return details;
}

InitialValue initialValue(const elf::Symbol &symbol, const elf::Section &section) {
  const llvm::StringRef bytes =
      section.bytes.text().substr(symbol.st_value - section.address, symbol.st_size);
  // Symbols have no alignment, but their address and section set a bound that is never too low.
  return {bytes.rtrim('\0').str(),
          llvm::MinAlign(symbol.st_value | section.alignment, kMaxManagedAlignment)};
}

llvm::Expected<ImageDetails> readElfDetails(ByteView bytes, uint32_t tableType) {
  ImageDetails details;
  KL_TRY(const std::vector<elf::Section> sections, elf::sections(bytes));
  for (const elf::Section &section : sections)
    if (section.name == ".nv.compat")
      details.compatibility = section.bytes.text();

  KL_TRY(const elf::SymbolTable symbols, elf::SymbolTable::find(sections, tableType));
  for (uint64_t index = 1; index < symbols.size(); ++index) {
    const elf::Symbol symbol = symbols[index];
    KL_TRY(llvm::StringRef name, symbols.name(symbol));
    if (symbol.getType() == llvm::ELF::STT_FUNC && symbol.getBinding() == llvm::ELF::STB_LOCAL)
      details.localKernels.insert(name);
    else if (name.consume_back(".managed") && symbols.sectionIndex(index) < sections.size())
      details.managedValues[name] = initialValue(symbol, sections[symbols.sectionIndex(index)]);
  }
  return details;
}

} // namespace

llvm::Expected<ImageDetails> readDetails(model::ImageKind kind, llvm::StringRef contents) {
  if (kind == model::ImageKind::Ptx)
    return readPtxDetails(contents);
  return readElfDetails(ByteView(contents), kind == model::ImageKind::Cubin
                                                ? llvm::ELF::SHT_SYMTAB
                                                : llvm::ELF::SHT_DYNSYM);
}

} // namespace kernlink::bind
