find_package(hwy 1.0.3 REQUIRED)

nearnash_library(kernels)
target_link_libraries(nearnash_kernels PRIVATE hwy::hwy)
# -O3 unrolls the loops over a block's actions, which puts the block in registers.
target_compile_options(nearnash_kernels PRIVATE $<$<CONFIG:Release>:-O3>)

# The kernels need vectors of a fixed size, which SVE lacks. Each further target costs a copy of
# every kernel, so those that would add nothing for doubles are left out. Highway 1.0.3 does not
# know the later names, which `#if` reads as 0 but C++ does not.
set(unused "HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128")
if(hwy_VERSION VERSION_GREATER_EQUAL 1.0.7)
  string(APPEND unused "|HWY_AVX3_ZEN4|HWY_AVX3_SPR")
endif()
# Under sanitizers, tracking the scope of every inlined vector makes the kernels take minutes to
# compile, and SSE4 would check no code that AVX2 does not.
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  target_compile_options(nearnash_kernels PRIVATE -fno-sanitize-address-use-after-scope)
  string(APPEND unused "|HWY_SSE4")
endif()
target_compile_definitions(nearnash_kernels PRIVATE "HWY_DISABLED_TARGETS=(${unused})")

# Only for the command: in a library, it would replace Highway's functions in others' programs too.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_library(nearnash_startup OBJECT startup/simd_targets.cc)
  target_link_libraries(nearnash_startup PRIVATE hwy::hwy)
endif()
