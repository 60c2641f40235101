#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

#include <sycl/reducer.hpp>

namespace sycl::detail {

/// What sycl::reduction returns: `Extent` values at `target`, which is a pointer or an accessor.
template <typename T, typename Operation, int Dimensions, std::size_t Extent, bool HasIdentity,
          typename Target>
struct reduction_variable {
  using combiner_type = combiner<T, Operation, HasIdentity>;
  using partial = typename combiner_type::partial;
  using reducer_type = reducer<T, Operation, Dimensions, HasIdentity>;
  static constexpr std::size_t extent = Extent;
  static constexpr std::size_t padded_bytes = (Extent * sizeof(partial) + 15) / 16 * 16;
  /// Off the TBB device, the work-items share a large span's partial results, and do not each have their own.
  static constexpr bool is_shared = Extent > 16 && HasIdentity&& fits_an_atomic<T>;
  /// As in reduction_sizes.
  static constexpr std::size_t total_bytes = is_shared ? 16 : padded_bytes;
  static constexpr std::size_t shared_bytes = is_shared ? padded_bytes : 0;

  Target target;
  combiner_type how;
  /// Whether the variable's earlier value is dropped.
  bool initialize;

  T& value(std::size_t index) const { return (&target[0])[index]; }

  /// Ends a reduction whose total is known.
  void finish(std::size_t index, const partial& total) const {
    if (!total.has_value()) return;
    value(index) = initialize ? *total : static_cast<T>(how.operation(value(index), *total));
  }

  // The rest is for the TBB device: see host_launch.

  static constexpr bool keeps_items_independent = Dimensions == 0 && HasIdentity && std::is_arithmetic_v<T>;
  static constexpr bool wants_lanes = keeps_items_independent && std::is_floating_point_v<T>;

  void prepare_on_host() const {
    if constexpr (HasIdentity) {
      for (std::size_t i = 0; initialize && i < Extent; ++i) value(i) = how.identity;
    }
  }

  /// One thread's partial results.
  class host_partials {
   public:
    explicit host_partials(const reduction_variable& variable) : values_(start(variable.how)) {}

    partial* data() {
      if constexpr (Dimensions == 0) {
        return &values_;
      } else {
        return values_.data();
      }
    }

    void merge(const reduction_variable& variable) {
      for (std::size_t i = 0; i < Extent; ++i) {
        if (!data()[i].has_value()) continue;
        variable.value(i) = static_cast<T>(variable.how.operation(variable.value(i), *data()[i]));
      }
    }

   private:
    static auto start(const combiner_type& how) {
      if constexpr (Dimensions == 0) {
        return how.start();
      } else {
        return std::vector<partial>(Extent, how.start());
      }
    }

    std::conditional_t<Dimensions == 0, partial, std::vector<partial>> values_;
  };

  /// Where one loop over work-items adds up. A scalar is a local of that loop, and so can be a register.
  class scalar_accumulator {
   public:
    scalar_accumulator(const reduction_variable& variable, host_partials& partials, std::size_t)
        : how_(variable.how), sum_(how_.start()), home_(partials.data()) {}
    reducer_type reducer(std::size_t) { return index_factory::make<reducer_type>(how_, &sum_); }
    void flush() { home_->add(sum_, how_.operation); }

   private:
    combiner_type how_;
    partial sum_;
    partial* home_;
  };

  template <std::size_t Lanes>
  class lane_accumulator {
   public:
    lane_accumulator(const reduction_variable& variable, host_partials& partials, std::size_t items)
        : how_(variable.how), used_(items < Lanes ? items : Lanes), home_(partials.data()) {
      for (std::size_t lane = 0; lane < used_; ++lane) sums_[lane] = how_.start();
    }
    reducer_type reducer(std::size_t lane) { return index_factory::make<reducer_type>(how_, &sums_[lane]); }
    void flush() {
      partial total = how_.start();
      for (std::size_t lane = 0; lane < used_; ++lane) total.add(sums_[lane], how_.operation);
      home_->add(total, how_.operation);
    }

   private:
    combiner_type how_;
    std::size_t used_;
    partial* home_;
    alignas(64) partial sums_[Lanes];
  };

  class span_accumulator {
   public:
    span_accumulator(const reduction_variable& variable, host_partials& partials, std::size_t)
        : how_(variable.how), home_(partials.data()) {}
    reducer_type reducer(std::size_t) { return index_factory::make<reducer_type>(how_, home_); }
    void flush() {}

   private:
    combiner_type how_;
    partial* home_;
  };

  template <std::size_t Lanes>
  using host_accumulator = std::conditional_t<
      Dimensions != 0, span_accumulator,
      std::conditional_t<(wants_lanes && Lanes > 1), lane_accumulator<Lanes>, scalar_accumulator>>;
};

}  // namespace sycl::detail
