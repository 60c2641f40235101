#!/usr/bin/env bash
# Copies the built benchmarks, Sluice and the libraries that they need into one folder, for a machine that
# has only python3, a C++ runtime no older than this one's, and its own drivers. DPC++ stays behind.
#   pack.sh <build folder> <destination>
set -euo pipefail
shopt -s extglob nullglob

build=$1 pack=$2
mkdir -p "$pack/bench" "$pack/lib/sluice"
cp "$(dirname "$0")"/*.py "$pack"

programs=("$build"/bench/!(*dpcpp))
plugins=("$build"/lib/sluice/*.so)
for file in "${programs[@]}"; do strip -o "$pack/bench/${file##*/}" "$file"; done
for file in "${plugins[@]}"; do strip -o "$pack/lib/sluice/${file##*/}" "$file"; done

ldd "${programs[@]}" "${plugins[@]}" | sed -n 's/^\t.* => \(\/.*\) (0x.*/\1/p' | sort -u |
  grep -Ev '/lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|cuda)\.so' |
  while read -r file; do strip -o "$pack/lib/${file##*/}" "$file"; done

echo "packed $(du -sh "$pack" | cut -f1); on the other machine, run: python3 compare.py --help"
