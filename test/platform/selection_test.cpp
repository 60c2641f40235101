// ONEAPI_DEVICE_SELECTOR, the selectors, and sluice-ls.

#include <link.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "core/platform/device_filter.hpp"
#include "test/platform/support.hpp"

namespace {

using sluice::DeviceFilter;
using sluice::backend::DeviceType;
using sluice::backend::Kind;
using sycl::errc;
using testing::HasSubstr;

/// The letters of the devices of an imagined machine that the value accepts.
std::string accepted_by(std::string_view value) {
  struct Imagined {
    char letter;
    Kind kind;
    DeviceType type;
    std::vector<std::size_t> path;
  };
  const std::vector<Imagined> machine{{'t', Kind::tbb, DeviceType::cpu, {0}},
                                      {'u', Kind::tbb, DeviceType::cpu, {0, 0}},
                                      {'v', Kind::tbb, DeviceType::cpu, {0, 1}},
                                      {'w', Kind::tbb, DeviceType::cpu, {0, 1, 0}},
                                      {'c', Kind::opencl, DeviceType::cpu, {0}},
                                      {'g', Kind::opencl, DeviceType::gpu, {1}},
                                      {'f', Kind::opencl, DeviceType::accelerator, {2}},
                                      {'z', Kind::level_zero, DeviceType::gpu, {0}},
                                      {'n', Kind::cuda, DeviceType::gpu, {0}},
                                      {'m', Kind::cuda, DeviceType::gpu, {1}}};
  const DeviceFilter filter(value);
  std::string letters;
  for (const auto& [letter, kind, type, path] : machine) {
    if (filter.accepts({kind, type, path})) letters += letter;
  }
  return letters;
}

TEST(DeviceSelectorVariable, AcceptsWhatItsTermsNameAndDiscardsWin) {
  for (const auto& [value, letters] : {std::pair{"", "tcgfznm"},
                                       {"*:*", "tcgfznm"},
                                       {"opencl:*", "cgf"},
                                       {"*:gpu", "gznm"},
                                       {"opencl:fpga,cpu", "cf"},
                                       {"cuda:1;level_zero:0", "zm"},
                                       {"*:0", "tczn"},
                                       {"*:gpu;!cuda:*", "gz"},
                                       {"!*:cpu", "gfznm"},
                                       {"opencl:*;!opencl:0,2", "g"},
                                       {"  OpenCL : GPU , 0 ; TBB:* ; ! opencl : 1 ; ", "tc"},
                                       {"hip:*", ""},
                                       {"cuda:7", ""},
                                       {"tbb:0.*", "uv"},
                                       {"tbb:*,*.1", "tv"},
                                       {"tbb:0.*.*", "w"},
                                       {"tbb:*.*;!tbb:0.0", "v"},
                                       {"tbb:*.*;!tbb:0", ""}}) {
    EXPECT_EQ(accepted_by(value), letters) << value;
  }
}

TEST(DeviceSelectorVariable, AMalformedValueIsRefusedWithAMarkUnderTheMistake) {
  for (const auto& [value, marks] : {std::pair{"opencl", "^^^^^^"},
                                     {"tbb:*;opncl:*", "      ^^^^^"},
                                     {":gpu", "^"},
                                     {"cuda:", "     ^"},
                                     {"cuda:0,,1", "       ^"},
                                     {"cuda:gpu:0", "^^^^^^^^^^"},
                                     {"cuda: -1", "      ^^"},
                                     {"cuda:1x", "     ^^"},
                                     {"cuda:99999999999999999999", "     ^^^^^^^^^^^^^^^^^^^^"},
                                     {"tbb:0.gpu", "      ^^^"},
                                     {"tbb:0.0.0.0", "    ^^^^^^^"},
                                     {"!cuda:*;tbb:*", "        ^^^^^"}}) {
    const std::string_view text = value;
    EXPECT_THAT([text] { static_cast<void>(DeviceFilter(text)); },
                refuses(errc::invalid, std::string("\n  ") + value + "\n  " + marks));
  }
}

TEST(DeviceSelectorVariable, ABackendIsWorthLoadingOnlyIfOneOfItsDevicesCouldBeAccepted) {
  EXPECT_FALSE(DeviceFilter("opencl:*").may_accept(Kind::cuda));
  EXPECT_FALSE(DeviceFilter("*:gpu;!cuda:*").may_accept(Kind::cuda));
  EXPECT_TRUE(DeviceFilter("*:gpu;!cuda:0").may_accept(Kind::cuda));
  EXPECT_TRUE(DeviceFilter("!cuda:*.*").may_accept(Kind::cuda));
}

/// The backends whose plugins are in this process, as in `[opencl]`.
std::string loaded_plugins() {
  std::string names;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* found) {
        for (const std::string name : {"cuda", "level_zero", "opencl"}) {
          if (std::string_view(library->dlpi_name).ends_with("libsluice-" + name + ".so")) {
            *static_cast<std::string*>(found) += name;
          }
        }
        return 0;
      },
      &names);
  return "[" + names + "]";
}

/// What `program` returns or throws in a process that has not used SYCL yet.
void expect_in_new_process(const char* selector, std::string (*program)(),
                           const testing::Matcher<const std::string&>& expected) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    try {
      std::fputs(program().c_str(), stderr);
    } catch (const sycl::exception& error) {
      std::fputs(error.what(), stderr);
    }
    std::_Exit(0);
  };
  setenv("ONEAPI_DEVICE_SELECTOR", selector, 1);
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), expected);
  unsetenv("ONEAPI_DEVICE_SELECTOR");
}

std::string describe_default_device() {
  const std::string backend = testing::PrintToString(sycl::device().get_backend());
  return backend + loaded_plugins();
}

TEST(Selection, AProgramThatWantsTheDefaultDeviceLoadsNoDriver) {
  const auto program = [] {
    const auto copied = sycl::default_selector_v;
    const sycl::context context({sycl::device(copied), sycl::device(sycl::cpu_selector_v),
                                 sycl::device(sycl::default_selector()),
                                 sycl::platform().get_devices().at(0)});
    sycl::platform(sycl::default_selector_v).khr_get_default_context();
    sycl::queue().single_task([] {}).wait();
    const sycl::queue selected(sycl::default_selector_v);
    return describe_default_device();
  };
  expect_in_new_process("", program, HasSubstr("ext_sluice_tbb[]"));
}

TEST(Selection, ExcludedBackendsAreNotLoadedByEnumeration) {
  const auto program = [] {
    const std::string count = std::to_string(sycl::device::get_devices().size());
    return count + loaded_plugins();
  };
  expect_in_new_process("tbb:*", program, HasSubstr("1[]"));
}

TEST_F(WithOpenCl, TheVariableMakesAnotherDeviceTheDefault) {
  expect_in_new_process("opencl:*", describe_default_device, HasSubstr("opencl[opencl]"));
}

TEST(Selection, LoadingADriverLeavesTheApplicationsSignalHandlersAlone) {
  const auto program = [] {
    void (*const own)(int) = [](int) {};
    const std::array handled{SIGABRT, SIGSEGV, SIGFPE, SIGINT, SIGUSR1, SIGUSR2};
    for (const int signal : handled) std::signal(signal, own);
    std::signal(SIGHUP, SIG_IGN);
    std::signal(SIGTERM, SIG_DFL);
    for (const sycl::device& device : sycl::device::get_devices()) sycl::queue(device).wait();
    const auto kept =
        std::ranges::count(handled, own, [](int signal) { return std::signal(signal, SIG_DFL); }) +
        (std::signal(SIGHUP, SIG_DFL) == SIG_IGN) + (std::signal(SIGTERM, SIG_DFL) == SIG_DFL);
    return std::to_string(kept) + " kept";
  };
  expect_in_new_process("", program, HasSubstr("8 kept"));
}

TEST(Selection, FindingNoDeviceSaysWhy) {
  expect_in_new_process("tbb:gpu", describe_default_device,
                        HasSubstr("tbb: none of its devices matches ONEAPI_DEVICE_SELECTOR=tbb:gpu"));
  EXPECT_THAT([] { sycl::device([](const sycl::device&) { return -1; }); },
              refuses(errc::runtime, "rejected tbb:0"));
}

TEST_F(WithOpenCl, TheHighestScoreWinsInEveryFormOfSelector) {
  struct Derived : sycl::default_selector {
    int operator()(const sycl::device& device) const override {
      return device.get_backend() == sycl::backend::opencl;
    }
  };
  EXPECT_TRUE(sycl::device(Derived()) == opencl);
  EXPECT_TRUE(sycl::device([&](const sycl::device& device) { return device == opencl ? 2 : 1; }) == opencl);
  EXPECT_TRUE(sycl::device(sycl::aspect_selector<sycl::aspect::host_debuggable>()) == sycl::device());
  EXPECT_TRUE(sycl::device(sycl::aspect_selector(sycl::aspect::cpu, sycl::aspect::fp64)) == sycl::device());
  EXPECT_TRUE(sycl::device(sycl::aspect_selector({}, {sycl::aspect::host_debuggable})) != sycl::device());
  EXPECT_GT(sycl::default_selector_v(sycl::device()), sycl::default_selector_v(opencl));
}

/// The exit status, a colon and the output.
std::string run_sluice_ls(const std::string& selector, const std::string& options = "") {
  const std::string command =
      "ONEAPI_DEVICE_SELECTOR='" + selector + "' '" SLUICE_LS_PATH "' " + options + " 2>&1";
  FILE* pipe = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  std::string output;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  const int status = pclose(pipe);
  return std::to_string(WEXITSTATUS(status)) + ":" + output;
}

TEST(SluiceLs, ListsDevicesAndSaysWhyABackendIsAbsent) {
  EXPECT_EQ(run_sluice_ls("tbb:*"),
            "0:[tbb:cpu][tbb:0] " + sycl::device().get_info<sycl::info::device::name>() + "\n");
  EXPECT_THAT(run_sluice_ls("tbb:*", "--verbose"),
              HasSubstr("cuda: absent: excluded by ONEAPI_DEVICE_SELECTOR"));
  EXPECT_THAT(run_sluice_ls("tbb"), testing::StartsWith("1:sluice-ls: ONEAPI_DEVICE_SELECTOR is malformed"));
}

TEST_F(WithOpenCl, SluiceLsSaysWhyADeviceRunsNoCppKernels) {
  const bool takes_spirv =
      opencl.ext_oneapi_can_build(sycl::ext::oneapi::experimental::source_language::spirv);
  EXPECT_EQ(run_sluice_ls("opencl:0").find("neither SPIR-V nor PTX") == std::string::npos, takes_spirv);
}

}  // namespace
