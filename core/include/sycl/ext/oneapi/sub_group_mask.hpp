#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sycl/detail/this_work_item.hpp>
#include <sycl/group_algorithm.hpp>
#include <sycl/marray.hpp>

namespace sycl::ext::oneapi {

/// A bit for each work-item that a sub-group of the calling kernel can have.
class sub_group_mask {
 public:
  static constexpr std::size_t max_bits = 64;

  class reference {
   public:
    reference(const reference&) = default;
    reference& operator=(bool value) {
      mask_.set(index_, value);
      return *this;
    }
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns the bit, not the reference
    reference& operator=(const reference& other) { return *this = static_cast<bool>(other); }
    bool operator~() const { return !mask_.test(index_); }
    operator bool() const { return mask_.test(index_); }
    reference& flip() { return *this = ~*this; }

   private:
    friend sub_group_mask;
    reference(sub_group_mask& mask, id<1> index) : mask_(mask), index_(index) {}

    sub_group_mask& mask_;
    id<1> index_;
  };

  /// A template, so that it counts as a query of the work-item only where it is called.
  template <typename Unused = void>
  sub_group_mask(unsigned long long bits = 0)
      : sub_group_mask(bits, sycl::detail::running_sub_group<Unused>().max_size) {}
  template <typename T, std::size_t N, sycl::detail::require<std::is_integral_v<T>> = 0>
  sub_group_mask(const marray<T, N>& bits)
      : sub_group_mask(0, sycl::detail::running_sub_group<T>().max_size) {
    insert_bits(bits);
  }

  bool operator[](id<1> index) const { return test(index); }
  reference operator[](id<1> index) { return {*this, index}; }
  bool test(id<1> index) const { return (bits_ & bit(index)) != 0; }
  bool all() const { return bits_ == lowest(size_); }
  bool any() const { return bits_ != 0; }
  bool none() const { return bits_ == 0; }
  std::uint32_t count() const { return static_cast<std::uint32_t>(__builtin_popcountll(bits_)); }
  std::uint32_t size() const { return size_; }
  id<1> find_low() const { return none() ? size_ : static_cast<std::uint32_t>(__builtin_ctzll(bits_)); }
  id<1> find_high() const { return none() ? size_ : static_cast<std::uint32_t>(63 - __builtin_clzll(bits_)); }

  template <typename T>
  void insert_bits(const T& bits, id<1> position = 0) {
    using element = sycl::detail::element_t<T>;
    constexpr std::size_t width = CHAR_BIT * sizeof(element);
    for (std::size_t i = 0, at = position[0]; i != sycl::detail::shape<T>::size && at < size_;
         ++i, at += width) {
      const word place = (lowest(width) << at) & lowest(size_);
      bits_ = (bits_ & ~place) | ((static_cast<word>(sycl::detail::element_at(bits, i)) << at) & place);
    }
  }
  template <typename T>
  void extract_bits(T& out, id<1> position = 0) const {
    if constexpr (sycl::detail::has_elements<T>) {
      for (std::size_t i = 0; i != out.size(); ++i)
        extract_bits(out[i], position + i * CHAR_BIT * sizeof(out[i]));
    } else {
      out = static_cast<T>(position[0] < size_ ? bits_ >> position[0] : 0);
    }
  }

  void set() { bits_ = lowest(size_); }
  void set(id<1> index, bool value = true) { bits_ = value ? bits_ | bit(index) : bits_ & ~bit(index); }
  void reset() { bits_ = 0; }
  void reset(id<1> index) { set(index, false); }
  void reset_low() { reset(find_low()); }
  void reset_high() { reset(find_high()); }
  void flip() { bits_ ^= lowest(size_); }
  void flip(id<1> index) { bits_ ^= bit(index); }

  friend bool operator==(const sub_group_mask& a, const sub_group_mask& b) { return a.bits_ == b.bits_; }
  friend bool operator!=(const sub_group_mask& a, const sub_group_mask& b) { return a.bits_ != b.bits_; }

  friend sub_group_mask operator&(const sub_group_mask& a, const sub_group_mask& b) {
    return {a.bits_ & b.bits_, a.size_};
  }
  friend sub_group_mask operator|(const sub_group_mask& a, const sub_group_mask& b) {
    return {a.bits_ | b.bits_, a.size_};
  }
  friend sub_group_mask operator^(const sub_group_mask& a, const sub_group_mask& b) {
    return {a.bits_ ^ b.bits_, a.size_};
  }
  sub_group_mask operator~() const { return {~bits_, size_}; }
  sub_group_mask operator<<(std::size_t shift) const { return {shift < size_ ? bits_ << shift : 0, size_}; }
  sub_group_mask operator>>(std::size_t shift) const { return {shift < size_ ? bits_ >> shift : 0, size_}; }

  sub_group_mask& operator&=(const sub_group_mask& other) { return *this = *this & other; }
  sub_group_mask& operator|=(const sub_group_mask& other) { return *this = *this | other; }
  sub_group_mask& operator^=(const sub_group_mask& other) { return *this = *this ^ other; }
  sub_group_mask& operator<<=(std::size_t shift) { return *this = *this << shift; }
  sub_group_mask& operator>>=(std::size_t shift) { return *this = *this >> shift; }

 private:
  using word = std::uint64_t;
  friend sycl::detail::index_factory;
  sub_group_mask(word bits, std::uint32_t size) : bits_(bits & lowest(size)), size_(size) {}

  static word lowest(std::size_t count) { return count < max_bits ? (word{1} << count) - 1 : ~word{0}; }
  word bit(id<1> index) const { return index[0] < size_ ? word{1} << index[0] : 0; }

  word bits_;
  std::uint32_t size_;
};

template <typename Group, sycl::detail::if_sub_group<Group> = 0>
sub_group_mask group_ballot(Group g, bool predicate = true) {
  const sycl::detail::sub_group_place place = place_of(g);
  return sycl::detail::index_factory::make<sub_group_mask>(sycl::detail::ballot(place, predicate),
                                                           place.max_size);
}

}  // namespace sycl::ext::oneapi
