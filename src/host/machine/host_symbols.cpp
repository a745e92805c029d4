#include "host/machine/host_symbols.h"

#include "support/demangle.h"
#include "support/limits.h"

#include <llvm/Support/Path.h>

namespace kernlink::host {
namespace {

using namespace llvm::ELF;

llvm::StringRef nameOf(const elf::SymbolTable &symbols, uint64_t index) {
  return llvm::expectedToOptional(symbols.name(symbols[index])).value_or("");
}

/// nvcc compiles `a.cu` under the name `tmpxft_0000…-6_a.compute_90.cudafe1.cpp`.
std::string sourceName(llvm::StringRef path) {
  llvm::StringRef name = llvm::sys::path::filename(path);
  if (!name.consume_back(".cudafe1.cpp"))
    return name.str();
  if (name.starts_with("tmpxft_"))
    name = name.split('-').second.split('_').second;
  return name.split(".compute_").first.str() + ".cu";
}

/// Unoptimized, the launch is in `__wrapper__device_stub_k<T>(T&)`, which follows `k<T>(T)`.
std::string kernelBehind(llvm::StringRef wrapper, const elf::SymbolTable &symbols) {
  constexpr llvm::StringLiteral kPrefix = "__wrapper__device_stub_";
  const size_t at = wrapper.find(kPrefix);
  if (at == llvm::StringRef::npos)
    return "";
  const auto withoutParameters = [](llvm::StringRef name) {
    const std::string text = demangled(name);
    return text.substr(0, text.rfind(">("));
  };
  std::string wanted = withoutParameters(wrapper);
  wanted.erase(std::min(wanted.find(kPrefix), wanted.size()), kPrefix.size());
  const std::string identifier = llvm::StringRef(templateName(wrapper)).split(kPrefix).second.str();
  for (uint64_t index = 1; index < symbols.size(); ++index) {
    const llvm::StringRef name = nameOf(symbols, index);
    if (name.contains(identifier) && withoutParameters(name) == wanted)
      return name.str();
  }
  return "";
}

} // namespace

elf::SymbolTable fullestSymbols(const Program &program) {
  std::optional<elf::SymbolTable> table =
      llvm::expectedToOptional(elf::SymbolTable::find(program.sections(), SHT_SYMTAB));
  return table && table->size() != 0 ? *table : program.symbols();
}

void findFunctionNames(const Program &program, std::map<uint64_t, std::string> &functions) {
  const elf::SymbolTable symbols = fullestSymbols(program);
  for (uint64_t index = 1; !functions.empty() && index < symbols.size(); ++index)
    if (const auto function = functions.find(program.addressOf(symbols, index));
        function != functions.end() &&
        llvm::is_contained({STT_FUNC, STT_OBJECT}, symbols[index].getType()))
      function->second = nameOf(symbols, index).str();
}

void findSourceFiles(const Program &program, std::map<uint64_t, std::string> &functions) {
  const elf::SymbolTable symbols = fullestSymbols(program);
  const elf::Section *table = elf::findSection(program.sections(), SHT_SYMTAB);
  uint64_t file = 0;
  for (uint64_t index = 1;
       table && index < symbols.size() && symbols[index].getBinding() == STB_LOCAL; ++index) {
    if (symbols[index].getType() == STT_FILE)
      file = index;
    if (symbols[index].getType() != STT_FUNC)
      continue;
    const auto function = functions.find(program.addressOf(symbols, index));
    if (function == functions.end())
      continue;
    function->second = sourceName(nameOf(symbols, file));
  }
}

std::vector<model::NullLaunch> describeNullLaunches(const Program &program, model::NamePool &names,
                                                    llvm::ArrayRef<uint64_t> sites) {
  const elf::SymbolTable symbols = fullestSymbols(program);
  std::vector<model::NullLaunch> launches;
  for (const uint64_t site : sites) {
    model::NullLaunch &launch = launches.emplace_back();
    launch.place.location = program.location(site - 1);
    for (uint64_t index = 1; launches.size() <= kMaxNamedNullLaunches && index < symbols.size();
         ++index)
      if (symbols[index].getType() == STT_FUNC &&
          site - 1 - program.addressOf(symbols, index) < symbols[index].st_size)
        launch.place.function = nameOf(symbols, index).str();
    launch.kernel = names.intern(kernelBehind(launch.place.function, symbols));
  }
  return launches;
}

} // namespace kernlink::host
