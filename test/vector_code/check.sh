#!/usr/bin/env bash
# usage: check.sh <check> <sluice-c++>
# Builds small programs for the TBB device, and looks at how their kernels were compiled.
set -euo pipefail
# shellcheck source=test/checks.sh
source "$(dirname "$0")/../checks.sh"

check=$1
sluice=("$2" -fsycl-targets=native_cpu -Rpass=sluice)
work=$(mktemp -d "${TMPDIR:-/tmp}/sluice test.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"

# Writes main.cpp: the given text, which defines `value(item)`, and a kernel that adds up over sub-groups of 8.
# The program prints what the last of 20 work-items got, which is in a sub-group of 4.
write_program() {
  { echo '#include <sycl/sycl.hpp>'; cat; cat <<'END'; } >main.cpp
#include <cstdio>
int main() {
  int sums[20];
  sycl::queue().parallel_for<class Sums>(sycl::nd_range<1>(20, 20), [sums = &sums[0]](sycl::nd_item<1> item)
      [[sycl::reqd_sub_group_size(8)]] {
    sums[item.get_global_id(0)] = sycl::reduce_over_group(item.get_sub_group(), value(item), sycl::plus<>());
  }).wait_and_throw();
  std::printf("sums %d %d\n", sums[0], sums[19]);
}
END
}

is_a_device_pass_at_every_level() {
  write_program <<'END'
inline int value(sycl::nd_item<1>) {
#ifdef __SYCL_DEVICE_ONLY__
  return 10;
#else
  return 1;
#endif
}
END
  expect "$("${sluice[@]}" -O2 main.cpp 2>&1)" "the kernel 'main::Sums' runs as vector code, in lanes of 8 with avx512"
  expect "$(./a.out)" 'sums 80 40'
  expect "$(SLUICE_TBB_VECTOR_BITS=0 ./a.out)" 'sums 8 4'
  expect "$("${sluice[@]}" -O0 main.cpp 2>&1)" 'runs on fibers, because the build is for debugging'
  expect "$(./a.out)" 'sums 80 40'
}

takes_code_for_other_devices() {
  write_program <<'END'
inline int value(sycl::nd_item<1>) {
  int result = 0;
#if defined(__SYCL_DEVICE_ONLY__) && defined(INSISTS)
  result = __nvvm_read_ptx_sreg_laneid();
#elif defined(__SYCL_DEVICE_ONLY__)
#if defined(__NVPTX__)
  result = 2;
#elif defined(__SPIR__)
  result = 3;
#endif
#else
  result = 1;
#endif
  return result;
}
END
  local remarks
  remarks=$("${sluice[@]}" -O2 main.cpp 2>&1)
  expect "$remarks" 'has branches for PTX and SPIR-V alone'
  expect "$remarks" 'runs as vector code'
  expect "$(./a.out)" 'sums 8 4'
  expect "$("${sluice[@]}" -O2 -DINSISTS main.cpp 2>&1)" 'does not compile for it: main.cpp:5:'
  expect "$(./a.out)" 'sums 8 4'
}

tells_a_missing_branch_from_a_missing_return() {
  write_program <<'END'
enum class Colour { red, green };
int wavelength(Colour colour) {
  if (colour == Colour::red) return 700;
  if (colour == Colour::green) return 530;
}
inline int value(sycl::nd_item<1>) {
#ifndef __SYCL_DEVICE_ONLY__
  return 1;
#elif defined(__NVPTX__) || defined(ANY_DEVICE)
  return 10;
#endif
}
END
  "${sluice[@]}" -O2 -w -DANY_DEVICE main.cpp
  expect "$(./a.out)" 'sums 80 40'
  expect "$("${sluice[@]}" -O2 main.cpp 2>&1)" 'the device-only code returns no value at main.cpp:13 '
  expect "$(./a.out)" 'sums 8 4'
}

falls_back_and_says_why() {
  write_program <<'END'
static int step = 1;
static const int set_up = step = 3;
inline int value(sycl::nd_item<1>) { return step; }
END
  local remarks
  remarks=$("${sluice[@]}" -O2 main.cpp 2>&1)
  expect "$remarks" 'main.cpp:4:'
  expect "$remarks" "runs on fibers, as the host pass compiled it, because it uses the static variable 'step'"
  expect "$(./a.out)" 'sums 24 12'
}

weighs_scattered_stores_against_arithmetic() {
  cat >main.cpp <<'END'
#include <cstdio>
#include <sycl/sycl.hpp>
struct Particle { float x, y, z, vx, vy, vz; };
int main() {
  sycl::queue queue{sycl::property::queue::in_order()};
  Particle* const all = sycl::malloc_shared<Particle>(101, queue);
  float* const heights = sycl::malloc_shared<float>(101, queue);
  queue.parallel_for<class Place>(101, [=](int i) { all[i] = {0, float(i), 0, 1, 2, 3}; });
  queue.parallel_for<class Move>(101, [=](int i) { all[i].x += all[i].vx, all[i].y += all[i].vy; });
  queue.parallel_for<class Decay>(101, [=](int i) { all[i].z = sycl::exp(-all[i].x); });
  queue.parallel_for<class Read>(101, [=](int i) { heights[i] = all[i].y + all[i].z; }).wait();
  std::printf("heights %.2f %.2f\n", heights[0], heights[100]);
}
END
  local remarks
  remarks=$("${sluice[@]}" -O2 main.cpp 2>&1)
  expect "$remarks" "'main::Place' runs one work-item at a time, because it stores wide elements"
  expect "$remarks" "'main::Move' runs one work-item at a time, because it stores wide elements"
  expect "$remarks" "'main::Decay' runs as vector code"
  expect "$remarks" "'main::Read' runs as vector code"
  expect "$(./a.out)" 'heights 2.37 102.37'
}

links_external_functions() {
  write_program <<<'SYCL_EXTERNAL int value(sycl::nd_item<1> item);'
  cat >value.cpp <<'END'
#include <sycl/sycl.hpp>
SYCL_EXTERNAL int value(sycl::nd_item<1> item) {
  return sycl::exclusive_scan_over_group(item.get_group(), 1, sycl::plus<>());
}
END
  "${sluice[@]}" -O2 -c main.cpp value.cpp
  expect "$("${sluice[0]}" main.o value.o 2>&1)" 'runs as vector code'
  expect "$(./a.out)" 'sums 28 70'
  "${sluice[@]}" -O0 -c value.cpp
  expect "$("${sluice[0]}" main.o value.o 2>&1)" 'compiled with other options'
  expect "$(./a.out)" 'sums 28 70'
}

names_kernels_and_lines() {
  write_program <<<'inline int value(sycl::nd_item<1> item) { return *(volatile int*)item.get_global_id(0); }'
  "${sluice[@]}" -O2 -g -gdwarf-4 -c main.cpp 2>/dev/null
  objdump --disassemble='main::Sums [avx2]' --line-numbers main.o >listing
  expect "$(cat listing)" '<main::Sums [avx2]>:'
  expect "$(cat listing)" '/main.cpp:2'
}

"$check"
