#include "support/text.h"

#include "support/error.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/Unicode.h>
#include <llvm/Support/raw_ostream.h>

#include <array>

#include <fnmatch.h>

namespace kernlink {

std::string printable(llvm::StringRef text) {
  std::string result;
  result.reserve(text.size());
  for (const llvm::UTF8 *at = text.bytes_begin(); at != text.bytes_end();) {
    if (*at >= ' ' && *at <= '~') {
      result += static_cast<char>(*at++);
      continue;
    }
    const llvm::UTF8 *next = at;
    llvm::UTF32 character = 0;
    if (llvm::convertUTF8Sequence(&next, text.bytes_end(), &character, llvm::strictConversion) ==
            llvm::conversionOK &&
        llvm::sys::unicode::isPrintable(static_cast<int>(character))) {
      result.append(at, next);
      at = next;
    } else {
      result += format("\\x{0:x-2}", *at++);
    }
  }
  return result;
}

std::string shortened(llvm::StringRef text, size_t limit) {
  if (text.size() <= limit)
    return text.str();
  return (text.take_front(limit - limit / 4 - 3) + "..." + text.take_back(limit / 4)).str();
}

bool matchesWildcards(llvm::StringRef pattern, llvm::StringRef text) {
  const std::optional<llvm::GlobPattern> glob =
      llvm::expectedToOptional(llvm::GlobPattern::create(pattern));
  return glob && glob->match(text);
}

std::string grouped(uint64_t number) { return format("{0:N}", number); }

bool matchesPattern(const std::string &pattern, llvm::StringRef text) {
  return matchesWildcards(pattern, text) || (pattern.find_first_of("[\\") != std::string::npos &&
                                             fnmatch(pattern.c_str(), text.str().c_str(), 0) == 0);
}

std::string counted(uint64_t count, llvm::StringRef noun) {
  return format("{0:N} {1}{2}", count, noun, count == 1 ? "" : "s");
}

std::string byteSize(uint64_t bytes) {
  if (bytes < 1024)
    return format("{0} B", bytes);
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB"};
  double amount = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit)
    amount /= 1024;
  return format("{0:f1} {1}", amount, kUnits[unit]);
}

void printError(llvm::StringRef message) {
  llvm::errs() << "kernlink: error: " + printable(message) + "\n";
  llvm::errs().clear_error(); // Or LLVM would replace the exit code that goes with the message.
}

int exitCodeOf(llvm::Expected<int> result) {
  if (result)
    return *result;
  printError(llvm::toString(result.takeError()));
  return kExitNotChecked;
}

} // namespace kernlink
