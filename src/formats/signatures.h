// The magic numbers and section names by which GPU code and its hosts are known.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace kernlink {

inline constexpr llvm::StringLiteral kElfMagic = "\177ELF";
inline constexpr llvm::StringLiteral kLittleElf64Magic = "\177ELF\2\1";
inline constexpr llvm::StringLiteral kWindowsMagic = "MZ";
inline constexpr llvm::StringLiteral kZipMagic = "PK\3\4";
inline constexpr llvm::StringLiteral kFatBinaryMagic = "\x50\xed\x55\xba";
inline constexpr llvm::StringLiteral kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
inline constexpr llvm::StringLiteral kCompressedBundleMagic = "CCOB";
inline constexpr llvm::StringLiteral kKpackMagic = "KPAK";

// The first word of the wrapper that host code registers.
inline constexpr uint32_t kCudaWrapperMagic = 0x466243b1;
inline constexpr uint32_t kHipWrapperMagic = 0x48495046;
inline constexpr uint32_t kKpackWrapperMagic = 0x4b504948;

inline constexpr llvm::StringLiteral kCudaImageSection = ".nv_fatbin";
inline constexpr llvm::StringLiteral kCudaWrapperSection = ".nvFatBinSegment";
inline constexpr llvm::StringLiteral kLinkInputSection = "__nv_relfatbin";
inline constexpr llvm::StringLiteral kHipImageSection = ".hip_fatbin";
inline constexpr llvm::StringLiteral kHipWrapperSection = ".hipFatBinSegment";
inline constexpr llvm::StringLiteral kKpackSection = ".rocm_kpack_ref";
inline constexpr llvm::StringLiteral kOffloadImageSection = ".llvm.offloading";
inline constexpr llvm::StringLiteral kOffloadTableSection = "llvm_offload_entries";
// Before LLVM 21, CUDA and HIP each had a table of their own.
inline constexpr llvm::StringLiteral kCudaTableSection = "cuda_offloading_entries";
inline constexpr llvm::StringLiteral kHipTableSection = "hip_offloading_entries";
inline constexpr llvm::StringLiteral kDriverRecordSection = ".kernlink_driver";

/// Whether a linked file's section of this name holds nothing but image sets.
inline bool isImageSection(llvm::StringRef name) {
  return llvm::is_contained({kCudaImageSection, kLinkInputSection, kHipImageSection}, name);
}

inline bool isWrapperSection(llvm::StringRef name) {
  return name == kCudaWrapperSection || name == kHipWrapperSection;
}

inline bool isOffloadTable(llvm::StringRef name) {
  return llvm::is_contained({kOffloadTableSection, kCudaTableSection, kHipTableSection}, name);
}

} // namespace kernlink
