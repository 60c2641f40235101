# shellcheck shell=bash
# How the tests that are shell scripts end. CTest takes status 77 for a skip.

fail() { echo "failed: $*" >&2; exit 1; }
skip() { echo "skipped: $*"; exit 77; }
expect() { [[ $1 == *"$2"* ]] || fail "expected '$2' in: $1"; }
