#pragma once

#include <cstddef>

#include <sycl/item.hpp>

namespace sycl {

template <int Dimensions>
class h_item {
  using plain_item = item<Dimensions, false>;

 public:
  static constexpr int dimensions = Dimensions;

  h_item() = delete;

  plain_item get_global() const noexcept { return global_; }
  plain_item get_local() const noexcept { return logical_; }
  plain_item get_logical_local() const noexcept { return logical_; }
  plain_item get_physical_local() const noexcept { return physical_; }

#define SLUICE_H_ITEM_QUERIES(space, member)                                                            \
  range<Dimensions> get_##space##_range() const noexcept { return member.get_range(); }                 \
  std::size_t get_##space##_range(int dimension) const noexcept { return member.get_range(dimension); } \
  id<Dimensions> get_##space##_id() const noexcept { return member.get_id(); }                          \
  std::size_t get_##space##_id(int dimension) const noexcept { return member.get_id(dimension); }
  SLUICE_H_ITEM_QUERIES(global, global_)
  SLUICE_H_ITEM_QUERIES(local, logical_)
  SLUICE_H_ITEM_QUERIES(logical_local, logical_)
  SLUICE_H_ITEM_QUERIES(physical_local, physical_)
#undef SLUICE_H_ITEM_QUERIES

  friend bool operator==(const h_item& a, const h_item& b) noexcept {
    return a.global_ == b.global_ && a.logical_ == b.logical_ && a.physical_ == b.physical_;
  }
  friend bool operator!=(const h_item& a, const h_item& b) noexcept { return !(a == b); }

 private:
  friend detail::index_factory;
  h_item(const plain_item& global, const plain_item& logical, const plain_item& physical) noexcept
      : global_(global), logical_(logical), physical_(physical) {}

  plain_item global_;
  plain_item logical_;
  plain_item physical_;
};

}  // namespace sycl
