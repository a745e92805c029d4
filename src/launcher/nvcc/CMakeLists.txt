kernlink_library(
  nvcc
  SOURCES build.cpp comparison.cpp copy_calls.cpp debug_object.cpp device_probe.cpp device_side.cpp
          host_probe.cpp host_side.cpp listing.cpp make_rule.cpp places.cpp preprocessed_text.cpp
          real_offsets.cpp reconcile.cpp stub.cpp token_reader.cpp type_table.cpp
  LINK kernlink_compare kernlink_device kernlink_process kernlink_record LLVMDebugInfoDWARF)
