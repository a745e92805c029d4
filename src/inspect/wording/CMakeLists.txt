kernlink_library(
  wording
  SOURCES wording.cpp
  LINK kernlink_link)
