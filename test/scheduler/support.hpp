#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <latch>
#include <mutex>
#include <string>
#include <vector>

#include <sycl/ext/sluice/tbb.hpp>
#include <sycl/sycl.hpp>

#include "test/scheduler/model_device.hpp"

namespace scheduler_test {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

namespace ext = sycl::ext::sluice;

using Ints = sycl::buffer<int>;

/// A hang ends the test with SIGALRM.
class Watched : public testing::Test {
 public:
  Watched() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    alarm(100);
  }
  ~Watched() override { alarm(0); }
};

/// For the body of a death test, which starts a fresh process: exits as its expectations came out.
[[noreturn]] inline void exit_with_verdict() { std::exit(testing::Test::HasFailure() ? 1 : 0); }

inline tbb::global_control thread_limit(std::size_t threads) {
  return {tbb::global_control::max_allowed_parallelism, threads};
}

/// How often the process's other threads have been scheduled, and whether one is running now.
inline std::pair<long, bool> other_threads_activity() {
  long switches = 0;
  bool running = false;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    if (task.path().filename() == std::to_string(gettid())) continue;
    std::ifstream status(task.path() / "status");
    std::string name;
    std::getline(status, name);
    // A sanitizer has a thread that ticks for ever, under the program's own name, as TBB's workers are.
    const bool ours = name.find("sluice-") != std::string::npos;
    for (std::string key, value; status >> key && std::getline(status, value);) {
      if (key == "State:") running = running || value.find("running") != std::string::npos;
      if (ours && key.ends_with("ctxt_switches:")) switches += std::stol(value);
    }
  }
  return {switches, running};
}

/// Only the test's alarm bounds this: a thread that spins or ticks keeps it from ending.
inline void await_rest() {
  for (std::pair<long, bool> before{-1, true}, after = other_threads_activity();
       after != before || after.second;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    before = std::exchange(after, other_threads_activity());
  }
}

/// Keeps what a queue's handler is given.
struct Errors {
  sycl::async_handler handler() {
    return [this](const sycl::exception_list& list) {
      for (const std::exception_ptr& error : list) {
        try {
          std::rethrow_exception(error);
        } catch (const sycl::exception& known) {
          codes.push_back(known.code());
          messages.emplace_back(known.what());
        } catch (const std::exception& other) {
          messages.emplace_back(other.what());
        }
      }
    };
  }

  std::vector<std::error_code> codes;
  std::vector<std::string> messages;
};

inline sycl::queue queue_on(const ModelDevice& model, const sycl::async_handler& handler = {},
                            const sycl::property_list& properties = {}) {
  return sycl::queue(sycl::context(model.handle()), model.handle(), handler, properties);
}

template <class Task>
sycl::event host_task(sycl::queue& queue, Task task) {
  return queue.submit([&](sycl::handler& group) { group.host_task(std::move(task)); });
}

inline sycl::event fill(sycl::queue& queue, Ints& buffer, int value) {
  return queue.submit([&](sycl::handler& group) { group.fill(sycl::accessor(buffer, group), value); });
}

inline sycl::event copy(sycl::queue& queue, Ints& from, Ints& to) {
  return queue.submit([&](sycl::handler& group) {
    group.copy(sycl::accessor(from, group, sycl::read_only), sycl::accessor(to, group));
  });
}

inline sycl::event increment(sycl::queue& queue, Ints& buffer) {
  return queue.submit([&](sycl::handler& group) {
    const sycl::accessor values(buffer, group);
    group.parallel_for(buffer.get_range(), [=](sycl::id<1> i) { ++values[i]; });
  });
}

inline std::vector<int> content(Ints& buffer) {
  const sycl::host_accessor values(buffer, sycl::read_only);
  return {values.begin(), values.end()};
}

inline bool complete(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

/// The message of the sycl::exception that `action` throws, which must have this code.
template <class Action>
std::string refusal(sycl::errc code, Action action) {
  try {
    action();
  } catch (const sycl::exception& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return {};
}

}  // namespace scheduler_test
