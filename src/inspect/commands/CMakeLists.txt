kernlink_library(
  commands
  SOURCES check.cpp common.cpp diff.cpp list.cpp
  LINK kernlink_baseline kernlink_diff kernlink_scan)
