#include "bind/bind.h"

#include "bind/cpp_text.h"
#include "bind/read/public_names.h"
#include "bind/triton/rows.h"
#include "bind/write/writers.h"
#include "support/error.h"
#include "support/input_file.h"
#include "support/output_file.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

#include <deque>
#include <filesystem>

namespace kernlink::bind {
namespace {

namespace paths = std::filesystem;

bool isBracketed(llvm::StringRef header) {
  return header.starts_with("<") && header.ends_with(">");
}

/// An `#include` has no escapes, so some names cannot stand in one.
llvm::Error checkIncludable(llvm::StringRef name) {
  if (printable(name) != name || name.find_first_of("\"\\<>") != llvm::StringRef::npos ||
      name.contains("??"))
    return fail("{0}: this name cannot be written in an #include", name);
  return llvm::Error::success();
}

/// The path is relative to the output, so that it holds from any working directory and after the
/// whole tree has moved.
llvm::Expected<std::string> includeFor(const std::string &header, const std::string &prefix) {
  if (isBracketed(header)) {
    KL_CHECK(checkIncludable(llvm::StringRef(header).drop_front().drop_back()));
    return header;
  }
  const auto folderOf = [](const paths::path &file) {
    return (paths::path(".") / file).parent_path();
  };
  std::error_code error;
  const paths::path folder = paths::relative(folderOf(header), folderOf(prefix), error);
  if (error)
    return fail("{0}: {1}", header, error.message());
  const std::string name = (folder / paths::path(header).filename()).lexically_normal();
  KL_CHECK(checkIncludable(name));
  return '"' + name + '"';
}

llvm::Expected<Naming> chooseNaming(const Options &options) {
  const std::string stem = paths::path(options.prefix).filename();
  if (llvm::is_contained({"", ".", ".."}, stem))
    return fail("-o '{0}' does not end in a file name; write it as in -o build/kernels",
                options.prefix);
  Naming naming{stem + ".h", {}, options.cppNamespace, ""};
  KL_CHECK(checkIncludable(naming.headerFile));
  for (const std::string &header : options.headers) {
    KL_TRY(naming.includes.emplace_back(), includeFor(header, options.prefix));
  }
  if (naming.publicNamespace.empty()) {
    const std::string name = toIdentifier(stem);
    naming.publicNamespace = "kernlink::" + name + (isFreeName(name) ? "" : "_");
  }
  if (!llvm::all_of(llvm::split(naming.publicNamespace, "::"), isFreeName))
    return fail("--namespace '{0}' is not a C++ namespace that can be used", options.cppNamespace);
  return naming;
}

llvm::Expected<Declarations> readDeclarations(const Options &options) {
  std::vector<std::string> files = options.headers;
  const bool hasUnseenHeaders = std::erase_if(files, isBracketed) > 0;
  KL_TRY(HeaderTokens tokens, readHeaderTokens(files, Language::Cpp));
  tokens.isIncomplete |= hasUnseenHeaders;
  Declarations declared = findDeclarations(tokens);
  if (options.language == Language::C) {
    KL_TRY(tokens, readHeaderTokens(files, Language::C));
    tokens.isIncomplete |= hasUnseenHeaders;
    declared.inC = findCNames(tokens);
  }
  return declared;
}

uint64_t interfaceHash(const Interface &interface, Naming naming) {
  naming.includes.clear(); // They depend on where the output goes.
  return llvm::xxh3_64bits(writeHeader(interface, naming));
}

llvm::Error refuseToOverwriteInputs(const Options &options, llvm::ArrayRef<OutputFile> outputs) {
  for (const std::string &input : llvm::concat<const std::string>(options.images, options.headers))
    for (const OutputFile &output : outputs)
      if (llvm::sys::fs::equivalent(input, output.path))
        return fail("{0}: this input would be overwritten; choose another -o prefix", input);
  return llvm::Error::success();
}

bool fileHolds(const OutputFile &file) { return readFileOrNothing(file.path) == file.contents; }

Generated writeBoth(const Interface &interface, llvm::ArrayRef<Module> modules, Naming naming) {
  naming.privateNamespace = format("kernlink_{0:x-16}", interfaceHash(interface, naming));
  return {writeHeader(interface, naming), writeSource(interface, modules, naming), interface.notes};
}

llvm::Expected<Generated> generateFromFolders(const Options &options) {
  std::vector<triton::Compiled> compiles;
  for (const std::string &input : options.images) {
    if (!triton::namesFolder(input))
      return fail("{0} is not a folder; bind images and Triton's folders to different prefixes",
                  input);
    KL_TRY(std::vector<triton::Compiled> found, triton::readCache(input));
    std::ranges::move(found, std::back_inserter(compiles));
  }
  if (!options.headers.empty())
    return fail("--header is of no use with Triton's folders, which have the types");
  return generateForTriton(std::move(compiles), options);
}

llvm::Expected<Generated> generateFromImages(const Options &options) {
  std::deque<std::string> buffers;
  std::vector<Input> inputs;
  llvm::Error errors = llvm::Error::success();
  for (const std::string &path : options.images) {
    if (auto buffer = readFile(path))
      inputs.push_back({path, buffers.emplace_back(std::move(*buffer))});
    else
      errors = llvm::joinErrors(std::move(errors), buffer.takeError());
  }
  if (errors)
    return llvm::joinErrors(std::move(errors), checkInputs(inputs));
  return generate(inputs, options);
}

llvm::Error bindFiles(const Options &options) {
  KL_TRY(const Generated generated, llvm::any_of(options.images, triton::namesFolder)
                                        ? generateFromFolders(options)
                                        : generateFromImages(options));
  const std::string sourcePath = options.prefix + (options.language == Language::C ? ".c" : ".cpp");
  const std::string headerPath = options.prefix + ".h";
  std::vector<OutputFile> outputs{{sourcePath, generated.source}, {headerPath, generated.header}};
  KL_CHECK(refuseToOverwriteInputs(options, outputs));
  if (options.keepUnchangedHeader && fileHolds(outputs.back()))
    outputs.pop_back();
  KL_CHECK(writeFiles(outputs));
  for (const std::string &note : generated.notes)
    llvm::errs() << "kernlink: note: " << printable(note) << "\n";
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Generated> generate(llvm::ArrayRef<Input> inputs, const Options &options) {
  KL_TRY(Naming naming, chooseNaming(options));
  KL_TRY(const Module module, readModule(inputs));
  KL_TRY(const Declarations declared, readDeclarations(options));
  KL_TRY(const Interface interface, describeInterface(module, declared, options));
  return writeBoth(interface, module, std::move(naming));
}

llvm::Expected<Generated> generateForTriton(std::vector<triton::Compiled> compiles,
                                            const Options &options) {
  KL_TRY(Naming naming, chooseNaming(options));
  KL_TRY(const triton::Bound bound,
         triton::bindVariants(triton::variantsOf(std::move(compiles)), options));
  return writeBoth(bound.interface, bound.modules, std::move(naming));
}

int run(const Options &options) {
  llvm::Error errors = bindFiles(options);
  if (!errors)
    return kExitOk;
  llvm::handleAllErrors(std::move(errors),
                        [](const llvm::ErrorInfoBase &error) { printError(error.message()); });
  return kExitNotChecked;
}

} // namespace kernlink::bind
