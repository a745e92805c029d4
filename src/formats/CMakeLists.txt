kernlink_library(
  formats
  SOURCES coff.cpp elf.cpp json.cpp message_pack.cpp
  LINK kernlink_support LLVMBinaryFormat LLVMObject)
