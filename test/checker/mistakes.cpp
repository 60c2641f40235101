// Mistakes and their corrections, and correct programs that a checker could take for mistakes.
//
//   mistakes                   lists the cases, each with words that its report must have
//   mistakes NAME              makes the mistake; the report must name every line marked "at: NAME"
//   mistakes NAME corrected    must be silent

// clang-format off
#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <cstdio>
#include <future>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>
#include <vector>

#include <sycl/sycl.hpp>

using namespace sycl;

namespace {

constexpr std::size_t n = 128;
const nd_range<1> two_groups{n, 64};
volatile int sink;

template <memory_order Order = memory_order::relaxed>
atomic_ref<int, Order, memory_scope::system> atomically(int& object) {
  return atomic_ref<int, Order, memory_scope::system>(object);
}

int* zeros(queue& q) {
  int* const memory = malloc_shared<int>(n, q);
  std::fill_n(memory, n, 0);
  return memory;
}

event if_right(bool right, const event& dependency) { return right ? dependency : event(); }

// Between commands.

void forgotten_dependency(queue& q, bool right) {
  int* const a = malloc_device<int>(2 * n, q);
  const event filled = q.parallel_for(n, [=](id<1> i) { a[i] = 1; });  // at: forgotten_dependency
  q.parallel_for(n, if_right(right, filled), [=](id<1> i) { a[n + i] = a[i]; });  // at: forgotten_dependency
}

void copy_overtakes_fill_of_another_queue(queue& q, bool right) {
  int* const a = malloc_device<int>(n, q);
  const event filled = queue().fill(a, 1, n);  // at: copy_overtakes_fill_of_another_queue
  q.copy(a, zeros(q), n, if_right(right, filled));  // at: copy_overtakes_fill_of_another_queue
}

void writer_follows_only_later_readers(queue& q, bool right) {
  int *const a = zeros(q), *const b = zeros(q);
  const event first = q.single_task([=] { b[0] = a[5]; });  // at: writer_follows_only_later_readers
  const event second = q.single_task([=] { b[1] = a[5]; });
  const event third = q.single_task([=] { b[2] = a[5]; });
  q.single_task({if_right(right, first), second, third}, [=] { a[5] = 1; });  // at: writer_follows_only_later_readers
}

void ranges_share_one_byte(queue& q, bool right) {
  char* const bytes = malloc_device<char>(n, q);
  q.memset(bytes, 0, right ? 13 : 14);  // at: ranges_share_one_byte
  q.parallel_for(5, [=](id<1> i) { bytes[13 + i] = 1; });  // at: ranges_share_one_byte
}

void counter_is_cleared_for_only_one_kernel(queue& q, bool right) {
  int* const count = malloc_device<int>(1, q);
  const event cleared = q.fill(count, 0, 1);  // at: counter_is_cleared_for_only_one_kernel
  q.parallel_for(n, cleared, [=](id<1>) { ++atomically(*count); });
  q.parallel_for(n, if_right(right, cleared), [=](id<1>) { ++atomically(*count); });  // at: counter_is_cleared_for_only_one_kernel
}

void kernel_overtakes_host_task(queue& q, bool right) {
  int* const a = zeros(q);
  const event read = q.submit([&](handler& h) { h.host_task([=] { sink = a[3]; }); });  // at: kernel_overtakes_host_task
  q.parallel_for(n, if_right(right, read), [=](id<1> i) { a[i] = 1; });  // at: kernel_overtakes_host_task
}

void readers_of_a_buffer_share_usm(queue& q, bool right) {
  int* const a = zeros(q);
  buffer<int> b{n};
  for (int round = 0; round != 2; ++round) {
    q.submit([&](handler& h) {
      if (right) accessor(b, h, read_write); else accessor(b, h, read_only);
      h.single_task([=] { *a = round; });  // at: readers_of_a_buffer_share_usm
    });
  }
}

void graph_lacks_an_edge(queue& q, bool right) {
  namespace graphs = ext::oneapi::experimental;
  int* const a = zeros(q);
  graphs::command_graph graph(q.get_context(), q.get_device());
  auto first = graph.add([&](handler& h) { h.single_task([=] { a[0] = 1; }); });  // at: graph_lacks_an_edge
  auto second = graph.add([&](handler& h) { h.single_task([=] { a[1] = a[0]; }); });  // at: graph_lacks_an_edge
  if (right) graph.make_edge(first, second);
  auto executable = graph.finalize();
  queue in_order(property::queue::in_order{});
  in_order.fill(a, 0, n);
  for (int replay = 0; replay != 3; ++replay) in_order.ext_oneapi_graph(executable);
  in_order.fill(a, 0, n).wait();
}

void barrier_names_too_few_events(queue& q, bool right) {
  int* const a = zeros(q);
  const event unrelated = q.fill(a + 1, 1, 1);
  q.fill(a, 1, 1);  // at: barrier_names_too_few_events
  right ? q.ext_oneapi_submit_barrier() : q.ext_oneapi_submit_barrier({unrelated});
  q.single_task([=] { a[2] = a[0] + a[1]; });  // at: barrier_names_too_few_events
}

void a_pool_gives_a_block_to_another_queue(queue&, bool) {
  namespace pools = ext::oneapi::experimental;
  queue queues[]{queue(property::queue::in_order()), queue(property::queue::in_order())};
  pools::memory_pool pool(queues[0], usm::alloc::device);
  pool.increase_threshold_to(1 << 24);
  for (queue& each : queues) {
    void* const block = pools::async_malloc_from_pool(each, n, pool);
    each.memset(block, 1, n);
    pools::async_free(each, block);
  }
}

void freed_too_early(queue& q, bool right) {
  int* const a = malloc_device<int>(n, q);
  const event filled = q.parallel_for(n, [=](id<1> i) { a[i] = 1; });  // at: freed_too_early
  if_right(right, filled).wait();
  free(a, q);  // at: freed_too_early
}

void kernel_waits_behind_a_host_accessor(queue& q, bool right) {
  int* const a = zeros(q);
  buffer<int> b{1};
  std::optional held(b.get_host_access());
  q.submit([&](handler& h) {
    const accessor unused(b, h, write_only);
    h.single_task([=] { a[1] = a[0]; });  // at: kernel_waits_behind_a_host_accessor
  });
  if (!right) held.reset();
  a[0] = 1;  // at: kernel_waits_behind_a_host_accessor
}

// The host.

void host_reads_before_waiting(queue& q, bool right) {
  int* const a = zeros(q);
  const event filled = q.parallel_for(n, [=](id<1> i) { a[i] = 1; });  // at: host_reads_before_waiting
  while (right && filled.get_info<info::event::command_execution_status>() != info::event_command_status::complete) {}
  sink = a[7];  // at: host_reads_before_waiting
}

void host_reads_a_result_still_being_copied(queue& q, bool right) {
  int result = 0;
  q.copy(zeros(q), &result, 1);  // at: host_reads_a_result_still_being_copied
  if (right) q.wait();
  sink = result;  // at: host_reads_a_result_still_being_copied
  q.wait();
}

void host_changes_the_source_of_a_copy(queue& q, bool right) {
  std::vector<int> source(n);
  const event copied = q.copy(source.data(), malloc_device<int>(n, q), n);  // at: host_changes_the_source_of_a_copy
  sink = source[9];
  if_right(right, copied).wait();
  source[9] = 1;  // at: host_changes_the_source_of_a_copy
  q.wait();
}

void host_reads_the_memory_of_a_live_buffer(queue& q, bool right) {
  std::vector<int> data(n);
  std::optional<buffer<int>> b(data);
  q.submit([&](handler& h) {
    const accessor a(*b, h);
    h.parallel_for(n, [=](id<1> i) { a[i] = 1; });  // at: host_reads_the_memory_of_a_live_buffer
  });
  if (right) b.reset();
  sink = data[0];  // at: host_reads_the_memory_of_a_live_buffer
}

void device_pointer_on_the_host(queue& q, bool right) {
  int* const a = right ? malloc_shared<int>(n, q) : malloc_device<int>(n, q);
  q.fill(a, 1, n).wait();
  sink = a[0];  // at: device_pointer_on_the_host
}

void threads_wait_only_for_themselves(queue& q, bool right) {
  int* const a = zeros(q);
  auto work = [q, a]() mutable { q.single_task([=] { *a = 1; }).wait(); };  // at: threads_wait_only_for_themselves
  std::atomic<bool> first_is_done{false};
  std::thread first([&] { work(), first_is_done.store(true, std::memory_order_relaxed); });
  while (!first_is_done.load(std::memory_order_relaxed)) std::this_thread::yield();
  if (right) first.join();
  std::thread(work).join();
  if (!right) first.join();
}

void waits_are_handed_over(queue& q, bool) {
  int* const a = zeros(q);
  const auto work = [&] { q.single_task([=] { ++*a; }).wait(); };
  std::mutex mutex;
  const auto work_locked = [&] { const std::lock_guard lock(mutex); work(); };
  std::thread one(work_locked), other(work_locked);
  work_locked();
  one.join(), other.join();

  std::atomic<bool> done{false};
  std::thread releasing([&] { work(), done.store(true, std::memory_order_release); });
  while (!done.load(std::memory_order_acquire)) std::this_thread::yield();
  work();
  releasing.join();

  std::async(std::launch::async, work).get();
  tbb::task_group tasks;
  tasks.run(work);
  tasks.wait();
  sink = *a;
}

void host_task_and_host_signal_each_other(queue& q, bool) {
  int* const a = zeros(q);
  std::promise<void> may_go_on, has_written;
  q.submit([&](handler& h) {
    h.depends_on(q.fill(a, 1, n));
    h.host_task([&] { may_go_on.get_future().wait(), a[0] += a[1], has_written.set_value(); });
  });
  may_go_on.set_value();
  has_written.get_future().wait();
  sink = a[0] + a[2];
  q.wait();
}

void kernel_waits_for_the_host(queue& q, bool right) {
  int* const a = zeros(q);
  q.single_task([=] {
    while (atomically(a[0]).load(right ? memory_order::acquire : memory_order::relaxed) == 0) {}
    a[2] = a[1];  // at: kernel_waits_for_the_host
  });
  a[1] = 1;  // at: kernel_waits_for_the_host
  atomically(a[0]).store(1, memory_order::release);
}

void closure_frees_its_memory(queue& q, bool) {
  std::shared_ptr<int> memory(zeros(q), [q](int* pointer) { free(pointer, q); });
  q.submit([&](handler& h) {
    h.depends_on(q.fill(memory.get(), 1, n));
    h.host_task([kept = std::move(memory)] {});
  });
}

// Inside a kernel.

template <typename Body>
void with_tile(queue& q, Body body) {
  int* const out = zeros(q);
  q.submit([&](handler& h) {
    const local_accessor<int> tile(64, h), next(64, h);
    h.parallel_for(two_groups, [=](nd_item<1> it) { body(it, it.get_local_id(0), tile, out[it.get_global_id(0)]); });
  });
}

void missing_barrier(queue& q, bool right) {
  with_tile(q, [=](nd_item<1> it, std::size_t l, auto tile, int& out) {
    tile[l] = 1;  // at: missing_barrier
    if (right) group_barrier(it.get_group()); else atomic_fence(memory_order::acq_rel, memory_scope::work_group);
    out = tile[l == 0 ? 0 : l - 1];  // at: missing_barrier
  });
}

void loop_lacks_its_second_barrier(queue& q, bool right) {
  with_tile(q, [=](nd_item<1> it, std::size_t l, auto tile, int& out) {
    for (int step = 0; step != 2; ++step) {
      tile[l] = step;  // at: loop_lacks_its_second_barrier
      group_barrier(it.get_group());
      out += tile[63 - l];  // at: loop_lacks_its_second_barrier
      if (right) it.barrier();
    }
  });
}

void sub_group_barrier_is_too_narrow(queue& q, bool right) {
  with_tile(q, [=](nd_item<1> it, std::size_t l, auto tile, int& out) {
    tile[l] = 1;  // at: sub_group_barrier_is_too_narrow
    group_barrier(it.get_sub_group());
    out = tile[right ? l ^ 1 : l % 2];  // at: sub_group_barrier_is_too_narrow
  });
}

void local_counter_is_used_too_soon(queue& q, bool right) {
  with_tile(q, [=](nd_item<1> it, std::size_t l, auto tile, int&) {
    if (l == 0) tile[0] = 0;  // at: local_counter_is_used_too_soon
    if (right) group_barrier(it.get_group());
    ++atomically(tile[0]);  // at: local_counter_is_used_too_soon
  });
}

void barrier_does_not_span_work_groups(queue& q, bool right) {
  int* const a = zeros(q);
  q.parallel_for(two_groups, [=](nd_item<1> it) {
    const std::size_t i = it.get_global_id(0);
    a[i] = 1;  // at: barrier_does_not_span_work_groups
    group_barrier(it.get_group());
    [[maybe_unused]] const int unused = a[i ^ (right ? 1 : 64)];  // at: barrier_does_not_span_work_groups
  });
}

void unguarded_counter(queue& q, bool right) {
  int* const count = zeros(q);
  q.parallel_for(range<2>(4, 4), [=](id<2>) {
    if (right) ++atomically(*count);
    else *count += 1;  // at: unguarded_counter
  });
}

void last_work_group_adds_up(queue& q, bool right) {
  int* const a = zeros(q);
  q.parallel_for(two_groups, [=](nd_item<1> it) {
    if (it.get_local_id(0) == 1) a[1 + it.get_group(0)] = 1;  // at: last_work_group_adds_up
    group_barrier(it.get_group());
    int ticket = 0;
    if (it.get_group().leader()) ticket = atomically(a[0]).fetch_add(1, right ? memory_order::acq_rel : memory_order::relaxed);
    ticket = group_broadcast(it.get_group(), ticket);
    if (ticket == 1 && it.get_local_id(0) == 2) a[3] = a[1] + a[2];  // at: last_work_group_adds_up
  });
}

void a_lock_of_fences_guards_a_sum(queue& q, bool) {
  int* const a = zeros(q);
  q.parallel_for(n, [=](id<1>) {
    while (atomically(a[0]).exchange(1) != 0) {}
    atomic_fence(memory_order::acquire, memory_scope::device);
    ++a[1];
    atomic_fence(memory_order::release, memory_scope::device);
    atomically(a[0]).store(0);
  });
}

void hierarchical_items_collide(queue& q, bool right) {
  int* const a = zeros(q);
  q.submit([&](handler& h) {
    h.parallel_for_work_group(range<1>(2), range<1>(8), [=](group<1> g) {
      int* const own = a + 16 * g[0];
      private_memory<int> kept(g);
      own[0] = 1;
      g.parallel_for_work_item([&](h_item<1> it) { kept(it) = own[0]; });
      g.parallel_for_work_item([&](h_item<1> it) { own[it.get_local_id(0) / (right ? 1 : 2)] = kept(it); });  // at: hierarchical_items_collide
      own[1] += own[2];
    });
  });
}

void barrier_in_a_branch(queue& q, bool right) {
  q.parallel_for(two_groups, [=](nd_item<1> it) {
    if (right || it.get_local_id(0) < 32) group_barrier(it.get_group());  // at: barrier_in_a_branch
  });
}

void each_branch_has_a_barrier(queue& q, bool right) {
  q.parallel_for(two_groups, [=](nd_item<1> it) {
    if ((right ? it.get_group(0) : it.get_local_id(0)) == 0) {  // NOLINT(bugprone-branch-clone)
      group_barrier(it.get_group());  // at: each_branch_has_a_barrier
    } else {
      group_barrier(it.get_group());  // at: each_branch_has_a_barrier
    }
  });
}

ext::oneapi::experimental::device_global<int[2]> scale;
ext::oneapi::experimental::work_group_static<int> of_the_group;

void memory_of_extensions_lacks_a_barrier(queue& q, bool right) {
  int* const a = zeros(q);
  q.copy(a, scale, 2).wait();
  q.parallel_for(two_groups, [=](nd_item<1>) {
    const nd_item<1> it = ext::oneapi::this_work_item::get_nd_item<1>();
    int* const shared = *ext::oneapi::group_local_memory<int[2]>(it.get_group());
    if (it.get_group().leader()) of_the_group = shared[1] + scale[1];  // at: memory_of_extensions_lacks_a_barrier
    if (right) group_barrier(it.get_group());
    a[it.get_global_id(0)] = of_the_group;  // at: memory_of_extensions_lacks_a_barrier
  });
}

constexpr specialization_id<int> factor(1);
constexpr int primes[] = {2, 3, 5, 7};

void kernels_use_the_runtimes_memory(queue& q, bool) {
  int *const a = zeros(q), *const bins = zeros(q), *const sum = zeros(q);
  q.submit([&](handler& h) {
    h.set_specialization_constant<factor>(3);
    const stream out(256, 64, h);
    h.parallel_for(two_groups, reduction(sum, plus<>()), reduction(span<int, 4>(bins, 4), plus<>()),
                   [=](nd_item<1> it, auto& total, auto& counts, kernel_handler constants) {
      const std::size_t i = it.get_global_id(0);
      a[i] = primes[i % 4] * constants.get_specialization_constant<factor>();
      int* const own = a + 64 * it.get_group(0);
      total += joint_reduce(it.get_group(), own, own + 64, plus<>());
      counts[i % 4] += inclusive_scan_over_group(it.get_sub_group(), a[i], plus<>());
      if (i == 0) out << a[i] << endl;
    });
  }).wait();
  sink = *sum + bins[3];
}

// Addresses.

void past_the_allocation(queue& q, bool right) {
  int* const a = malloc_device<int>(100, q);  // at: past_the_allocation
  q.parallel_for(n, [=](id<1> i) { if (!right || i < 100) a[i] = 1; });  // at: past_the_allocation
}

void past_the_accessor(queue& q, bool right) {
  buffer<int> b{n};
  q.submit([&](handler& h) {
    const accessor half(b, h, range<1>(n / 2), write_only, no_init);
    h.parallel_for(n / 2 + (right ? 0 : 1), [=](id<1> i) { half[i] = 1; });  // at: past_the_accessor
  });
}

void pointer_leaves_a_block(queue& q, bool right) {
  buffer<int, 2> b{range<2>(4, 4)};
  q.submit([&](handler& h) {
    const accessor block(b, h, range<2>(2, 2), id<2>(1, 1), write_only);
    h.single_task([=] { std::fill(&block[1][0], &block[1][2], 1), (&block[0][0])[right ? 1 : 2] = 1; });  // at: pointer_leaves_a_block
  });
}

void subscript_wraps_into_the_next_row(queue& q, bool right) {
  q.submit([&](handler& h) {
    const local_accessor<int, 2> tile({4, 4}, h);
    h.parallel_for(nd_range<1>(4, 4), [=](nd_item<1> it) { tile[0][it.get_local_id(0) + (right ? 0 : 1)] = 1; });  // at: subscript_wraps_into_the_next_row
  });
}

void past_the_local_accessor(queue& q, bool right) {
  with_tile(q, [=](nd_item<1>, std::size_t l, auto tile, int&) { tile.begin()[l + (right ? 0 : 1)] = 1; });  // at: past_the_local_accessor
}

void past_overaligned_local_memory(queue& q, bool right) {
  struct alignas(8192) Page { int words[2048]; };
  q.submit([&](handler& h) {
    const local_accessor<Page> pages(2, h);
    h.parallel_for(nd_range<1>(1, 1), [=](nd_item<1>) { pages.begin()[right ? 1 : 2].words[right ? 2047 : 0] = 1; });  // at: past_overaligned_local_memory
  });
}

void used_after_free(queue& q, bool right) {
  int* const a = malloc_device<int>(n, q);
  if (!right) free(a, q);  // at: used_after_free
  q.single_task([=] { *a = 1; });  // at: used_after_free
}

void heap_pointer_in_a_kernel(queue& q, bool right) {
  std::vector<int> plain(n);
  q.parallel_for(n, [a = right ? malloc_host<int>(n, q) : plain.data()](id<1> i) { a[i] = 1; }).wait();  // at: heap_pointer_in_a_kernel
}

void static_array_in_a_kernel(queue& q, bool right) {
  static int plain[n];
  q.parallel_for(n, [a = right ? zeros(q) : plain](id<1> i) { a[i] = 1; }).wait();  // at: static_array_in_a_kernel
}

void reduction_into_a_stack_variable(queue& q, bool right) {
  int plain = 0;
  q.parallel_for(range<1>(n), reduction(right ? zeros(q) : &plain, plus<>()), [](id<1>, auto& sum) { ++sum; }).wait();  // at: reduction_into_a_stack_variable
}

// Values.

void local_memory_never_written(queue& q, bool right) {
  with_tile(q, [=](nd_item<1> it, std::size_t l, auto tile, int& out) {
    if (right || it.get_group(0) == 0) tile[l] = 0;
    out = tile[l] + 1;  // at: local_memory_never_written
  });
}

void device_memory_never_written(queue& q, bool right) {
  int* const a = malloc_device<int>(n, q);
  q.fill(a, 0, right ? n : n - 1).wait();
  q.parallel_for(n, [=](id<1> i) { a[i] += 1; });  // at: device_memory_never_written
}

void no_init_drops_what_is_read(queue& q, bool right) {
  std::vector<int> data(n);
  buffer b(data);
  q.submit([&](handler& h) {
    const accessor a(b, h, read_write, right ? property_list() : property_list(no_init));
    h.parallel_for(n, [=](id<1> i) { a[i] += 1; });  // at: no_init_drops_what_is_read
  });
}

void partly_written_values_are_copied(queue& q, bool) {
  struct Padded {
    char tag;
    double value;
    unsigned low : 3, high : 5;
  };
  auto* const a = malloc_device<Padded>(2, q);
  q.single_task([=] { a->tag = 1, a->value = 2, a->low = 3, a[1] = a[0]; }).wait();
  Padded result[2];
  q.copy(a, result, 2).wait();
}

void an_unchecked_library_writes(queue& q, bool) {
  buffer<unsigned char> b{256 * 8};
  {
    const host_accessor text(b, write_only, no_init);
    for (int value = 1; value != 256; ++value)
      std::snprintf(reinterpret_cast<char*>(&text[std::size_t{8} * value]), 8, "%c%c%c%c%c%c%c", value, value, value, value, value, value, value);
  }
  q.submit([&](handler& h) {
    const accessor text(b, h);
    h.parallel_for(255 * 8, [=](id<1> i) { ++text[8 + i]; });
  });
}

void two_mistakes(queue& q, bool) {
  int* const a = zeros(q);
  q.parallel_for(n, [=](id<1>) { a[0] = 1; }).wait();  // at: two_mistakes
  q.parallel_for(n, [=](id<1>) { a[1] = 1; }).wait();  // at: two_mistakes
  std::puts("went on");
}

struct Case {
  const char* name;
  void (*run)(queue& q, bool right);
  /// Empty if the program is correct either way. Null if it is not listed.
  const char* phrase;
};

#define CASE(name, phrase) {#name, name, phrase}
constexpr Case cases[] = {
    CASE(forgotten_dependency, "data race on byte 0 of device USM of 1024 bytes, allocated at"),
    CASE(copy_overtakes_fill_of_another_queue, "Nothing orders the two commands"),
    CASE(writer_follows_only_later_readers, "data race on byte 20 of shared USM"),
    CASE(ranges_share_one_byte, "data race on byte 13"),
    CASE(counter_is_cleared_for_only_one_kernel, "atomic write"),
    CASE(kernel_overtakes_host_task, "by host_task"),
    CASE(readers_of_a_buffer_share_usm, "Nothing orders the two commands"),
    CASE(graph_lacks_an_edge, "Nothing orders the two commands"),
    CASE(barrier_names_too_few_events, "Nothing orders the two commands"),
    CASE(a_pool_gives_a_block_to_another_queue, ""),
    CASE(freed_too_early, "sycl::free at"),
    CASE(kernel_waits_behind_a_host_accessor, "The host has not waited"),
    CASE(host_reads_before_waiting, "by work-item {7} of kernel"),
    CASE(host_reads_a_result_still_being_copied, "data race on ordinary host memory"),
    CASE(host_changes_the_source_of_a_copy, "data race on ordinary host memory"),
    CASE(host_reads_the_memory_of_a_live_buffer, "Use a host_accessor"),
    CASE(device_pointer_on_the_host, "the host cannot reach byte 0 of device USM"),
    CASE(threads_wait_only_for_themselves, "Nothing orders the two commands"),
    CASE(waits_are_handed_over, ""),
    CASE(host_task_and_host_signal_each_other, ""),
    CASE(kernel_waits_for_the_host, "data race on byte 4"),
    CASE(closure_frees_its_memory, ""),
    CASE(missing_barrier, "by work-item {1} of work-group {0}"),
    CASE(loop_lacks_its_second_barrier, "Add a group_barrier"),
    CASE(sub_group_barrier_is_too_narrow, "by work-item {32} of work-group {0}"),
    CASE(local_counter_is_used_too_soon, "Add a group_barrier"),
    CASE(barrier_does_not_span_work_groups, "by work-item {0} of work-group {1}"),
    CASE(unguarded_counter, "by work-item {0, 1}"),
    CASE(last_work_group_adds_up, "No barrier can separate"),
    CASE(a_lock_of_fences_guards_a_sum, ""),
    CASE(hierarchical_items_collide, "by work-item {1} of work-group {0}"),
    CASE(barrier_in_a_branch, "not reached by work-item {32}"),
    CASE(each_branch_has_a_barrier, "another reached at"),
    CASE(memory_of_extensions_lacks_a_barrier, "data race on byte 0 of local memory of 4 bytes"),
    CASE(kernels_use_the_runtimes_memory, ""),
    CASE(past_the_allocation, "out of bounds, to byte 400 of device USM of 400 bytes"),
    CASE(past_the_accessor, "subscript 64 is beyond the accessor's range of 64"),
    CASE(pointer_leaves_a_block, "beyond the accessor's range, to byte 28"),
    CASE(subscript_wraps_into_the_next_row, "subscript 4 is beyond the accessor's range of 4"),
    CASE(past_the_local_accessor, "out of bounds, to byte 256 of local memory of 256 bytes"),
    CASE(past_overaligned_local_memory, "out of bounds, to byte 16384 of local memory of 16384 bytes"),
    CASE(used_after_free, "use after free"),
    CASE(heap_pointer_in_a_kernel, "neither USM nor within an accessor"),
    CASE(static_array_in_a_kernel, "neither USM nor within an accessor"),
    CASE(reduction_into_a_stack_variable, "neither USM nor within an accessor"),
    CASE(local_memory_never_written, "of work-group {1}"),
    CASE(device_memory_never_written, "nothing has been written to byte 508"),
    CASE(no_init_drops_what_is_read, "nothing has been written to byte 0 of buffer"),
    CASE(partly_written_values_are_copied, ""),
    CASE(an_unchecked_library_writes, ""),
    CASE(two_mistakes, nullptr),
};

}  // namespace

int main(int count, char** words) {
  for (const Case& each : cases) {
    if (count == 1 && each.phrase) std::printf("%s %s\n", each.name, each.phrase);
    if (count == 1 || words[1] != std::string_view(each.name)) continue;
    queue q(gpu_selector_v);
    each.run(q, count > 2);
    q.wait_and_throw();
    return 0;
  }
  return count == 1 ? 0 : 2;
}
