// Mangled names are long, and each stands in every image of a module, so we keep one copy.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Allocator.h>

#include <array>
#include <compare>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

namespace kernlink::model {

/// A symbol name, valid as long as its pool. Names of one pool compare and hash by address.
class Name {
public:
  Name() = default;

  std::string_view view() const { return entry ? entry->getKey() : llvm::StringRef(); }
  std::string str() const { return std::string(view()); }
  bool empty() const { return view().empty(); }
  const void *identity() const { return entry; }

  bool operator==(const Name &) const = default;
  std::strong_ordering operator<=>(const Name &other) const { return view() <=> other.view(); }

private:
  friend class NamePool;
  using Entry = llvm::StringSet<>::value_type;
  explicit Name(const Entry *entry) : entry(entry) {}

  const Entry *entry = nullptr;
};

/// Safe to use from many threads.
class NamePool {
public:
  Name intern(std::string_view text);

  /// The same for a list of plain values, such as the parameters that many kernels have in common.
  template <class Item> std::span<const Item> internList(std::span<const Item> items) {
    static_assert(std::has_unique_object_representations_v<Item> &&
                  alignof(Item) <= alignof(Name::Entry)); // The bytes follow their entry.
    const Name bytes = intern({reinterpret_cast<const char *>(items.data()), items.size_bytes()});
    return {reinterpret_cast<const Item *>(bytes.view().data()), items.size()};
  }

private:
  struct Shard {
    std::mutex mutex;
    llvm::StringSet<llvm::BumpPtrAllocator> entries;
  };

  std::array<Shard, 32> shards;
};

} // namespace kernlink::model

template <> struct std::hash<kernlink::model::Name> {
  size_t operator()(kernlink::model::Name name) const noexcept {
    return std::hash<const void *>()(name.identity());
  }
};
