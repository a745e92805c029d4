#include "formats/message_pack.h"

#include "support/limits.h"

namespace kernlink {

namespace msgpack = llvm::msgpack;

llvm::Error MessageCursor::map(llvm::function_ref<llvm::Error(llvm::StringRef)> visit) {
  KL_TRY(const msgpack::Object head, next(msgpack::Type::Map));
  for (uint64_t index = 0; index < head.Length; ++index) {
    KL_TRY(const msgpack::Object key, next(msgpack::Type::String));
    KL_CHECK(visit(key.Raw));
  }
  return llvm::Error::success();
}

llvm::Error MessageCursor::array(llvm::function_ref<llvm::Error()> visit) {
  KL_TRY(const msgpack::Object head, next(msgpack::Type::Array));
  for (uint64_t index = 0; index < head.Length; ++index)
    KL_CHECK(visit());
  return llvm::Error::success();
}

llvm::Error MessageCursor::read(llvm::StringRef &text) {
  KL_TRY(const msgpack::Object object, next(msgpack::Type::String));
  text = object.Raw;
  return text.size() > kMaxNameBytes ? fail("a name is past the limit of {0} bytes", kMaxNameBytes)
                                     : llvm::Error::success();
}

llvm::Error MessageCursor::read(uint64_t &number) {
  KL_TRY(const msgpack::Object object, next());
  if (object.Kind != msgpack::Type::UInt && object.Kind != msgpack::Type::Int)
    return fail("expected a number");
  number = object.UInt;
  return llvm::Error::success();
}

llvm::Error MessageCursor::read(uint32_t &number) {
  uint64_t wide = 0;
  KL_CHECK(read(wide));
  number = std::min<uint64_t>(wide, INT32_MAX);
  return llvm::Error::success();
}

llvm::Error MessageCursor::skip() {
  for (uint64_t pending = 1; pending > 0; --pending) {
    KL_TRY(const msgpack::Object object, next());
    if (object.Kind == msgpack::Type::Array)
      pending += object.Length;
    else if (object.Kind == msgpack::Type::Map)
      pending += 2 * object.Length;
  }
  return llvm::Error::success();
}

llvm::Expected<msgpack::Object> MessageCursor::next(std::optional<msgpack::Type> expected) {
  msgpack::Object object;
  KL_TRY(const bool present, reader.read(object));
  if (!present)
    return fail("it ends early");
  if (expected && object.Kind != *expected)
    return fail("a value has the wrong type");
  return object;
}

} // namespace kernlink
