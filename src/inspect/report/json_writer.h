#pragma once

#include <llvm/Support/JSON.h>

namespace kernlink::report {

/// A JSON writer that takes any bytes as a string.
class JsonWriter : public llvm::json::OStream {
public:
  explicit JsonWriter(llvm::raw_ostream &out) : OStream(out, 2) {}

  static llvm::json::Value validText(llvm::StringRef text) {
    return llvm::json::isUTF8(text) ? llvm::json::Value(text)
                                    : llvm::json::Value(llvm::json::fixUTF8(text));
  }

  void text(llvm::StringRef key, llvm::StringRef value) { attribute(key, validText(value)); }

  void textOrNull(llvm::StringRef key, llvm::StringRef value) {
    attribute(key, value.empty() ? llvm::json::Value(nullptr) : validText(value));
  }

  void texts(llvm::StringRef key, llvm::ArrayRef<std::string> values) {
    attributeArray(key, [&] {
      for (const std::string &item : values)
        value(validText(item));
    });
  }

  template <class Items, class Write>
  void objects(llvm::StringRef key, const Items &items, Write write) {
    attributeArray(key, [&] {
      for (const auto &item : items)
        object([&] { write(item); });
    });
  }
};

inline std::string document(llvm::function_ref<void(JsonWriter &)> write) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  JsonWriter out(stream);
  out.object([&] { write(out); });
  return text + "\n";
}

} // namespace kernlink::report
