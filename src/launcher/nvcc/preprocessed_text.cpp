#include "launcher/nvcc/preprocessed_text.h"

#include "support/input_file.h"

#include <llvm/ADT/STLExtras.h>

namespace kernlink::nvcc {
namespace {

using llvm::StringRef;

/// The first word of the attribute that follows `__attribute__`, which is taken whole.
StringRef takeAttribute(TokenReader &reader) {
  if (!reader.takeIf("("))
    return {};
  const std::vector<StringRef> inner = reader.takeList();
  TokenReader words(inner.empty() ? StringRef() : inner.front());
  return words.takeIf("(") ? words.take() : StringRef();
}

} // namespace

PreprocessedText::PreprocessedText(StringRef text) : text(text) {
  llvm::StringMap<std::pair<size_t, std::vector<Stretch> *>> known;
  std::vector<Stretch> *current = nullptr;
  for (StringRef rest = text; !rest.empty();) {
    const auto [line, following] = rest.split('\n');
    rest = following;
    const std::optional<LineMarker> marker = asLineMarker(line);
    if (!marker || marker->file.empty()) {
      if (current)
        ++current->back().lineCount;
      continue;
    }
    auto &[index, list] = known[marker->file];
    if (!list) {
      index = fileList.size();
      list = &stretches[fileList.emplace_back(File{unescapedName(marker->file)}).name];
    }
    // Elsewhere, GCC also sets the flag around the expansion of a system header's macro.
    if (File &file = fileList[index]; marker->entersFile && !std::exchange(file.isIncluded, true))
      file.isSystemHeader = marker->isSystemHeader;
    current = list;
    current->push_back({marker->line, 0, text.size() - rest.size()});
  }
}

std::optional<size_t> PreprocessedText::offsetOf(const std::string &file, uint64_t line) const {
  const auto found = stretches.find(file);
  if (found == stretches.end())
    return std::nullopt;
  for (const Stretch &stretch : found->second) {
    if (line < stretch.firstLine || line - stretch.firstLine >= stretch.lineCount)
      continue;
    size_t offset = stretch.offset;
    for (uint64_t number = stretch.firstLine; number < line; ++number)
      offset = text.find('\n', offset) + 1;
    return offset;
  }
  return std::nullopt;
}

std::vector<LambdaLines> PreprocessedText::lambdasIn(const std::string &file, uint64_t first,
                                                     uint64_t last) const {
  std::vector<LambdaLines> lambdas;
  const std::optional<size_t> start = offsetOf(file, first);
  TokenReader reader(text.substr(start.value_or(text.size())), {}, first);
  while (!reader.take().empty() && reader.position().line <= last) {
    if (reader.last() != "[")
      continue;
    const uint64_t introducer = reader.position().line;
    reader.takeList();
    bool isForDevice = false;
    while (reader.takeIf("__attribute__"))
      isForDevice |= takeAttribute(reader) == "device";
    if (!isForDevice)
      continue;
    while (!reader.take().empty() && reader.last() != "{")
      if (reader.last() == "(")
        reader.takeList();
    lambdas.push_back({introducer, reader.position().line});
  }
  return lambdas;
}

bool PreprocessedText::declaresDeviceVariable(const std::string &file, uint64_t line,
                                              StringRef name) const {
  const std::optional<size_t> start = offsetOf(file, line);
  if (!start)
    return false;
  // The declaration may begin on an earlier line.
  TokenReader reader(text.substr(text.take_front(*start).find_last_of(";{}") + 1));
  std::vector<StringRef> attributes;
  for (StringRef token = reader.take(); !token.empty(); token = reader.take()) {
    if (token == name && token.begin() >= text.begin() + *start)
      break;
    if (token == "__attribute__")
      attributes.push_back(takeAttribute(reader));
    else if (token == ";" || token == "}" || token == "{")
      attributes.clear();
    else if (token == "(" || token == "[")
      reader.takeList();
  }
  const auto has = [&](StringRef attribute) { return llvm::is_contained(attributes, attribute); };
  return reader.last() == name && !has("shared") &&
         (has("device") || has("constant") || has("managed"));
}

StringRef PreprocessedText::declarationAt(const std::string &file, uint64_t line) const {
  const std::optional<size_t> start = offsetOf(file, line);
  return start
             ? text.slice(text.take_front(*start).find_last_of(";{}") + 1, text.find('\n', *start))
             : StringRef();
}

llvm::StringMap<bool> PreprocessedText::deviceNames() const {
  llvm::StringMap<bool> names;
  for (const StringRef space : {"global", "device", "constant", "managed"}) {
    const std::string attribute = "__attribute__((" + space.str() + "))";
    for (size_t at = 0; (at = text.find(attribute, at)) != StringRef::npos;) {
      TokenReader reader(text.substr(at += attribute.size()));
      std::vector<StringRef> words;
      while (!llvm::is_contained({"", "(", ";", "=", "{"}, reader.take())) {
        if (reader.last() == "__attribute__")
          takeAttribute(reader);
        else if (isIdentifier(reader.last()))
          words.push_back(reader.last());
      }
      if (space == "global" || reader.last() != "(")
        for (const StringRef word : words)
          names[word] |= space == "managed";
    }
  }
  return names;
}

const PreprocessedText &PreprocessedFiles::at(const std::string &path) {
  if (!texts.contains(path))
    texts.try_emplace(path, contents.emplace_back(readFileOrNothing(path)));
  return texts.at(path);
}

} // namespace kernlink::nvcc
