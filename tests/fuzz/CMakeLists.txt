# The parsers and what their checks need, built apart from the rest with clang's instrumentation.
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined
                    -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)

set(root ${PROJECT_SOURCE_DIR})
file(GLOB sources CONFIGURE_DEPENDS ${root}/io/formats/*.cc ${root}/engine/games/*.cc)
foreach(name engine/builtin engine/exact engine/game engine/game_builder engine/grid engine/measures
        engine/numpy_random engine/profile engine/rational engine/solver engine/subgames
        engine/verify io/experiment io/experiment_recipe io/gambit_labels io/game_file io/load
        io/output_file io/profile_file io/table)
  list(APPEND sources ${root}/${name}.cc)
endforeach()
add_library(nearnash_parsers STATIC ${sources} checks.cc)
include(${root}/experiments/embed.cmake)
nearnash_embed_experiments(nearnash_parsers)

find_package(tomlplusplus REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
target_include_directories(nearnash_parsers PUBLIC ${root})
target_link_libraries(nearnash_parsers PUBLIC fmt::fmt nlohmann_json::nlohmann_json Boost::headers
                      tomlplusplus::tomlplusplus ${GMP_LIBRARY} ${UTF8PROC_LIBRARY})

foreach(target efg nfg csv profile names)
  add_executable(fuzz_${target} fuzz_${target}.cc)
  target_link_libraries(fuzz_${target} PRIVATE nearnash_parsers)
endforeach()
