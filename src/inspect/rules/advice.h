// Who reads a finding decides what it asks of them.
#pragma once

#include "inspect/rules/rule_table.h"

namespace kernlink::rules {

/// An installed package is other people's. So only what makes one a no stays an error, the fix is
/// another build, and what concerns only its authors becomes quiet.
void adviseDeployer(model::Report &report);

} // namespace kernlink::rules
