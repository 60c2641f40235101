// The task graphs with StarPU's implicit data dependencies, on its CPU workers.

#include <starpu.h>

#include <cstdint>
#include <utility>

#include "../task_cases.hpp"
#include "host_arrays.hpp"

namespace {

template <class T>
class StarPuTasks {
 public:
  using Data = starpu_data_handle_t;

  StarPuTasks() = default;
  StarPuTasks(const StarPuTasks&) = delete;
  ~StarPuTasks() {
    for (Data handle : handles_) starpu_data_unregister(handle);
  }

  Data make(std::size_t count) {
    Data& handle = handles_.emplace_back();
    starpu_vector_data_register(&handle, STARPU_MAIN_RAM,
                                reinterpret_cast<std::uintptr_t>(arrays_.add(count)), std::uint32_t(count),
                                sizeof(T));
    return handle;
  }

  template <class Body, class... In>
  void submit(Body body, Data out, In... in) {
    static starpu_codelet codelet = make_codelet<Body>(std::index_sequence_for<In...>{});
    starpu_task* task = starpu_task_create();
    task->cl = &codelet;
    std::size_t slot = 0;
    for (Data handle : {out, in...}) task->handles[slot++] = handle;
    task->cl_arg = new Body{body};
    bench::check(starpu_task_submit(task) == 0);
  }

  template <class F>
  void run(F submit_all) {
    submit_all();
    starpu_task_wait_for_all();
  }

  const T* read(Data data) { return reinterpret_cast<const T*>(starpu_vector_get_local_ptr(data)); }

 private:
  template <class Body, std::size_t... Input>
  static starpu_codelet make_codelet(std::index_sequence<Input...>) {
    starpu_codelet codelet;
    starpu_codelet_init(&codelet);
    codelet.cpu_funcs[0] = [](void** buffers, void* argument) {
      const std::unique_ptr<Body> body{static_cast<Body*>(argument)};
      (*body)(reinterpret_cast<T*>(STARPU_VECTOR_GET_PTR(buffers[0])),
              reinterpret_cast<const T*>(STARPU_VECTOR_GET_PTR(buffers[1 + Input]))...);
    };
    codelet.nbuffers = 1 + sizeof...(Input);
    codelet.modes[0] = STARPU_RW;
    ((codelet.modes[1 + Input] = STARPU_R), ...);
    return codelet;
  }

  bench::HostArrays<T> arrays_;
  std::vector<Data> handles_;
};

}  // namespace

int main(int argc, char** argv) {
  starpu_conf configuration;
  starpu_conf_init(&configuration);
  configuration.ncuda = configuration.nopencl = 0;
  if (starpu_init(&configuration) != 0) return EXIT_FAILURE;
  const int status = bench::run_cases(argc, argv, bench::task_cases<StarPuTasks>());
  starpu_shutdown();
  return status;
}
