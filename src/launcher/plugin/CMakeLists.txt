# One plugin for each Clang whose headers are here. clang/plugin_build.cpp builds it for others.

find_path(KERNLINK_CLANG_INCLUDE_DIR clang/Frontend/FrontendPluginRegistry.h HINTS ${LLVM_INCLUDE_DIRS})
if(NOT KERNLINK_CLANG_INCLUDE_DIR)
  message(FATAL_ERROR "The plugin needs Clang's headers (Debian: libclang-22-dev, conda-forge: "
                      "clangdev). Install them, or configure with -DKERNLINK_PLUGIN=OFF.")
endif()
set(KERNLINK_CLANG_ROOTS "/usr/lib/llvm-*;/usr/lib64/llvm*;/usr/lib/llvm/*;/usr/local;/usr"
    CACHE STRING "Where other Clangs to build the plugin for are installed; wildcards are allowed")

# It links to nothing: LLVM and Clang are those of the compiler that loads it. All its symbols are
# bound at once, so that a Clang which lacks one refuses it and does not crash later.
function(kernlink_add_plugin target release headers)
  add_library(${target} MODULE copied_types.cpp device_variables.cpp entities.cpp identity.cpp layout.cpp
                               origin.cpp plugin.cpp precompiled.cpp registration.cpp repair.cpp
                               unit_id.cpp ../manifest/manifest.cpp)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${target} SYSTEM PRIVATE ${headers})
  target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti $<$<CONFIG:Release>:-O1>)
  target_link_options(${target} PRIVATE LINKER:-z,now)
  set_target_properties(
    ${target}
    PROPERTIES PREFIX ""
               OUTPUT_NAME kernlink-plugin-${release}
               LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kernlink
               VISIBILITY_INLINES_HIDDEN ON)
endfunction()

set(releases ${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR})
kernlink_add_plugin(kernlink_plugin ${releases} ${KERNLINK_CLANG_INCLUDE_DIR})
target_link_libraries(kernlink_plugin PRIVATE kernlink_options)

list(TRANSFORM KERNLINK_CLANG_ROOTS APPEND /include OUTPUT_VARIABLE patterns)
if(patterns)
  file(GLOB folders ${patterns})
endif()
foreach(headers IN LISTS folders)
  if(NOT EXISTS ${headers}/clang/Basic/Version.inc OR NOT EXISTS ${headers}/llvm/IR/Module.h)
    continue()
  endif()
  file(STRINGS ${headers}/clang/Basic/Version.inc line REGEX "define CLANG_VERSION_STRING")
  string(REGEX MATCH "\"((17|18|19|20|21|22)\\.[0-9]+)\\.[0-9]+\"" version "${line}")
  set(release ${CMAKE_MATCH_1})
  if(NOT version OR version MATCHES "\\.0\\.0" OR release IN_LIST releases)
    continue()
  endif()
  list(APPEND releases ${release})
  set(target kernlink_plugin_${release})
  kernlink_add_plugin(${target} ${release} ${headers})
  # The first plugin has the warnings and the lint for them all.
  target_compile_options(${target} PRIVATE -w)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(kernlink_plugin ${target})
  if(KERNLINK_INSTALL)
    cmake_path(SET folder NORMALIZE ${CMAKE_INSTALL_BINDIR}/../lib/kernlink)
    install(TARGETS ${target} DESTINATION ${folder})
  endif()
endforeach()
list(JOIN releases ", " releases)
message(STATUS "kernlink-cc gets plugins for Clang ${releases}")
