kernlink_library(
  gpus
  SOURCES brands.cpp compatibility.cpp driver_functions.cpp driver_names.cpp drivers.cpp
          gpu_names.cpp gpu_table.cpp named_gpus.cpp native.cpp nvidia_smi.cpp pasted_names.cpp
          product_names.cpp products.cpp visible_devices.cpp
  LINK kernlink_support LLVMTargetParser)
