// A body is real as soon as some path from its start reaches an instruction that does work, such as
// a store. If none does, hollow.cpp judges what is left: whether it traps or prints, and what it
// reads.
//
// Optimized code stores to the stack with STL. With -G or -O0 it uses ST, the same instruction as
// for data, so the walk follows which registers hold an address on the stack:
//   MOV R0, R1;  IADD3 R2, R0, c[0][0x20];  ST [R2], R4     writes the stack, as R1 points there
//   LDC R2, c[0][0x210];                    ST [R2], R4     writes data
#include "device/sass.h"

#include "device/sass_instruction.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseSet.h>

#include <bitset>
#include <map>

namespace kernlink::device {
namespace {

constexpr uint32_t kFirstWideSm = 70;
constexpr uint32_t kAddressBank =
    0; ///< Stands for the section of constant bank 4, which holds addresses.

/// Before sm_70 an instruction has 8 bytes, and every fourth word is scheduling data. We know too
/// few of them to follow a path. One whose top four bits are 4 reads a constant, with its offset
/// in words at bits 20-33 and its bank at 34-38.
std::optional<Effects> narrowEffects(ByteView code, const CodeHints &hints) {
  constexpr uint64_t kLoadStackPointer = 0x4c98078000870001;
  Effects effects;
  bool readsParameter = false;
  bool stores = false;
  for (uint64_t at = 0; code.holds(at, 8) && !(readsParameter && stores); at += 8) {
    const auto bits = code.readOr<uint64_t>(at, 0);
    const uint64_t operation = bits >> 52;
    if (at % 32 == 0 || bits == kLoadStackPointer)
      continue;
    readsParameter |= bits >> 60 == 4 && ((bits >> 34) & 0x1f) == 0 &&
                      ((bits >> 20) & 0x3fff) * 4 >= hints.parameterBase;
    stores |= llvm::is_contained({0xeed8U, 0xef58U, 0xebf8U}, (bits >> 48) & 0xfff8) ||
              bits >> 56 == 0xed || bits >> 61 == 5; // STG, STS, RED, ATOM, ST
    effects.returns |= operation == 0xe30;           // EXIT
    if (operation == 0xe3a)                          // BPT
      effects.traps = true;
    else if (operation != 0xe30 && operation != 0xe24 && operation != 0x50b) // BRA, NOP
      effects.isPartial = true;
  }
  const bool maySpeak = effects.traps || !hints.externs.empty();
  return (readsParameter && stores) || (effects.isPartial && !maySpeak) ? std::nullopt
                                                                        : std::optional(effects);
}

/// The registers that hold an address on the stack.
class StackRegisters {
public:
  StackRegisters() { held.set(kStackPointer); }

  bool has(uint8_t reg) const { return held[reg]; }
  void forgetScratch() {
    held = held >> 16 << 16;
    held.set(kStackPointer);
  }

  void pass(const SassInstruction &instruction) {
    static constexpr SassOperations kComparisons{0x00b, 0x00c, 0x01c, 0x02a, 0x118};
    static constexpr SassOperations kAdditions{0x010, 0x011, 0x012, 0x024, 0x025, 0x035, 0x036};
    const uint16_t operation = instruction.operation();
    const bool isLoad = operation >= kLoad && operation <= kLoadShared;
    // Comparisons write a predicate, and uniform instructions a register of their own.
    if (!isLoad && ((operation >= 0x80 && operation < 0x100) || operation >= 0x140 ||
                    kComparisons.has(operation)))
      return;
    const bool adds = kAdditions.has(operation);
    const bool isOnStack = ((adds || operation == kMove) && held[instruction.secondSource()]) ||
                           (adds && (held[instruction.firstSource()] ||
                                     (operation < 0x035 && held[instruction.thirdSource()])));
    for (uint32_t word = 1; isLoad && word < instruction.loadedBytes() / 4; ++word)
      held.reset((instruction.result() + word) % held.size());
    held[instruction.result()] =
        instruction.result() == kStackPointer || (isOnStack && instruction.result() != 0xff);
  }

private:
  static constexpr uint8_t kStackPointer = 1;
  std::bitset<256> held;
};

/// Compilers leave no work that cannot be reached, except after a trap or a call. So work that
/// comes before any of those spares us the walk.
bool worksBeforeAnyAbort(ByteView code) {
  static constexpr SassOperations kMayAbort{kCall, kCallNear, kTrap};
  for (uint64_t at = 0; code.holds(at, 16); at += 16) {
    const SassInstruction instruction(code, at);
    if (kMayAbort.has(instruction.operation()))
      return false;
    if (instruction.doesWork() && !instruction.isNeverRun())
      return true;
  }
  return false;
}

/// Leaves out where constants and addresses lie, since that depends on the rest of the module.
uint32_t sassDigest(ByteView code) {
  uint64_t digest = 0;
  for (uint64_t at = 0; code.holds(at, 16); at += 16) {
    const SassInstruction instruction(code, at);
    if (instruction.operation() == kCall || instruction.operation() == kCallNear)
      return 0;
    // No branch could be predicted here.
    const uint64_t address =
        (instruction.bank() != 0 ? ~uint64_t{0x1ff} : 0) * instruction.readsConstant();
    digest = std::rotl(digest, 23) + (instruction.bits & ~address) * 0x9e3779b97f4a7c15;
  }
  return (digest ^ digest >> 32) | 1;
}

} // namespace

class SassClassifier::Walk {
public:
  Walk(SassClassifier &cubin, const CodeHints &hints)
      : cubin(cubin), tables(cubin.tables), hints(hints) {}

  /// Nothing if it does work.
  std::optional<Effects> run(uint32_t section) {
    if (!walkFunction({section, 0}, 0).has_value())
      return std::nullopt;
    for (const auto &[index, passed] : visited) {
      for (uint64_t at = 0; at < passed.size(); ++at) {
        effects.hasDeadWork |=
            !passed[at] &&
            SassInstruction(tables.sections[index].bytes, 16 * at).operation() == kStoreGlobal;
        // Older and relocatable code has its addresses in the instructions themselves.
        if (const uint32_t symbol = passed[at] ? cubin.symbolAt({index, 16 * at}) : 0;
            symbol != 0 && !use(symbol))
          return std::nullopt;
      }
    }
    for (const uint32_t slot : addressSlots)
      if (!use(cubin.symbolAt({kAddressBank, slot})))
        return std::nullopt;
    effects.usedBytes = 4 * parameterWords.size();
    effects.printsInput = effects.prints && loadsData;
    return effects;
  }

private:
  /// Whether it returns. Nothing if it does work.
  std::optional<bool> walkFunction(Place start, unsigned depth) {
    if (const auto [known, isNew] = functions.try_emplace(start, true); !isNew)
      return known->second;
    const ByteView code = tables.sections[start.first].bytes;
    llvm::BitVector &passed = visited.try_emplace(start.first, code.size() / 16).first->second;
    bool returns = false;
    for (std::vector<std::pair<uint64_t, StackRegisters>> pending{{start.second, {}}};
         !pending.empty();) {
      auto [at, onStack] = pending.back();
      pending.pop_back();
      for (; at / 16 < passed.size() && !passed[at / 16]; at += 16) {
        passed.set(at / 16);
        const SassInstruction instruction(code, at);
        if (instruction.isNeverRun())
          continue;
        std::optional<bool> goesOn = step(instruction, onStack);
        const uint16_t operation = instruction.operation();
        if (operation == kCall || operation == kCallNear) {
          goesOn = call(instruction, {start.first, at}, depth);
          onStack.forgetScratch();
        } else if (operation == kBranch) {
          pending.emplace_back(at + 16 + instruction.distance(cubin.sm), onStack);
          effects.loops |= pending.back().first <= at;
        }
        if (!goesOn)
          return std::nullopt;
        returns |= operation == kReturn;
        if (!*goesOn && !instruction.isConditional())
          break;
      }
    }
    return functions[start] = returns;
  }

  /// Whether the next instruction follows. Nothing if this one does work.
  std::optional<bool> step(const SassInstruction &instruction, StackRegisters &onStack) {
    const uint16_t operation = instruction.operation();
    if (instruction.doesWork() || (operation == kStore && !onStack.has(instruction.firstSource())))
      return std::nullopt;
    onStack.pass(instruction);
    if (instruction.readsConstant())
      readConstant(instruction);
    // With -G, a function first tests whether its stack has overflowed, and traps if so.
    isTestingStack |= instruction.readsStackLimit();
    if (isTestingStack) {
      isTestingStack = operation != kTrap;
      return operation != kTrap;
    }
    effects.isPartial |= !instruction.isInert();
    effects.copiesInput |= operation == kStore;
    effects.traps |= operation == kTrap;
    effects.returns |= operation == kExit;
    effects.branches |= instruction.isConditional();
    effects.dependsOnData |= loadsData && instruction.isConditional();
    loadsData |= operation == kLoad || operation == kLoadGlobal || operation == kLoadShared;
    return operation != kTrap && operation != kBranch && operation != kExit && operation != kReturn;
  }

  /// The same for a call. A kernel that leaves its work to code outside the image has done its
  /// part.
  std::optional<bool> call(const SassInstruction &instruction, Place place, unsigned depth) {
    Place callee{place.first, place.second + 16 + instruction.distance(cubin.sm)};
    if (instruction.operation() == kCall) {
      const uint32_t symbol = cubin.symbolAt(place);
      callee = {tables.symbols.sectionIndex(symbol), tables.symbols[symbol].st_value};
      if (symbol == 0)
        return callThroughRegister();
      if (callee.first == 0 || callee.first >= tables.sections.size())
        return effects.call(nameOf(symbol)) ? std::optional(nameOf(symbol) == "vprintf")
                                            : std::nullopt;
    } else if (instruction.form() != 4) { // By a pointer.
      return std::nullopt;
    }
    effects.isPartial |= depth == kMaxDeviceCallDepth;
    return depth == kMaxDeviceCallDepth ? true : walkFunction(callee, depth + 1);
  }

  /// The kernel's attributes list the driver's functions that it calls so.
  std::optional<bool> callThroughRegister() {
    for (uint64_t at = 0; at == 0 || hints.externs.holds(at, 4); at += 4)
      if (!effects.call(nameOf(hints.externs.readOr<uint32_t>(at, 0))))
        return std::nullopt;
    // ptxas keeps the code after a failed assertion, and that is the last of the calls.
    return !effects.asserts || ++calls < hints.externCalls.value_or(effects.prints ? 2 : 1);
  }

  void readConstant(const SassInstruction &instruction) {
    loadsData |= instruction.bank() == 3;
    if (instruction.isIndexed())
      effects.copiesInput |= instruction.bank() == 0;
    else if (instruction.bank() == 4)
      addressSlots.push_back(instruction.offset() & ~7U);
    else if (instruction.bank() == 0 && instruction.offset() >= hints.parameterBase)
      for (uint32_t at = 0; at < instruction.loadedBytes(); at += 4)
        parameterWords.insert(instruction.offset() + at);
  }

  /// False if it is a variable of the program's, and no literal or function.
  bool use(uint32_t index) {
    const elf::Symbol symbol = tables.symbols[index];
    const uint32_t section = tables.symbols.sectionIndex(index);
    return symbol.getType() == llvm::ELF::STT_FUNC ||
           (section < tables.sections.size() &&
            effects.use(nameOf(index), tables.sections[section].bytes.text().substr(
                                           symbol.st_value, symbol.st_size)));
  }

  llvm::StringRef nameOf(uint32_t symbol) const {
    return llvm::expectedToOptional(tables.symbols.name(tables.symbols[symbol])).value_or("");
  }

  SassClassifier &cubin;
  const CubinTables &tables;
  const CodeHints &hints;
  Effects effects;
  std::map<uint32_t, llvm::BitVector> visited; ///< By section, a bit for each instruction.
  std::map<Place, bool> functions;             ///< Whether each returns.
  llvm::SmallDenseSet<uint32_t, 32> parameterWords;
  llvm::SmallVector<uint32_t> addressSlots; ///< Offsets in constant bank 4.
  uint32_t calls = 0;
  bool loadsData = false;
  bool isTestingStack = false;
};

void SassClassifier::classify(model::Kernel &kernel, uint32_t section, const CodeHints &hints,
                              model::NamePool &names) {
  const ByteView code = tables.sections[section].bytes;
  if (code.empty())
    return;
  if (sm >= kFirstWideSm)
    kernel.digest = sassDigest(code);
  kernel.body = model::Body::Real;
  if (sm >= kFirstWideSm && worksBeforeAnyAbort(code))
    return;
  if (const std::optional<Effects> effects =
          sm >= kFirstWideSm ? Walk(*this, hints).run(section) : narrowEffects(code, hints))
    effects->applyTo(kernel, names);
}

uint32_t SassClassifier::symbolAt(Place place) {
  if (relocatedSymbols)
    return relocatedSymbols->lookup(place);
  relocatedSymbols.emplace();
  for (const elf::Section &section : tables.sections) {
    if ((section.type != llvm::ELF::SHT_REL && section.type != llvm::ELF::SHT_RELA) ||
        section.info >= tables.sections.size())
      continue;
    const llvm::StringRef target = tables.sections[section.info].name;
    if (target == ".nv.constant4" || target.starts_with(".text."))
      elf::forEachRelocation(section, [&](const elf::Relocation &relocation) {
        if (relocation.getSymbol() != 0)
          (*relocatedSymbols)[{target == ".nv.constant4" ? kAddressBank : section.info,
                               relocation.r_offset}] = relocation.getSymbol();
      });
  }
  return relocatedSymbols->lookup(place);
}

} // namespace kernlink::device
