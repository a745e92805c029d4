// A cubin is an ELF file of NVIDIA machine code. A kernel is a function symbol with the entry
// bit, whatever its binding. From sm_100 on, `.nv.merc.*` sections repeat everything; only the
// ordinary symbol table counts.
#include "device/cubin.h"

#include "device/formats.h"
#include "device/hollow.h"
#include "device/sass.h"

#include <llvm/ADT/DenseSet.h>

namespace kernlink::device {
namespace {

using namespace llvm::ELF;

constexpr uint32_t kAttributeSection = SHT_LOPROC;
constexpr uint8_t kRelocatableVariable = 13; // A symbol type; its memory space is in st_other.

enum CubinSymbolFlag : uint8_t {
  kManagedFlag = 0x04,
  kEntryFlag = 0x10,
  kGlobalFlag = 0x20,
  kConstantFlag = 0x80,
  kSpaceMask = 0xe0,
};

bool hasOldAbi(const elf::Header &header) { return header.e_ident[EI_ABIVERSION] < 8; }

std::optional<model::Memory> variableMemory(const elf::Symbol &symbol, llvm::StringRef section) {
  const bool isObject = symbol.getType() == STT_OBJECT;
  if (!isObject && symbol.getType() != kRelocatableVariable)
    return std::nullopt;
  const int space = isObject ? 0 : symbol.st_other & kSpaceMask;
  if (space == kGlobalFlag || section == ".nv.global" || section == ".nv.global.init")
    return symbol.st_other & kManagedFlag ? model::Memory::Managed : model::Memory::Global;
  if (space == kConstantFlag || section == ".nv.constant3")
    return model::Memory::Constant;
  return std::nullopt;
}

llvm::Expected<CubinTables> findTables(ByteView bytes) {
  CubinTables tables;
  KL_TRY(tables.sections, elf::sections(bytes));
  tables.header = *elf::header(bytes);
  if (tables.header.e_machine != EM_CUDA)
    return fail("it is an ELF file for another machine");
  if (!elf::findSection(tables.sections, SHT_SYMTAB))
    return fail("it has no symbol table");
  KL_TRY(tables.symbols, elf::SymbolTable::find(tables.sections, SHT_SYMTAB));
  for (const elf::Section &section : tables.sections) {
    if (section.type == kAttributeSection && section.name == ".nv.info")
      tables.moduleAttributes = section.bytes;
    else if (section.type == kAttributeSection)
      tables.kernelAttributes[section.info] = section.bytes;
  }
  return tables;
}

/// `.note.nv.cuinfo` (`cuver` before CUDA 13) ends in u16 2, u16 target, u32 toolkit version.
uint32_t toolkitVersion(const CubinTables &tables) {
  if (hasOldAbi(tables.header))
    return tables.header.e_version;
  for (const elf::Section &section : tables.sections)
    if ((section.name == ".note.nv.cuinfo" || section.name == ".note.nv.cuver") &&
        !section.bytes.empty())
      return section.bytes.readOr<uint16_t>(28, 0);
  return 0;
}

class CubinReader {
public:
  CubinReader(const CubinTables &tables, model::NamePool &names, model::Image &image)
      : tables(tables), names(names), image(image), bodies(tables, image.target.sm) {}

  llvm::Error read() {
    image.relocatable = tables.header.e_type == ET_REL;
    image.version = toolkitVersion(tables);
    KL_CHECK(readNeeds());
    for (uint64_t index = 1; index < tables.symbols.size(); ++index) {
      const elf::Symbol symbol = tables.symbols[index];
      const uint32_t section = tables.symbols.sectionIndex(index);
      if (section == 0 || symbol.getType() == STT_SECTION)
        continue;
      if (section >= tables.sections.size())
        return fail("symbol {0} lies in section {1}, which does not exist", index, section);
      KL_CHECK(isKernelSymbol(symbol) ? addKernel(index, section) : addVariable(symbol, section));
    }
    return llvm::Error::success();
  }

private:
  llvm::Error readNeeds() {
    for (const elf::Section &section : tables.sections)
      if (section.name.starts_with(".nv.shared.") && section.info != 0)
        sharedBytes[section.info] = section.size;
    return forEachAttribute(tables.moduleAttributes, [&](const Attribute &attribute) {
      // All ones stands for a stack that recursion leaves unbounded.
      if (attribute.id == AttributeId::StackSize && attribute.word(1) != UINT32_MAX)
        stackBytes[attribute.word(0)] = attribute.word(1);
      if (attribute.id == AttributeId::Registers)
        registers[attribute.word(0)] = attribute.word(1);
    });
  }

  llvm::Error addVariable(const elf::Symbol &symbol, uint32_t section) {
    const std::optional<model::Memory> memory =
        variableMemory(symbol, tables.sections[section].name);
    if (!memory)
      return llvm::Error::success();
    KL_TRY(const llvm::StringRef name, tables.symbols.name(symbol));
    if (!isCompilerMadeName(name))
      image.variables.push_back({names.intern(name), symbol.st_size, *memory});
    return llvm::Error::success();
  }

  llvm::Error addKernel(uint64_t index, uint32_t section) {
    const elf::Symbol symbol = tables.symbols[index];
    KL_TRY(const llvm::StringRef name, tables.symbols.name(symbol));
    model::Kernel kernel{.name = names.intern(name),
                         .codeBytes = static_cast<uint32_t>(symbol.st_size),
                         .body = model::Body::Unknown,
                         .registers = registers.lookup(index),
                         .sharedBytes = sharedBytes.lookup(section),
                         .stackBytes = stackBytes.lookup(index)};
    const auto attributes = tables.kernelAttributes.find(section);
    if (attributes == tables.kernelAttributes.end())
      return fail("kernel {0} has no attributes", name);
    // Each section belongs to one kernel, so damage cannot make us read one many times.
    if (!kernelSections.insert(section).second)
      return fail("kernel {0} shares its code with another", name);
    KL_TRY(const CodeHints hints,
           within(name, readKernelAttributes(attributes->second, names, kernel)));
    if (tables.hasCode)
      bodies.classify(kernel, section, hints, names);
    image.kernels.push_back(kernel);
    return llvm::Error::success();
  }

  const CubinTables &tables;
  model::NamePool &names;
  model::Image &image;
  SassClassifier bodies;
  llvm::DenseMap<uint64_t, uint32_t> sharedBytes; // By code section.
  llvm::DenseMap<uint64_t, uint32_t> stackBytes;  // By symbol.
  llvm::DenseMap<uint64_t, uint32_t> registers;   // By symbol.
  llvm::DenseSet<uint64_t> kernelSections;
};

/// In the new ABI, `a` is an attribute. `f` shows only in the ptxas command line, kept in a note.
model::Suffix newAbiSuffix(const CubinTables &tables, uint32_t sm) {
  model::Suffix suffix = model::Suffix::None;
  for (const elf::Section &section : tables.sections) {
    if (section.name == ".nv.compat")
      llvm::consumeError(forEachAttribute(section.bytes, [&](const Attribute &attribute) {
        if (attribute.id == AttributeId::ArchitectureSpecific && attribute.value == 1)
          suffix = model::Suffix::Architecture;
      }));
    if (section.name != ".note.nv.tkinfo")
      continue;
    if (section.bytes.text().contains(format("sm_{0}a", sm)))
      suffix = model::Suffix::Architecture;
    else if (section.bytes.text().contains(format("sm_{0}f", sm)))
      suffix = model::Suffix::Family;
  }
  return suffix;
}

} // namespace

bool isKernelSymbol(const elf::Symbol &symbol) {
  return symbol.getType() == STT_FUNC && (symbol.st_other & kEntryFlag) &&
         symbol.st_shndx != SHN_UNDEF;
}

llvm::Error readCubinTables(const CubinTables &tables, model::NamePool &names,
                            model::Image &image) {
  return CubinReader(tables, names, image).read();
}

llvm::Error readCubin(ByteView bytes, Depth depth, model::NamePool &names, model::Image &image) {
  KL_TRY(CubinTables tables, because(model::Cause::DamagedCubin, findTables(bytes)));
  tables.hasCode = depth == Depth::Everything;
  return because(model::Cause::DamagedCubin, readCubinTables(tables, names, image));
}

llvm::Expected<model::Target> cubinTarget(ByteView bytes) {
  KL_TRY(const CubinTables tables, because(model::Cause::DamagedCubin, findTables(bytes)));
  const uint32_t flags = tables.header.e_flags;
  if (hasOldAbi(tables.header))
    return model::Target{.sm = flags & 0xff,
                         .suffix =
                             flags & 0x800 ? model::Suffix::Architecture : model::Suffix::None};
  const uint32_t sm = (flags >> 8) & 0xff;
  return model::Target{.sm = sm, .suffix = newAbiSuffix(tables, sm)};
}

} // namespace kernlink::device
