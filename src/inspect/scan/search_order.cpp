// ld.so searches a program and then its libraries, breadth first. Python opens each extension
// with RTLD_LOCAL, so one is searched in the same way, with only what it needs itself.
#include "inspect/scan/search_order.h"

#include "formats/elf.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Path.h>

namespace kernlink::scan {
namespace {

using namespace llvm::ELF;

/// A program that is not position-independent throughout keeps its own copy of a library's
/// variable, and its own PLT entry as the address of a library's function.
std::vector<std::string> copiedSymbols(llvm::ArrayRef<elf::Section> sections,
                                       const elf::SymbolTable &symbols, uint16_t machine) {
  const uint32_t copy = machine == EM_X86_64 ? uint32_t{R_X86_64_COPY} : uint32_t{R_AARCH64_COPY};
  std::vector<std::string> names;
  const auto add = [&](const elf::Symbol &symbol) {
    names.push_back(llvm::expectedToOptional(symbols.name(symbol)).value_or("").str());
  };
  for (const elf::Section &section : sections)
    if (section.type == SHT_RELA && (section.flags & SHF_ALLOC))
      elf::forEachRelocation(section, [&](const elf::Relocation &relocation) {
        if (relocation.getType() == copy)
          add(symbols[relocation.getSymbol()]);
      });
  for (uint64_t index = 1; index < symbols.size(); ++index)
    if (symbols[index].st_shndx == SHN_UNDEF && symbols[index].st_value != 0)
      add(symbols[index]);
  return names;
}

/// Python finds an extension's entry by the name of its file.
bool isPythonExtension(const elf::SymbolTable &symbols, llvm::StringRef fileName) {
  if (!fileName.ends_with(".so"))
    return false;
  for (uint64_t index = 1; index < symbols.size(); ++index) {
    if (symbols[index].getType() != STT_FUNC || symbols[index].getBinding() != STB_GLOBAL ||
        symbols[index].st_shndx == SHN_UNDEF)
      continue;
    llvm::StringRef name = llvm::expectedToOptional(symbols.name(symbols[index])).value_or("");
    if (name.consume_front("PyInit_") && name == fileName.split('.').first)
      return true;
  }
  return false;
}

std::vector<uint32_t> loadedWith(uint32_t root, const std::vector<std::vector<uint32_t>> &needs) {

  llvm::SetVector<uint32_t, std::vector<uint32_t>> order;
  order.insert(root);
  for (size_t next = 0; next < order.size(); ++next)
    order.insert_range(needs[order[next]]);
  return order.takeVector();
}

void noteCopies(llvm::ArrayRef<std::string> copied, const std::string &program,
                model::Binary &binary) {
  const llvm::StringSet<> names(llvm::from_range, copied);
  for (const model::Module &module : binary.modules)
    for (const auto &entry :
         llvm::concat<const model::Registration>(module.kernels, module.variables))
      if (!entry.exported.symbol.empty() && names.contains(entry.exported.symbol.view()))
        binary.linkage.copiedBy.try_emplace(entry.exported.symbol, program);
}

} // namespace

void SearchOrder::add(const model::FilePath &path, ByteView bytes) {
  const std::optional<elf::Header> header = elf::header(bytes);
  if (!header || (header->e_type != ET_DYN && header->e_type != ET_EXEC))
    return;
  const auto sections = llvm::expectedToOptional(elf::sections(bytes));
  if (!sections)
    return;
  const elf::SymbolTable symbols =
      llvm::expectedToOptional(elf::SymbolTable::find(*sections, SHT_DYNSYM))
          .value_or(elf::SymbolTable());
  const llvm::StringRef fileName = llvm::sys::path::filename(path.relativePath);
  Node node{.path = path.path, .machine = header->e_machine, .isProgram = elf::isProgram(bytes)};
  for (const llvm::StringRef name : elf::dynamicStrings(*sections, DT_NEEDED))
    node.needed.push_back(llvm::sys::path::filename(name).str());
  if (node.isProgram)
    node.copied = copiedSymbols(*sections, symbols, node.machine);
  else
    node.isExtension = isPythonExtension(symbols, fileName);
  byName.emplace(fileName, nodes.size());
  for (const llvm::StringRef name : elf::dynamicStrings(*sections, DT_SONAME))
    byName.emplace(name, nodes.size());
  nodes.push_back(std::move(node));
}

/// Of several inputs with that name, we take the one whose path is most like its user's.
std::optional<uint32_t> SearchOrder::find(const std::string &name, const Node &user) const {

  std::optional<uint32_t> nearest;
  ptrdiff_t best = -1;

  for (auto [entry, end] = byName.equal_range(name); entry != end; ++entry) {
    const Node &node = nodes[entry->second];
    const ptrdiff_t common = std::ranges::mismatch(node.path, user.path).in1 - node.path.begin();
    if (!node.isProgram && node.machine == user.machine && common > best) {
      best = common;
      nearest = entry->second;
    }
  }
  return nearest;
}

void SearchOrder::applyTo(std::vector<model::File> &files) const {
  llvm::StringMap<model::Binary *> binaries;
  for (model::File &file : files)
    if (file.binaries.size() == 1 && file.binaries[0].isLinked)
      binaries[file.path] = file.binaries.data();
  std::vector<std::vector<uint32_t>> needs(nodes.size());
  std::vector<bool> isNeeded(nodes.size());
  for (const auto [node, found] : llvm::zip(nodes, needs)) {
    for (const std::string &name : node.needed) {
      if (const std::optional<uint32_t> library = find(name, node)) {
        found.push_back(*library);
        isNeeded[*library] = true;
      }
    }
  }

  llvm::DenseSet<const model::Binary *> global;
  for (const auto [root, node] : llvm::enumerate(nodes)) {
    if (isNeeded[root] && !node.isExtension)
      continue;
    for (const auto [place, loaded] : llvm::enumerate(loadedWith(root, needs))) {
      model::Binary *binary = binaries.lookup(nodes[loaded].path);
      if (!binary)
        continue;
      if (!node.isExtension && !nodes[loaded].isExtension)
        global.insert(binary);
      binary->linkage.isLocal = !global.contains(binary);
      binary->linkage.searchPlaces[root] = place;
      if (place != 0 && !node.copied.empty())
        noteCopies(node.copied, node.path, *binary);
    }
  }
}

} // namespace kernlink::scan
