#include "bind/read/library_types.h"

#include <llvm/Support/Regex.h>

#include <array>

namespace kernlink::bind {
namespace {

struct LibraryType {
  llvm::Regex names;
  llvm::StringRef cudaHeader;
  llvm::StringRef hipHeader = cudaHeader;
};

const LibraryType *findLibraryType(llvm::StringRef name) {
  static const std::array<LibraryType, 15> types{{
      {{"^(u?(char|short|int|long|longlong)|float|double)[1-4](_16a|_32a)?$"}, ""},
      {{"^(dim3|HIP_vector_type|(cuda|hip)(PitchedPtr|Extent|Pos))$"}, ""},
      {{"^__half2?(_raw)?$"}, "cuda_fp16.h", "hip/hip_fp16.h"},
      {{"^__nv_bfloat162?(_raw)?$"}, "cuda_bf16.h"},
      {{"^__nv_fp8(x[24])?_e[0-9]m[0-9]$"}, "cuda_fp8.h"},
      {{"^__nv_fp6(x[24])?_e[0-9]m[0-9]$"}, "cuda_fp6.h"},
      {{"^__nv_fp4(x[24])?_e[0-9]m[0-9]$"}, "cuda_fp4.h"},
      {{"^CUtensorMap_st$"}, "cuda.h"},
      {{"^hip_bfloat16$"}, "hip/hip_bfloat16.h"},
      {{"^__hip_bfloat162?$"}, "hip/hip_bf16.h"},
      {{"^std::(byte|integral_constant|(conditional|decay|(add|remove|make)_[a-z]+)::type)$"}, ""},
      {{"^std::array$"}, "array"},
      {{"^std::complex$"}, "complex"},
      {{"^std::(pair|integer_sequence)$"}, "utility"},
      {{"^std::tuple$"}, "tuple"},
  }};
  for (const LibraryType &type : types)
    if (type.names.match(name))
      return &type;
  return nullptr;
}

} // namespace

bool isLibraryType(llvm::StringRef name) { return findLibraryType(name) != nullptr; }

llvm::StringRef headerOfLibraryType(llvm::StringRef name, model::Vendor vendor) {
  const LibraryType &type = *findLibraryType(name);
  return vendor == model::Vendor::Amd ? type.hipHeader : type.cudaHeader;
}

} // namespace kernlink::bind
