#include "host/machine/cpu.h"
#include "support/byte_search.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace kernlink::host {
namespace {

// NOLINTBEGIN(bugprone-random-generator-seed): a failure must repeat.
TEST(Stores, AgreeWithAByteMap) {
  std::mt19937_64 random(1);
  Stores stores;
  std::map<uint64_t, std::optional<uint8_t>> bytes;
  for (int step = 0; step < 20000; ++step) {
    const uint64_t address = random() % 200;
    const unsigned size = 1U << (random() % 4);
    const Value value = random() % 8 == 0 ? Value() : random();
    if (step % 2 == 0) {
      stores.write(address, size, value);
      for (unsigned at = 0; at < size; ++at)
        bytes[address + at] = value ? std::optional<uint8_t>(*value >> (8 * at)) : std::nullopt;
      continue;
    }
    Value expected = 0;
    for (unsigned at = 0; at < size && expected; ++at) {
      const auto stored = bytes.find(address + at);
      const Value byte = stored != bytes.end() ? Value(stored->second)
                                               : compute(Operation::ShiftRight, value, 8 * at, 8);
      expected = byte ? Value(*expected | (*byte & 0xff) << (8 * at)) : std::nullopt;
    }
    ASSERT_EQ(stores.read(address, size, value), expected) << "step " << step;
  }
}

TEST(Flags, CompareAsTheHostDoes) {
  std::mt19937 random(2);
  for (int step = 0; step < 20000; ++step) {
    const uint32_t a = random() & 0xc0000003;
    const uint32_t b = random() & 0xc0000003;
    const std::optional<Flags> flags = flagsOf(Operation::Subtract, a, b, 4);
    ASSERT_EQ(holds(flags, Condition::Equal, false), a == b);
    ASSERT_EQ(holds(flags, Condition::Below, false), a < b);
    ASSERT_EQ(holds(flags, Condition::BelowOrEqual, true), a > b);
    ASSERT_EQ(holds(flags, Condition::Less, false),
              static_cast<int32_t>(a) < static_cast<int32_t>(b));
    ASSERT_EQ(holds(flags, Condition::LessOrEqual, false),
              static_cast<int32_t>(a) <= static_cast<int32_t>(b));
  }
}

TEST(BytePairs, AreAllFound) {
  std::mt19937 random(3);
  for (size_t size = 0; size < 400; ++size) {
    std::string bytes(size, '\0');
    std::ranges::generate(bytes, [&] { return static_cast<char>(0xf8 + random() % 8); });
    std::vector<uint64_t> expected;
    for (size_t at = bytes.find("\xf9\xfe"); at != std::string::npos;
         at = bytes.find("\xf9\xfe", at + 1))
      expected.push_back(at);
    std::vector<uint64_t> found;
    forEachBytePair(ByteView(bytes), 0xf9, 0xfe, [&](uint64_t at) { found.push_back(at); });
    ASSERT_EQ(found, expected) << "size " << size;
  }
}
// NOLINTEND(bugprone-random-generator-seed)

} // namespace
} // namespace kernlink::host
