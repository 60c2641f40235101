find_package(CLI11 REQUIRED)

add_executable(sluice-ls main.cpp)
sluice_warnings(sluice-ls)
target_compile_definitions(sluice-ls PRIVATE SLUICE_LS_VERSION="${PROJECT_VERSION}")
target_link_libraries(sluice-ls PRIVATE sluice CLI11::CLI11 fmt::fmt)
set_target_properties(sluice-ls PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS sluice-ls DESTINATION bin)
