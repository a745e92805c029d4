kernlink_library(
  bind
  SOURCES bind.cpp cpp_text.cpp read/c_types.cpp read/declarations.cpp read/header_tokens.cpp
          read/image_details.cpp read/interface.cpp read/library_types.cpp read/module.cpp
          read/public_names.cpp read/spelling.cpp read/symbol.cpp read/system_symbols.cpp
          triton/cache.cpp triton/rows.cpp triton/signature.cpp triton/variants.cpp
          write/backend.cpp write/c_writer.cpp write/embedding.cpp write/header_writer.cpp
          write/kernel_text.cpp write/launch_text.cpp write/loading_text.cpp write/runtime_text.cpp
          write/preset_text.cpp write/source_writer.cpp write/stub_writer.cpp
  LINK kernlink_packing)

# The C library's symbols are listed now, because a static kernlink cannot ask the loader for them.
# One with a single @ is kept only for old programs, and its name is free. musl has only libc.so.
set(symbols)
foreach(library libc.so.6 libm.so.6 libc.so)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=${library} OUTPUT_VARIABLE path
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${path} OUTPUT_VARIABLE table ERROR_QUIET)
  string(REGEX MATCHALL " _?[A-Za-z][A-Za-z0-9_]*(@@|\n)" found "${table}")
  list(APPEND symbols ${found})
endforeach()
list(TRANSFORM symbols REPLACE "[ @\n]" "")
if(NOT "exp" IN_LIST symbols)
  message(FATAL_ERROR "${CMAKE_NM} could not list the shared C library of ${CMAKE_C_COMPILER}")
endif()
list(JOIN symbols " " symbols)
file(
  CONFIGURE OUTPUT c_library_symbols.h
  CONTENT [[
#pragma once
#include <llvm/ADT/StringRef.h>
namespace kernlink::bind {
constexpr llvm::StringLiteral kCLibrarySymbols = " @symbols@ ";
}
]]
  @ONLY)
