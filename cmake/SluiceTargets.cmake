# How Sluice's own targets are compiled and laid out. The build tree mirrors the installed one
# (bin, lib, lib/sluice), so that programs find plugins and each other the same way in both.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_CXX_EXTENSIONS OFF)

function(sluice_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${SLUICE_WERROR}>:-Werror>)
endfunction()

# For code that sees the private headers, which it includes as "layer/file.hpp".
function(sluice_private_target target)
  sluice_warnings(${target})
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE fmt::fmt)
  set_target_properties(${target} PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# Hides every symbol of a shared library that the linker's version script does not name.
function(sluice_export_only target script)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

# Adds every .cpp file of the given folders to the runtime. A folder compiles as one unit, which is several times
# quicker and lets its files inline each other: names must be unique in a folder, in unnamed namespaces too.
function(sluice_runtime_sources)
  foreach(folder ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp)
    target_sources(sluice PRIVATE ${sources})
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME layer)
    string(MAKE_C_IDENTIFIER ${layer}/${folder} unit)
    set_source_files_properties(${sources} TARGET_DIRECTORY sluice PROPERTIES UNITY_GROUP ${unit})
  endforeach()
endfunction()

# Publishes the current folder's include/ tree.
function(sluice_public_headers)
  target_include_directories(sluice PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  install(DIRECTORY include/ DESTINATION include)
endfunction()

# A library that the runtime loads on demand, as lib/sluice/libsluice-<name>.so.
function(sluice_add_plugin name)
  add_library(sluice-${name} MODULE ${ARGN})
  sluice_private_target(sluice-${name})
  target_link_libraries(sluice-${name} PRIVATE sluice)
  target_compile_definitions(sluice-${name} PRIVATE SLUICE_VERSION="${PROJECT_VERSION}")
  sluice_export_only(sluice-${name} ${PROJECT_SOURCE_DIR}/cmake/plugin.map)
  add_dependencies(sluice-with-plugins sluice-${name})
  set_target_properties(sluice-${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sluice INSTALL_RPATH "$ORIGIN/..")
  install(TARGETS sluice-${name} DESTINATION lib/sluice)
endfunction()

# An installed program. It sees no private header.
function(sluice_add_tool name)
  add_executable(${name} ${ARGN})
  sluice_warnings(${name})
  target_compile_features(${name} PRIVATE cxx_std_20)
  set_target_properties(${name} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
  install(TARGETS ${name} DESTINATION bin)
endfunction()

# A SYCL program as a user would write it, which is not installed: an example or a benchmark.
function(sluice_add_example name)
  add_executable(${name} ${ARGN})
  sluice_warnings(${name})
  target_link_libraries(${name} PRIVATE Sluice::sycl)
endfunction()

# Stands in CTest's list for a test that cannot be built here, and shows as skipped with the reason.
function(sluice_skip_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endfunction()

# Enters each folder below the current one that has a CMakeLists.txt.
macro(sluice_add_subdirectories)
  file(GLOB sluice_lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*/CMakeLists.txt)
  foreach(sluice_list ${sluice_lists})
    cmake_path(GET sluice_list PARENT_PATH sluice_folder)
    add_subdirectory(${sluice_folder})
  endforeach()
endmacro()
