kernlink_library(
  baseline
  SOURCES baseline.cpp pattern_index.cpp
  LINK kernlink_wording)
