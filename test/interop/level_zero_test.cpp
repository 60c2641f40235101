#include <sycl/ext/oneapi/backend/level_zero.hpp>

#include "test/interop/fixture.hpp"
#include "test/level_zero_driver/native.hpp"

namespace interop_test {
namespace {

constexpr auto ze = sycl::backend::ext_oneapi_level_zero;
using sycl::ext::oneapi::level_zero::ownership;
using test_driver::Natives;
using test_driver::ok;

Natives natives_in(const sycl::context& context) {
  return {sycl::get_native<ze>(context), sycl::get_native<ze>(context.get_devices().front())};
}

ze_command_list_handle_t list_of(const sycl::interop_handle& interop) {
  return std::get<ze_command_list_handle_t>(interop.get_native_queue<ze>());
}

class ZeGate final : public Gate {
 public:
  ZeGate(const sycl::context& context, ze_event_handle_t event) : context_(context), event_(event) {}

  void open() override { ok(zeEventHostSignal(event_)); }
  void wait() override { ok(zeEventHostSynchronize(event_, UINT64_MAX)); }
  sycl::event as_event() override { return sycl::make_event<ze>({event_, ownership::keep}, context_); }
  void hold_up(const sycl::interop_handle& interop) override {
    ok(zeCommandListAppendWaitOnEvents(list_of(interop), 1, &event_));
  }
  void hold_up(const sycl::queue& queue) override {
    ok(zeCommandListAppendWaitOnEvents(std::get<ze_command_list_handle_t>(sycl::get_native<ze>(queue)), 1,
                                       &event_));
  }

 private:
  sycl::context context_;
  ze_event_handle_t event_;
};

class ZeApi final : public NativeApiOf<ze> {
 public:
  using NativeApiOf::NativeApiOf;

  void copy(const sycl::interop_handle& interop, const Source& from, const Target& to) override {
    ok(zeCommandListAppendMemoryCopy(list_of(interop), interop.get_native_mem<ze>(to),
                                     interop.get_native_mem<ze>(from), to.byte_size(), nullptr, 0, nullptr));
  }
  void write(const sycl::interop_handle& interop, const ImageAccess& to, const int* texels) override {
    ok(zeCommandListAppendImageCopyFromMemory(list_of(interop), interop.get_native_mem<ze>(to), texels,
                                              nullptr, nullptr, 0, nullptr));
  }
  void read(const sycl::interop_handle& interop, const ImageSource& from, int* texels) override {
    ok(zeCommandListAppendImageCopyToMemory(list_of(interop), texels, interop.get_native_mem<ze>(from),
                                            nullptr, nullptr, 0, nullptr));
  }
  void finish(const sycl::interop_handle& interop) override {
    Natives(interop.get_native_context<ze>(), interop.get_native_device<ze>()).finish(list_of(interop));
  }

  std::unique_ptr<Gate> gate() override { return std::make_unique<ZeGate>(context_, natives_.event()); }
  void wait_natively(const sycl::event& event) override {
    ok(zeEventHostSynchronize(sycl::get_native<ze>(event), UINT64_MAX));
  }

  sycl::queue queue() override {
    ze_command_queue_handle_t made = natives_.release(natives_.queue());
    sycl::queue adopted = sycl::make_queue<ze>({made, context_.get_devices().front()}, context_);
    EXPECT_EQ(std::get<ze_command_queue_handle_t>(sycl::get_native<ze>(adopted)), made);
    return adopted;
  }
  void write_buffer(const Ints& content) override {
    memory_ = natives_.device_ints(content.size());
    copy_now(memory_, content.data(), content.size());
  }
  sycl::buffer<int> buffer(const sycl::event& available) override {
    return sycl::make_buffer<ze, int>({memory_, ownership::keep}, context_, available);
  }
  Image image() override {
    return sycl::make_unsampled_image<ze, 2>({natives_.image(image_width, image_height),
                                              sycl::image_format::r32b32g32a32_sint,
                                              {image_width, image_height},
                                              ownership::keep},
                                             context_);
  }
  Ints read_buffer(std::size_t count) override {
    Ints content(count);
    copy_now(content.data(), memory_, count);
    return content;
  }

  using NativeApiOf::round_trip;
  sycl::context round_trip(const sycl::context& context) override {
    return sycl::make_context<ze>({sycl::get_native<ze>(context), context.get_devices(), ownership::keep});
  }
  sycl::kernel round_trip(const sycl::kernel& kernel, const sycl::context& into) override {
    ze_module_handle_t module = sycl::get_native<ze>(kernel.get_kernel_bundle()).at(0);
    const auto bundle =
        sycl::make_kernel_bundle<ze, sycl::bundle_state::executable>({module, ownership::keep}, into);
    return sycl::make_kernel<ze>({bundle, sycl::get_native<ze>(kernel), ownership::keep}, into);
  }

 private:
  void copy_now(int* to, const int* from, std::size_t count) {
    ze_command_list_handle_t list = natives_.immediate_list();
    ok(zeCommandListAppendMemoryCopy(list, to, from, count * sizeof(int), nullptr, 0, nullptr));
    natives_.finish(list);
  }

  Natives natives_ = natives_in(context_);
  int* memory_ = nullptr;
};

[[maybe_unused]] const bool has_level_zero_api = ZeApi::enrol<ZeApi>();

}  // namespace

using LevelZeroInterop = Interop;

TEST_F(LevelZeroInterop, TransferredHandlesAreDestroyedAndKeptOnesAreNot) {
  const test_driver::Control& control = test_driver::Control::of(sycl::get_native<ze>(device.get_platform()));
  ze_context_handle_t handle = sycl::get_native<ze>(context);
  for (const ownership owner : {ownership::keep, ownership::transfer}) {
    Natives natives = natives_in(context);
    ze_command_list_handle_t list = natives.immediate_list();
    ze_event_handle_t signal = natives.event();
    int* memory = natives.device_ints(4);
    ok(zeEventHostSignal(signal));
    const std::size_t before = control.live_objects(handle);
    {
      const sycl::context twin = native->round_trip(context);
      sycl::queue on = sycl::make_queue<ze>({list, device, owner}, twin);
      auto values =
          sycl::make_buffer<ze, int>({memory, owner}, twin, sycl::make_event<ze>({signal, owner}, twin));
      on.submit([&](sycl::handler& handler) { handler.fill(values.get_access(handler), 1); });
    }
    const std::size_t expected = before - (owner == ownership::transfer ? 3 : 0);
    EXPECT_TRUE(eventually([&] { return control.live_objects(handle) == expected; }));
    if (owner == ownership::keep) continue;
    natives.release(list);
    natives.release(signal);
    natives.release(memory);
  }
}

}  // namespace interop_test
