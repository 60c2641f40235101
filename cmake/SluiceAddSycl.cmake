set(SLUICE_TARGETS "" CACHE STRING
  "What add_sycl_to_target builds kernels for, as in -fsycl-targets=: empty for all that it can, or none")

# add_sycl_to_target(TARGET <target> [SOURCES <file>...])
#
# Makes a target a SYCL program or library. Where clang 22 is installed, sluice-c++ compiles the target's C++
# sources, for every device; otherwise the project's compiler does, for the TBB device. SOURCES is accepted for
# builds written for other implementations; all C++ sources of the target are treated alike.
function(add_sycl_to_target)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TARGET" "SOURCES")
  if(NOT TARGET "${arg_TARGET}")
    message(FATAL_ERROR "add_sycl_to_target(TARGET <target>): \"${arg_TARGET}\" is not a target")
  endif()
  # Through the properties, so that the caller may use either signature of target_link_libraries.
  set_property(TARGET ${arg_TARGET} APPEND PROPERTY LINK_LIBRARIES Sluice::sycl)
  set_property(TARGET ${arg_TARGET} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Sluice::sycl)

  if(NOT CMAKE_CXX_COMPILER MATCHES "sluice-c\\+\\+$")
    sluice_can_build_device_code(possible)
    if(NOT possible)
      return()
    endif()
    # A launcher is given the project's compiler and its arguments.
    get_target_property(driver Sluice::c++ SLUICE_BUILT_FILE)
    get_target_property(imported Sluice::c++ IMPORTED)
    if(imported)
      get_target_property(driver Sluice::c++ LOCATION)
    else()
      add_dependencies(${arg_TARGET} sluice-c++)
    endif()
    set(launcher ${driver} --instead-of)
    if(NOT SLUICE_CLANG MATCHES "^/usr/bin/")
      list(PREPEND launcher ${CMAKE_COMMAND} -E env SLUICE_CLANG=${SLUICE_CLANG})
    endif()
    # The project's linker could not read clang's form of intermediate code.
    set_target_properties(${arg_TARGET} PROPERTIES CXX_COMPILER_LAUNCHER "${launcher}"
      CXX_LINKER_LAUNCHER "${launcher}" INTERPROCEDURAL_OPTIMIZATION OFF)
  endif()
  if(SLUICE_TARGETS)
    set_property(TARGET ${arg_TARGET} APPEND PROPERTY
      COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:CXX>:-fsycl-targets=${SLUICE_TARGETS}>)
  endif()
endfunction()

# Sets a variable to whether add_sycl_to_target builds kernels for other devices than the TBB device.
function(sluice_can_build_device_code result)
  find_program(SLUICE_CLANG NAMES $ENV{SLUICE_CLANG} clang++-22 DOC "The clang 22 that sluice-c++ runs")
  if(SLUICE_CLANG AND NOT SLUICE_TARGETS STREQUAL "none" AND TARGET Sluice::c++)
    set(${result} ON PARENT_SCOPE)
  else()
    set(${result} OFF PARENT_SCOPE)
  endif()
endfunction()
