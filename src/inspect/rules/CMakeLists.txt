kernlink_library(
  rules
  SOURCES advice.cpp copied_handle.cpp device_link_inputs.cpp device_linked_twice.cpp diversions.cpp
          does_not_load.cpp driver_too_new.cpp duplicate_variable.cpp early_launch.cpp
          empty_kernel.cpp explain.cpp files_disagree.cpp hollow_kernel.cpp interposed_kernel.cpp
          invalid_ptx.cpp kpack.cpp launch_limits.cpp launch_objections.cpp layout_differs.cpp
          link_records.cpp merged_launcher.cpp missing_gpu_files.cpp missing_kernel.cpp
          missing_variable.cpp no_device_link.cpp no_image.cpp platforms.cpp resource_limit.cpp
          rule_table.cpp rules.cpp run_time_kernels.cpp split_runtime.cpp start_up_abort.cpp too_new.cpp unloadable.cpp
          unreadable.cpp unregistered_launch.cpp wrong_cpu.cpp wrong_driver.cpp wrong_handle.cpp
  LINK kernlink_answer kernlink_record)
