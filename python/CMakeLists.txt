find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# Our warnings are not for nanobind's own sources, which are compiled here too.
get_directory_property(our_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")

# One wheel serves every Python from 3.11 only if nanobind's own part comes as a separate package.
if(SKBUILD_SABI_VERSION)
  set(backend BACKEND_MODULE nanobind_backend)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources} ${backend})
nearnash_group_by_folder(_core ${sources})
target_compile_options(_core PRIVATE ${our_options})
target_compile_definitions(_core PRIVATE NEARNASH_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE nearnash::io fmt::fmt)
# Our symbols must not meet those of another extension that holds the same libraries.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
if(static_hdf5)
  target_sources(_core PRIVATE ${hdf5_streams})
  target_link_options(_core PRIVATE ${hdf5_stream_options})
endif()

if(SKBUILD)
  install(TARGETS _core DESTINATION nearnash)
  return()
endif()

# Without pip, PYTHONPATH=build/python gives the package, made of links to the sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/nearnash)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/nearnash nearnash/*.py)
foreach(module ${modules} plot)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/nearnash/${module} ${package}/${module} SYMBOLIC)
endforeach()
configure_file(nearnash-plot.in ${PROJECT_BINARY_DIR}/nearnash-plot @ONLY)
