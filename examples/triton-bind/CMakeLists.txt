# Triton compiles the kernels during the build. The program needs neither Triton nor Python.
cmake_minimum_required(VERSION 3.25)
project(triton_example LANGUAGES CXX)
find_package(kernlink REQUIRED)
find_package(Python REQUIRED)

set(GPU gfx90a CACHE STRING "An AMD target, or an NVIDIA one such as sm_90")

# The cache starts empty, or it would keep the variants of each earlier edit.
add_custom_command(
  OUTPUT ops
  COMMAND ${CMAKE_COMMAND} -E rm -rf ops
  COMMAND ${CMAKE_COMMAND} -E env TRITON_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/ops
          ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/kernels.py ${GPU}
  DEPENDS kernels.py
  VERBATIM)

add_executable(normalize main.cpp)
kernlink_bind(normalize KERNELS ops GPUS ${GPU})
