# What kernlink_bind needs of CUDA and HIP: a runtime to link, and a compiler for the device alone.
# Neither language has to be enabled. A `runtime` below is CUDA or HIP.

include("${CMAKE_CURRENT_LIST_DIR}/kernlinkHip.cmake")

# Which runtime a source or an image is for. An image that is not built yet has only its name.
function(_kernlink_runtime_of file gpus result)
  string(TOLOWER "${gpus}" gpus)
  set(${result} CUDA)
  if(IS_DIRECTORY "${file}" AND NOT gpus)
    file(GLOB_RECURSE code_objects "${file}/*.hsaco")
    if(code_objects)
      set(${result} HIP)
    endif()
  elseif(EXISTS "${file}" AND NOT IS_DIRECTORY "${file}" AND NOT file MATCHES "\\.(cu|hip)$")
    # "__CL" and "CCOB" start a bundle; an AMD code object is ELF with machine 224.
    file(READ "${file}" start LIMIT 4 HEX)
    file(READ "${file}" machine OFFSET 18 LIMIT 2 HEX)
    if(start MATCHES "^(5f5f434c|43434f42)$" OR "${start}${machine}" STREQUAL "7f454c46e000")
      set(${result} HIP)
    endif()
  elseif(file MATCHES "\\.(hip|hsaco|co|hipfb|bundle)$" OR gpus MATCHES "^(gfx[^;]*;?)+$")
    set(${result} HIP)
  endif()
  return(PROPAGATE ${result})
endfunction()

macro(_kernlink_find_runtime runtime)
  if("${runtime}" STREQUAL "CUDA")
    find_package(CUDAToolkit REQUIRED QUIET GLOBAL)
  else()
    _kernlink_find_rocm(rocm)
    find_library(KERNLINK_HIP_LIBRARY amdhip64 HINTS "${rocm}" ${ROCM_PATH} $ENV{ROCM_PATH} /opt/rocm
                 PATH_SUFFIXES lib REQUIRED)
  endif()
endmacro()

# _kernlink_link_runtime(TARGET RUNTIME [driver]). HIP has both APIs in one library.
function(_kernlink_link_runtime target runtime)
  _kernlink_find_runtime(${runtime})
  if(runtime STREQUAL "HIP")
    target_include_directories(${target} SYSTEM PUBLIC "${KERNLINK_HIP_INCLUDE_DIR}")
    set(library "${KERNLINK_HIP_LIBRARY}")
  elseif("${ARGN}" STREQUAL "driver")
    set(library CUDA::cuda_driver)
  else()
    get_target_property(kind ${target} CUDA_RUNTIME_LIBRARY)
    string(TOLOWER "${kind}" kind)
    set(library CUDA::cudart)
    if(kind STREQUAL "static")
      set(library CUDA::cudart_static)
    elseif(kind STREQUAL "none")
      set(library CUDA::toolkit)
    endif()
  endif()
  # target_link_libraries would force its keyword form on the project's own calls.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${library})
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${library})
endfunction()

# The GPUs of one runtime, as compilers spell them: sm_90a, compute_80 or gfx90a:xnack-.
function(_kernlink_architectures runtime gpus result)
  if(NOT gpus)
    set(gpus ${CMAKE_${runtime}_ARCHITECTURES})
  endif()
  string(TOLOWER "${gpus}" gpus)
  string(REGEX REPLACE "[ ,]+" ";" gpus "${gpus}")
  set(CUDA)
  set(HIP)
  foreach(gpu IN LISTS gpus)
    if(gpu MATCHES "^gfx")
      list(APPEND HIP ${gpu})
    elseif(gpu MATCHES "^(sm_?|compute_)?([0-9]+)(\\.?)([0-9][af]?)(-real|-virtual|\\+ptx)?$")
      set(number ${CMAKE_MATCH_2}${CMAKE_MATCH_4})
      set(marks "${CMAKE_MATCH_1}${CMAKE_MATCH_3}${CMAKE_MATCH_5}")
      if(NOT marks MATCHES "compute|virtual")
        list(APPEND CUDA sm_${number})
      endif()
      # A bare number means both, as it does in CMAKE_CUDA_ARCHITECTURES.
      if(marks STREQUAL "" OR marks MATCHES "compute|virtual|ptx")
        list(APPEND CUDA compute_${number})
      endif()
    else()
      message(FATAL_ERROR "kernlink_bind: '${gpu}' is not a target such as sm_90, compute_80, "
                          "8.6+PTX, 90-real or gfx90a")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES ${runtime})
  set(${result} ${${runtime}} PARENT_SCOPE)
endfunction()

function(_kernlink_cuda_command architecture result)
  set(KERNLINK_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}"
      CACHE STRING "nvcc or Clang, for kernlink_bind's CUDA sources")
  cmake_path(GET KERNLINK_CUDA_COMPILER FILENAME compiler_name)
  string(REPLACE "compute_" "sm_" gpu ${architecture})
  if(compiler_name MATCHES "clang")
    cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH toolkit)
    set(flags -x cuda -O3 --offload-device-only --offload-arch=${gpu} "--cuda-path=${toolkit}"
              -Wno-unknown-cuda-version "-isystem${toolkit}/include/cccl")
    set(output_kinds -c -S)
  else()
    set(flags -x cu -arch=${architecture})
    set(output_kinds -cubin -ptx)
  endif()
  string(COMPARE NOTEQUAL ${gpu} ${architecture} is_ptx)
  list(GET output_kinds ${is_ptx} output_kind)
  set(${result} "${KERNLINK_CUDA_COMPILER}" ${flags} ${output_kind} PARENT_SCOPE)
endfunction()

function(_kernlink_hip_command architecture result)
  _kernlink_find_rocm(rocm)
  find_program(KERNLINK_HIP_COMPILER NAMES amdclang++ clang++-22 clang++ HINTS "${rocm}/bin"
               DOC "Clang, for kernlink_bind's HIP sources" REQUIRED)
  kernlink_hip_flags(flags ${architecture})
  set(${result} "${KERNLINK_HIP_COMPILER}" -x hip -O3 --offload-device-only --no-gpu-bundle-output
                ${flags} PARENT_SCOPE)
endfunction()

# Adds one command for each GPU, with the target's include folders, definitions and standard.
# Sets `result` to the images, whose paths start with `prefix`.
function(_kernlink_compile target source runtime prefix result)
  cmake_parse_arguments(PARSE_ARGV 5 arg "" "" "GPUS;OPTIONS")
  _kernlink_find_runtime(${runtime})
  _kernlink_architectures(${runtime} "${arg_GPUS}" architectures)
  if(NOT architectures)
    message(FATAL_ERROR "kernlink_bind: GPUS names no ${runtime} target to compile ${source} for")
  endif()
  get_property(compiled TARGET ${target} PROPERTY _KERNLINK_COMPILED)
  if(prefix IN_LIST compiled)
    cmake_path(GET prefix FILENAME module)
    message(FATAL_ERROR "kernlink_bind: ${source} would be a second source of kernlink/${module}.h; "
                        "bind it in a call of its own, with another NAME")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY _KERNLINK_COMPILED "${prefix}")

  set(folders "$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include/?$>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(standard "$<IF:$<VERSION_GREATER:$<TARGET_PROPERTY:${target},CXX_STANDARD>,17>,20,17>")
  string(TOLOWER ${runtime} runtime)
  cmake_path(GET source FILENAME source_name)
  set(images)
  foreach(architecture IN LISTS architectures)
    cmake_language(CALL _kernlink_${runtime}_command ${architecture} command)
    # Make cannot have a colon in a file's name.
    string(REPLACE ":" "_" image_suffix ${architecture})
    set(image "${prefix}.${image_suffix}.image")
    list(GET command 0 compiler)
    cmake_path(GET compiler FILENAME compiler)
    string(REPLACE " " "\\ " image_in_depfile "${image}")
    set(dependency_flags -MD -MF "${image}.d" -MT "${image_in_depfile}")
    if(compiler MATCHES "clang" OR runtime STREQUAL "hip")
      # Clang's driver gives -MD to the host pass only, and here there is none.
      set(dependency_flags -dependency-file "${image}.d" -MT "${image_in_depfile}" -sys-header-deps)
      list(TRANSFORM dependency_flags PREPEND -Xclang=)
    endif()
    add_custom_command(
      OUTPUT "${image}"
      COMMAND ${command} -std=c++${standard} "-I$<JOIN:${folders},;-I>"
              "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>" ${arg_OPTIONS}
              ${dependency_flags} "${source}" -o "${image}"
      DEPENDS "${source}"
      DEPFILE "${image}.d"
      COMMENT "Compiling ${source_name} for ${architecture}"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND images "${image}")
  endforeach()
  set(${result} ${images} PARENT_SCOPE)
endfunction()
