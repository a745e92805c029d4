#pragma once

#include "launcher/manifest/manifest.h"
#include "launcher/plugin/device_variables.h"

namespace clang {
class CodeGenerator;
class CompilerInstance;
} // namespace clang

namespace kernlink::plugin {

/// What the finished, unoptimized module registers (host) or defines (device). A device side also
/// lists those of `variables` that it left out because it saw no use of them.
manifest::Manifest describeModule(clang::CompilerInstance &compiler,
                                  clang::CodeGenerator &generator,
                                  const DeviceVariables &variables);

} // namespace kernlink::plugin
