// Bundles of C++ kernels, specialization constants, and kernels from source.

#include <algorithm>
#include <array>

#include "test/platform/support.hpp"

namespace {

namespace rtc = sycl::ext::oneapi::experimental;
using sycl::bundle_state;
using sycl::errc;

class ReadsConstants;
class DoesNothing;
class NeverLaunched;

using Table = std::array<double, 100>;
constexpr sycl::specialization_id<int> factor(2);
constexpr sycl::specialization_id<Table> table;
constexpr sycl::specialization_id<int> unread(5);

struct Reader {
  double* out;
  void operator()(sycl::item<1>, sycl::kernel_handler constants) const {
    *out = constants.get_specialization_constant<factor>() +
           constants.get_specialization_constant<table>().back();
  }
};

/// `factor` plus the last entry of `table`, as a kernel sees them. `prepare` runs after the kernel is given.
template <class Prepare>
double constants_in_kernel(sycl::queue& queue, Prepare prepare) {
  double seen = 0;
  queue
      .submit([&](sycl::handler& cgh) {
        cgh.parallel_for<ReadsConstants>(1, Reader{&seen});
        prepare(cgh);
      })
      .wait();
  return seen;
}

void do_nothing(sycl::handler& cgh) {
  cgh.single_task<DoesNothing>([] {});
}

TEST(KernelIds, NameEachKernelOfTheProgramOnce) {
  const sycl::kernel_id id = sycl::get_kernel_id<ReadsConstants>();
  EXPECT_THAT(id.get_name(), testing::HasSubstr("ReadsConstants"));
  EXPECT_TRUE(id != sycl::get_kernel_id<DoesNothing>());
  EXPECT_EQ(std::ranges::count(sycl::get_kernel_ids(), id), 1);
  EXPECT_THAT([] { sycl::get_kernel_id<NeverLaunched>(); }, refuses(errc::invalid, "NeverLaunched"));
}

TEST(KernelBundles, HoldTheKernelsAskedForAndJoinIntoTheirUnion) {
  const sycl::context context;
  const auto reading = sycl::get_kernel_bundle<ReadsConstants, bundle_state::executable>(context);
  const auto idle = sycl::get_kernel_bundle<bundle_state::executable>(
      context, [](const auto& image) { return image.has_kernel(sycl::get_kernel_id<DoesNothing>()); });
  EXPECT_FALSE(idle.has_kernel<ReadsConstants>());
  EXPECT_THAT([&] { idle.get_kernel<ReadsConstants>(); }, refuses(errc::invalid, "ReadsConstants"));
  EXPECT_TRUE(idle.get_kernel<DoesNothing>().get_kernel_bundle() == idle);

  const auto both = sycl::join<bundle_state::executable>({reading, idle, reading});
  const auto reversed = sycl::join<bundle_state::executable>({idle, reading});
  EXPECT_EQ(both.end() - both.begin(), 2);
  EXPECT_TRUE(both == reversed && both != idle);
  const std::hash<sycl::kernel_bundle<bundle_state::executable>> hash;
  EXPECT_EQ(hash(both), hash(reversed));

  const auto foreign = sycl::get_kernel_bundle<bundle_state::executable>(sycl::context());
  EXPECT_THAT([&] { sycl::join<bundle_state::executable>({idle, foreign}); },
              refuses(errc::invalid, "contexts"));
}

TEST(KernelBundles, ACommandGroupRunsOnlyKernelsOfTheBundleItUses) {
  sycl::queue queue;
  const auto submit_from = [&](const sycl::kernel_bundle<bundle_state::executable>& bundle) {
    queue
        .submit([&](sycl::handler& cgh) {
          cgh.use_kernel_bundle(bundle);
          do_nothing(cgh);
        })
        .wait();
  };
  EXPECT_NO_THROW(submit_from(sycl::get_kernel_bundle<bundle_state::executable>(queue.get_context())));
  const auto other_kernel =
      sycl::get_kernel_bundle<ReadsConstants, bundle_state::executable>(queue.get_context());
  EXPECT_THAT([&] { submit_from(other_kernel); }, refuses(errc::kernel_not_supported, "DoesNothing"));
  const auto other_context = sycl::get_kernel_bundle<bundle_state::executable>(sycl::context());
  EXPECT_THAT([&] { submit_from(other_context); }, refuses(errc::invalid, "another context"));
}

TEST_F(WithOpenCl, AKernelWithoutDeviceCodeIsCompatibleWithTheTbbDeviceAlone) {
  const sycl::context context(opencl);
  EXPECT_TRUE(sycl::is_compatible<DoesNothing>(sycl::device()));
  EXPECT_FALSE(sycl::is_compatible<DoesNothing>(opencl));
  EXPECT_FALSE(sycl::has_kernel_bundle<bundle_state::executable>(context));
  EXPECT_TRUE(sycl::get_kernel_bundle<bundle_state::executable>(context).empty());
  const auto bundle_with_kernel = [&] {
    sycl::get_kernel_bundle<DoesNothing, bundle_state::executable>(context);
  };
  EXPECT_THAT(bundle_with_kernel, refuses(errc::invalid, "cannot run on opencl:"));
  EXPECT_THAT([&] { sycl::get_kernel_bundle<bundle_state::input>(context, {sycl::device()}); },
              refuses(errc::invalid, "not a device of the context"));
}

TEST(SpecializationConstants, SetInAHandlerLastForItsCommandGroupAlone) {
  sycl::queue queue;
  Table values{};
  values.back() = 0.5;
  EXPECT_EQ(10.5, constants_in_kernel(queue, [&](sycl::handler& cgh) {
              EXPECT_EQ(cgh.get_specialization_constant<factor>(), 2);
              cgh.set_specialization_constant<factor>(9);
              cgh.set_specialization_constant<factor>(10);
              cgh.set_specialization_constant<table>(values);
              EXPECT_EQ(cgh.get_specialization_constant<factor>(), 10);
            }));
  EXPECT_EQ(2, constants_in_kernel(queue, [](sycl::handler&) {}));
}

TEST(SpecializationConstants, SetInABundleAreFixedWhenItIsCompiled) {
  sycl::queue queue;
  auto input = sycl::get_kernel_bundle<ReadsConstants, bundle_state::input>(queue.get_context());
  EXPECT_TRUE(input.has_specialization_constant<factor>());
  EXPECT_FALSE(input.has_specialization_constant<unread>());
  input.set_specialization_constant<factor>(7);
  const auto object = sycl::compile(input);
  input.set_specialization_constant<factor>(8);

  const auto seen_from = [&](const sycl::kernel_bundle<bundle_state::executable>& bundle) {
    return constants_in_kernel(queue, [&](sycl::handler& cgh) {
      cgh.use_kernel_bundle(bundle);
      EXPECT_THAT([&] { cgh.set_specialization_constant<factor>(1); }, refuses(errc::invalid));
    });
  };
  EXPECT_EQ(seen_from(sycl::link(object)), 7);
  EXPECT_EQ(seen_from(sycl::build(input)), 8);
}

TEST_F(WithOpenCl, SourceBuildsWithItsIncludesAndOptionsAndItsKernelOutlivesTheBundle) {
  sycl::queue queue(opencl);
  const sycl::kernel scale = [&] {
    const auto source = rtc::create_kernel_bundle_from_source(
        queue.get_context(), rtc::source_language::opencl, R"(
      #include "twice.h"
      __attribute__((reqd_work_group_size(2, 1, 1)))
      kernel void scale(global int* x, int a) { x[get_global_id(0)] = twice(x[get_global_id(0)]) * a + BIAS; })",
        rtc::properties{rtc::include_files{"twice.h", "int twice(int x) { return 2 * x; }"}});
    const auto bundle = rtc::build(source, rtc::build_options{"-DBIAS=1"});
    EXPECT_FALSE(bundle.ext_oneapi_has_kernel("scal"));
    EXPECT_THAT([&] { bundle.ext_oneapi_get_kernel("scal"); }, refuses(errc::invalid, "it has [scale]"));
    return bundle.ext_oneapi_get_kernel("scale");
  }();
  EXPECT_EQ(scale.get_info<sycl::info::kernel::num_args>(), 2);
  EXPECT_TRUE(scale.get_info<sycl::info::kernel_device_specific::compile_work_group_size>(opencl) ==
              sycl::range(1, 1, 2));

  std::array data{1, 2, 3, 4};
  {
    sycl::buffer buffer(data);
    const auto launch = [&](sycl::handler& cgh) {
      cgh.set_args(sycl::accessor(buffer, cgh), 5);
      cgh.parallel_for(sycl::nd_range<1>(4, 2), scale);
    };
    queue.submit(launch);
    EXPECT_THAT([&] { sycl::queue().submit(launch); }, refuses(errc::invalid, "another context"));
  }
  EXPECT_THAT(data, testing::ElementsAre(11, 21, 31, 41));
}

TEST_F(WithOpenCl, TheCompilersLogComesWithAFailureAndOnRequest) {
  const auto source = [&](const std::string& text) {
    return rtc::create_kernel_bundle_from_source(sycl::context(opencl), rtc::source_language::opencl, text);
  };
  EXPECT_THAT([&] { rtc::build(source("kernel void f() { no_such_name; }")); },
              refuses(errc::build, "no_such_name"));
  EXPECT_THAT([&] { rtc::build(source("kernel void f() {}"), rtc::build_options{"-no-such-option"}); },
              refuses(errc::invalid));
  std::string log;
  rtc::build(source("#warning mind the gap\nkernel void f() {}"), rtc::properties{rtc::save_log{&log}});
  EXPECT_THAT(log, testing::HasSubstr("mind the gap"));
}

TEST(KernelsFromSource, AWrongLanguageOrFormIsRefusedBeforeAnyBuild) {
  const auto create = [](rtc::source_language language, const auto& source) {
    return [=] { rtc::create_kernel_bundle_from_source(sycl::context(), language, source); };
  };
  EXPECT_FALSE(sycl::device().ext_oneapi_can_build(rtc::source_language::opencl));
  EXPECT_THAT(create(rtc::source_language::opencl, std::string()),
              refuses(errc::invalid, "cannot build OpenCL C"));
  EXPECT_THAT(create(rtc::source_language::spirv, std::string()), refuses(errc::invalid, "binary"));
  EXPECT_THAT(create(rtc::source_language::cuda, std::vector<std::byte>()), refuses(errc::invalid, "text"));
  EXPECT_THAT([] { rtc::include_files("a.h", "").add("a.h", ""); }, refuses(errc::invalid, "a.h"));
}

}  // namespace
