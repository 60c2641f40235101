// usage: random_races <first seed> <count>
//
// For each seed: a correct program of commands, and a correct kernel, from which one edge, wait or barrier is
// then removed. The checker must report a race exactly when a serial model finds one.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <bitset>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include <sycl/sycl.hpp>

namespace {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  int below(std::size_t end) { return static_cast<int>(engine_() % end); }

 private:
  std::mt19937 engine_;
};

struct Bytes {
  bool overlaps(Bytes other) const { return begin < other.end && other.begin < end; }

  int begin = 0;
  int end = 0;
};

/// Commands and host code that read and write bytes of one allocation.
class CommandProgram {
 public:
  explicit CommandProgram(Dice& dice) {
    while (steps_.size() != step_count) {
      steps_.push_back(random_step(dice));
      const int last = static_cast<int>(steps_.size()) - 1;
      for (int earlier = last - 1; earlier >= 0; --earlier) {
        const bool needs_edge = conflict(earlier, last) && !order()[last][earlier];
        if (steps_[earlier].kind != Kind::host && (needs_edge || dice.below(12) == 0))
          steps_.back().after.push_back(earlier);
      }
    }
  }

  void remove_one(Dice& dice) {
    for (int tries = 0; tries != 100; ++tries) {
      Step& step = steps_[dice.below(step_count)];
      if (step.after.empty()) continue;
      step.after.erase(step.after.begin() + dice.below(step.after.size()));
      return;
    }
  }

  bool has_race() const {
    const Order before = order();
    for (int later = 0; later != step_count; ++later) {
      for (int earlier = 0; earlier != later; ++earlier) {
        if (conflict(earlier, later) && !before[later][earlier]) return true;
      }
    }
    return false;
  }

  void run() const {
    sycl::queue queues[]{sycl::queue(sycl::property::queue::in_order()), sycl::queue(), sycl::queue()};
    char* const memory = sycl::malloc_shared<char>(memory_bytes, queues[0]);
    std::fill_n(memory, memory_bytes, 0);
    sycl::buffer<int> token(1);
    std::vector<sycl::event> events;
    for (const Step& step : steps_) {
      if (step.kind == Kind::host) {
        for (const int earlier : step.after) events[earlier].wait();
        if (step.waits_for_queue) queues[step.queue].wait();
        touch(memory, step.reads, step.writes);
        events.emplace_back();
        continue;
      }
      events.push_back(queues[step.queue].submit([&](sycl::handler& group) {
        for (const int earlier : step.after) group.depends_on(events[earlier]);
        if (step.token == Token::read) token.get_access<sycl::access_mode::read>(group);
        if (step.token == Token::write) token.get_access<sycl::access_mode::write>(group);
        set_operation(group, step, memory);
      }));
    }
    for (sycl::queue& queue : queues) queue.wait();
    sycl::free(memory, queues[0]);
  }

 private:
  static constexpr int step_count = 14;
  static constexpr int memory_bytes = 64;
  using Order = std::vector<std::bitset<step_count>>;

  enum class Kind { kernel, copy, fill, host_task, host };
  /// An accessor that only gives order.
  enum class Token { none, read, write };
  struct Step {
    Kind kind;
    int queue;
    Token token;
    bool waits_for_queue;
    Bytes reads;
    Bytes writes;
    std::vector<int> after = {};
  };

  static Step random_step(Dice& dice) {
    const auto kind = static_cast<Kind>(dice.below(5));
    const int size = 1 + dice.below(12);
    const auto somewhere = [&] {
      const int begin = dice.below(memory_bytes - size);
      return Bytes{begin, begin + size};
    };
    Step step{
        kind,        dice.below(3), static_cast<Token>(std::max(0, dice.below(6) - 3)), dice.below(4) == 0,
        somewhere(), somewhere()};
    while (step.writes.overlaps(step.reads)) step.writes = somewhere();
    if (kind == Kind::fill) step.reads = {};
    if (kind != Kind::fill && kind != Kind::copy && dice.below(2) == 0) step.writes = {};
    return step;
  }

  static void touch(volatile char* memory, Bytes reads, Bytes writes) {
    char sum = 0;
    for (int at = reads.begin; at != reads.end; ++at) sum = static_cast<char>(sum + memory[at]);
    for (int at = writes.begin; at != writes.end; ++at) memory[at] = sum;
  }

  static void set_operation(sycl::handler& group, const Step& step, char* memory) {
    const Bytes reads = step.reads, writes = step.writes;
    if (step.kind == Kind::host_task) return group.host_task([=] { touch(memory, reads, writes); });
    if (step.kind == Kind::fill) return group.memset(memory + writes.begin, 1, writes.end - writes.begin);
    if (step.kind == Kind::copy)
      return group.memcpy(memory + writes.begin, memory + reads.begin, reads.end - reads.begin);
    group.parallel_for(std::max(1, writes.end - writes.begin), [=](sycl::id<1> item) {
      const int own = writes.begin + static_cast<int>(item[0]);
      touch(memory, reads, {own, std::min(own + 1, writes.end)});
    });
  }

  bool conflict(int one, int other) const {
    const Step &a = steps_[one], &b = steps_[other];
    return a.writes.overlaps(b.writes) || a.writes.overlaps(b.reads) || a.reads.overlaps(b.writes);
  }

  /// For each step, those that are before it.
  Order order() const {
    Order before(steps_.size());
    for (std::size_t later = 0; later != steps_.size(); ++later) {
      const Step& b = steps_[later];
      for (std::size_t earlier = 0; earlier != later; ++earlier) {
        const Step& a = steps_[earlier];
        const bool by_queue = a.queue == b.queue && (b.kind == Kind::host ? b.waits_for_queue : b.queue == 0);
        const bool by_token = b.kind != Kind::host && a.token != Token::none && b.token != Token::none &&
                              (a.token == Token::write || b.token == Token::write);
        if (a.kind == Kind::host || by_queue || by_token ||
            std::count(b.after.begin(), b.after.end(), earlier) != 0)
          (before[later] |= before[earlier]).set(earlier);
      }
    }
    return before;
  }

  std::vector<Step> steps_;
};

/// What every work-item of two work-groups does to local memory, and to its work-group's part of global
/// memory.
class KernelProgram {
 public:
  explicit KernelProgram(Dice& dice) {
    while (steps_.size() != step_count) {
      const auto kind = static_cast<Kind>(dice.below(3));
      steps_.push_back(
          {Barrier::none, kind, dice.below(2) == 0, kind == Kind::atomic ? 4 : 1 << dice.below(3),
           dice.below(2) == 0 ? 0 : 1 << dice.below(6), kind == Kind::write ? 0 : dice.below(3)});
      if (has_race() || dice.below(5) == 0) steps_.back().barrier = Barrier::sub_group;
      if (has_race() || dice.below(8) == 0) steps_.back().barrier = Barrier::work_group;
    }
  }

  void remove_one(Dice& dice) {
    for (int tries = 0; tries != 100; ++tries) {
      if (std::exchange(steps_[dice.below(step_count)].barrier, Barrier::none) != Barrier::none) return;
    }
  }

  bool has_race() const {
    for (std::size_t later = 0; later != steps_.size(); ++later) {
      Barrier between = Barrier::none;
      for (std::size_t earlier = later; earlier-- != 0 && between != Barrier::work_group;) {
        between = std::max(between, steps_[earlier + 1].barrier);
        if (collide(steps_[earlier], steps_[later], between)) return true;
      }
    }
    return false;
  }

  void run() const {
    sycl::queue queue;
    Step* const steps = sycl::malloc_shared<Step>(step_count, queue);
    std::copy(steps_.begin(), steps_.end(), steps);
    int* const global = sycl::malloc_device<int>(2 * group_size, queue);
    queue.fill(global, 0, 2 * group_size).wait();
    queue.submit([&](sycl::handler& group) {
      const sycl::local_accessor<int> local(group_size, group);
      group.parallel_for(sycl::nd_range<1>(2 * group_size, group_size), [=](sycl::nd_item<1> item) {
        const int id = static_cast<int>(item.get_local_id(0));
        local[id] = 0;
        sycl::group_barrier(item.get_group());
        for (const Step* step = steps; step != steps + step_count; ++step) {
          if (step->barrier == Barrier::sub_group) sycl::group_barrier(item.get_sub_group());
          if (step->barrier == Barrier::work_group) sycl::group_barrier(item.get_group());
          int* const memory = step->is_local ? &local[0] : global + item.get_group(0) * group_size;
          perform(*step, reinterpret_cast<char*>(memory) + step->bytes_of(id).begin);
        }
      });
    });
    queue.wait();
  }

 private:
  static constexpr std::size_t step_count = 8;
  static constexpr std::size_t group_size = 64;
  static constexpr int sub_group_size = 32;

  enum class Barrier { none, sub_group, work_group };
  enum class Kind { read, write, atomic };
  struct Step {
    Bytes bytes_of(int item) const {
      const int begin = ((item ^ partner) >> sharing) * width;
      return {begin, begin + width};
    }

    /// Before the access.
    Barrier barrier;
    Kind kind;
    bool is_local;
    int width;
    int partner;
    /// The logarithm of how many work-items use each element.
    int sharing;
  };

  template <typename T>
  static void perform_plainly(Kind kind, void* address) {
    auto* const element = static_cast<volatile T*>(address);
    if (kind == Kind::write) *element = 1;
    if (kind == Kind::read) [[maybe_unused]]
      const T value = *element;
  }

  static void perform(const Step& step, void* address) {
    if (step.kind == Kind::atomic)
      ++sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(
          *static_cast<int*>(address));
    if (step.width == 1) perform_plainly<char>(step.kind, address);
    if (step.width == 2) perform_plainly<short>(step.kind, address);
    if (step.width == 4) perform_plainly<int>(step.kind, address);
  }

  static bool collide(const Step& a, const Step& b, Barrier between) {
    if (between == Barrier::work_group || a.is_local != b.is_local ||
        (a.kind == b.kind && a.kind != Kind::write))
      return false;
    const int unordered_from = between == Barrier::sub_group ? sub_group_size : 1;
    for (int one = 0; one != group_size; ++one) {
      for (int other = 0; other != group_size; ++other) {
        if (one / unordered_from != other / unordered_from && a.bytes_of(one).overlaps(b.bytes_of(other)))
          return true;
      }
    }
    return false;
  }

  std::vector<Step> steps_;
};

/// In a process of its own, since the checker reports a pair of lines only once.
template <typename Program>
int status_of(const Program& program) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    program.run();
    std::exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

template <typename Program>
bool agrees(const char* name, unsigned first, unsigned count) {
  unsigned races = 0;
  unsigned disagreements = 0;
  for (unsigned seed = first; seed != first + count; ++seed) {
    Dice dice(seed);
    Program program(dice);
    const bool is_silent_when_whole = !program.has_race() && status_of(program) == 0;
    program.remove_one(dice);
    const int expected = program.has_race() ? 66 : 0;
    races += expected != 0 ? 1 : 0;
    if (is_silent_when_whole && status_of(program) == expected) continue;
    std::printf("%s, seed %u: %s\n", name, seed,
                is_silent_when_whole && expected != 0 ? "a race is missed" : "a false alarm");
    ++disagreements;
  }
  std::printf("%s: %u of %u have a race, %u disagreements\n", name, races, count, disagreements);
  return disagreements == 0 && races > count / 5 && races < count - count / 5;
}

}  // namespace

int main(int count, char** words) {
  if (count != 3) return 2;
  const auto first = static_cast<unsigned>(std::stoul(words[1]));
  const auto seeds = static_cast<unsigned>(std::stoul(words[2]));
  const bool commands_agree = agrees<CommandProgram>("commands", first, seeds);
  return agrees<KernelProgram>("kernels", first, seeds) && commands_agree ? 0 : 1;
}
