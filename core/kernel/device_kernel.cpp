#include "core/kernel/device_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "core/kernel/image_fit.hpp"

namespace sluice {
namespace {

using namespace sycl::detail;

/// Registration only notes where code is. A unit is decoded when one of its kernels is first asked for.
class Catalogue {
 public:
  static Catalogue& instance() {
    static auto* const catalogue = new Catalogue;
    return *catalogue;
  }

  device_kernel& add(device_kernel kernel) {
    const std::scoped_lock lock(mutex_);
    const std::string_view encoded = record_reader::after(kernel.unit, device_unit_mark);
    if (encoded.starts_with(attribute_table_mark)) {
      const auto [entry, is_new] = tables_.try_emplace(identity_of(encoded));
      if (is_new) entry->second = decode_attribute_table(encoded);
      if (const auto own = entry->second.find(kernel.symbol); own != entry->second.end())
        kernel.attributes = &own->second;
    }
    return kernels_.emplace_back(kernel);
  }

  void add_linked(std::string_view bytes) {
    if (auto unit = decode_device_unit(bytes)) {
      const std::scoped_lock lock(mutex_);
      linked_.insert({unit->id, std::move(*unit)});
    }
  }

  /// The images that hold the kernel; nothing if its unit is in another format.
  std::optional<std::vector<const code_image*>> images_of(const device_kernel& kernel) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = units_.try_emplace(identity_of(kernel.unit));
    if (is_new) entry->second = decode_device_unit(kernel.unit);
    if (!entry->second) return std::nullopt;

    std::vector<const code_image*> images;
    const auto collect = [&](const device_unit& unit) {
      for (const code_image& image : unit.images) {
        if (image.target == device_target::tbb) continue;
        if (std::ranges::count(image.kernels, std::string_view(kernel.symbol)) != 0) images.push_back(&image);
      }
    };
    if (const auto linked = linked_.find(entry->second->id); linked != linked_.end()) collect(linked->second);
    collect(*entry->second);
    return images;
  }

 private:
  /// Its header tells a record from one of an unloaded library that had the same address.
  static std::string identity_of(std::string_view record) { return std::string(record.substr(0, 64)); }

  std::mutex mutex_;
  std::deque<device_kernel> kernels_;
  std::map<std::string, std::optional<device_unit>> units_;
  std::map<std::uint64_t, device_unit> linked_;
  std::map<std::string, attribute_table> tables_;
};

std::span<const host_code> variants_in(const host_code_table* table, std::string_view symbol) {
  if (table == nullptr) return {};
  const std::span own =
      std::ranges::equal_range(std::span(table->rows, table->count), symbol, {},
                               [](const host_code& row) { return std::string_view(row.symbol); });
  return own.empty() ? variants_in(table->linked, symbol) : own;
}

ImageChoice refusal(std::string obstacle) { return {nullptr, std::move(obstacle)}; }

}  // namespace

backend::Language language_of(const code_image& image) {
  return image.target == device_target::ptx ? backend::Language::ptx : backend::Language::spirv;
}

Launches launches_like(const launch_shape& shape) {
  // A range is rounded up to whole work-groups.
  constexpr std::size_t limit = (std::size_t{1} << 31) - (std::size_t{1} << 16);
  for (int d = 0; d != shape.dimensions; ++d) {
    if (shape.global[d] > limit || shape.offset[d] != 0) return Launches::all;
  }
  return Launches::ordinary;
}

ImageChoice choose_image(const kernel_type& kernel, const backend::Device& device, Launches launches) {
  const auto takes = [&](backend::Language language) {
    return std::ranges::count(device.info().languages, language) != 0;
  };
  const bool takes_ptx = takes(backend::Language::ptx);
  if (!takes_ptx && !takes(backend::Language::spirv)) {
    return refusal(
        "its driver takes neither SPIR-V nor PTX. Use another device, such as the TBB device, or build "
        "the kernel from source with create_kernel_bundle_from_source");
  }
  if (kernel.on_devices == nullptr) {
    return refusal(
        "the program has no device code for it. Compile it with sluice-c++, or use the TBB device "
        "(ONEAPI_DEVICE_SELECTOR=tbb:*)");
  }
  const auto images = Catalogue::instance().images_of(*kernel.on_devices);
  if (!images)
    return refusal("its device code is damaged, or from another version of sluice-c++. Compile it again");

  // An image comes after those that belong to it, and before any that it is preferred to.
  ImageChoice choice;
  for (const code_image* image : *images) {
    if (!takes(language_of(*image))) continue;
    if (image->stage == image_stage::failure_messages) {
      choice.failure_messages = image;
    } else if (image->stage == image_stage::device_globals) {
      choice.device_globals = image->content;
    } else if (image->stage == image_stage::machine_code) {
      if (runs_machine_code(device, image->features)) choice.machine_code = image;
    } else if (image->stage != image_stage::ready) {
      return refusal("it calls SYCL_EXTERNAL functions of other files. Link the program with sluice-c++");
    } else if (std::string obstacle = obstacle_to(*image, device); !obstacle.empty()) {
      if ((image->features & tuned_for_speed) == 0) return refusal(std::move(obstacle));
      choice = {};
    } else if ((image->features & tuned_for_speed) != 0 &&
               (launches == Launches::all || !takes_tuned_spirv(device))) {
      choice = {};
    } else {
      choice.image = image;
      return choice;
    }
  }
  if (images->empty()) {
    return refusal(
        "it has code for the TBB device alone: -fsycl-targets names no other, it uses images, or only "
        "the host pass of sluice-c++ saw it");
  }
  return refusal(fmt::format(
      "it has no code for this kind of device. Unless sluice-c++ gave a warning, add {} to -fsycl-targets",
      takes_ptx ? "nvptx64-nvidia-cuda" : "spir64"));
}

}  // namespace sluice

namespace sycl::detail {

device_kernel_registration::device_kernel_registration(const kernel_type& kernel, const char* symbol,
                                                       const char* unit, std::size_t unit_bytes,
                                                       std::size_t reduction_bytes) noexcept {
  kernel.on_devices = &sluice::Catalogue::instance().add({symbol, {unit, unit_bytes}, reduction_bytes});
}

device_kernel_registration::device_kernel_registration(const kernel_type& kernel, const char* symbol,
                                                       const char* unit, std::size_t unit_bytes,
                                                       reduction_sizes reductions,
                                                       const host_code_table* host_code) noexcept {
  kernel.on_devices = &sluice::Catalogue::instance().add({symbol,
                                                          {unit, unit_bytes},
                                                          reductions.group_bytes,
                                                          sluice::variants_in(host_code, symbol),
                                                          default_sub_group_size,
                                                          reductions.shared_bytes});
}

void register_linked_code(const char* unit, std::size_t bytes) {
  sluice::Catalogue::instance().add_linked({unit, bytes});
}

}  // namespace sycl::detail
