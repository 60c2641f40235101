#pragma once

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/kernel_bundle.hpp>

/// Device kernels from source or binary, as in the extension sycl_ext_oneapi_kernel_compiler.
namespace sycl::ext::oneapi::experimental {

/// No device compiles `sycl`; it is here so that programs can ask.
enum class source_language : int { opencl, spirv, sycl, cuda, ptx };

struct include_files : sycl::detail::key_of_property {
  include_files() = default;
  include_files(const std::string& name, const std::string& content) { add(name, content); }
  /// errc::invalid if there is a file of that name already.
  void add(const std::string& name, const std::string& content);

  std::vector<std::pair<std::string, std::string>> record;
};

struct build_options : sycl::detail::key_of_property {
  build_options() = default;
  build_options(const std::string& option) : opts{option} {}
  build_options(const std::vector<std::string>& options) : opts(options) {}
  void add(const std::string& option) { opts.push_back(option); }

  std::vector<std::string> opts;
};

/// Receives the compiler's log of a build that succeeds.
struct save_log : sycl::detail::key_of_property {
  save_log(std::string* to) : log(to) {}

  std::string* log;
};

using include_files_key = include_files;
using build_options_key = build_options;
using save_log_key = save_log;

}  // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

namespace compiler_api = ext::oneapi::experimental;

using source_bundle = kernel_bundle<bundle_state::ext_oneapi_source>;

/// Whether `T` is one of the allowed properties, or a list of them.
template <typename T, typename... Allowed>
inline constexpr bool holds_only = (std::is_same_v<T, Allowed> || ...);
template <typename... Properties, typename... Allowed>
inline constexpr bool holds_only<compiler_api::properties<Properties...>, Allowed...> =
    (holds_only<Properties, Allowed...> && ...);

template <typename T>
using if_source_properties = std::enable_if_t<holds_only<T, compiler_api::include_files>, int>;
template <typename T>
using if_build_properties =
    std::enable_if_t<holds_only<T, compiler_api::build_options, compiler_api::save_log>, int>;

template <typename Property, typename Properties>
Property property_or([[maybe_unused]] const Properties& props, [[maybe_unused]] Property fallback) {
  if constexpr (std::is_base_of_v<Property, Properties>) {
    return static_cast<const Property&>(props);
  } else {
    return fallback;
  }
}

source_bundle make_source_bundle(const context& ctx, compiler_api::source_language language,
                                 const std::string& text, const compiler_api::include_files& files);
source_bundle make_source_bundle(const context& ctx, compiler_api::source_language language,
                                 const std::vector<std::byte>& bytes,
                                 const compiler_api::include_files& files);
kernel_bundle<bundle_state::executable> build_source(const source_bundle& source,
                                                     const std::vector<device>& devices,
                                                     const compiler_api::build_options& options,
                                                     compiler_api::save_log log);

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <typename Properties = empty_properties_t, sycl::detail::if_source_properties<Properties> = 0>
kernel_bundle<bundle_state::ext_oneapi_source> create_kernel_bundle_from_source(
    const context& ctx, source_language language, const std::string& text, const Properties& props = {}) {
  return sycl::detail::make_source_bundle(ctx, language, text,
                                          sycl::detail::property_or(props, include_files()));
}

template <typename Properties = empty_properties_t, sycl::detail::if_source_properties<Properties> = 0>
kernel_bundle<bundle_state::ext_oneapi_source> create_kernel_bundle_from_source(
    const context& ctx, source_language language, const std::vector<std::byte>& bytes,
    const Properties& props = {}) {
  return sycl::detail::make_source_bundle(ctx, language, bytes,
                                          sycl::detail::property_or(props, include_files()));
}

template <typename Properties = empty_properties_t, sycl::detail::if_build_properties<Properties> = 0>
kernel_bundle<bundle_state::executable> build(const kernel_bundle<bundle_state::ext_oneapi_source>& source,
                                              const std::vector<device>& devices,
                                              const Properties& props = {}) {
  return sycl::detail::build_source(source, devices, sycl::detail::property_or(props, build_options()),
                                    sycl::detail::property_or(props, save_log(nullptr)));
}

template <typename Properties = empty_properties_t, sycl::detail::if_build_properties<Properties> = 0>
kernel_bundle<bundle_state::executable> build(const kernel_bundle<bundle_state::ext_oneapi_source>& source,
                                              const Properties& props = {}) {
  return experimental::build(source, source.get_devices(), props);
}

}  // namespace sycl::ext::oneapi::experimental
