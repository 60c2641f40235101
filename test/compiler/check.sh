#!/usr/bin/env bash
# usage: check.sh <check> <build folder> <the project's C++ compiler> [argument]
# Uses sluice-c++ as its users would. The environment names Level Zero's test driver, if there is one.
set -euo pipefail
# shellcheck source=test/checks.sh
source "$(dirname "$0")/../checks.sh"

check=$1 build=$2 cxx=$3 argument=${4-}
here=$(cd "$(dirname "$0")" && pwd)
sluice=$build/bin/sluice-c++
work=$(mktemp -d "${TMPDIR:-/tmp}/sluice test.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"

refusal_of() { if "$@" 2>&1; then fail "this should have failed: $*"; fi; }

takes_a_compilers_options() {
  mkdir 'some folder'
  echo '#define ANSWER (BASE + 2)' >'some folder/answer.h'
  printf '#include "answer.h"\nint main() { return ANSWER != 42; }\n' >plain.cpp
  echo "-I 'some folder' @more.rsp" >options.rsp
  echo '"-DBASE=(8 * 5)" -fsycl -Xsycl-target-backend=nvptx64-nvidia-cuda --cuda-gpu-arch=sm_80' >more.rsp

  expect "$("$sluice" --version)" 'clang version 22'
  expect "$("$sluice" @options.rsp -E plain.cpp)" '((8 * 5) + 2)'
  "$sluice" @options.rsp -MMD -c plain.cpp
  expect "$(cat plain.d)" 'plain.o: plain.cpp some\ folder/answer.h'
  "$sluice" plain.o && ./a.out
  "$sluice" @options.rsp -x c++ - -o piped <plain.cpp && ./piped

  expect "$(refusal_of "$sluice" -fsycl-targets=amdgcn plain.o)" "unknown SYCL target 'amdgcn'"
  expect "$(refusal_of "$sluice" -fsycl-targets=nvptx64 --cuda-path=. plain.o)" libdevice
  expect "$(refusal_of env SLUICE_CLANG=./absent "$sluice" plain.o)" SLUICE_CLANG
  expect "$(refusal_of "$sluice" -c absent.cpp)" absent.cpp
  echo @loop.rsp >loop.rsp
  expect "$(refusal_of "$sluice" @loop.rsp)" 'includes itself'
}

takes_what_dpcpp_takes() {
  cat >habits.cpp <<'END'
#if !defined(SYCL_LANGUAGE_VERSION) || defined(__SYCL_COMPILER_VERSION) != defined(LIKE)
#error the macros are wrong
#endif
#include <CL/sycl.hpp>
#include <immintrin.h>
#include <omp.h>
#include <tbb/task_arena.h>
namespace sycl = cl::sycl;
static sycl::ext::oneapi::experimental::device_global<int> own;
SYCL_EXTERNAL int others_and_id();
int main() {
  sycl::queue q;
  const int seven = 7;
  q.copy(&seven, own).wait();
  q.parallel_for(sycl::nd_range<1>(2, 2), [](sycl::nd_item<1> item) [[intel::kernel_args_restrict]] {
    if (item.get_local_id(0) == 1) printf("%s %5.1f%% %lld %zu|%d\n", own == 7 ? "text" : "no", 2.5F, -(1LL << 40), sizeof(int), others_and_id());
  }).wait();
  std::ostringstream() << std::setw(2) << omp_get_max_threads() << tbb::this_task_arena::max_concurrency();
}
END
  cat >other.cpp <<'END'
#include <sycl/sycl.hpp>
static sycl::ext::oneapi::experimental::device_global<int> own{40};
SYCL_EXTERNAL int others_and_id() { return own + sycl::khr::this_nd_item<1>().get_global_id(0); }
END
  "$sluice" -fsycl -fsycl-targets=spir64 -O1 -Werror -Wno-sycl-strict -qopenmp -xHost -qtbb --like-dpcpp -DLIKE \
    habits.cpp other.cpp -lsycl
  local device
  for device in tbb ${ZE_ENABLE_ALT_DRIVERS+level_zero}; do
    expect "$(ONEAPI_DEVICE_SELECTOR=$device:* ./a.out)" 'text   2.5% -1099511627776 4|41'
  done
  head -3 habits.cpp >macros.cpp
  local mode
  for mode in -c -fsyntax-only -E -M; do "$sluice" $mode macros.cpp >/dev/null; done
  expect "$("$sluice" -E -v -x c++ /dev/null 2>&1)" /core/include
}

shows_build_tools_what_device_passes_read() {
  command -v ccache >/dev/null || skip "ccache is not installed"
  export CCACHE_DIR=$work/cache
  printf '#include <sycl/range.hpp> // as in <sycl/sycl.hpp>\n#ifdef __SYCL_DEVICE_ONLY__\n#include "only.hpp"\n#endif\n' >a.cpp
  misses_after() { SLUICE_TARGETS=$1 ccache "$sluice" -MMD -c a.cpp && ccache --print-stats | grep -w cache_miss | cut -f2; }
  write_header() { echo "int value = $1;" >only.hpp; }
  # Or it would distrust files that have just changed.
  export CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime
  write_header 1
  [[ $(misses_after none; misses_after spir64; misses_after spir64) == $'1\n2\n2' ]] || fail "the targets are not seen"
  expect "$(cat a.d)" only.hpp
  expect "$("$sluice" -MM a.cpp)" only.hpp
  write_header 2
  [[ $(misses_after spir64) == 3 ]] || fail "a device pass's header is not seen"
}

# expect_at_marked_lines <file> <error|warning> <the compiler's output>
expect_at_marked_lines() {
  local line marked=0
  while IFS= read -r line; do
    expect "$(grep "$1:${line%%:*}:" <<<"$3")" "${line#*// }"
    marked=$((marked + 1))
  done < <(grep -n "// $2:" "$here/$1")
  [[ $(grep -E '^[^ ].*: (error|warning): ' <<<"$3" | cut -d: -f2 | sort -u | wc -l) == "$marked" ]] ||
    fail "other lines are reported: $3"
}

refuses_what_a_device_cannot_run() {
  local errors
  errors=$(refusal_of "$sluice" -fsycl-targets=spir64 -x c++ -c "$here/refused.inc" -o refused.o)
  [[ ! -e refused.o ]] || fail "an object was written"
  expect "$errors" "in the kernel 'submit(sycl::queue&, int*, Shape const*)::misfit'"
  expect_at_marked_lines refused.inc error "$errors"
}

refuses_kernels_that_differ_between_passes() {
  local errors
  errors=$(refusal_of "$sluice" -fsycl-targets=spir64 -x c++ -c "$here/unmatched.inc")
  expect_at_marked_lines unmatched.inc error "$errors"
}

warns_of_doubtful_captures() {
  local warnings
  warnings=$("$sluice" -fsycl-targets=spir64 -Werror -x c++ -c "$here/warned.inc" 2>&1) || fail "$warnings"
  expect_at_marked_lines warned.inc warning "$warnings"
}

explains_a_wrong_accessor_or_kernel_briefly() {
  local mistake errors
  for mistake in 'sycl::accessor a(b, h, sycl::range(2), sycl::read_only)' 'h.parallel_for(4, [](sycl::nd_item<1>) {})'; do
    printf '#include <sycl/sycl.hpp>\nvoid f(sycl::buffer<int, 2> b, sycl::handler& h) { %s; }\n' "$mistake" >wrong.cpp
    errors=$(refusal_of "$sluice" -fsycl-targets=spir64 -c wrong.cpp)
    expect "$errors" wrong.cpp:2:
    [[ $(grep -cE ': (error|note): ' <<<"$errors") -le 8 ]] || fail "too many messages: $errors"
  done
}

checks_attributes() {
  local output
  # The attributes are in a header only, and its folder is the system's.
  mkdir library
  cat >library/kernel.hpp <<'END'
#include <sycl/sycl.hpp>
inline void halve(sycl::queue queue, double* x) {
  queue.single_task([=]() [[sycl::device_has(sycl::aspect::cpu), SIZES]] { *x /= 2; });
}
END
  printf '#include <kernel.hpp>\nint main() { halve(sycl::queue(), nullptr); }\n' >main.cpp
  output=$("$sluice" -isystem library -DSIZES= -c main.cpp 2>&1)
  expect "$output" 'library/kernel.hpp:3: warning: '
  expect "$output" 'needs aspect::fp64, which its device_has does not list'
  [[ $(wc -l <<<"$output") == 1 ]] || fail "expected one warning: $output"

  local compile=("$sluice" -fsycl-targets=spir64 -isystem library -c main.cpp)
  expect "$(refusal_of "${compile[@]}" '-DSIZES=sycl::reqd_sub_group_size(8),sycl::reqd_sub_group_size(16)')" \
    'kernel.hpp:3: error: the kernel has the attribute reqd_sub_group_size twice'
  expect "$(refusal_of "${compile[@]}" '-DSIZES=sycl::reqd_work_group_size(4,0)')" a_size_must_be_positive
}

chooses_a_device_that_runs_its_kernels() {
  [[ ${ZE_ENABLE_ALT_DRIVERS-} ]] || skip "there is no Level Zero test driver"
  cat >main.cpp <<'END'
#include <iostream>
#include <sycl/sycl.hpp>
int main() {
  for (const sycl::device& device : sycl::device::get_devices()) std::cout << device.get_backend() << ' ';
  sycl::queue queue;
  queue.single_task([] {});
  queue.parallel_for(sycl::nd_range<1>(1, 1), [](sycl::nd_item<1>) [[sycl::reqd_sub_group_size(1)]] {}).wait();
  std::cout << "chose " << queue.get_backend();
}
END
  cat >from_source.cpp <<'END'
#include <sycl/ext/oneapi/experimental/kernel_compiler.hpp>
namespace syclex = sycl::ext::oneapi::experimental;
void unused(sycl::context in) { syclex::create_kernel_bundle_from_source(in, syclex::source_language::opencl, ""); }
END
  export CUDA_VISIBLE_DEVICES=
  # The test driver's GPU runs one of the two kernels, but has no sub-groups of one.
  "$sluice" -fsycl-targets=spir64 main.cpp -o with-spirv
  expect "$(./with-spirv)" ext_oneapi_level_zero
  expect "$(./with-spirv)" 'chose ext_sluice_tbb'

  "$sluice" -fsycl-targets=native_cpu -c main.cpp
  "$sluice" main.o -o without
  [[ $(./without) == 'ext_sluice_tbb chose ext_sluice_tbb' ]] || fail "a useless device is listed: $(./without)"
  expect "$(SLUICE_LOG=info ./without 2>&1)" 'code for the TBB device alone'
  expect "$(ONEAPI_DEVICE_SELECTOR='*:*' ./without)" ext_oneapi_level_zero
  "$sluice" -fsycl-targets=none main.o from_source.cpp -o with-source
  expect "$(./with-source)" ext_oneapi_level_zero
}

builds_a_project() {
  local folder includes=() output
  while IFS= read -r folder; do includes+=("-I$folder"); done <"$build/lib/sluice/include-folders"
  "$cxx" -std=c++17 -fPIC "${includes[@]}" -c "$here/project/plain.cpp"
  cmake -S "$here/project" -B made -DCMAKE_CXX_COMPILER="$sluice" -DPLAIN_OBJECT="$work/plain.o" >/dev/null
  cmake --build made >/dev/null
  grep -rq library.hpp made --include='*.d' --include=.ninja_deps || fail "the header is not a dependency"
  expect "$(ONEAPI_DEVICE_SELECTOR='tbb:*' made/program)" 'tbb 42 49 -5'

  # Only the device lacks the function: the host has it from the project's compiler.
  "$cxx" -std=c++17 -fPIC "${includes[@]}" -c "$here/project/external.cpp"
  output=$(refusal_of "$sluice" made/CMakeFiles/program.dir/main.cpp.o external.o plain.o made/libshared.so -o broken)
  expect "$output" "main.cpp:9:"
  expect "$output" "SYCL_EXTERNAL function 'doubled_successor(int)'"
  [[ ! -e broken ]] || fail "a program without its device code was left"

  [[ ${ZE_ENABLE_ALT_DRIVERS-} ]] || skip "it runs on the TBB device; there is no Level Zero test driver"
  export ONEAPI_DEVICE_SELECTOR='level_zero:*' SYCL_CACHE_PERSISTENT=1 SYCL_CACHE_DIR=$work/cache SLUICE_LOG=debug
  for rank in 1 2 3; do made/program >"rank$rank" 2>/dev/null & done
  wait
  for rank in 1 2 3; do expect "$(cat "rank$rank")" 'level_zero 42 49 unsupported: the kernel'; done
  expect "$(cat rank1)" 'Compile it with sluice-c++'
  local entries=(cache/*)
  [[ ${#entries[@]} == 2 ]] || fail "expected one cache entry for each image: ${entries[*]}"
  expect "$(made/program 2>&1)" 'took a program'

  truncate -s -100 "${entries[0]}"
  printf 'junk' | dd of="${entries[1]}" bs=1 seek=200 conv=notrunc status=none
  expect "$(made/program 2>log)" 'level_zero 42 49'
  [[ $(grep -c 'is damaged' log) == 2 ]] || fail "the damage went unnoticed: $(cat log)"
  [[ $(made/program 2>&1 | grep -c 'took a program') == 2 ]] || fail "the entries were not replaced"

  # A new entry pushes out the one that was used longest ago, and nothing of the user's.
  local old=cache/0123456789abcdef.program recent=cache/fedcba9876543210.program
  truncate -s 600K $old $recent cache/notes.program
  touch -d '2 days ago' $old cache/notes.program
  touch -d yesterday $recent
  rm "${entries[0]}"
  expect "$(SLUICE_CACHE_SIZE=1M made/program 2>log)" 'level_zero 42 49'
  [[ ! -e $old && -e $recent && -e cache/notes.program && -e ${entries[0]} && -e ${entries[1]} ]] ||
    fail "the cache was trimmed wrongly: $(ls cache)"

  expect "$(SYCL_CACHE_DIR=$work/plain.o/cache made/program 2>log)" 'level_zero 42 49'
  expect "$(cat log)" SYCL_CACHE_DIR
}

runs_the_kernels_beside_one_that_the_driver_refuses() {
  [[ ${OCL_ICD_VENDORS-} ]] || skip "there is no OpenCL driver that takes SPIR-V"
  "$sluice" -fsycl-targets=spir64 -x c++ "$here/isolated.inc"
  local output
  output=$(ONEAPI_DEVICE_SELECTOR='opencl:*' ./a.out 2>log)
  [[ $output != 'ran 1 ran 2 ran 3 ' ]] || skip "this driver has OpSizeOf"
  expect "$output" 'ran 1 refused ran 3 '
}

builds_for_the_gpus_that_are_named() {
  [[ -x $argument ]] || skip "ptxas was not found"
  cat >main.cpp <<'END'
#include <cstdio>
#include <sycl/sycl.hpp>
void mix(float* __restrict out, const float* __restrict in) {
  *out = sycl::pow(in[0], in[1]) / in[2] + std::exp(in[3]);
}
int main() {
  sycl::queue queue;
  sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue.get_context());
  float* x = sycl::malloc_shared<float>(5, queue);
  x[1] = -2, x[2] = 3, x[3] = 4, x[4] = 0;
  queue.single_task([=] { mix(x, x + 1); }).wait_and_throw();
  std::printf("%.2f on %s", *x, queue.get_device().is_gpu() ? "a GPU" : "the CPU");
}
END
  SLUICE_DUMP_DEVICE_CODE=code "$sluice" -g -ffast-math -fsycl-targets=nvidia_gpu_sm_90,nvidia_gpu_sm_80 \
    --offload-arch=sm_86,sm_1000 main.cpp 2>log
  expect "$(cat log)" 'warning: no machine code for sm_1000'
  expect "$(echo code/*.cubin)" 'code/main.cpp.0.sm_80.cubin code/main.cpp.0.sm_86.cubin code/main.cpp.0.sm_90.cubin'
  local ptx output
  ptx=$(cat code/*.ptx)
  for text in $'.target sm_80\n' div.approx.ftz.f32 lg2.approx.ftz.f32 ld.global.nc 'main.cpp"'; do expect "$ptx" "$text"; done
  grep -qP '^\t\.loc\t\d+ 4 ' <<<"$ptx" || fail "no code is from line 4: $ptx"
  expect "$(refusal_of "$sluice" --offload-arch=sm_8x -c main.cpp)" "'sm_8x' is not an architecture"

  [[ -e $build/lib/cuda-test-driver ]] || skip "it compiles; there is no CUDA test driver"
  export LD_LIBRARY_PATH=$build/lib/cuda-test-driver${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  export ONEAPI_DEVICE_SELECTOR='cuda:*;tbb:*' SLUICE_LOG=info
  output=$(SLUICE_TEST_GPUS=89 ./a.out 2>&1)
  expect "$output" 'runs no machine code for sm_86'
  expect "$output" '-1.00 on a GPU'
  output=$(SLUICE_TEST_GPUS=120,90 ./a.out 2>&1)
  expect "$output" '-1.00 on a GPU'
  [[ $output != *'machine code'* ]] || fail "code was loaded that the first GPU cannot run: $output"
  expect "$(SLUICE_TEST_GPUS=61,75 ./a.out 2>&1)" '-1.00 on the CPU'
  expect "$(SLUICE_TEST_GPUS=75 ONEAPI_DEVICE_SELECTOR='cuda:*' refusal_of ./a.out)" 'Compile it with --offload-arch=sm_75'
}

# The kernel suite's code, which the build has dumped.
makes_valid_spirv() {
  [[ -x $argument ]] || skip "no spirv-val that knows LLVM 22's output was found"
  for module in "$build"/test/kernels/device-code/*.spv; do "$argument" --target-env spv1.2 "$module"; done
}

makes_valid_ptx() {
  [[ -x $argument ]] || skip "ptxas was not found"
  for module in "$build"/test/kernels/device-code/*.ptx; do "$argument" -O0 -arch=sm_80 "$module" -o code; done
}

"$check"
