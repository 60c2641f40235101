#include "backends/opencl/api.hpp"

#include <sstream>

namespace sluice::backend::opencl {
namespace {

std::string error_name(cl_int status) {
#define SLUICE_NAMED(code) \
  {                        \
    code, #code            \
  }
  constexpr std::pair<cl_int, const char*> names[] = {
      SLUICE_NAMED(CL_DEVICE_NOT_FOUND),
      SLUICE_NAMED(CL_DEVICE_NOT_AVAILABLE),
      SLUICE_NAMED(CL_COMPILER_NOT_AVAILABLE),
      SLUICE_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
      SLUICE_NAMED(CL_OUT_OF_RESOURCES),
      SLUICE_NAMED(CL_OUT_OF_HOST_MEMORY),
      SLUICE_NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
      SLUICE_NAMED(CL_MEM_COPY_OVERLAP),
      SLUICE_NAMED(CL_IMAGE_FORMAT_MISMATCH),
      SLUICE_NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
      SLUICE_NAMED(CL_BUILD_PROGRAM_FAILURE),
      SLUICE_NAMED(CL_MAP_FAILURE),
      SLUICE_NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
      SLUICE_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
      SLUICE_NAMED(CL_COMPILE_PROGRAM_FAILURE),
      SLUICE_NAMED(CL_LINKER_NOT_AVAILABLE),
      SLUICE_NAMED(CL_LINK_PROGRAM_FAILURE),
      SLUICE_NAMED(CL_INVALID_VALUE),
      SLUICE_NAMED(CL_INVALID_PLATFORM),
      SLUICE_NAMED(CL_INVALID_DEVICE),
      SLUICE_NAMED(CL_INVALID_CONTEXT),
      SLUICE_NAMED(CL_INVALID_QUEUE_PROPERTIES),
      SLUICE_NAMED(CL_INVALID_COMMAND_QUEUE),
      SLUICE_NAMED(CL_INVALID_HOST_PTR),
      SLUICE_NAMED(CL_INVALID_MEM_OBJECT),
      SLUICE_NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
      SLUICE_NAMED(CL_INVALID_IMAGE_SIZE),
      SLUICE_NAMED(CL_INVALID_SAMPLER),
      SLUICE_NAMED(CL_INVALID_BINARY),
      SLUICE_NAMED(CL_INVALID_BUILD_OPTIONS),
      SLUICE_NAMED(CL_INVALID_PROGRAM),
      SLUICE_NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
      SLUICE_NAMED(CL_INVALID_KERNEL_NAME),
      SLUICE_NAMED(CL_INVALID_KERNEL_DEFINITION),
      SLUICE_NAMED(CL_INVALID_KERNEL),
      SLUICE_NAMED(CL_INVALID_ARG_INDEX),
      SLUICE_NAMED(CL_INVALID_ARG_VALUE),
      SLUICE_NAMED(CL_INVALID_ARG_SIZE),
      SLUICE_NAMED(CL_INVALID_KERNEL_ARGS),
      SLUICE_NAMED(CL_INVALID_WORK_DIMENSION),
      SLUICE_NAMED(CL_INVALID_WORK_GROUP_SIZE),
      SLUICE_NAMED(CL_INVALID_WORK_ITEM_SIZE),
      SLUICE_NAMED(CL_INVALID_GLOBAL_OFFSET),
      SLUICE_NAMED(CL_INVALID_EVENT_WAIT_LIST),
      SLUICE_NAMED(CL_INVALID_EVENT),
      SLUICE_NAMED(CL_INVALID_OPERATION),
      SLUICE_NAMED(CL_INVALID_BUFFER_SIZE),
      SLUICE_NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
      SLUICE_NAMED(CL_INVALID_PROPERTY),
      SLUICE_NAMED(CL_INVALID_IMAGE_DESCRIPTOR),
      SLUICE_NAMED(CL_INVALID_COMPILER_OPTIONS),
      SLUICE_NAMED(CL_INVALID_LINKER_OPTIONS),
      SLUICE_NAMED(CL_PLATFORM_NOT_FOUND_KHR)};
#undef SLUICE_NAMED
  for (const auto& [code, name] : names) {
    if (code == status) return name;
  }
  return fmt::format("error {}", status);
}

Fault fault_of(cl_int status) {
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE: return Fault::out_of_memory;
    case CL_BUILD_PROGRAM_FAILURE:
    case CL_COMPILE_PROGRAM_FAILURE:
    case CL_LINK_PROGRAM_FAILURE:
    case CL_INVALID_BINARY: return Fault::build;
    case CL_INVALID_BUILD_OPTIONS:
    case CL_INVALID_COMPILER_OPTIONS:
    case CL_INVALID_ARG_INDEX:
    case CL_INVALID_ARG_VALUE:
    case CL_INVALID_ARG_SIZE:
    case CL_INVALID_KERNEL_ARGS:
    case CL_INVALID_MEM_OBJECT:
    case CL_INVALID_SAMPLER:
    case CL_INVALID_IMAGE_SIZE:
    case CL_MEM_COPY_OVERLAP:
    case CL_MISALIGNED_SUB_BUFFER_OFFSET: return Fault::bad_argument;
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
    case CL_INVALID_GLOBAL_WORK_SIZE: return Fault::bad_work_group;
    case CL_IMAGE_FORMAT_NOT_SUPPORTED:
    case CL_COMPILER_NOT_AVAILABLE: return Fault::unsupported;
    case CL_DEVICE_NOT_AVAILABLE: return Fault::device_lost;
    default: return Fault::other;
  }
}

}  // namespace

void fail(cl_int status, std::string_view call) {
  throw Error(fault_of(status), fmt::format("{} failed with {}", call, error_name(status)), status);
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

}  // namespace sluice::backend::opencl
