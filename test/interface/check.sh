#!/usr/bin/env bash
# usage: check.sh <check> <build folder> [clang]
# Holds the library to the binary interface of docs/contributing.md. `update` rewrites the stored description.
set -euo pipefail
# shellcheck source=test/checks.sh
source "$(dirname "$0")/../checks.sh"

check=$1 build=$(realpath "$2") clang=${3-}
here=$(dirname "$(realpath "$0")")
includes=("-I$here/../../core/include" "-I$here/../../interop/include")
library=$build/lib/libsluice.so
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

definitions_in() { nm --dynamic --defined-only --without-symbol-versions "$1" | awk '$2 ~ /[TBD]/ { print $3 }' | sort; }

# Each description is named for the version that must grow before it may change.
soname=$(objdump -p "$library" | awk '$1 == "SONAME" { print $2 }')
structures=structures.$(grep -ohP 'shared_structures_version = \K\d+' -r "$here/../../core/include")

describe() {
  command -v abidw >/dev/null || skip "abigail-tools is not installed"
  local options=(--no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --no-parameter-names
    --type-id-style hash)
  abidw "${options[@]}" "$library" | grep -v SLUICE_PRIVATE_ >"$soname.abi"
  abidw "${options[@]}" --suppressions "$here/structures.abignore" "$build/lib/libshared-structures.so" |
    sed "s| path='[^']*'||" >"$structures.abi"
}

update() {
  describe
  for file in "$soname.abi" "$structures.abi"; do
    [[ ! -e $here/$file ]] || abidiff --no-added-syms "$here/$file" "$file" ||
      fail "this change would break built programs: see docs/contributing.md"
  done
  rm -f "$here"/*.abi
  cp ./*.abi "$here"
}

is_as_described() {
  describe
  for file in "$soname.abi" "$structures.abi"; do
    abidiff "$here/$file" "$file" || fail "the interface has changed; if that is meant, run tools/dev interface"
  done
}

has_nothing_of_its_dependencies_or_lower_layers() {
  local file
  for file in "$library" "$build"/lib/libsluice-checker.so "$build"/lib/sluice/libsluice-*.so; do
    [[ -e $file ]] || continue
    nm --dynamic --defined-only --demangle "$file" >symbols
    [[ -s symbols ]] || fail "$file exports nothing"
    if grep -E '\b(tbb|fmt|spdlog|boost|sluice::graph|sluice::memory)::' symbols; then fail "$file exports these"; fi
  done
}

has_all_that_the_headers_declare() {
  [[ -x $clang ]] || skip "clang 22 is not installed"
  "$clang" -std=c++17 "${includes[@]}" -fsyntax-only -Xclang -ast-dump=json -Xclang -ast-dump-filter=sycl \
    "$here/structures.cpp" | grep -oP '"mangledName": "\K[^"]+' | sort -u >declared
  definitions_in "$build/test/lib/libsluice.so" | comm -12 - declared >needed
  [[ -s needed ]] || fail "no declaration was found"
  if definitions_in "$library" | comm -23 needed - | c++filt | grep .; then fail "add these to cmake/exports.map.in"; fi
}

# Another release of spdlog has the same names with other layouts. Here each name is a page of zeros.
uses_nothing_of_the_applications_spdlog() {
  nm --defined-only "$library" | awk '$3 ~ /^_Z[A-Z]*6spdlog[A-Za-z0-9_]*$/ { print "char " $3 "[4096];" }' | sort -u >other.c
  [[ -s other.c ]] || fail "the library has no spdlog"
  cc -shared -fPIC other.c -o other.so
  expect "$(LD_PRELOAD=./other.so SLUICE_LOG=loud "$build/bin/sluice-ls" 2>&1)" '[sluice] warning: '
}

refuses_a_plugin_of_another_version() {
  mkdir -p lib/sluice
  cp "$library".* lib
  for version in 'const char sluice_plugin_version[] = "0.0.1";' ''; do
    cc -shared -fPIC -xc - -o lib/sluice/libsluice-opencl.so <<<"$version void sluice_open_plugin() { __builtin_trap(); }"
    LD_PRELOAD=lib/$soname "$build/bin/sluice-ls" >devices 2>log
    expect "$(cat log)" 'libsluice-opencl.so belongs to another version of Sluice'
    expect "$(cat devices)" '[tbb:0]'
  done
}

refuses_a_program_with_newer_structures() {
  local status=0
  c++ -std=c++17 "${includes[@]}" -xc++ - -L"$build/lib" -lsluice -Wl,-rpath,"$build/lib" <<'END'
#include <sycl/detail/kernel_launch.hpp>
using namespace sycl::detail;
const kernel_type kernel{};
const kernel_registration registration{kernel, shared_structures_version + 1};
int main() {}
END
  ./a.out 2>log || status=$?
  expect "$status: $(cat log)" '127: Sluice'
  expect "$(cat log)" 'is older than the headers'
}

"$check"
