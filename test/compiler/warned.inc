// Each marked line must get the warning that its comment names, and no other line any.
#include <string>
#include <sycl/sycl.hpp>

struct Handle {
  Handle() = default;
  Handle(const Handle& other) : number(other.number) {}
  int number = 0;
};
struct Hydrated {
#ifndef __SYCL_DEVICE_ONLY__
  Hydrated() = default;
  Hydrated(const Hydrated& other) : number(other.number) {}
#endif
  int number = 0;
};
struct Vouched : Handle {};
template <>
struct sycl::is_device_copyable<Vouched> : std::true_type {};

struct Function {
  int& total;     // warning: the kernel captures 'total' by reference
  Handle handle;  // warning: the kernel captures 'handle', whose type 'Handle' is not device copyable
  void operator()() const { total = handle.number; }
};

struct Solver {
  int* data;
  void submit(sycl::queue& queue, int& count, const std::pair<Vouched, int>& vouched, Handle handle) {
    queue.single_task([=] { *data = 1; });          // warning: the kernel captures 'this'
    queue.single_task([*this] { *data = 1; });
    queue.single_task([&] { ++count; });            // warning: the kernel captures 'count' by reference
    const auto inner = [&count] { return count; };  // warning: the kernel captures 'count' by reference
    queue.single_task([inner, out = data](sycl::kernel_handler) { *out = inner(); });
    queue.single_task([out = data, vouched] { *out = vouched.first.number; });
    queue.single_task([out = data, handle] { *out = handle.number; });  // warning: the kernel captures 'handle', whose
    queue.single_task([out = data, hydrated = Hydrated()] { *out = hydrated.number; });
    queue.single_task(Function{count, handle});
#ifndef __SYCL_DEVICE_ONLY__
    queue.single_task([] {});  // warning: a device pass does not see this kernel
#endif
  }
};
