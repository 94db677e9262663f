find_package(TBB REQUIRED)

nearnash_library(engine)
target_link_libraries(nearnash_engine PUBLIC nearnash::kernels PRIVATE TBB::tbb fmt::fmt Boost::headers)
