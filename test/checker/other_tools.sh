#!/usr/bin/env bash
# usage: other_tools.sh <check> <source folder> <library folder> <C++ compiler>
# Builds other_tools.cpp with the project's own compiler, for gdb or a sanitizer.
set -euo pipefail
# shellcheck source=test/checks.sh
source "$(dirname "$0")/../checks.sh"

check=$1 source=$2 libraries=$3 compiler=$4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

build() {
  echo 'int main() {}' | "$compiler" "$@" -xc++ - -o empty && ./empty || skip "no program with $* runs here"
  "$compiler" -std=c++17 "$@" -I"$source/core/include" -I"$source/interop/include" \
    "$source/test/checker/other_tools.cpp" -L"$libraries" -lsluice -Wl,-rpath,"$libraries" -pthread -o program
}

gdb_prints_values() {
  command -v gdb >/dev/null || skip "gdb is not installed"
  build -g
  local commands=() expression printed
  for expression in corner size colour block tile 'block[corner]' 'block[0][1]' 'tile[1]'; do
    commands+=(-ex "print $expression")
  done
  printed=$(gdb --batch --nx -x "$source/tools/gdb/sluice_printers.py" -ex 'break stop_here' -ex run -ex up \
    "${commands[@]}" --args ./program values 2>&1) || true
  [[ $printed != *ptrace* ]] || skip "gdb may not trace a program here"
  expect "$printed" '$1 = id{1, 0}
$2 = range{2, 2}
$3 = vec = {0.5, 1, 2}
$4 = accessor of range {2, 2} at {1, 1} = {[0][0] = 5, [0][1] = 6, [1][0] = 9, [1][1] = 10}
$5 = local_accessor of range {2} = {0.5, 9}
$6 = 9
$7 = 6
$8 = 9'
}

address_sanitizer_sees_usm_and_local_memory() {
  build -fsanitize=address
  export ASAN_OPTIONS=detect_leaks=0
  ./program correct
  expect "$(./program past-a-local-accessor 2>&1 || true)" "AddressSanitizer: use-after-poison"
  expect "$(./program freed-while-a-kernel-waits 2>&1 || true)" "AddressSanitizer: heap-use-after-free"
}

thread_sanitizer_is_silent_with_the_documented_suppressions() {
  build -g1 -fsanitize=thread
  grep -E '^(race|called_from_lib):' "$source/docs/working-with.md" >sluice.supp
  TSAN_OPTIONS=suppressions=sluice.supp:report_thread_leaks=0 ./program correct
}

"$check"
