find_package(doctest REQUIRED)
find_package(TBB REQUIRED)
find_library(SUITESPARSE_CONFIG_LIBRARY suitesparseconfig REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cc)
file(GLOB_RECURSE suites CONFIGURE_DEPENDS *_test.cc)
add_executable(nearnash_tests ${support} ${suites})
list(FILTER support EXCLUDE REGEX "/main.cc$")  # It must be the first to include doctest.
nearnash_group_by_folder(nearnash_tests ${support} ${suites})
target_compile_definitions(nearnash_tests PRIVATE
                           NEARNASH_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
# The tests of the factorisations make SuiteSparse's allocations fail.
target_include_directories(nearnash_tests SYSTEM PRIVATE ${KLU_INCLUDE_DIR})
target_link_libraries(nearnash_tests PRIVATE nearnash::io doctest::doctest fmt::fmt TBB::tbb
                      ${SUITESPARSE_CONFIG_LIBRARY})

# Each NAME_test.cc runs in a process of its own, so that CTest runs them side by side.
foreach(suite ${suites})
  get_filename_component(name ${suite} NAME_WE)
  add_test(NAME ${name} COMMAND nearnash_tests --source-file=*/${name}.cc)
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()
