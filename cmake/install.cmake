# The command, the libraries, the public headers, the CMake package and the .deb.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS nearnash)
install(TARGETS nearnash_kernels nearnash_engine nearnash_io EXPORT nearnash
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/nearnash TYPE INCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md NOTICE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
if(static_hdf5)
  install(FILES /usr/share/doc/libhdf5-dev/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}
          RENAME copyright.hdf5 OPTIONAL)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/nearnash)
install(EXPORT nearnash NAMESPACE nearnash:: FILE nearnash-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(nearnash-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/nearnash-config.cmake ${PROJECT_BINARY_DIR}/nearnash-config-version.cmake
        DESTINATION ${package_dir})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "the nearnash authors")
set(CPACK_PACKAGE_DESCRIPTION "The nearnash command, with C++ libraries and a CMake package.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only programs that link the libraries need these.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS libboost-dev libfmt-dev libgmp-dev libhdf5-dev
       libhwy-dev libsuitesparse-dev libtbb-dev libtomlplusplus-dev libutf8proc-dev
       nlohmann-json3-dev)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS graphviz)
include(CPack)
