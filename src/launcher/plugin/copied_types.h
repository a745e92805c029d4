#pragma once

#include <clang/AST/Type.h>

#include <vector>

namespace clang {
class CodeGenerator;
}

namespace kernlink::plugin {

/// The types that a host module gives to cudaMemcpy and its kin, as they are before any cast.
std::vector<clang::QualType> copiedTypes(clang::CodeGenerator &generator);

} // namespace kernlink::plugin
