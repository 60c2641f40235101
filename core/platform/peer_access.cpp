#include <mutex>
#include <set>
#include <utility>

#include "core/device/device_impl.hpp"
#include "core/runtime/errors.hpp"

namespace sycl {
namespace {

using detail::device_impl;
using sluice::backend::PeerAccess;

struct enabled_peers {
  static enabled_peers& instance() {
    static auto& all = *new enabled_peers;
    return all;
  }

  std::mutex mutex;
  /// A device, and one whose memory it reaches.
  std::set<std::pair<const device_impl*, const device_impl*>> pairs;
};

bool have_one_memory(const device_impl& a, const device_impl& b) { return &a.native() == &b.native(); }

}  // namespace

bool device::ext_oneapi_can_access_peer(const device& peer, ext::oneapi::peer_access value) const {
  if (have_one_memory(*impl_, *peer.impl_)) return true;
  if (&impl_->platform() != &peer.impl_->platform()) return false;
  const bool wants_atomics = value == ext::oneapi::peer_access::atomics_supported;
  return detail::translating_errors([&] { return impl_->native().access_to(peer.impl_->native()); }) >=
         (wants_atomics ? PeerAccess::atomics : PeerAccess::memory);
}

void device::ext_oneapi_enable_peer_access(const device& peer) const {
  if (!ext_oneapi_can_access_peer(peer)) {
    detail::fail(errc::feature_not_supported, "{} cannot reach the memory of {}", impl_->label(),
                 peer.impl_->label());
  }
  auto& [mutex, pairs] = enabled_peers::instance();
  const std::lock_guard lock(mutex);
  if (pairs.contains({impl_, peer.impl_}))
    detail::fail(errc::invalid, "{} has access to {} already", impl_->label(), peer.impl_->label());
  if (!have_one_memory(*impl_, *peer.impl_))
    detail::translating_errors([&] { impl_->native().enable_access_to(peer.impl_->native()); });
  pairs.emplace(impl_, peer.impl_);
}

void device::ext_oneapi_disable_peer_access(const device& peer) const {
  auto& [mutex, pairs] = enabled_peers::instance();
  const std::lock_guard lock(mutex);
  if (pairs.erase({impl_, peer.impl_}) == 0)
    detail::fail(errc::invalid, "{} has not been given access to {}", impl_->label(), peer.impl_->label());
  if (!have_one_memory(*impl_, *peer.impl_))
    detail::translating_errors([&] { impl_->native().disable_access_to(peer.impl_->native()); });
}

}  // namespace sycl
