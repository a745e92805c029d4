kernlink_library(
  report
  SOURCES answers.cpp check_text.cpp diff_text.cpp json.cpp listing.cpp packages.cpp prune_json.cpp
          prune_text.cpp sarif.cpp table.cpp usage_text.cpp
  LINK kernlink_support)
