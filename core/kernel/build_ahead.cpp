#include "core/kernel/build_ahead.hpp"

#include <unistd.h>

#include <algorithm>
#include <new>
#include <set>
#include <system_error>
#include <thread>

#include <sycl/detail/device_code.hpp>

#include "core/device/device_impl.hpp"

namespace sluice {
namespace {

/// About ten seconds of the driver's compiler. A program with more seldom launches all of it.
constexpr std::size_t most_bytes_ahead = std::size_t{8} << 20;
constexpr unsigned most_builders = 8;

struct Backlog {
  void work(const std::stop_token& stop) {
    for (std::size_t index = next++; index < programs.size() && !stop.stop_requested(); index = next++) {
      const std::shared_ptr<DevicePrograms> alive = owner.lock();
      if (!alive) return;
      programs[index]->load();
    }
  }

  std::weak_ptr<DevicePrograms> owner;
  std::vector<DeviceProgram*> programs;
  std::atomic<std::size_t> next = 0;
};

/// A thread-local object of the main thread, because those end before any exit handler runs. The driver loads
/// its compiler late, and that one's handlers would run before any of ours.
struct Builders {
  Builders() = default;
  Builders(const Builders&) = delete;
  Builders& operator=(const Builders&) = delete;
  ~Builders() {
    are_gone = true;
    if (getpid() != process) {
      // The child of a fork has none of the threads.
      static const auto* const abandoned [[maybe_unused]] =
          new (std::nothrow) std::vector(std::move(threads));
    }
    for (std::jthread& thread : threads) thread.request_stop();
  }

  static inline thread_local bool are_gone = false;
  pid_t process = getpid();
  std::set<const backend::Device*> devices;
  std::vector<std::jthread> threads;
};

}  // namespace

void build_ahead(const std::shared_ptr<DevicePrograms>& programs, const sycl::detail::device_impl& device) {
  thread_local const bool is_main_thread = gettid() == getpid();
  if (device.kind() != backend::Kind::cuda || !is_main_thread || Builders::are_gone) return;
  thread_local Builders builders;
  if (!builders.devices.insert(&device.native()).second) return;

  const auto backlog = std::make_shared<Backlog>();
  backlog->owner = programs;
  std::size_t bytes = 0;
  for (DeviceProgram* program : programs->all_for(device)) {
    bytes += program->image.content.size();
    if (bytes <= most_bytes_ahead) backlog->programs.push_back(program);
  }
  const std::size_t cores = std::clamp(std::thread::hardware_concurrency() / 2, 1U, most_builders);
  try {
    for (std::size_t count = std::min(cores, backlog->programs.size()); count != 0; --count)
      builders.threads.emplace_back([backlog](const std::stop_token& stop) { backlog->work(stop); });
  } catch (const std::system_error&) {
    return;  // Without a thread, each first launch builds its own code.
  }
}

}  // namespace sluice
