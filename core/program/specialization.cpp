#include "core/program/specialization.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <unordered_set>
#include <vector>

#include <sycl/usm.hpp>

#include "core/kernel/name.hpp"
#include "core/program/kernel_bundle_impl.hpp"
#include "core/runtime/errors.hpp"

namespace sycl::detail {
namespace {

struct ReadConstants {
  std::mutex mutex;
  std::unordered_set<const void*> ids;
};

ReadConstants& read_constants() {
  static auto* const instance = new ReadConstants;
  return *instance;
}

/// By key.
using Overflow = std::map<std::uint64_t, const specialization*>;

/// Returns the constants that do not fit into the block.
Overflow copy_for_device(const specialization_values& values, specialization_block& block,
                         const kernel_type& kernel, const device_impl& device) {
  Overflow overflow;
  std::size_t used = 0;
  for (const specialization& constant : values.all()) {
    if (!specialization_is_read_anywhere(constant.id)) continue;
    if (constant.key == 0) {
      fail(errc::feature_not_supported,
           "a specialization constant of kernel {} was set by code compiled with neither sluice-c++ nor "
           "RTTI, so {} cannot identify it",
           sluice::kernel_display_name(kernel), device.label());
    }
    if (block.count == specialization_block::max_constants ||
        constant.bytes > specialization_block::max_bytes - used) {
      overflow[constant.key] = &constant;
      continue;
    }
    block.keys[block.count] = constant.key;
    block.offsets[block.count++] = static_cast<std::uint8_t>(used);
    std::memcpy(block.bytes + used, constant.value.get(), constant.bytes);
    used += constant.bytes;
  }
  return overflow;
}

/// As specialization_block::overflow has it, with as many slots as give each key its own.
std::vector<std::uint64_t> table_of(const Overflow& constants) {
  const auto collide = [&](std::size_t slots) {
    std::vector<bool> taken(slots);
    for (const auto& [key, constant] : constants) {
      if (taken[key % slots]) return true;
      taken[key % slots] = true;
    }
    return false;
  };
  std::size_t slots = constants.size();
  while (collide(slots)) slots += 1 + slots / 64;

  std::vector<std::uint64_t> table(1 + 2 * slots);
  table[0] = slots;
  for (const auto& [key, constant] : constants) {
    const std::size_t value = table.size();
    table[1 + 2 * (key % slots)] = key;
    table[2 + 2 * (key % slots)] = value;
    table.resize(value + (constant->bytes + sizeof(std::uint64_t) - 1) / sizeof(std::uint64_t));
    std::memcpy(&table[value], constant->value.get(), constant->bytes);
  }
  return table;
}

std::shared_ptr<const std::uint64_t> copy_to_host_usm(const std::vector<std::uint64_t>& words,
                                                      context_impl& context) {
  const sycl::context handle = context.handle();
  auto* copy = malloc_host<std::uint64_t>(words.size(), handle);
  if (!copy) fail(errc::memory_allocation, "there is no host USM left for specialization constants");
  std::ranges::copy(words, copy);
  return {copy, [handle](std::uint64_t* done) { sycl::free(done, handle); }};
}

}  // namespace

bool note_specialization_read(const void* id) noexcept {
  const std::scoped_lock lock(read_constants().mutex);
  return read_constants().ids.insert(id).second;
}

bool specialization_is_read_anywhere(const void* id) {
  const std::scoped_lock lock(read_constants().mutex);
  return read_constants().ids.contains(id);
}

void specialization_values::set(specialization constant) {
  std::erase_if(constants_, [&](const specialization& old) { return old.id == constant.id; });
  constants_.push_back(std::move(constant));
}

const void* find_specialization(const specialization_values* values, const void* id,
                                const void* fallback) noexcept {
  if (!values) return fallback;
  const auto found = std::ranges::find(values->all(), id, &specialization::id);
  return found == values->all().end() ? fallback : found->value.get();
}

const void* find_bound_specialization(const specialization_values* values, const void* id,
                                      const void* fallback) noexcept {
  return find_specialization(values, id, fallback);
}

const void* find_bound_specialization(const specialization_values* values, std::uint64_t key,
                                      const void* fallback) noexcept {
  if (!values) return fallback;
  const auto found = std::ranges::find(values->all(), key, &specialization::key);
  return found == values->all().end() ? fallback : found->value.get();
}

void bundle_binding::use(std::shared_ptr<kernel_bundle_impl> bundle) {
  if (values_)
    fail(errc::invalid, "use_kernel_bundle: this command group has already set a specialization constant");
  bundle_ = std::move(bundle);
}

void bundle_binding::set(specialization constant) {
  if (!values()) values_ = std::make_shared<specialization_values>();
  values_->set(std::move(constant));
}

const specialization_values* bundle_binding::values() const {
  if (bundle_) {
    fail(errc::invalid,
         "this command group uses a kernel bundle: set and get specialization constants through the bundle");
  }
  return values_.get();
}

std::shared_ptr<const void> bundle_binding::bind(const kernel_type& kernel, void* closure,
                                                 context_impl& context, const device_impl& device) const {
  if (bundle_) {
    if (bundle_->context().get() != &context) {
      fail(errc::invalid, "use_kernel_bundle: the bundle belongs to another context than the queue");
    }
    if (!bundle_->contains(kernel.raw_name) || !bundle_->serves(device)) {
      fail(errc::kernel_not_supported, "the bundle given to use_kernel_bundle does not have kernel {} for {}",
           sluice::kernel_display_name(kernel), device.label());
    }
  }
  std::shared_ptr<const specialization_values> values = bundle_ ? bundle_->values() : values_;
  if (!values || !kernel.specializations) return nullptr;

  specialization_block& block = kernel.specializations(closure);
  block = {};
  if (device.is_tbb()) {
    block.host_values = values.get();
    return values;
  }
  const Overflow overflow = copy_for_device(*values, block, kernel, device);
  if (overflow.empty()) return nullptr;
  if (!device.has(aspect::usm_host_allocations)) {
    fail(errc::feature_not_supported,
         "too many specialization constants are set for kernel {}: {} has no host USM, so a launch takes at "
         "most {}, of {} bytes in all",
         sluice::kernel_display_name(kernel), device.label(), specialization_block::max_constants,
         specialization_block::max_bytes);
  }
  std::shared_ptr<const std::uint64_t> reachable = copy_to_host_usm(table_of(overflow), context);
  block.overflow = reachable.get();
  return reachable;
}

}  // namespace sycl::detail
