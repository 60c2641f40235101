#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include <sycl/sycl.hpp>

/// What generated kernels call, and what runs them on a device and on the host.
///
/// A case is a structure that is one work-item's state. It has `start(input)`, `step(phase)` for each of its
/// `phases`, which it goes through twice if it `repeats`, and `digest()`. After each phase but the last, its
/// `offer()` goes through `exchanges[phase]`, and the result becomes its `received`.
namespace random_kernels {

using u64 = std::uint64_t;

constexpr std::size_t input_words = 8;
constexpr std::size_t group_size = 32;
constexpr std::size_t items = 2 * group_size;

template <typename T>
constexpr bool is_signed = T(-1) < T(0);

template <typename T>
T quotient(T a, T b) {
  return b == 0 || (is_signed<T> && b == T(-1)) ? a : T(a / b);
}

template <typename T>
T rest(T a, T b) {
  return b == 0 || (is_signed<T> && b == T(-1)) ? a : T(a % b);
}

/// `end` is the power of two that `T` just cannot hold.
template <typename T, typename Real>
T truncated(Real x, Real end) {
  return x < end && (is_signed<T> ? x >= -end : x > -1) ? T(x) : T(7);
}

/// The sign and payload of a NaN are the device's to choose.
template <typename Real>
u64 bits(Real x) {
  return std::isnan(x) ? 1 : sycl::bit_cast<std::conditional_t<sizeof(x) == 4, std::uint32_t, u64>>(x);
}

inline u64 mix(u64 digest, u64 value) { return (digest ^ value ^ (digest >> 29)) * 0x9e3779b97f4a7c15; }

enum class Exchange { local_memory, group_sum, group_broadcast, sub_group_reverse, sub_group_scan };

/// Where the device put a work-item.
struct Lane {
  std::uint32_t sub_group;
  std::uint32_t id;
};

/// Enough for the value that any case offers.
struct alignas(32) Cell {
  unsigned char bytes[32];
};

constexpr std::size_t partner_of(std::size_t item) { return (item * 5 + 3) % group_size; }

template <Exchange How, typename T>
T exchange_on_device(const sycl::nd_item<1>& item, Cell* cells, T value) {
  const sycl::sub_group lanes = item.get_sub_group();
  if constexpr (How == Exchange::local_memory) {
    static_assert(sizeof(T) <= sizeof(Cell));
    T* values = reinterpret_cast<T*>(cells);
    new (values + item.get_local_id(0)) T(value);
    sycl::group_barrier(item.get_group());
    value = values[partner_of(item.get_local_id(0))];
    sycl::group_barrier(item.get_group());
    return value;
  } else if constexpr (How == Exchange::group_sum) {
    return sycl::reduce_over_group(item.get_group(), value, sycl::plus<T>());
  } else if constexpr (How == Exchange::group_broadcast) {
    return sycl::group_broadcast(item.get_group(), value, 3);
  } else if constexpr (How == Exchange::sub_group_reverse) {
    return sycl::select_from_group(lanes, value,
                                   lanes.get_local_linear_range() - 1 - lanes.get_local_linear_id());
  } else {
    return sycl::inclusive_scan_over_group(lanes, value, sycl::plus<T>());
  }
}

/// The work-items of its group whose values the item receives the sum of.
inline std::vector<std::size_t> sources_of(Exchange how, const Lane* lanes, std::size_t item) {
  const std::size_t first = item - item % group_size;
  if (how == Exchange::local_memory) return {first + partner_of(item - first)};
  if (how == Exchange::group_broadcast) return {first + 3};
  std::vector<std::size_t> sources;
  for (std::size_t other = first; other < first + group_size; ++other) {
    if (how == Exchange::group_sum || lanes[other].sub_group == lanes[item].sub_group)
      sources.push_back(other);
  }
  const std::size_t size = sources.size();
  std::erase_if(sources, [&](std::size_t other) {
    return how == Exchange::sub_group_reverse
               ? lanes[other].id != size - 1 - lanes[item].id
               : how == Exchange::sub_group_scan && lanes[other].id > lanes[item].id;
  });
  return sources;
}

template <typename Case, int Phase = 0>
void run_on_device(Case& state, const sycl::nd_item<1>& item, Cell* cells) {
  state.step(std::integral_constant<int, Phase>());
  if constexpr (Phase + 1 < Case::phases) {
    state.received = exchange_on_device<Case::exchanges[Phase]>(item, cells, state.offer());
    run_on_device<Case, Phase + 1>(state, item, cells);
  }
}

template <typename Case, int Phase = 0>
void run_on_host(Case* states, const Lane* lanes) {
  for (std::size_t i = 0; i < items; ++i) states[i].step(std::integral_constant<int, Phase>());
  if constexpr (Phase + 1 < Case::phases) {
    decltype(states->offer()) offers[items];
    for (std::size_t i = 0; i < items; ++i) offers[i] = states[i].offer();
    for (std::size_t i = 0; i < items; ++i) {
      const std::vector<std::size_t> sources = sources_of(Case::exchanges[Phase], lanes, i);
      states[i].received = offers[sources.at(0)];
      if constexpr (std::is_unsigned_v<decltype(states->offer())>) {
        for (std::size_t k = 1; k < sources.size(); ++k) states[i].received += offers[sources[k]];
      }
    }
    run_on_host<Case, Phase + 1>(states, lanes);
  }
}

template <typename Case>
void digests_on_host(const u64* input, const Lane* lanes, u64* digests) {
  Case states[items];
  for (std::size_t i = 0; i < items; ++i) states[i].start(input + i * input_words);
  for (int round = 0; round < (Case::repeats ? 2 : 1); ++round) run_on_host(states, lanes);
  for (std::size_t i = 0; i < items; ++i) digests[i] = states[i].digest();
}

/// What a kernel reads and writes.
struct Memory {
  u64 input[items * input_words];
  Lane lanes[items];
  u64 digests[items];
  /// Two, which the compiler cannot see.
  int rounds;
};

template <typename Case>
void launch(sycl::queue& queue, Memory* memory) {
  if constexpr (Case::phases == 1) {
    queue.parallel_for<Case>(sycl::range(items), [=](sycl::id<1> i) {
      Case state;
      state.start(memory->input + i * input_words);
      state.step(std::integral_constant<int, 0>());
      memory->digests[i] = state.digest();
    });
  } else {
    queue.submit([&](sycl::handler& group) {
      const sycl::local_accessor<Cell> cells(group_size, group);
      group.parallel_for<Case>(sycl::nd_range<1>(items, group_size), [=](sycl::nd_item<1> item) {
        const std::size_t i = item.get_global_id(0);
        memory->lanes[i] = {item.get_sub_group().get_group_linear_id(),
                            item.get_sub_group().get_local_linear_id()};
        Case state;
        state.start(memory->input + i * input_words);
        for (int round = 0; round < (Case::repeats ? memory->rounds : 1); ++round)
          run_on_device(state, item, &cells[0]);
        memory->digests[i] = state.digest();
      });
    });
  }
}

struct Check {
  int number;
  void (*launch)(sycl::queue&, Memory*);
  void (*digests_on_host)(const u64*, const Lane*, u64*);
};

template <typename Case>
constexpr Check check{Case::number, launch<Case>, digests_on_host<Case>};

/// Random bits, small numbers, and the edges of each width.
inline void fill_input(Memory& memory) {
  u64 state = 1;
  for (u64& word : memory.input) {
    state = mix(state, 12345);
    const u64 edge = (u64{1} << (state >> 8) % 8 * 8 << 7 << (state >> 12) % 2) + (state >> 16) % 3 - 1;
    const u64 choices[] = {state, state, state >> state % 64, (state >> 20) % 9 - 4, edge};
    word = choices[(state >> 40) % std::size(choices)];
  }
}

/// Prints a verdict for each case, from the one whose position is the program's argument. The number comes
/// first, so that a crash shows in which case it happened.
inline int run(int count, char** words, const std::vector<Check>& checks) {
  if (sycl::device::get_devices().empty()) return 77;
  sycl::queue queue(
      [](const sycl::exception_list& errors) {
        for (const std::exception_ptr& error : errors) std::rethrow_exception(error);
      },
      sycl::property::queue::in_order());
  auto* on_device = sycl::malloc_device<Memory>(1, queue);
  int status = EXIT_SUCCESS;
  for (std::size_t at = count > 1 ? std::strtoul(words[1], nullptr, 10) : 0; at < checks.size(); ++at) {
    std::printf("case %d: ", checks[at].number);
    std::fflush(stdout);
    Memory memory{.input = {}, .lanes = {}, .digests = {}, .rounds = 2};
    fill_input(memory);
    try {
      queue.copy(&memory, on_device, 1).wait();
      checks[at].launch(queue, on_device);
      queue.wait_and_throw();
      queue.copy(on_device, &memory, 1).wait();
      u64 expected[items];
      checks[at].digests_on_host(memory.input, memory.lanes, expected);
      const bool agrees = std::ranges::equal(memory.digests, expected);
      std::puts(agrees ? "agrees" : "differs");
      if (!agrees) status = EXIT_FAILURE;
    } catch (const sycl::exception& error) {
      std::printf("threw %s\n", error.what());
      status = EXIT_FAILURE;
    }
  }
  sycl::free(on_device, queue);
  return status;
}

}  // namespace random_kernels
