#include "host/registration/driver_record.h"

#include "formats/signatures.h"
#include "host/registration/runtime.h"

namespace kernlink::host {
namespace {

constexpr uint64_t kFieldBytes = 8;
constexpr uint64_t kRecordBytes = 6 * kFieldBytes;

struct RowFormat {
  uint64_t fields;
  uint64_t nameField;
  std::optional<uint64_t> sizeField;
};
constexpr RowFormat kKernelRow{2, 1, std::nullopt};
constexpr RowFormat kVariableRow{3, 0, 1};

class RecordReader {
public:
  RecordReader(const Program &program, model::NamePool &names) : program(program), names(names) {
    for (const Program::Region &region : program.regions())
      bytesLeft += region.bytes.size();
  }

  uint64_t field(uint64_t address, uint64_t index) const {
    return program.read(address + index * kFieldBytes, kFieldBytes).value_or(0);
  }

  bool readRows(uint64_t address, uint64_t count, RowFormat row,
                std::vector<model::Registration> &rows) {
    const uint64_t rowBytes = row.fields * kFieldBytes;
    if (count > bytesLeft / rowBytes)
      return false;
    bytesLeft -= count * rowBytes;
    for (; count > 0; --count, address += rowBytes) {
      const std::optional<llvm::StringRef> name = program.stringAt(field(address, row.nameField));
      if (!name)
        return false;
      rows.push_back({names.intern(*name), row.sizeField ? field(address, *row.sizeField) : 0});
    }
    return true;
  }

private:
  const Program &program;
  model::NamePool &names;
  /// Sound records share no rows, so damage cannot make us read more than the file holds.
  uint64_t bytesLeft = 0;
};

} // namespace

std::map<uint64_t, model::Module> readDriverRecords(const Program &program,
                                                    model::NamePool &names) {
  std::map<uint64_t, model::Module> modules;
  RecordReader reader(program, names);
  for (const Program::Region &region : program.regions()) {
    if (region.section->name != kDriverRecordSection)
      continue;
    for (uint64_t at = 0; region.bytes.holds(at, kRecordBytes); at += kRecordBytes) {
      const auto field = [&](uint64_t index) { return reader.field(region.address + at, index); };
      const std::optional<Wrapper> wrapper = wrapperAt(program, field(1));
      model::Module module{.loading = model::Loading::Registered};
      if (field(0) == kDriverRecordVersion && wrapper &&
          reader.readRows(field(2), field(3), kKernelRow, module.kernels) &&
          reader.readRows(field(4), field(5), kVariableRow, module.variables))
        modules[wrapper->images] = std::move(module);
    }
  }
  return modules;
}

} // namespace kernlink::host
