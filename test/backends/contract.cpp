#include "test/backends/contract.hpp"

#include "test/backends/setting.hpp"

namespace sluice::backend::test {

Bytes noise(std::size_t count, unsigned seed) {
  Bytes bytes(count);
  std::byte* next = bytes.data();
  for (std::uint32_t state = seed * 7919 + 1; count != 0; --count) {
    state = state * 1664525 + 1013904223;
    *next++ = static_cast<std::byte>(state >> 24);
  }
  return bytes;
}

void Contract::SetUp() {
  const Availability& backend = load(backend_under_test());
  if (!backend.plugin) GTEST_SKIP() << backend.why_absent;
  device = backend.plugin->platforms().front()->devices()[environment_size("SLUICE_TEST_DEVICE").value_or(0)];
  context = device->platform().create_context(std::span(&device, 1));
  stream = context->create_stream(*device, StreamTiming::off);
}

void Contract::TearDown() {
  if (stream) stream->finish();
  for (const UsmAddress& usm : usm_) context->free_usm(usm.kind, usm.pointer);
}

UsmAddress Contract::allocate_usm(UsmKind kind, std::size_t bytes, std::size_t alignment) {
  void* pointer = context->allocate_usm(kind, kind == UsmKind::host ? nullptr : device, bytes, alignment);
  return usm_.emplace_back(UsmAddress{static_cast<std::byte*>(pointer), kind});
}

std::vector<UsmKind> Contract::usm_kinds() const {
  std::vector<UsmKind> kinds;
  if (info().usm.device) kinds.push_back(UsmKind::device);
  if (info().usm.host) kinds.push_back(UsmKind::host);
  if (info().usm.shared) kinds.push_back(UsmKind::shared);
  return kinds;
}

std::vector<Address> Contract::every_place(std::size_t bytes) {
  std::vector<Address> places{HostAddress{pageable_.emplace_back(bytes).data()},
                              MemoryAddress{&allocate(bytes), 0}};
  for (const UsmKind kind : usm_kinds()) places.emplace_back(allocate_usm(kind, bytes));
  return places;
}

void DeviceContract::TearDown() {
  Contract::TearDown();
  kernels_.clear();
  program_.reset();
}

Program& DeviceContract::program() {
  if (program_) return *program_;
  for (const auto& [language, extension] :
       {std::pair{Language::spirv, "spv"}, {Language::opencl_c, "cl"}, {Language::cuda_cpp, "cu"}}) {
    const std::string content = takes(language) ? kernel_file(extension) : "";
    if (content.empty()) continue;
    program_ = context->build({language, std::as_bytes(std::span(content)), {}, {}}, context->devices());
    return *program_;
  }
  throw std::runtime_error("the build made no test kernels that this device takes");
}

Kernel& DeviceContract::kernel(const std::string& name) {
  std::unique_ptr<Kernel>& kernel = kernels_[name];
  if (!kernel) kernel = program().kernel(name);
  if (!kernel) throw std::runtime_error("no test kernel is called " + name);
  return *kernel;
}

void DeviceContract::launch(const std::string& name, const Grid& grid,
                            std::initializer_list<Argument> arguments, Stream* on) {
  (on ? *on : *stream).launch({&kernel(name), grid, arguments, {}});
}

MemoryArgument DeviceContract::counting(std::size_t count) {
  Memory& memory = allocate(count * sizeof(int));
  write(MemoryAddress{&memory, 0}, count_from(0, count));
  return {&memory, {0, count * sizeof(int)}};
}

std::unique_ptr<Program> SourceContract::build(std::string_view text, std::vector<std::string> options,
                                               std::vector<ProgramSource::Header> headers) {
  const Language language = takes(Language::opencl_c) ? Language::opencl_c : Language::cuda_cpp;
  options.emplace_back(language == Language::opencl_c ? "-DKERNEL=kernel" : "-DKERNEL=__global__");
  options.emplace_back(language == Language::opencl_c ? "-DGLOBAL=global" : "-DGLOBAL=");
  return context->build({language, std::as_bytes(std::span(text)), options, headers}, context->devices());
}

}  // namespace sluice::backend::test
