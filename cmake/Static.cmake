# Links the programs with no shared library at all, so that they start on any Linux. It changes
# only how they are linked, so it can be turned on in a folder that is already built.

# Imported targets name shared libraries by their paths. LLVM also names Z3, which we never call.
foreach(target LLVMSupport ZLIB::ZLIB PkgConfig::KERNLINK_CODECS PkgConfig::KERNLINK_DIGESTS)
  foreach(property INTERFACE_LINK_LIBRARIES IMPORTED_LOCATION IMPORTED_LOCATION_RELEASE)
    get_target_property(libraries ${target} ${property})
    if(libraries)
      list(FILTER libraries EXCLUDE REGEX "libz3")
      list(TRANSFORM libraries REPLACE "\\.so$" ".a")
      list(TRANSFORM libraries REPLACE "^zstd::.*" "zstd")
      set_target_properties(${target} PROPERTIES ${property} "${libraries}")
    endif()
  endforeach()
endforeach()

target_link_options(kernlink PRIVATE -static)
target_link_options(kernlink-cc PRIVATE -static)

# The packages now hold copies of these libraries, so they carry their licences too.
if(KERNLINK_INSTALL)
  foreach(package libarchive-dev libbz2-dev libc6-dev libcli11-dev liblz4-dev liblzma-dev
                  libstdc++6 libzstd-dev llvm-22-dev nettle-dev zlib1g-dev)
    file(REAL_PATH /usr/share/doc/${package}/copyright licence)
    string(REGEX REPLACE "-dev$" "" name ${package})
    install(FILES ${licence} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses RENAME ${name} OPTIONAL)
  endforeach()
endif()
