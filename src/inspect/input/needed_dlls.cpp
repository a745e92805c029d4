#include "inspect/input/needed_dlls.h"

#include "formats/coff.h"
#include "inspect/input/file_system.h"

#include <llvm/Support/Path.h>

namespace kernlink::input {
namespace {

bool comesWithTheMachine(llvm::StringRef library) {
  constexpr std::array kFamilies{"api-ms-", "ext-ms-",  "msvc",    "vcruntime", "vcomp",
                                 "concrt",  "ucrtbase", "python3", "d3d",       "amdhip64"};
  constexpr std::array kNames{"advapi32", "bcrypt",   "bcryptprimitives",
                              "cfgmgr32", "comctl32", "comdlg32",
                              "crypt32",  "dbghelp",  "dxgi",
                              "gdi32",    "imm32",    "iphlpapi",
                              "kernel32", "mswsock",  "ntdll",
                              "nvcuda",   "nvml",     "ole32",
                              "oleaut32", "opencl",   "opengl32",
                              "psapi",    "rpcrt4",   "secur32",
                              "setupapi", "shell32",  "shlwapi",
                              "user32",   "userenv",  "version",
                              "vulkan-1", "winhttp",  "winmm",
                              "ws2_32",   "wsock32"};
  const std::string stem = llvm::sys::path::stem(library).lower();
  // A plugin also imports from the program that loads it.
  return !isDllName(library) || llvm::is_contained(kNames, stem) ||
         llvm::any_of(kFamilies, [&](const char *start) { return stem.starts_with(start); });
}

} // namespace

std::vector<llvm::StringRef> neededDlls(ByteView file) {
  std::optional<coff::Translation> translation = llvm::expectedToOptional(coff::translate(file));
  if (!translation)
    return {};
  std::erase_if(translation->importedLibraries, comesWithTheMachine);
  return std::move(translation->importedLibraries);
}

std::optional<std::string> locateDll(llvm::StringRef name, llvm::StringRef user) {
  const llvm::StringRef folder = user.drop_back(llvm::sys::path::filename(user).size());
  for (const std::string &entry : disk()->list(folder.empty() ? "." : folder.str()))
    if (name.equals_insensitive(entry))
      return folder.str() + entry;
  return std::nullopt;
}

} // namespace kernlink::input
