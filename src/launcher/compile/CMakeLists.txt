kernlink_library(
  compile
  SOURCES all_sides.cpp clang_build.cpp compiler_cache.cpp dependency_file.cpp gpu_sources.cpp
          header_cache.cpp job_graph.cpp launcher.cpp leading_text.cpp link_check.cpp messages.cpp
          nvcc.cpp object_check.cpp options.cpp output_watch.cpp pass.cpp plan.cpp plugin_build.cpp
          plugins.cpp programs.cpp splice.cpp wrapper.cpp
  LINK kernlink_compare kernlink_nvcc kernlink_process kernlink_record)

include(Companions.cmake)
