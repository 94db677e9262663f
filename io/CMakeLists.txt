find_package(Threads REQUIRED)

nearnash_library(io)
# These come first, which leaves the shared HDF5 unused. Others' programs link that one.
target_link_libraries(nearnash_io PRIVATE "$<BUILD_INTERFACE:${static_hdf5}>")
target_link_libraries(nearnash_io PUBLIC nearnash::engine
                      PRIVATE hdf5::hdf5 hdf5::hdf5_hl Threads::Threads fmt::fmt
                      nlohmann_json::nlohmann_json Boost::headers)

find_package(tomlplusplus REQUIRED)
target_link_libraries(nearnash_io PRIVATE tomlplusplus::tomlplusplus)
nearnash_embed(nearnash_io experiments/*.toml io/experiment/experiment.h ShippedExperiment)

# The page that `show` fills with a hold'em answer.
file(READ report/spot_page.html spot_page)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/spot_page.html)
configure_file(report/spot_page_html.h.in spot_page_html.h @ONLY)
set_source_files_properties(report/spot_page.cc PROPERTIES
                            INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

# The description of the build that results files store. A new commit recompiles only this file.
set(build_source ${CMAKE_CURRENT_BINARY_DIR}/build_description.cc)
add_custom_target(nearnash_build_description BYPRODUCTS ${build_source} VERBATIM
                  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${build_source}
                  -DVERSION=${PROJECT_VERSION}
                  "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
                  -P ${CMAKE_CURRENT_SOURCE_DIR}/store/build.cmake)
target_sources(nearnash_io PRIVATE ${build_source})
add_dependencies(nearnash_io nearnash_build_description)

find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
target_include_directories(nearnash_io SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(nearnash_io PRIVATE ${UTF8PROC_LIBRARY})
