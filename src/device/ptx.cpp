// The top level of PTX, by NVIDIA's "Parallel Thread Execution ISA":
//   .version 8.0  .target sm_90a
//   [.visible|.weak] .entry NAME ( .param TYPE NAME, … ) DIRECTIVES { BODY }
//   [.visible|.weak] .global|.const [.attribute(.managed)] [.align N] TYPE NAME[N] [= VALUE], … ;
#include "device/formats.h"
#include "device/ptx_body.h"
#include "device/ptx_lexer.h"
#include "support/limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/MathExtras.h>

namespace kernlink::device {
namespace {

using model::ParameterKind;

struct PtxHeader {
  uint32_t version;
  model::Target target;
};

llvm::Expected<PtxHeader> readPtxHeader(PtxLexer &lexer) {
  const bool hasVersion = lexer.consume(".version");
  const std::optional<uint64_t> major = lexer.number();
  uint32_t minor = 0;
  if (!hasVersion || !major || lexer.next().substr(1).getAsInteger(10, minor))
    return fail("it does not start with a .version");
  std::optional<model::Target> target;
  if (lexer.consume(".target")) {
    do {
      const llvm::StringRef option = lexer.next();
      if (option.starts_with("sm_") || option.starts_with("compute_"))
        target = model::Target::parse(option);
    } while (lexer.consume(","));
  }
  if (!target)
    return fail("no .target names a GPU");
  target->isVirtual = true;
  return PtxHeader{static_cast<uint32_t>(*major * 10 + minor), *target};
}

/// The words before the name of a parameter or variable.
struct PtxType {
  uint64_t size = 0;
  uint64_t alignment = 0;
  ParameterKind kind = ParameterKind::Integer;
  bool managed = false;
};

uint64_t scalarBytes(llvm::StringRef word) {
  return llvm::StringSwitch<uint64_t>(word)
      .Cases({".b8", ".u8", ".s8", ".pred"}, 1)
      .Cases({".b16", ".u16", ".s16", ".f16", ".bf16"}, 2)
      .Cases({".b32", ".u32", ".s32", ".f32", ".f16x2", ".bf16x2"}, 4)
      .Cases({".b64", ".u64", ".s64", ".f64", ".texref", ".samplerref", ".surfref"}, 8)
      .Case(".b128", 16)
      .Default(0);
}

uint32_t clamped(uint64_t value) { return std::min<uint64_t>(value, UINT32_MAX); }

class PtxReader {
public:
  PtxReader(ByteView bytes, Depth depth, model::NamePool &names, model::Image &image)
      : lexer(bytes.text()), depth(depth), names(names), image(image) {}

  llvm::Error read() {
    llvm::Error error = readModule();
    if (error)
      return because(model::Cause::DamagedPtx,
                     within(format("line {0}", lexer.line()), std::move(error)));
    return error;
  }

private:
  llvm::Error readModule() {
    KL_TRY(const PtxHeader header, readPtxHeader(lexer));
    image.version = header.version;
    for (llvm::StringRef token = lexer.next(); !token.empty(); token = lexer.next()) {
      if (token == ".entry")
        KL_CHECK(readEntry());
      else if (token == ".global" || token == ".const")
        KL_CHECK(readVariables(token == ".const"));
      else if (token == ".func")
        KL_CHECK(readFunction());
      else if (token == ".extern" || token == ".section")
        KL_CHECK(skipToEnd().takeError());
      else if (token == "{" || token == "}" || token.front() == '\0')
        return fail("stray text outside any function");
    }
    // Only now, as a kernel may call a function that is defined after it.
    for (auto [kernel, body] : llvm::zip(image.kernels, bodies)) {
      if (depth == Depth::Tables) {
        kernel.body = model::Body::Unknown;
        continue;
      }
      if (const std::optional<Effects> effects = ptxEffects(body.text, body.parameterNames, scope))
        effects->applyTo(kernel, names);
      kernel.digest = ptxDigest(body.text);
    }
    return llvm::Error::success();
  }

  /// `.func (RESULT) NAME (PARAMETERS) { BODY }`
  llvm::Error readFunction() {
    if (lexer.consume("("))
      while (!lexer.peek().empty() && lexer.next() != ")") {
      }
    const llvm::StringRef name = lexer.peek();
    KL_TRY(const std::optional<llvm::StringRef> body, skipToEnd());
    if (body)
      scope.functionBodies[name] = *body;
    return llvm::Error::success();
  }

  llvm::Expected<llvm::StringRef> block() {
    if (const std::optional<llvm::StringRef> text = lexer.block())
      return *text;
    return fail("the text ends before a closing brace");
  }

  /// Passes a declaration's `;` or a definition's body, which it returns. Notes the directives
  /// on the way in `kernel`.
  llvm::Expected<std::optional<llvm::StringRef>> skipToEnd(model::Kernel *kernel = nullptr) {
    for (llvm::StringRef token = lexer.next(); !token.empty(); token = lexer.next()) {
      if (token == ";")
        return std::nullopt;
      if (token == "{")
        return block();
      if (token == ".pragma") {
        while (!lexer.peek().empty() && lexer.next() != ";") {
        }
      } else if (kernel && token == ".reqntid") {
        kernel->bounds.block = readShape();
        kernel->requiredThreads = model::volumeOf(kernel->bounds.block);
      } else if (kernel && token == ".blocksareclusters") {
        kernel->bringsOwnShape = true;
      } else if (kernel && token == ".maxntid") {
        kernel->bounds.maxThreads = model::volumeOf(readShape());
      } else if (kernel && token == ".reqnctapercluster") {
        kernel->bounds.cluster = readShape();
        kernel->clusterBlocks = model::volumeOf(kernel->bounds.cluster);
      }
    }
    return fail("the text ends inside a declaration");
  }

  model::Shape readShape() {
    model::Shape shape = {1, 1, 1};
    for (uint32_t &length : shape) {
      length = clamped(lexer.number().value_or(1));
      if (!lexer.consume(","))
        break;
    }
    return shape;
  }

  llvm::Expected<llvm::StringRef> readName() {
    const llvm::StringRef name = lexer.next();
    if (name.size() > kMaxNameBytes)
      return fail("a name is longer than the limit of {0} bytes", kMaxNameBytes);
    if (name.empty() || !(llvm::isAlpha(name[0]) || llvm::StringRef("_$%").contains(name[0])))
      return fail("expected a name");
    return name;
  }

  llvm::Expected<PtxType> readType() {
    PtxType type;
    uint64_t lanes = 1;
    while (lexer.peek().starts_with(".")) {
      const llvm::StringRef word = lexer.next();
      if (const uint64_t bytes = scalarBytes(word)) {
        type.size = bytes;
        if (word == ".f32" || word == ".f64")
          type.kind = ParameterKind::Float;
        else if (word == ".b16" || word == ".b32" || word == ".b64") // Bits may be either.
          type.kind = ParameterKind::Unknown;
      } else if (word == ".align") {
        const uint64_t alignment = lexer.number().value_or(0);
        if (type.kind != ParameterKind::Pointer) // After .ptr it describes what is pointed to.
          type.alignment = alignment;
      } else if (word == ".ptr") {
        type.kind = ParameterKind::Pointer;
      } else if (word == ".v2" || word == ".v4" || word == ".v8") {
        lanes = word[2] - '0';
      } else if (word == ".attribute") {
        for (llvm::StringRef inner = word; !inner.empty() && inner != ")"; inner = lexer.next())
          type.managed |= inner == ".managed";
        lexer.consume(")"); // Of .attribute(.unified(…)).
      }
    }
    if (type.size == 0)
      return fail("expected a type");
    type.size *= lanes;
    type.alignment = std::clamp<uint64_t>(type.alignment, type.size, UINT32_MAX);
    if (lanes > 1)
      type.kind = ParameterKind::Aggregate;
    return type;
  }

  /// The product of the `[N]` that follow, if any do. `[]` counts as 0.
  llvm::Expected<std::optional<uint64_t>> readExtents() {
    std::optional<uint64_t> count;
    while (lexer.consume("[")) {
      const std::optional<uint64_t> extent = lexer.peek() == "]" ? 0 : lexer.number();
      if (!extent || !lexer.consume("]"))
        return fail("expected an array size");
      count = llvm::SaturatingMultiply(count.value_or(1), *extent);
    }
    return count;
  }

  llvm::Error readParameters(model::Kernel &kernel, std::vector<llvm::StringRef> &parameterNames) {
    if (!lexer.consume("(") || lexer.consume(")"))
      return llvm::Error::success();
    llvm::SmallVector<model::Parameter, 32> parameters;
    uint64_t end = 0;
    do {
      KL_TRY(const PtxType type, readType());
      KL_TRY(parameterNames.emplace_back(), readName());
      KL_TRY(const std::optional<uint64_t> count, readExtents());
      const uint64_t offset = llvm::alignTo(end, type.alignment);
      end = llvm::SaturatingMultiplyAdd(type.size, count.value_or(1), offset);
      if (end > INT32_MAX)
        return fail("the parameters take more than 2 GiB");
      parameters.push_back(
          {clamped(offset), clamped(end - offset), count ? ParameterKind::Aggregate : type.kind});
    } while (lexer.consume(","));
    kernel.parameters = names.internList<model::Parameter>(parameters);
    return lexer.consume(")") ? llvm::Error::success() : fail("expected ')' after the parameters");
  }

  /// Adds up the `.shared` and `.local` declarations, which compilers put first in a body.
  void readStorage(llvm::StringRef body, model::Kernel &kernel) {
    const PtxLexer outer = std::exchange(lexer, PtxLexer(body));
    while (lexer.peek().starts_with(".") && lexer.peek() != ".loc") {
      const llvm::StringRef space = lexer.next();
      if (space == ".shared" || space == ".local") {
        const PtxType type = llvm::expectedToOptional(readType()).value_or(PtxType{});
        lexer.next();
        const auto count = llvm::expectedToOptional(readExtents()).value_or(0).value_or(1);
        uint32_t &total = space == ".shared" ? kernel.sharedBytes : kernel.stackBytes;
        total = clamped(llvm::SaturatingMultiplyAdd<uint64_t>(type.size, count, total));
      }
      for (llvm::StringRef token = space; !token.empty() && token != ";";)
        token = lexer.next();
    }
    lexer = outer;
  }

  llvm::Error readEntry() {
    KL_TRY(const llvm::StringRef name, readName());
    model::Kernel kernel{.name = names.intern(name)};
    std::vector<llvm::StringRef> parameterNames;
    KL_CHECK(readParameters(kernel, parameterNames));
    KL_TRY(const std::optional<llvm::StringRef> body, skipToEnd(&kernel));
    if (!body)
      return llvm::Error::success();
    kernel.codeBytes = clamped(body->size());
    readStorage(*body, kernel);
    bodies.push_back({*body, std::move(parameterNames)});
    image.kernels.push_back(kernel);
    return llvm::Error::success();
  }

  /// Passes a variable's value, up to the `,` or `;` after it. Returns what its braces hold.
  llvm::Expected<llvm::StringRef> readInitializer() {
    if (!lexer.consume("="))
      return "";
    if (lexer.consume("{"))
      return block();
    while (!llvm::is_contained({"", ",", ";"}, lexer.peek()))
      lexer.next();
    return "";
  }

  llvm::Error readVariables(bool isConstant) {
    KL_TRY(const PtxType type, readType());
    const model::Memory writable = type.managed ? model::Memory::Managed : model::Memory::Global;
    do {
      KL_TRY(const llvm::StringRef name, readName());
      KL_TRY(std::optional<uint64_t> count, readExtents());
      KL_TRY(const llvm::StringRef initializer, readInitializer());
      if (count == 0 && !initializer.empty())
        count = initializer.count(',') + 1;
      scope.initializers[name] = initializer;
      if (!isCompilerMadeName(name))
        image.variables.push_back({names.intern(name),
                                   llvm::SaturatingMultiply(type.size, count.value_or(1)),
                                   isConstant ? model::Memory::Constant : writable});
    } while (lexer.consume(","));
    return lexer.consume(";") ? llvm::Error::success() : fail("expected ';' after a variable");
  }

  PtxLexer lexer;
  Depth depth;
  model::NamePool &names;
  model::Image &image;
  PtxScope scope;
  struct Body {
    llvm::StringRef text;
    std::vector<llvm::StringRef> parameterNames;
  };
  std::vector<Body> bodies; ///< One for each of the image's kernels.
};

} // namespace

bool isPtx(ByteView bytes) {
  PtxLexer lexer(bytes.text().take_front(kMiB));
  return lexer.next() == ".version" && lexer.number();
}

llvm::Expected<model::Target> ptxTarget(ByteView bytes) {
  PtxLexer lexer(bytes.text());
  KL_TRY(const PtxHeader header, because(model::Cause::DamagedPtx, readPtxHeader(lexer)));
  return header.target;
}

llvm::Error readPtx(ByteView bytes, Depth depth, model::NamePool &names, model::Image &image) {
  return PtxReader(bytes, depth, names, image).read();
}

} // namespace kernlink::device
