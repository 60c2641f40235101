#include <fmt/core.h>

#include <cstdlib>
#include <exception>

#include "tools/compiler/driver/driver.hpp"

namespace {

constexpr const char* usage = R"(usage: sluice-c++ [options] files...

Compiles and links SYCL programs for every device. It takes clang's options (clang++-22 --help), and:

  -fsycl-targets=LIST   spir64 (OpenCL, Level Zero), nvptx64-nvidia-cuda or nvidia_gpu_sm_<n> (CUDA), or
                        native_cpu. Each includes vector code for the TBB device; with none, it uses fibers.
                        Without it: SLUICE_TARGETS, or else all that this machine has the tools for.
  --offload-arch=sm_<n> The oldest NVIDIA GPU to run on (sm_70).
  --cuda-path=FOLDER    The CUDA toolkit.
  -fsanitize=sycl       Build for the TBB device, and report races and bad accesses when the program runs.
  -Rpass=sluice         Say how each kernel was compiled for the TBB device.
  --like-dpcpp          Supply what build systems look for in DPC++: its version macros, and -lsycl.
  --instead-of COMPILER As the first option: stand in for a project's compiler, which still does the linking.

DPC++'s other -fsycl options are accepted and have no effect. -qopenmp, -fiopenmp, -xHost and -qtbb work as there.
)";

}  // namespace

int main(int count, char** words) {
  using namespace sluice::compiler;
  Arguments arguments(words + 1, words + count);
  if (arguments == Arguments{"--help"}) {
    fmt::print("{}", usage);
    return EXIT_SUCCESS;
  }
  try {
    std::optional<std::string> linker;
    if (arguments.size() >= 2 && arguments[0] == "--instead-of") {
      linker = arguments[1];
      arguments.erase(arguments.begin(), arguments.begin() + 2);
    }
    Driver(arguments, linker).run();
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    if (*error.what() != '\0') fmt::print(stderr, "sluice-c++: error: {}\n", error.what());
    return EXIT_FAILURE;
  }
}
