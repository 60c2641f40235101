#pragma once

#include <cstddef>
#include <deque>
#include <list>
#include <utility>
#include <vector>

#include "support/assert.hpp"

namespace sluice::memory {

/// Whether something is kept waiting by a host accessor or a gate, and so perhaps for ever.
enum class Held : bool { no, yes };

/// The accounts of a device's memory, as it will be used once everything submitted has run: who is there, in
/// the order of their use, and which releases are still to make room. Not thread-safe.
template <class Tenant, class Release>
class Ledger {
  struct Lease {
    Tenant tenant;
    std::size_t bytes;
  };

 public:
  using Entry = typename std::list<Lease>::iterator;

  explicit Ledger(std::size_t capacity) : capacity_(capacity) {}

  /// Whether `bytes` more fit once the planned releases have run, the held ones included or not.
  bool fits(std::size_t bytes, Held counting_on) const {
    return used_ + bytes + (counting_on == Held::yes ? 0 : held_.bytes) <= capacity_;
  }

  Entry admit(Tenant tenant, std::size_t bytes) {
    charge(bytes);
    return leases_.insert(leases_.end(), {std::move(tenant), bytes});
  }
  void touch(Entry entry) { leases_.splice(leases_.end(), leases_, entry); }
  /// Its memory is free at once.
  void dismiss(Entry entry) {
    refund(entry->bytes);
    leases_.erase(entry);
  }
  /// Its memory is free once `release` has run.
  void dismiss(Entry entry, Release release, Held held) {
    (held == Held::yes ? held_ : unheld_).add(std::move(release), entry->bytes);
    dismiss(entry);
  }

  /// For memory that cannot be evicted.
  void charge(std::size_t bytes) { used_ += bytes; }
  void refund(std::size_t bytes) {
    SLUICE_ASSERT(bytes <= used_);
    used_ -= bytes;
  }

  /// Visits the tenants, the least recently used first, until `visit` returns false.
  template <class Visit>
  void visit_oldest(Visit visit) const {
    for (auto it = leases_.begin(); it != leases_.end() && visit(it->tenant);) ++it;
  }

  /// The releases that must run before all that is admitted fits, held ones only if the others do not
  /// suffice. Each is given out once.
  std::vector<Release> claim_room() {
    std::vector<Release> claimed;
    for (Departures* departures : {&unheld_, &held_}) {
      while (!departures->releases.empty() && used_ + unheld_.bytes + held_.bytes > capacity_)
        claimed.push_back(departures->take_oldest());
    }
    return claimed;
  }

  /// Forgets the oldest releases for as long as they have ended, and hands them to `drop`.
  template <class HasEnded, class Drop>
  void settle(HasEnded has_ended, Drop drop) {
    for (Departures* departures : {&unheld_, &held_}) {
      while (!departures->releases.empty() && has_ended(departures->releases.front().first))
        drop(departures->take_oldest());
    }
  }

 private:
  struct Departures {
    void add(Release release, std::size_t size) {
      releases.emplace_back(std::move(release), size);
      bytes += size;
    }
    Release take_oldest() {
      auto [release, size] = std::move(releases.front());
      releases.pop_front();
      bytes -= size;
      return std::move(release);
    }

    std::deque<std::pair<Release, std::size_t>> releases;
    std::size_t bytes = 0;
  };

  std::size_t capacity_;
  std::size_t used_ = 0;
  std::list<Lease> leases_;
  Departures unheld_;
  Departures held_;
};

}  // namespace sluice::memory
