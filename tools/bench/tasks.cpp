// The task graphs of the peers, in standard SYCL.

#include "sycl_support.hpp"
#include "task_cases.hpp"

int main(int argc, char** argv) {
  return bench::run_cases(argc, argv, bench::task_cases<bench::SyclTasks>());
}
