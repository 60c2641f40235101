#include <algorithm>
#include <optional>

#include <sycl/ext/oneapi/experimental/kernel_compiler.hpp>

#include "core/program/kernel_bundle_impl.hpp"
#include "core/runtime/errors.hpp"
#include "core/runtime/observed_build.hpp"

namespace sycl {
namespace detail {
namespace {

using compiler_api::source_language;
using sluice::backend::Language;

std::optional<Language> native_language(source_language language) {
  switch (language) {
    case source_language::opencl: return Language::opencl_c;
    case source_language::spirv: return Language::spirv;
    case source_language::cuda: return Language::cuda_cpp;
    case source_language::ptx: return Language::ptx;
    case source_language::sycl: break;
  }
  return std::nullopt;
}

const char* title_of(Language language) {
  switch (language) {
    case Language::opencl_c: return "OpenCL C";
    case Language::spirv: return "SPIR-V";
    case Language::cuda_cpp: return "CUDA C++";
    case Language::ptx: return "PTX";
    case Language::native_binary: break;
  }
  return "native binaries";
}

std::string refusal(const device_impl& device, Language language) {
  std::string accepted;
  for (const Language other : device.info().languages) {
    if (other == Language::native_binary) continue;
    accepted += fmt::format("{}{}", accepted.empty() ? "" : " and ", title_of(other));
  }
  return fmt::format("{} cannot build {}; it takes {}", device.label(), title_of(language),
                     accepted.empty() ? "only C++ kernels" : accepted);
}

source_bundle bundle_of_text(const context& ctx, source_language requested,
                             std::span<const std::byte> content, const compiler_api::include_files& files) {
  const auto language = native_language(requested);
  if (!language) fail(errc::invalid, "SYCL source cannot be built at run time: compile it with sluice-c++");

  const auto& context = impl_access::impl(ctx);
  std::vector<device_impl*> devices;
  std::ranges::copy_if(context->devices(), std::back_inserter(devices),
                       [&](const device_impl* device) { return device->accepts(*language); });
  if (devices.empty()) {
    fail(errc::invalid, "create_kernel_bundle_from_source: {}",
         refusal(*context->devices().front(), *language));
  }

  program_text text{*language, {content.begin(), content.end()}, {}};
  for (const auto& [name, included] : files.record) text.headers.push_back({name, included});
  std::vector<image_pointer> images{std::make_shared<device_image_impl>(device_image_impl{std::move(text)})};
  return impl_access::make<source_bundle>(std::make_shared<kernel_bundle_impl>(
      bundle_state::ext_oneapi_source, context, std::move(devices), std::move(images)));
}

}  // namespace

source_bundle make_source_bundle(const context& ctx, source_language language, const std::string& text,
                                 const compiler_api::include_files& files) {
  if (language == source_language::spirv) {
    fail(errc::invalid, "create_kernel_bundle_from_source: SPIR-V is binary; pass a std::vector<std::byte>");
  }
  return bundle_of_text(ctx, language, std::as_bytes(std::span(text)), files);
}

source_bundle make_source_bundle(const context& ctx, source_language language,
                                 const std::vector<std::byte>& bytes,
                                 const compiler_api::include_files& files) {
  // PTX is text, but a compiler's output all the same, and is often read as bytes.
  if (language != source_language::spirv && language != source_language::ptx) {
    fail(errc::invalid, "create_kernel_bundle_from_source: this language is text; pass a std::string");
  }
  return bundle_of_text(ctx, language, bytes, files);
}

kernel_bundle<bundle_state::executable> build_source(const source_bundle& source,
                                                     const std::vector<device>& devices,
                                                     const compiler_api::build_options& options,
                                                     compiler_api::save_log log) {
  const kernel_bundle_impl& bundle = *impl_access::impl(source);
  const auto* text =
      bundle.images().size() == 1 ? std::get_if<program_text>(&bundle.images().front()->content) : nullptr;
  if (!text)
    fail(errc::invalid, "build: the bundle must be one that create_kernel_bundle_from_source returned");

  std::vector<device_impl*> targets = devices_in_context("build", *bundle.context(), devices);
  std::vector<sluice::backend::Device*> natives;
  for (const device_impl* device : targets) {
    if (!device->accepts(text->language)) fail(errc::invalid, "build: {}", refusal(*device, text->language));
    natives.push_back(&device->native());
  }

  try {
    const sluice::ObservedBuild observed(*natives.front(), "");
    auto program = bundle.context()->native()->build(
        {text->language, text->content, options.opts, text->headers}, natives);
    if (log.log) *log.log = program->build_log();
    return impl_access::make<kernel_bundle<bundle_state::executable>>(
        kernel_bundle_impl::of_program(bundle.context(), std::move(targets), std::move(program)));
  } catch (const sluice::backend::Error& error) {
    // The only argument that a build can be blamed for is an option.
    if (error.fault() == sluice::backend::Fault::bad_argument)
      throw exception(source.get_context(), errc::invalid, error.what());
    throw to_exception(error, bundle.context());
  }
}

}  // namespace detail

bool device::ext_oneapi_can_build(ext::oneapi::experimental::source_language language) const {
  const auto native = detail::native_language(language);
  return native && impl_->accepts(*native);
}

void ext::oneapi::experimental::include_files::add(const std::string& name, const std::string& content) {
  if (std::ranges::any_of(record, [&](const auto& file) { return file.first == name; })) {
    sycl::detail::fail(errc::invalid, "include_files: there is already a file named \"{}\"", name);
  }
  record.emplace_back(name, content);
}

}  // namespace sycl
