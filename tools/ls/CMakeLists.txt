find_package(CLI11 REQUIRED)

sluice_add_tool(sluice-ls main.cpp)
target_compile_definitions(sluice-ls PRIVATE SLUICE_LS_VERSION="${PROJECT_VERSION}")
target_link_libraries(sluice-ls PRIVATE sluice CLI11::CLI11 fmt::fmt)
