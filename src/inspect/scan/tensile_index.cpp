// A Tensile index is MessagePack, of up to hundreds of megabytes. Two things in it lead to files:
//   {"type": "Placeholder", "value": NAME}  NAME.dat is loaded at first use, with its code, whose
//                                           name starts with NAME (PlaceholderLibrary.hpp)
//   a kernel named …_ISA90a_…               it is in a .co file for gfx90a (seen in rocBLAS 5.5)
#include "inspect/scan/tensile_index.h"

#include "formats/message_pack.h"
#include "inspect/gpus/gpu_table.h"
#include "support/byte_search.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <set>

namespace kernlink::scan {
namespace {

using model::GpuFile;

std::vector<std::string> processorsOf(const model::Target &target) {
  const auto members = gpus::genericMembers(target.processor);
  std::vector<std::string> processors(members.begin(), members.end());
  processors.push_back(target.processor);
  return processors;
}

bool hasNameWithStart(const std::set<llvm::StringRef> &names, llvm::StringRef start) {
  const auto next = names.lower_bound(start);
  return next != names.end() && next->starts_with(start);
}

std::optional<std::string> absentPart(llvm::StringRef index, const model::Target &gpu,
                                      const model::GpuFiles &set) {
  constexpr llvm::StringLiteral kPlaceholder = "\xabPlaceholder\xa5value";
  std::set<llvm::StringRef> data;
  std::set<llvm::StringRef> code;
  for (const GpuFile &file : set.files)
    if (!file.gpu || llvm::is_contained(processorsOf(*file.gpu), gpu.processor))
      (file.role >= GpuFile::Code ? code : data).insert(llvm::sys::path::filename(file.name));
  for (size_t at = 0; (at = findWord(index, kPlaceholder, at)) != llvm::StringRef::npos;) {
    at += kPlaceholder.size();
    llvm::StringRef name;
    if (llvm::errorToBool(MessageCursor(ByteView(index.substr(at))).read(name)))
      continue;
    at += name.size();
    if (!hasNameWithStart(data, (name + ".").str()))
      return (name + ".dat").str();
    if (!hasNameWithStart(code, name))
      return (name + (name.contains("fallback") ? "_" + gpu.processor + ".hsaco" : ".co")).str();
  }
  return std::nullopt;
}

std::vector<GpuFile> absentAssembly(llvm::StringRef index, const model::GpuFiles &set) {
  std::set<std::string> lacking;
  for (const GpuFile &file : set.files)
    if (file.gpu)
      lacking.insert(file.gpu->processor);
  for (const GpuFile &file : set.files) {
    if (!file.name.ends_with(".co"))
      continue;
    if (!file.gpu)
      return {};
    for (const std::string &processor : processorsOf(*file.gpu))
      lacking.erase(processor);
  }
  std::vector<GpuFile> absent;
  for (size_t at = 0;
       !lacking.empty() && (at = findWord(index, "_ISA", at)) != llvm::StringRef::npos;) {
    at += 4;
    const std::string processor = ("gfx" + index.substr(at, 4).take_while(llvm::isHexDigit)).str();
    if (lacking.erase(processor) != 0)
      absent.push_back({format("TensileLibrary_{0}.co", processor), model::Target::parse(processor),
                        GpuFile::Absent});
  }
  return absent;
}

} // namespace

std::vector<GpuFile> absentFilesOf(ByteView index, const std::optional<model::Target> &gpu,
                                   const model::GpuFiles &set) {
  if (const std::optional<std::string> name =
          gpu ? absentPart(index.text(), *gpu, set) : std::nullopt)
    return {{*name, gpu, GpuFile::Absent}};
  return absentAssembly(index.text(), set);
}

} // namespace kernlink::scan
