#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The format in which sluice-c++ embeds device code, shared by it and the runtime.
namespace sycl::detail {

enum class device_target : std::uint64_t { ptx, spirv, tbb };

enum class image_stage : std::uint64_t {
  /// PTX text or a SPIR-V module. The TBB device's is compiled into the object, and not embedded.
  ready,
  /// Bitcode of kernels that call SYCL_EXTERNAL functions of other translation units.
  unlinked_kernels,
  /// Bitcode of SYCL_EXTERNAL functions.
  external_functions,
  /// A null-terminated message for each way in which the kernels can fail. They take one more argument: the
  /// address of a 32-bit word, in which a work-item that fails stores its message's number, counting from
  /// one. It precedes the kernels' own image.
  failure_messages,
  /// The null-terminated symbols of the device_global variables that one kernel uses. It takes the address of
  /// each as an argument, before that for failures. It precedes the kernel's own image.
  device_globals,
  /// A cubin, for the compute capability that `features` holds, as in sm_90. It precedes the PTX that it was
  /// made from.
  machine_code,
};

/// Optional features that an image needs of a device.
enum device_feature : std::uint64_t {
  needs_fp16 = 1,
  needs_fp64 = 2,
  needs_atomic64 = 4,
  needs_sub_groups = 8
};

/// How an image's kernels are launched, in more bits of its features. Without any, they are launched as those
/// of the first release.
enum launch_convention : std::uint64_t {
  /// PTX that takes its groups along all axes too, and not only along the first.
  groups_on_all_axes = std::uint64_t{1} << 32,
  /// Hierarchical kernels that any number of work-items run together, if it divides the group along each
  /// axis. PTX without private_memory takes any number.
  shares_work_groups = std::uint64_t{1} << 33,
  /// Hierarchical kernels that make no private_memory.
  without_private_memory = std::uint64_t{1} << 34,
  /// SPIR-V that makes no allowance for PoCL, for an offset, or for a global id of 2^31 or more. A later
  /// image has the same kernels for every driver and launch.
  tuned_for_speed = std::uint64_t{1} << 35,
};

struct code_image {
  device_target target = device_target::ptx;
  image_stage stage = image_stage::ready;
  std::uint64_t features = 0;
  std::vector<std::string> kernels;
  std::string content;
};

/// The code of one translation unit; or what the link step made of its unlinked kernels, under the same id.
struct device_unit {
  std::uint64_t id = 0;
  std::vector<code_image> images;
};

/// A unit starts with this mark, whose last character is the format's version, and with the size and hash
/// of the rest. Numbers are 64 bits in the host's byte order; strings and lists follow their lengths.
inline constexpr std::string_view device_unit_mark = "Sluice device code 1";

/// FNV-1a.
inline std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t hash = 0xcbf29ce484222325) {
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

class record_writer {
 public:
  void number(std::uint64_t value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof(value)); }
  void text(std::string_view value) {
    number(value.size());
    bytes += value;
  }
  /// `mark`, then the size and hash of what was written, then that.
  std::string sealed(std::string_view mark) const {
    record_writer header;
    header.number(bytes.size());
    header.number(hash_bytes(bytes));
    return std::string(mark) + header.bytes + bytes;
  }

 private:
  std::string bytes;
};

/// Reading beyond the end gives zeros and empty strings.
class record_reader {
 public:
  /// Nothing unless `bytes` start with a whole record that was sealed with `mark`.
  static std::optional<record_reader> unseal(std::string_view bytes, std::string_view mark) {
    record_reader header(bytes);
    if (header.take(mark.size()) != mark) return std::nullopt;
    const std::uint64_t size = header.number();
    const std::uint64_t hash = header.number();
    if (size > header.rest_.size() || hash_bytes(header.rest_.substr(0, size)) != hash) return std::nullopt;
    return record_reader(header.take(size));
  }

  /// What follows the record that `bytes` start with, whose content is not looked at.
  static std::string_view after(std::string_view bytes, std::string_view mark) {
    record_reader header(bytes);
    if (header.take(mark.size()) != mark) return {};
    const std::uint64_t size = header.number();
    header.number();
    header.take(size);
    return header.rest_;
  }

  std::uint64_t number() {
    std::uint64_t value = 0;
    take(sizeof(value)).copy(reinterpret_cast<char*>(&value), sizeof(value));
    return value;
  }
  std::string_view text() { return take(number()); }

 private:
  explicit record_reader(std::string_view bytes) : rest_(bytes) {}
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

inline std::string encode(const device_unit& unit) {
  record_writer out;
  out.number(unit.id);
  out.number(unit.images.size());
  for (const code_image& image : unit.images) {
    out.number(static_cast<std::uint64_t>(image.target));
    out.number(static_cast<std::uint64_t>(image.stage));
    out.number(image.features);
    out.number(image.kernels.size());
    for (const std::string& kernel : image.kernels) out.text(kernel);
    out.text(image.content);
  }
  return out.sealed(device_unit_mark);
}

/// Nothing unless `bytes` start with a whole unit of this version.
inline std::optional<device_unit> decode_device_unit(std::string_view bytes) {
  auto in = record_reader::unseal(bytes, device_unit_mark);
  if (!in) return std::nullopt;
  device_unit unit;
  unit.id = in->number();
  unit.images.resize(in->number());
  for (code_image& image : unit.images) {
    image.target = static_cast<device_target>(in->number());
    image.stage = static_cast<image_stage>(in->number());
    image.features = in->number();
    image.kernels.resize(in->number());
    for (std::string& kernel : image.kernels) kernel = in->text();
    image.content = in->text();
  }
  return unit;
}

}  // namespace sycl::detail
