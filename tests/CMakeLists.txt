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

# The manual's example, after every public header, and with no private one in reach.
set(manual ${PROJECT_SOURCE_DIR}/docs/install.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} example)
string(REGEX REPLACE ".*```cpp\n([^`]*)```.*" "\\1" example "${example}")
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/nearnash/*.h)
list(TRANSFORM headers REPLACE ".*/(.*)" "#include <nearnash/\\1>\n")
string(JOIN "" headers ${headers})
file(CONFIGURE OUTPUT example.cc CONTENT "@headers@@example@" @ONLY)
add_library(public_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/example.cc)
target_include_directories(public_headers PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_executable(public_example $<TARGET_OBJECTS:public_headers>)
target_link_libraries(public_example PRIVATE nearnash::io)
add_test(NAME public_example COMMAND public_example)
set_tests_properties(public_example PROPERTIES PASS_REGULAR_EXPRESSION "^-0.0555556")
