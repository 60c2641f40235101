#include "core/queue/recorder.hpp"

#include <atomic>
#include <list>
#include <mutex>

namespace sycl::detail {
namespace {

struct recorder_list {
  static recorder_list& instance() {
    static auto& list = *new recorder_list;
    return list;
  }

  std::mutex mutex;
  std::list<std::weak_ptr<recorder>> graphs;
};

std::atomic<int> recording_queues{0};

}  // namespace

void recorder::enlist(std::weak_ptr<recorder> graph) {
  auto& [mutex, graphs] = recorder_list::instance();
  const std::lock_guard lock(mutex);
  graphs.remove_if([](const auto& each) { return each.expired(); });
  graphs.push_back(std::move(graph));
}

std::vector<std::shared_ptr<recorder>> recorder::alive() {
  auto& [mutex, graphs] = recorder_list::instance();
  std::vector<std::shared_ptr<recorder>> all;
  const std::lock_guard lock(mutex);
  for (const auto& each : graphs) {
    if (auto locked = each.lock()) all.push_back(std::move(locked));
  }
  return all;
}

void recorder::count_recording_queues(int change) { recording_queues += change; }

void recorder::refuse_host_access(const sluice::memory::Record& record) {
  if (recording_queues.load(std::memory_order_relaxed) == 0) return;
  for (const auto& each : alive()) each->refuse_if_recording(record);
}

}  // namespace sycl::detail
