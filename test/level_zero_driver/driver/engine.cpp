#include "engine.hpp"

#include <chrono>
#include <map>
#include <utility>

namespace test_driver {
namespace {

/// How long an idle engine lets commands gather, so that a missing wait or barrier shows.
constexpr std::chrono::microseconds latency{30};

std::uint64_t kernel_ticks() { return device_ticks() & ((std::uint64_t{1} << kernel_timestamp_bits) - 1); }

}  // namespace

Engine::~Engine() {
  {
    const std::lock_guard lock(state_mutex());
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void Engine::submit(std::vector<Command> commands) {
  std::map<Flag*, bool> promised;
  for (const Command& command : commands) {
    for (const auto& object : command.uses) {
      if (object->destroyed) {
        violation(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                  std::string("a command names a destroyed ") + object->kind);
      }
    }
    if (command.reset) promised[command.reset.get()] = false;
    if (Flag* flag = command.signal.get()) {
      bool& will_be_set = promised.try_emplace(flag, flag->promised).first->second;
      if (std::exchange(will_be_set, true)) {
        violation(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
                  flag->kind + std::string(" reused without a reset"));
      }
    }
  }

  for (const auto& [flag, value] : promised) flag->promised = value;
  for (Command& command : commands) {
    for (const auto& object : command.uses) ++object->uses;
    waiting_.push_back(std::move(command));
    ++unfinished_;
  }
  wake_.notify_one();
}

bool Engine::can_start_next() const {
  if (waiting_.empty()) return false;
  const Command& next = waiting_.front();
  return (!next.follows_all || started_.empty()) &&
         std::ranges::all_of(next.waits, [](const auto& event) { return event->signalled; });
}

void Engine::run() {
  const std::lock_guard lock(state_mutex());
  while (!stopping_) {
    if (can_start_next()) {
      Command next = std::move(waiting_.front());
      waiting_.pop_front();
      if (next.work) {
        started_.push_back(std::move(next));
      } else {
        complete(next);
      }
    } else if (!started_.empty()) {
      complete(started_.back());
      started_.pop_back();
    } else if (!waiting_.empty()) {
      progress().wait(state_mutex());
    } else {
      wake_.wait(state_mutex());
      const Unlocked unlocked;
      std::this_thread::sleep_for(latency);
    }
  }
}

void Engine::complete(const Command& command) {
  const std::uint64_t start = kernel_ticks();
  if (command.work) {
    try {
      const Unlocked unlocked;
      std::deque<Arena::Exposure> exposures;
      for (Device& owner : devices()) {
        if (reaches(device_, owner)) exposures.emplace_back(owner.memory);
      }
      command.work();
    } catch (const std::exception& error) {
      report_violation(std::string("a command failed on the device: ") + error.what());
    }
  }
  if (command.reset) command.reset->signalled = false;
  if (command.signal) {
    command.signal->signalled = true;
    command.signal->times = {start, kernel_ticks()};
  }
  for (const auto& object : command.uses) --object->uses;
  if (--unfinished_ == 0 || command.signal) progress().notify_all();
}

}  // namespace test_driver
