kernlink_library(
  scan
  SOURCES binary_scan.cpp foreign.cpp gpu_file_search.cpp gpu_file_sets.cpp image_reader.cpp
          image_sets.cpp kpack_shelf.cpp linked_runtime.cpp load_fault.cpp ptx_strings.cpp scan.cpp
          search_order.cpp tensile_index.cpp work_queue.cpp
  LINK kernlink_host kernlink_loading kernlink_packing kernlink_record)
