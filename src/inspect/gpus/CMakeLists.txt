kernlink_library(
  gpus
  SOURCES compatibility.cpp driver_names.cpp drivers.cpp gpu_names.cpp gpu_table.cpp named_gpus.cpp
          native.cpp product_names.cpp products.cpp
  LINK kernlink_support LLVMTargetParser)
