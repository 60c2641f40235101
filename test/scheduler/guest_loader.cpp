// An application that knows nothing of SYCL, and loads a library that uses it several times over.
#include <dlfcn.h>

#include <cstdio>

int main(int, char** arguments) {
  for (int round = 1; round <= 3; ++round) {
    void* library = dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL);
    if (!library) return std::puts(dlerror()), 1;
    const int last = 100 * round;
    const int sum = reinterpret_cast<int (*)(int)>(dlsym(library, "sum_to"))(last);
    if (sum != last * (last + 1) / 2) return std::printf("the sum to %d is not %d\n", last, sum), 1;
    if (dlclose(library) != 0) return std::puts(dlerror()), 1;
  }
}
