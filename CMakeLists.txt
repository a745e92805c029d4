cmake_minimum_required(VERSION 3.25)
project(
  kernlink
  VERSION 0.1.0
  DESCRIPTION "The missing linker between host code and GPU kernels"
  LANGUAGES C CXX)

option(KERNLINK_PLUGIN "Build the Clang plugin that kernlink-cc needs to verify Clang compiles" ON)
option(KERNLINK_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(KERNLINK_GPU_TESTS "Also build tests/gpu, the programs for a machine with a GPU" OFF)
option(KERNLINK_INSTALL "Add the install rules and the packages" ${PROJECT_IS_TOP_LEVEL})
option(KERNLINK_STATIC "Link the two programs fully statically, as the packages have them" OFF)
option(KERNLINK_WERROR "Treat compiler warnings as errors" OFF)
option(KERNLINK_SANITIZE "Build with ASan and UBSan, and build the fuzz targets (needs Clang)" OFF)
option(KERNLINK_ONE_FILE "Compile all the libraries as one file, which is quicker without optimization" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Each folder is compiled as one file: most of the work is in the headers that its
# files share. -DCMAKE_UNITY_BUILD=OFF compiles them one by one.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src)
if(KERNLINK_STATIC)
  include(cmake/Static.cmake)
endif()
include(cmake/Install.cmake)

if(KERNLINK_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(NOT KERNLINK_SANITIZE)
    add_subdirectory(bench)
  endif()
endif()
