// What the launcher asks of the plugin in one compiler pass, and what the plugin answers.
// Both travel as JSON files that never outlive the compile, so the format is private.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <cstdint>
#include <string>
#include <vector>

namespace kernlink::manifest {

/// A source position as a diagnostic shows it. `line` is 0 where there is none.
struct Place {
  std::string file;
  uint64_t line = 0;
  uint64_t column = 0;
  bool inSystemHeader = false;

  bool operator==(const Place &) const = default;
};

/// A position within one file or one macro definition.
struct Step {
  std::string scope;
  uint64_t offset = 0;

  bool operator==(const Step &) const = default;
};

/// How a token came to be: where it stands in a file, then in each macro that it went through.
using Origin = std::vector<Step>;

/// A lambda, or a local or unnamed declaration. Its mangled name holds a number that depends on
/// what else the pass saw, so only its origin says which one it is.
struct Site {
  std::string noun;
  Place place;
  Origin begin;
  Origin end;
};

/// A parameter, variable, field, base class, capture or array element.
struct Member {
  std::string name;
  uint64_t bitOffset = 0;
  uint64_t layout = 0; ///< An index into Manifest::layouts.
  Place place;
};

enum class Shape { Integer, Float, Array, Struct, Union, Closure };

inline constexpr uint64_t kNoLayout = UINT32_MAX;

struct Layout {
  Shape shape = Shape::Integer;
  std::string type;
  uint64_t bits = 0;
  /// An array has one member, which stands for each element.
  std::vector<Member> members;
  Place place;
  /// How code outside any function names it, if it is a class of the user's own.
  std::string spelling = {};
  /// For a pointer or reference, whose shape is Integer: the index of what it points to, if that is
  /// known. These indices may form cycles.
  uint64_t pointee = kNoLayout;
  /// Host code in this file copies values of this type to or from a GPU, or shares them with one.
  bool isCopied = false;
  /// Why it differs from the other side's, where the source does not show that.
  std::string note = {};

  bool isScalar() const { return shape == Shape::Integer || shape == Shape::Float; }
  bool isPointer() const { return shape == Shape::Integer && type == "pointer"; }
};

/// Sets Layout::isCopied for a type, and for the classes and arrays that it holds.
void markCopied(uint64_t index, std::vector<Layout> &layouts);

/// Whether the runtime function of this name moves the data that its arguments point to between the
/// host and a GPU, or lets both reach it.
bool sharesPointees(llvm::StringRef function);

/// A kernel or device variable that the host registers, or that the device side defines.
struct Entity {
  bool isKernel = false;
  /// Its name in the device image, as this side believes it to be.
  std::string symbol;
  /// A hash of its qualified name, template arguments and parameter types, without the `sites`.
  std::string identity;
  std::vector<Site> sites;
  Place place;
  Place instantiation;
  /// A kernel's parameters, or the variable itself.
  std::vector<Member> values;
  /// Whether this side saw host code use it. If not, the image may hide or drop a variable.
  bool isUsedByHost = false;
  /// No other file can name it.
  bool isInternal = false;
  /// The host's symbol for it. Empty if it means nothing in another file.
  std::string hostSymbol = {};
  /// Other files may have it too, but the linker leaves each its own handle.
  bool hasOwnHandle = false;
  /// For a reference to a kernel: it is launched, and not only named.
  bool isLaunched = false;
};

struct Manifest {
  std::vector<Entity> entities;
  std::vector<Layout> layouts;
  /// The kernels and variables that it uses and leaves to another file, by Entity::hostSymbol.
  std::vector<Entity> references;
  /// The device functions and variables that the module uses but does not define.
  std::vector<std::string> externals;
  /// The host has a kernel or variable whose registration or declaration we could not find.
  bool isIncomplete = false;
  /// This pass would not give the same result as one without the precompiled header.
  bool needsFullParse = false;
  /// The host's registration was moved before static initializers that may need it.
  bool registersEarlier = false;
};

/// Gives the device symbol `from` the name `to`, and makes it visible to the host.
struct Repair {
  std::string from;
  std::string to;
};

/// A path, and which file it led to at the moment when Clang used it.
struct InputFile {
  std::string path;
  uint64_t device = 0;
  uint64_t inode = 0;
};

/// What a precompiled header was made from.
struct HeaderInputs {
  std::vector<InputFile> files;
  std::vector<std::string> folders;
  /// Paths that were looked for in vain. A file that appears there may hide another.
  std::vector<std::string> absent;
  /// Headers whose name as found differs from the absolute one that Clang stores.
  std::vector<std::string> spellings;
  bool isReusable = false;
};

struct Request {
  std::vector<Repair> repairs = {};
  /// The source and the driver's arguments, from which Clang derives the unit's ID.
  std::string source = {};
  std::vector<std::string> driverArguments = {};
  /// The -dumpdir that the driver adds to them when it links.
  std::string dumpFolder = {};
  /// Assembly to add to the module.
  std::string assembly = {};
  /// When precompiling: the text that stands in for the main file. The answer is HeaderInputs.
  std::string leadingText = {};
  /// Whether the pass starts from a header that we precompiled, and its HeaderInputs::spellings.
  bool usesHeader = false;
  std::vector<std::string> spellings = {};
};

/// For Manifest, HeaderInputs and Request.
template <class Message> std::string encode(const Message &message);
template <class Message> llvm::Expected<Message> decode(llvm::StringRef text);
template <class Message> llvm::Expected<Message> load(llvm::StringRef path);
template <class Message> llvm::Error save(llvm::StringRef path, const Message &message);

} // namespace kernlink::manifest
