#pragma once

#include <level_zero/ze_ddi.h>

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <cstring>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <type_traits>

/// How a call enters the driver, and how it is refused.
namespace test_driver {

/// Guards all of the driver's state. Every call holds it, except while it waits or compiles.
std::mutex& state_mutex();
/// Notified whenever a command completes or an event changes.
std::condition_variable_any& progress();

class Unlocked {
 public:
  Unlocked() { state_mutex().unlock(); }
  Unlocked(const Unlocked&) = delete;
  ~Unlocked() { state_mutex().lock(); }
};

struct Refusal {
  ze_result_t result;
};

/// For what the specification lets an application try: the result is all that happens.
inline void require(bool condition, ze_result_t result) {
  if (!condition) throw Refusal{result};
}

/// For what the specification forbids: printed, and remembered so that ignoring the result does not help.
void report_violation(const std::string& rule);
[[noreturn]] void violation(ze_result_t result, const std::string& rule);
inline void forbid(bool condition, ze_result_t result, const char* rule) {
  if (condition) violation(result, rule);
}

template <class Structure>
Structure& typed(Structure* structure, ze_structure_type_t type) {
  forbid(!structure || structure->stype != type, ZE_RESULT_ERROR_INVALID_ARGUMENT,
         "a structure has the wrong stype");
  return *structure;
}

/// Clears all of an output structure but its header.
template <class Structure>
Structure& cleared(Structure* structure, ze_structure_type_t type) {
  void* next = typed(structure, type).pNext;
  std::memset(structure, 0, sizeof *structure);
  structure->stype = type;
  structure->pNext = next;
  return *structure;
}

/// The two-step query: corrects the count, and gives the elements that are to be filled in.
template <class T>
std::span<T> wanted(std::uint32_t* count, T* elements, std::size_t available) {
  const bool only_count = *count == 0 || !elements;
  *count = only_count ? available : std::min<std::size_t>(*count, available);
  return {elements, only_count ? 0 : *count};
}

/// Waits with Level Zero's timeout in nanoseconds; refuses with "not ready" when it is over.
void await(std::uint64_t timeout, const std::function<bool()>& done);

/// `exclusive` and `destroying` calls may not overlap on the handle that is their first argument.
enum class CallKind { concurrent, exclusive, destroying };

ze_result_t enter(CallKind kind, const void* subject, const std::function<void()>& body);

template <auto function, CallKind kind>
struct Entry;
template <class First, class... Rest, void (*function)(First, Rest...), CallKind kind>
struct Entry<function, kind> {
  static ze_result_t call(First first, Rest... rest) {
    const void* subject = nullptr;
    // zeMemFree's first argument is the context, which any number of threads may name.
    if constexpr (kind == CallKind::exclusive || (kind == CallKind::destroying && sizeof...(Rest) == 0)) {
      subject = first;
    }
    return enter(kind, subject, [&] { function(first, rest...); });
  }
};

template <auto function>
inline constexpr auto concurrent = &Entry<function, CallKind::concurrent>::call;
template <auto function>
inline constexpr auto exclusive = &Entry<function, CallKind::exclusive>::call;
template <auto function>
inline constexpr auto destroying = &Entry<function, CallKind::destroying>::call;

}  // namespace test_driver
