// The second kernel is valid SPIR-V that PoCL cannot translate, and valid LLVM IR that makes invalid PTX.
#include <cstdio>
#include <sycl/sycl.hpp>

unsigned __spirv_SizeOf(int*);

int main() {
  sycl::queue queue([](const sycl::exception_list& errors) { std::rethrow_exception(*errors.begin()); });
  int* number = sycl::malloc_shared<int>(1, queue);
  const auto run = [&](auto kernel) {
    try {
      queue.single_task(kernel).wait_and_throw();
      std::printf("ran %d ", *number);
    } catch (const sycl::exception& error) {
      std::printf("%s ", error.code() == sycl::errc::build ? "refused" : error.what());
    }
  };
  run([=] { *number = 1; });
  run([=] {
#if defined(__SPIRV__)
    *number = __spirv_SizeOf(number) / 4;
#elif defined(__NVPTX__)
    asm volatile("no.such.instruction %0;" : "=r"(*number));
#else
    *number = 2;
#endif
  });
  run([=] { *number = 3; });
}
