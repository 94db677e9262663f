find_package(TBB REQUIRED)

nearnash_library(engine)
target_link_libraries(nearnash_engine PUBLIC nearnash::kernels PRIVATE TBB::tbb fmt::fmt Boost::headers)

nearnash_embed(nearnash_engine rules/*.rule engine/learn/rule_language.h ShippedRule)

find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(Threads REQUIRED)
# SuiteSparse 5 ships no CMake package.
find_path(KLU_INCLUDE_DIR klu.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(KLU_LIBRARY klu REQUIRED)
find_library(AMD_LIBRARY amd REQUIRED)
target_include_directories(nearnash_engine SYSTEM PRIVATE ${KLU_INCLUDE_DIR})
target_link_libraries(nearnash_engine PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> ${KLU_LIBRARY}
                      ${AMD_LIBRARY} Threads::Threads)

find_path(GMP_INCLUDE_DIR gmp.h REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
target_include_directories(nearnash_engine SYSTEM PRIVATE ${GMP_INCLUDE_DIR})
target_link_libraries(nearnash_engine PRIVATE ${GMP_LIBRARY})
