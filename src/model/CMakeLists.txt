kernlink_library(
  model
  SOURCES binary.cpp cause.cpp driver.cpp image.cpp name.cpp  target.cpp)
