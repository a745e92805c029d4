// A body may be hollow if every instruction that can be reached is one that writes no data: moves,
// arithmetic, loads, stack stores, branches, traps, and calls to print or assert. Any instruction
// that we do not know makes it real.
//
// From sm_70 on an instruction has 16 bytes. Its first 8, as far as nvdisasm's output shows:
//   bits 0-8 operation, 9-11 operand form, 12-15 predicate, 24-31 a register, 32-63 an immediate or
//   else 38-53 the offset and 54-58 the bank of a constant.
#include "device/sass.h"
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/xxhash.h>
#include <set>

namespace kernlink::device {
namespace {

constexpr uint32_t kMaxHollowBytes = 2048;
constexpr uint32_t kFirstWideSm = 70;

enum SassOperation : uint16_t {
  kMove = 0x002,
  kMultiplyAdd = 0x024,
  kHalfMultiplyAdd = 0x031,
  kHalfMultiplyAddMma = 0x035,
  kCall = 0x143,
  kCallNear = 0x144,
  kBranch = 0x147,
  kExit = 0x14d,
  kReturn = 0x150,
  kLoadGlobal = 0x181,
  kTrap = 0x15c,
  kLoadConstant = 0x182,
  kUniformLoadConstant = 0x0b9,
  kUniformLoadConstant2 = 0x1ac,
};

bool isInert(uint16_t operation) {
  switch (operation) {
  case kMove:
  case kMultiplyAdd:
  case kHalfMultiplyAdd:    // Used to load an immediate.
  case kHalfMultiplyAddMma: // And IADD, from sm_100 on.
  case kCall:
  case kCallNear:
  case kBranch:
  case kExit:
  case kReturn:
  case kLoadGlobal:
  case kTrap:
  case kLoadConstant:
  case kUniformLoadConstant:
  case kUniformLoadConstant2:
  case 0x005: // CS2R
  case 0x00c: // ISETP
  case 0x010: // IADD3
  case 0x011: // LEA
  case 0x012: // LOP3
  case 0x019: // SHF
  case 0x025: // IMAD.WIDE
  case 0x036: // VIADD
  case 0x082: // UMOV
  case 0x08c: // UISETP
  case 0x090: // UIADD3
  case 0x092: // ULOP3
  case 0x0a4: // UIMAD
  case 0x118: // NOP
  case 0x119: // S2R
  case 0x141: // BSYNC
  case 0x145: // BSSY
  case 0x146: // YIELD
  case 0x148: // WARPSYNC
  case 0x14e: // LEPC
  case 0x155: // BMOV
  case 0x187: // STL
  case 0x1c3: // S2UR
    return true;
  default:
    return false;
  }
}

struct SassInstruction {
  SassInstruction(ByteView code, uint64_t at)
      : bits(code.readOr<uint64_t>(at, 0)), high(code.readOr<uint64_t>(at + 8, 0)) {}

  uint64_t bits;
  uint64_t high;

  /// A branch has a second predicate at bits 87-90, and a uniform one may stand in for both.
  bool isConditional() const {
    return ((bits >> 12) & 0xf) != 7 ||
           (operation() == kBranch && (((high >> 23) & 0xf) != 7 || form() != 4));
  }
  /// From the next instruction, in words at bits 34-81. From sm_90 on, bits 16-23 are the lowest.
  int64_t distance(uint32_t sm) const {
    const int64_t words = llvm::SignExtend64<48>((bits >> 34) | (high << 30));
    return 4 * (sm < 90 ? words : words * 256 + static_cast<int64_t>((bits >> 16) & 0xff));
  }
  /// How many bytes of the constant it reads, which bits 73-75 tell for a load.
  uint32_t constantBytes() const {
    return loadsConstant() && ((high >> 9) & 7) >= 5 ? 8U << (((high >> 9) & 7) - 5) : 4;
  }
  uint16_t operation() const { return bits & 0x1ff; }
  bool isNeverRun() const { return ((bits >> 12) & 0xf) == 0xf; } // @!PT
  uint32_t form() const { return (bits >> 9) & 7; }
  bool loadsConstant() const {
    return operation() == kLoadConstant || operation() == kUniformLoadConstant ||
           operation() == kUniformLoadConstant2;
  }
  bool readsConstant() const {
    return loadsConstant() || (operation() < 0x100 && (form() == 3 || form() == 5));
  }
  bool isIndexed() const { return operation() == kLoadConstant && ((bits >> 24) & 0xff) != 0xff; }
  uint32_t bank() const { return (bits >> 54) & 0x1f; }
  uint32_t offset() const {
    return (operation() == kUniformLoadConstant2 ? bits >> 37 : bits >> 38) & 0xffff;
  }
};

/// Before sm_70 an instruction has 8 bytes, and every fourth word is scheduling data. We know too
/// few of them to follow a call. One whose top four bits are 4 reads a constant, with its offset
/// in words at bits 20-33 and its bank at 34-38.
std::optional<Effects> narrowEffects(ByteView code, const CodeHints &hints) {
  constexpr uint64_t kLoadStackPointer = 0x4c98078000870001;
  Effects effects;
  for (uint64_t at = 0; code.holds(at, 8); at += 8) {
    const auto bits = code.readOr<uint64_t>(at, 0);
    const uint64_t operation = bits >> 52;
    if (at % 32 == 0 || bits == kLoadStackPointer)
      continue;
    if (bits >> 60 == 4 && ((bits >> 34) & 0x1f) == 0 &&
        ((bits >> 20) & 0x3fff) * 4 >= hints.parameterBase)
      return std::nullopt;
    if (operation == 0xe3a) // BPT
      effects.traps = true;
    else if (operation != 0xe30 && operation != 0xe24 && operation != 0x50b) // EXIT, BRA, NOP
      effects.isPartial = true;
  }
  return effects.isPartial && hints.externs.empty() ? std::nullopt : std::optional(effects);
}

/// The attributes settle nearly every kernel, which spares decompressing its code.
std::optional<model::Body> bodyByAttributes(const model::Kernel &kernel, const CodeHints &hints,
                                            uint32_t sm, bool isCheapToRead) {
  constexpr uint32_t kBytesPerCall = 384; // And as much again for the rest of a hollow body.
  const uint64_t exitCount = hints.exitOffsets.size() / 4;
  const auto firstExit = hints.exitOffsets.readOr<uint32_t>(0, 0);
  const bool isWide = sm >= kFirstWideSm;
  const bool endsAtOnce =
      exitCount == 1 && firstExit <= (isWide ? 0x30 : 0x38) && kernel.codeBytes <= kBytesPerCall;
  // Only the stack pointer's load fits before an exit at 0x10.
  if (endsAtOnce &&
      ((isWide && firstExit == 0x10) || kernel.name.view().ends_with(model::kCubProbeEnding)))
    return model::Body::Empty;
  const bool mayOnlyCall = !hints.externs.empty() &&
                           kernel.codeBytes <= kBytesPerCall * (1 + hints.externCalls.value_or(4));
  // A bounds test comes at the very start, and then its exit is the only one. It takes six
  // registers, which is fewer than most stores do, or eight for a 64-bit index.
  const bool mayGuardWideIndex =
      kernel.registers <= 8 && firstExit >= 0x70 && firstExit <= (sm < 90 ? 0x80 : 0x90);
  const bool mayGuardTrap = exitCount == 1 && isWide &&
                            (kernel.registers <= 6 || mayGuardWideIndex) &&
                            kernel.codeBytes <= kBytesPerCall && kernel.parameters.size() >= 2;
  const bool mayBeHollow =
      mayOnlyCall || exitCount == 0 || endsAtOnce || mayGuardTrap || (isCheapToRead && isWide);
  if (!mayBeHollow || (kernel.codeBytes > kMaxHollowBytes && !mayOnlyCall))
    return model::Body::Real;
  return std::nullopt;
}

/// Walks the paths of a body, for all but what it calls and which literals it uses.
class SassWalk {
public:
  SassWalk(ByteView code, const CodeHints &hints, uint32_t sm, Effects &effects)
      : code(code), hints(hints), sm(sm), effects(effects) {}

  /// False if it may write data.
  bool run() {
    if (!walkFunction(0, 0).has_value())
      return false;
    for (uint64_t at = 0; code.holds(at, 16); at += 16)
      effects.hasDeadWork |=
          !visited.contains(at) && SassInstruction(code, at).operation() == kStoreGlobal;
    effects.usedBytes = 4 * parameterWords.size();
    effects.printsInput = effects.prints && loadsData;
    return true;
  }

  std::set<uint32_t> addressSlots; ///< Offsets in constant bank 4.
  bool callsOut = false;

private:
  static constexpr uint16_t kStoreGlobal = 0x186;

  /// Whether it returns. Nothing if it may write data.
  std::optional<bool> walkFunction(uint64_t start, unsigned depth) {
    if (const auto [known, isNew] = functions.try_emplace(start, true); !isNew)
      return known->second;
    bool returns = false;
    for (std::vector<uint64_t> pending{start}; !pending.empty();) {
      const uint64_t at = pending.back();
      pending.pop_back();
      if (!code.holds(at, 16) || !visited.insert(at).second)
        continue;
      const SassInstruction instruction(code, at);
      const uint64_t target = at + 16 + instruction.distance(sm);
      std::optional<bool> goesOn = instruction.isNeverRun() ? true : step(instruction);
      if (goesOn && !instruction.isNeverRun()) {
        returns |= instruction.operation() == kReturn;
        if (instruction.operation() == kBranch)
          pending.push_back(target);
        else if (instruction.operation() == kCallNear)
          goesOn =
              depth < 4 && code.holds(target, 16) ? walkFunction(target, depth + 1) : std::nullopt;
      }
      if (!goesOn)
        return std::nullopt;
      if (*goesOn || instruction.isConditional())
        pending.push_back(at + 16);
    }
    return functions[start] = returns;
  }

  /// Whether the next instruction follows. Nothing if this one may write data.
  std::optional<bool> step(const SassInstruction &instruction) {
    const uint16_t operation = instruction.operation();
    if (!isInert(operation) || (instruction.readsConstant() && !readConstant(instruction)))
      return std::nullopt;
    effects.traps |= operation == kTrap;
    effects.dependsOnData |= loadsData && instruction.isConditional();
    loadsData |= operation == kLoadGlobal;
    callsOut |= operation == kCall;
    // ptxas keeps the code after a failed assertion, and that is the last of the calls.
    if (operation == kCall && effects.asserts)
      return ++calls < hints.externCalls.value_or(effects.prints ? 2 : 1);
    return operation != kTrap && operation != kBranch && operation != kExit && operation != kReturn;
  }

  bool readConstant(const SassInstruction &instruction) {
    if (instruction.isIndexed())
      return instruction.bank() == 4;
    if (instruction.bank() == 4)
      addressSlots.insert(instruction.offset() & ~7U);
    for (uint32_t at = 0; instruction.bank() == 0 && at < instruction.constantBytes(); at += 4)
      if (instruction.offset() >= hints.parameterBase)
        parameterWords.insert(instruction.offset() + at);
    return instruction.bank() == 0 || instruction.bank() == 4;
  }

  ByteView code;
  const CodeHints &hints;
  uint32_t sm;
  Effects &effects;
  std::set<uint64_t> visited;
  std::map<uint64_t, bool> functions; ///< Whether each returns.
  std::set<uint32_t> parameterWords;
  uint32_t calls = 0;
  bool loadsData = false;
};

/// Leaves out where constants and addresses lie, since that depends on the rest of the module.
uint32_t sassDigest(ByteView code) {
  std::vector<uint64_t> words;
  for (uint64_t at = 0; code.holds(at, 16); at += 16) {
    const SassInstruction instruction(code, at);
    if (instruction.operation() == kCall || instruction.operation() == kCallNear)
      return 0;
    words.push_back(instruction.readsConstant() && instruction.bank() != 0 ? instruction.operation()
                                                                           : instruction.bits);
  }
  return llvm::xxh3_64bits(
             llvm::ArrayRef(reinterpret_cast<const uint8_t *>(words.data()), 8 * words.size())) |
         1;
}

} // namespace

bool SassClassifier::classify(model::Kernel &kernel, uint32_t section, const CodeHints &hints,
                              model::NamePool &names) {
  if (tables.isCheapToRead && sm >= kFirstWideSm && kernel.codeBytes <= kMaxDigestedBytes)
    kernel.digest =
        sassDigest(ByteView(tables.sections[section].bytes.text().take_front(kMaxDigestedBytes)));
  if (const std::optional<model::Body> body =
          bodyByAttributes(kernel, hints, sm, tables.isCheapToRead)) {
    kernel.body = *body;
    return true;
  }
  if (!tables.hasCode)
    return false;
  const ByteView code = tables.sections[section].bytes;
  if (code.empty())
    return true;
  const ByteView start(code.text().take_front(kMaxHollowBytes));
  if (std::optional<Effects> effects =
          sm >= kFirstWideSm ? effectsOf(start, section, hints) : narrowEffects(start, hints)) {
    effects->isPartial |= start.size() < code.size();
    effects->applyTo(kernel, names);
  }
  return true;
}

std::optional<Effects> SassClassifier::effectsOf(ByteView code, uint32_t section,
                                                 const CodeHints &hints) {
  Effects effects;
  for (uint64_t at = 0; hints.externs.holds(at, 4); at += 4)
    if (!useSymbol(hints.externs.readOr<uint32_t>(at, 0), effects))
      return std::nullopt;
  SassWalk walk(code, hints, sm, effects);
  if (!walk.run())
    return std::nullopt;
  indexRelocations();
  for (const uint32_t slot : walk.addressSlots) {
    const auto symbol = relocatedSymbols.find({addressBank, slot});
    if (symbol == relocatedSymbols.end() || !useSymbol(symbol->second, effects))
      return std::nullopt;
  }
  // Older and relocatable code has its addresses in the instructions themselves.
  for (auto symbol = relocatedSymbols.lower_bound({section, 0});
       symbol != relocatedSymbols.end() && symbol->first.first == section; ++symbol)
    if (tables.symbols.sectionIndex(symbol->second) != section &&
        !useSymbol(symbol->second, effects))
      return std::nullopt;
  if (walk.callsOut != (effects.prints || effects.asserts))
    return std::nullopt;
  return effects;
}

bool SassClassifier::useSymbol(uint64_t index, Effects &effects) const {
  const elf::Symbol symbol = tables.symbols[index];
  const llvm::StringRef name = llvm::expectedToOptional(tables.symbols.name(symbol)).value_or("");
  const uint32_t section = tables.symbols.sectionIndex(index);
  if (section == 0 || section >= tables.sections.size())
    return effects.call(name);
  return effects.use(name,
                     tables.sections[section].bytes.text().substr(symbol.st_value, symbol.st_size));
}

void SassClassifier::indexRelocations() {
  if (std::exchange(indexed, true))
    return;
  for (const elf::Section &section : tables.sections) {
    if ((section.type != llvm::ELF::SHT_REL && section.type != llvm::ELF::SHT_RELA) ||
        section.info >= tables.sections.size())
      continue;
    const elf::Section &target = tables.sections[section.info];
    if (target.name == ".nv.constant4")
      addressBank = section.info;
    else if (!target.name.starts_with(".text.") || target.size > kMaxHollowBytes)
      continue;
    elf::forEachRelocation(section, [&](const elf::Relocation &relocation) {
      if (relocation.getSymbol() != 0)
        relocatedSymbols[{section.info, relocation.r_offset}] = relocation.getSymbol();
    });
  }
}

} // namespace kernlink::device
