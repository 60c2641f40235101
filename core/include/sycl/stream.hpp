#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>

#include <sycl/accessor.hpp>
#include <sycl/detail/builtin.hpp>
#include <sycl/detail/stream_log.hpp>
#include <sycl/group.hpp>
#include <sycl/h_item.hpp>
#include <sycl/multi_ptr.hpp>
#include <sycl/nd_item.hpp>
#include <sycl/property_list.hpp>

namespace sycl {

inline constexpr stream_manipulator flush = stream_manipulator::flush;
inline constexpr stream_manipulator dec = stream_manipulator::dec;
inline constexpr stream_manipulator hex = stream_manipulator::hex;
inline constexpr stream_manipulator oct = stream_manipulator::oct;
inline constexpr stream_manipulator noshowbase = stream_manipulator::noshowbase;
inline constexpr stream_manipulator showbase = stream_manipulator::showbase;
inline constexpr stream_manipulator noshowpos = stream_manipulator::noshowpos;
inline constexpr stream_manipulator showpos = stream_manipulator::showpos;
inline constexpr stream_manipulator endl = stream_manipulator::endl;
inline constexpr stream_manipulator fixed = stream_manipulator::fixed;
inline constexpr stream_manipulator scientific = stream_manipulator::scientific;
inline constexpr stream_manipulator hexfloat = stream_manipulator::hexfloat;
inline constexpr stream_manipulator defaultfloat = stream_manipulator::defaultfloat;

namespace detail {
struct stream_setting {
  stream_entry entry;
  int value;
};
}  // namespace detail

constexpr detail::stream_setting setprecision(int precision) {
  return {detail::stream_entry::precision, precision};
}
constexpr detail::stream_setting setw(int width) { return {detail::stream_entry::width, width}; }

class stream : public detail::property_interface<stream, detail::property_owner::stream> {
  using entry = detail::stream_entry;

  /// The temporary that a manipulator becomes. Its destructor marks the end of the statement, where
  /// manipulators stop having effect.
  class statement {
   public:
    statement(stream_manipulator manipulator) : setting_{entry::manipulator, static_cast<int>(manipulator)} {}
    statement(detail::stream_setting setting) : setting_(setting) {}
    statement(const statement&) = delete;
    statement& operator=(const statement&) = delete;
    ~statement() {
      if (log_ != nullptr) detail::append_record(log_, capacity_, entry::end_of_statement, 0);
    }

    void apply_to(const stream& out) {
      out.append(setting_.entry, static_cast<std::uint64_t>(setting_.value));
      const bool flushes =
          setting_.value == static_cast<int>(flush) || setting_.value == static_cast<int>(endl);
      if (setting_.entry == entry::manipulator && flushes) return;
      log_ = out.records();
      capacity_ = out.capacity();
    }

   private:
    detail::stream_setting setting_;
    detail::stream_record* log_ = nullptr;
    std::uint32_t capacity_ = 0;
  };

 public:
  stream(std::size_t total_buffer_size, std::size_t work_item_buffer_size, handler& group,
         const property_list& properties = {});

  std::size_t size() const noexcept { return size_; }
  std::size_t get_size() const { return size_; }
  std::size_t get_work_item_buffer_size() const { return work_item_size_; }
  std::size_t get_max_statement_size() const { return work_item_size_; }

  friend bool operator==(const stream& a, const stream& b) noexcept { return a.log_ == b.log_; }
  friend bool operator!=(const stream& a, const stream& b) noexcept { return !(a == b); }

  friend const stream& operator<<(const stream& out, statement&& manipulator) {
    manipulator.apply_to(out);
    return out;  // NOLINT(bugprone-return-const-ref-from-parameter): SYCL fixes the signature.
  }
  friend const stream& operator<<(const stream& out, const char* text) {
    while (text != nullptr && *text != '\0') {
      std::uint64_t packed = 0;
      for (int shift = 0; shift < 64 && *text != '\0'; shift += 8) {
        packed |= std::uint64_t{static_cast<unsigned char>(*text++)} << shift;
      }
      out.append(entry::text, packed);
    }
    return out;  // NOLINT(bugprone-return-const-ref-from-parameter)
  }
  friend const stream& operator<<(const stream& out, const volatile void* pointer) {
    return out.append(entry::pointer, reinterpret_cast<std::uintptr_t>(pointer));
  }
  template <typename T, access::address_space Space, access::decorated Decorated>
  friend const stream& operator<<(const stream& out, const multi_ptr<T, Space, Decorated>& pointer) {
    return out << static_cast<const volatile void*>(pointer.get());
  }

  /// Numbers and what converts to one; vec, swizzles and marray.
  template <typename T, typename Value = typename detail::argument<T>::type>
  friend const stream& operator<<(const stream& out, const T& value) {
    if constexpr (detail::has_elements<Value>) {
      return out.list(value, detail::shape<Value>::size);
    } else {
      return out.number(static_cast<Value>(value));
    }
  }

  template <int D>
  friend const stream& operator<<(const stream& out, const id<D>& index) {
    return out.list(index, D);
  }
  template <int D>
  friend const stream& operator<<(const stream& out, const range<D>& extent) {
    return out.list(extent, D);
  }
  template <int D>
  friend const stream& operator<<(const stream& out, const nd_range<D>& extent) {
    return out << "nd_range(global: " << extent.get_global_range() << ", local: " << extent.get_local_range()
               << ')';
  }
  template <int D, bool WithOffset>
  friend const stream& operator<<(const stream& out, const item<D, WithOffset>& position) {
    return out << "item(" << position.get_id() << " of " << position.get_range() << ')';
  }
  template <int D>
  friend const stream& operator<<(const stream& out, const group<D>& position) {
    return out << "group(" << position.get_group_id() << " of " << position.get_group_range() << ')';
  }
  template <int D>
  friend const stream& operator<<(const stream& out, const nd_item<D>& position) {
    return out << "nd_item(global: " << position.get_global_id() << ", local: " << position.get_local_id()
               << ')';
  }
  template <int D>
  friend const stream& operator<<(const stream& out, const h_item<D>& position) {
    return out << "h_item(global: " << position.get_global_id() << ", local: " << position.get_local_id()
               << ')';
  }

 private:
  friend detail::impl_access;
  friend std::hash<stream>;

  /// No property applies to a stream.
  static property_list properties() noexcept { return {}; }

  detail::stream_record* records() const noexcept { return &log_[0]; }
  std::uint32_t capacity() const noexcept { return static_cast<std::uint32_t>(log_.size() - 1); }

  const stream& append(entry kind, std::uint64_t value) const {
    detail::append_record(records(), capacity(), kind, value);
    return *this;
  }

  template <typename T>
  const stream& number(T value) const {
    if constexpr (std::is_same_v<T, bool>) {
      return *this << (value ? "true" : "false");
    } else if constexpr (std::is_same_v<T, char>) {
      return append(entry::text, static_cast<unsigned char>(value));
    } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, half>) {
      return append(entry::float32, sycl::bit_cast<std::uint32_t>(static_cast<float>(value)));
    } else if constexpr (std::is_floating_point_v<T>) {
      return append(entry::float64, sycl::bit_cast<std::uint64_t>(static_cast<double>(value)));
    } else if constexpr (std::is_signed_v<T>) {
      return append(sizeof(T) <= 2   ? entry::int16
                    : sizeof(T) == 4 ? entry::int32
                                     : entry::int64,
                    static_cast<std::uint64_t>(std::int64_t{value}));
    } else {
      return append(entry::unsigned_integer, static_cast<std::uint64_t>(value));
    }
  }

  template <typename Elements>
  const stream& list(const Elements& elements, int count) const {
    for (int i = 0; i < count; ++i) (*this << (i == 0 ? "{" : ", ")).number(elements[i]);
    return *this << '}';
  }

  accessor<detail::stream_record> log_;
  std::size_t size_;
  std::size_t work_item_size_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::stream> {
  std::size_t operator()(const sycl::stream& out) const noexcept {
    return hash<decltype(out.log_)>()(out.log_);
  }
};
