// A cubin's section headers come last, but its tables come first, in an order that ptxas keeps:
//   ELF header, .shstrtab, .strtab, .symtab, .debug_frame, notes, .nv.info, .nv.compat,
//   .nv.info.<kernel> in the order of the code sections, .nv.callgraph (from CUDA 12 on),
//   .nv.rel.action
// We find each by what it holds. Every part must end exactly where a known next one begins, and
// the parts must agree with each other; on any doubt the caller reads the whole file instead.
#include "device/cubin.h"

#include "support/byte_search.h"

#include <llvm/Support/MathExtras.h>

#include <map>

namespace kernlink::device {
namespace {

using namespace llvm::ELF;

constexpr llvm::StringLiteral kFirstNames =
    llvm::StringLiteral::withInnerNUL("\0.shstrtab\0.strtab\0");
constexpr std::array<char, sizeof(elf::Symbol)> kZeros{};
constexpr llvm::StringRef kNullSymbol(kZeros.data(), kZeros.size());
constexpr uint32_t kLongFrameMark = 0xffffffff;
constexpr uint64_t kCallGraphStart = 0xffffffff00000000;

class PrefixParser {
public:
  explicit PrefixParser(Unpacker &unpacker) : unpacker(unpacker) {}

  std::optional<CubinTables> parse() {
    tables.hasCode = false;
    if (readHeader() && readStrings() && readSymbols() && skipFramesAndNotes() &&
        readAttributes() && matchAttributesToKernels())
      return std::move(tables);
    return std::nullopt;
  }

  uint64_t position() const { return at; }

private:
  /// Decompresses up to `end`. False at the end of the file, where a full read costs no more,
  /// and far into a large one, where a search has most likely missed its mark.
  bool reach(uint64_t end) {
    if (end > Unpacker::kResidentBytes / 2)
      return false;
    if (end > bytes.size())
      bytes = llvm::expectedToOptional(unpacker.prefix(std::max(end, bytes.size() + 8192)))
                  .value_or(ByteView());
    return end <= bytes.size() && bytes.size() < unpacker.size();
  }

  /// Moves to the next `text`.
  bool seek(llvm::StringRef text) {
    while (reach(at + text.size())) {
      if (const size_t found = findWord(bytes.text(), text, at); found != llvm::StringRef::npos) {
        at = found;
        return true;
      }
      at = bytes.size() - text.size() + 1;
    }
    return false;
  }

  ByteView since(uint64_t start) const { return ByteView(bytes.text().slice(start, at)); }

  bool readHeader() {
    at = sizeof(elf::Header);
    if (!reach(at + kFirstNames.size()) || !elf::header(bytes))
      return false;
    tables.header = *elf::header(bytes);
    const uint64_t headerBytes = tables.header.e_shnum * sizeof(Elf64_Shdr);
    if (tables.header.e_machine != EM_CUDA || tables.header.e_type != ET_EXEC ||
        tables.header.e_shstrndx != 1 || headerBytes > unpacker.size() ||
        tables.header.e_shoff > unpacker.size() - headerBytes)
      return false;
    tables.sections.resize(tables.header.e_shnum);
    return bytes.from(at++).startsWith(kFirstNames);
  }

  bool readStrings() {
    if (!seek(kFirstNames))
      return false;
    const uint64_t start = at;
    // The null symbol is the end of a run of zeros. The strings have such runs too.
    while (seek(kNullSymbol)) {
      strings = ByteView(bytes.text().slice(start, at + 1));
      for (at = llvm::alignTo(at, 8);
           reach(at + sizeof(elf::Symbol)) && bytes.readOr<uint64_t>(at, 0) == 0;)
        at += 8;
      const auto first = bytes.readOr(at, elf::Symbol{});
      if (since(start).size() >= strings.size() + sizeof first && isSymbol(first) &&
          first.st_size >> 32 == 0)
        return true;
      // Neither a symbol nor more text: nvlink puts other strings before the usual first ones.
      if (first.st_info != 0 && first.st_info < ' ')
        break;
    }
    return false;
  }

  bool isSymbol(const elf::Symbol &symbol) const {
    const bool startsName = symbol.st_name < strings.size() &&
                            (symbol.st_name == 0 || strings.data()[symbol.st_name - 1] == '\0');
    return startsName && symbol.getBinding() <= STB_WEAK &&
           symbol.st_shndx < tables.sections.size();
  }

  bool readSymbols() {
    const uint64_t start = at - sizeof(elf::Symbol);
    while (reach(at + sizeof(elf::Symbol)) && isSymbol(bytes.readOr(at, elf::Symbol{})))
      at += sizeof(elf::Symbol);
    tables.symbols = elf::SymbolTable(since(start), strings);

    std::vector<uint64_t> sectionSymbols(tables.sections.size());
    for (uint64_t index = 1; index < tables.symbols.size(); ++index) {
      const elf::Symbol symbol = tables.symbols[index];
      if (symbol.getType() == STT_SECTION)
        sectionSymbols[symbol.st_shndx] = index;
      else if (isKernelSymbol(symbol))
        kernels.emplace(symbol.st_shndx, index);
    }
    // A variable's kind is in its section's name. A function in a section of its own would have
    // attributes that we could not tell from a kernel's.
    for (uint64_t index = 1; index < tables.symbols.size(); ++index) {
      const elf::Symbol symbol = tables.symbols[index];
      if (symbol.st_shndx == SHN_UNDEF)
        continue;
      if (symbol.getType() == STT_FUNC && !kernels.contains(symbol.st_shndx))
        return false;
      if (symbol.getType() != STT_OBJECT)
        continue;
      const llvm::StringRef section = nameOf(sectionSymbols[symbol.st_shndx]);
      if (section.empty())
        return false;
      tables.sections[symbol.st_shndx].name = section;
    }
    return true;
  }

  bool skipFramesAndNotes() {
    while (reach(at + 32)) {
      const auto note = bytes.readOr(at, Elf64_Nhdr{});
      uint64_t size = 0;
      if (note.n_namesz == kLongFrameMark)
        size = 12 + std::min(bytes.readOr<uint64_t>(at + 4, 0), unpacker.size());
      else if (note.n_namesz == 12 && bytes.from(at + sizeof note).startsWith("NVIDIA Corp"))
        size = sizeof note + 12 + llvm::alignTo(uint64_t{note.n_descsz}, 4);
      else
        return true;
      constexpr uint32_t kCudaInfoNote = 1000;
      if (note.n_namesz == 12 && note.n_type == kCudaInfoNote)
        tables.sections.push_back(
            {.name = ".note.nv.cuinfo", .bytes = ByteView(bytes.text().substr(at, size))});
      at += size;
    }
    return false;
  }

  /// `.nv.rel.action` is aligned to 8 bytes, and starts with a u64 that is a relocation type.
  bool endsAttributes() const {
    const uint64_t aligned = llvm::alignTo(at, 8);
    return bytes.readOr<uint64_t>(at, 0) == kCallGraphStart ||
           (llvm::is_contained({0x4bU, 0x73U}, bytes.readOr<uint64_t>(aligned, 0)) &&
            (aligned == at || bytes.readOr<uint32_t>(at, 0) == 0));
  }

  /// Each kernel's attributes start with the toolkit's version.
  bool readAttributes() {
    std::vector<uint64_t> starts{at};
    bool hasParameters = false;
    while (reach(at + 16) && !endsAttributes()) {
      const auto head = bytes.readOr<uint32_t>(at, 0);
      const std::optional<Attribute> attribute =
          reach(at + 4 + ((head & 0xff) == 4 ? head >> 16 : 0)) ? attributeAt(bytes, at)
                                                                : std::nullopt;
      if (!attribute)
        return false;
      if (attribute->id == AttributeId::Parameter || attribute->id == AttributeId::LargeParameter)
        hasParameters = true;
      if (attribute->id == AttributeId::ToolkitVersion) {
        // The device link turns the order round, and then these are the next kernel's.
        if (std::exchange(hasParameters, false) &&
            (bankSymbols.empty() || bankSymbols.back().first + 1 != starts.size()))
          return false;
        starts.push_back(at);
      }
      if (attribute->id == AttributeId::ParameterBank)
        bankSymbols.emplace_back(starts.size() - 1, attribute->word(0));
      at += attribute->size();
    }
    starts.push_back(at);
    for (size_t index = 0; index + 1 < starts.size(); ++index)
      streams.emplace_back(bytes.text().slice(starts[index], starts[index + 1]));
    return reach(at + 16);
  }

  bool matchAttributesToKernels() {
    if (streams.size() != kernels.size() + 1)
      return false;
    tables.moduleAttributes = streams[0];
    std::vector<uint64_t> symbolOfStream{0};
    for (const auto &[section, symbol] : kernels) {
      tables.kernelAttributes[section] = streams[symbolOfStream.size()];
      symbolOfStream.push_back(symbol);
    }
    // A kernel with parameters names its own constant bank, which proves the order.
    return llvm::all_of(bankSymbols, [&](const auto &bank) {
      llvm::StringRef name = nameOf(bank.second);
      return bank.first != 0 && name.consume_front(".nv.constant0.") &&
             name == nameOf(symbolOfStream[bank.first]);
    });
  }

  llvm::StringRef nameOf(uint64_t symbol) const {
    return llvm::expectedToOptional(tables.symbols.name(tables.symbols[symbol])).value_or("");
  }

  Unpacker &unpacker;
  ByteView bytes;
  uint64_t at = 0;

  CubinTables tables;
  ByteView strings;
  std::map<uint32_t, uint64_t> kernels; // Symbols, by code section.
  std::vector<ByteView> streams;        // The module's attributes, then each kernel's.
  std::vector<std::pair<size_t, uint32_t>> bankSymbols; // With their streams.
};

} // namespace

bool readCubinPrefix(Unpacker &unpacker, model::NamePool &names, model::Image &image,
                     uint64_t &tableBytes) {
  if (!unpacker.isCompressed())
    return false;
  unpacker.expect(tableBytes + tableBytes / 8);
  PrefixParser parser(unpacker);
  const std::optional<CubinTables> tables = parser.parse();
  if (!tables)
    return false;
  tableBytes = parser.position();
  model::Image result = image;
  if (llvm::errorToBool(readCubinTables(*tables, names, result)))
    return false;
  image = std::move(result);
  return true;
}

} // namespace kernlink::device
