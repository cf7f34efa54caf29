# Shared by the scripts beside it and by CI. Source it; it does not change directory.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
builds=${HAMOPT_BUILD_DIR:-$root/build}
jobs=${HAMOPT_JOBS:-$(getconf _NPROCESSORS_ONLN)}

example_packages=(make libeigen3-dev libcli11-dev libcsv-dev)
explorer_packages=("${example_packages[@]}" libboost-dev gnuplot-nox fonts-dejavu-core)
test_packages=("${explorer_packages[@]}" catch2 libcereal-dev libceres-dev libadolc-dev)
parallel_packages=(libopenmpi-dev openmpi-bin)

# install_missing PACKAGE...: installs those Debian packages that are not there yet.
install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt here. If the build fails, install your system's equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0

  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  # One unreachable source fails the update, though the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq >&2 || true
  if ! "${as_root[@]}" apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=120 \
    "${missing[@]}" >&2; then
    echo "That failed. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
}

# install_from_conda FOLDER PACKAGE...: for what Debian lacks.
install_from_conda() {
  if ! command -v micromamba >/dev/null; then
    echo "$2 comes from conda-forge: install micromamba, then run this again." >&2
    return 1
  fi
  micromamba create -qy -p "$1" -c conda-forge "${@:2}" >&2
}

# build_example NAME: builds it as $example_programs/NAME.
example_programs=$builds/example/examples
build_example() {
  cmake -S "$root" -B "$builds/example" -DBUILD_TESTING=OFF -DHAMOPT_EXAMPLES=ON >/dev/null
  cmake --build "$builds/example" --target "$1" >&2
}
