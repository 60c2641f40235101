#!/usr/bin/env bash
# Builds and runs an application outside the checkout, from one form of the package.
#   consume.sh <find_package|pkg-config|deb|git> <Sluice's build folder>
set -euo pipefail

form=$1
build=$(realpath "$2")
here=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$here/application" "$scratch"
cd "$scratch"

require() {
  command -v "$1" >/dev/null || { echo "skipped: $1 is not installed"; exit 77; }
}

install_and_move() {
  cmake --install "$build" --prefix "$scratch/first" >/dev/null
  mv first "$1"
}

# The application must compute its sum, and find its plugins: as many devices as the build tree has.
check() {
  # The selector shows even the devices that run none of the application's kernels.
  ONEAPI_DEVICE_SELECTOR='*:*' "$1" | tee output
  [[ $(head -n 1 output) == "sum 285" ]]
  [[ $(tail -n +2 output | wc -l) == $("$build/bin/sluice-ls" | grep -c '^\[') ]]
}

check_tools() {
  diff <("$1/bin/sluice-ls") <("$build/bin/sluice-ls")
}

# build_and_check "<program>..." <CMake option>...
build_and_check() {
  local programs program
  read -ra programs <<<"$1"
  cmake -S application -B out "${@:2}"
  cmake --build out --parallel "$(nproc)" --target "${programs[@]}" 2>&1 | tee log
  if [[ -x $build/bin/sluice-c++ && $1 == *added* ]]; then grep -q "Squares' runs as vector code" log; fi
  for program in "${programs[@]}"; do check "out/$program"; done
}

case $form in
  find_package)
    install_and_move "moved prefix"
    if grep -rlIF -e "$build" -e "$(realpath "$here/../..")/" -e "$scratch" "moved prefix"/lib; then
      echo "these installed files name a folder of the build"
      exit 1
    fi
    build_and_check "linked added" -DCMAKE_PREFIX_PATH="$scratch/moved prefix"
    check_tools "moved prefix"
    ;;
  pkg-config)
    require pkg-config
    install_and_move moved
    read -ra flags < <(PKG_CONFIG_PATH=$scratch/moved/lib/pkgconfig pkg-config --cflags --libs sluice)
    "${CXX:-c++}" -std=c++17 application/main.cpp "${flags[@]}" -o program
    check ./program
    ;;
  deb)
    require dpkg-shlibdeps
    require file
    cpack --config "$build/CPackConfig.cmake" -B "$scratch"
    [[ $(dpkg-deb --field sluice_*.deb Depends) == *libtbb* ]]
    dpkg-deb --extract sluice_*.deb root
    build_and_check "linked added" -DCMAKE_PREFIX_PATH="$scratch/root/usr"
    check_tools root/usr
    ;;
  git)
    require git
    build_and_check "linked added" -DSLUICE_URL="file://$(git -C "$here" rev-parse --show-toplevel)" \
      -DSLUICE_COMMIT="$(git -C "$here" rev-parse HEAD)"
    ;;
  *)
    echo "consume.sh: unknown form '$form'" >&2
    exit 2
    ;;
esac
