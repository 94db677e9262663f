# Defines nearnash::io, nearnash::engine and nearnash::kernels. Each brings in those after it.
include(CMakeFindDependencyMacro)

# The libraries are static, so a program also links what they use.
enable_language(C)  # CMake's FindHDF5 compiles a C program.
find_dependency(Boost CONFIG)
find_dependency(fmt)
find_dependency(HDF5 COMPONENTS C HL)
find_dependency(hwy)
find_dependency(nlohmann_json)
find_dependency(TBB)
find_dependency(Threads)
find_dependency(tomlplusplus)

include(${CMAKE_CURRENT_LIST_DIR}/nearnash-targets.cmake)
