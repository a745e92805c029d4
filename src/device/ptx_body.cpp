// The same test as for machine code (sass.cpp): no path writes data before it traps or ends.
// Unlike machine code, PTX keeps what nothing uses, so we follow which values matter.
#include "device/ptx_body.h"

#include "device/ptx_lexer.h"
#include "support/byte_search.h"
#include "support/limits.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace kernlink::device {
namespace {

/// The start of the text that `{110, 101, 0}` spells.
std::string spelledText(llvm::StringRef initializer) {
  PtxLexer lexer(initializer.take_front(2048));
  std::string text;
  do {
    text += static_cast<char>(lexer.number().value_or(0));
  } while (lexer.consume(","));
  return text;
}

/// The one directive without a semicolon: `.loc 1 2 3, function_name f+4, inlined_at 1 2 3`.
void skipLocation(PtxLexer &lexer) {
  const auto skipNumbers = [&] {
    while (PtxLexer(lexer).number())
      lexer.next();
  };
  for (skipNumbers(); lexer.consume(","); skipNumbers()) {
    if (lexer.next() == "function_name") {
      lexer.next();
      lexer.consume("+");
    }
  }
}

struct PtxStatement {
  llvm::StringRef guard;
  llvm::StringRef operation; ///< Or a label.
  bool isLabel = false;
  llvm::SmallVector<llvm::StringRef, 4> modifiers = {};
  llvm::SmallVector<llvm::StringRef, 6> operands = {}; ///< Only the names among them.
  size_t results = 0;                                  ///< How many of those it writes.

  bool has(llvm::StringRef modifier) const { return llvm::is_contained(modifiers, modifier); }
  bool storesPrivately() const {
    return operation == "st" &&
           (has(".param") || has(".local") || (!operands.empty() && operands[0] == "%SP"));
  }
  bool writesData() const {
    return (operation == "st" && !storesPrivately() && !has(".shared")) ||
           llvm::is_contained({"atom", "red", "sust"}, operation);
  }
};

std::optional<PtxStatement> nextStatement(PtxLexer &lexer) {
  PtxStatement statement;
  llvm::StringRef token = lexer.next();
  for (; token == "{" || token == "}" || token == ".loc"; token = lexer.next())
    if (token == ".loc")
      skipLocation(lexer);
  if (token == "@") {
    lexer.consume("!");
    statement.guard = lexer.next();
    token = lexer.next();
  }
  if (token.empty())
    return std::nullopt;
  statement.operation = token;
  statement.isLabel = lexer.consume(":");
  for (int nesting = 0; !statement.isLabel && !(token = lexer.next()).empty() && token != ";";) {
    if (token[0] == '.' && statement.operands.empty())
      statement.modifiers.push_back(token);
    else if (llvm::isAlpha(token[0]) || token[0] == '%' || token[0] == '$' || token[0] == '_')
      statement.operands.push_back(token);
    else if (token == "{" || token == "(" || token == "}" || token == ")")
      nesting += token == "{" || token == "(" ? 1 : -1;
    else if (token == "," && nesting == 0 && statement.results == 0)
      statement.results = statement.operands.size();
    if (token == ")" && statement.operation == "call" && statement.results == 0 &&
        statement.operands.size() == 1 && lexer.peek() == ",")
      statement.operands.clear(); // The return value: `call (retval0), f, (param0)`.
  }
  return statement;
}

/// These only compute a register.
bool isArithmetic(llvm::StringRef operation) {
  return llvm::is_contained({"mov", "cvta", "cvt", "add", "sub", "mul", "mad",  "div",  "rem",
                             "shl", "shr",  "or",  "and", "xor", "not", "setp", "selp", "min",
                             "max", "neg",  "abs", "fma", "bfe", "bfi", "prmt", "shf"},
                            operation);
}

class PtxBodyReader {
public:
  PtxBodyReader(llvm::ArrayRef<llvm::StringRef> parameters, const PtxScope &scope, Effects &effects,
                size_t &textLeft)
      : parameters(parameters), scope(scope), effects(effects), textLeft(textLeft) {}

  /// False if the body may write data. A pass goes in the order of the text, so a branch
  /// backwards takes another.
  bool read(llvm::StringRef body) {
    for (bool again = true; again; again = std::exchange(learnedMore, false) && branchesBack) {
      if (body.size() > textLeft || depth > kMaxDeviceCallDepth) {
        effects.isPartial = true;
        return true;
      }
      textLeft -= body.size();
      isLive = true;
      sawDeadWork = false;
      PtxLexer lexer(body);
      while (const std::optional<PtxStatement> statement = nextStatement(lexer))
        if (!step(*statement))
          return false;
    }
    returns |= isLive;
    effects.returns |= returns && depth == 0;
    effects.loops |= branchesBack;
    effects.hasDeadWork |= sawDeadWork;
    effects.printsInput |= effects.prints && stored != 0;
    effects.dependsOnData |= (deciding & kFromMemory) != 0;
    for (const auto [index, load] : llvm::enumerate(parameterLoads))
      if (((deciding | stored) >> index) & 1)
        effects.usedBytes += load.second;
    return true;
  }

private:
  /// What a value comes from: a bit for each load of a parameter, and this one.
  using Sources = uint64_t;
  static constexpr Sources kFromMemory = Sources{1} << 63;

  bool step(const PtxStatement &statement) {
    const llvm::StringRef operation = statement.operation;
    if (statement.isLabel) {
      isLive |= reached.contains(operation);
      passed.insert(operation);
    } else if (!isLive) {
      sawDeadWork |= statement.writesData();
    } else if (!operation.starts_with(".")) {
      deciding |= sources.lookup(statement.guard);
      effects.branches |= !statement.guard.empty();
      return execute(statement);
    }
    return true;
  }

  bool execute(const PtxStatement &statement) {
    const llvm::StringRef operation = statement.operation;
    bool goesOn = false;
    if (operation == "trap" || operation == "brkpt") {
      effects.traps = true;
    } else if (operation == "ret" || operation == "exit") {
      returns = true;
    } else if (operation == "bra" && !statement.operands.empty()) {
      learnedMore |= reached.insert(statement.operands[0]).second;
      branchesBack |= passed.contains(statement.operands[0]);
    } else if (operation == "call") {
      const std::optional<bool> comesBack =
          statement.operands.empty() ? std::nullopt : call(statement.operands[0]);
      if (!comesBack)
        return false;
      goesOn = *comesBack;
    } else {
      return operation == "bar" || compute(statement);
    }
    isLive = goesOn || !statement.guard.empty();
    return true;
  }

  /// Whether it returns. Nothing if it may write data.
  std::optional<bool> call(llvm::StringRef callee) {
    if (effects.call(callee))
      return callee != "__assertfail";
    const auto body = scope.functionBodies.find(callee);
    PtxBodyReader helper({}, scope, effects, textLeft);
    helper.depth = depth + 1;
    if (body == scope.functionBodies.end() || !helper.read(body->second))
      return std::nullopt;
    // One that returns may decide anything by its arguments.
    if (helper.returns)
      deciding |= stored;
    return helper.returns;
  }

  bool compute(const PtxStatement &statement) {
    const bool isStore = statement.storesPrivately();
    const bool isLoad = statement.operation == "ld";
    if (!isStore && !isLoad && !isArithmetic(statement.operation))
      return false;
    Sources from = isLoad && !statement.has(".param") && !statement.has(".local") ? kFromMemory : 0;
    if (isLoad && statement.has(".local"))
      from |= stored;
    const llvm::ArrayRef<llvm::StringRef> operands = statement.operands;
    for (const llvm::StringRef operand : operands.drop_front(statement.results)) {
      from |= sources.lookup(operand);
      if (llvm::is_contained(parameters, operand)) {
        // With a parameter's address, code can read any of it.
        if (!isLoad || parameterLoads.size() == 63)
          return false;
        from |= sourceOf(operand.begin(), statement);
      }
      const auto variable = scope.initializers.find(operand);
      if (variable != scope.initializers.end() &&
          !effects.use(operand, spelledText(variable->second)))
        return false;
    }
    if (isStore)
      stored |= from;
    effects.copiesInput |= isStore && from != 0 && operands[0] == "%SP";
    for (const llvm::StringRef result : operands.take_front(isStore ? 0 : statement.results)) {
      Sources &known = sources[result];
      learnedMore |= (from & ~known) != 0;
      known |= from;
    }
    return true;
  }

  Sources sourceOf(const char *place, const PtxStatement &load) {
    auto *known = llvm::find_if(parameterLoads, [&](const auto &at) { return at.first == place; });
    if (known == parameterLoads.end()) {
      uint32_t bits = 64;
      if (!load.modifiers.empty())
        load.modifiers.back().substr(2).getAsInteger(10, bits);
      known = &parameterLoads.emplace_back(place, std::min(bits, 128U) / 8 * load.results);
    }
    return Sources{1} << (known - parameterLoads.begin());
  }

  llvm::ArrayRef<llvm::StringRef> parameters;
  const PtxScope &scope;
  Effects &effects;
  size_t &textLeft;
  unsigned depth = 0;

  llvm::DenseSet<llvm::StringRef> reached;
  llvm::DenseSet<llvm::StringRef> passed;
  llvm::DenseMap<llvm::StringRef, Sources> sources;
  llvm::SmallVector<std::pair<const char *, uint32_t>> parameterLoads; ///< Each with its bytes.
  Sources deciding = 0;
  Sources stored = 0; ///< On the stack or as an argument, and so perhaps printed.
  bool isLive = true;
  bool returns = false;
  bool sawDeadWork = false;
  bool learnedMore = false;
  bool branchesBack = false;
};

/// Compilers leave no store that cannot be reached, except after a trap or a call. So one that
/// comes before any of those spares us the walk.
bool storesBeforeAnyAbort(llvm::StringRef body) {
  const size_t store = findWord(body, "st.global", 0);
  return store != llvm::StringRef::npos &&
         llvm::none_of(std::array{"call", "trap;", "brkpt;"},
                       [&](const char *word) { return holdsWord(body.take_front(store), word); });
}

} // namespace

std::optional<Effects> ptxEffects(llvm::StringRef body, llvm::ArrayRef<llvm::StringRef> parameters,
                                  const PtxScope &scope) {
  Effects effects;
  size_t textLeft = 16 * body.size() + kMiB;
  if (storesBeforeAnyAbort(body) || !PtxBodyReader(parameters, scope, effects, textLeft).read(body))
    return std::nullopt;
  return effects;
}

uint32_t ptxDigest(llvm::StringRef body) {
  // The machine code beside it has a digest at any length, and PTX takes far longer to lex.
  constexpr size_t kLongBytes = 4096;
  if (body.size() > kLongBytes)
    return 0;
  // Labels, literals and the stack are numbered through the module.
  std::string text;
  PtxLexer lexer(body);
  for (llvm::StringRef token = lexer.next(); !token.empty(); token = lexer.next()) {
    if (token == ".loc")
      skipLocation(lexer);
    else if (!token.contains('_') && !token.contains('$') && !token.starts_with("prototype"))
      text += token;
  }
  return llvm::xxh3_64bits(text) | 1;
}

} // namespace kernlink::device
