kernlink_library(
  reduce
  SOURCES alone.cpp class_text.cpp command.cpp culprit.cpp declared.cpp headers.cpp merge.cpp
          nvcc.cpp outline.cpp pieces.cpp preprocessed.cpp probe.cpp prune.cpp
          reduce.cpp search.cpp slice.cpp starts.cpp subject.cpp tokens.cpp
  LINK kernlink_compile kernlink_nvcc)
