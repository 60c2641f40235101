# How Sluice's own targets are compiled and laid out. The build tree mirrors the installed one
# (bin, lib, lib/sluice), so that programs find plugins and each other the same way in both.

option(SLUICE_WERROR "Treat warnings in Sluice's own code as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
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

# Adds every .cpp file of the given folders to the runtime.
function(sluice_runtime_sources)
  foreach(folder ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp)
    target_sources(sluice PRIVATE ${sources})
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
  set_target_properties(sluice-${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sluice INSTALL_RPATH "$ORIGIN/..")
  install(TARGETS sluice-${name} DESTINATION lib/sluice)
endfunction()

# Enters each folder below the current one that has a CMakeLists.txt.
macro(sluice_add_subdirectories)
  file(GLOB sluice_lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*/CMakeLists.txt)
  foreach(sluice_list ${sluice_lists})
    cmake_path(GET sluice_list PARENT_PATH sluice_folder)
    add_subdirectory(${sluice_folder})
  endforeach()
endmacro()
