// Code from `kernlink bind --api driver` registers nothing, so it leaves a record of what it will
// ask of the driver. The section holds one for each module, and every field has 8 bytes:
//   record:    version, ptr wrapper, ptr kernels, kernel count, ptr variables, variable count
//   kernel:    0, ptr name
//   variable:  ptr name, size, kind of memory
#pragma once

#include "model/binary.h"

#include <llvm/ADT/StringRef.h>

#include <map>

namespace kernlink::host {

class Program;

constexpr uint64_t kDriverRecordVersion = 1;

/// By the address of their images. A record that cannot be read is left out, and its wrapper then
/// counts as one that nothing was seen to register.
std::map<uint64_t, model::Module> readDriverRecords(const Program &program, model::NamePool &names);

} // namespace kernlink::host
