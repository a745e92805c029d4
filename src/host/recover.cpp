#include "host/recover.h"

#include "formats/signatures.h"
#include "host/launches/call_sites.h"
#include "host/launches/unused_handles.h"
#include "host/machine/host_symbols.h"
#include "host/registration/device_link.h"
#include "host/registration/driver_record.h"
#include "host/registration/explorer.h"
#include "host/registration/offload_table.h"
#include "host/shared_symbols.h"
#include "support/unread.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::host {
namespace {

// Compilers register at the very start of a constructor, so a glance at each is usually enough.
// Link-time optimization merges constructors, and then we have to follow them much further.
constexpr std::array<uint64_t, 5> kGlance{120, 80, 80, 80, 80};
constexpr std::array<uint64_t, 8> kLongLook{4'000'000, 400'000, 40'000, 4'000,
                                            2'000,     1'000,   500,    500};

/// Hand-written registration need not put its wrapper in the usual section.
bool importsRegistration(llvm::ArrayRef<elf::Section> sections) {
  const uint32_t type = elf::findSection(sections, llvm::ELF::SHT_DYNSYM) ? llvm::ELF::SHT_DYNSYM
                                                                          : llvm::ELF::SHT_SYMTAB;
  const elf::SymbolTable symbols =
      llvm::expectedToOptional(elf::SymbolTable::find(sections, type)).value_or(elf::SymbolTable());
  for (uint64_t index = 1; index < symbols.size(); ++index) {
    if (symbols[index].st_shndx != llvm::ELF::SHN_UNDEF)
      continue;
    const llvm::StringRef name =
        llvm::expectedToOptional(symbols.name(symbols[index])).value_or("");
    if (name == "__cudaRegisterFunction" || name == "__hipRegisterFunction")
      return true;
  }
  return false;
}

std::vector<Wrapper> declaredWrappers(const Program &program) {
  std::vector<Wrapper> wrappers;
  for (const Program::Region &region : program.regions())
    for (uint64_t at = 0; isWrapperSection(region.section->name) && region.bytes.holds(at, 16);
         at += 8)
      if (const std::optional<Wrapper> wrapper = wrapperAt(program, region.address + at))
        wrappers.push_back(*wrapper);
  return wrappers;
}

/// One run of all constructors, held against what the file shows there is to register.
struct Attempt {
  std::map<uint64_t, Runtime::Recorded> modules;
  uint64_t unresolvedCalls = 0;
  std::set<uint64_t> abandonedConstructors = {};
  std::vector<Wrapper> unregistered = {};
};

class Recovery {
public:
  Recovery(const HostFile &file, const Program &program, const Options &options,
           model::NamePool &names)
      : file(file), program(program), instructions(*file.instructions()), options(options),
        names(names), wrappers(declaredWrappers(program)) {}

  HostSide run() {
    std::map<uint64_t, model::Module> loadedByDriver = readDriverRecords(program, names);
    std::erase_if(wrappers, [&](const Wrapper &w) { return loadedByDriver.contains(w.images); });
    Attempt attempt = runConstructors([](uint64_t) { return false; });
    // The others may fill large tables, as cuFFT's do, so a long look at them is the last resort.
    if (const std::set<uint64_t> abandoned = attempt.abandonedConstructors; !abandoned.empty())
      attempt = runConstructors([&](uint64_t address) { return abandoned.contains(address); });
    if (!isComplete(attempt))
      attempt = runConstructors([](uint64_t) { return true; });

    host.unresolvedCalls = attempt.unresolvedCalls;
    host.deviceLink = deviceLinkPart(program, names);
    // The constructors of its inputs register a device link's object.
    for (const Wrapper &wrapper : attempt.unregistered) {
      if (wrapper.kind == Wrapper::HipExternal)
        host.unregisteredKeys.push_back(kpackKeyAt(wrapper.images));
      else if (!wrapper.isLinkOutput || !host.deviceLink.isOutput)
        host.unregisteredOffsets.push_back(program.fileOffset(wrapper.images));
    }
    if (options.followsLaunches)
      addLaunches(attempt);
    addModules(attempt);
    addOffloadTable();
    addExports();
    for (auto &[images, module] : loadedByDriver) {
      host.modules.push_back({program.fileOffset(images), std::move(module)});
      if (!host.modules.back().imagesOffset)
        host.unchecked.emplace_back(model::Cause::ImagesOutsideFile);
    }
    host.nullLaunches =
        describeNullLaunches(program, names, llvm::to_vector(nullLaunches->launches));
    if (!nullLaunches->unfollowed.empty())
      host.unchecked.emplace_back(
          model::Cause::UnfollowedLaunch,
          format("the call at {0} has the arguments of a launch with no kernel, and could not be "
                 "followed",
                 program.location(*nullLaunches->unfollowed.begin() - 1)));

    if (!sites.isWhole)
      host.unchecked.emplace_back(model::Cause::IntricateHostCode,
                                  "it calls the runtime in more ways than the limit");
    return std::move(host);
  }

private:
  KpackKey kpackKeyAt(uint64_t wrapper) const {
    const std::optional<uint64_t> offset =
        program.fileOffset(program.read(wrapper + 8, 8).value_or(0));
    return {offset ? program.bytes().from(*offset) : ByteView(),
            static_cast<uint32_t>(program.read(wrapper + 16, 4).value_or(0))};
  }

  /// nvcc device-links every program, and leaves that wrapper unused if there was nothing to link.
  bool isComplete(const Attempt &attempt) const {
    const bool hasLinkInputs =
        llvm::any_of(wrappers, [](const Wrapper &wrapper) { return wrapper.isLinkInput; });
    return attempt.unresolvedCalls == 0 &&
           llvm::all_of(attempt.unregistered, [&](const Wrapper &wrapper) {
             return wrapper.isLinkOutput && !hasLinkInputs;
           });
  }

  Attempt runConstructors(llvm::function_ref<bool(uint64_t)> getsLongLook) {
    Runtime runtime(program, names);
    Explorer explorer(program, instructions, runtime);
    std::set<uint64_t> abandoned;
    for (const Value constructor : program.constructors()) {
      const size_t abandonedBefore = explorer.abandonedAt().size();
      if (constructor)
        explorer.runConstructor(*constructor, getsLongLook(*constructor)
                                                  ? Explorer::Patience(kLongLook)
                                                  : Explorer::Patience(kGlance));
      if (constructor && explorer.abandonedAt().size() != abandonedBefore)
        abandoned.insert(*constructor);
    }
    if (searchedFor != runtime.entryPoints || registrars != runtime.registrars())
      searchCode(runtime);

    std::set<uint64_t> unresolved = sites.registrations;
    std::erase_if(unresolved, [&](uint64_t site) { return runtime.callSites.contains(site); });
    // A call that a constructor is known to branch around registers nothing.
    if (!unresolved.empty())
      for (const uint64_t site :
           callsReachedFrom(program, instructions, explorer.branchesNotTaken()))
        unresolved.erase(site);
    unresolved.merge(runtime.unresolvedSites);

    Attempt attempt{std::move(runtime.modules),
                    std::max(unresolved.size(), explorer.abandonedAt().size()),
                    std::move(abandoned)};
    // Without a name, only the use of its result shows that a call really registered a module.
    std::erase_if(attempt.modules, [](const auto &entry) {
      return !entry.second.isNamed && !entry.second.isHandleUsed;
    });
    for (const Wrapper &wrapper : wrappers)
      if (!wrapper.isLinkInput && !attempt.modules.contains(wrapper.images))
        attempt.unregistered.push_back(wrapper);
    return attempt;
  }

  void searchCode(const Runtime &runtime) {
    searchedFor = runtime.entryPoints;
    registrars = runtime.registrars();
    nullLaunches.emplace(code.emplace(program, instructions, registrars));
    sites = findCallSites(*code, runtime.entryPoints,
                          options.followsLaunches ? code->runtime.pushers() : std::set<uint64_t>(),
                          *nullLaunches);
  }

  void addLaunches(Attempt &attempt) {
    LaunchQuestion question{
        {}, {}, sites, options.share, [&]() -> InstructionSet & { return *file.instructions(); }};
    std::vector<model::Registration *> kernels;
    for (Runtime::Recorded &recorded : llvm::make_second_range(attempt.modules)) {
      for (const model::Registration &variable : recorded.module.variables)
        question.variables.insert(variable.handle);
      for (model::Registration &kernel : recorded.module.kernels) {
        if (kernel.handle == 0)
          continue;
        question.registeringConstructors.emplace(kernel.handle, recorded.constructor);
        kernels.push_back(&kernel);
      }
    }
    FollowedLaunches followed = followLaunches(*code, question, *nullLaunches);
    if (followed.intricateFunction != 0)
      host.unchecked.emplace_back(
          model::Cause::IntricateHostCode,
          format("the function at {0} is too intricate to follow its launches",
                 program.location(followed.intricateFunction)));
    host.launches = describeLaunches(program, followed.launches);
    host.strayAddresses = std::move(followed.strayAddresses);
    host.asksAboutGpu = followed.asksAboutGpu;
    if (program.isObject())
      return;
    markUnusedHandles(*code, kernels, followed.launches, sites.registrations);
    if (options.meetsOtherFiles)
      host.sharedFunctions = sharedFunctions(*code, followed.launches, names);
  }

  void addModules(Attempt &attempt) {
    std::map<uint64_t, std::string> sources;
    for (const auto &[images, recorded] : attempt.modules)
      sources[recorded.constructor];
    findSourceFiles(program, sources);

    for (const Wrapper &wrapper : wrappers) {
      if (const auto found = attempt.modules.find(wrapper.images);
          wrapper.isLinkOutput && found != attempt.modules.end() &&
          !std::exchange(found->second.module.isDeviceLinked, true))
        found->second.module.usedNames = namesUsedByHost(program, names);
    }

    for (auto &[images, recorded] : attempt.modules) {
      recorded.module.source = sources[recorded.constructor];
      recorded.module.lostItsImages = program.importAt(images) == "fatbinData";
      if (recorded.isExternal) {
        host.modules.push_back({std::nullopt, std::move(recorded.module), kpackKeyAt(images)});
        continue;
      }
      host.modules.push_back({program.fileOffset(images), std::move(recorded.module)});
      if (!host.modules.back().imagesOffset && !program.importAt(images))
        host.unchecked.emplace_back(model::Cause::ImagesOutsideFile);
    }
  }

  void addOffloadTable() {
    llvm::Expected<model::Module> table = readOffloadTable(program, names);
    if (!table) {
      host.unchecked.emplace_back(model::Cause::UnknownOffloadRow,
                                  llvm::toString(table.takeError()));
      return;
    }
    if (table->kernels.empty() && table->variables.empty())
      return;
    // Once the device link has run, its constructor has registered these.
    std::unordered_set<model::Name> registered;
    for (const HostModule &recovered : host.modules)
      for (const auto &entry : llvm::concat<const model::Registration>(recovered.module.kernels,
                                                                       recovered.module.variables))
        registered.insert(entry.name);
    const auto isRegistered = [&](const model::Registration &entry) {
      return registered.contains(entry.name);
    };
    std::erase_if(table->kernels, isRegistered);
    std::erase_if(table->variables, isRegistered);
    if (host.unresolvedCalls == 0 && (!table->kernels.empty() || !table->variables.empty()))
      host.modules.push_back({std::nullopt, std::move(*table)});
  }

  void addExports() {
    std::vector<model::Registration *> registrations;
    for (HostModule &recovered : host.modules)
      for (model::Registration &registration :
           llvm::concat<model::Registration>(recovered.module.kernels, recovered.module.variables))
        registrations.push_back(&registration);
    nameExports(program, registrations, names);
  }

  const HostFile &file;
  const Program &program;
  InstructionSet &instructions;
  const Options &options;
  model::NamePool &names;
  std::vector<Wrapper> wrappers;
  std::optional<std::set<uint64_t>> searchedFor;
  std::set<uint64_t> registrars;
  std::optional<HostCode> code;
  std::optional<NullLaunchFinder> nullLaunches;
  CallSites sites;
  HostSide host;
};

} // namespace

bool hasRegistration(llvm::ArrayRef<elf::Section> sections) {
  return llvm::any_of(sections,
                      [](const elf::Section &section) {
                        return isWrapperSection(section.name) || isOffloadTable(section.name);
                      }) ||
         importsRegistration(sections);
}

HostSide recover(const HostFile &file, const Options &options, model::NamePool &names) {
  if (!file.instructions())
    return {.unchecked = {model::Unread(model::Cause::OtherProcessor)}};
  llvm::Expected<Program> program = file.load();
  if (!program)
    return {.unchecked = {unreadOf(because(model::Cause::DamagedHostCode, program.takeError()))}};
  return Recovery(file, *program, options, names).run();
}

} // namespace kernlink::host
