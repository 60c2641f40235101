find_path(SLUICE_LLVM_HEADERS clang/AST/Decl.h PATHS ${LLVM_ROOT}/include /usr/lib/llvm-22/include
  NO_DEFAULT_PATH)
find_library(SLUICE_LLVM_LIBRARY LLVM-22 HINTS ${LLVM_ROOT}/lib PATHS /usr/lib/llvm-22/lib)
find_package(SPIRV-Tools CONFIG QUIET)
if(NOT SLUICE_LLVM_HEADERS OR NOT SLUICE_LLVM_LIBRARY OR NOT SPIRV-Tools_FOUND)
  message(NOTICE "Sluice: sluice-c++ is not built: install llvm-22-dev, libclang-22-dev and spirv-tools, or set LLVM_ROOT")
  return()
endif()

# All but main, so that tests can link it. A folder compiles as one unit, because LLVM's headers cost more than its
# files do: names must be unique in a folder, in unnamed namespaces too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(driver/main.cpp|plugin/|instrumentation/)")
add_library(sluice-compiler STATIC ${sources})
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  string(MAKE_C_IDENTIFIER ${folder} unit)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
endforeach()
set_target_properties(sluice-compiler PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
sluice_warnings(sluice-compiler)
set(include_folders $<TARGET_PROPERTY:sluice,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_features(sluice-compiler PUBLIC cxx_std_20)
target_include_directories(sluice-compiler PUBLIC ${PROJECT_SOURCE_DIR} ${include_folders})
target_include_directories(sluice-compiler SYSTEM PUBLIC ${SLUICE_LLVM_HEADERS})
target_link_libraries(sluice-compiler PUBLIC fmt::fmt ${SLUICE_LLVM_LIBRARY} PRIVATE SPIRV-Tools-static)
# The time goes into LLVM's library, so more optimization would only lengthen the build. g++ 12 imagines faults in
# LLVM's operand lists when it inlines them.
target_compile_options(sluice-compiler PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>
  $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete -Wno-maybe-uninitialized>)

# A folder as lib/sluice/<name>.so. clang, which loads it, has all the symbols that it needs.
function(sluice_add_clang_plugin name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(sluice-${name} MODULE ${sources})
  sluice_warnings(sluice-${name})
  target_compile_features(sluice-${name} PRIVATE cxx_std_20)
  target_include_directories(sluice-${name} PRIVATE ${PROJECT_SOURCE_DIR} ${include_folders})
  target_include_directories(sluice-${name} SYSTEM PRIVATE ${SLUICE_LLVM_HEADERS})
  target_compile_options(sluice-${name} PRIVATE -O0 -fno-rtti -fno-exceptions -fno-sanitize=all
    $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)
  target_link_options(sluice-${name} PRIVATE -fno-sanitize=all)
  set_target_properties(sluice-${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sluice)
  install(TARGETS sluice-${name} DESTINATION lib/sluice)
endfunction()
sluice_add_clang_plugin(clang-plugin plugin)
sluice_add_clang_plugin(checker-passes instrumentation)

sluice_add_tool(sluice-c++ driver/main.cpp)
target_link_libraries(sluice-c++ PRIVATE sluice-compiler)
add_dependencies(sluice-c++ sluice-clang-plugin sluice-checker-passes)
add_executable(Sluice::c++ ALIAS sluice-c++)
# SLUICE_BUILT_FILE is for add_sycl_to_target: a launcher cannot be a generator expression.
set_target_properties(sluice-c++ PROPERTIES EXPORT_NAME c++
  RUNTIME_OUTPUT_DIRECTORY $<1:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}>
  SLUICE_BUILT_FILE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/sluice-c++)
install(TARGETS sluice-c++ EXPORT Sluice DESTINATION bin)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} device-library/*.inc include/*.h include/*/*.h)
foreach(source ${sources})
  configure_file(${source} ${PROJECT_BINARY_DIR}/lib/sluice/${source} COPYONLY)
endforeach()
# With --like-dpcpp, -lsycl finds this linker script.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/lib/sluice/like-dpcpp/libsycl.so CONTENT "INPUT(-lsluice)\n")
install(DIRECTORY device-library include ${PROJECT_BINARY_DIR}/lib/sluice/like-dpcpp DESTINATION lib/sluice)

# Where sluice-c++ finds the headers while it is in the build tree.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/lib/sluice/include-folders CONTENT "$<JOIN:${include_folders},\n>\n")
