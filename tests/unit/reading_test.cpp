#include "formats/signatures.h"
#include "inspect/input/input.h"
#include "inspect/scan/image_sets.h"
#include "inspect/scan/scan.h"
#include "packing/bundle.h"
#include "support/byte_writing.h"
#include "support/mapped_file.h"

#include <gtest/gtest.h>
#include <zlib.h>

#include <filesystem>
#include <fstream>

namespace kernlink {
namespace {

/// Cuts the file short at the moment that it is read.
class Truncator : public input::Visitor {
public:
  bool wants(ByteView /*start*/) const override { return true; }
  void runAll(const input::Path & /*path*/, uint64_t /*bytes*/,
              llvm::ArrayRef<std::function<void()>> /*tasks*/) override {}
  void visit(const input::Path &path, llvm::ArrayRef<input::Member> members) override {
    std::filesystem::resize_file(path.shown, 10);
    bytesLeft = members[0].bytes.text().count('x');
  }
  void reject(const input::Path & /*path*/, std::string text) override { cause = std::move(text); }

  size_t bytesLeft = 0;
  std::string cause;
};

TEST(Reading, AFileThatShrinksIsRejected) {
  const std::string path = testing::TempDir() + "kernlink-shrinks";
  std::ofstream(path) << std::string(300000, 'x');
  MappedFile::surviveShrinking();
  Truncator visitor;
  input::walk(path, {}, visitor);
  std::filesystem::remove(path);
  EXPECT_EQ(visitor.bytesLeft, 10U);
  EXPECT_EQ(visitor.cause, "the file shrank while it was being read");
}

std::string spirVBundle() {
  const std::string id = "hip-spirv64-amd-amdhsa--amdgcnspirv";
  return kBundleMagic.str() + bytesOf<uint64_t>(1) + bytesOf<uint64_t>(56 + id.size()) +
         bytesOf<uint64_t>(4) + bytesOf<uint64_t>(id.size()) + id + "code";
}

TEST(Reading, AnImageSetIsFoundAtAnyOffsetAmongData) {
  const std::string bundle = spirVBundle();
  for (const uint64_t start : {0, 16300}) // The search goes by pieces of 16 KiB.
    for (uint64_t offset = start; offset < start + 130; ++offset) {
      const std::string data = std::string(offset, '_') + bundle;
      std::vector<uint64_t> found;
      scan::findImageSets({.name = ".rodata", .bytes = ByteView(data)},
                          [&](uint64_t at, llvm::Expected<packing::ImageSet> set) {
                            EXPECT_TRUE(llvm::expectedToOptional(std::move(set)));
                            found.push_back(at);
                          });
      EXPECT_EQ(found, std::vector{offset});
    }
}

TEST(Reading, ADynamicTableEndsAtItsNullEntry) {
  using namespace llvm::ELF;
  const auto entry = [](int64_t tag) { return bytesOf(tag) + bytesOf<uint64_t>(0); };
  const auto bindsItself = [](const std::string &table) {
    return elf::bindsItself(
        elf::Section{.name = ".dynamic", .type = SHT_DYNAMIC, .bytes = ByteView(table)});
  };
  EXPECT_TRUE(bindsItself(entry(DT_SYMBOLIC) + entry(DT_NULL)));
  EXPECT_FALSE(bindsItself(entry(DT_NULL) + entry(DT_SYMBOLIC)));
}

// Clang 22 can write neither version 1 nor zlib.
TEST(Reading, TheOldestCompressedBundle) {
  const std::string bundle = spirVBundle();
  std::string packed(compressBound(bundle.size()), '\0');
  uLongf size = packed.size();
  ASSERT_EQ(compress(reinterpret_cast<Bytef *>(packed.data()), &size,
                     reinterpret_cast<const Bytef *>(bundle.data()), bundle.size()),
            Z_OK);
  const std::string file = "CCOB" + bytesOf<uint16_t>(1) + bytesOf<uint16_t>(0) +
                           bytesOf<uint32_t>(bundle.size()) + bytesOf<uint64_t>(0) +
                           packed.substr(0, size);

  model::NamePool names;
  const model::File read = scan::scanBytes(ByteView(file), {}, names);
  ASSERT_EQ(read.error, "");
  const model::Image &image = read.binaries.at(0).modules.at(0).images.at(0);
  EXPECT_EQ(image.kind, model::ImageKind::SpirV);
  EXPECT_EQ(image.compression, model::Compression::Zlib);
  ASSERT_TRUE(image.unread);
  EXPECT_EQ(image.unread->cause, model::Cause::SpirV);
}

} // namespace
} // namespace kernlink
