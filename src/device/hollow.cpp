#include "device/hollow.h"

#include <llvm/ADT/STLExtras.h>

namespace kernlink::device {
namespace {

/// nvcc writes `$str$1`; Clang writes `_$_str_$_1`, or `.str` where dots are allowed.
bool isStringLiteral(llvm::StringRef name) {
  return name.starts_with("$str") || name.starts_with("_$_str") || name.starts_with(".str") ||
         (name.starts_with("__nv_static_") && name.contains("$str"));
}

bool isFunctionNameLiteral(llvm::StringRef name) {
  return name.starts_with("__unnamed_") || name.starts_with("__PRETTY_FUNCTION__") ||
         name.starts_with("__func__") || name.starts_with("__FUNCTION__");
}

/// An assertion passes its file name too, and that is not what it has to say.
bool looksLikeFileName(llvm::StringRef text) {
  return !text.contains(' ') &&
         llvm::is_contained({"cu", "cuh", "h", "hpp", "cpp", "cc", "inl"}, text.rsplit('.').second);
}

} // namespace

bool isCompilerMadeName(llvm::StringRef name) {
  return name.empty() || name.starts_with(".nv.") || name.starts_with("$") ||
         isStringLiteral(name) || isFunctionNameLiteral(name);
}

bool Effects::call(llvm::StringRef callee) {
  prints |= callee == "vprintf";
  asserts |= callee == "__assertfail";
  return callee == "vprintf" || callee == "__assertfail";
}

bool Effects::use(llvm::StringRef variable, llvm::StringRef text) {
  constexpr size_t kMaxMessageBytes = 300;
  if (!isStringLiteral(variable))
    return isFunctionNameLiteral(variable);
  text = text.take_front(kMaxMessageBytes).take_until([](char c) { return c == '\0'; }).trim();
  if (text.size() > message.size() && !looksLikeFileName(text))
    message = text.str();
  return true;
}

model::Body Effects::bodyOf(const model::Kernel &kernel) const {
  using enum model::Body;
  const bool aborts = traps || asserts;
  if (!aborts && !prints && loops) // It waits.
    return Real;
  if (isPartial)
    return Unknown;
  if (!aborts && !prints)
    return branches && (copiesInput || usedBytes != 0 || dependsOnData) ? Unknown : Empty;
  uint64_t givenBytes = 0;
  for (const model::Parameter &parameter : kernel.parameters)
    givenBytes += parameter.size;
  if (returns || !aborts) {
    if (copiesInput && givenBytes != 0)
      return Unknown;
    const bool ignoresData =
        (usedBytes == 0 || usedBytes + 8 <= givenBytes) && !dependsOnData && !printsInput;
    if (!ignoresData && !(aborts && hasDeadWork))
      return Real;
  }
  if (asserts)
    return Asserts;
  return prints ? Prints : Traps;
}

void Effects::applyTo(model::Kernel &kernel, model::NamePool &names) const {
  kernel.body = bodyOf(kernel);
  if (kernel.body <= model::Body::Empty)
    return;
  kernel.aborts = traps || asserts;
  if (asserts || prints)
    kernel.message = names.intern(message);
}

} // namespace kernlink::device
