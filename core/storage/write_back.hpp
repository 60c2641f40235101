#pragma once

#include <functional>

#include "core/storage/memory_object.hpp"

/// The waits of a destructor. What goes wrong goes to the handler of the last queue that used the object.
namespace sycl::detail {

/// Runs `finish` now; or on another thread if this one is in a command that the record may be waiting for:
/// destroying its captures, or running it, as exit may be.
void finish_or_defer(sluice::memory::Record& record, std::function<void()> finish);

/// Waits for every command that uses the object. Afterwards it holds what those that succeeded have left.
void wait_until_idle(sluice::memory::Record& record);

/// Makes `range` current at `site` (null for the host), and then sends it to `destination`.
void write_back(sluice::memory::Record& record, sluice::memory::Site* site, sluice::memory::ByteRange range,
                const final_data& destination, std::mutex* mutex);

/// Releases the object's allocations after their last users. Returns the last command.
sluice::graph::CommandRef retire(std::shared_ptr<sluice::memory::Record> record);

}  // namespace sycl::detail
