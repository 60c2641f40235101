#!/bin/bash
# usage: check_dangling_accessors.sh CLANG_TIDY CONFIG SOURCE [compiler option...]
# Passes if the check flags exactly the lines of SOURCE that end in "// flagged", and fails the run for them.
set -u
tidy=$1 config=$2 source=$3
shift 3

if output=$("$tidy" --quiet --experimental-custom-checks --config-file="$config" "$source" -- -std=c++17 "$@" 2>&1); then
  echo "clang-tidy passed a source with dangling accessors: $output"
  exit 1
fi
diff <(grep -n '// flagged$' "$source" | cut -d: -f1) \
  <(sed -nE 's/.*:([0-9]+):[0-9]+: error: .*/\1/p' <<< "$output" | sort -nu) || { echo "$output"; exit 1; }
