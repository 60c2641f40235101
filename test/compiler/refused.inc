// Each marked line must get the error that its comment names, and no other line any.
#include <sycl/sycl.hpp>

int only_on_the_host(int);
int counter = 1;
int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
struct Shape {
  virtual int corners() const = 0;
};

inline int helper(int x) {
  return only_on_the_host(x);  // error: 'only_on_the_host(int)' has no code for devices
}

void submit(sycl::queue& queue, int* data, const Shape* shape) {
  queue.single_task<class misfit>([=] {
    if (data[0] < 0) throw 1;          // error: a device cannot throw
    data[1] = helper(data[0]);
    data[2] = counter;                 // error: a device cannot use the host's variable 'counter'
    data[3] = shape->corners();        // error: a device cannot call a virtual function
    data[4] = fibonacci(data[4]);      // error: a device cannot call the recursive
    *(int**)data = new int;            // error: a device cannot allocate
  });
}
