// cudafe++ keeps the device's code in the host's text, but under `#if 0`. What we look for is:
//   a kernel           void f(int) ;  #if 0 {…} #endif
//   a kernel template  template<class T> void f(T t) {__wrapper__device_stub_f<T>(t);return;}
//                      where, in a namespace, the call starts with ::outer::inner::
//   a device lambda    __nv_dl_wrapper_t<TAG, TYPES…>(TAG{}, CAPTURES…)  #if 0 […](…) { } {…}
//   #endif one for both sides __nv_hdl_create_wrapper_t<…>::__nv_hdl_create_wrapper([…](…) {…},
//   CAPTURES…)
// No edit adds a line, so the line markers stay true.
#include "launcher/nvcc/host_probe.h"

#include "launcher/nvcc/copy_calls.h"
#include "launcher/nvcc/token_reader.h"
#include "support/demangle.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace kernlink::nvcc {
namespace {

using llvm::StringRef;

constexpr StringRef kTemplateStub = "__wrapper__device_stub_";

/// The names of the captures, from the values that the wrapper is given and the lambda's own list.
std::vector<std::string> captureNames(llvm::ArrayRef<StringRef> values,
                                      std::vector<StringRef> written) {
  std::vector<std::string> names;
  for (const StringRef value : values)
    names.push_back(isIdentifier(value) || value == "*this" ? value.str() : "");
  // Those that are written out come first. One with an initializer has a name of its own.
  llvm::erase_if(written, [](StringRef capture) { return capture == "=" || capture == "&"; });
  for (auto [name, capture] : llvm::zip(names, written)) {
    if (capture.contains('<')) // Its commas may have misled us.
      return {};
    if (const StringRef first = TokenReader(capture).take(); isIdentifier(first))
      name = first;
  }
  return names;
}

void takeThroughBrace(TokenReader &reader) {
  while (!reader.take().empty() && reader.last() != "{")
    if (reader.last() == "(")
      reader.takeList();
}

/// C++ for the address of the kernel or variable with this symbol.
std::string addressOfSymbol(StringRef symbol) {
  const std::string spelled = demangled(symbol);
  StringRef name = spelled;
  if (!name.ends_with(")"))
    return format("__builtin_addressof(::{0})", name);
  size_t start = name.size() - 1;
  for (int depth = 1; depth > 0 && start > 0;) {
    --start;
    depth += (name[start] == ')') - (name[start] == '(');
  }
  const StringRef parameters = name.substr(start);
  name = name.take_front(start);
  name.consume_front("void ");
  return format("static_cast<void (*){0}>(&::{1})", parameters, name);
}

class HostRewriter {
public:
  HostRewriter(StringRef text, const ProbeExtras &extras) : text(text) { probe.extras = extras; }

  llvm::Expected<HostProbe> rewrite(const Stub &stub) {
    StringRef stubInclude;
    for (StringRef rest = text; !rest.empty();) {
      const auto [line, following] = rest.split('\n');
      rest = following;
      if (const std::optional<LineMarker> marker = asLineMarker(line)) {
        position = {marker->line, marker->file.empty() ? position.file : marker->file};
      } else if (line.starts_with("#include \"") && line.ends_with(".stub.c\"")) {
        stubInclude = line;
      } else if (!line.starts_with("#")) {
        markKernels(line, following);
        markLambdas(line);
      }
    }
    if (stubInclude.empty())
      return fail("the host's text does not include a stub file");
    replace(stubInclude, tableOf(stub));

    probe.source = format("extern \"C\" void {0}();", kKernelMark);
    for (size_t i = 0; i < probe.lambdas.size(); ++i)
      probe.source += format("template <class W> W {0}{1}(W &&w) {{ return static_cast<W &&>(w); }",
                             kLambdaPrefix, i);
    if (probe.extras.marksCopies)
      markCopies();
    probe.source += '\n';
    const char *copied = text.begin();
    for (const auto &[start, edit] : edits) {
      if (start < copied)
        return fail("the host's text has a kernel in a form that we do not know");
      probe.source.append(copied, start).append(edit.text);
      copied = start + edit.length;
    }
    probe.source.append(copied, text.end());
    return std::move(probe);
  }

private:
  struct Edit {
    size_t length = 0;
    std::string text;
  };

  void replace(StringRef part, std::string with) {
    edits.emplace(part.begin(), Edit{part.size(), std::move(with)});
  }

  void markKernels(StringRef line, StringRef following) {
    for (size_t at = line.find(kTemplateStub); at != StringRef::npos;
         at = line.find(kTemplateStub, at + 1)) {
      // A declaration of the stub has its result type before its name.
      const size_t brace = line.find_last_of("{ ", at);
      if (brace == StringRef::npos || line[brace] != '{')
        continue;
      const StringRef body = text.substr(line.begin() + brace - text.begin());
      replace(body.take_front(body.find('}') + 1), mark);
    }
    if (line.ends_with(" ;") && following.starts_with("#if 0\n") &&
        TokenReader(following).take() == "{") {
      // A template's stub looks the same where it is specialized.
      const StringRef before = text.take_front(line.end() - 1 - text.begin());
      if (!before.substr(before.find_last_of(";}") + 1).contains(kTemplateStub))
        replace(line.take_back(), mark);
    }
    if (const size_t at = line.find("template void "); at != StringRef::npos) {
      TokenReader reader(line.substr(at));
      while (!llvm::is_contained({"", "<", "("}, reader.peek()))
        reader.take();
      probe.instantiatedByName.insert(reader.last().str());
    }
  }

  void markCopies() {
    for (const StringRef name : {kCopiedMark, kAllocatedMark})
      probe.source += format("template <class T> T *{0}(T *p) {{ return p; } template <class T> "
                             "T &&{0}(T &&v) {{ return static_cast<T &&>(v); }",
                             name);
    for (const auto [expression, isAllocated] : copiedArgumentsIn(text)) {
      replace(expression.take_front(0),
              format(" ::{0}(", isAllocated ? kAllocatedMark : kCopiedMark));
      replace(expression.take_back(0), ")");
    }
  }

  void markLambdas(StringRef line) {
    // The device may name a wrapper with a number of captures that the host never uses.
    if (line.starts_with("static_assert(sizeof...(CapturedVarTypePack) == 0"))
      replace(line, "");
    for (size_t at = line.find("__nv_"); at != StringRef::npos; at = line.find("__nv_", at + 1)) {
      const StringRef rest = text.substr(line.begin() + at - text.begin());
      // cudafe++'s definitions of these templates have no space after the bracket.
      if (rest.starts_with("__nv_dl_wrapper_t< __nv_dl_"))
        markLambda(rest, /*isForBothSides=*/false);
      else if (rest.starts_with("__nv_hdl_create_wrapper_t< "))
        markLambda(rest, /*isForBothSides=*/true);
    }
  }

  void markLambda(StringRef rest, bool isForBothSides) {
    TokenReader reader(rest, position.file, position.line);
    reader.take();
    reader.take();
    reader.takeList(/*nestsAngles=*/true);
    if (isForBothSides && !(reader.takeIf("::") && reader.takeIf("__nv_hdl_create_wrapper")))
      return;
    if (!reader.takeIf("("))
      return;
    std::vector<StringRef> values;
    StringRef end;
    if (!isForBothSides) {
      reader.take();
      reader.takeIf("<");
      reader.takeList(/*nestsAngles=*/true);
      takeThroughBrace(reader);
      reader.takeList();
      values = reader.takeList();
      end = reader.last();
    }
    if (!reader.takeIf("["))
      return;
    const std::vector<StringRef> written = reader.takeList();
    takeThroughBrace(reader);
    if (!isForBothSides) {
      reader.takeList();
      takeThroughBrace(reader);
    }
    const LineMarker body = reader.position();
    if (isForBothSides) {
      reader.takeList();
      values = reader.takeList();
      end = reader.last();
    }
    if (end != ")")
      return;
    replace(rest.take_front(0), format(" ::{0}{1}(", kLambdaPrefix, probe.lambdas.size()));
    replace(end, "))");
    probe.lambdas.push_back(
        {unescapedName(body.file), position.line, body.line, captureNames(values, written)});
  }

  std::string tableOf(const Stub &stub) {
    std::string table = llvm::join(stub.declarations, "\n") + "\nstruct __kernlink_none;\n";
    for (const auto [number, entry] : llvm::enumerate(stub.registrations)) {
      probe.registered.push_back(entry.deviceName.str());
      if (entry.kernelPointerType.empty()) {
        table += format("extern constexpr auto {0}{1} = __builtin_addressof({2});\n", kEntryPrefix,
                        number, entry.hostName);
        continue;
      }
      // The real stub would declare a kernel that only the device has.
      if (isIdentifier(entry.hostName))
        table += format("void {0}(__kernlink_none);\n", entry.hostName);
      table += format("template <class P> constexpr auto __kernlink_find_{1}(int)"
                      " -> decltype(static_cast<P>({2})) {{ return {2}; }\n"
                      "template <class P> constexpr P __kernlink_find_{1}(long) {{ return 0; }\n"
                      "extern constexpr auto {0}{1} = __kernlink_find_{1}<{3}>(0);\n",
                      kEntryPrefix, number, entry.hostName, entry.kernelPointerType);
    }
    for (const auto [number, symbol] : llvm::enumerate(probe.extras.named))
      table += format("extern constexpr auto {0}{1} = {2};\n", kNamedPrefix, number,
                      addressOfSymbol(symbol));
    return table;
  }

  StringRef text;
  /// As the last marker gave it. Counting lines would count those under `#if 0` too.
  LineMarker position;
  const std::string mark = format("{{::{0}();}", kKernelMark);
  std::multimap<const char *, Edit> edits;
  HostProbe probe;
};

} // namespace

llvm::Expected<HostProbe> makeHostProbe(StringRef hostText, const Stub &stub,
                                        const ProbeExtras &extras) {
  return HostRewriter(hostText, extras).rewrite(stub);
}

Words hostProbeCommand(Words compile, StringRef hostFile, bool isClang, const std::string &source,
                       const std::string &object) {
  // These write other files, change the debug information or what is emitted, or only cost time.
  static constexpr StringRef kUnwanted[] = {"-O",
                                            "-M",
                                            "-W",
                                            "-pedantic",
                                            "-save-temps",
                                            "--save-temps",
                                            "--coverage",
                                            "-flto",
                                            "-fprofile",
                                            "-fcoverage",
                                            "-fsanitize",
                                            "-fdump",
                                            "-fdebug-",
                                            "-ftime-",
                                            "-fplugin",
                                            "-fembed-",
                                            "-ffile-prefix",
                                            "-femit-struct",
                                            "-ftest-cove",
                                            "-fpass-pl",
                                            "-fkeep-",
                                            "-fbasic-block-sections"};
  for (const char *flag : {"-o", "-MF", "-MT", "-MQ", "-MJ"})
    removeWithValue(compile, flag);
  Words words = {compile.front()};
  for (const StringRef word : llvm::drop_begin(compile)) {
    const bool isDebugFlag = word.starts_with("-g") && !word.starts_with("-gcc");
    const bool isValue = words.back().starts_with("-X");
    if (isValue ||
        (word != hostFile && !isDebugFlag &&
         llvm::none_of(kUnwanted, [&](StringRef flag) { return word.starts_with(flag); })))
      words.push_back(word.str());
  }
  words.insert(words.end(), {"-w", "-g", "-gdwarf-4", "-ffunction-sections", "-fdata-sections",
                             isClang ? "-fstandalone-debug" : "-femit-class-debug-always"});
  if (!isClang) // Leaves out the variables that nothing uses, as Clang does.
    words.emplace_back("-ftoplevel-reorder");
  words.insert(words.end(), {source, "-o", object});
  return words;
}

} // namespace kernlink::nvcc
