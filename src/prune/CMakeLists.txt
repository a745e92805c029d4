kernlink_library(
  prune
  SOURCES job.cpp prune.cpp temporary_file.cpp choose/encoding.cpp choose/open_module.cpp
          choose/ptxas.cpp choose/selection.cpp choose/usage.cpp choose/verdict.cpp
          elf/code_references.cpp elf/contents.cpp elf/header_room.cpp elf/host_file.cpp
          elf/leftovers.cpp elf/linked_layout.cpp elf/object_layout.cpp elf/placement.cpp
          elf/plan.cpp elf/proof.cpp elf/references.cpp elf/rewrite.cpp elf/same_host.cpp
          elf/splice.cpp elf/static_archive.cpp packages/gpu_file_cut.cpp
          packages/gpu_folder.cpp packages/paths.cpp packages/publish.cpp
          packages/record.cpp packages/rights.cpp packages/wheel.cpp packages/zip_edit.cpp
  LINK kernlink_rules kernlink_scan ZLIB::ZLIB)
