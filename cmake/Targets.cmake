# How kernlink's own libraries and programs are compiled.

# Warnings and include paths, for everything including the plugin.
add_library(kernlink_options INTERFACE)
target_include_directories(kernlink_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(kernlink_options SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(kernlink_options INTERFACE KERNLINK_VERSION="${PROJECT_VERSION}")
target_compile_options(kernlink_options INTERFACE -Wall -Wextra $<$<BOOL:${KERNLINK_WERROR}>:-Werror>)
# Clang blames us for what libstdc++ 12 uses inside std::stable_sort.
target_compile_options(kernlink_options INTERFACE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

# What the executables and their libraries add. The plugin runs in a Clang without sanitizers.
add_library(kernlink_program_options INTERFACE)
target_link_libraries(kernlink_program_options INTERFACE kernlink_options Threads::Threads)
target_compile_options(kernlink_program_options INTERFACE -ffunction-sections -fdata-sections)
target_link_options(kernlink_program_options INTERFACE LINKER:--gc-sections LINKER:--as-needed)
if(KERNLINK_SANITIZE)
  target_compile_options(kernlink_program_options INTERFACE -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(kernlink_program_options INTERFACE -fsanitize=address,undefined)
endif()

# Most of each file's compile time goes to these headers, so the libraries share them precompiled.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/headers.cpp CONTENT "")
add_library(kernlink_headers OBJECT ${PROJECT_BINARY_DIR}/headers.cpp)
target_compile_options(kernlink_headers PRIVATE -fno-exceptions)
target_link_libraries(kernlink_headers PRIVATE kernlink_program_options)
target_precompile_headers(
  kernlink_headers PRIVATE <algorithm> <chrono> <map> <mutex> <set> <unordered_map> <unordered_set>
  <llvm/ADT/DenseMap.h> <llvm/ADT/StringExtras.h> <llvm/ADT/StringMap.h> <llvm/BinaryFormat/ELF.h>
  <llvm/Support/Error.h> <llvm/Support/FileSystem.h> <llvm/Support/FormatVariadic.h>)

function(kernlink_static_library target)
  add_library(${target} STATIC ${ARGN})
  target_compile_options(${target} PRIVATE -fno-exceptions)
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/src)
  target_link_libraries(${target} PUBLIC kernlink_program_options)
  target_precompile_headers(${target} REUSE_FROM kernlink_headers)
endfunction()

# All the folders' libraries as one file, in which each template is instantiated only once. That
# halves the work of clang-tidy, and of a compiler that does not optimize.
kernlink_static_library(kernlink_whole EXCLUDE_FROM_ALL)

# kernlink_library(NAME SOURCES file… [LINK library…]) makes kernlink_NAME, one for each folder.
# LLVM components are named one by one (LLVMSupport), which links them statically.
function(kernlink_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  set(foreign_libraries ${arg_LINK})
  list(FILTER foreign_libraries EXCLUDE REGEX "^kernlink_")
  target_sources(kernlink_whole PRIVATE ${arg_SOURCES})
  target_link_libraries(kernlink_whole PUBLIC ${foreign_libraries})
  if(KERNLINK_ONE_FILE)
    add_library(kernlink_${name} INTERFACE)
    target_link_libraries(kernlink_${name} INTERFACE kernlink_whole)
    return()
  endif()
  kernlink_static_library(kernlink_${name} ${arg_SOURCES})
  target_link_libraries(kernlink_${name} PUBLIC ${arg_LINK})
  set_target_properties(kernlink_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# kernlink_program(NAME SOURCES file… [LINK library…]) makes bin/NAME in the build folder.
function(kernlink_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  target_compile_options(${name} PRIVATE -fno-exceptions)
  target_link_libraries(${name} PRIVATE kernlink_program_options ${arg_LINK})
  target_precompile_headers(${name} REUSE_FROM kernlink_headers)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()
