kernlink_library(
  device
  SOURCES amd_body.cpp code_object.cpp cubin.cpp cubin_attributes.cpp cubin_prefix.cpp hollow.cpp
          image.cpp ptx.cpp ptx_body.cpp ptx_bytes.cpp ptx_lexer.cpp sass.cpp unpacker.cpp
  LINK kernlink_formats PkgConfig::KERNLINK_CODECS ZLIB::ZLIB)
