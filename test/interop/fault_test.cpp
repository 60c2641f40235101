#include <atomic>

#include "backends/calls.hpp"
#include "core/platform/context_impl.hpp"
#include "test/interop/fixture.hpp"

// Every backend call of a small program fails in turn.
namespace interop_test {
namespace {

namespace backend = sluice::backend;

constexpr std::string_view planted = "a planted fault";

/// Fails one call, given by its name and its number among those so named; for a lost device, all later ones
/// too.
class Saboteur final : public backend::CallObserver {
 public:
  using Counts = std::map<std::string, int, std::less<>>;

  void arm(std::string name, int number, backend::Fault fault) {
    const std::lock_guard lock(mutex_);
    victim_ = {std::move(name), number};
    fault_ = fault;
    struck_ = false;
    counts_.clear();
  }

  /// The calls made since arm.
  Counts disarm() {
    const std::lock_guard lock(mutex_);
    victim_ = {};
    struck_ = false;
    return counts_;
  }

  void before(const backend::Call& call) override {
    if (!strikes(call)) return;
    // A device that is really lost has stopped writing to memory.
    if (call.stream) call.stream->finish();
    if (call.name == "wait" || call.name == "reached")
      std::get<backend::Marker*>(call.arguments[0].value)->wait();
    throw backend::Error(fault_, std::string(planted));
  }
  void after(const backend::Call& call, const backend::CallOutcome& outcome) noexcept override {
    if (!outcome.error) live_usm += (call.name == "allocate_usm") - (call.name == "free_usm");
  }

  std::atomic<int> live_usm{0};

 private:
  bool strikes(const backend::Call& call) {
    const std::lock_guard lock(mutex_);
    if (call.name == "free_usm") return false;
    const int number = counts_[std::string(call.name)]++;
    if (struck_) return fault_ == backend::Fault::device_lost;
    struck_ = call.name == victim_.first && number == victim_.second;
    return struck_;
  }

  std::mutex mutex_;
  std::pair<std::string, int> victim_;
  std::atomic<backend::Fault> fault_{};
  bool struck_ = false;
  Counts counts_;
};

/// Outlives every thread that may be inside it.
Saboteur& saboteur() {
  static auto& instance = *new Saboteur;
  return instance;
}

/// What the program was told, and what it got.
struct Report {
  int delivered = 0;
  int thrown = 0;
  bool completed = false;
  Ints seen_by_host_task;
  Ints result;
  Ints through_usm;
};

}  // namespace

class Faults : public OnDevice {
 protected:
  static constexpr std::size_t size = 32768;

  void TearDown() override { backend::set_call_observer(nullptr); }

  /// Uploads, launches, copies on the device, visits the host, launches again, downloads; and the like in
  /// USM.
  void run_steps(sycl::queue& on, sycl::buffer<int>& source, Report& report) {
    sycl::buffer<int> work{size};
    on.submit([&](sycl::handler& handler) {
      handler.copy(sycl::accessor{source, handler, sycl::read_only},
                   sycl::accessor{work, handler, sycl::write_only, sycl::no_init});
    });
    add(on, work, 1);
    on.submit([&](sycl::handler& handler) {
      const sycl::accessor values{work, handler, sycl::read_write_host_task};
      handler.host_task([values, &report] {
        report.seen_by_host_task.assign(values.begin(), values.end());
        for (int& value : values) ++value;
      });
    });
    const sycl::event added = add(on, work, 1);
    is_complete(added);

    const auto release = [&](int* pointer) {
      on.wait();
      sycl::free(pointer, on);
    };
    const std::unique_ptr<int, decltype(release)> usm(sycl::malloc_device<int>(size, on), release);
    if (!usm) throw sycl::exception(sycl::errc::memory_allocation, std::string(planted));
    report.through_usm.resize(size);
    on.copy(usm.get(), report.through_usm.data(), size, on.fill(usm.get(), 7, size)).wait();
    report.result = content_of(work);
    report.completed = true;
  }

  Report run_program(sycl::buffer<int>& source) {
    Report report;
    const auto handler = [&report](const sycl::exception_list& errors) {
      for (const std::exception_ptr& error : errors) {
        EXPECT_THAT([&] { std::rethrow_exception(error); },
                    testing::ThrowsMessage<sycl::exception>(testing::HasSubstr(planted)));
        ++report.delivered;
      }
    };
    sycl::queue on{context, device, handler};
    try {
      run_steps(on, source, report);
    } catch (const sycl::exception& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr(planted));
      ++report.thrown;
    }
    on.wait_and_throw();
    const int delivered = report.delivered;
    on.wait_and_throw();
    EXPECT_EQ(report.delivered, delivered);
    return report;
  }

  static void expect_right(const Report& report) {
    EXPECT_TRUE(report.completed && report.delivered == 0);
    EXPECT_TRUE(report.result == count_from(3, size));
    EXPECT_TRUE(report.through_usm == Ints(size, 7));
  }

  void fail_one_call(const std::string& name, int number, backend::Fault fault) {
    SCOPED_TRACE(name + " " + std::to_string(number));
    Ints data = count_from(0, size);
    sycl::buffer<int> source{data};
    saboteur().arm(name, number, fault);
    const Report report = run_program(source);
    saboteur().disarm();

    if (fault != backend::Fault::device_lost) {
      EXPECT_LE(report.delivered, 1);
    }
    if (report.delivered + report.thrown == 0) expect_right(report);
    EXPECT_TRUE(report.seen_by_host_task.empty() || report.seen_by_host_task == count_from(1, size));
    EXPECT_TRUE(report.result.empty() || report.result == count_from(3, size));
    EXPECT_EQ(saboteur().live_usm, 0);
    EXPECT_TRUE(content_of(source) == count_from(0, size));
    expect_right(run_program(source));
  }

  Saboteur::Counts calls_of_a_clean_run() {
    Ints data = count_from(0, size);
    sycl::buffer<int> source{data};
    saboteur().arm("", 0, {});
    expect_right(run_program(source));
    return saboteur().disarm();
  }

  void fail_each_call(backend::Fault fault) {
    backend::set_call_observer(&saboteur());
    calls_of_a_clean_run();  // builds the kernel
    const Saboteur::Counts calls = calls_of_a_clean_run();
    using testing::Key;
    EXPECT_THAT(calls, testing::IsSupersetOf({Key("allocate_usm"), Key("copy"), Key("fill"), Key("launch")}));
    EXPECT_EQ(calls.contains("mark"), add_kernel.has_value());
    for (const auto& [name, count] : calls) {
      for (int number = 0; number < count && !HasFailure(); ++number) fail_one_call(name, number, fault);
    }

    // Every stream, marker and allocation holds its native context.
    const std::weak_ptr<backend::Context> native = sycl::detail::impl_access::impl(context)->native();
    add_kernel.reset();
    queue = sycl::queue();
    context = queue.get_context();
    EXPECT_TRUE(eventually([&] { return native.expired(); }));
  }
};

TEST_F(Faults, AFailedCallIsDeliveredOnceAndSpoilsNothingElse) { fail_each_call(backend::Fault::other); }

TEST_F(Faults, RunningOutOfMemoryAtAnyCallSpoilsNothingElse) {
  fail_each_call(backend::Fault::out_of_memory);
}

TEST_F(Faults, ADeviceLostAtAnyCallHangsNobody) { fail_each_call(backend::Fault::device_lost); }

}  // namespace interop_test
