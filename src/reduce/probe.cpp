#include "reduce/probe.h"

#include "launcher/compile/clang/pass.h"
#include "launcher/compile/programs.h"
#include "reduce/nvcc.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/input_file.h"
#include "support/output_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace kernlink::reduce {
namespace {

using compare::Mismatch;

std::string kindOf(const Mismatch &mismatch) {
  const manifest::Entity &entity = mismatch.host;
  // A variable's name ends before its template arguments.
  const std::string name = entity.isKernel ? templateName(entity.symbol) : demangled(entity.symbol);
  return format("{0} {1}", static_cast<int>(mismatch.kind), llvm::StringRef(name).split('<').first);
}

/// The lists and texts of a probe, by the name of the file that holds each.
auto listsOf(auto &probe) {
  return std::array{std::pair("host", &probe.host), std::pair("device", &probe.device),
                    std::pair("kinds", &probe.knownKinds),
                    std::pair("externals", &probe.knownExternals)};
}

auto textsOf(auto &probe) {
  return std::array{std::pair("working-folder", &probe.workingFolder),
                    std::pair("prelude", &probe.prelude), std::pair("signature", &probe.signature)};
}

/// Opens and locks the first source file that no other test is using. A precompiled header belongs
/// to one path, so the fewer paths there are, the more often it is reused.
llvm::Expected<std::pair<int, std::string>> takeSourceFile(const std::string &folder) {
  for (unsigned number = 0;; ++number) {
    std::string path = format("{0}/program-{1}", folder, number);
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
      return fail("cannot write {0}: {1}", path, llvm::errnoAsErrorCode().message());
    if (flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
      return std::pair(file, std::move(path));
    close(file);
  }
}

llvm::Error testAndKeep(const std::string &folder, const std::string &candidate) {
  KL_TRY(const Probe probe, Probe::load(folder));
  KL_TRY(const std::string body, readFile(candidate));
  KL_CHECK(llvm::errorCodeToError(llvm::sys::fs::set_current_path(probe.workingFolder)));
  process::Supervisor supervisor;
  KL_TRY(const std::optional<Mismatch> found, probe.test(probe.prelude + body, supervisor));
  if (!found)
    return fail("the mismatch is gone");
  uint64_t bestSize = 0;
  if (llvm::sys::fs::file_size(probe.bestPath(), bestSize) || body.size() < bestSize)
    return writeFiles({{probe.bestPath(), body}});
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Observation> observe(const launcher::Job &host, const launcher::Job &device,
                                    process::Supervisor &supervisor,
                                    const std::string &cacheFolder) {
  KL_TRY(process::Scratch scratch, process::Scratch::create());
  std::optional<launcher::HeaderCache> cache;
  if (!cacheFolder.empty())
    KL_CHECK(launcher::HeaderCache::open({.cacheFolder = cacheFolder}).moveInto(cache));

  // One after the other, because most candidates already fail on the first side.
  std::vector<manifest::Manifest> sides;
  for (const launcher::Job *job : {&host, &device}) {
    launcher::Pass pass(*job, {}, scratch, cache ? &*cache : nullptr);
    process::Outcome outcome;
    for (auto command = pass.next(nullptr); command; command = pass.next(&outcome))
      KL_CHECK(supervisor.run(*command).moveInto(outcome));
    if (outcome.status != 0 || !pass.answer)
      return Observation{{}, {}, outcome.err};
    sides.push_back(std::move(*pass.answer));
  }
  return compareSides(std::move(sides[0]), std::move(sides[1]));
}

Observation compareSides(manifest::Manifest host, manifest::Manifest device) {
  return {compare::findMismatches(host, device, /*comparesPointees=*/true), device.externals,
          std::nullopt, std::move(host), std::move(device)};
}

llvm::StringRef firstError(llvm::StringRef diagnostics) {
  for (const llvm::StringRef line : llvm::split(diagnostics, '\n'))
    if (line.contains("error"))
      return line;
  return diagnostics.trim();
}

std::string signatureOf(const Mismatch &mismatch) {
  const std::vector<manifest::Site> &sites = mismatch.host.sites;
  return format("{0}, {1}, {2}, {3}", kindOf(mismatch), mismatch.cause, mismatch.mayBeHarmless,
                sites.empty() ? "" : sites.back().noun);
}

void Probe::aimAt(const Mismatch &target, const Observation &original) {
  signature = signatureOf(target);
  knownExternals = original.externals;
  knownKinds.clear();
  for (const Mismatch &mismatch : original.mismatches)
    knownKinds.push_back(kindOf(mismatch));
}

llvm::Error Probe::save() const {
  for (const auto &[name, list] : listsOf(*this))
    KL_CHECK(writeFiles({{folder + "/" + name, llvm::join(*list, llvm::StringRef("\0", 1))}}));
  for (const auto &[name, text] : textsOf(*this))
    KL_CHECK(writeFiles({{folder + "/" + name, *text}}));
  return llvm::Error::success();
}

llvm::Expected<Probe> Probe::load(const std::string &folder) {
  Probe probe{folder};
  for (const auto &[name, list] : listsOf(probe)) {
    KL_TRY(const std::string text, readFile(folder + "/" + name));
    for (const llvm::StringRef word : llvm::split(text, '\0'))
      list->push_back(word.str());
  }
  for (const auto &[name, text] : textsOf(probe))
    KL_CHECK(readFile(folder + "/" + name).moveInto(*text));
  return probe;
}

llvm::Expected<Observation> Probe::observe(llvm::StringRef program,
                                           process::Supervisor &supervisor) const {
  KL_TRY(const auto source, takeSourceFile(folder));
  llvm::raw_fd_ostream stream(source.first, /*shouldClose=*/true);
  KL_CHECK(llvm::errorCodeToError(llvm::sys::fs::resize_file(source.first, 0)));
  (stream << program).flush();
  if (const std::error_code error = stream.error()) {
    stream.clear_error();
    return fail("cannot write {0}: {1}", source.second, error.message());
  }
  if (launcher::identify(host.front()) == launcher::Program::Nvcc)
    return observeWithNvcc(host, source.second, supervisor);
  launcher::Job jobs[] = {{host}, {device}};
  for (launcher::Job &job : jobs)
    job.words.back() = source.second;
  return reduce::observe(jobs[0], jobs[1], supervisor, folder + "/headers");
}

llvm::Expected<std::optional<Mismatch>> Probe::test(llvm::StringRef program,
                                                    process::Supervisor &supervisor) const {
  KL_TRY(const Observation seen, observe(program, supervisor));
  const auto isKnownKind = [&](const Mismatch &mismatch) {
    return llvm::is_contained(knownKinds, kindOf(mismatch));
  };
  // A device function that lost its body would fail in the assembler or the linker.
  const auto isKnownExternal = [&](const std::string &name) {
    return llvm::is_contained(knownExternals, name);
  };
  const auto found = std::ranges::find(seen.mismatches, signature, signatureOf);
  if (found == seen.mismatches.end() || !llvm::all_of(seen.mismatches, isKnownKind) ||
      !llvm::all_of(seen.externals, isKnownExternal))
    return std::nullopt;
  return *found;
}

int runProbe(const std::string &folder, const std::string &candidate) {
  return llvm::errorToBool(testAndKeep(folder, candidate)) ? 1 : 0;
}

} // namespace kernlink::reduce
