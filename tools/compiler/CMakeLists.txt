file(GLOB sources CONFIGURE_DEPENDS *.cpp)
sluice_add_tool(sluice-c++ ${sources})
set(include_folders $<TARGET_PROPERTY:sluice,INTERFACE_INCLUDE_DIRECTORIES>)
target_include_directories(sluice-c++ PRIVATE ${include_folders})
target_link_libraries(sluice-c++ PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
add_executable(Sluice::c++ ALIAS sluice-c++)
# SLUICE_BUILT_FILE is for add_sycl_to_target: a launcher cannot be a generator expression.
set_target_properties(sluice-c++ PROPERTIES EXPORT_NAME c++ UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  RUNTIME_OUTPUT_DIRECTORY $<1:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}>
  SLUICE_BUILT_FILE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/sluice-c++)
install(TARGETS sluice-c++ EXPORT Sluice DESTINATION bin)

configure_file(device-library.inc ${PROJECT_BINARY_DIR}/lib/sluice/device-library.inc COPYONLY)
install(FILES device-library.inc DESTINATION lib/sluice)

# Where sluice-c++ finds the headers while it is in the build tree.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/lib/sluice/include-folders CONTENT "$<JOIN:${include_folders},\n>\n")
