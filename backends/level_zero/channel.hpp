#pragma once

#include "backends/level_zero/events.hpp"

namespace sluice::backend::level_zero {

/// The way a stream's commands reach the device: an immediate list, or lists executed on a command queue.
class Channel : public Object {
 public:
  virtual Ownership ownership() const = 0;
  /// The list to append to.
  virtual ze_command_list_handle_t open() = 0;
  /// Starts what was appended, and adds to `keepsakes` what must live until that is complete.
  virtual void submit(Keepsakes& keepsakes) = 0;
};

std::unique_ptr<Channel> create_channel(ze_context_handle_t context, const ZeDevice& device,
                                        StreamHints hints = {});

/// The handle is as native_queue.hpp says.
std::unique_ptr<Channel> adopt_channel(ze_context_handle_t context, const ZeDevice& device,
                                       NativeHandle handle, Ownership ownership);

}  // namespace sluice::backend::level_zero
