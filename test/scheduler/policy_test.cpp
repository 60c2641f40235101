// The state machines that decide what happens when, with no thread and no device.
#include <deque>

#include "graph/lane_state.hpp"
#include "graph/ready_list.hpp"
#include "memory/ledger.hpp"
#include "support/allowance.hpp"
#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

using sluice::Allowance;
using sluice::graph::LanePicker;
using sluice::graph::LaneState;
using sluice::graph::ReadyList;
using sluice::memory::Held;

class AReadyList : public testing::Test {
 protected:
  using Command = sluice::graph::Command;
  using Condition = ReadyList::Condition;
  using Source = ReadyList::Source;

  // A command is recycled as it is, and the runtime frees none that is listed.
  void TearDown() override {
    while (list.take_oldest()) {
    }
  }

  Command& add() {
    commands.push_back(Command::create(sluice::graph::CommandKind::kernel, {}, nullptr));
    commands.back()->make_ready();
    woke = list.add(*commands.back());
    return *commands.back();
  }

  std::deque<sluice::graph::CommandRef> commands;
  ReadyList list{3};
  bool woke = false;
};

TEST_F(AReadyList, GivesOutEachCommandOnceAndTheOldestFirst) {
  Command& first = add();
  Command& second = add();
  Command& third = add();
  EXPECT_TRUE(list.remove(second));
  EXPECT_FALSE(list.remove(second));
  EXPECT_EQ(list.take_oldest(), &first);
  EXPECT_FALSE(list.remove(first));
  EXPECT_EQ(list.take_oldest(), &third);
  EXPECT_EQ(list.take_oldest(), nullptr);
}

TEST_F(AReadyList, CostsASubmitterOneDelayedTaskHoweverMuchItSubmits) {
  add();
  const ReadyList::Tasks due = list.tasks_due(Source::submitter);
  EXPECT_EQ(due.count, 1U);
  EXPECT_GT(due.delay_ns, 0U);
  for (int i = 0; i < 10; ++i) {
    add();
    EXPECT_EQ(list.tasks_due(Source::submitter).count, 0U);
  }
  list.note_task_started();
  list.take_oldest();
  const ReadyList::Tasks more = list.tasks_due(Source::predecessor);
  EXPECT_EQ(more.count, 3U) << "that task starts one for each slot";
  EXPECT_EQ(more.delay_ns, 0U);
}

TEST_F(AReadyList, IsNeglectedOnlyIfNoCommandLeavesBetweenTwoReviews) {
  add();
  add();
  EXPECT_EQ(list.review(), Condition::moving);
  EXPECT_EQ(list.review(), Condition::neglected);
  list.take_oldest();
  EXPECT_EQ(list.review(), Condition::moving);
  EXPECT_EQ(list.review(), Condition::neglected);
}

TEST_F(AReadyList, FallsDormantWhenLeftEmptyAndWakesOnce) {
  add();
  EXPECT_TRUE(woke);
  list.take_oldest();
  EXPECT_EQ(list.review(), Condition::moving);
  for (int i = 1; i < ReadyList::quiet_reviews_until_dormant; ++i) EXPECT_EQ(list.review(), Condition::quiet);
  EXPECT_EQ(list.review(), Condition::dormant);
  add();
  EXPECT_TRUE(woke);
  add();
  EXPECT_FALSE(woke);
}

TEST(ALaneState, MarksOnlyWhereSomebodyMayAsk) {
  LaneState lane(SIZE_MAX);
  EXPECT_FALSE(lane.marks_before({.newest_is_of_interest = true})) << "there is nothing to mark";
  lane.issue();
  EXPECT_FALSE(lane.marks_before({}));
  EXPECT_TRUE(lane.marks_before({.newest_is_of_interest = true}));
  EXPECT_TRUE(lane.marks_before({.may_block = true}));
  EXPECT_TRUE(lane.marks_before({.is_timed = true}));
  lane.request_marker();
  EXPECT_TRUE(lane.marks_before({}));
  lane.mark();
  lane.issue();
  EXPECT_FALSE(lane.marks_before({})) << "the request has been met";
}

TEST(ALaneState, FollowsACommandFromIssueToRetirement) {
  LaneState lane(2);
  const auto first = lane.issue();
  EXPECT_EQ(lane.coverage_of(first), LaneState::Coverage::unmarked);
  const auto second = lane.issue();
  EXPECT_TRUE(lane.is_full());
  EXPECT_TRUE(lane.marks_before({})) << "the next command will block";
  lane.mark();
  EXPECT_EQ(lane.coverage_of(first), LaneState::Coverage::marked);
  lane.retire(second);
  EXPECT_EQ(lane.coverage_of(first), LaneState::Coverage::retired);
  EXPECT_TRUE(lane.is_idle());
  EXPECT_FALSE(lane.is_full());
}

TEST(ALaneState, HasOneWatcherThatGoesAsFarAsIsWanted) {
  LaneState lane(SIZE_MAX);
  for (int i = 0; i < 3; ++i) lane.issue();
  lane.mark();
  EXPECT_TRUE(lane.watch(1));
  EXPECT_FALSE(lane.watch(2));
  EXPECT_EQ(lane.next_to_watch(), 1U);
  lane.retire(1);
  EXPECT_EQ(lane.next_to_watch(), 2U);
  lane.retire(2);
  EXPECT_EQ(lane.next_to_watch(), std::nullopt);
  EXPECT_FALSE(lane.watch(2));
  EXPECT_TRUE(lane.watch(3));
}

TEST(ALaneState, SeesABurstInAnIntervalThatNobodyWaitsIn) {
  LaneState lane(SIZE_MAX);
  std::vector<int> bursts;
  for (int command = 0; command < 200; ++command) {
    if (command == 100) lane.note_wait();
    if (lane.begins_burst()) bursts.push_back(command);
    lane.issue();
  }
  EXPECT_THAT(bursts, ElementsAre(64, 192));
}

TEST(ALaneState, AbortsOnRetiringWhatHasNoMarker) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  LaneState lane(SIZE_MAX);
  EXPECT_DEATH(lane.retire(lane.issue()), "a bug in the runtime.*lane_state.hpp");
}

TEST(ALanePicker, PrefersAnIdleLaneAndOtherwiseTakesTurns) {
  LanePicker picker;
  const auto only = [](std::size_t idle) { return [idle](std::size_t lane) { return lane == idle; }; };
  EXPECT_EQ(picker.for_computing(only(2)), 2U);
  for (std::size_t turn = 0; turn < 6; ++turn)
    EXPECT_EQ(picker.for_computing(only(LanePicker::upload_lane)), turn % LanePicker::compute_lanes);
  EXPECT_EQ(LanePicker::for_awaited_download(only(1)), 1U);
  EXPECT_EQ(LanePicker::for_awaited_download([](std::size_t) { return true; }), LanePicker::download_lane);
}

using Accounts = sluice::memory::Ledger<char, int>;

TEST(ALedger, ListsItsTenantsByTheirLastUse) {
  Accounts ledger(10);
  const auto a = ledger.admit('a', 1);
  const auto b = ledger.admit('b', 1);
  ledger.admit('c', 1);
  ledger.admit('d', 1);
  ledger.touch(a);
  ledger.dismiss(b);
  std::string seen;
  ledger.visit_oldest([&](char tenant) {
    seen += tenant;
    return true;
  });
  EXPECT_EQ(seen, "cda");
  EXPECT_TRUE(ledger.fits(7, Held::no));
  ledger.charge(1);
  EXPECT_FALSE(ledger.fits(7, Held::yes));
}

TEST(ALedger, GivesOutJustTheReleasesThatMakeRoomAndHeldOnesLast) {
  Accounts ledger(3);
  ledger.dismiss(ledger.admit('a', 1), 1, Held::yes);
  ledger.dismiss(ledger.admit('b', 1), 2, Held::no);
  EXPECT_TRUE(ledger.fits(3, Held::yes));
  EXPECT_FALSE(ledger.fits(3, Held::no));
  ledger.admit('c', 1);
  EXPECT_THAT(ledger.claim_room(), IsEmpty());
  ledger.admit('d', 1);
  EXPECT_THAT(ledger.claim_room(), ElementsAre(2));
  EXPECT_THAT(ledger.claim_room(), IsEmpty());
  ledger.admit('e', 1);
  EXPECT_THAT(ledger.claim_room(), ElementsAre(1));
}

TEST(ALedger, ForgetsReleasesThatHaveEnded) {
  Accounts ledger(2);
  ledger.dismiss(ledger.admit('a', 1), 1, Held::no);
  ledger.dismiss(ledger.admit('b', 1), 2, Held::no);
  std::vector<int> dropped;
  ledger.settle([](int release) { return release == 1; }, [&](int release) { dropped.push_back(release); });
  EXPECT_THAT(dropped, ElementsAre(1));
  ledger.admit('c', 2);
  EXPECT_THAT(ledger.claim_room(), ElementsAre(2));
}

class AnAllowance : public testing::Test {
 protected:
  AnAllowance() { allowance.set_limit(2); }

  std::size_t begin_all() {
    while (allowance.admits_another()) allowance.begin();
    return allowance.under_way();
  }

  static constexpr std::chrono::milliseconds tick{1};
  Allowance allowance;
};

TEST_F(AnAllowance, KeepsToTheLimitWhileTasksComputeAndEnd) {
  for (int task = 0; task < 20; ++task) {
    EXPECT_EQ(begin_all(), 2U);
    allowance.review(Allowance::patience - tick, 0);
    allowance.end();
  }
}

TEST_F(AnAllowance, ReplacesBlockedTasksAndShrinksAsTasksEnd) {
  begin_all();
  allowance.review(tick, 1);
  EXPECT_EQ(begin_all(), 3U);
  allowance.review(tick, 1);
  EXPECT_EQ(begin_all(), 3U);
  allowance.end();
  EXPECT_EQ(begin_all(), 2U);
}

TEST_F(AnAllowance, GrowsQuicklyWhileEveryTaskBlocks) {
  for (int review = 0; review < 20; ++review) allowance.review(tick, begin_all());
  EXPECT_GT(begin_all(), 1000U);
}

TEST_F(AnAllowance, DoublesWhenNoTaskEndsAndIsThenTwiceAsPatient) {
  begin_all();
  allowance.review(Allowance::patience, 0);
  EXPECT_EQ(begin_all(), 4U);
  allowance.review(Allowance::patience, 0);
  EXPECT_EQ(begin_all(), 4U);
  allowance.review(Allowance::patience, 0);
  EXPECT_EQ(begin_all(), 8U);
}

}  // namespace
}  // namespace scheduler_test
