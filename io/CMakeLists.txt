find_package(HDF5 REQUIRED COMPONENTS C)

nearnash_library(io)
target_link_libraries(nearnash_io PUBLIC nearnash::engine
                      PRIVATE HDF5::HDF5 fmt::fmt nlohmann_json::nlohmann_json Boost::headers)

find_package(tomlplusplus REQUIRED)
target_link_libraries(nearnash_io PRIVATE tomlplusplus::tomlplusplus)
include(${PROJECT_SOURCE_DIR}/experiments/embed.cmake)
nearnash_embed_experiments(nearnash_io)
