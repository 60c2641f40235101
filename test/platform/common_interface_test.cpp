// Exceptions, properties, reference semantics, and the names that older programs use.

#include <CL/sycl.hpp>
#include <sstream>
#include <unordered_set>

#include "core/runtime/errors.hpp"
#include "test/platform/support.hpp"

namespace {

using sycl::errc;
using sycl::detail::property_base;
using sycl::detail::property_key;
using sycl::detail::property_owner;

TEST(Exception, CarriesItsCodeMessageAndContext) {
  const sycl::context context;
  const sycl::exception error(context, errc::build, "no good");
  EXPECT_EQ(error.code(), errc::build);
  EXPECT_STREQ(error.category().name(), "sycl");
  EXPECT_STREQ(error.what(), "no good");
  EXPECT_TRUE(error.get_context() == context);

  const sycl::exception bare(errc::nd_range);
  EXPECT_FALSE(bare.has_context());
  EXPECT_THAT(bare.what(), testing::HasSubstr("nd_range"));
  EXPECT_THAT([&] { bare.get_context(); }, refuses(errc::invalid));
}

TEST(Exception, ABackendsErrorGetsTheCodeOfItsFaultAndKeepsItsFacts) {
  using sluice::backend::Fault;
  for (const auto& [fault, code] : {std::pair{Fault::out_of_memory, errc::memory_allocation},
                                    {Fault::build, errc::build},
                                    {Fault::bad_argument, errc::kernel_argument},
                                    {Fault::bad_work_group, errc::nd_range},
                                    {Fault::unsupported, errc::feature_not_supported},
                                    {Fault::device_lost, errc::runtime}}) {
    const auto error =
        sycl::detail::translate(std::make_exception_ptr(sluice::backend::Error(fault, "facts")));
    EXPECT_THAT([&] { std::rethrow_exception(error); }, refuses(code, "facts"));
  }
  EXPECT_THROW(std::rethrow_exception(sycl::detail::translate(std::make_exception_ptr(7))), int);
}

struct Flag : property_base<property_key::no_init, property_owner::context> {};
struct Label : property_base<property_key::buffer_name, property_owner::context> {
  explicit Label(std::string text) : text(std::move(text)) {}
  std::string text;
};
struct Rank : property_base<property_key::queue_priority, property_owner::queue> {
  explicit Rank(int value) : value(value) {}
  int value;
};

static_assert(sycl::is_property_v<Flag> && !sycl::is_property_v<int>);
static_assert(sycl::is_property_of_v<Flag, sycl::context> && !sycl::is_property_of_v<Rank, sycl::context>);
static_assert(!std::is_constructible_v<sycl::property_list, int>);

TEST(Properties, AListKeepsFlagsAndValuesAndTheLastOfAKindCounts) {
  const sycl::context context({Label("first"), Flag(), Rank(3), Label("second")});
  EXPECT_TRUE(context.has_property<Flag>());
  EXPECT_EQ(context.get_property<Label>().text, "second");
  EXPECT_EQ(context.get_property<Rank>().value, 3);
}

TEST(Properties, AskingForAnAbsentOneIsInvalid) {
  const sycl::context context(sycl::property_list{Rank(1)});
  EXPECT_FALSE(context.has_property<Flag>());
  EXPECT_THAT([&] { context.get_property<Flag>(); }, refuses(errc::invalid));
  EXPECT_THAT([&] { context.get_property<Label>(); }, refuses(errc::invalid));
}

TEST(Handles, CopiesAreEqualAndHashAlikeAndOtherObjectsDoNot) {
  const sycl::context one;
  const sycl::context other;
  EXPECT_TRUE(one != other);
  EXPECT_EQ(std::unordered_set({one, sycl::context(one), other}).size(), 2);
  const sycl::event ready;
  EXPECT_EQ(std::unordered_set({ready, sycl::event(ready), sycl::event()}).size(), 2);
  EXPECT_EQ(std::unordered_set({sycl::device(), one.get_devices().front()}).size(), 1);
  EXPECT_EQ(std::unordered_set({sycl::platform(), other.get_platform()}).size(), 1);
}

static_assert(std::is_same_v<cl::sycl::cl_half4, sycl::vec<sycl::half, 4>>);
static_assert(std::is_same_v<cl::sycl::cl_char16, sycl::vec<sycl::opencl::cl_char, 16>>);
static_assert(std::is_same_v<cl::sycl::cl_ulong3, sycl::vec<sycl::opencl::cl_ulong, 3>>);

TEST(OlderNames, BothNamespacesWorkSideBySideAndABackendPrints) {
  using namespace cl;
  const sycl::device device = cl::sycl::device(sycl::default_selector());
  std::ostringstream text;
  text << device.get_backend() << ' ' << sycl::backend::cuda;
  EXPECT_EQ(text.str(), "ext_sluice_tbb ext_oneapi_cuda");
}

}  // namespace
