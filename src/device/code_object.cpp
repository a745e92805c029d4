// An AMD code object is an ELF file, described in LLVM's "User Guide for AMDGPU Backend".
// A kernel is a function NAME with a descriptor NAME.kd, and an entry in the metadata note:
//   {amdhsa.kernels: [{.name, .symbol, .args: [{.offset, .size, .value_kind}, …], …}, …]}
// Only OpenCL adds a .type_name to each argument.
#include "device/amd_body.h"
#include "device/formats.h"
#include "device/hollow.h"
#include "formats/elf.h"
#include "formats/message_pack.h"
#include "support/limits.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/MathExtras.h>

namespace kernlink::device {
namespace {

using namespace llvm::ELF;

llvm::Error readShape(MessageCursor &cursor, model::Shape &shape) {
  size_t count = 0;
  return cursor.array(
      [&] { return count < shape.size() ? cursor.read(shape[count++]) : cursor.skip(); });
}

/// A pointer is never `by_value`, but a struct that holds only a pointer is a `global_buffer`.
model::ParameterKind argumentKind(llvm::StringRef valueKind, llvm::StringRef typeName) {
  using enum model::ParameterKind;
  if (valueKind == "global_buffer")
    return Pointer;
  if (valueKind == "dynamic_shared_pointer")
    return LocalPointer;
  if (valueKind != "by_value")
    return Unknown;
  return llvm::StringSwitch<model::ParameterKind>(typeName)
      .Cases({"char", "short", "int", "long"}, Signed)
      .Cases({"uchar", "ushort", "uint", "ulong"}, Unsigned)
      .Cases({"float", "double"}, Float)
      .StartsWith("enum ", Signed)
      .Default(NotPointer);
}

llvm::Error readArgument(MessageCursor &cursor, std::vector<model::Parameter> &parameters,
                         bool &callsHost) {
  model::Parameter parameter;
  llvm::StringRef kind;
  llvm::StringRef typeName;
  KL_CHECK(cursor.map([&](llvm::StringRef key) {
    if (key == ".offset")
      return cursor.read(parameter.offset);
    if (key == ".size")
      return cursor.read(parameter.size);
    if (key == ".type_name")
      return cursor.read(typeName);
    return key == ".value_kind" ? cursor.read(kind) : cursor.skip();
  }));
  parameter.kind = argumentKind(kind, typeName);
  callsHost |= kind == "hidden_hostcall_buffer" || kind == "hidden_printf_buffer";
  if (!kind.starts_with("hidden_")) // The runtime supplies those.
    parameters.push_back(parameter);
  return llvm::Error::success();
}

llvm::Expected<model::Kernel> readKernelMetadata(MessageCursor &cursor, model::NamePool &names,
                                                 llvm::StringSet<> &hostCallers) {
  bool callsHost = false;
  model::Kernel kernel;
  std::vector<model::Parameter> parameters;
  llvm::StringRef name;
  KL_CHECK(cursor.map([&](llvm::StringRef key) {
    if (key == ".name")
      return cursor.read(name);
    if (key == ".args")
      return cursor.array([&] { return readArgument(cursor, parameters, callsHost); });
    if (key == ".vgpr_count")
      return cursor.read(kernel.registers);
    if (key == ".reqd_workgroup_size")
      return readShape(cursor, kernel.bounds.block);
    if (key == ".cluster_dims")
      return readShape(cursor, kernel.bounds.cluster);
    if (key == ".max_flat_workgroup_size")
      return cursor.read(kernel.bounds.maxThreads);
    if (key == ".group_segment_fixed_size")
      return cursor.read(kernel.sharedBytes);
    return key == ".private_segment_fixed_size" ? cursor.read(kernel.stackBytes) : cursor.skip();
  }));
  if (name.empty())
    return fail("a kernel has no name");
  kernel.name = names.intern(name);
  kernel.parameters = names.internList<model::Parameter>(parameters);
  if (callsHost)
    hostCallers.insert(name);
  return kernel;
}

/// Calls `visit` at the value of `wanted` in each metadata note. Linked parts have one each.
llvm::Error visitMetadata(llvm::ArrayRef<elf::Section> sections, llvm::StringRef wanted,
                          llvm::function_ref<llvm::Error(MessageCursor &)> visit) {
  for (const elf::Section &section : sections) {
    for (uint64_t at = 0; section.type == SHT_NOTE && at < section.bytes.size();) {
      KL_TRY(const auto note, section.bytes.read<Elf64_Nhdr>(at));
      at += sizeof note + llvm::alignTo(uint64_t{note.n_namesz}, 4);
      KL_TRY(const ByteView contents, section.bytes.slice(at, note.n_descsz));
      at += llvm::alignTo(contents.size(), 4);
      if (note.n_type != NT_AMDGPU_METADATA)
        continue;
      MessageCursor cursor(contents);
      KL_CHECK(within("metadata", cursor.map([&](llvm::StringRef key) {
        return key == wanted ? visit(cursor) : cursor.skip();
      })));
    }
  }
  return llvm::Error::success();
}

llvm::Error readAmdSymbols(llvm::ArrayRef<elf::Section> sections,
                           const llvm::StringSet<> &hostCallers, model::NamePool &names,
                           model::Image &image) {
  // The loader sees only the dynamic symbols.
  KL_TRY(const elf::SymbolTable symbols,
         elf::SymbolTable::find(sections, image.relocatable ? SHT_SYMTAB : SHT_DYNSYM));
  llvm::StringMap<ByteView> contents; // Of functions and descriptors.
  llvm::StringMap<model::Variable> objects;
  std::vector<llvm::StringRef> objectOrder;
  for (uint64_t index = 1; index < symbols.size(); ++index) {
    const elf::Symbol symbol = symbols[index];
    const uint32_t sectionIndex = symbols.sectionIndex(index);
    if (sectionIndex == 0 || sectionIndex >= sections.size())
      continue;
    const elf::Section &section = sections[sectionIndex];
    KL_TRY(const llvm::StringRef name, symbols.name(symbol));
    if (symbol.getType() == STT_FUNC || name.ends_with(".kd"))
      contents[name] =
          ByteView(section.bytes.text().substr(symbol.st_value - section.address, symbol.st_size));
    if (symbol.getType() == STT_OBJECT) {
      const auto memory =
          section.flags & SHF_WRITE ? model::Memory::Global : model::Memory::Constant;
      objects[name] = {.name = {}, .size = symbol.st_size, .memory = memory};
      objectOrder.push_back(name);
    }
  }

  // The runtime finds a kernel through its descriptor.
  std::erase_if(image.kernels, [&](const model::Kernel &kernel) {
    return !objects.contains(kernel.name.str() + ".kd");
  });
  for (model::Kernel &kernel : image.kernels) {
    const AmdCode code{contents.lookup(kernel.name.view()),
                       contents.lookup(kernel.name.str() + ".kd"),
                       hostCallers.contains(kernel.name.view())};
    kernel.codeBytes = code.instructions.size();
    classifyAmdKernel(kernel, code, image.target);
  }

  for (const llvm::StringRef name : objectOrder) {
    if (name.ends_with(".kd") || name.ends_with(".managed") || name.starts_with("__hip_cuid_") ||
        isCompilerMadeName(name))
      continue;
    // A managed variable is a pointer NAME, and its initial value NAME.managed.
    const auto initial = objects.find((name + ".managed").str());
    model::Variable variable = objects[name];
    if (initial != objects.end())
      variable = {.name = {}, .size = initial->second.size, .memory = model::Memory::Managed};
    variable.name = names.intern(name);
    image.variables.push_back(variable);
  }
  return llvm::Error::success();
}

llvm::Error readAmdElf(ByteView bytes, model::NamePool &names, model::Image &image) {
  KL_TRY(const std::vector<elf::Section> sections, elf::sections(bytes));
  const elf::Header header = *elf::header(bytes);
  image.version = header.e_ident[EI_ABIVERSION] + 2;
  image.relocatable = header.e_type == ET_REL;
  if (image.version < 3 || header.e_ident[EI_OSABI] != ELFOSABI_AMDGPU_HSA)
    return fail("only HSA code objects of version 3 and later are read");
  if (sections.empty())
    return fail("it has no section headers");
  llvm::StringSet<> hostCallers;
  KL_CHECK(visitMetadata(sections, "amdhsa.kernels", [&](MessageCursor &cursor) {
    return cursor.array([&]() -> llvm::Error {
      KL_TRY(image.kernels.emplace_back(), readKernelMetadata(cursor, names, hostCallers));
      return llvm::Error::success();
    });
  }));
  return readAmdSymbols(sections, hostCallers, names, image);
}

llvm::Expected<model::Target> metadataTarget(ByteView bytes) {
  KL_TRY(const std::vector<elf::Section> sections, elf::sections(bytes));
  llvm::StringRef id;
  KL_CHECK(visitMetadata(sections, "amdhsa.target",
                         [&](MessageCursor &cursor) { return cursor.read(id); }));
  if (std::optional<model::Target> target = model::Target::parse(id.split("--").second))
    return *target;
  return fail("its metadata names no target, as that of version 4 and later does");
}

} // namespace

llvm::Expected<model::Target> codeObjectTarget(ByteView bytes) {
  return because(model::Cause::DamagedCodeObject, metadataTarget(bytes));
}

llvm::Error readCodeObject(ByteView bytes, model::NamePool &names, model::Image &image) {
  return because(model::Cause::DamagedCodeObject, readAmdElf(bytes, names, image));
}

} // namespace kernlink::device
