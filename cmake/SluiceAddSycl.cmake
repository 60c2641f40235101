# add_sycl_to_target(TARGET <target> [SOURCES <file>...])
#
# Makes a target a SYCL program or library. SOURCES is accepted for builds written for other
# implementations; all C++ sources of the target are treated alike.
function(add_sycl_to_target)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TARGET" "SOURCES")
  if(NOT TARGET "${arg_TARGET}")
    message(FATAL_ERROR "add_sycl_to_target(TARGET <target>): \"${arg_TARGET}\" is not a target")
  endif()
  # Through the properties, so that the caller may use either signature of target_link_libraries.
  set_property(TARGET ${arg_TARGET} APPEND PROPERTY LINK_LIBRARIES Sluice::sycl)
  set_property(TARGET ${arg_TARGET} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Sluice::sycl)
endfunction()
