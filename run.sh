#!/usr/bin/env bash
# Installs what is missing, builds Slipstream, and runs it. `./run.sh --help` lists the forms.
set -euo pipefail

root=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
program=$root/build/slipstream
conda_folder=$root/.conda
packages=(
  g++ cmake dpkg-dev file ninja-build pkg-config libarchive-dev libassimp-dev libboost-thread-dev libcli11-dev
  libembree-dev libfmt-dev libgmock-dev libgtest-dev libhdf5-dev libhwloc-dev libisal-dev libmuparser-dev
  libtiff-dev libtomlplusplus-dev libvtk9-dev mpi-default-bin mpi-default-dev nlohmann-json3-dev zlib1g-dev
)

usage() {
  cat <<'END'
./run.sh                     install what is missing, build, and run the demo
./run.sh test [ctest flags]  the same set-up, then every test
./run.sh build               set up and build only; the program is build/slipstream
./run.sh package             the same, then build/slipstream_VERSION_ARCH.deb
./run.sh CASE.toml [flags]   set up, build, then `slipstream run CASE.toml [flags]`
./run.sh COMMAND [flags]     the same for any other command: run, sweep, scale, check, report, bench, devices, doctor, example
END
}

have() { command -v "$1" >/dev/null; }

missing_packages() {
  local package
  for package in "${packages[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || echo "$package"
  done
}

conda_tool() { type -P micromamba mamba conda | head -n 1 || true; }

is_recent_cmake() { [[ $(printf '3.25\n%s\n' "$1" | sort -V | head -n 1) == 3.25 ]]; }

# True where neither the installed CMake nor apt's can build the project, as on Ubuntu 22.04.
needs_newer_cmake() {
  local installed offered
  installed=$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p')
  offered=$(LC_ALL=C apt-cache policy cmake 2>/dev/null | sed -n 's/^ *Candidate: \([0-9]\)/\1/p')
  [[ -n $offered ]] && ! is_recent_cmake "$installed" && ! is_recent_cmake "$offered"
}

install_with_apt() {
  local as_root=()
  have apt-get || return 1
  if ((EUID != 0)); then
    # Ask for a password only if someone is there to type it, and conda offers no way round.
    have sudo && { sudo -n true 2>/dev/null || [[ -t 0 && -z $(conda_tool) ]]; } || return 1
    as_root=(sudo)
  fi
  echo "Installing with apt: $*"
  "${as_root[@]}" apt-get update -qq || true # One broken source need not stop the others.
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

install_with_conda() {
  if ! cmp -s "$root/environment.yml" "$conda_folder/environment.yml"; then
    [[ -n $(conda_tool) ]] || { echo "Updating $conda_folder needs conda, mamba or micromamba on the PATH." && exit 1; }
    echo "Installing from conda-forge into $conda_folder"
    rm -rf "$conda_folder" "$root/build/CMakeCache.txt"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
      "$(conda_tool)" env create --quiet --prefix "$conda_folder" --file "$root/environment.yml"
    cp "$root/environment.yml" "$conda_folder"
  fi
  export PATH=$conda_folder/bin:$PATH CMAKE_PREFIX_PATH=$conda_folder
  export CC=$conda_folder/bin/gcc CXX=$conda_folder/bin/g++ CUDAHOSTCXX=$conda_folder/bin/g++
}

install_missing() {
  local missing
  mapfile -t missing < <(missing_packages)
  if [[ -f $conda_folder/environment.yml ]]; then
    install_with_conda
  elif needs_newer_cmake; then
    [[ -n $(conda_tool) ]] ||
      { echo "The build needs CMake 3.25, and apt's is older. Install a newer one, or conda, mamba or micromamba." && exit 1; }
    install_with_conda
  elif ((${#missing[@]} == 0)) || install_with_apt "${missing[@]}"; then
    return
  elif [[ -n $(conda_tool) ]]; then
    install_with_conda
  else
    echo "Cannot install these without apt as root, or conda, mamba or micromamba: ${missing[*]}"
    have cmake || exit 1
    echo "Trying the libraries that CMake can find."
  fi
}

# Takes a target, and whether to configure the tests. Only the package is compiled for all GPUs.
# Prints to the standard error only, so that `./run.sh example cavity > cavity.toml` works.
build() {
  local log tests=${2:-OFF} gpus=present
  [[ $1 != package ]] || gpus=all
  install_missing
  if ! log=$(cmake -S "$root" --preset default -DSLIPSTREAM_TESTS="$tests" -DSLIPSTREAM_GPUS=$gpus \
    -UCMAKE_CUDA_ARCHITECTURES ${CUDAARCHS:+"-DCMAKE_CUDA_ARCHITECTURES=$CUDAARCHS"} 2>&1); then
    echo "$log"
    exit 1
  fi
  sed -n 's/^-- Slipstream: b/B/p' <<<"$log"
  cmake --build "$root/build" --parallel "$(nproc)" --target "$1"
} >&2

case ${1-} in
  -h | --help | help) usage ;;
  "")
    build slipstream
    "$program" example vortex_street >"$root/build/demo.toml"
    exec "$program" run "$root/build/demo.toml" --out out/demo --overwrite --set average.start=6 \
      --set 'output.film={ format = "png", fields = ["vorticity"], range = [-30, 30], every = 0.04 }'
    ;;
  build) build all ;;
  package) build package ;;
  test)
    build all ON
    cd "$root"
    exec ctest --preset default --parallel "$(nproc)" "${@:2}"
    ;;
  *)
    build slipstream
    if [[ ${1,,} == *.toml || -f $1 ]]; then set -- run "$@"; fi
    exec "$program" "$@"
    ;;
esac
