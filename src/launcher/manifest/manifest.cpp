// Each struct is a JSON array of its fields, in the order that `fields` lists them.
// The plugin has this file too, so it uses nothing of support/, which needs the newest LLVM.
#include "launcher/manifest/manifest.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <tuple>
#include <type_traits>
#include <utility>

namespace kernlink::manifest {
namespace {

namespace json = llvm::json;

template <class T, class Struct>
concept Is = std::is_same_v<std::remove_const_t<T>, Struct>;

auto fields(Is<Place> auto &x) { return std::tie(x.file, x.line, x.column, x.inSystemHeader); }
auto fields(Is<Step> auto &x) { return std::tie(x.scope, x.offset); }
auto fields(Is<Site> auto &x) { return std::tie(x.noun, x.place, x.begin, x.end); }
auto fields(Is<Member> auto &x) { return std::tie(x.name, x.bitOffset, x.layout, x.place); }
auto fields(Is<Layout> auto &x) {
  return std::tie(x.shape, x.type, x.bits, x.members, x.place, x.spelling, x.pointee, x.isCopied,
                  x.note);
}
auto fields(Is<Entity> auto &x) {
  return std::tie(x.isKernel, x.symbol, x.identity, x.sites, x.place, x.instantiation, x.values,
                  x.isUsedByHost, x.isInternal, x.hostSymbol, x.hasOwnHandle, x.isLaunched);
}
auto fields(Is<Manifest> auto &x) {
  return std::tie(x.entities, x.layouts, x.references, x.externals, x.isIncomplete,
                  x.needsFullParse, x.registersEarlier);
}
auto fields(Is<Repair> auto &x) { return std::tie(x.from, x.to); }
auto fields(Is<InputFile> auto &x) { return std::tie(x.path, x.device, x.inode); }
auto fields(Is<HeaderInputs> auto &x) {
  return std::tie(x.files, x.folders, x.absent, x.spellings, x.isReusable);
}
auto fields(Is<Request> auto &x) {
  return std::tie(x.repairs, x.source, x.driverArguments, x.dumpFolder, x.assembly, x.leadingText,
                  x.usesHeader, x.spellings);
}

template <class T> void write(json::OStream &out, const T &value) {
  if constexpr (std::is_scalar_v<T>) {
    out.value(static_cast<uint64_t>(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    // A path need not be UTF-8, which a JSON string must be.
    if (json::isUTF8(value))
      out.value(llvm::StringRef(value));
    else
      write(out, std::vector<uint8_t>(value.begin(), value.end()));
  } else if constexpr (requires { value.begin(); }) {
    out.array([&] {
      for (const auto &element : value)
        write(out, element);
    });
  } else {
    out.array(
        [&] { std::apply([&](auto &...field) { (write(out, field), ...); }, fields(value)); });
  }
}

template <class T> bool read(const json::Value &in, T &value) {
  if constexpr (std::is_scalar_v<T>) {
    const std::optional<uint64_t> number = in.getAsUINT64();
    value = static_cast<T>(number.value_or(0));
    return number.has_value();
  } else {
    if constexpr (std::is_same_v<T, std::string>) {
      if (const std::optional<llvm::StringRef> text = in.getAsString()) {
        value = *text;
        return true;
      }
    }
    const json::Array *array = in.getAsArray();
    if (!array)
      return false;
    const json::Value *next = array->data();
    if constexpr (requires { value.begin(); }) {
      value.resize(array->size());
      return llvm::all_of(value, [&](auto &element) { return read(*next++, element); });
    } else {
      return std::apply(
          [&](auto &...field) {
            return sizeof...(field) == array->size() && (read(*next++, field) && ...);
          },
          fields(value));
    }
  }
}

} // namespace

void markCopied(uint64_t index, std::vector<Layout> &layouts) {
  if (std::exchange(layouts[index].isCopied, true))
    return;
  for (const Member &member : layouts[index].members)
    if (!layouts[member.layout].isScalar())
      markCopied(member.layout, layouts);
}

bool sharesPointees(llvm::StringRef function) {
  if (!function.consume_front("cuda") && !function.consume_front("hip") &&
      !function.consume_front("cu"))
    return false;
  return (function.starts_with("Memcpy") && !function.contains("Peer") &&
          !function.contains("DtoD")) ||
         llvm::is_contained(
             {"MallocManaged", "MallocHost", "HostAlloc", "HostMalloc", "HostGetDevicePointer"},
             function);
}

template <class Message> std::string encode(const Message &message) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream out(stream);
  write(out, message);
  return text;
}

template <class Message> llvm::Expected<Message> decode(llvm::StringRef text) {
  llvm::Expected<json::Value> value = json::parse(text);
  if (!value)
    return value.takeError();
  Message message;
  if (!read(*value, message))
    return llvm::createStringError(llvm::inconvertibleErrorCode(),
                                   "the launcher and its plugin are not of the same version");
  return message;
}

template <class Message> llvm::Expected<Message> load(llvm::StringRef path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return llvm::createFileError(path, file.getError());
  return decode<Message>((*file)->getBuffer());
}

template <class Message> llvm::Error save(llvm::StringRef path, const Message &message) {
  std::error_code error;
  llvm::raw_fd_ostream out(path, error);
  if (!error) {
    out << encode(message);
    out.close();
    error = out.error();
  }
  out.clear_error(); // Or it would end the process.
  return error ? llvm::createFileError(path, error) : llvm::Error::success();
}

#define KL_INSTANTIATE(Message)                                                                    \
  template std::string encode(const Message &);                                                    \
  template auto decode<Message>(llvm::StringRef)->llvm::Expected<Message>;                         \
  template auto load<Message>(llvm::StringRef)->llvm::Expected<Message>;                           \
  template llvm::Error save(llvm::StringRef, const Message &)

KL_INSTANTIATE(Manifest);
KL_INSTANTIATE(HeaderInputs);
KL_INSTANTIATE(Request);

} // namespace kernlink::manifest
