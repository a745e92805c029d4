#pragma once

#include "inspect/commands/commands.h"
#include "inspect/rules/rules.h"
#include "inspect/scan/scan.h"

namespace kernlink::commands {

llvm::Expected<rules::Question> questionOf(const CommonOptions &common,
                                           const MachineOptions &options);
/// `question` must outlive the result.
scan::Options scanOptionsOf(const CommonOptions &options, const rules::Question &question,
                            const model::ProgressListener &onProgress);

} // namespace kernlink::commands
