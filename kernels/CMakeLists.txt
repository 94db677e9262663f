find_package(hwy 1.0.3 REQUIRED)

nearnash_library(kernels)
target_link_libraries(nearnash_kernels PRIVATE hwy::hwy)
