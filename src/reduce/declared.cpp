#include "reduce/declared.h"

#include "launcher/nvcc/type_table.h"
#include "support/error.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

namespace kernlink::reduce {

llvm::Expected<std::optional<DeclaredClass>> findDeclaredClass(const manifest::Layout &wanted,
                                                               Words command, llvm::StringRef text,
                                                               process::Supervisor &supervisor,
                                                               process::Scratch &scratch) {
  const std::string path = scratch.newPath(".o");
  command.insert(command.end(), {"-g", "-o", path});
  KL_TRY(const process::Outcome outcome, supervisor.run(scratch.command(command)));
  if (outcome.status != 0)
    return std::nullopt;
  KL_TRY(const auto object, llvm::object::ObjectFile::createObjectFile(path));
  const auto dwarf = llvm::DWARFContext::create(
      *object.getBinary(), llvm::DWARFContext::ProcessDebugRelocations::Process, nullptr, "",
      llvm::consumeError, llvm::consumeError);

  nvcc::Places places;
  places.learnFiles(nvcc::PreprocessedText(text));
  nvcc::TypeTable types(places);
  std::vector<uint64_t> namesakes;
  for (const auto &unit : dwarf->compile_units())
    for (const llvm::DWARFDebugInfoEntry &entry : unit->dies())
      if (const llvm::DWARFDie die(unit.get(), &entry);
          llvm::is_contained({llvm::dwarf::DW_TAG_structure_type, llvm::dwarf::DW_TAG_class_type},
                             die.getTag()) &&
          die.getDeclLine() == wanted.place.line &&
          nvcc::plainName(nvcc::nameOf(die)) == wanted.type)
        namesakes.push_back(types.indexOf(die));

  // They are instances of one template. The launcher's layout has no spelling in a system header.
  std::vector<manifest::Layout> layouts = types.take();
  for (const bool needsSpelling : {true, false})
    for (const uint64_t index : namesakes)
      if (layouts[index].bits == wanted.bits &&
          (!needsSpelling || layouts[index].spelling == wanted.spelling))
        return DeclaredClass{std::move(layouts), index};
  return std::nullopt;
}

} // namespace kernlink::reduce
