# Debian's shared HDF5 loads curl, TLS, Kerberos and LDAP for a driver that we never use: thirty
# libraries, which take longer to load than most games take to solve. Where its archives link
# without them, this sets `static_hdf5` to what our own binaries use instead. Elsewhere it is empty.
set(static_hdf5 "")
set(hdf5_streams ${CMAKE_CURRENT_LIST_DIR}/hdf5_streams.c)
set(hdf5_stream_options LINKER:--wrap=stdin,--wrap=stdout,--wrap=stderr)

if(HDF5_LIBRARIES MATCHES "(/usr/lib/[^;]*/hdf5/serial)/libhdf5\\.so")
  set(archives ${CMAKE_MATCH_1}/libhdf5_hl.a ${CMAKE_MATCH_1}/libhdf5.a sz z m ${CMAKE_DL_LIBS})
  # The Python module asks the most of them, so the trial is linked as that is.
  try_compile(HDF5_ARCHIVES_LINK ${PROJECT_BINARY_DIR}/static_hdf5 ${hdf5_streams}
              COMPILE_DEFINITIONS -fPIC LINK_LIBRARIES ${archives}
              LINK_OPTIONS -shared ${hdf5_stream_options} LINKER:--exclude-libs,ALL,-z,defs
                           LINKER:-u,H5Fopen,-u,H5DSattach_scale)
  if(HDF5_ARCHIVES_LINK)
    set(static_hdf5 ${archives})
  endif()
endif()
