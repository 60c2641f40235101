// Planning the commands that allocate a memory object, move its data and release it. Data between two
// devices passes through the host's allocation, unless they are peers in one context.
#include <algorithm>
#include <mutex>

#include "memory/memory_work.hpp"
#include "memory/record.hpp"

namespace sluice::memory {

using graph::AccessMode;
using graph::Command;
using graph::CommandKind;
using graph::CommandRef;
using graph::EdgeReason;
using graph::OnFailure;

// OpenCL leaves two buffers over one piece of host memory undefined, so only the first such site is linked.
bool Record::would_link(const Site& site) const {
  return !image_ && !planned().linked() && site.device().info().shares_host_memory;
}

bool Record::allocation_may_block(const Site& site) const {
  return image_ || site.context().allocation_may_block(bytes_);
}

void Record::prepare(const Requirement& requirement, Submission& submission) {
  const Slot slot = slot_of(requirement.site);
  uses_.fit_to(requirement.extent, id_, submission);
  if (bytes_ == 0 || planned().serves(slot, requirement.box.bounds(), requirement.writes())) [[likely]] {
    return;
  }
  make_current(slot, requirement, submission);
}

[[gnu::noinline]] void Record::make_current(Slot slot, const Requirement& requirement,
                                            Submission& submission) {
  allocate(slot, submission);
  const RangeSet wanted(requirement.box);
  if (slot == host_slot) {
    bring_to_host(wanted, requirement.mode, requirement.mode, submission);
  } else {
    bring_to_device(slot, wanted, requirement.mode, submission);
  }
  report_allocations();
}

void Record::allocate(Slot slot, Submission& submission) {
  if (planned().allocated(slot)) return;
  Allocation& allocation = *allocations_[slot];
  const bool links = allocation.site && !allocation.evicted && would_link(*allocation.site);
  const EdgeReason reason{EdgeReason::Cause::memory, AccessMode::discard, id_, {}};
  if (links) allocate(host_slot, submission);

  CommandRef command = submission.create(links ? CommandKind::linked_alloca : CommandKind::alloca_);
  if (links) {
    command->emplace_work<LinkWork>(*this, allocation);
    const Site& site = *allocation.site;
    if (site.context().link_may_block(site.device(), host_.data, bytes_)) command->run_on_pool();
  } else {
    command->emplace_work<AllocateWork>(*this, allocation);
    if (allocation.site && allocation_may_block(*allocation.site)) command->run_on_pool();
  }
  submission.enter(*command);
  order_after_arrivals(*command, links ? host_allocation_ : allocation, reason, submission);
  if (allocation.site && !links)
    allocation.site->budget().admit(*this, allocation, command.get(), submission);

  journal_.plan(*command, {links ? Change::Kind::link : Change::Kind::allocate, slot, {}}, submission);
  allocation.alloca_id = command->id();
  submission.replace(allocation.lifetime_event, std::move(command));
}

void Record::bring_to_host(const RangeSet& wanted, AccessMode mode, AccessMode cause,
                           Submission& submission) {
  const auto stale = [&] {
    return mode == AccessMode::discard ? RangeSet() : wanted - planned().valid(host_slot);
  };

  if (const std::optional<Slot> linked = planned().linked()) {
    // A map moves nothing on such a device, so one of the bounds beats one for each row.
    const ByteRange touched = (mode == AccessMode::read ? stale() : wanted).bounds();
    transfer({Change::Kind::map, *linked, RangeSet(touched) - planned().mapped()}, *linked, cause,
             submission);
  }
  for (Slot source = host_slot + 1; source < planned().slots(); ++source) {
    transfer({Change::Kind::copy_in, host_slot, stale() & planned().valid(source)}, source, cause,
             submission);
  }
}

void Record::bring_to_device(Slot slot, const RangeSet& wanted, AccessMode mode, Submission& submission) {
  RangeSet stale = mode == AccessMode::discard ? RangeSet() : wanted - planned().valid(slot);
  for (Slot source = host_slot + 1; source < planned().slots(); ++source) {
    const RangeSet only_there = (stale & planned().valid(source)) - planned().valid(host_slot);
    if (only_there.empty() || !copies_directly(source, slot)) continue;
    transfer_between_peers(source, {Change::Kind::copy_in, slot, only_there}, mode, submission);
    stale -= only_there;
  }
  bring_to_host(stale, AccessMode::read, mode, submission);
  if (slot == planned().linked()) {
    transfer({Change::Kind::unmap, slot, RangeSet(wanted.bounds()) & planned().mapped()}, slot, mode,
             submission);
  } else {
    transfer({Change::Kind::copy_in, slot, stale & planned().valid(host_slot)}, slot, mode, submission);
  }
}

void Record::transfer(Change change, Slot device_slot, AccessMode cause, Submission& submission) {
  if (change.ranges.empty()) return;
  allocate(host_slot, submission);
  Allocation& device = *allocations_[device_slot];
  const bool copies = change.kind == Change::Kind::copy_in;
  const bool to_host = change.kind == Change::Kind::map || change.slot == host_slot;
  const ByteRange bounds = change.ranges.bounds();

  CommandRef command = submission.create(copies    ? CommandKind::copy
                                         : to_host ? CommandKind::map
                                                   : CommandKind::unmap);
  command->emplace_work<TransferWork>(*this, device, change, cause);
  const graph::Traffic direction = to_host ? graph::Traffic::download : graph::Traffic::upload;
  command->run_on(device.site->lanes(),
                  graph::LaneSet::traffic_for(direction, copies ? change.ranges.bytes() : 0));
  submission.enter(*command);

  const EdgeReason reason{EdgeReason::Cause::memory, AccessMode::read, id_, bounds};
  uses_.order_after_writers(*command, reason);
  // For a reader the sides switch under the other side's readers, who see the same bytes either way.
  if (!copies && cause != AccessMode::read) uses_.order_after_readers(*command, reason);
  order_after_arrivals(*command, host_allocation_, reason, submission);
  order_after_arrivals(*command, device, reason, submission);

  uses_.add_transfer(*command, bounds, submission);
  device.users.add(*command, submission.dropped());
  if (copies && to_host && device.budgeted) device.add_download(*command, submission);
  journal_.plan(*command, std::move(change), submission);
  (to_host ? host_allocation_ : device).arrivals.push_back({std::move(command), bounds});
}

bool Record::copies_directly(Slot from, Slot to) const {
  return !image_ && from != planned().linked() && to != planned().linked() &&
         allocations_[to]->site->reaches(*allocations_[from]->site);
}

void Record::transfer_between_peers(Slot source, Change change, AccessMode cause, Submission& submission) {
  Allocation& from = *allocations_[source];
  Allocation& to = *allocations_[change.slot];
  const ByteRange bounds = change.ranges.bounds();

  CommandRef command = submission.create(CommandKind::copy);
  command->emplace_work<PeerCopyWork>(*this, from, to, change.ranges, cause);
  command->run_on(to.site->lanes(),
                  graph::LaneSet::traffic_for(graph::Traffic::upload, change.ranges.bytes()));
  submission.enter(*command);

  const EdgeReason reason{EdgeReason::Cause::memory, AccessMode::read, id_, bounds};
  uses_.order_after_writers(*command, reason);
  order_after_arrivals(*command, from, reason, submission);
  order_after_arrivals(*command, to, reason, submission);

  uses_.add_transfer(*command, bounds, submission);
  from.users.add(*command, submission.dropped());
  to.users.add(*command, submission.dropped());
  if (from.budgeted) from.add_download(*command, submission);
  journal_.plan(*command, std::move(change), submission);
  to.arrivals.push_back({std::move(command), bounds});
}

CommandRef Record::release(Slot slot, Submission& submission) {
  Allocation& allocation = *allocations_[slot];
  CommandRef command = submission.create(CommandKind::release);
  command->emplace_work<ReleaseWork>(*this, allocation);
  if (slot != planned().linked() && allocation_may_block(*allocation.site)) command->run_on_pool();
  submission.enter(*command);

  const EdgeReason reason{EdgeReason::Cause::memory, AccessMode::discard, id_, {0, bytes_}};
  if (allocation.lifetime_event) command->depend_on(*allocation.lifetime_event, reason, OnFailure::run);
  for (const graph::NodeRef& user : allocation.users) command->depend_on(*user, reason, OnFailure::run);
  allocation.users.clear(submission.dropped());
  if (allocation.budgeted) allocation.site->budget().dismiss(allocation, command.get(), submission);
  return command;
}

RangeSet Record::valid_only_in(Slot slot) const {
  RangeSet only_here = planned().valid(slot);
  for (Slot other = 0; other < planned().slots(); ++other) {
    if (other != slot) only_here -= planned().valid(other);
  }
  return only_here;
}

// Users are mostly held up in the order of their submission, so the newest speaks for them all.
Occupancy Record::occupancy(Allocation& allocation, Submission& submission) {
  Occupancy found = Occupancy::idle;
  const auto await = [&](Command& command) {
    if (!command.succeeded())
      found = std::max(found, command.is_held_up() ? Occupancy::held : Occupancy::busy);
  };
  allocation.users.drop_oldest(submission.dropped());
  if (!allocation.users.empty()) {
    found = Occupancy::busy;
    await(*allocation.users.end()[-1]);
  }
  if (!valid_only_in(slot_of(allocation.site.get())).empty()) uses_.for_each_writer(await);
  return found;
}

Occupancy Record::occupancy_of(Allocation& allocation, Submission& submission) {
  const std::lock_guard lock(lock_);
  if (!allocation.budgeted) return Occupancy::idle;
  const Occupancy found = occupancy(allocation, submission);
  if (found == Occupancy::held) allocation.site->budget().touch(allocation);
  return found;
}

CommandRef Record::evict(Allocation& allocation, Eviction when, Submission& submission) {
  const std::lock_guard lock(lock_);
  if (!allocation.budgeted) return {};
  SLUICE_ASSERT(!retired_);
  recover(submission);
  if (!allocation.budgeted) return {};
  if (when == Eviction::if_idle && occupancy(allocation, submission) != Occupancy::idle) return {};
  const Slot slot = slot_of(allocation.site.get());
  bring_to_host(valid_only_in(slot), AccessMode::read, AccessMode::read, submission);
  CommandRef command = release(slot, submission);
  // If the data has not reached the host after all, this allocation must stay.
  const EdgeReason reason{EdgeReason::Cause::memory, AccessMode::read, id_, {0, bytes_}};
  for (const graph::NodeRef& download : allocation.downloads)
    command->depend_on(*download, reason, OnFailure::skip);
  allocation.forget_downloads(submission);

  journal_.plan(*command, {Change::Kind::release, slot, {}}, submission);
  allocation.evicted = true;
  submission.replace(allocation.lifetime_event, command);
  report_allocations();
  return command;
}

CommandRef Record::retire(Submission& submission) {
  const std::lock_guard lock(lock_);
  retired_ = true;
  boost::container::small_vector<CommandRef, 2> releases;
  for (Slot slot = host_slot + 1; slot < allocations_.size(); ++slot) {
    const CommandRef& eviction = allocations_[slot]->lifetime_event;
    if (planned().allocated(slot)) {
      releases.push_back(release(slot, submission));
    } else if (eviction) {
      releases.push_back(eviction);
    }
  }

  CommandRef last = submission.create(CommandKind::release);
  last->emplace_work<RetireWork>(shared_from_this(), host_allocation_);
  submission.enter(*last);
  const EdgeReason reason{EdgeReason::Cause::memory, AccessMode::discard, id_, {0, bytes_}};
  const auto follow = [&](Command& earlier) { last->depend_on(earlier, reason, OnFailure::run); };
  for (const CommandRef& command : releases) follow(*command);
  if (host_allocation_.lifetime_event) follow(*host_allocation_.lifetime_event);
  uses_.for_each_writer(follow);
  uses_.for_each_reader(follow);
  return last;
}

}  // namespace sluice::memory
