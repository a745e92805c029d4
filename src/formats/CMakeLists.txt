kernlink_library(
  formats
  SOURCES coff.cpp elf.cpp message_pack.cpp
  LINK kernlink_support LLVMBinaryFormat LLVMObject)
