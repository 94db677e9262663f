find_package(doctest REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cc)
add_library(nearnash_test_support OBJECT ${support})
target_link_libraries(nearnash_test_support PUBLIC nearnash::engine doctest::doctest fmt::fmt)
target_compile_definitions(nearnash_test_support PUBLIC
                           NEARNASH_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

# Each NAME_test.cc is a program of its own, so that CTest runs them side by side.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS *_test.cc)
foreach(suite ${suites})
  get_filename_component(name ${suite} NAME_WE)
  add_executable(${name} ${suite})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE nearnash_test_support nearnash::io)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# This one makes SuiteSparse's allocations fail.
find_library(SUITESPARSE_CONFIG_LIBRARY suitesparseconfig REQUIRED)
target_include_directories(lu_test SYSTEM PRIVATE ${KLU_INCLUDE_DIR})
target_link_libraries(lu_test PRIVATE ${SUITESPARSE_CONFIG_LIBRARY})
