set_source_files_properties(subscribers.cpp TARGET_DIRECTORY sluice PROPERTIES COMPILE_DEFINITIONS
  "SLUICE_RUNTIME_MAJOR=${PROJECT_VERSION_MAJOR};SLUICE_RUNTIME_MINOR=${PROJECT_VERSION_MINOR}")

find_path(SLUICE_XPTI_INCLUDE_DIR xpti/xpti_trace_framework.h HINTS ${XPTI_ROOT}/include
  DOC "The folder that holds xpti/, for the XPTI bridge")
if(SLUICE_XPTI_INCLUDE_DIR)
  # Through a link, because the folder may also hold another SYCL's or another fmt's headers.
  set(xpti_only ${PROJECT_BINARY_DIR}/xpti-headers)
  file(MAKE_DIRECTORY ${xpti_only})
  file(CREATE_LINK ${SLUICE_XPTI_INCLUDE_DIR}/xpti ${xpti_only}/xpti SYMBOLIC)
  sluice_add_plugin(xpti xpti/bridge.cpp xpti/dispatcher.cpp)
  target_include_directories(sluice-xpti SYSTEM PRIVATE ${xpti_only})
endif()
