#include "calls.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <optional>
#include <utility>

namespace cuda_test_driver {
namespace {

struct PlannedFailure {
  std::size_t calls_left;
  CUresult result;
};

/// Never destroyed: an application's static objects may call in after main.
struct State {
  std::mutex mutex;
  std::condition_variable_any progress;
  std::vector<std::string> violations;
  std::optional<PlannedFailure> failure;
  Control::Traffic traffic;
  std::size_t queries = 0;
  std::map<const void*, std::shared_ptr<Object>> objects;
  /// Beyond the handles of the default streams.
  std::uintptr_t last_handle = 0x1000;
};

State& state() {
  static State& state = *new State;
  return state;
}

template <class Read>
auto locked(Read read) {
  const std::lock_guard lock(state_mutex());
  return read(state());
}

[[gnu::destructor]] void fail_a_process_that_broke_a_rule() {
  if (locked([](State& all) { return all.violations.empty(); })) return;
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

std::mutex& state_mutex() { return state().mutex; }
std::condition_variable_any& progress() { return state().progress; }
Control::Traffic& traffic() { return state().traffic; }
std::size_t& query_count() { return state().queries; }

void report_violation(const std::string& rule) {
  std::fprintf(stderr, "CUDA test driver: %s\n", rule.c_str());
  state().violations.push_back(rule);
}

void forbid(bool condition, CUresult result, const char* rule) {
  if (!condition) return;
  report_violation(rule);
  throw Refusal{result};
}

CUresult enter_surely(const std::function<void()>& body) {
  const std::lock_guard lock(state_mutex());
  try {
    body();
    return CUDA_SUCCESS;
  } catch (const Refusal& refusal) {
    return refusal.result;
  }
}

CUresult enter(const std::function<void()>& body) {
  return enter_surely([&] {
    std::optional<PlannedFailure>& failure = state().failure;
    if (failure && failure->calls_left-- == 0) {
      const CUresult result = failure->result;
      failure.reset();
      throw Refusal{result};
    }
    body();
  });
}

void* enrol(std::shared_ptr<Object> object) {
  void* handle = reinterpret_cast<void*>(state().last_handle += 16);
  state().objects.emplace(handle, std::move(object));
  return handle;
}

std::shared_ptr<Object> find_object(const void* handle) {
  const auto found = state().objects.find(handle);
  return found == state().objects.end() ? nullptr : found->second;
}

void forget(const void* handle) { state().objects.erase(handle); }

extern "C" {

Control sluice_test_driver_control{
    .take_violations = [] { return locked([](State& all) { return std::exchange(all.violations, {}); }); },
    .take_traffic = [] { return locked([](State& all) { return std::exchange(all.traffic, {}); }); },
    .live_objects =
        [] {
          return locked([](State& all) -> std::size_t {
            return std::ranges::count_if(all.objects,
                                         [](const auto& entry) { return entry.second->is_counted(); });
          });
        },
    .fail_after = [](std::size_t calls,
                     CUresult result) { locked([&](State& all) { all.failure = {calls, result}; }); },
    .cancel_failure =
        [] {
          return locked([](State& all) { return std::exchange(all.failure, std::nullopt).has_value(); });
        },
    .queries = [] { return locked([](State& all) { return all.queries; }); }};

/// NVRTC asks the driver for private functions, and does without.
CUresult cuGetExportTable(const void** table, const CUuuid*) {
  *table = nullptr;
  return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  switch (error) {
    case CUDA_ERROR_INVALID_VALUE: *name = "CUDA_ERROR_INVALID_VALUE"; break;
    case CUDA_ERROR_OUT_OF_MEMORY: *name = "CUDA_ERROR_OUT_OF_MEMORY"; break;
    case CUDA_ERROR_ILLEGAL_ADDRESS: *name = "CUDA_ERROR_ILLEGAL_ADDRESS"; break;
    default: *name = nullptr;
  }
  return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult, const char** text) {
  *text = "from the test driver";
  return CUDA_SUCCESS;
}

}  // extern "C"
}  // namespace cuda_test_driver
