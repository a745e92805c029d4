#include "model/name.h"

namespace kernlink::model {

Name NamePool::intern(std::string_view text) {
  if (text.empty())
    return {};
  // A table goes by the low bits of the hash.
  const uint32_t hash = llvm::StringMapImpl::hash(text);
  Shard &shard = shards[(hash >> 24) % shards.size()];
  const std::scoped_lock lock(shard.mutex);
  return Name(&*shard.entries.try_emplace_with_hash(text, hash).first);
}

} // namespace kernlink::model
