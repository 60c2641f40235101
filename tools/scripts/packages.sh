# shellcheck shell=bash disable=SC2034
# What tools/dev installs, and how: Debian's or Ubuntu's packages through apt, conda-forge's through
# micromamba into the user's cache folder.

cache=${XDG_CACHE_HOME:-~/.cache}/sluice

# Nothing builds without these.
build_packages=(g++ cmake ninja-build libtbb-dev libspdlog-dev libfmt-dev libboost-context-dev
  nlohmann-json3-dev libcli11-dev)
googletest_packages=(libgtest-dev libgmock-dev)
lint_packages=(clang-22 llvm-22-dev libclang-22-dev clang-format-22 clang-tidy-22 git python3)
# Without one of these there are fewer devices, tests or peers, and the build or the test says so.
compiler_packages=(clang-22 llvm-22-dev libclang-22-dev spirv-tools)
opencl_packages=(ocl-icd-opencl-dev pocl-opencl-icd)
test_packages=(libze-dev clang-tidy-22 spirv-headers spirv-tools libclblast-dev libopenmpi-dev openmpi-bin graphviz
  ccache libomp-22-dev chromium gdb python3 git make pkg-config dpkg-dev file abigail-tools)
bench_packages=(libstarpu-dev pkg-config python3)

# The conda-forge packages of each environment.
declare -A environments=(
  [pocl]='pocl-cpu'
  [xpti]='intel-sycl-rt=2025.3'
  [newest-tbb]='tbb-devel'
  [taskflow]='taskflow'
  [dpcpp]='dpcpp_linux-64=2025.3 intel-opencl-rt=2025.3'
)

say() { echo "tools/dev: $*" >&2; }
die() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null; }

is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status} ' "$1" 2>/dev/null) =~ (^| )installed ]]; }
is_offered() { [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]; }

# sudo may ask for a password only where someone can answer.
can_be_root() { ((EUID == 0)) || { have sudo && { [[ -t 0 ]] || sudo -n true 2>/dev/null; }; }; }

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=5
    -o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=0 "$@")
  if ((EUID == 0)); then "${command[@]}"; else sudo "${command[@]}"; fi >/dev/null
}

update_package_lists() {
  [[ ${lists_are_fresh-} ]] || apt_get update || say "some package lists could not be updated"
  lists_are_fresh=yes
}

# install_packages <required|optional> <package>...
install_packages() {
  local need=$1 package missing=() offered=() absent=()
  shift
  if ! have dpkg-query || ! have apt-get; then
    say "this is not Debian or Ubuntu; assuming that the equivalents of these are installed: $*"
    return
  fi
  for package; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0

  if ! can_be_root; then
    [[ $need == optional ]] || die "as root, run: apt-get install ${missing[*]}"
    say "going on without these, which only root can install: ${missing[*]}"
    return
  fi
  update_package_lists
  for package in "${missing[@]}"; do
    if is_offered "$package"; then offered+=("$package"); else absent+=("$package"); fi
  done
  if ((${#absent[@]})); then
    [[ $need == optional ]] || die "this distribution's package sources lack: ${absent[*]}"
    say "going on without these, which this distribution does not offer: ${absent[*]}"
  fi
  ((${#offered[@]})) || return 0

  say "installing ${offered[*]}"
  local install=(install -y --no-install-recommends "${offered[@]}")
  apt_get "${install[@]}" || apt_get "${install[@]}" && return
  [[ $need == optional ]] || die "apt-get could not install: ${offered[*]}"
  say "going on without these, which apt-get could not install: ${offered[*]}"
}

# A mark tells a whole environment from one whose installation was interrupted or asked for other packages.
has_environment() { [[ $(cat "$cache/$1/.complete" 2>/dev/null) == "${environments[$1]}" ]]; }

# install_environment <name> <what is lost without it>; fails, with a message, if it cannot be had.
install_environment() {
  local name=$1 loss=$2 packages attempt output
  has_environment "$name" && return
  read -ra packages <<<"${environments[$name]}"
  if ! have micromamba; then
    say "micromamba is not on the PATH, so conda-forge's ${packages[*]} cannot be installed: $loss"
    return 1
  fi
  install_packages optional ca-certificates
  say "installing conda-forge's ${packages[*]} into $cache/$name"
  for attempt in 1 2; do
    rm -rf "${cache:?}/$name"
    # With --quiet it would hide its errors too.
    if output=$(timeout 900 micromamba create --yes --prefix "$cache/$name" --channel conda-forge \
      "${packages[@]}" </dev/null 2>&1); then
      echo "${packages[*]}" >"$cache/$name/.complete"
      return
    fi
    tail -n 20 <<<"$output" >&2
    say "micromamba failed (attempt $attempt of 2)"
  done
  say "conda-forge's ${packages[*]} could not be installed: $loss"
  return 1
}

# ThreadSanitizer cannot see the synchronization inside a stock libtbb, and would report it as races.
# Builds the distribution's own source package of oneTBB, instrumented, into $cache/tsan-tbb.
install_instrumented_tbb() {
  local prefix=$cache/tsan-tbb work=$cache/tsan-tbb-work version
  have apt-get || return 1
  version=$(dpkg-query --show --showformat='${source:Version}' libtbb-dev) || return 1
  [[ $(cat "$prefix/.complete" 2>/dev/null) == "$version" ]] && return
  install_packages optional dpkg-dev
  say "building the source package onetbb with ThreadSanitizer into $prefix"
  rm -rf "$prefix" "$work"
  mkdir -p "$work/lists/partial"

  # Source lists of our own, for the archives that offer the binary package: the system's stay untouched.
  LC_ALL=C apt-cache madison libtbb-dev | awk '$NF == "Packages" {
    suite = component = $(NF - 2); sub("/[^/]*$", "", suite); sub(".*/", "", component)
    print "deb-src", $(NF - 3), suite, component }' | sort -u >"$work/sources.list"
  local apt=(apt-get -qq -o Acquire::Retries=5 -o "Dir::Etc::SourceList=$work/sources.list"
    -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
  if ! (cd "$work" && "${apt[@]}" update && "${apt[@]}" source onetbb &&
    cmake -S onetbb-*/ -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE='-O1 -g1' \
      -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DTBB_SANITIZE=thread -DTBB_TEST=OFF \
      -DTBB_STRICT=OFF -DTBB_ENABLE_IPO=OFF -DTBBMALLOC_BUILD=OFF &&
    cmake --build build --target install) >"$work/log" 2>&1; then
    tail -n 20 "$work/log" >&2
    return 1
  fi
  rm -rf "$work"
  echo "$version" >"$prefix/.complete"
}
