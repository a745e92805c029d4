kernlink_library(
  loading
  SOURCES needs.cpp owners.cpp problems.cpp site_files.cpp symbols.cpp
  LINK kernlink_input kernlink_link)
