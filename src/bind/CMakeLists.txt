kernlink_library(
  bind
  SOURCES backend.cpp bind.cpp c_types.cpp c_writer.cpp cpp_text.cpp declarations.cpp embedding.cpp
          header_tokens.cpp header_writer.cpp image_details.cpp interface.cpp kernel_text.cpp
          launch_text.cpp library_types.cpp loading_text.cpp module.cpp public_names.cpp
          runtime_text.cpp source_writer.cpp spelling.cpp stub_writer.cpp symbol.cpp
          system_symbols.cpp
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
