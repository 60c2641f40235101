#include "test/interop/fixture.hpp"

#include "core/platform/discovery.hpp"
#include "test/backends/setting.hpp"

namespace interop_test {

std::map<sycl::backend, NativeApiFactory>& native_apis() {
  static std::map<sycl::backend, NativeApiFactory> apis;
  return apis;
}

void OnDevice::SetUp() {
  const auto kind = sluice::backend::test::backend_under_test();
  const auto& devices = sycl::detail::visible_devices(kind);
  if (devices.empty()) GTEST_SKIP() << sycl::detail::why_no_devices(kind);
  device = devices.front()->handle();
  context = sycl::context(device);
  queue = sycl::queue(context, device);
}

sycl::kernel OnDevice::build_kernel(const sycl::context& in, const std::string& name) {
  namespace rtc = sycl::ext::oneapi::experimental;
  using sluice::backend::test::kernel_file;
  const auto build = [&](rtc::source_language language, const auto& content) {
    return rtc::build(rtc::create_kernel_bundle_from_source(in, language, content))
        .ext_oneapi_get_kernel(name);
  };
  if (in.get_backend() == sycl::backend::opencl)
    return build(rtc::source_language::opencl, kernel_file("cl"));
  if (in.get_backend() == sycl::backend::cuda) return build(rtc::source_language::cuda, kernel_file("cu"));
  const std::string module = kernel_file("spv");
  const auto bytes = std::as_bytes(std::span(module));
  return build(rtc::source_language::spirv, std::vector(bytes.begin(), bytes.end()));
}

sycl::event OnDevice::add(sycl::queue& on, sycl::buffer<int>& values, int amount) {
  if (!add_kernel && device.get_backend() != sycl::backend::ext_sluice_tbb)
    add_kernel = build_kernel(context, "add");
  return on.submit([&](sycl::handler& handler) {
    const sycl::accessor access{values, handler};
    if (!add_kernel)
      return handler.parallel_for(values.get_range(), [=](sycl::id<1> at) { access[at] += amount; });
    handler.set_args(access, amount);
    handler.parallel_for(values.get_range(), *add_kernel);
  });
}

void Interop::SetUp() {
  OnDevice::SetUp();
  if (IsSkipped()) return;
  native = native_apis().at(device.get_backend())(context);
}

sycl::event Interop::copy(sycl::queue& on, sycl::buffer<int>& from, sycl::buffer<int>& to, Through how) {
  return on.submit([&](sycl::handler& handler) {
    const NativeApi::Source source{from, handler};
    const NativeApi::Target target{to, handler, sycl::no_init};
    const auto call = [source, target, how, api = native.get()](const sycl::interop_handle& interop) {
      api->copy(interop, source, target);
      if (how == Through::host_task) api->finish(interop);
    };
    how == Through::host_task ? handler.host_task(call) : handler.ext_codeplay_enqueue_native_command(call);
  });
}

}  // namespace interop_test
