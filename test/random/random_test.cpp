#include <cstdlib>
#include <future>
#include <numeric>

#include "test/random/program.hpp"

namespace random_programs {
namespace {

std::string setting(const char* name, const char* fallback) {
  const char* text = std::getenv(name);
  return text ? text : fallback;
}

void run(std::vector<Target>& targets, unsigned seed, unsigned threads) {
  const sycl::range<2> size(rows, columns);
  Words constant_model(size.size());
  std::iota(constant_model.begin(), constant_model.end(), seed);
  Words tally(size.size());
  Words expected_tally(size.size());
  {
    Grid constant(static_cast<const Word*>(constant_model.data()), size);
    Grid tally_buffer(tally.data(), size);
    const Shared shared{targets, constant, constant_model, tally_buffer};
    std::vector<std::future<Words>> programs;
    programs.reserve(threads);
    for (unsigned thread = 0; thread < threads; ++thread) {
      programs.push_back(std::async(std::launch::async, [&, thread] {
        SCOPED_TRACE("seed " + std::to_string(seed) + ", thread " + std::to_string(thread));
        Program program(shared, seed * 16 + thread);
        for (int step = 0; step < 120; ++step) program.step();
        return program.finish();
      }));
    }
    for (auto& program : programs) {
      const Words added = program.get();
      for (std::size_t i = 0; i < added.size(); ++i) expected_tally[i] += added[i];
    }
  }
  EXPECT_EQ(tally, expected_tally) << "seed " << seed;
  for (Target& target : targets) target.queue.wait_and_throw();
}

TEST(RandomPrograms, MatchASerialModel) {
  const std::string backend = setting("SLUICE_TEST_BACKEND", "tbb");
  const sycl::backend wanted = backend == "opencl"       ? sycl::backend::opencl
                               : backend == "cuda"       ? sycl::backend::ext_oneapi_cuda
                               : backend == "level_zero" ? sycl::backend::ext_oneapi_level_zero
                                                         : sycl::backend::ext_sluice_tbb;
  std::vector<sycl::device> devices{sycl::device()};
  if (wanted != sycl::backend::ext_sluice_tbb) {
    for (const sycl::device& device : sycl::device::get_devices()) {
      if (device.get_backend() == wanted) devices.push_back(device);
    }
    if (devices.size() == 1) GTEST_SKIP() << "this machine has no " << backend << " device";
  }
  std::vector<Target> targets = targets_on(devices);
  const auto seeds = static_cast<unsigned>(std::stoul(setting("SLUICE_TEST_SEEDS", "12")));
  for (unsigned seed = 1; seed <= seeds && !HasFailure(); ++seed) run(targets, seed, 1 + seed % 4);
}

}  // namespace
}  // namespace random_programs
