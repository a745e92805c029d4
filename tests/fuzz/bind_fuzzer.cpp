// Binds arbitrary bytes, and aborts if text from the input reaches the output as anything but a
// name, a string or a comment. To get past the readers quickly, an input that starts with "_Z" is
// taken as a kernel's name, and one that starts with "#" as a header. One that starts with "{" is
// Triton's metadata, and from its second line on the IR.
#include "bind/bind.h"
#include "bind/read/symbol.h"
#include "fuzz.h"
#include "support/error.h"
#include "support/output_file.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Regex.h>

namespace kernlink::fuzz {
namespace {

void requireOfLine(bool condition, const char *rule, llvm::StringRef line) {
  if (!condition)
    llvm::report_fatal_error(llvm::Twine(rule) + ": " + line.take_front(1000));
}

/// The line without its comment, and with each string literal emptied.
std::string codeOf(llvm::StringRef line) {
  std::string code;
  bool isInString = false;
  for (size_t at = 0; at < line.size(); ++at) {
    if (!isInString && line.substr(at).starts_with("//"))
      break;
    isInString ^= line[at] == '"';
    if (isInString && line[at] == '\\')
      ++at;
    else if (!isInString)
      code += line[at];
  }
  requireOfLine(!isInString, "a string does not end on its line", line);
  return code;
}

void checkLine(llvm::StringRef line, llvm::StringRef code) {
  static const llvm::Regex ourDirective("^#(if|ifdef|ifndef|else|endif|undef|define|pragma) ?|"
                                        "^#include (<[a-z0-9_/.]+>|\")$");
  static const llvm::Regex plainLabel(R"(__asm__\("[A-Za-z_]([A-Za-z0-9_$]|\\[23][0-7]{2})*"\))");
  static const llvm::Regex jump(
      R"(__asm__\("lea kernlink_[0-9a-z_]+\(%rip\), %r11\\n jmp kernlink_[0-9a-z_]+"\))");
  requireOfLine(llvm::all_of(line, llvm::isPrint), "not printable ASCII", line);
  requireOfLine(!line.ends_with("\\") && !line.contains("??"), "a splice or trigraph", line);
  requireOfLine(code.find_first_of("\\'`@$") == llvm::StringRef::npos && !code.contains("/*"),
                "a character that we never write", line);
  requireOfLine(!code.contains('#') || ourDirective.match(code), "a foreign directive", line);
  requireOfLine(code.count(';') <= 1 || code.ltrim().starts_with("for ("), "a second statement",
                line);
  requireOfLine(!code.contains(" __asm__(\")") || plainLabel.match(line) || jump.match(line),
                "an odd symbol", line);
}

/// Most lines are the same for every input, and checking takes longer than writing them.
const std::string &bracketsOfCheckedLine(llvm::StringRef line) {
  static llvm::StringMap<std::string> checked;
  if (checked.size() > 20000)
    checked.clear();
  const auto [entry, isNew] = checked.try_emplace(line);
  if (isNew) {
    entry->second = codeOf(line);
    checkLine(line, entry->second);
    std::erase_if(entry->second, [](char c) { return !llvm::StringRef("()[]").contains(c); });
  }
  return entry->second;
}

void checkGenerated(llvm::StringRef text) {
  requireOfLine(!text.empty(), "nothing to check", text);
  std::string open;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    for (const char c : bracketsOfCheckedLine(line)) {
      if (c == '(' || c == '[') {
        open += c == '(' ? ')' : ']';
      } else {
        requireOfLine(open.ends_with(c), "an unmatched bracket", line);
        open.pop_back();
      }
    }
  }
  requireOfLine(open.empty(), "an unclosed bracket", open);
}

template <class Generate>
void checkEachLanguage(size_t seed, bind::Options options, Generate generate) {
  for (const bind::Language language : {bind::Language::Cpp, bind::Language::C}) {
    options.language = language;
    options.api = seed % 2 == 0 ? bind::Api::Runtime : bind::Api::Driver;
    const auto generated = llvm::expectedToOptional(generate(options));
    if (!generated)
      continue;
    // The header's opening is fixed text, and the source ends with the image as numbers.
    checkGenerated(llvm::StringRef(generated->header).split("-Wunused-variable\"").second);
    checkGenerated(llvm::StringRef(generated->source).split("\n__asm__(\".pushsection").first);
  }
}

void bindAndCheck(llvm::StringRef image, const bind::Options &options) {
  checkEachLanguage(image.size(), options, [&](const bind::Options &each) {
    return bind::generate({{"input", image}}, each);
  });
}

std::string ptxWith(llvm::StringRef name, size_t parameterCount) {
  const std::vector<std::string> parameters(parameterCount, ".param .u64 p");
  return kernlink::format(".version 8.0\n.target sm_80\n.global .u32 v;\n"
                          ".visible .entry {0}({1}) {{ ret; }\n",
                          name, llvm::join(parameters, ", "));
}

void bindTritonAndCheck(llvm::StringRef input, const bind::Options &options) {
  const auto [metadata, ir] = input.split('\n');
  auto compiled = llvm::expectedToOptional(bind::triton::parseCompiled(metadata, ir));
  if (!compiled)
    return;
  compiled->label = std::exchange(compiled->name, "k");
  compiled->image = ptxWith("k", compiled->arguments.size() + 2);
  bind::triton::Compiled variant = *compiled;
  variant.target += "a";
  ++variant.settings.sharedBytes;
  checkEachLanguage(input.size(), options, [&](const bind::Options &each) {
    return bind::generateForTriton({*compiled, variant}, each);
  });
}

} // namespace

void bindTarget(ByteView bytes) {
  const llvm::StringRef input = bytes.text();
  bind::Options options{.prefix = "out", .rawParameters = true};
  if (input.starts_with("_Z")) {
    const bind::Symbol symbol = bind::parseSymbol(input);
    bindAndCheck(ptxWith(input, symbol.parameters ? symbol.parameters->size() : 0), options);
  } else if (input.starts_with("{")) {
    bindTritonAndCheck(input, options);
  } else if (input.starts_with("#")) {
    llvm::SmallString<128> path;
    llvm::sys::fs::createUniquePath("kernlink-%%%%%%%%.h", path, /*MakeAbsolute=*/true);
    const llvm::FileRemover remover(path);
    llvm::cantFail(writeFiles({{path, input}}));
    options.headers = {path.str().str()};
    bindAndCheck(ptxWith("k", 2), options);
  } else {
    bindAndCheck(input, options);
  }
}

} // namespace kernlink::fuzz
