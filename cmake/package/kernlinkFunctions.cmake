# kernlink_bind, kernlink_check and kernlink_launcher. docs/install.md leads to each.

# A function keeps the policies that were in force where it was defined.
cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

include(${CMAKE_CURRENT_LIST_DIR}/kernlinkToolchains.cmake)

# Parses a public function's arguments into arg_*, and refuses what it does not know.
macro(_kernlink_parse_arguments flags single_values lists)
  cmake_parse_arguments(PARSE_ARGV 1 arg "${flags}" "${single_values}" "${lists}")
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}: '${target}' is not a target")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
endmacro()

function(kernlink_bind target)
  _kernlink_parse_arguments("" "NAME;NAMESPACE;API;LANGUAGE"
                            "KERNELS;GPUS;HEADERS;COMPILE_OPTIONS;BIND_OPTIONS")
  if(NOT arg_KERNELS)
    message(FATAL_ERROR "kernlink_bind: KERNELS names no file")
  endif()

  set(options --keep-unchanged-header ${arg_BIND_OPTIONS})
  string(TOLOWER "${arg_API}" api)
  if(api STREQUAL "driver")
    list(APPEND options --api driver)
  elseif(NOT api MATCHES "^(runtime)?$")
    message(FATAL_ERROR "kernlink_bind: API is RUNTIME or DRIVER, not '${arg_API}'")
  endif()
  string(TOLOWER "${arg_LANGUAGE}" language)
  set(extension cpp)
  set(standard cxx_std_17)
  if(language STREQUAL "c")
    get_property(enabled GLOBAL PROPERTY ENABLED_LANGUAGES)
    if(NOT "C" IN_LIST enabled)
      message(FATAL_ERROR "kernlink_bind: LANGUAGE C needs C among the project's languages")
    endif()
    list(APPEND options --language c)
    set(extension c)
    set(standard c_std_11)
  elseif(NOT language MATCHES "^(cxx|c\\+\\+)?$")
    message(FATAL_ERROR "kernlink_bind: LANGUAGE is CXX or C, not '${arg_LANGUAGE}'")
  endif()
  if(arg_NAMESPACE)
    list(APPEND options --namespace ${arg_NAMESPACE})
  endif()
  set(headers)
  foreach(header IN LISTS arg_HEADERS)
    if(NOT header MATCHES "^<.*>$")
      _kernlink_locate(header)
      list(APPEND headers "${header}")
    endif()
    list(APPEND options "--header=${header}")
  endforeach()

  # ops.sm_80.cubin and ops.sm_90.cubin make one module, called ops.
  set(modules)
  foreach(file IN LISTS arg_KERNELS)
    _kernlink_locate(file)
    string(REGEX REPLACE "/$" "" file "${file}")
    cmake_path(GET file STEM module)
    if(arg_NAME)
      set(module "${arg_NAME}")
    endif()
    list(APPEND modules "${module}")
    list(APPEND "files_of_${module}" "${file}")
  endforeach()
  list(REMOVE_DUPLICATES modules)

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.kernlink")
  file(MAKE_DIRECTORY "${folder}/kernlink")
  foreach(module IN LISTS modules)
    set(images)
    set(contents)
    foreach(file IN LISTS "files_of_${module}")
      _kernlink_runtime_of("${file}" "${arg_GPUS}" runtime)
      _kernlink_link_runtime(${target} ${runtime} ${api})
      if(file MATCHES "\\.(cu|hip)$")
        _kernlink_compile(${target} "${file}" ${runtime} "${folder}/${module}" compiled
                          GPUS ${arg_GPUS} OPTIONS ${arg_COMPILE_OPTIONS})
        list(APPEND images ${compiled})
      else()
        list(APPEND images "${file}")
      endif()
      # A folder of Triton's that the build makes is itself the output of a command.
      get_source_file_property(is_generated "${file}" GENERATED)
      if(IS_DIRECTORY "${file}" AND NOT is_generated)
        file(GLOB_RECURSE found CONFIGURE_DEPENDS "${file}/*.cubin" "${file}/*.hsaco" "${file}/*.json")
        list(APPEND contents ${found})
      endif()
    endforeach()

    # The header is only a byproduct, and keeps its time stamp, so that callers are not rebuilt.
    set(prefix "${folder}/kernlink/${module}")
    add_custom_command(
      OUTPUT "${prefix}.${extension}"
      BYPRODUCTS "${prefix}.h"
      COMMAND kernlink::kernlink bind ${images} -o "${prefix}" ${options}
      DEPENDS kernlink::kernlink ${images} ${contents} ${headers}
      COMMENT "Binding kernlink/${module}.h"
      VERBATIM)
    target_sources(${target} PRIVATE "${prefix}.${extension}")
    set_source_files_properties("${prefix}.${extension}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                                    SKIP_PRECOMPILE_HEADERS ON)
  endforeach()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  target_compile_features(${target} PUBLIC ${standard})
endfunction()

function(kernlink_check target)
  _kernlink_parse_arguments("ALLOW_WARNINGS" "BASELINE" "GPUS;DRIVER")
  list(TRANSFORM arg_GPUS PREPEND "--gpu=" OUTPUT_VARIABLE options)
  list(TRANSFORM arg_DRIVER PREPEND "--driver=")
  list(APPEND options ${arg_DRIVER})
  if(NOT arg_ALLOW_WARNINGS)
    list(APPEND options --strict)
  endif()
  if(arg_BASELINE)
    _kernlink_locate(arg_BASELINE)
    list(APPEND options "--baseline=${arg_BASELINE}")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${arg_BASELINE}")
  endif()
  add_custom_command(
    TARGET ${target} POST_BUILD
    COMMAND kernlink::kernlink check ${options} "$<TARGET_FILE:${target}>"
    COMMENT "Checking the kernels of ${target}"
    VERBATIM)
endfunction()

function(kernlink_launcher target)
  _kernlink_parse_arguments("" "" "")
  get_target_property(built_here kernlink::kernlink-cc ALIASED_TARGET)
  if(built_here)
    add_dependencies(${target} ${built_here})
  endif()
  foreach(language CUDA HIP CXX)
    get_property(other TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
    set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER
                                           "$<TARGET_FILE:kernlink::kernlink-cc>" ${other})
  endforeach()

  # <LANG>_LINKER_LAUNCHER covers neither CUDA, HIP nor archives. RULE_LAUNCH_LINK does, but takes
  # a generator expression only from CMake 3.27 on.
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.27)
    set(launcher "$<TARGET_FILE:kernlink::kernlink-cc>")
  elseif(built_here AND CMAKE_CONFIGURATION_TYPES)
    message(WARNING "kernlink_launcher: with a multi-config generator and a kernlink that is not "
                    "installed, links are verified only from CMake 3.27 on")
    return()
  elseif(built_here)
    get_target_property(folder ${built_here} RUNTIME_OUTPUT_DIRECTORY)
    set(launcher "${folder}/kernlink-cc")
  else()
    get_target_property(launcher kernlink::kernlink-cc LOCATION)
  endif()
  set(other)
  foreach(scope IN ITEMS "TARGET;${target}" DIRECTORY GLOBAL)
    if(NOT other)
      get_property(other ${scope} PROPERTY RULE_LAUNCH_LINK)
    endif()
  endforeach()
  set_property(TARGET ${target} PROPERTY RULE_LAUNCH_LINK "\"${launcher}\" ${other}")
endfunction()

# Makes the path in `variable` absolute. As for CMake's own sources, a relative one is looked for
# in the source folder, and is otherwise taken to be generated in the build folder.
function(_kernlink_locate variable)
  set(base "${CMAKE_CURRENT_SOURCE_DIR}")
  get_source_file_property(is_generated "${CMAKE_CURRENT_BINARY_DIR}/${${variable}}" GENERATED)
  if(is_generated OR EXISTS "${CMAKE_CURRENT_BINARY_DIR}/${${variable}}")
    if(NOT EXISTS "${base}/${${variable}}")
      set(base "${CMAKE_CURRENT_BINARY_DIR}")
    endif()
  endif()
  cmake_path(ABSOLUTE_PATH ${variable} BASE_DIRECTORY "${base}" NORMALIZE)
  return(PROPAGATE ${variable})
endfunction()

cmake_policy(POP)
