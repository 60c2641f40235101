#include "core/kernel/device_programs.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/device/device_impl.hpp"
#include "core/kernel/attributes.hpp"
#include "core/kernel/lone_kernel.hpp"
#include "core/kernel/name.hpp"
#include "core/kernel/program_cache.hpp"
#include "core/kernel/registry.hpp"
#include "core/runtime/errors.hpp"
#include "core/runtime/observed_build.hpp"
#include "support/log.hpp"

namespace sluice {

using sycl::detail::fail;

void DeviceProgram::build() {
  if (native || is_refused) return;
  backend::Device* const target = &device.native();
  try {
    if (machine_code) {
      native = context.build(
          {backend::Language::native_binary, std::as_bytes(std::span(machine_code->content)), {}, {}},
          {&target, 1});
      return;
    }
  } catch (const backend::Error& error) {
    log::info("the driver refuses machine code, and will compile PTX: {}", error.what());
  }
  try {
    native = build_image(context, *target, image);
  } catch (const backend::Error& error) {
    if (image.kernels.size() == 1 || error.fault() == backend::Fault::out_of_memory) throw;
    is_refused = true;
  }
}

void DeviceProgram::load() noexcept {
  try {
    std::unique_lock lock(building);
    build();
    lock.unlock();
    if (!native) return;
    for (const std::string& symbol : image.kernels) native->kernel(symbol);
    is_loaded.store(true, std::memory_order_release);
  } catch (const std::exception& error) {
    log::debug("code was not built ahead for {}: {}", device.label(), error.what());
  }
}

const sycl::detail::kernel_attributes* DeviceFunction::attributes() const {
  return attributes_of(type_, program_.device);
}

std::string_view DeviceFunction::failure_message(std::uint32_t number) const {
  std::string_view rest = failure_messages_->content;
  for (; number > 1 && !rest.empty(); --number) rest.remove_prefix(rest.find('\0') + 1);
  return rest.empty() ? "a kernel wrote to memory that is not its own" : rest.substr(0, rest.find('\0'));
}

backend::Program& DeviceFunction::build_program() {
  if (program_.native) return *program_.native;
  backend::Device& device = program_.device.native();
  const ObservedBuild observed(device, kernel_display_name(type_));
  program_.build();
  if (program_.native) return *program_.native;
  if (!own_program_)
    own_program_ =
        build_image(program_.context, device, image_of_only(type_.on_devices->symbol, program_.image));
  return *own_program_;
}

const BuiltKernel& DeviceFunction::built() {
  if (is_built()) return kernel_;
  const std::scoped_lock lock(program_.building);
  if (is_built()) return kernel_;
  backend::Device& device = program_.device.native();
  try {
    kernel_.native = build_program().kernel(type_.on_devices->symbol);
    if (!kernel_.native) throw backend::Error(backend::Fault::build, "the driver's program lacks it");
    kernel_.info = kernel_.native->info(device);
  } catch (const backend::Error& error) {
    fail(sycl::errc::build, "the kernel {} cannot be built for {}: {}", kernel_display_name(type_),
         program_.device.label(), error.what());
  }
  is_built_.store(true, std::memory_order_release);
  return kernel_;
}

DeviceFunction& DevicePrograms::function(const sycl::detail::kernel_type& kernel,
                                         const sycl::detail::device_impl& device, Launches launches) {
  const std::tuple key(kernel.on_devices, &device.native(), launches);
  const std::scoped_lock lock(mutex_);
  if (const auto found = functions_.find(key); found != functions_.end()) return found->second;

  const ImageChoice choice = choose_image(kernel, device.native(), launches);
  if (choice.image == nullptr) {
    fail(sycl::errc::kernel_not_supported, "the kernel {} cannot run on {}: {}", kernel_display_name(kernel),
         device.label(), choice.obstacle);
  }
  DeviceProgram& program = program_for(choice, device);
  std::vector<backend::Memory*> variables;
  for (std::string_view rest = choice.device_globals; !rest.empty(); rest.remove_prefix(rest.find('\0') + 1))
    variables.push_back(&device_globals_.instance_of(rest.substr(0, rest.find('\0')), device.native()));
  return functions_.try_emplace(key, kernel, program, choice.failure_messages, std::move(variables))
      .first->second;
}

DeviceProgram& DevicePrograms::program_for(const ImageChoice& choice,
                                           const sycl::detail::device_impl& device) {
  return programs_
      .try_emplace({choice.image, &device.native()}, context_, device, *choice.image, choice.machine_code)
      .first->second;
}

std::vector<DeviceProgram*> DevicePrograms::all_for(const sycl::detail::device_impl& device) {
  std::vector<DeviceProgram*> all;
  for (const sycl::detail::kernel_type* kernel : registered_kernels()) {
    const ImageChoice choice = choose_image(*kernel, device.native());
    if (choice.image == nullptr) continue;
    const std::scoped_lock lock(mutex_);
    DeviceProgram* program = &program_for(choice, device);
    if (std::ranges::find(all, program) == all.end()) all.push_back(program);
  }
  return all;
}

std::unique_ptr<backend::Memory> allocate_reduction_scratch(backend::Stream& stream, std::size_t bytes) {
  auto memory = stream.context().allocate(stream.device(), bytes);
  constexpr std::array<std::byte, 4> zero{};
  stream.fill({backend::MemoryAddress{memory.get(), 0}, sycl::detail::device_launch::totals_offset, zero});
  return memory;
}

backend::Memory& DevicePrograms::reduction_scratch(backend::Stream& stream, std::size_t bytes) {
  std::unique_lock lock(mutex_);
  Scratch& scratch = scratch_[{&stream, &stream.device()}];
  lock.unlock();

  if (bytes > scratch.bytes) {
    const std::size_t size = std::max(std::bit_ceil(bytes), std::size_t{64} << 10);
    scratch.allocations.push_back(allocate_reduction_scratch(stream, size));
    scratch.bytes = size;
  }
  return *scratch.allocations.back();
}

}  // namespace sluice
