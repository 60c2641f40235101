find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

# The subscriber that sluice-trace loads into the program. Like any other, it needs only the C header.
file(GLOB recorder_sources CONFIGURE_DEPENDS recorder/*.cpp)
add_library(sluice-recorder MODULE ${recorder_sources})
sluice_warnings(sluice-recorder)
target_compile_features(sluice-recorder PRIVATE cxx_std_20)
target_include_directories(sluice-recorder PRIVATE ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(sluice-recorder PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(sluice-recorder PROPERTIES
  CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sluice)
install(TARGETS sluice-recorder DESTINATION lib/sluice)

# The page's files, joined into one C++ string.
file(GLOB page_files CONFIGURE_DEPENDS page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
file(READ page/page.css page_style)
set(page_script "")
foreach(script model timeline graph main)
  file(READ page/${script}.js text)
  string(APPEND page_script "${text}\n")
endforeach()
file(READ page/page.html page)
string(CONFIGURE "${page}" page @ONLY)
configure_file(page/page_source.hpp.in page_source.hpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
sluice_add_tool(sluice-trace ${sources})
add_dependencies(sluice-trace sluice-recorder)
target_include_directories(sluice-trace PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(sluice-trace PRIVATE
  SLUICE_VERSION="${PROJECT_VERSION}" SLUICE_RECORDER="lib/sluice/$<TARGET_FILE_NAME:sluice-recorder>")
target_link_libraries(sluice-trace PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json fmt::fmt)
