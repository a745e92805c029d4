# The libraries that kernlink itself is built with.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(CLI11 2.1 REQUIRED CONFIG)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(KERNLINK_DIGESTS REQUIRED IMPORTED_TARGET nettle)
pkg_check_modules(KERNLINK_CODECS REQUIRED IMPORTED_TARGET libzstd liblz4)
find_package(ZLIB REQUIRED)

# The shared libarchive loads an XML and a Unicode library that we never call, which would double
# our start-up time. The static one, where there is one, brings only the formats that we ask for.
pkg_check_modules(KERNLINK_ARCHIVE REQUIRED libarchive)
find_library(KERNLINK_STATIC_ARCHIVE libarchive.a HINTS ${KERNLINK_ARCHIVE_LIBDIR})
add_library(kernlink::libarchive INTERFACE IMPORTED)
target_include_directories(kernlink::libarchive SYSTEM INTERFACE ${KERNLINK_ARCHIVE_INCLUDE_DIRS})
if(KERNLINK_STATIC_ARCHIVE)
  # conda ships it without the development files of the libraries that it names.
  include(CheckLinkerFlag)
  list(REMOVE_ITEM KERNLINK_ARCHIVE_STATIC_LDFLAGS -larchive)
  check_linker_flag(C "${KERNLINK_ARCHIVE_STATIC_LDFLAGS}" KERNLINK_STATIC_ARCHIVE_LINKS)
endif()
if(KERNLINK_STATIC_ARCHIVE_LINKS)
  target_link_libraries(kernlink::libarchive INTERFACE ${KERNLINK_STATIC_ARCHIVE}
                                                       ${KERNLINK_ARCHIVE_STATIC_LDFLAGS})
else()
  target_link_libraries(kernlink::libarchive INTERFACE ${KERNLINK_ARCHIVE_LINK_LIBRARIES})
endif()
