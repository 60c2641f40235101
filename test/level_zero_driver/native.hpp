#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <fstream>
#include <functional>
#include <iterator>

#include "test/level_zero_driver/control.hpp"

namespace test_driver {

inline void ok(ze_result_t result) {
  if (result != ZE_RESULT_SUCCESS) throw std::runtime_error("Level Zero gave " + std::to_string(result));
}

template <class Structure>
Structure described(ze_structure_type_t type) {
  Structure structure;
  std::memset(&structure, 0, sizeof structure);
  structure.stype = type;
  return structure;
}

inline std::vector<std::byte> read_module(const char* path) {
  std::ifstream file(path, std::ios::binary);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  const auto* first = reinterpret_cast<const std::byte*>(text.data());
  return {first, first + text.size()};
}

/// Makes objects as an application would, in a context that it does not own, and destroys them last first.
class Natives {
 public:
  Natives(ze_context_handle_t context, ze_device_handle_t device) : context_(context), device_(device) {}
  Natives(const Natives&) = delete;
  ~Natives() {
    for (; !made_.empty(); made_.pop_back()) EXPECT_EQ(made_.back().second(), ZE_RESULT_SUCCESS);
  }

  /// Leaves destroying the object to the caller.
  template <class Handle>
  Handle release(Handle handle) {
    std::erase_if(made_, [&](const auto& entry) { return entry.first == handle; });
    return handle;
  }

  ze_command_list_handle_t immediate_list(ze_command_queue_mode_t mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS) {
    auto description = described<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
    description.mode = mode;
    return make(zeCommandListDestroy, zeCommandListCreateImmediate, context_, device_, &description);
  }
  ze_command_list_handle_t list(std::uint32_t group = 0) {
    auto description = described<ze_command_list_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC);
    description.commandQueueGroupOrdinal = group;
    return make(zeCommandListDestroy, zeCommandListCreate, context_, device_, &description);
  }
  ze_command_queue_handle_t queue() {
    const auto description = described<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
    return make(zeCommandQueueDestroy, zeCommandQueueCreate, context_, device_, &description);
  }
  ze_fence_handle_t fence(ze_command_queue_handle_t queue) {
    const auto description = described<ze_fence_desc_t>(ZE_STRUCTURE_TYPE_FENCE_DESC);
    return make(zeFenceDestroy, zeFenceCreate, queue, &description);
  }
  ze_event_pool_handle_t pool(ze_event_pool_flags_t flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE) {
    auto description = described<ze_event_pool_desc_t>(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
    description.flags = flags;
    description.count = 1;
    return make(zeEventPoolDestroy, zeEventPoolCreate, context_, &description, 0, nullptr);
  }
  ze_event_handle_t event(ze_event_pool_handle_t from = nullptr) {
    const auto description = described<ze_event_desc_t>(ZE_STRUCTURE_TYPE_EVENT_DESC);
    return make(zeEventDestroy, zeEventCreate, from ? from : pool(), &description);
  }
  int* device_ints(std::size_t count) {
    const auto description = described<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
    void* pointer = nullptr;
    ok(zeMemAllocDevice(context_, &description, count * sizeof(int), alignof(int), device_, &pointer));
    made_.emplace_back(pointer, [this, pointer] { return zeMemFree(context_, pointer); });
    return static_cast<int*>(pointer);
  }
  /// Two dimensions, and four 32-bit integers a texel.
  ze_image_handle_t image(std::uint32_t width, std::uint32_t height,
                          ze_image_flags_t flags = ZE_IMAGE_FLAG_KERNEL_WRITE) {
    auto description = described<ze_image_desc_t>(ZE_STRUCTURE_TYPE_IMAGE_DESC);
    description.flags = flags;
    description.type = ZE_IMAGE_TYPE_2D;
    description.format = {ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32, ZE_IMAGE_FORMAT_TYPE_SINT,
                          ZE_IMAGE_FORMAT_SWIZZLE_R,          ZE_IMAGE_FORMAT_SWIZZLE_G,
                          ZE_IMAGE_FORMAT_SWIZZLE_B,          ZE_IMAGE_FORMAT_SWIZZLE_A};
    description.width = width;
    description.height = height;
    return make(zeImageDestroy, zeImageCreate, context_, device_, &description);
  }
  ze_sampler_handle_t sampler(ze_sampler_address_mode_t mode) {
    auto description = described<ze_sampler_desc_t>(ZE_STRUCTURE_TYPE_SAMPLER_DESC);
    description.addressMode = mode;
    return make(zeSamplerDestroy, zeSamplerCreate, context_, device_, &description);
  }
  ze_module_handle_t module(const char* path) {
    const auto spirv = read_module(path);
    auto description = described<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
    description.inputSize = spirv.size();
    description.pInputModule = reinterpret_cast<const std::uint8_t*>(spirv.data());
    return make(zeModuleDestroy,
                [&](auto* out) { return zeModuleCreate(context_, device_, &description, out, nullptr); });
  }
  ze_kernel_handle_t kernel(ze_module_handle_t module, const char* name) {
    auto description = described<ze_kernel_desc_t>(ZE_STRUCTURE_TYPE_KERNEL_DESC);
    description.pKernelName = name;
    return make(zeKernelDestroy, zeKernelCreate, module, &description);
  }

  /// Waits for all that an immediate list has been given.
  void finish(ze_command_list_handle_t list) const {
    Natives own(context_, device_);
    ze_event_handle_t done = own.event();
    ok(zeCommandListAppendBarrier(list, done, 0, nullptr));
    ok(zeEventHostSynchronize(done, UINT64_MAX));
  }

 private:
  template <class Handle, class Create, class... Arguments>
  Handle make(ze_result_t (*destroy)(Handle), Create create, Arguments... arguments) {
    Handle handle = nullptr;
    ok(create(arguments..., &handle));
    made_.emplace_back(handle, [=] { return destroy(handle); });
    return handle;
  }

  ze_context_handle_t context_;
  ze_device_handle_t device_;
  std::vector<std::pair<void*, std::function<ze_result_t()>>> made_;
};

}  // namespace test_driver
