#include "calls.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <set>
#include <utility>

#include "driver.hpp"
#include "memory.hpp"

namespace test_driver {
namespace {

struct PlannedFailure {
  std::size_t calls_left;
  ze_result_t result;
};

/// Never destroyed: an application's static objects may call in after main.
struct State {
  std::mutex mutex;
  std::condition_variable_any progress;
  std::vector<std::string> violations;
  std::optional<PlannedFailure> failure;

  /// Apart from the rest, so that two calls are seen to overlap though one waits for the other's lock.
  std::mutex subjects_mutex;
  std::multiset<const void*> subjects;
};

State& state() {
  static State& state = *new State;
  return state;
}

class Claim {
 public:
  explicit Claim(const void* subject) {
    const std::lock_guard lock(state().subjects_mutex);
    contested_ = subject && state().subjects.contains(subject);
    entry_ = state().subjects.insert(subject);
  }
  Claim(const Claim&) = delete;
  ~Claim() {
    const std::lock_guard lock(state().subjects_mutex);
    state().subjects.erase(entry_);
  }
  bool contested() const { return contested_; }

 private:
  bool contested_;
  std::multiset<const void*>::iterator entry_;
};

void fail_if_planned() {
  auto& failure = state().failure;
  if (!failure || failure->calls_left-- > 0) return;
  const ze_result_t result = failure->result;
  failure.reset();
  throw Refusal{result};
}

[[gnu::destructor]] void fail_a_process_that_broke_a_rule() {
  const std::lock_guard lock(state_mutex());
  if (!std::getenv("SLUICE_TEST_DRIVER_KEEP_CONTEXTS")) {
    for (const auto& kind : live_objects([](const Object&) { return true; })) {
      report_violation(kind + " leaked at exit");
    }
  }
  if (state().violations.empty()) return;
  std::fprintf(stderr, "Level Zero test driver: failing the process, first because: %s\n",
               state().violations.front().c_str());
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

std::mutex& state_mutex() { return state().mutex; }
std::condition_variable_any& progress() { return state().progress; }

void report_violation(const std::string& rule) {
  std::fprintf(stderr, "Level Zero test driver: %s\n", rule.c_str());
  state().violations.push_back(rule);
}

void violation(ze_result_t result, const std::string& rule) {
  report_violation(rule);
  throw Refusal{result};
}

void await(std::uint64_t timeout, const std::function<bool()>& done) {
  constexpr std::uint64_t endless = std::uint64_t{1} << 60;
  if (timeout >= endless) {
    progress().wait(state_mutex(), done);
  } else if (timeout > 0) {
    progress().wait_for(state_mutex(), std::chrono::nanoseconds(timeout), done);
  }
  require(done(), ZE_RESULT_NOT_READY);
}

ze_result_t enter(CallKind kind, const void* subject, const std::function<void()>& body) {
  const Claim claim(subject);
  const std::lock_guard lock(state_mutex());
  try {
    forbid(claim.contested(), ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
           "a handle is used by two threads at once");
    if (kind != CallKind::destroying) fail_if_planned();
    body();
    return ZE_RESULT_SUCCESS;
  } catch (const Refusal& refusal) {
    return refusal.result;
  } catch (const std::bad_alloc&) {
    return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  }
}

Control control{
    .take_violations =
        [] {
          const std::lock_guard lock(state_mutex());
          return std::exchange(state().violations, {});
        },
    .live_objects =
        [](ze_context_handle_t context) {
          const std::lock_guard lock(state_mutex());
          return live_objects([&](const Object& object) {
                   return !context || (object.parent && object.context->handle == context);
                 })
              .size();
        },
    .fail_after =
        [](std::size_t calls, ze_result_t result) {
          const std::lock_guard lock(state_mutex());
          state().failure = {calls, result};
        },
    .cancel_failure =
        [] {
          const std::lock_guard lock(state_mutex());
          return std::exchange(state().failure, std::nullopt).has_value();
        },
    .during_migration =
        [](void (*function)(void*), void* argument) {
          const std::lock_guard lock(state_mutex());
          migration_hook() = {function, argument};
        },
};

}  // namespace test_driver
