// Kernels that fail, with assertions on in every build.

#undef NDEBUG
#include <gmock/gmock.h>

#include <array>
#include <cassert>
#include <string>

#include <sycl/ext/oneapi/experimental/graph.hpp>

#include "test/kernels/fixture.hpp"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Assertions : public Kernels {
 protected:
  /// The asynchronous errors of what `submit` gives to a queue.
  template <typename Submit>
  std::vector<std::string> errors_of(Submit submit) {
    std::vector<std::string> messages;
    sycl::queue own(queue().get_context(), queue().get_device(), [&](const sycl::exception_list& errors) {
      for (const std::exception_ptr& error : errors) {
        try {
          std::rethrow_exception(error);
        } catch (const std::exception& thrown) {
          messages.emplace_back(thrown.what());
        }
      }
    });
    submit(own);
    own.wait_and_throw();
    return messages;
  }
};

TEST_F(Assertions, OneThatFailsIsPrintedAndFailsOnlyItsOwnCommand) {
  int* data = filled<int>(64);
  const auto forbidding = [&](std::size_t forbidden) {
    return errors_of([&](sycl::queue& own) {
      own.parallel_for(64, [=](sycl::id<1> i) {
        assert(data != nullptr);
        assert(i[0] != forbidden && "not this one");
        data[i] = 1;
      });
    });
  };
  const std::string message = "assertion_test.cpp:" + std::to_string(__LINE__ - 5);
  testing::internal::CaptureStderr();
  const std::vector<std::string> errors = forbidding(5);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("not this one"));
  EXPECT_THAT(errors, ElementsAre(testing::AllOf(HasSubstr(message), HasSubstr("i[0] != forbidden"))));
  EXPECT_EQ(fetch(data + 5), 0);
  EXPECT_THAT(forbidding(64), IsEmpty());
  EXPECT_EQ(fetch(data + 5), 1);
}

TEST_F(Assertions, OneBeforeABarrierLeavesNoWorkItemWaiting) {
  int* data = filled<int>(64);
  const auto errors = errors_of([&](sycl::queue& own) {
    own.parallel_for(sycl::nd_range<1>(64, 32), [=](sycl::nd_item<1> item) {
      const std::size_t i = item.get_global_id(0);
      assert(data[i] + i != 37);
      data[i] = sycl::reduce_over_group(item.get_group(), 1, sycl::plus<>());
    });
  });
  EXPECT_THAT(errors, ElementsAre(HasSubstr("data[i] + i != 37")));
}

TEST_F(Assertions, WhereTheLibraryThrowsTheCommandFails) {
  int* data = filled(1, 4);
  const auto errors = errors_of(
      [&](sycl::queue& own) { own.single_task([=] { *data = std::array{1, 2, 3, 4}.at(*data); }); });
  EXPECT_EQ(errors.size(), 1U);
  EXPECT_EQ(fetch(data), 4);
}

TEST_F(Assertions, EachReplayOfAGraphReportsItsOwn) {
  namespace graphs = sycl::ext::oneapi::experimental;
  int* data = filled<int>(1);
  const auto errors = errors_of([&](sycl::queue& own) {
    graphs::command_graph graph(own.get_context(), own.get_device());
    graph.add([&](sycl::handler& h) {
      h.single_task([=] {
        const int round = ++*data;
        assert(round != 2);
      });
    });
    auto executable = graph.finalize();
    for (int round = 0; round < 3; ++round) own.ext_oneapi_graph(executable).wait_and_throw();
  });
  EXPECT_THAT(errors, ElementsAre(HasSubstr("round != 2")));
  EXPECT_EQ(fetch(data), 3);
}

}  // namespace
