#include <vector>

#include "test/kernels/fixture.hpp"

// Each kernel writes a number of its own, so that one that runs in another's place shows.
namespace {

template <typename Tag, int Value>
struct TaggedStore {
  int* out;
  void operator()() const { *out = Value + static_cast<int>(Tag::offset); }
};

TEST_F(Kernels, AreToldApartThoughTheirLocalTypesHaveOneName) {
  int* out = filled<int>(4);
  {
    struct Step {
      int* out;
      void operator()() const { *out = 1; }
    };
    queue().single_task(Step{out});
  }
  {
    struct Step {
      int* out;
      void operator()() const { *out = 2; }
    };
    queue().single_task(Step{out + 1});
  }
#define LAUNCH_WITH_OFFSET(value)                                \
  {                                                              \
    enum class Tag : char { offset = (value) };                  \
    queue().single_task(TaggedStore<Tag, 0>{out + (value) - 1}); \
  }
  LAUNCH_WITH_OFFSET(3)
  LAUNCH_WITH_OFFSET(4)
#undef LAUNCH_WITH_OFFSET
  EXPECT_EQ(download(out, 4), (std::vector{1, 2, 3, 4}));
}

TEST_F(Kernels, AreToldApartThoughTheirTypesHaveNoName) {
  int* out = filled<int>(4);
  const struct {
    int* out;
    void operator()() const { *out = 1; }
  } first{out};
  const struct {
    int* out;
    void operator()() const { *out = 2; }
  } second{out + 1};
  queue().single_task(first);
  queue().single_task(second);
  {
    enum : char { offset = 3 } tag{};
    queue().single_task(TaggedStore<decltype(tag), 0>{out + 2});
  }
  {
    enum : char { offset = 4 } tag{};
    queue().single_task(TaggedStore<decltype(tag), 0>{out + 3});
  }
  EXPECT_EQ(download(out, 4), (std::vector{1, 2, 3, 4}));
}

TEST_F(Kernels, KeepTheirCodeAfterLambdasThatOnePassSees) {
  int* out = filled<int>(3);
#ifndef __SYCL_DEVICE_ONLY__
  [] {}();
#endif
  queue().single_task([=] { out[0] = 1; });
  queue().single_task([=] { out[1] = 2; });
#ifdef __SYCL_DEVICE_ONLY__
  [] {}(), [] {}(), [] {}();
#endif
  queue().submit([&](sycl::handler& group) { group.single_task<class after_lambdas>([=] { out[2] = 3; }); });
  EXPECT_EQ(download(out, 3), (std::vector{1, 2, 3}));
}

class twins;

TEST_F(Kernels, WithANameMayBeWrittenOnceForEachPass) {
  int* out = filled<int>(1);
#ifdef __SYCL_DEVICE_ONLY__
  queue().single_task<twins>([=] { *out = 2 + 3; });
#else
  queue().single_task<twins>([=] { *out = 5; });
#endif
  EXPECT_EQ(fetch(out), 5);
}

}  // namespace
