kernlink_library(
  answer
  SOURCES needed_images.cpp packages.cpp support_table.cpp trial.cpp
  LINK kernlink_wording)
