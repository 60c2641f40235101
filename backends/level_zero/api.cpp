#include "backends/level_zero/api.hpp"

#include <algorithm>
#include <string>

#include "support/log.hpp"

namespace sluice::backend::level_zero {
namespace {

struct KnownResult {
  ze_result_t result;
  const char* name;
  Fault fault;
};

#define SLUICE_RESULT(name, fault) {ZE_RESULT_ERROR_##name, "ZE_RESULT_ERROR_" #name, Fault::fault}
constexpr KnownResult known_results[] = {
    SLUICE_RESULT(DEVICE_LOST, device_lost),
    SLUICE_RESULT(DEVICE_REQUIRES_RESET, device_lost),
    SLUICE_RESULT(OUT_OF_HOST_MEMORY, out_of_memory),
    SLUICE_RESULT(OUT_OF_DEVICE_MEMORY, out_of_memory),
    SLUICE_RESULT(UNSUPPORTED_SIZE, out_of_memory),
    SLUICE_RESULT(UNSUPPORTED_ALIGNMENT, out_of_memory),
    SLUICE_RESULT(MODULE_BUILD_FAILURE, build),
    SLUICE_RESULT(MODULE_LINK_FAILURE, build),
    SLUICE_RESULT(INVALID_NATIVE_BINARY, build),
    SLUICE_RESULT(INVALID_MODULE_UNLINKED, build),
    SLUICE_RESULT(INVALID_KERNEL_ARGUMENT_INDEX, bad_argument),
    SLUICE_RESULT(INVALID_KERNEL_ARGUMENT_SIZE, bad_argument),
    SLUICE_RESULT(INVALID_ARGUMENT, bad_argument),
    SLUICE_RESULT(INVALID_GROUP_SIZE_DIMENSION, bad_work_group),
    SLUICE_RESULT(INVALID_GLOBAL_WIDTH_DIMENSION, bad_work_group),
    SLUICE_RESULT(UNSUPPORTED_VERSION, unsupported),
    SLUICE_RESULT(UNSUPPORTED_FEATURE, unsupported),
    SLUICE_RESULT(UNSUPPORTED_ENUMERATION, unsupported),
    SLUICE_RESULT(UNSUPPORTED_IMAGE_FORMAT, unsupported),
    SLUICE_RESULT(UNINITIALIZED, other),
    SLUICE_RESULT(INSUFFICIENT_PERMISSIONS, other),
    SLUICE_RESULT(NOT_AVAILABLE, other),
    SLUICE_RESULT(DEPENDENCY_UNAVAILABLE, other),
    SLUICE_RESULT(HANDLE_OBJECT_IN_USE, other),
    SLUICE_RESULT(INVALID_NULL_HANDLE, other),
    SLUICE_RESULT(INVALID_NULL_POINTER, other),
    SLUICE_RESULT(INVALID_SIZE, other),
    SLUICE_RESULT(INVALID_SYNCHRONIZATION_OBJECT, other),
    SLUICE_RESULT(INVALID_ENUMERATION, other),
    SLUICE_RESULT(INVALID_KERNEL_NAME, other),
    SLUICE_RESULT(INVALID_COMMAND_LIST_TYPE, other),
    SLUICE_RESULT(OVERLAPPING_REGIONS, other),
    SLUICE_RESULT(UNKNOWN, other),
};
#undef SLUICE_RESULT

Error to_error(ze_result_t result, std::string_view call, std::string_view facts) {
  const auto* known = std::ranges::find(known_results, result, &KnownResult::result);
  const bool listed = known != std::end(known_results);
  const std::string name = listed ? known->name : fmt::format("{:#x}", static_cast<unsigned>(result));
  return {listed ? known->fault : Fault::other,
          fmt::format("{} failed with {}{}{}", call, name, facts.empty() ? "" : ": ", facts),
          static_cast<int>(result)};
}

}  // namespace

void fail(ze_result_t result, std::string_view call, std::string_view facts) {
  throw to_error(result, call, facts);
}

void warn_on_failure(ze_result_t result, const char* action) {
  if (result != ZE_RESULT_SUCCESS) log::warning("Level Zero: {}", to_error(result, action, {}).what());
}

}  // namespace sluice::backend::level_zero
