kernlink_library(
  link
  SOURCES archived_link.cpp kernel_filter.cpp known_libraries.cpp lasting_names.cpp linked_file.cpp
          meetings.cpp
  LINK kernlink_gpus)
