#include "formats/json.h"

#include "support/error.h"
#include "support/limits.h"

namespace kernlink {
namespace {

/// LLVM's parser calls itself for each level, with no limit.
bool nestsTooDeep(llvm::StringRef text) {

  int depth = 0;
  bool isInString = false;
  for (size_t at = 0; at < text.size() && depth <= kMaxJsonDepth; ++at) {
    if (isInString && text[at] == '\\')
      ++at;
    else if (text[at] == '"')
      isInString = !isInString;
    else if (!isInString)
      depth += (text[at] == '[' || text[at] == '{') - (text[at] == ']' || text[at] == '}');
  }
  return depth > kMaxJsonDepth;
}

} // namespace

llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef text) {
  if (nestsTooDeep(text))
    return fail("it is too deeply nested");
  return llvm::json::parse(text);
}

const llvm::json::Value &field(const llvm::json::Value &value, llvm::StringRef key) {
  static const llvm::json::Value absent(nullptr);
  const llvm::json::Value *found = value.getAsObject() ? value.getAsObject()->get(key) : nullptr;
  return found ? *found : absent;
}

llvm::StringRef textOf(const llvm::json::Value &value) { return value.getAsString().value_or(""); }

llvm::ArrayRef<llvm::json::Value> itemsOf(const llvm::json::Value &value) {
  const llvm::json::Array *array = value.getAsArray();
  return array ? llvm::ArrayRef(array->data(), array->size()) : llvm::ArrayRef<llvm::json::Value>();
}

} // namespace kernlink
