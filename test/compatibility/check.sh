#!/usr/bin/env bash
# usage: check.sh <check> <build folder> <a release's folder>
# Uses what that release stored with today's library and tools. The environment may name the test drivers.
set -euo pipefail
# shellcheck source=test/checks.sh
source "$(dirname "$0")/../checks.sh"

check=$1 build=$2 release=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

results='refused -15 2016 42 -14'
link_objects() { "$build/bin/sluice-c++" "$release"/objects/*.o -o program; }

objects_run_on_the_tbb_device() {
  link_objects
  expect "$(ONEAPI_DEVICE_SELECTOR='tbb:*' ./program)" "tbb $results"
}

objects_run_on_cuda() {
  [[ -e $build/lib/cuda-test-driver ]] || skip "there is no CUDA test driver"
  link_objects
  expect "$(ONEAPI_DEVICE_SELECTOR='cuda:*' ./program)" "cuda $results"
}

objects_run_on_level_zero_from_their_cached_programs() {
  [[ ${ZE_ENABLE_ALT_DRIVERS-} ]] || skip "there is no Level Zero test driver"
  link_objects
  cp -r "$release/cache" .
  export ONEAPI_DEVICE_SELECTOR='level_zero:*' SYCL_CACHE_PERSISTENT=1 SYCL_CACHE_DIR=cache
  expect "$(SLUICE_LOG=debug ./program 2>log)" "level_zero $results"
  expect "$(cat log)" 'took a program'
  [[ $(cat log) != *damaged* ]] || fail "an entry was not read: $(cat log)"
}

the_example_subscriber_hears_transfers() {
  [[ ${ZE_ENABLE_ALT_DRIVERS-} ]] || skip "there is no Level Zero test driver"
  link_objects
  mkdir transfers
  ONEAPI_DEVICE_SELECTOR='level_zero:*' TRANSFERS_DIR=transfers \
    SLUICE_SUBSCRIBERS=$build/lib/libreleased-subscriber.so ./program
  expect "$(cat transfers/* | od -An -td4 -w256 | tr -s ' ')" "$(seq -s ' ' 0 63)"
}

traces_open_whole() {
  expect "$("$build/bin/sluice-trace" report "$release/trace.json")" Reverse
  "$build/bin/sluice-trace" report "$release/trace.json" -o copy.json -o page.html
  python3 - "$release/trace.json" copy.json <<'END'
import json, sys

def holds(new, old):
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old

old, new = (json.load(open(name)) for name in sys.argv[1:])
lost = [event for event in old["traceEvents"] if not any(holds(each, event) for each in new["traceEvents"])]
assert not lost, lost
assert holds(new["otherData"]["processes"], old["otherData"]["processes"])
END
}

"$check"
