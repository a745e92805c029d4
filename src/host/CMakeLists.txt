kernlink_library(
  host
  SOURCES recover.cpp shared_symbols.cpp launches/call_sites.cpp launches/host_code.cpp
          launches/launches.cpp launches/null_launches.cpp launches/opt_ins.cpp
          launches/request.cpp launches/runtime_calls.cpp
          launches/unused_handles.cpp launches/walker.cpp machine/aarch64.cpp machine/callees.cpp
          machine/calling_convention.cpp machine/cpu.cpp machine/decoder.cpp machine/functions.cpp
          machine/host_file.cpp machine/host_symbols.cpp machine/initializer_tables.cpp
          machine/object_layout.cpp machine/program.cpp machine/x86.cpp machine/x86_decoder.cpp registration/device_link.cpp
          registration/driver_record.cpp registration/explorer.cpp registration/offload_table.cpp
          registration/runtime.cpp
  LINK kernlink_formats LLVMAArch64Disassembler LLVMX86Desc LLVMX86Disassembler)
