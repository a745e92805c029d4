kernlink_library(
  record
  SOURCES conflicts.cpp encoding.cpp note.cpp summary.cpp
  LINK kernlink_compare kernlink_formats PkgConfig::KERNLINK_CODECS)
