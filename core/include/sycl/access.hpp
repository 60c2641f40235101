#pragma once

/// The enumerations and tags that say how memory is accessed.
namespace sycl {

enum class access_mode { read, write, read_write, discard_write, discard_read_write, atomic };

/// The image targets are names from SYCL 1.2.1 that programs still mention; no accessor has them.
enum class target {
  device,
  host_task,
  constant_buffer,
  local,
  host_buffer,
  image,
  host_image,
  image_array,
  global_buffer = device
};

enum class image_target { device, host_task };

namespace access {
using mode = access_mode;
using sycl::target;
enum class placeholder { false_t, true_t };
enum class fence_space { local_space, global_space, global_and_local };
enum class address_space {
  global_space,
  local_space,
  constant_space,
  private_space,
  generic_space,
  ext_intel_global_device_space,
  ext_intel_global_host_space
};
enum class decorated { no, yes, legacy };
}  // namespace access

template <access_mode>
struct mode_tag_t {
  explicit mode_tag_t() = default;
};

template <access_mode, target>
struct mode_target_tag_t {
  explicit mode_target_tag_t() = default;
};

inline constexpr mode_tag_t<access_mode::read> read_only{};
inline constexpr mode_tag_t<access_mode::write> write_only{};
inline constexpr mode_tag_t<access_mode::read_write> read_write{};
inline constexpr mode_target_tag_t<access_mode::read, target::host_task> read_only_host_task{};
inline constexpr mode_target_tag_t<access_mode::write, target::host_task> write_only_host_task{};
inline constexpr mode_target_tag_t<access_mode::read_write, target::host_task> read_write_host_task{};

template <typename DataT, int Dimensions, access_mode AccessMode, target AccessTarget,
          access::placeholder IsPlaceholder>
class accessor;

template <typename DataT, int Dimensions>
class local_accessor;

}  // namespace sycl
