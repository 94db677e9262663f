find_package(benchmark REQUIRED)
find_package(hwy REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(nearnash_bench ${sources})
nearnash_group_by_folder(nearnash_bench ${sources})
target_link_libraries(nearnash_bench PRIVATE nearnash::io benchmark::benchmark_main fmt::fmt)
# The probe of the machine's limits is built for the kernels' own SIMD targets.
target_link_libraries(nearnash_bench PRIVATE hwy::hwy)
target_compile_definitions(nearnash_bench PRIVATE $<TARGET_PROPERTY:nearnash_kernels,COMPILE_DEFINITIONS>)
