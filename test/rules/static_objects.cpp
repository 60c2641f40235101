// A queue and buffers held by a static object, which was constructed before the first SYCL call, can be
// destroyed after main and still write back.
#include <sycl/sycl.hpp>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

namespace {

struct Keeper {
  std::array<int, 3> values{};
  std::unique_ptr<sycl::queue> queue;
  std::vector<sycl::buffer<int>> buffers;

  ~Keeper() {
    buffers.clear();
    queue.reset();
    if (values == std::array{40, 41, 42}) return;
    std::fputs("the buffers were not written back at exit\n", stderr);
    std::_Exit(EXIT_FAILURE);
  }
} kept;

}  // namespace

int main() {
  kept.queue = std::make_unique<sycl::queue>();
  for (int i = 0; i < 3; ++i) {
    kept.buffers.emplace_back(&kept.values[i], sycl::range<1>{1});
    kept.queue->submit([&](sycl::handler& h) {
      sycl::accessor a{kept.buffers.back(), h, sycl::write_only};
      h.single_task([=] { a[0] = 40 + i; });
    });
  }
  kept.queue->wait();
}
