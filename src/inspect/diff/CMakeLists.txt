kernlink_library(
  diff
  SOURCES diff.cpp diff_gpus.cpp
  LINK kernlink_rules)
