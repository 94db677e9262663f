cmake_minimum_required(VERSION 3.22)
project(nearnash VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Finds and certifies Nash equilibria of general-sum extensive-form games")

option(NEARNASH_TESTS "Build the tests" ON)
option(NEARNASH_BENCHMARKS "Build the benchmarks" ON)
option(NEARNASH_PYTHON "Build the Python package" OFF)
option(NEARNASH_FUZZ "Build the fuzzers instead of anything else; needs clang" OFF)
option(NEARNASH_UNITY "Compile each folder as one unit, which halves a whole build" OFF)
option(NEARNASH_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Installed programs keep finding libraries from conda or a cluster's modules.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# A run's bits must not depend on where the compiler chooses to fuse a multiply and an add.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-semantic-interposition
                    -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${NEARNASH_WERROR}>:-Werror>)
# Loading libraries is most of what the command does with a small game.
add_link_options(LINKER:--as-needed)

# Most of a small file's time goes to the headers that it shares with its neighbours. A kernel
# includes itself for each SIMD target, and a game's file should be free to use any names.
function(nearnash_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${NEARNASH_UNITY} UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  if(NEARNASH_UNITY)  # GCC takes an included source for a header, where file-local types are unsafe.
    target_compile_options(${target} PRIVATE
                           $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  endif()
  foreach(source ${ARGN})
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
    get_filename_component(folder ${path} DIRECTORY)
    if(NOT folder MATCHES "^(kernels|engine/families)" AND NOT path STREQUAL "bench/machine.cc")
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# One library from all the sources below the current folder.
function(nearnash_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/kernels/startup/[^/]*$")
  add_library(nearnash_${name} STATIC ${sources})
  nearnash_group_by_folder(nearnash_${name} ${sources})
  add_library(nearnash::${name} ALIAS nearnash_${name})
  set_target_properties(nearnash_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(nearnash_${name} PUBLIC cxx_std_20)
  target_include_directories(nearnash_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endfunction()

find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  # These versions move fmt::format out of <fmt/core.h>, and fmt::join out of <fmt/format.h>. The
  # sources keep the lighter headers, which compile much faster with older versions.
  target_compile_options(fmt::fmt INTERFACE "SHELL:-include fmt/ranges.h")
endif()
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(nlohmann_json REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C HL)
include(cmake/static_hdf5.cmake)

if(NEARNASH_FUZZ)
  add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined
                      -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/embed.cmake)
add_subdirectory(kernels)
add_subdirectory(engine)
add_subdirectory(io)
if(NEARNASH_FUZZ)
  add_subdirectory(tests/fuzz)
  return()
endif()
add_subdirectory(tools)
if(NEARNASH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(NEARNASH_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(NEARNASH_PYTHON)
  add_subdirectory(python)
endif()

if(SKBUILD)
  install(TARGETS nearnash DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  include(cmake/install.cmake)
endif()
