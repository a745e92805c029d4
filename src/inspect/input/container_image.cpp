// An OCI layout (OCI image specification, "Image Layout") keeps each blob in blobs/ALGORITHM/HEX.
//   index.json, or an index   {manifests: [descriptor, …]}
//   a manifest                {config: descriptor, layers: [descriptor, …]}, lowest layer first
//   a descriptor              {mediaType, digest: "ALGORITHM:HEX", size, platform, annotations}
//   a config                  {os, architecture, variant, config: {Env: […]}, rootfs: {diff_ids}}
// `docker save` writes manifest.json, as [{Config: path, RepoTags: […], Layers: [path, …]}, …],
// and from version 25 an OCI layout too. In skopeo's folders, manifest.json is an OCI manifest, and
// each blob is called HEX.
#include "inspect/input/container_image.h"

#include "formats/json.h"
#include "support/limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>

namespace kernlink::input {
namespace {

namespace json = llvm::json;

bool isDigest(llvm::StringRef name) {
  return (name.size() == 64 || name.size() == 128) && llvm::all_of(name, llvm::isHexDigit);
}

std::string platformOf(const json::Value &value) {
  std::string platform;
  for (const char *key : {"os", "architecture", "variant"})
    if (const llvm::StringRef part = textOf(field(value, key)); !part.empty())
      platform += (platform.empty() ? "" : "/") + part.str();
  return platform;
}

/// Whether the media type is that of an SBOM, a signature or an attestation.
bool isStatementType(const json::Value &type) {
  return llvm::any_of(std::array{"spdx", "cyclonedx", "syft", "sbom", "sarif", "openvex", "in-toto",
                                 "dsse", "cosign", "sigstore", "notary"},
                      [&](const char *word) { return textOf(type).contains_insensitive(word); });
}

/// Whether a manifest, or the descriptor of one, speaks about an image and is none itself. Other
/// artifacts may hold wheels or libraries, so those are read.
bool isStatement(const json::Value &manifest) {
  const auto hasStatementType = [](const json::Value &part) {
    return isStatementType(field(part, "mediaType"));
  };
  const llvm::ArrayRef<json::Value> layers = itemsOf(field(manifest, "layers"));
  const auto isText = [&](const json::Value &layer) {
    const llvm::StringRef type = textOf(field(layer, "mediaType"));
    return hasStatementType(layer) || type.ends_with("json") || type.starts_with("text/");
  };
  return isStatementType(field(manifest, "artifactType")) || hasStatementType(manifest) ||
         hasStatementType(field(manifest, "config")) ||
         (!layers.empty() && llvm::all_of(layers, isText));
}

/// `digest` is in hexadecimal digits, whose number tells the algorithm.
bool hasDigest(ByteView bytes, llvm::StringRef digest) {
  const nettle_hash &hash = digest.size() == 2 * SHA512_DIGEST_SIZE ? nettle_sha512 : nettle_sha256;
  sha512_ctx context; // The larger of the two.
  std::array<uint8_t, SHA512_DIGEST_SIZE> sum{};
  hash.init(&context);
  hash.update(&context, bytes.size(), bytes.text().bytes_begin());
  hash.digest(&context, hash.digest_size, sum.data());
  return digest.equals_insensitive(llvm::toHex(llvm::ArrayRef(sum).take_front(hash.digest_size)));
}

llvm::Expected<Contents> openBlob(const FileSystem &files, const std::string &folder,
                                  const Blob &blob) {
  if (llvm::is_contained(llvm::split(blob.path, '/'), ".."))
    return fail("its path leads out of the image");
  if (!files.realPath(folder + "/" + blob.path))
    return fail("it is missing");
  KL_TRY(Contents contents, files.open(folder + "/" + blob.path));
  if (blob.size && contents.bytes.size() != *blob.size)
    return fail("it has {0} bytes, and should have {1}", contents.bytes.size(), *blob.size);
  // Every layout but the oldest of `docker save` names a blob by its digest. A compressed layer of
  // that one has only the checksum of its compression.
  llvm::StringRef digest = llvm::sys::path::filename(blob.path).split('.').first;
  digest.consume_front("sha256:");
  if (!isDigest(digest))
    digest = contents.bytes.from(257).startsWith("ustar") || !isPackage(contents.bytes)
                 ? llvm::StringRef(blob.tarDigest)
                 : "";
  if (!digest.empty() && !hasDigest(contents.bytes, digest))
    return fail("its bytes do not have its digest");
  return contents;
}

class LayoutReader {
public:
  LayoutReader(const FileSystem &files, const std::string &folder) : files(files), folder(folder) {}

  ImageLayout read(bool isCut) {
    const std::vector<std::string> names = files.list(folder);
    const auto lists = [&](const char *name) { return std::ranges::binary_search(names, name); };
    for (const std::string &name : names)
      if (name == "blobs" ? has("blobs/sha256") : isLegacyLayer(name, isCut))
        layout.parts.insert(name);
    if (lists("manifest.json"))
      addSaved(!layout.parts.empty());
    isSaved = !layout.images.empty();
    if (lists("oci-layout") || (layout.parts.contains("blobs") && lists("index.json")))
      addManifest({"index.json"}, {}, 0);
    if (layout.images.empty() && !layout.parts.empty() && !hasStatement)
      layout.images.push_back({.damage = "it has layers, but no manifest that names them"});
    labelImages();
    return std::move(layout);
  }

private:
  bool has(const std::string &path) const {
    return files.realPath(folder + "/" + path).has_value();
  }

  bool isLegacyLayer(llvm::StringRef name, bool isCut) const {
    return name.consume_back(".tar") ? isCut && isDigest(name)
                                     : isDigest(name) && has(name.str() + "/layer.tar");
  }

  llvm::Expected<json::Value> readJson(const Blob &blob) const {
    KL_TRY(const Contents contents, within(blob.path, openBlob(files, folder, blob)));
    if (contents.bytes.size() > kMaxManifestBytes)
      return fail("{0}: it is too large for a manifest", blob.path);
    return within(blob.path + " is not JSON", parseJson(contents.bytes.text()));
  }

  Blob blobOf(const json::Value &descriptor, llvm::StringRef flatSuffix = "") const {
    const auto [algorithm, digits] = textOf(field(descriptor, "digest")).split(':');
    const llvm::StringRef type = textOf(field(descriptor, "mediaType"));
    return {isFlat ? (digits + flatSuffix).str() : format("blobs/{0}/{1}", algorithm, digits),
            field(descriptor, "size").getAsUINT64(),
            type.empty() || type.contains(".tar") || type.contains("rootfs")};
  }

  void addDamaged(ContainerImage image, llvm::Error error) {
    image.damage = llvm::toString(std::move(error));
    layout.images.push_back(std::move(image));
  }

  /// Many other things have a manifest.json, so a broken one counts only beside layers.
  void addSaved(bool hasLayers) {
    llvm::Expected<json::Value> manifest = readJson({"manifest.json"});
    if (!manifest)
      return hasLayers ? addDamaged({}, manifest.takeError())
                       : llvm::consumeError(manifest.takeError());
    isFlat = has("version") && field(*manifest, "schemaVersion").getAsInteger() == 2;
    if (isFlat)
      return addManifest({"manifest.json"}, {}, 0);
    for (const json::Value &saved : itemsOf(*manifest).take_front(kMaxManifests + 1)) {
      if (!field(saved, "Layers").getAsArray() || textOf(field(saved, "Config")).empty())
        continue;
      const llvm::ArrayRef<json::Value> tags = itemsOf(field(saved, "RepoTags"));
      ContainerImage image{.tag = tags.empty() ? "" : textOf(tags[0]).str()};
      for (const json::Value &layer : itemsOf(field(saved, "Layers")))
        image.layers.push_back({textOf(layer).str()});
      if (countManifest())
        addImage(std::move(image), {textOf(field(saved, "Config")).str()});
    }
  }

  bool countManifest() {
    if (++manifests == kMaxManifests + 1)
      addDamaged({}, fail("it has more manifests than the limit of {0}", kMaxManifests));
    return manifests <= kMaxManifests;
  }

  bool passOverStatement(const json::Value &manifest) {
    const bool isOne = isStatement(manifest);
    hasStatement |= isOne;
    return isOne;
  }

  /// `image` has what the indexes above say of it.
  void addManifest(const Blob &blob, ContainerImage image, unsigned depth) {
    // `docker save` keeps the index of all platforms, but only the blobs of those that were pulled.
    if ((isSaved && depth > 1 && !has(blob.path)) || !seenManifests.insert(blob.path).second ||
        !countManifest())
      return;
    llvm::Expected<json::Value> manifest = readJson(blob);
    if (!manifest)
      return addDamaged(std::move(image), manifest.takeError());
    if (passOverStatement(*manifest))
      return;
    if (field(*manifest, "manifests").getAsArray() && depth < kMaxIndexDepth) {
      for (const json::Value &descriptor : itemsOf(field(*manifest, "manifests")))
        addListed(descriptor, image, depth + 1);
      return;
    }
    if (!field(*manifest, "layers").getAsArray())
      return addDamaged(std::move(image), fail("{0} names no layers", blob.path));
    for (const json::Value &layer : itemsOf(field(*manifest, "layers")))
      image.layers.push_back(blobOf(layer));
    const Blob config = blobOf(field(*manifest, "config"));
    if (!isSaved || depth <= 1 || has(config.path))
      addImage(std::move(image), config);
  }

  void addListed(const json::Value &descriptor, ContainerImage image, unsigned depth) {
    const json::Value &annotations = field(descriptor, "annotations");
    image.platform = platformOf(field(descriptor, "platform"));
    // BuildKit lists its attestations so.
    if (passOverStatement(descriptor) || image.platform == "unknown/unknown" ||
        textOf(field(annotations, "vnd.docker.reference.type")) == "attestation-manifest")
      return;
    for (const char *key : {"org.opencontainers.image.ref.name", "io.containerd.image.name"})
      if (const llvm::StringRef tag = textOf(field(annotations, key)); !tag.empty())
        image.tag = tag.str();
    addManifest(blobOf(descriptor, ".manifest.json"), std::move(image), depth);
  }

  void addImage(ContainerImage image, const Blob &configBlob) {
    std::string identity = configBlob.path;
    for (const Blob &layer : image.layers) {
      layout.parts.insert(
          llvm::sys::path::remove_leading_dotslash(layer.path).split('/').first.str());
      identity += "\n" + layer.path;
    }
    // Both lists of a saved image name it, and the OCI one knows the sizes.
    if (const auto [known, isNew] = imageIndex.try_emplace(identity, layout.images.size());
        !isNew) {
      layout.images[known->second].layers = std::move(image.layers);
      return;
    }
    llvm::Expected<json::Value> config = readJson(configBlob);
    if (!config)
      return addDamaged(std::move(image), config.takeError());
    if (image.platform.empty())
      image.platform = platformOf(*config);
    for (const auto [layer, id] :
         llvm::zip(image.layers, itemsOf(field(field(*config, "rootfs"), "diff_ids"))))
      layer.tarDigest = textOf(id).split(':').second.str();
    for (const json::Value &setting : itemsOf(field(field(*config, "config"), "Env")))
      image.environment.push_back(textOf(setting).str());
    layout.images.push_back(std::move(image));
  }

  /// A tag holds the version, so it is used only where the platform is not enough.
  void labelImages() {
    std::map<std::string, unsigned> uses;
    for (ContainerImage &image : layout.images) {
      if (layout.images.size() == 1)
        return;
      image.label = image.platform;
      if (!image.tag.empty() &&
          std::ranges::count(layout.images, image.platform, &ContainerImage::platform) > 1)
        image.label = image.tag + (image.label.empty() ? "" : " ") + image.label;
      if (const unsigned use = ++uses[image.label]; use > 1)
        image.label += format(" #{0}", use);
    }
  }

  const FileSystem &files;
  const std::string &folder;
  ImageLayout layout;
  bool isSaved = false;
  bool isFlat = false;
  bool hasStatement = false;
  unsigned manifests = 0;
  std::set<std::string> seenManifests;
  std::map<std::string, size_t> imageIndex;
};

llvm::Error addBlob(Tree &tree, const Blob &blob, const Contents &contents, UnpackBudget &budget,
                    const UnpackOptions &options) {
  if (!blob.isLayer)
    return tree.addPackage({{PackageEntry::File, blob.path, "", contents}});
  if (contents.bytes.empty() && !blob.size)
    return fail("it is empty");
  Unpacked layer = unpack(contents, budget, options);
  // Some builders write no end mark. The size in the manifest then shows that nothing is lost.
  if (!layer.damage.empty() && !(layer.lacksOnlyEndMark && blob.size))
    return fail("{0}", layer.damage);
  if (layer.entries.size() == 1 && layer.entries[0].name.empty())
    return fail("it is not a tar file");
  return tree.addLayer(std::move(layer.entries));
}

} // namespace

bool mayBeImagePart(llvm::StringRef path) {
  const llvm::StringRef name = llvm::sys::path::filename(path);
  return llvm::is_contained({"oci-layout", "version", "layer.tar"}, name) ||
         name.ends_with(".json") || isDigest(name.split('.').first) ||
         name.starts_with("sha256:") || path.contains("blobs/sha");
}

ImageLayout readImageLayout(const FileSystem &files, const std::string &folder, bool isCut) {
  return LayoutReader(files, folder).read(isCut);
}

llvm::Expected<std::shared_ptr<Tree>> stackLayers(const ContainerImage &image,
                                                  const FileSystem &files,
                                                  const std::string &folder, UnpackBudget &budget,
                                                  const UnpackOptions &options) {
  if (!image.damage.empty())
    return fail("{0}", image.damage);
  if (image.layers.size() > kMaxImageLayers)
    return fail("it has more layers than the limit of {0}", kMaxImageLayers);
  const auto tree = std::make_shared<Tree>();
  tree->environment = image.environment;
  std::set<std::string> counted;
  for (const Blob &blob : image.layers) {
    const std::string name = "its layer " + blob.path;
    KL_TRY(const Contents contents, within(name, openBlob(files, folder, blob)));
    if (&files == disk().get() && counted.insert(blob.path).second)
      budget.packedBytes += contents.bytes.size();
    KL_CHECK(within(name, addBlob(*tree, blob, contents, budget, options)));
    if (contents.mapping)
      KL_CHECK(within(name, contents.mapping->verify()));
  }
  return tree;
}

} // namespace kernlink::input
