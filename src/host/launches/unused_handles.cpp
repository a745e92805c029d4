#include "host/launches/unused_handles.h"

namespace kernlink::host {
namespace {

class UseFinder {
public:
  UseFinder(HostCode &code, const std::set<uint64_t> &handles,
            const std::set<uint64_t> &registrationSites)
      : code(code), unused(handles) {
    for (const uint64_t handle : handles)
      handleOf[handle] = handle;
    for (const uint64_t site : registrationSites)
      registering.insert(code.functions.around(site - 1).start);
  }

  /// A stub may be three functions deep, and each round finds the users of one more.
  std::set<uint64_t> run() {
    std::set<uint64_t> fresh = unused;
    for (int round = 0; round < 4 && !fresh.empty(); ++round) {
      const std::set<uint64_t> targets = std::exchange(fresh, {});
      findUsesInData(targets);
      code.findReferences(targets, [&](uint64_t place, uint64_t target) {
        const uint64_t handle = handleOf.at(target);
        const Functions::Range user = code.functions.around(place);
        const auto known = handleOf.find(user.start);
        if (!unused.contains(handle) || (user.size() != 0 && registering.contains(user.start)) ||
            (known != handleOf.end() && known->second == handle))
          return;
        if (known == handleOf.end() && isStub(user, target)) {
          handleOf[user.start] = handle;
          fresh.insert(user.start);
        } else {
          unused.erase(handle);
        }
      });
    }
    for (const uint64_t unsettled : fresh)
      unused.erase(handleOf.at(unsettled));
    return std::move(unused);
  }

private:
  /// It pops what its caller pushed, or does nothing but call `inner`.
  bool isStub(Functions::Range function, uint64_t inner) {
    using Kind = RuntimeCalls::Kind;
    const std::vector<SeenCall> calls =
        code.walker.callsOf(function).value_or(std::vector<SeenCall>());
    return llvm::any_of(
               calls,
               [](const SeenCall &call) { return call.kind == Kind::Pop && call.push == 0; }) ||
           (calls.size() == 1 && calls[0].target == inner);
  }

  void findUsesInData(const std::set<uint64_t> &targets) {
    // HIP's handle is a variable that points at the stub, which is no use of it.
    const auto use = [&](uint64_t address, Value place = {}) {
      if (targets.contains(address) && place != handleOf.at(address))
        unused.erase(handleOf.at(address));
    };
    const Program &program = code.program;
    for (const auto &[place, pointer] : program.pointers())
      use(pointer, place);
    for (uint64_t index = 1; index < program.symbols().size(); ++index)
      use(program.addressOf(program.symbols(), index));
    // Packed relocations and programs at a fixed address leave pointers in the data itself.
    for (const Program::Region &region : program.regions())
      if (region.section->name.starts_with(".data") || region.section->name == ".rodata")
        for (uint64_t at = 0; region.bytes.holds(at, 8); at += 8)
          if (const auto word = region.bytes.readOr<uint64_t>(at, 0);
              word >= *targets.begin() && word <= *targets.rbegin())
            use(word, region.address + at);
  }

  HostCode &code;
  std::set<uint64_t> unused;
  std::map<uint64_t, uint64_t> handleOf; ///< For each handle, and each function of its stub.
  std::set<uint64_t> registering;
};

} // namespace

void markUnusedHandles(HostCode &code, llvm::ArrayRef<model::Registration *> kernels,
                       llvm::ArrayRef<FollowedLaunch> launches,
                       const std::set<uint64_t> &registrationSites) {
  // Where a search does not even find the registrations, it proves nothing. Nor do we read a DLL's
  // exports or the bounds of its leaf functions, and either may be a use.
  if (registrationSites.empty() || code.program.isForWindows())
    return;
  llvm::DenseMap<const void *, uint64_t> firstHandles;
  std::set<uint64_t> handles;
  for (const model::Registration *kernel : kernels)
    if (const uint64_t first =
            firstHandles.try_emplace(kernel->name.identity(), kernel->handle).first->second;
        first != kernel->handle)
      handles.insert({first, kernel->handle});
  for (const FollowedLaunch &launch : launches)
    handles.erase(launch.handle);
  const std::set<uint64_t> unused = UseFinder(code, handles, registrationSites).run();
  for (model::Registration *kernel : kernels)
    kernel->isUnused = unused.contains(kernel->handle);
}

} // namespace kernlink::host
