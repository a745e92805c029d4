# What the launcher finds in ../lib/kernlink, apart from the plugins.

# It is loaded into other people's programs, so it has no sanitizer and needs no C++ library.
add_library(kernlink_interposer MODULE interposer.cpp)
target_link_libraries(kernlink_interposer PRIVATE kernlink_options)
target_compile_options(kernlink_interposer PRIVATE -fno-exceptions)
target_link_options(kernlink_interposer PRIVATE LINKER:--as-needed)
set_target_properties(
  kernlink_interposer
  PROPERTIES PREFIX ""
             OUTPUT_NAME kernlink-interposer
             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kernlink
             CXX_VISIBILITY_PRESET hidden)
add_dependencies(kernlink_compile kernlink_interposer)

# The sources that --build-plugin compiles.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kernlink/src)
foreach(part formats launcher)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${part} ${PROJECT_BINARY_DIR}/lib/kernlink/src/${part} SYMBOLIC)
endforeach()

if(KERNLINK_INSTALL)
  cmake_path(SET folder NORMALIZE ${CMAKE_INSTALL_BINDIR}/../lib/kernlink)
  install(TARGETS kernlink_interposer DESTINATION ${folder})
  install(DIRECTORY ../manifest ../plugin DESTINATION ${folder}/src/launcher PATTERN CMakeLists.txt EXCLUDE)
  install(FILES ${PROJECT_SOURCE_DIR}/src/formats/signatures.h DESTINATION ${folder}/src/formats)
endif()
