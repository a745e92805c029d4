# CLI11 reports errors by throwing, so this library cannot share the others' flags. It only runs
# once, and takes twice as long to compile with full optimization.
add_library(kernlink_command_line STATIC options/bind_command.cpp options/cc_command.cpp
            options/inspect_commands.cpp options/kernlink.cpp options/launcher.cpp
            options/prune_command.cpp options/reduce_command.cpp)
target_link_libraries(kernlink_command_line PRIVATE kernlink_support CLI11::CLI11)
target_compile_options(kernlink_command_line PRIVATE $<$<CONFIG:Release>:-O1>)

kernlink_program(
  kernlink
  SOURCES check_output.cpp diff_output.cpp inspect_output.cpp list_output.cpp main.cpp
          progress_line.cpp prune_output.cpp
  LINK kernlink_bind kernlink_command_line kernlink_commands kernlink_prune kernlink_reduce
       kernlink_report)

kernlink_program(
  kernlink-cc
  SOURCES cc_main.cpp
  LINK kernlink_command_line kernlink_compile)
