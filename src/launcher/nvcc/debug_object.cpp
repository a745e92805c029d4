#include "launcher/nvcc/debug_object.h"

#include "formats/elf.h"
#include "support/error.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFDataExtractor.h>

namespace kernlink::nvcc {
namespace {

namespace dw = llvm::dwarf;

std::optional<Address> addressOf(llvm::DWARFDie die) {
  if (die.getTag() == dw::DW_TAG_subprogram) {
    const auto start = dw::toSectionedAddress(die.find(dw::DW_AT_low_pc));
    return start ? std::optional(Address(start->SectionIndex, start->Address)) : std::nullopt;
  }
  if (die.getTag() != dw::DW_TAG_variable)
    return std::nullopt;
  const auto location = dw::toBlock(die.find(dw::DW_AT_location));
  if (!location || location->size() != 1 + sizeof(uint64_t) || location->front() != dw::DW_OP_addr)
    return std::nullopt;
  const llvm::DWARFDataExtractor data = die.getDwarfUnit()->getDebugInfoExtractor();
  uint64_t offset = location->data() + 1 - data.getData().bytes_begin();
  Address address;
  address.second = data.getRelocatedAddress(&offset, &address.first);
  return address;
}

} // namespace

llvm::Expected<DebugObject> DebugObject::open(const std::string &path) {
  DebugObject object;
  KL_TRY(std::unique_ptr<llvm::MemoryBuffer> bytes,
         llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)));
  KL_TRY(auto file, llvm::object::ObjectFile::createELFObjectFile(*bytes));
  object.file = {std::move(file), std::move(bytes)};
  KL_CHECK(object.readTables());
  object.dwarf = llvm::DWARFContext::create(*object.file.getBinary(),
                                            llvm::DWARFContext::ProcessDebugRelocations::Process,
                                            nullptr, "", llvm::consumeError, llvm::consumeError);
  object.findDefinitions();
  return object;
}

llvm::Error DebugObject::readTables() {
  const ByteView bytes(file.getBinary()->getData());
  KL_TRY(const std::vector<elf::Section> sections, elf::sections(bytes));
  KL_TRY(const elf::SymbolTable table, elf::SymbolTable::find(sections, llvm::ELF::SHT_SYMTAB));
  std::vector<llvm::StringRef> names;
  for (uint64_t i = 0; i < table.size(); ++i) {
    const elf::Symbol symbol = table[i];
    KL_TRY(names.emplace_back(), table.name(symbol));
    const uint32_t section = table.sectionIndex(i);
    if (section != 0 && section < sections.size() &&
        (symbol.getType() == llvm::ELF::STT_FUNC || symbol.getType() == llvm::ELF::STT_OBJECT))
      symbols[{section, symbol.st_value}] = {names.back(), symbol.getBinding(),
                                             sections[section].name};
  }
  for (const elf::Section &section : sections) {
    if (section.type != llvm::ELF::SHT_RELA || section.info >= sections.size() ||
        !(sections[section.info].flags & llvm::ELF::SHF_ALLOC) ||
        llvm::is_contained({".eh_frame", ".sframe"}, sections[section.info].name))
      continue;
    elf::forEachRelocation(section, [&](const elf::Relocation &relocation) {
      const uint32_t i = relocation.getSymbol();
      if (i >= names.size())
        return;
      references.push_back({{section.info, relocation.r_offset},
                            {table.sectionIndex(i), table[i].st_value + relocation.r_addend},
                            names[i],
                            relocation.getType() == llvm::ELF::R_X86_64_PLT32 ||
                                relocation.getType() == llvm::ELF::R_AARCH64_CALL26});
      if (table[i].st_shndx == llvm::ELF::SHN_UNDEF)
        undefined.try_emplace(names[i]);
    });
  }
  return llvm::Error::success();
}

void DebugObject::findDefinitions() {
  for (const auto &unit : dwarf->compile_units()) {
    for (const llvm::DWARFDebugInfoEntry &entry : unit->dies()) {
      const llvm::DWARFDie die(unit.get(), &entry);
      if (die.getTag() == dw::DW_TAG_variable && die.find(dw::DW_AT_const_value))
        constants.push_back(die);
      if ((die.getTag() == dw::DW_TAG_variable || die.getTag() == dw::DW_TAG_subprogram) &&
          die.find(dw::DW_AT_declaration))
        if (const auto symbol = undefined.find(die.getName(llvm::DINameKind::LinkageName));
            symbol != undefined.end())
          symbol->second = die;
      if (const std::optional<Address> address = addressOf(die))
        if (const auto symbol = symbols.find(*address); symbol != symbols.end())
          symbol->second.definition = die;
    }
  }
}

llvm::DILineInfo DebugObject::lineAt(Address address) const {
  llvm::DILineInfo info;
  for (const auto &unit : dwarf->compile_units())
    if (const llvm::DWARFDebugLine::LineTable *table = dwarf->getLineTableForUnit(unit.get()))
      table->getFileLineInfoForAddress(
          {address.second, address.first}, /*Approximate=*/false, unit->getCompilationDir(),
          llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, info);
  return info;
}

} // namespace kernlink::nvcc
