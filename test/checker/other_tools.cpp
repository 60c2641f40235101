// A program for gdb and the other sanitizers to look at. Its argument names a scenario.
#include <future>
#include <numeric>
#include <string_view>
#include <vector>

#include <sycl/sycl.hpp>

namespace {

[[gnu::noinline]] void stop_here() { asm volatile(""); }

void values(sycl::queue& queue) {
  std::vector<int> numbers(12);
  std::iota(numbers.begin(), numbers.end(), 0);
  sycl::buffer<int, 2> grid(numbers.data(), {3, 4});
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor block(grid, group, sycl::range(2, 2), sycl::id(1, 1));
    const sycl::local_accessor<float> tile(2, group);
    group.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1>) {
      const sycl::id<2> corner(1, 0);
      [[maybe_unused]] const sycl::range<2> size = block.get_range();
      const sycl::vec<sycl::half, 3> colour(0.5F, 1.0F, 2.0F);
      tile[0] = colour[0];
      tile[1] = static_cast<float>(block[corner]);
      stop_here();
    });
  });
}

void correct(sycl::queue& queue) {
  // This must not load a library that the sanitizer refuses.
  queue.get_device().get_info<sycl::info::device::partition_affinity_domains>();
  constexpr std::size_t size = 1 << 16;
  int* const cells = sycl::malloc_shared<int>(size, queue);
  std::vector<int> copy(size);
  for (int round = 0; round != 20; ++round) {
    std::fill_n(cells, size, round);
    const sycl::event added = queue.parallel_for(size, [=](sycl::id<1> index) { ++cells[index]; });
    const sycl::event turned = queue.submit([&](sycl::handler& group) {
      group.depends_on(added);
      const sycl::local_accessor<int> tile(8, group);
      group.parallel_for(sycl::nd_range<1>(1024, 8), [=](sycl::nd_item<1> item) {
        tile[item.get_local_id(0)] = cells[item.get_global_id(0)];
        sycl::group_barrier(item.get_group());
        cells[item.get_global_id(0)] = tile[7 - item.get_local_id(0)];
      });
    });
    const sycl::event changed = queue.submit([&](sycl::handler& group) {
      group.depends_on(turned);
      group.host_task([=] { ++cells[0]; });
    });
    queue.copy(cells, copy.data(), size, changed).wait();
    sycl::buffer doubled(copy);
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor each(doubled, group);
      group.parallel_for(size, [=](sycl::id<1> index) { each[index] *= 2; });
    });
    if (sycl::host_accessor(doubled)[0] != 2 * round + 4) std::abort();
  }
  sycl::free(cells, queue);
}

void past_a_local_accessor(sycl::queue& queue) {
  queue.submit([&](sycl::handler& group) {
    const sycl::local_accessor<int> first(64, group), second(64, group);
    group.parallel_for(sycl::nd_range<1>(64, 64),
                       [=](sycl::nd_item<1> item) { first[item.get_local_id(0) + 1] = 1; });
  });
}

void freed_while_a_kernel_waits(sycl::queue& queue) {
  int* const cell = sycl::malloc_device<int>(1, queue);
  std::promise<void> freed;
  const sycl::event held = queue.submit([&](sycl::handler& group) {
    group.host_task([waited = freed.get_future().share()] { waited.wait(); });
  });
  queue.single_task(held, [=] { *cell = 1; });
  sycl::free(cell, queue);
  freed.set_value();
}

}  // namespace

int main(int, char** words) {
  sycl::queue queue(sycl::cpu_selector_v);
  const std::string_view scenario = words[1];
  if (scenario == "values") values(queue);
  if (scenario == "correct") correct(queue);
  if (scenario == "past-a-local-accessor") past_a_local_accessor(queue);
  if (scenario == "freed-while-a-kernel-waits") freed_while_a_kernel_waits(queue);
  queue.wait();
}
