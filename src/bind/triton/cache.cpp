#include "bind/triton/cache.h"

#include "bind/cpp_text.h"
#include "formats/json.h"
#include "support/error.h"
#include "support/input_file.h"
#include "support/limits.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace kernlink::bind::triton {
namespace {

namespace fs = llvm::sys::fs;
namespace json = llvm::json;
using llvm::StringRef;

/// Reads fields, and remembers the first that is wrong.
class Metadata {
public:
  explicit Metadata(const json::Object &object) : object(object) {}

  uint32_t number(const json::Value *value, StringRef key, int64_t least) {
    const std::optional<int64_t> found = value ? value->getAsInteger() : std::nullopt;
    if (found && *found >= least && *found <= INT32_MAX)
      return *found;
    wrong = wrong.empty() ? key : wrong;
    return 1;
  }
  uint32_t required(StringRef key, int64_t least) { return number(object.get(key), key, least); }
  /// For a field that some releases or back ends do not write.
  uint32_t optional(StringRef key, int64_t least) {
    return object.get(key) ? required(key, least) : least;
  }
  bool flag(StringRef key) const { return object.getBoolean(key).value_or(false); }

  StringRef wrong;

private:
  const json::Object &object;
};

llvm::Expected<Compiled> parseMetadata(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  KL_TRY(const json::Value root, within("it is not JSON", parseJson(text)));
  const json::Object *object = root.getAsObject();
  const json::Object *target = object ? object->getObject("target") : nullptr;
  if (!target || !object->getString("name"))
    return fail("it has no 'name' or no 'target', so it is not Triton's metadata");

  Metadata fields(*object);
  Compiled compiled{object->getString("name")->str(), object->getString("hash").value_or("").str(),
                    target->getString("arch").value_or("").str()};
  if (compiled.target.empty())
    compiled.target = format("sm_{0}", fields.number(target->get("arch"), "arch", 1));
  compiled.warps = fields.required("num_warps", 1);
  compiled.stages = fields.optional("num_stages", 0);
  Settings &settings = compiled.settings;
  // AMD's back end overrules the target's.
  const json::Value *warpSize = (object->get("warp_size") ? object : target)->get("warp_size");
  settings.threads = model::volumeOf({compiled.warps, fields.number(warpSize, "warp_size", 1), 1});
  settings.cluster[0] = fields.optional("num_ctas", 1);
  if (const json::Array *shape = object->getArray("cluster_dims"); shape && settings.cluster[0] > 1)
    for (const auto [length, value] : llvm::zip(settings.cluster, *shape))
      length = fields.number(&value, "cluster_dims", 1);
  settings.sharedBytes = fields.required("shared", 0);
  settings.isCooperative = fields.flag("launch_cooperative_grid");
  settings.isDependent = fields.flag("launch_pdl");
  compiled.scratch = {
      {{fields.optional("global_scratch_size", 0), fields.optional("global_scratch_align", 1)},
       {fields.optional("profile_scratch_size", 0), fields.optional("profile_scratch_align", 1)}}};
  if (!fields.wrong.empty())
    return fail("'{0}' is missing or out of range", fields.wrong);
  return compiled;
}

llvm::Expected<Compiled> readCompiled(const std::string &imagePath) {
  const std::string stem = StringRef(imagePath).rsplit('.').first.str();
  const auto firstOf = [&](const char *wanted, const char *other) {
    return stem + (fs::is_regular_file(stem + wanted) ? wanted : other);
  };
  const std::string irPath = firstOf(".ttgir", ".ttir");
  if (!fs::is_regular_file(irPath))
    return fail("{0}.ttgir is missing, so the arguments are not known; compile without "
                "TRITON_STORE_BINARY_ONLY, or bind the image by itself",
                stem);
  KL_TRY(const std::string metadata, readFile(stem + ".json"));
  KL_TRY(const std::string ir, readFile(irPath));
  KL_TRY(Compiled compiled, within(stem, parseCompiled(metadata, ir)));
  compiled.imagePath = imagePath;
  KL_TRY(compiled.image, readFile(imagePath));
  // Without that IR, nothing shows that two targets have the same kernel.
  const std::string sourcePath = firstOf(".source", ".ttir");
  compiled.sourceDigest = llvm::xxh3_64bits(
      fs::is_regular_file(sourcePath) ? readFileOrNothing(sourcePath) : compiled.image);
  return compiled;
}

/// The name, which may be empty, and the folder.
std::pair<StringRef, StringRef> splitInput(StringRef input) {
  const auto [name, folder] = input.split('=');
  return fs::exists(input) || !isIdentifier(name) ? std::pair(StringRef(), input)
                                                  : std::pair(name, folder);
}

} // namespace

llvm::Expected<Compiled> parseCompiled(StringRef metadata, StringRef ir) {
  KL_TRY(Compiled compiled, within("its metadata", parseMetadata(metadata)));
  KL_TRY(compiled.arguments, within("its IR", parseSignature(ir)));
  return compiled;
}

bool namesFolder(StringRef input) { return fs::is_directory(splitInput(input).second); }

llvm::Expected<std::vector<Compiled>> readCache(StringRef input) {
  const auto [label, folder] = splitInput(input);
  std::vector<Compiled> found;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error, /*follow_symlinks=*/false), end;
       !error && entry != end; entry.increment(error)) {
    const auto [stem, extension] = StringRef(entry->path()).rsplit('.');
    if (!llvm::is_contained({"cubin", "hsaco"}, extension) || !fs::is_regular_file(entry->path()))
      continue;
    const bool hasMetadata = fs::is_regular_file(stem + ".json");
    // Triton writes the metadata last, and does not use a compile that was cut off either.
    if (!hasMetadata && fs::exists(stem + ".ttgir"))
      continue;
    if (!hasMetadata)
      return fail("{0} has no metadata of Triton's beside it; to bind images, name their files",
                  entry->path());
    KL_TRY(Compiled compiled, readCompiled(entry->path()));
    compiled.label = label.empty() ? compiled.name : label.str();
    found.push_back(std::move(compiled));
  }
  if (error)
    return fail("{0}: {1}", folder, error.message());
  if (found.empty())
    return fail("{0}: it is a folder, and holds no kernel that Triton compiled", folder);
  return found;
}

} // namespace kernlink::bind::triton
