// One side's source as the preprocessor left it, which still says what is __device__.
#pragma once

#include "launcher/nvcc/token_reader.h"

#include <llvm/ADT/StringMap.h>

#include <deque>
#include <map>

namespace kernlink::nvcc {

struct LambdaLines {
  uint64_t introducer = 0;
  uint64_t body = 0;
};

class PreprocessedText {
public:
  struct File {
    std::string name;
    /// If not, it is the main file, or only a #line directive names it.
    bool isIncluded = false;
    bool isSystemHeader = false;
  };

  /// `text` must outlive this.
  explicit PreprocessedText(llvm::StringRef text);

  /// In the order in which they first appear.
  const std::vector<File> &files() const { return fileList; }

  /// The lambdas marked __device__ that begin within these lines.
  std::vector<LambdaLines> lambdasIn(const std::string &file, uint64_t first, uint64_t last) const;

  /// Whether that line declares `name` as __device__, __constant__ or __managed__.
  bool declaresDeviceVariable(const std::string &file, uint64_t line, llvm::StringRef name) const;

  /// That line, from the start of the declaration that it begins in.
  llvm::StringRef declarationAt(const std::string &file, uint64_t line) const;

  /// The plain names of all kernels and device variables, among a few other words of their
  /// declarations. The value says whether it is __managed__.
  llvm::StringMap<bool> deviceNames() const;

private:
  /// The lines between two markers.
  struct Stretch {
    uint64_t firstLine = 0;
    uint64_t lineCount = 0;
    size_t offset = 0;
  };

  /// Where the line starts in the text.
  std::optional<size_t> offsetOf(const std::string &file, uint64_t line) const;

  llvm::StringRef text;
  std::vector<File> fileList;
  std::map<std::string, std::vector<Stretch>> stretches;
};

/// Reads each file once, when it is first needed. One that cannot be read is empty.
class PreprocessedFiles {
public:
  const PreprocessedText &at(const std::string &path);

private:
  std::deque<std::string> contents;
  std::map<std::string, PreprocessedText> texts;
};

} // namespace kernlink::nvcc
