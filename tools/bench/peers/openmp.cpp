// The task graphs with OpenMP's `task depend`.

#include "../task_cases.hpp"
#include "host_arrays.hpp"

namespace {

template <class T>
class OpenMpTasks {
 public:
  using Data = T*;

  Data make(std::size_t count) { return arrays_.add(count); }

  template <class Body>
  void submit(Body body, T* out) {
#pragma omp task depend(inout : out[0])
    body(out);
  }
  template <class Body>
  void submit(Body body, T* out, const T* a) {
#pragma omp task depend(inout : out[0]) depend(in : a[0])
    body(out, a);
  }
  template <class Body>
  void submit(Body body, T* out, const T* a, const T* b) {
#pragma omp task depend(inout : out[0]) depend(in : a[0], b[0])
    body(out, a, b);
  }
  template <class Body>
  void submit(Body body, T* out, const T* a, const T* b, const T* c) {
#pragma omp task depend(inout : out[0]) depend(in : a[0], b[0], c[0])
    body(out, a, b, c);
  }

  template <class F>
  void run(F submit_all) {
#pragma omp parallel
#pragma omp single
    submit_all();
  }

  const T* read(Data data) { return data; }

 private:
  bench::HostArrays<T> arrays_;
};

}  // namespace

int main(int argc, char** argv) { return bench::run_cases(argc, argv, bench::task_cases<OpenMpTasks>()); }
