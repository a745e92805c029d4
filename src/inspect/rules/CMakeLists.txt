kernlink_library(
  rules
  SOURCES advice.cpp explain.cpp platforms.cpp rule_table.cpp rules.cpp images/hollow_kernel.cpp
          images/invalid_ptx.cpp images/kpack.cpp images/missing_gpu_files.cpp images/no_image.cpp
          images/run_time_kernels.cpp images/too_new.cpp images/unreadable.cpp
          launching/early_launch.cpp launching/empty_kernel.cpp launching/launch_limits.cpp
          launching/launch_objections.cpp launching/resource_limit.cpp
          launching/unregistered_launch.cpp launching/wrong_handle.cpp linking/copied_handle.cpp
          linking/device_link_inputs.cpp linking/device_linked_twice.cpp linking/diversions.cpp
          linking/duplicate_variable.cpp linking/files_disagree.cpp linking/interposed_kernel.cpp
          linking/layout_differs.cpp linking/link_records.cpp linking/merged_launcher.cpp
          linking/missing_kernel.cpp linking/missing_variable.cpp linking/no_device_link.cpp
          linking/split_runtime.cpp starting/does_not_load.cpp starting/driver_too_new.cpp
          starting/start_up_failure.cpp starting/unloadable.cpp starting/wrong_cpu.cpp
          starting/wrong_driver.cpp
  LINK kernlink_answer kernlink_record)
