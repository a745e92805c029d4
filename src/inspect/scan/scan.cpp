#include "inspect/scan/scan.h"

#include "formats/signatures.h"
#include "inspect/loading/needs.h"
#include "inspect/scan/binary_scan.h"
#include "inspect/scan/foreign.h"
#include "inspect/scan/gpu_file_sets.h"
#include "inspect/scan/search_order.h"
#include "support/unread.h"

#include <deque>

namespace kernlink::scan {
namespace {

bool hasContent(const model::Binary &binary) {
  return !binary.modules.empty() || !binary.unchecked.empty() || binary.unresolvedCalls != 0 ||
         !binary.nullLaunches.empty() || binary.records;
}

class Scanner final : public input::Visitor {
public:
  Scanner(const Options &options, model::NamePool &names, bool hasOnePath)
      : options(options), names(names), hasOnePath(hasOnePath),
        queue(options.threads, options.onProgress) {}

  bool wants(ByteView start) const override {
    return host::HostFile::isOne(start) || packing::identify(start) ||
           start.startsWith(kKpackMagic) || foreignKind(start);
  }

  bool wantsNamed(llvm::StringRef path) const override { return GpuFileSets::wants(path); }

  input::Turn turnOf(ByteView bytes) const override {
    if (bytes.startsWith(kKpackMagic))
      return input::Turn::AsCompanion;
    return refersToKpack(bytes) ? input::Turn::WithCompanions : input::Turn::Now;
  }

  void runAll(const input::Path &path, uint64_t bytes,
              llvm::ArrayRef<std::function<void()>> tasks) override {
    queue.beginFile(path.shown, bytes);
    for (const std::function<void()> &task : tasks)
      queue.add([&task] { task(); });
    queue.wait();
  }

  void enterPlatform(const input::Path &image) override {
    files.push_back({loading::filePathOf(image)});
  }

  void visit(const input::Path &path, llvm::ArrayRef<input::Member> members) override {
    // Its images have counted as those of a library.
    if (members.size() == 1 && members[0].bytes.startsWith(kKpackMagic) && shelf.holds(path))
      return;
    uint64_t size = 0;
    for (const input::Member &member : members)
      size += member.bytes.size();
    queue.beginFile(path.shown, size);

    model::File file{loading::filePathOf(path), size};
    const bool meetsOtherFiles = options.linksFiles && !(hasOnePath && path.isNamed);
    if (meetsOtherFiles && members.size() == 1 && members[0].name.empty())
      searchOrder.add(file, members[0].bytes);
    // Enough members at once to keep the threads busy, and few enough to keep memory small.
    constexpr size_t kBatch = 64;
    for (size_t first = 0; first < members.size(); first += kBatch)
      scanBatch(path, members.drop_front(first).take_front(kBatch), meetsOtherFiles, file);
    if (options.joinsGpuFiles && members.size() == 1 && members[0].name.empty())
      gpuFileSets.add(file, path, members[0].bytes);
    const bool hasGpuCode = !file.binaries.empty() || !file.error.empty();
    const std::optional<elf::Header> header = members.size() == 1 && members[0].name.empty()
                                                  ? elf::header(members[0].bytes)
                                                  : std::nullopt;
    if (options.linksFiles && path.site &&
        (hasGpuCode || (header && header->e_type != llvm::ELF::ET_REL)))
      visited[path.site].push_back(path);
    if (hasGpuCode)
      files.push_back(std::move(file));
  }

  void leave(const input::Site &site) override {
    if (const auto paths = visited.extract(&site))
      loading::addNeeds(site, paths.mapped(), files);
  }

  void reject(const input::Path &path, std::string cause) override {
    if (!files.empty() && files.back().path == path.shown)
      files.pop_back();
    files.push_back({loading::filePathOf(path), 0, {}, std::move(cause)});
  }

  std::vector<model::File> files;
  GpuFileSets gpuFileSets;
  SearchOrder searchOrder;

private:
  void scanBatch(const input::Path &path, llvm::ArrayRef<input::Member> members,
                 bool meetsOtherFiles, model::File &file) {
    std::deque<BinaryScan> scans;
    std::vector<std::optional<model::Unread>> errors(members.size());
    for (auto [member, error] : llvm::zip(members, errors))
      if (llvm::Error failure = scans.emplace_back(member.bytes, options, names, queue)
                                    .start(file.isNamed && member.name.empty(), meetsOtherFiles))
        error = unreadOf(std::move(failure));
    queue.wait();
    for (BinaryScan &scan : scans) {
      scan.followKpackReferences(shelf, path);
      scan.followRegistrations();
    }
    queue.wait();
    for (auto [member, scan, error] : llvm::zip(members, scans, errors)) {
      model::Binary binary = scan.finish();
      binary.member = member.name;
      if (error && member.name.empty())
        file.error = error->text;
      else if (error)
        binary.unchecked.push_back(*error);
      if (hasContent(binary))
        file.binaries.push_back(std::move(binary));
    }
  }

  const Options &options;
  model::NamePool &names;
  bool hasOnePath;
  std::map<const input::Site *, std::vector<input::Path>> visited;
  KpackShelf shelf;
  WorkQueue queue;
};

} // namespace

std::vector<model::File> scanPaths(llvm::ArrayRef<std::string> paths, const Options &options,
                                   model::NamePool &names) {
  Scanner scanner(options, names, paths.size() == 1 && !options.walk.withNeeded);
  input::walk(paths, options.walk, scanner);
  scanner.gpuFileSets.applyTo(scanner.files);
  scanner.searchOrder.applyTo(scanner.files);
  return std::move(scanner.files);
}

model::File scanBytes(ByteView bytes, const Options &options, model::NamePool &names) {
  Scanner scanner(options, names, false);
  scanner.visit({"input", "input", true}, {input::Member{"", bytes}});
  return scanner.files.empty() ? model::File{} : std::move(scanner.files.front());
}

} // namespace kernlink::scan
