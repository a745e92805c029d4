# What Clang must be told of the HIP that is installed. scripts/hip-flags prints the same.

function(_kernlink_find_rocm result)
  find_path(KERNLINK_HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS ${ROCM_PATH} $ENV{ROCM_PATH} /opt/rocm
            PATHS /usr PATH_SUFFIXES include REQUIRED)
  cmake_path(GET KERNLINK_HIP_INCLUDE_DIR PARENT_PATH ${result})
  return(PROPAGATE ${result})
endfunction()

# kernlink_hip_flags(RESULT [GPU])
function(kernlink_hip_flags result)
  set(gpu ${ARGN})
  _kernlink_find_rocm(rocm)
  set(flags "--rocm-path=${rocm}")
  if(gpu)
    list(PREPEND flags --offload-arch=${gpu})
  endif()
  file(GLOB multiarch "${rocm}/lib/*-linux-*")
  find_path(KERNLINK_HIP_BITCODE_DIR ockl.bc HINTS "${rocm}" "${rocm}/lib"
            "${rocm}/lib/${CMAKE_LIBRARY_ARCHITECTURE}" ${multiarch} PATH_SUFFIXES amdgcn/bitcode)
  if(KERNLINK_HIP_BITCODE_DIR)
    list(APPEND flags "--rocm-device-lib-path=${KERNLINK_HIP_BITCODE_DIR}")
  endif()

  # HIP 5, which Debian has, is older than Clang's defaults: 5.2 loads no code object past version
  # 4. It reads a macro that Clang no longer defines, and needs its device libraries named one by one.
  if(KERNLINK_HIP_BITCODE_DIR AND NOT EXISTS "${KERNLINK_HIP_BITCODE_DIR}/oclc_abi_version_600.bc")
    set(lanes 64)
    set(is_wave64 on)
    if("${gpu}" MATCHES "^gfx1")
      set(lanes 32)
      set(is_wave64 off)
    endif()
    list(APPEND flags -mcode-object-version=4 -D__AMDGCN_WAVEFRONT_SIZE=${lanes})
    if(gpu)
      list(APPEND flags --start-no-unused-arguments)
      string(REGEX REPLACE "^gfx([^:]*).*" "\\1" processor ${gpu})
      foreach(library hip ocml ockl oclc_daz_opt_off oclc_unsafe_math_off oclc_finite_only_off
                      oclc_correctly_rounded_sqrt_on oclc_wavefrontsize64_${is_wave64}
                      oclc_isa_version_${processor} oclc_abi_version_400)
        if(EXISTS "${KERNLINK_HIP_BITCODE_DIR}/${library}.bc")
          list(APPEND flags --hip-device-lib=${library}.bc)
        endif()
      endforeach()
      list(APPEND flags --end-no-unused-arguments)
    endif()
  endif()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()
