#include "backends/opencl/program.hpp"

#include <fmt/format.h>

#include <cstring>

#include "backends/checks.hpp"

namespace sluice::backend::opencl {
namespace {

std::vector<cl_device_id> devices_of(cl_program program) {
  return query_list<cl_device_id>(clGetProgramInfo, program, CL_PROGRAM_DEVICES);
}

std::string log_of(cl_program program) {
  std::string log;
  if (!program) return log;
  for (cl_device_id device : devices_of(program))
    log += query_text(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
  return log;
}

void check_build(cl_int status, const char* call, cl_program program) {
  try {
    check(status, "{}", call);
  } catch (const Error& error) {
    const Fault fault = error.fault() == Fault::other ? Fault::build : error.fault();
    throw Error(fault, fmt::format("{}\n{}", error.what(), log_of(program)), status);
  }
}

class ClProgram final : public Wrapper<Program, ProgramReference> {
 public:
  explicit ClProgram(ProgramReference program, std::string compile_log = {})
      : Wrapper(std::move(program)), compile_log_(std::move(compile_log)) {}

  void set_given_stage(ProgramStage stage) { given_stage_ = stage; }
  ProgramStage given_stage() const override { return given_stage_; }
  std::string build_log() const override { return compile_log_ + log_of(handle()); }

  std::vector<std::string> kernel_names() const override {
    // NVIDIA's driver crashes when asked for the names of no kernels.
    if (query<std::size_t>(clGetProgramInfo, handle(), CL_PROGRAM_NUM_KERNELS) == 0) return {};
    return split(query_text(clGetProgramInfo, handle(), CL_PROGRAM_KERNEL_NAMES), ';');
  }

  std::unique_ptr<Kernel> kernel(const std::string& name) override {
    cl_int status = CL_SUCCESS;
    KernelReference kernel(clCreateKernel(handle(), name.c_str(), &status));
    if (status == CL_INVALID_KERNEL_NAME) return nullptr;
    check(status, "clCreateKernel for {}", name);
    return std::make_unique<ClKernel>(std::move(kernel), ClKernel::Origin::runtime);
  }

  std::vector<std::byte> binary(const Device& device) const override {
    const std::string& platform = device.platform().info().name;
    const bool driver_caches = platform == "Portable Computing Language" || platform == "NVIDIA CUDA";
    if (driver_caches) return {};
    const std::vector<cl_device_id> devices = devices_of(handle());
    const auto index =
        static_cast<std::size_t>(std::ranges::find(devices, own(device).handle()) - devices.begin());
    const auto sizes = query_list<std::size_t>(clGetProgramInfo, handle(), CL_PROGRAM_BINARY_SIZES);
    if (index >= sizes.size()) return {};
    std::vector<std::byte> content(sizes[index]);
    std::vector<std::byte*> targets(sizes.size());
    targets[index] = content.data();
    check(clGetProgramInfo(handle(), CL_PROGRAM_BINARIES, targets.size() * sizeof(std::byte*), targets.data(),
                           nullptr),
          "reading a program's binary");
    return content;
  }

 private:
  std::string compile_log_;
  ProgramStage given_stage_ = ProgramStage::executable;
};

ProgramReference from_text(cl_context context, std::string_view text) {
  // A length of zero would mean a terminated string.
  const char* characters = text.empty() ? "" : text.data();
  const std::size_t length = text.size();
  cl_int status = CL_SUCCESS;
  ProgramReference program(clCreateProgramWithSource(context, 1, &characters, &length, &status));
  check(status, "clCreateProgramWithSource");
  return program;
}

ProgramReference from_spirv(cl_context context, std::span<const std::byte> module) {
  constexpr std::uint32_t magic = 0x07230203;
  constexpr std::size_t header_bytes = 20;
  if (module.size() < header_bytes || module.size() % sizeof magic != 0 ||
      std::memcmp(module.data(), &magic, sizeof magic) != 0) {
    throw Error(Fault::build, fmt::format("these {} bytes are not a SPIR-V module", module.size()));
  }
  cl_int status = CL_SUCCESS;
  ProgramReference program(clCreateProgramWithIL(context, module.data(), module.size(), &status));
  check_build(status, "clCreateProgramWithIL", nullptr);
  return program;
}

ProgramReference from_binary(cl_context context, std::span<const std::byte> binary,
                             std::span<const cl_device_id> devices) {
  const std::vector<std::size_t> lengths(devices.size(), binary.size());
  std::vector<const unsigned char*> contents(devices.size(),
                                             reinterpret_cast<const unsigned char*>(binary.data()));
  cl_int status = CL_SUCCESS;
  ProgramReference program(clCreateProgramWithBinary(context, devices.size(), devices.data(), lengths.data(),
                                                     contents.data(), nullptr, &status));
  check_build(status, "clCreateProgramWithBinary", nullptr);
  return program;
}

std::unique_ptr<ClProgram> link_program(const ProgramReference& object,
                                        std::span<const cl_device_id> devices) {
  cl_int status = CL_SUCCESS;
  ProgramReference linked(clLinkProgram(query<cl_context>(clGetProgramInfo, object.get(), CL_PROGRAM_CONTEXT),
                                        devices.size(), devices.data(), "", 1, object.address(), nullptr,
                                        nullptr, &status));
  check_build(status, "clLinkProgram", linked.get());
  return std::make_unique<ClProgram>(std::move(linked), log_of(object.get()));
}

void compile_with_headers(cl_context context, cl_program program, const ProgramSource& source,
                          const std::string& options, std::span<const cl_device_id> devices) {
  std::vector<ProgramReference> owned;
  std::vector<cl_program> headers;
  std::vector<const char*> names;
  for (const ProgramSource::Header& header : source.headers) {
    headers.push_back(owned.emplace_back(from_text(context, header.text)).get());
    names.push_back(header.name.c_str());
  }
  check_build(clCompileProgram(program, devices.size(), devices.data(), options.c_str(), headers.size(),
                               headers.data(), names.data(), nullptr, nullptr),
              "clCompileProgram", program);
}

std::unique_ptr<ClProgram> build_whole(ProgramReference program, const std::string& options,
                                       std::span<const cl_device_id> devices) {
  check_build(
      clBuildProgram(program.get(), devices.size(), devices.data(), options.c_str(), nullptr, nullptr),
      "clBuildProgram", program.get());
  return std::make_unique<ClProgram>(std::move(program));
}

}  // namespace

std::unique_ptr<Program> build_program(cl_context context, const ProgramSource& source,
                                       std::span<Device* const> devices) {
  for (const Device* device : devices) check_language(source.language, *device);
  const std::vector<cl_device_id> ids = handles_of(devices);
  const std::string options = fmt::to_string(fmt::join(source.options, " "));
  if (source.language == Language::spirv)
    return build_whole(from_spirv(context, source.content), options, ids);
  if (source.language == Language::native_binary)
    return build_whole(from_binary(context, source.content, ids), options, ids);

  ProgramReference program =
      from_text(context, {reinterpret_cast<const char*>(source.content.data()), source.content.size()});
  if (source.headers.empty()) return build_whole(std::move(program), options, ids);
  compile_with_headers(context, program.get(), source, options, ids);
  return link_program(program, ids);
}

std::unique_ptr<Program> adopt_and_build(ProgramReference program) {
  const std::vector<cl_device_id> devices = devices_of(program.get());
  const auto any_is = [&](cl_program_binary_type type) {
    return std::ranges::any_of(devices, [&](cl_device_id device) {
      const auto ask = [&]<class T>(T expected, cl_program_build_info key) {
        return query<T>(clGetProgramBuildInfo, program.get(), device, key) == expected;
      };
      return ask(type, CL_PROGRAM_BINARY_TYPE) &&
             ask(cl_build_status{CL_BUILD_SUCCESS}, CL_PROGRAM_BUILD_STATUS);
    });
  };
  if (any_is(CL_PROGRAM_BINARY_TYPE_EXECUTABLE)) return std::make_unique<ClProgram>(std::move(program));
  const bool is_object =
      any_is(CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT) || any_is(CL_PROGRAM_BINARY_TYPE_LIBRARY);
  auto built = is_object ? link_program(program, devices) : build_whole(std::move(program), "", devices);
  built->set_given_stage(is_object ? ProgramStage::object : ProgramStage::source);
  return built;
}

}  // namespace sluice::backend::opencl
