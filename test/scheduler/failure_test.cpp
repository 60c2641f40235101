// What a failed command stops, who hears of it, and what is left afterwards.
#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

class Failures : public Watched {
 protected:
  sycl::event note_run(sycl::queue& on, Ints& input) {
    return on.submit([&](sycl::handler& group) {
      const sycl::accessor values(input, group, sycl::read_only_host_task);
      group.host_task([values, this] { seen.push_back(values[0]); });
    });
  }

  ModelDevice& model = ModelDevice::make(ModelDevice::Kind::discrete);
  Errors errors;
  sycl::queue queue = queue_on(model, errors.handler());
  std::vector<int> home = std::vector<int>(64, 1);
  std::vector<int> seen;
};

TEST_F(Failures, StopDependentsAndAreDeliveredOnce) {
  for (const auto call : {ModelDevice::Call::allocate, ModelDevice::Call::copy, ModelDevice::Call::fill}) {
    errors = {};
    Ints buffer(home);
    Ints part(buffer, 0, 16);
    model.failing = call;
    queue.submit([&](sycl::handler& group) { sycl::accessor(buffer, group, sycl::read_write); });
    fill(queue, part, 2);
    note_run(queue, buffer);
    queue.wait_and_throw();
    queue.wait_and_throw();
    EXPECT_THAT(errors.messages, ElementsAre(HasSubstr("planned failure")));
    EXPECT_THAT(errors.codes, ElementsAre(call == ModelDevice::Call::allocate ? sycl::errc::memory_allocation
                                                                              : sycl::errc::runtime));
    EXPECT_THAT(seen, IsEmpty());

    EXPECT_THAT(content(buffer), Each(1)) << "the data is as it was";
    fill(queue, part, 1).wait_and_throw();
    EXPECT_EQ(errors.messages.size(), 1U) << "and can be used again";
  }
}

TEST_F(Failures, ReachTheQueueOfEachDependent) {
  Errors elsewhere;
  sycl::queue other(elsewhere.handler());
  Ints buffer(home);
  model.failing = ModelDevice::Call::fill;
  fill(queue, buffer, 2);
  note_run(other, buffer);
  note_run(other, buffer);
  other.wait_and_throw();
  queue.wait_and_throw();
  EXPECT_THAT(errors.messages, ElementsAre("planned failure"));
  EXPECT_THAT(elsewhere.messages, ElementsAre(AllOf(HasSubstr("was not run"), HasSubstr("fill"))));
}

TEST_F(Failures, LeaveWhatTheCommandOnlyReadUsable) {
  Ints input(home);
  Ints output(64);
  queue.submit([&](sycl::handler& group) { sycl::accessor(input, group, sycl::read_only); }).wait();
  model.failing = ModelDevice::Call::copy;
  copy(queue, input, output);
  fill(queue, input, 3);
  EXPECT_THAT(content(input), Each(3));
  queue.wait_and_throw();
  EXPECT_EQ(errors.messages.size(), 1U);
}

TEST_F(Failures, MakeAHostAccessorThrowRatherThanShowGarbage) {
  Ints buffer(home);
  fill(queue, buffer, 2).wait();
  model.failing = ModelDevice::Call::copy;
  EXPECT_THAT(refusal(sycl::errc::runtime, [&] { content(buffer); }), HasSubstr("planned failure"));
  EXPECT_THAT(content(buffer), Each(2));
}

TEST_F(Failures, StopAnInOrderQueueOnlyUntilTheyAreDelivered) {
  sycl::queue ordered = queue_on(model, errors.handler(), sycl::property::queue::in_order());
  Ints broken(64);
  Ints unrelated(home);
  model.failing = ModelDevice::Call::fill;
  fill(ordered, broken, 2);
  note_run(ordered, unrelated);
  ordered.wait_and_throw();
  EXPECT_THAT(seen, IsEmpty());
  note_run(ordered, unrelated).wait_and_throw();
  EXPECT_THAT(seen, ElementsAre(1));
  EXPECT_EQ(errors.messages.size(), 1U);
}

TEST_F(Failures, StopALaterCommandThatNamesTheirEvent) {
  Ints buffer(64);
  model.failing = ModelDevice::Call::fill;
  const sycl::event failed = fill(queue, buffer, 2);
  queue.wait_and_throw();
  queue.submit([&](sycl::handler& group) {
    group.depends_on(failed);
    group.host_task([this] { seen.push_back(0); });
  });
  queue.wait_and_throw();
  EXPECT_THAT(seen, IsEmpty());
  EXPECT_THAT(errors.messages, ElementsAre("planned failure", HasSubstr("was not run")));
}

TEST_F(Failures, OfAWriteBackForEvictionKeepTheDeviceCopy) {
  ModelDevice& small = ModelDevice::make(ModelDevice::Kind::discrete, 64 * sizeof(int));
  sycl::queue cramped = queue_on(small, errors.handler());
  Ints first(64);
  Ints second(64);
  fill(cramped, first, 7).wait();
  small.failing = ModelDevice::Call::copy;
  fill(cramped, second, 8);
  cramped.wait_and_throw();
  EXPECT_THAT(errors.messages, testing::Contains("planned failure"));
  EXPECT_THAT(content(first), Each(7));
}

TEST_F(Failures, OfATransferAreNotHiddenByALaterWriteToPartOfIt) {
  Ints input(home);
  Ints output(64);
  fill(queue, output, 0).wait();
  model.failing = ModelDevice::Call::copy;
  queue.submit([&](sycl::handler& group) { sycl::accessor(input, group, sycl::read_only); });
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor first(input, group, 1, sycl::write_only_host_task);
    group.host_task([first] { first[0] = 1; });
  });
  copy(queue, input, output);
  queue.wait_and_throw();
  EXPECT_THAT(content(output), Each(0));
}

TEST_F(Failures, OfADownloadForAnotherWriterKeepTheDeviceCopyFromEviction) {
  ModelDevice& small = ModelDevice::make(ModelDevice::Kind::discrete, 64 * sizeof(int));
  sycl::queue cramped = queue_on(small, errors.handler());
  sycl::queue on_host(errors.handler());
  Ints first(64);
  Ints second(64);
  fill(cramped, first, 7).wait();
  small.failing = ModelDevice::Call::copy;
  increment(on_host, first).wait();
  fill(cramped, second, 8).wait();
  on_host.throw_asynchronous();
  cramped.throw_asynchronous();
  EXPECT_THAT(content(first), Each(7));
}

TEST_F(Failures, OfAnEvictionDoNotBringStaleDataBack) {
  ModelDevice& small = ModelDevice::make(ModelDevice::Kind::discrete, 64 * sizeof(int));
  sycl::queue cramped = queue_on(small, errors.handler());
  Ints victim(64);
  Ints front(victim, 0, 32);
  Ints back(victim, 32, 32);
  Ints other(64);
  fill(cramped, victim, 7);
  content(back);
  small.failing = ModelDevice::Call::copy;
  fill(cramped, other, 8).wait();
  sycl::host_accessor(back, sycl::read_write)[0] = 9;
  cramped.wait_and_throw();
  copy(cramped, back, front);
  EXPECT_EQ(content(front)[0], 9);
}

TEST_F(Failures, OfAWriteBackReachTheHandlerOfTheLastQueue) {
  {
    Ints buffer(home);
    fill(queue, buffer, 2).wait();
    model.failing = ModelDevice::Call::copy;
  }
  queue.wait_and_throw();
  EXPECT_THAT(errors.messages,
              ElementsAre(AllOf(HasSubstr("not written back"), HasSubstr("planned failure"))));
  EXPECT_THAT(home, Each(1));
}

TEST_F(Failures, OfAWriteBackReachTheHandlerOfAQueueThatIsGone) {
  {
    Ints buffer(home);
    sycl::queue brief = queue_on(model, errors.handler());
    fill(brief, buffer, 2).wait();
    model.failing = ModelDevice::Call::copy;
  }
  EXPECT_THAT(errors.messages, ElementsAre(HasSubstr("not written back")));
}

TEST_F(Failures, OfAHostTaskStopNothing) {
  Ints buffer(home);
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor values(buffer, group, sycl::write_only_host_task);
    group.host_task([values] {
      values[0] = 5;
      throw std::runtime_error("from the task");
    });
  });
  note_run(queue, buffer).wait_and_throw();
  EXPECT_THAT(seen, ElementsAre(5));
  EXPECT_THAT(errors.messages, ElementsAre("from the task"));
}

TEST_F(Failures, InTheQueuesOfAnEventsDependenciesAreDeliveredWithIt) {
  Errors unrelated;
  sycl::queue bystander(unrelated.handler());
  const auto throw_in = [](sycl::queue& on) {
    return on.submit(
        [](sycl::handler& group) { group.host_task([] { throw std::runtime_error("upstream"); }); });
  };
  throw_in(bystander).wait();
  sycl::queue middle;
  sycl::queue last;
  last.single_task(middle.single_task(throw_in(queue), [] {}), [] {}).wait_and_throw();
  EXPECT_THAT(errors.messages, ElementsAre("upstream"));
  EXPECT_THAT(unrelated.messages, IsEmpty());
}

TEST_F(Failures, InTheQueueOfAnEarlierAccessorAreDeliveredWithALaterEvent) {
  Ints buffer(home);
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor values(buffer, group, sycl::write_only_host_task);
    group.host_task([] { throw std::runtime_error("upstream"); });
  });
  sycl::queue later;
  increment(later, buffer).wait_and_throw();
  EXPECT_THAT(errors.messages, ElementsAre("upstream"));
}

TEST_F(Failures, AreDeliveredWhenTheirQueueIsDestroyed) {
  sycl::queue(errors.handler())
      .submit([](sycl::handler& group) { group.host_task([] { throw std::runtime_error("late"); }); })
      .wait();
  EXPECT_THAT(errors.messages, ElementsAre("late"));
}

TEST_F(Failures, WithNoHandlerAreReportedAndEndTheProgram) {
  const auto program = [] {
    sycl::queue bare;
    bare.submit([](sycl::handler& group) { group.host_task([] { throw std::runtime_error("unheard"); }); });
    bare.wait_and_throw();
  };
  EXPECT_DEATH(program(), "unheard");
}

}  // namespace
}  // namespace scheduler_test
