#include "core/trace/call_values.hpp"

#include "backends/handles.hpp"
#include "core/trace/devices.hpp"

namespace sluice::trace {

using namespace backend;

sluice_address to_c(const Address& address) {
  return std::visit(
      Overloaded{
          [](HostAddress host) { return sluice_address{SLUICE_ADDRESS_HOST, host.pointer, 0}; },
          [](UsmAddress usm) { return sluice_address{SLUICE_ADDRESS_USM, usm.pointer, 0}; },
          [](MemoryAddress in) { return sluice_address{SLUICE_ADDRESS_MEMORY, in.memory, in.offset}; }},
      address);
}

void CallValues::add(const char* name, const CallValue& value) {
  constexpr std::array usm_kinds{"host", "device", "shared"};
  std::visit(Overloaded{[](std::monostate) {}, [&](bool flag) { add_number(name, flag); },
                        [&](std::size_t number) { add_number(name, number); },
                        [&](UsmKind kind) { add_text(name, usm_kinds.at(static_cast<std::size_t>(kind))); },
                        [&](StreamTiming timing) { add_number(name, timing == StreamTiming::on); },
                        [&](ByteRange range) {
                          add_number("offset", range.begin);
                          add_number("bytes", range.size());
                        },
                        [&](const Copy* copy) { add_copy(*copy); },
                        [&](const Fill* fill) {
                          add_address("to", fill->to);
                          add_number("bytes", fill->bytes);
                          add_bytes("pattern", fill->pattern);
                        },
                        [&](const Launch* launch) { add_launch(*launch); },
                        [&](const ImageLayout* layout) {
                          add_extent("extent", layout->extent);
                          add_number("texel_bytes", layout->texel_bytes);
                        },
                        [&](const ProgramSource* source) { add_source(*source); },
                        [&](std::span<Device* const> devices) {
                          for (const Device* device : devices) add_device("device", device);
                        },
                        [&](Device* device) { add_device(name, device); },
                        [&](const auto* handle) { add_pointer(name, handle); }},
             value);
}

void CallValues::add_number(const char* name, std::uint64_t number) {
  values_.push_back({name, SLUICE_VALUE_NUMBER, {.number = number}});
}

void CallValues::add_pointer(const char* name, const void* pointer) {
  values_.push_back({name, SLUICE_VALUE_POINTER, {.pointer = pointer}});
}

void CallValues::add_text(const char* name, std::string text) {
  values_.push_back({name, SLUICE_VALUE_TEXT, {.text = texts_.emplace_front(std::move(text)).c_str()}});
}

void CallValues::add_bytes(const char* name, std::span<const std::byte> bytes) {
  values_.push_back({name, SLUICE_VALUE_BYTES, {.bytes = {bytes.data(), bytes.size()}}});
}

void CallValues::add_extent(const char* name, const std::array<std::size_t, 3>& extent) {
  values_.push_back({name, SLUICE_VALUE_EXTENT, {.extent = {extent[0], extent[1], extent[2]}}});
}

void CallValues::add_address(const char* name, const Address& address) {
  values_.push_back({name, SLUICE_VALUE_ADDRESS, {.address = to_c(address)}});
}

void CallValues::add_device(const char* name, const Device* device) {
  values_.push_back({name, SLUICE_VALUE_DEVICE, {.device = describe(device)}});
}

void CallValues::add_copy(const Copy& copy) {
  add_address("from", copy.from);
  add_address("to", copy.to);
  add_number("bytes", copy.row_bytes * copy.rows);
  if (copy.rows == 1) return;
  add_number("rows", copy.rows);
  add_number("from_pitch", copy.from_pitch);
  add_number("to_pitch", copy.to_pitch);
}

void CallValues::add_launch(const Launch& launch) {
  try {
    add_text("kernel", launch.kernel->info(*device_).name);
  } catch (const Error&) {
    add_pointer("kernel", launch.kernel);
  }
  add_extent("global", launch.grid.global);
  add_extent("local", launch.grid.local);
  add_extent("offset", launch.grid.offset);
  for (const Argument& argument : launch.arguments) {
    std::visit(
        Overloaded{
            [&](ValueArgument value) { add_bytes("value", value.bytes); },
            [&](PointerArgument usm) { add_pointer("pointer", usm.pointer); },
            [&](MemoryArgument in) { add_address("memory", MemoryAddress{in.memory, in.range.begin}); },
            [&](LocalArgument local) { add_number("local_bytes", local.bytes); },
            [&](Sampler sampler) {
              add_text("sampler", sampler.filter == Sampler::Filter::linear ? "linear" : "nearest");
            }},
        argument);
  }
}

void CallValues::add_source(const ProgramSource& source) {
  constexpr std::array languages{"OpenCL C", "SPIR-V", "CUDA C++", "PTX", "native binary"};
  add_text("language", languages.at(static_cast<std::size_t>(source.language)));
  add_bytes("content", source.content);
  for (const std::string& option : source.options) add_text("option", option);
}

}  // namespace sluice::trace
