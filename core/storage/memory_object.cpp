#include "core/storage/memory_object.hpp"

#include <cstring>
#include <unordered_set>

#include "backends/tbb/host_memory.hpp"
#include "core/runtime/checker.hpp"
#include "core/runtime/errors.hpp"
#include "core/runtime/runtime.hpp"
#include "core/storage/write_back.hpp"
#include "graph/wait.hpp"

namespace sycl::detail {

namespace graph = sluice::graph;
namespace memory = sluice::memory;
using use = host_source::use;

namespace {

struct objects_with_placeholders {
  static objects_with_placeholders& instance() {
    static auto& objects = *new objects_with_placeholders;
    return objects;
  }

  std::mutex mutex;
  std::unordered_set<const void*> addresses;
};

}  // namespace

memory_object::memory_object(description facts, host_source source)
    : facts_(std::move(facts)), source_(std::move(source)) {
  sluice::start_runtime();
  if (!source_.data) source_.how = use::none;
  if (source_.how == use::write_back) final_.address = const_cast<void*>(source_.data);
  if (source_.how == use::copy && bytes() != 0) std::memcpy(initial_storage(), source_.data, bytes());
}

void memory_object::allocate() {
  if (storage_.data || bytes() == 0) return;
  if (source_.allocate) {
    storage_.owner = source_.allocate();
    if (!storage_.owner) fail(errc::memory_allocation, "the allocator gave no memory for {} bytes", bytes());
  } else {
    storage_.owner = {
        translating_errors([&] { return sluice::backend::allocate_host(bytes(), facts_.alignment); }),
        &sluice::backend::free_host};
  }
  storage_.data = static_cast<std::byte*>(storage_.owner.get());
}

void* memory_object::initial_storage() {
  allocate();
  storage_.initialized = true;
  return storage_.data;
}

bool memory_object::writes_back_in_place() const { return write_back_ && final_.address == source_.data; }

[[gnu::noinline]] memory::Record& memory_object::make_record() {
  const std::lock_guard lock(mutex_);
  if (record_) return *record_;

  const bool may_change =
      source_.how == use::write_back && (writes_back_in_place() || facts_.options.use_host_pointer);
  if (may_change || source_.how == use::read_only) {
    storage_ = {static_cast<std::byte*>(const_cast<void*>(source_.data)),
                std::const_pointer_cast<void>(std::move(source_.shared)), true};
  } else if (source_.how == use::write_back && bytes() != 0) {
    std::memcpy(initial_storage(), source_.data, bytes());
  } else {
    allocate();
  }
  shared_source_ = storage_.data == source_.data ? storage_.owner : nullptr;
  const bool initialized = storage_.initialized;
  record_ =
      std::make_shared<memory::Record>(bytes(), std::move(storage_), to_graph(facts_.where), facts_.image);
  if (!name_.empty()) record_->set_name(name_);
  if (sluice::Checker* checker = sluice::checker()) checker->memory_created(*record_, initialized);
  made_.store(record_.get(), std::memory_order_release);
  return *record_;
}

void memory_object::adopt(std::shared_ptr<memory::Site> site, std::unique_ptr<sluice::backend::Memory> memory,
                          graph::Command* ready) {
  record().adopt(*site, std::move(memory), ready);
  adopted_at_ = std::move(site);
}

void memory_object::set_final_data(final_data destination) {
  const std::lock_guard lock(mutex_);
  final_ = std::move(destination);
}

void memory_object::set_write_back(bool enabled) {
  const std::lock_guard lock(mutex_);
  write_back_ = enabled;
}

void memory_object::set_name(std::string name) {
  const std::lock_guard lock(mutex_);
  if (record_) record_->set_name(name);
  name_ = std::move(name);
}

void memory_object::write_out(memory::ByteRange range, final_data destination) {
  if (!made_.load() || !record_->written()) return;
  finish_or_defer(*record_, [self = shared_from_this(), range, destination = std::move(destination)] {
    write_back(*self->record_, nullptr, range, destination, self->facts_.options.mutex);
  });
}

memory_object::~memory_object() {
  if (placeholders_.load()) {
    const std::lock_guard lock(objects_with_placeholders::instance().mutex);
    objects_with_placeholders::instance().addresses.erase(this);
  }
  if (!record_) return;

  // Memory whose shared_ptr the application has dropped is the runtime's alone.
  const bool abandoned = shared_source_.use_count() == 1;
  const bool has_host_data = source_.data && !abandoned;
  if (!write_back_ || !record_->written() || (abandoned && final_.address == source_.data)) final_ = {};
  const bool sends = final_.address || final_.write;
  if (!has_host_data && !sends && !adopted_at_) {
    retire(std::move(record_));
    return;
  }

  memory::Record& dying = *record_;
  finish_or_defer(dying, [record = std::move(record_), site = write_back_ ? adopted_at_ : nullptr, sends,
                          destination = std::move(final_), mutex = facts_.options.mutex,
                          source = std::move(source_.shared)]() mutable {
    const memory::ByteRange all{0, record->bytes()};
    wait_until_idle(*record);
    if (site) write_back(*record, site.get(), all, {}, nullptr);
    if (sends) write_back(*record, nullptr, all, destination, mutex);
    graph::wait_quietly(*retire(std::move(record)));
  });
}

bool memory_object::has_placeholders(const void* address) {
  const std::lock_guard lock(objects_with_placeholders::instance().mutex);
  return objects_with_placeholders::instance().addresses.contains(address);
}

[[gnu::noinline]] void memory_object::note_placeholder() {
  if (placeholders_.load(std::memory_order_acquire)) return;
  const std::lock_guard lock(objects_with_placeholders::instance().mutex);
  objects_with_placeholders::instance().addresses.insert(this);
  placeholders_.store(true, std::memory_order_release);
}

}  // namespace sycl::detail
