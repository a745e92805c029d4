#include "launcher/compile/link_check.h"

#include "formats/elf.h"
#include "launcher/compile/messages.h"
#include "launcher/compile/object_check.h"
#include "record/conflicts.h"
#include "record/note.h"
#include "support/demangle.h"
#include "support/mapped_file.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/Archive.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <deque>
#include <set>

namespace kernlink::launcher {
namespace {

using llvm::StringRef;

constexpr size_t kMaxConflictsShown = 20;
constexpr size_t kMaxKernelNameShown = 160;

/// The files that the linker may have taken as shared libraries, in the order of its search.
std::vector<std::string> possibleLibraries(const Words &words) {
  std::vector<StringRef> pieces;
  for (const StringRef word : llvm::drop_begin(words))
    for (const StringRef piece : llvm::split(word, ','))
      if (!llvm::is_contained({"-Wl", "-Xlinker"}, piece))
        pieces.push_back(piece);
  std::vector<std::string> paths;
  std::vector<std::string> names;
  llvm::SmallVector<StringRef> folders;
  for (size_t i = 0; i < pieces.size(); ++i) {
    StringRef piece = pieces[i];
    const bool isFolder = piece.consume_front("-L") || piece.consume_front("--library-path");
    if (!isFolder && !piece.consume_front("-l") && !piece.consume_front("--library")) {
      if (piece.contains(".so"))
        paths.push_back(piece.str());
      continue;
    }
    piece.consume_front("=");
    if (piece.empty() && i + 1 < pieces.size())
      piece = pieces[++i];
    if (isFolder)
      folders.push_back(piece);
    else
      names.push_back(piece.consume_front(":") ? piece.str() : format("lib{0}.so", piece));
  }
  llvm::SplitString(getenv("LIBRARY_PATH"), folders, ":");
  folders.append({"/usr/local/lib", "/usr/lib64", "/usr/lib"});
  for (const std::string &name : names)
    for (const StringRef folder : folders)
      paths.push_back(format("{0}/{1}", folder, name));
  return paths;
}

std::vector<StringRef> dynamicStringsOf(ByteView file, int64_t tag) {
  const auto sections = llvm::expectedToOptional(elf::sections(file));
  return sections ? elf::dynamicStrings(*sections, tag) : std::vector<StringRef>();
}

class Link {
public:
  llvm::Error read(const std::string &output, const Words &words) {
    KL_TRY(const std::unique_ptr<MappedFile> file, within(output, MappedFile::open(output)));
    if (file->bytes().startsWith(llvm::object::ArchiveMagic) ||
        file->bytes().startsWith(llvm::object::ThinArchiveMagic))
      return within(output, readArchive(file->bytes(), output));
    KL_CHECK(add(file->bytes(), output, /*file=*/0));
    const std::vector<StringRef> listed = dynamicStringsOf(file->bytes(), llvm::ELF::DT_NEEDED);
    std::set<StringRef> needed(listed.begin(), listed.end());
    for (const std::string &path : possibleLibraries(words)) {
      const auto library = llvm::expectedToOptional(MappedFile::open(path));
      if (!library)
        continue;
      const std::vector<StringRef> soname =
          dynamicStringsOf((*library)->bytes(), llvm::ELF::DT_SONAME);
      if (soname.empty() ? needed.erase(path) || needed.erase(llvm::sys::path::filename(path))
                         : needed.erase(soname.front()))
        KL_CHECK(add((*library)->bytes(), path, parts.size()));
    }
    return llvm::Error::success();
  }

  /// What differs within a library is that library's own fault, and not this link's.
  std::vector<record::Conflict> conflicts() const {
    std::vector<record::Conflict> found =
        record::findConflicts(parts, [](size_t, size_t) { return true; });
    std::erase_if(found, [&](const record::Conflict &conflict) {
      return conflict.first.part == conflict.second.part && parts[conflict.first.part].file != 0;
    });
    llvm::append_range(found, conflictsOfMergedLaunchers());
    std::ranges::stable_sort(found, std::greater(), &record::Conflict::isCertain);
    return found;
  }

  std::string render(const record::Conflict &conflict, StringRef severity) const {
    const auto nameOf = [](const record::Entry &entry) {
      return "'" + shortened(demangled(entry.name), kMaxKernelNameShown) + "'";
    };
    std::vector<std::string> notes = conflict.notes;
    for (const record::Party &party : {conflict.first, conflict.second})
      if (conflict.first.part != conflict.second.part)
        notes.push_back(format("{0} is in {1}", party.record->source, names[party.part]));
    if (const size_t others = conflict.others.size(); others > 0)
      notes.push_back(format("the same goes for {0}{1}", nameOf(*conflict.others.front()),
                             others > 1 ? format(", and {0} more", grouped(others - 1)) : ""));
    std::string text = format("kernlink-cc: {0}: {1}\n", severity,
                              printable(conflict.headline(nameOf(*conflict.first.entry))));
    for (const std::string &note : notes)
      text += ">>> " + printable(note) + "\n";
    return text;
  }

private:
  /// Only the host code shows whether a launcher was merged, and `check` reads that.
  std::vector<record::Conflict> conflictsOfMergedLaunchers() const {
    std::map<std::string, record::Conflict> possible;
    if (!parts.empty() && parts.front().isLinked)
      possible = record::conflictsOfOwnCopies(records.front());
    std::vector<record::Conflict> found;
    if (possible.empty())
      return found;
    process::Supervisor supervisor;
    const ObjectCheck check =
        llvm::expectedToOptional(checkObjects(names.front(), supervisor)).value_or(ObjectCheck());
    for (const std::string &kernel : check.disputedKernels)
      if (auto conflict = possible.extract(kernel))
        found.push_back(std::move(conflict.mapped()));
    return found;
  }

  llvm::Error add(ByteView bytes, const std::string &name, size_t file) {
    KL_TRY(records.emplace_back(), within(name, record::readRecords(bytes)));
    const std::optional<elf::Header> header = elf::header(bytes);
    parts.push_back({&records.back(), file, header && header->e_type != llvm::ELF::ET_REL});
    names.push_back(name);
    return llvm::Error::success();
  }

  llvm::Error readArchive(ByteView bytes, const std::string &path) {
    KL_TRY(const auto archive, llvm::object::Archive::create({bytes.text(), path}));
    llvm::Error error = llvm::Error::success();
    std::vector<llvm::object::Archive::Child> members;
    for (const llvm::object::Archive::Child &member : archive->children(error))
      members.push_back(member);
    KL_CHECK(std::move(error));
    for (const llvm::object::Archive::Child &member : members) {
      KL_TRY(const llvm::MemoryBufferRef contents, member.getMemoryBufferRef());
      KL_CHECK(add(ByteView(contents.getBuffer()), contents.getBufferIdentifier().str(), 0));
    }
    return llvm::Error::success();
  }

  std::deque<record::Records> records;
  std::vector<record::Part> parts;
  std::vector<std::string> names;
};

} // namespace

bool mayLink(const Words &words) {
  static constexpr StringRef kStopsEarlier[] = {
      "-c", "--compile", "-dc", "--device-c", "-dw", "--device-w", "-S", "-E", "-M", "-MM", "-###"};
  // The linker's own -E, -M and -S mean something else.
  Words own;
  for (size_t i = 0; i < words.size(); ++i)
    if (i == 0 || words[i - 1] != "-Xlinker")
      own.push_back(words[i]);
  return !hasFlag(own, kStopsEarlier) &&
         llvm::any_of(llvm::drop_begin(words), [](const std::string &word) {
           return word.starts_with("-l") || llvm::sys::fs::is_regular_file(word);
         });
}

bool checkLink(const std::string &output, const Words &words, const Options &options) {
  Link link;
  bool fails = false;
  if (llvm::Error error = link.read(output, words)) {
    reportUnverified("link", llvm::toString(std::move(error)), options.isStrict);
    fails = options.isStrict;
  }
  const std::vector<record::Conflict> conflicts = link.conflicts();
  for (const auto [index, conflict] : llvm::enumerate(conflicts)) {
    const bool isError = conflict.isCertain && !options.warnOnly;
    fails |= isError;
    if (index < kMaxConflictsShown)
      llvm::errs() << link.render(conflict, isError ? "error" : "warning");
  }
  if (conflicts.size() > kMaxConflictsShown)
    llvm::errs() << format("kernlink-cc: note: {0} more are not shown\n",
                           grouped(conflicts.size() - kMaxConflictsShown));
  return !fails;
}

} // namespace kernlink::launcher
