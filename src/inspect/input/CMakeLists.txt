kernlink_library(
  input
  SOURCES container_image.cpp exclusions.cpp file_system.cpp input.cpp library_search.cpp
          needed_dlls.cpp package.cpp records.cpp tree.cpp zip.cpp
  LINK kernlink_formats kernlink::libarchive PkgConfig::KERNLINK_DIGESTS)
