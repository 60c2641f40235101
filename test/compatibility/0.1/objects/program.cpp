// Uses each kind of structure that the headers share with the library, and prints what came of it.
#include <iostream>
#include <numeric>
#include <vector>

#include <sycl/sycl.hpp>

SYCL_EXTERNAL int tripled(int value);
constexpr sycl::specialization_id<int> offset{1};

int main() {
  sycl::queue queue{sycl::property::queue::in_order()};
  std::cout << queue.get_backend();
  std::vector<int> values(64);
  std::iota(values.begin(), values.end(), 0);
  sycl::buffer<int> buffer{values};
  sycl::ext::sluice::set_name(buffer, "values");
  int* const results = sycl::malloc_shared<int>(3, queue);
  queue.fill(results, 0, 3);

  const auto reverse = [&](std::size_t group_size) {
    queue.submit([&](sycl::handler& group) {
      sycl::accessor data{buffer, group};
      sycl::local_accessor<int> tile{16, group};
      group.parallel_for<class Reverse>(sycl::nd_range<1>{64, group_size},
                                        [=](sycl::nd_item<1> item) [[sycl::reqd_work_group_size(16)]] {
        tile[item.get_local_id(0)] = data[item.get_global_id(0)];
        sycl::group_barrier(item.get_group());
        data[item.get_global_id(0)] = tile[15 - item.get_local_id(0)];
      });
    });
  };
  reverse(16);
  try {
    reverse(8);
  } catch (const sycl::exception& error) {
    std::cout << (error.code() == sycl::errc::nd_range ? " refused" : error.what());
  }
  queue.submit([&](sycl::handler& group) {
    sycl::accessor data{buffer, group, sycl::read_only};
    group.parallel_for<class AddUp>(sycl::range<1>{64}, sycl::reduction(results, sycl::plus<>()),
                                    [=](sycl::id<1> i, auto& sum) { sum += data[i]; });
  });
  queue.submit([&](sycl::handler& group) {
    sycl::accessor data{buffer, group};
    group.parallel_for_work_group<class Negate>(sycl::range<1>{4}, sycl::range<1>{16}, [=](sycl::group<1> each) {
      each.parallel_for_work_item([&](sycl::h_item<1> item) { data[item.get_global_id()] *= -1; });
    });
  });
  queue.submit([&](sycl::handler& group) {
    group.set_specialization_constant<offset>(14);
    group.single_task<class Triple>([=](sycl::kernel_handler handler) {
      results[1] = tripled(handler.get_specialization_constant<offset>());
    });
  });
  queue.submit([&](sycl::handler& group) {
    sycl::accessor data{buffer, group, sycl::read_only_host_task};
    group.host_task([=] { results[2] = data[1]; });
  });
  queue.wait_and_throw();
  std::cout << ' ' << sycl::host_accessor{buffer, sycl::read_only}[0] << ' ' << results[0] << ' ' << results[1] << ' '
            << results[2] << '\n';
  sycl::free(results, queue);
}
