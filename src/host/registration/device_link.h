// What nvcc's device link and its inputs leave in a file's symbols and sections.
#pragma once

#include "host/machine/program.h"
#include "model/binary.h"

namespace kernlink::host {

/// The device link defines a function of this name and an ID for each object, which calls it.
inline constexpr llvm::StringLiteral kLinkedRegistrar = "__cudaRegisterLinkedBinary";

std::optional<std::vector<model::Name>> namesUsedByHost(const Program &program,
                                                        model::NamePool &names);

/// Has no ID unless the file is such an object.
model::DeviceLinkPart deviceLinkPart(const Program &program, model::NamePool &names);

} // namespace kernlink::host
