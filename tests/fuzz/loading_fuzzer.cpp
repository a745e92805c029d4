// The loader's model and the records of packages. The bytes stand in every place of a container
// image that is read for those: as libraries that need each other, as each record, and as
// variables. They are also a Tensile index.
#include "fuzz.h"
#include "inspect/input/tree.h"
#include "inspect/loading/needs.h"
#include "inspect/rules/rules.h"
#include "inspect/scan/tensile_index.h"

namespace kernlink::fuzz {

void loadingTarget(ByteView bytes) {
  const auto tree = std::make_shared<input::Tree>();
  const input::Site site{input::Site::Image,
                         tree,
                         "image",
                         {"."},
                         {"a-1.dist-info", "conda-meta", "var/lib/dpkg/info"}};
  std::vector<input::PackageEntry> entries;
  std::vector<input::Path> paths;
  for (const char *name :
       {"lib/libc.so.6", "lib/liba.so", "lib/libcuda.so.1", "a-1.dist-info/RECORD",
        "conda-meta/a.json", "var/lib/dpkg/info/a.list", "var/lib/dpkg/status", "etc/ld.so.conf"}) {
    entries.push_back({input::PackageEntry::File, name, "", {bytes}});
    paths.push_back({.shown = name, .relative = name, .files = tree, .inFiles = name});
  }
  llvm::cantFail(tree->addLayer(std::move(entries)));
  const std::string text = bytes.text().take_front(200).str();
  tree->environment = {"LD_LIBRARY_PATH=" + text, "NVIDIA_REQUIRE_CUDA=" + text};

  std::vector<model::File> files{{{"lib/liba.so"}}};
  loading::addNeeds(site, paths, files);
  files[0].needs.vendor = model::Vendor::Nvidia;
  files[0].needs.requirements = {tree->environment[1]};
  const gpus::Machine machine{{.sm = 90}, model::Driver{model::Vendor::Nvidia, {535, 54, 3}}};
  require(rules::check(files, {.machines = {machine}}).gpus.size() == 1);

  const std::optional<model::Target> gpu = model::Target::parse("gfx90a");
  const model::GpuFiles set{"", "", false, {{"a.dat", gpu, model::GpuFile::Data}}};
  require(scan::absentFilesOf(bytes, gpu, set).size() <= 1);
}

} // namespace kernlink::fuzz
