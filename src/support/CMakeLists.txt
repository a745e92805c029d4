kernlink_library(
  support
  SOURCES arguments.cpp byte_view.cpp cpp_lexer.cpp demangle.cpp input_file.cpp mapped_file.cpp
          output_file.cpp page_trimmer.cpp spool.cpp text.cpp unread.cpp
  LINK kernlink_model LLVMSupport LLVMDemangle)
