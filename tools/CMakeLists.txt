file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(nearnash ${sources})
nearnash_group_by_folder(nearnash ${sources})
target_compile_definitions(nearnash PRIVATE NEARNASH_VERSION="${PROJECT_VERSION}")
target_link_libraries(nearnash PRIVATE nearnash::io Boost::program_options fmt::fmt
                      nlohmann_json::nlohmann_json $<TARGET_NAME_IF_EXISTS:nearnash_startup>)
# Otherwise CMake pads the library path with an empty entry, which stands for the current folder.
set_target_properties(nearnash PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
