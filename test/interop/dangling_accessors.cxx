// Input to the dangling-accessor check, which must flag exactly the lines that say so.
#include <sycl/sycl.hpp>

template <typename T>
void in_a_template(sycl::queue& queue, sycl::buffer<T>& data) {
  queue.submit([&](auto& handler) {
    auto values = data.get_access(handler);
    handler.host_task([&] { values[0] = 1; });  // flagged
  });
}

void mistakes(sycl::queue& queue, sycl::buffer<int>& data) {
  queue.submit([&](sycl::handler& handler) {
    sycl::accessor values{data, handler};
    handler.host_task([&] { values[0] = 1; });  // flagged
  });
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor values{data, handler};
    handler.single_task([=, &values] { values[0] = 1; });  // flagged
  });
  queue.submit([&](sycl::handler& handler) {
    sycl::local_accessor<int> tile{8, handler};
    auto kernel = [&](sycl::nd_item<1>) { tile[0] = 1; };  // flagged
    handler.parallel_for(sycl::nd_range<1>{8, 8}, kernel);
  });
  in_a_template(queue, data);
}

void legal(sycl::queue& queue, sycl::buffer<int>& data) {
  int count = 0;
  sycl::accessor placeholder{data};
  queue.submit([&](sycl::handler& handler) {
    sycl::accessor values{data, handler};
    const auto size = [&] { return values.size(); };
    handler.require(placeholder);
    handler.host_task([&, values, total = size()] { count = values[0] + placeholder[total - 1]; });
  });
  queue.submit([&](sycl::handler& handler) {
    sycl::accessor values{data, handler};
    const auto size = [&] { return values.size(); };
    handler.parallel_for_work_group(
        sycl::range{size()}, sycl::range{[&] { return values.size(); }()},
        [=](sycl::group<1> group) { group.parallel_for_work_item([&](sycl::h_item<1>) { values[0] = 1; }); });
  });
  queue.wait();
}
