kernlink_library(
  compile
  SOURCES all_sides.cpp compiler_cache.cpp gpu_sources.cpp launcher.cpp link_check.cpp messages.cpp
          nvcc.cpp object_check.cpp options.cpp output_watch.cpp programs.cpp wrapper.cpp
          clang/clang_build.cpp clang/dependency_file.cpp clang/header_cache.cpp clang/job_graph.cpp
          clang/leading_text.cpp clang/pass.cpp clang/plan.cpp clang/plugin_build.cpp
          clang/plugins.cpp clang/splice.cpp
  LINK kernlink_compare kernlink_nvcc kernlink_process kernlink_record)

include(Companions.cmake)
