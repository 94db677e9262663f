find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
if(sources)
  add_executable(nearnash_bench ${sources})
  target_link_libraries(nearnash_bench PRIVATE nearnash::io benchmark::benchmark_main fmt::fmt)
endif()
