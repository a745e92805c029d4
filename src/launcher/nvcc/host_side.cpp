#include "launcher/nvcc/host_side.h"

#include "launcher/nvcc/debug_object.h"
#include "launcher/nvcc/reconcile.h"
#include "launcher/nvcc/type_table.h"
#include "support/demangle.h"
#include "support/error.h"

#include <llvm/BinaryFormat/ELF.h>

namespace kernlink::nvcc {
namespace {

using llvm::StringRef;
using manifest::Entity;
using manifest::Layout;

/// The N of a name that starts with `prefix` and N.
std::optional<size_t> numberAfter(StringRef prefix, StringRef name, size_t limit) {
  size_t number = 0;
  if (!name.consume_front(prefix) || name.consumeInteger(10, number) || number >= limit)
    return std::nullopt;
  return number;
}

class HostReader {
public:
  HostReader(const DebugObject &object, const HostProbe &probe, const PreprocessedText &text,
             Places &places)
      : object(object), probe(probe), text(text), places(places), types(places) {}

  llvm::Expected<HostSide> read() {
    followReferences();
    std::multimap<uint64_t, const HostLambda *> lambdas;
    for (auto [address, symbol] : object.symbols) {
      if (!symbol.definition && entries.contains(address))
        symbol.definition = constantFor(symbol, entries[address]);
      const bool isKernel = kernels.contains(address.first);
      if (!symbol.definition && (isKernel || entries.contains(address)))
        return fail("the host compiler does not describe '{0}'", demangled(symbol.name));
      if (!symbol.definition)
        continue;
      if (isKernel)
        addKernel(address, symbol);
      else if (symbol.definition.getTag() == llvm::dwarf::DW_TAG_variable)
        addVariable(address, symbol);
      else if (entries.contains(address))
        return fail("the host's text has the kernel '{0}' in a form that we do not know",
                    demangled(symbol.name));
      else if (const auto number =
                   numberAfter(kLambdaPrefix, nameOf(symbol.definition), probe.lambdas.size()))
        lambdas.emplace(types.indexOf(typeOf(symbol.definition)), &probe.lambdas[*number]);
    }
    KL_CHECK(types.checkComplete());
    addReferences();
    const std::vector<uint64_t> copied = copiedLayouts();
    side.manifest.layouts = types.take();
    for (const uint64_t index : copied)
      manifest::markCopied(index, side.manifest.layouts);
    for (auto [index, layout] : llvm::enumerate(side.manifest.layouts)) {
      const auto lambda = lambdas.find(index);
      if (layout.type == "__nv_dl_wrapper_t" || layout.type == "__nv_hdl_wrapper_t")
        makeClosure(index, lambda == lambdas.end() ? nullptr : lambda->second);
      side.asDeclared.push_back(layout);
      if (layout.shape == manifest::Shape::Struct && layout.place.inSystemHeader)
        layout.spelling.clear();
    }
    for (Entity &entity : side.manifest.entities)
      addSites(entity);
    std::ranges::stable_sort(side.manifest.entities, {}, [](const Entity &entity) {
      return std::pair(entity.instantiation.line != 0,
                       std::max(entity.instantiation.line, entity.place.line));
    });
    return std::move(side);
  }

private:
  /// Of the probe's table.
  struct Entry {
    StringRef deviceName;
    llvm::DWARFDie pointerType;
  };

  void followReferences() {
    for (const DebugObject::Reference &reference : object.references) {
      const auto holder = object.symbols.find(reference.from);
      const std::optional<size_t> entry =
          holder == object.symbols.end()
              ? std::nullopt
              : numberAfter(kEntryPrefix, holder->second.name, probe.registered.size());
      if (entry)
        entries[reference.to] = {probe.registered[*entry], typeOf(holder->second.definition)};
      else if (holder != object.symbols.end() && holder->second.name.starts_with(kNamedPrefix))
        namedPointers[reference.symbol] = canonical(typeOf(holder->second.definition));
      else if (reference.symbol == kKernelMark)
        kernels.insert(reference.from.first);
      else if (reference.to.first != reference.from.first)
        uses[reference.to.first].push_back(reference.from);
      if (reference.isCall && reference.to.first == 0)
        called.insert(reference.symbol);
    }
  }

  /// One with the same name and type does as well as the right one.
  llvm::DWARFDie constantFor(const DebugObject::Symbol &symbol, const Entry &entry) const {
    const std::string name = plainName(symbol.name);
    const llvm::DWARFDie type = canonical(typeOf(canonical(entry.pointerType)));
    for (const llvm::DWARFDie constant : object.constants)
      if (canonical(typeOf(constant)) == type && plainName(nameOf(constant)) == name)
        return constant;
    return {};
  }

  Entity &addEntity(Address address, const DebugObject::Symbol &symbol) {
    Entity &entity = side.manifest.entities.emplace_back(types.entityFor(symbol.definition));
    const auto registered = entries.find(address);
    entity.symbol = registered == entries.end() ? symbol.name : registered->second.deviceName;
    // The names of internal entities hold a hash of the file's path.
    const bool isInternal =
        llvm::any_of(std::initializer_list<StringRef>{"_GLOBAL__N", "_INTERNAL_", "__nv_static_"},
                     [&](StringRef mark) { return StringRef(entity.symbol).contains(mark); });
    entity.hasOwnHandle = symbol.binding == llvm::ELF::STB_LOCAL;
    if (!isInternal && !entity.hasOwnHandle)
      entity.hostSymbol = symbol.name;
    else if (!isInternal && entity.isKernel)
      entity.hostSymbol = entity.symbol;
    return entity;
  }

  /// A host function that shares its name with a kernel gets in too. No file defines a kernel with
  /// its symbol, so it is never compared.
  void addReferences() {
    const llvm::StringMap<bool> names = text.deviceNames();
    for (auto [symbol, declaration] : object.undefined) {
      const std::string name = plainName(symbol);
      if (!names.contains(name))
        continue;
      if (const llvm::DWARFDie pointer = namedPointers.lookup(symbol); pointer && !declaration) {
        const llvm::DWARFDie pointee = canonical(typeOf(pointer));
        declaration =
            pointee && pointee.getTag() == llvm::dwarf::DW_TAG_subroutine_type ? pointee : pointer;
      }
      if (!declaration) {
        side.undescribed.push_back(symbol.str());
        continue;
      }
      Entity &reference = side.manifest.references.emplace_back(types.entityFor(declaration));
      reference.hostSymbol = symbol;
      reference.isLaunched = called.contains(symbol);
      if (!reference.isKernel)
        reference.values.front().name = name;
      if (!reference.isKernel && names.lookup(name))
        reference.values.front().layout = types.indexOf(typeOf(canonical(typeOf(declaration))));
    }
  }

  std::vector<uint64_t> copiedLayouts() {
    const auto pointeeOf = [](llvm::DWARFDie type) {
      type = canonical(type);
      return type && type.getTag() == llvm::dwarf::DW_TAG_pointer_type ? typeOf(type)
                                                                       : llvm::DWARFDie();
    };
    std::vector<uint64_t> copied;
    for (const auto &[address, symbol] : object.symbols) {
      const StringRef name = symbol.definition ? nameOf(symbol.definition) : "";
      if (!name.starts_with(kCopiedMark) && !name.starts_with(kAllocatedMark))
        continue;
      const llvm::DWARFDie type = pointeeOf(typeOf(symbol.definition));
      copied.push_back(types.indexOf(name.starts_with(kCopiedMark) ? type : pointeeOf(type)));
    }
    return copied;
  }

  void addKernel(Address address, const DebugObject::Symbol &symbol) {
    const std::string name = plainName(nameOf(symbol.definition));
    // Our table also instantiates the kernels that only the device side asks for.
    const bool isForOtherFiles =
        symbol.binding == llvm::ELF::STB_GLOBAL ||
        (symbol.binding == llvm::ELF::STB_WEAK && probe.instantiatedByName.contains(name));
    const auto used = uses.find(address.first);
    if (used == uses.end() && !isForOtherFiles)
      return;
    Entity &kernel = addEntity(address, symbol);
    side.ownSymbols[kernel.symbol] = symbol.name;
    for (manifest::Member &parameter : kernel.values)
      if (isMadeUpName(parameter.name))
        parameter.name.clear();
    if (used == uses.end() || !nameOf(symbol.definition).contains('<'))
      return;
    for (const Address &use : used->second) {
      const llvm::DILineInfo line = object.lineAt(use);
      if (line.Line != 0 &&
          (kernel.instantiation.line == 0 || line.Line < kernel.instantiation.line))
        kernel.instantiation = places.at(line.FileName, line.Line, name);
    }
  }

  void addVariable(Address address, const DebugObject::Symbol &symbol) {
    // The host may read its own copy of a constant.
    const bool isNeeded =
        (uses.contains(address.first) || symbol.binding == llvm::ELF::STB_GLOBAL) &&
        !isConstant(typeOf(symbol.definition));
    const std::string name = plainName(nameOf(symbol.definition));
    if (!entries.contains(address)) {
      // In the host's text, nothing tells a device variable from any other.
      const manifest::Place place = isNeeded ? types.placeOf(symbol.definition) : manifest::Place();
      if (!text.declaresDeviceVariable(place.file, place.line, name))
        return;
    }
    Entity &variable = addEntity(address, symbol);
    variable.values.front().name = name;
    if (symbol.sectionName == "__nv_managed_data__")
      variable.values.front().layout = types.indexOf(typeOf(typeOf(symbol.definition)));
    if (!isNeeded && (isInternalName(variable.symbol) || name != nameOf(symbol.definition) ||
                      isConstant(typeOf(symbol.definition))))
      side.dispensable.insert(variable.symbol);
  }

  void makeClosure(uint64_t index, const HostLambda *lambda) {
    Layout &layout = side.manifest.layouts[index];
    layout.shape = manifest::Shape::Closure;
    layout.type = "lambda";
    layout.place = {};
    // A lambda for both sides also points to the host's own closure.
    std::erase_if(layout.members, [](const manifest::Member &m) { return m.name == "data"; });
    if (lambda)
      locate(index, *lambda);
    const bool knowsNames = lambda && lambda->captures.size() == layout.members.size();
    for (auto [position, capture] : llvm::enumerate(layout.members)) {
      capture.name = knowsNames ? lambda->captures[position] : "";
      capture.place = places.at(layout.place.file, layout.place.line, capture.name);
    }
  }

  void locate(uint64_t index, const HostLambda &lambda) {
    manifest::Place &place = side.manifest.layouts[index].place;
    place = places.at(lambda.file, lambda.bodyLine, "[");
    const std::vector<LambdaLines> near =
        text.lambdasIn(lambda.file, lambda.earliestLine, lambda.bodyLine);
    const auto found = std::ranges::find(near, lambda.bodyLine, &LambdaLines::body);
    if (found == near.end())
      return;
    place = places.at(lambda.file, found->introducer, "[");
    sites[index] = siteOf(place, lambda.bodyLine);
  }

  void addSites(Entity &entity) {
    for (const uint64_t closure : closuresIn(entity, side.manifest.layouts))
      if (const auto site = sites.find(closure); site != sites.end())
        entity.sites.push_back(site->second);
    // On the host, a lambda's captures are part of the name.
    if (entity.hasOwnHandle && !entity.sites.empty())
      entity.hostSymbol.clear();
    entity.identity = identityOf(entity);
  }

  const DebugObject &object;
  const HostProbe &probe;
  const PreprocessedText &text;
  Places &places;
  TypeTable types;
  HostSide side;

  /// Each function and variable has a section of its own, by which these two know it.
  std::set<uint64_t> kernels;
  std::map<uint64_t, std::vector<Address>> uses;
  std::map<Address, Entry> entries;
  /// By undefined symbol.
  llvm::StringMap<llvm::DWARFDie> namedPointers;
  std::set<StringRef> called;
  /// By the closure's layout.
  std::map<uint64_t, manifest::Site> sites;
};

} // namespace

llvm::Expected<HostSide> readHostSide(const std::string &object, const HostProbe &probe,
                                      const PreprocessedText &text, Places &places) {
  KL_TRY(const DebugObject opened, DebugObject::open(object));
  return HostReader(opened, probe, text, places).read();
}

} // namespace kernlink::nvcc
