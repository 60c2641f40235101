cmake_minimum_required(VERSION 3.22)
project(Sluice VERSION 0.2.0 LANGUAGES C CXX
  DESCRIPTION "A SYCL 2020 runtime scheduled on the oneTBB flow graph")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(SluiceOptions)
include(SluiceTargets)
include(SluiceAddSycl)

find_package(Threads REQUIRED)
find_package(TBB 2021.5 REQUIRED)
find_package(spdlog REQUIRED)
find_package(fmt REQUIRED)
find_package(Boost REQUIRED CONFIG)

# The runtime is one library; each layer adds its sources to it.
add_library(sluice SHARED)
sluice_private_target(sluice)
set_target_properties(sluice PROPERTIES
  EXPORT_NAME sycl VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_compile_features(sluice PUBLIC cxx_std_17)
target_compile_options(sluice PRIVATE -fno-semantic-interposition -ftls-model=initial-exec)
# ThreadSanitizer tells the library's own locking by the return address, which a tail call would lose.
target_compile_options(sluice PRIVATE -fno-optimize-sibling-calls)
# nodelete: the runtime's threads outlive a dlclose of the library that brought it in.
target_link_options(sluice PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
set(SLUICE_HIDE_THE_REST "local: *;")
configure_file(cmake/exports.map.in exports.map @ONLY)
sluice_export_only(sluice ${PROJECT_BINARY_DIR}/exports.map)
target_link_libraries(sluice PUBLIC Threads::Threads
  PRIVATE TBB::tbb spdlog::spdlog_header_only Boost::headers ${CMAKE_DL_LIBS})
# On x86-64 the runtime switches fibers itself.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  find_package(Boost REQUIRED CONFIG COMPONENTS context)
  target_link_libraries(sluice PRIVATE Boost::context)
endif()
# g++ 12 imagines overruns in the moves of boost::container::small_vector when it optimizes.
target_compile_options(sluice PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread -Wno-array-bounds>)
# An arena's core type and threads per core are a preview in older releases of TBB, whose library has them.
target_compile_definitions(sluice PRIVATE TBB_PREVIEW_TASK_ARENA_CONSTRAINTS_EXTENSION=1)
target_compile_definitions(sluice PRIVATE SLUICE_VERSION="${PROJECT_VERSION}")

# What a program of this build links, so that building it builds the plugins too.
add_library(sluice-with-plugins INTERFACE)
target_link_libraries(sluice-with-plugins INTERFACE sluice)
add_library(Sluice::sycl ALIAS sluice-with-plugins)

if(SLUICE_TESTING)
  enable_testing()
endif()

foreach(layer support backends graph memory core interop tools)
  add_subdirectory(${layer})
endforeach()

if(SLUICE_TESTING)
  add_subdirectory(examples)
  add_subdirectory(test)
elseif(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples EXCLUDE_FROM_ALL)
endif()

include(SluiceInstall)
