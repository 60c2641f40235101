#include "backends/level_zero/channel.hpp"

#include <deque>

#include "backends/level_zero/native_queue.hpp"

namespace sluice::backend::level_zero {
namespace {

class ImmediateChannel final : public Channel {
 public:
  explicit ImmediateChannel(OwnedList list) : list_(std::move(list)) {}

  NativeHandle native() const override { return to_handle(list_.get()); }
  Ownership ownership() const override { return list_.get_deleter().ownership; }
  ze_command_list_handle_t open() override { return list_.get(); }
  void submit(Keepsakes&) override {}

 private:
  OwnedList list_;
};

class QueueChannel final : public Channel {
 public:
  QueueChannel(ze_context_handle_t context, const ZeDevice& device, OwnedQueue queue)
      : context_(context), device_(device), queue_(std::move(queue)) {}

  NativeHandle native() const override { return from_command_queue(queue_.get()); }
  Ownership ownership() const override { return queue_.get_deleter().ownership; }

  ze_command_list_handle_t open() override {
    if (!lists_.empty() && lists_.front().use_count() == 1) {
      check(zeCommandListReset(lists_.front()->get()), "zeCommandListReset");
      lists_.push_back(lists_.front());
      lists_.pop_front();
    } else {
      // A queue does not tell its group; one that is handed to SYCL must run kernels.
      auto description = tagged<ze_command_list_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC);
      description.commandQueueGroupOrdinal = device_.limits().queue_group;
      lists_.push_back(std::make_shared<OwnedList>(create<OwnedList>(
          "zeCommandListCreate", zeCommandListCreate, context_, device_.handle(), &description)));
    }
    return lists_.back()->get();
  }

  void submit(Keepsakes& keepsakes) override {
    ze_command_list_handle_t list = lists_.back()->get();
    keepsakes.push_back(lists_.back());
    check(zeCommandListClose(list), "zeCommandListClose");
    check(zeCommandQueueExecuteCommandLists(queue_.get(), 1, &list, nullptr),
          "zeCommandQueueExecuteCommandLists");
  }

 private:
  ze_context_handle_t context_;
  const ZeDevice& device_;
  OwnedQueue queue_;
  /// Oldest first. One that is nobody's keepsake has run, and can be used again.
  std::deque<std::shared_ptr<OwnedList>> lists_;
};

}  // namespace

std::unique_ptr<Channel> create_channel(ze_context_handle_t context, const ZeDevice& device,
                                        StreamHints hints) {
  auto description = tagged<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  description.ordinal = device.limits().queue_group;
  description.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
  if (hints.priority == StreamHints::Priority::high)
    description.priority = ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH;
  if (hints.priority == StreamHints::Priority::low)
    description.priority = ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_LOW;
  if (hints.prefers_command_queue) {
    return std::make_unique<QueueChannel>(context, device,
                                          create<OwnedQueue>("zeCommandQueueCreate", zeCommandQueueCreate,
                                                             context, device.handle(), &description));
  }
  return std::make_unique<ImmediateChannel>(create<OwnedList>(
      "zeCommandListCreateImmediate", zeCommandListCreateImmediate, context, device.handle(), &description));
}

std::unique_ptr<Channel> adopt_channel(ze_context_handle_t context, const ZeDevice& device,
                                       NativeHandle handle, Ownership ownership) {
  if (void* queue = as_command_queue(handle)) {
    return std::make_unique<QueueChannel>(context, device, adopt<OwnedQueue>(to_handle(queue), ownership));
  }
  if (handle == from_command_queue(nullptr)) throw Error(Fault::bad_argument, "the command queue is null");
  return std::make_unique<ImmediateChannel>(adopt<OwnedList>(handle, ownership));
}

}  // namespace sluice::backend::level_zero
