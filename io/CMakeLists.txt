find_package(HDF5 REQUIRED COMPONENTS C)

nearnash_library(io)
target_link_libraries(nearnash_io PUBLIC nearnash::engine
                      PRIVATE HDF5::HDF5 fmt::fmt nlohmann_json::nlohmann_json Boost::headers)
