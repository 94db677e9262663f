# The parsers' fuzzers. The top-level file instruments the libraries for them.
foreach(target efg nfg csv profile names rule range spot)
  add_executable(fuzz_${target} fuzz_${target}.cc checks.cc)
  target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${target} PRIVATE nearnash::io fmt::fmt)
endforeach()
