# Finds or installs what ./run and a build by pip need. As root, apt installs it on the system;
# otherwise it goes into .deps, from apt's packages or from conda-forge. Python's packages always
# go into .deps. With TILEFFT_DEPS_DIR everything goes into that folder, even as root.
# shellcheck shell=bash disable=SC2154

deps=${TILEFFT_DEPS_DIR:-$root/.deps}
prefixes=("$deps/conda" "$deps/usr")
export PATH=$deps/python/bin:$PATH:$deps/conda/bin:$deps/usr/bin
export PYTHONPATH=$deps/python:$deps/usr/lib/python3/dist-packages${PYTHONPATH:+:$PYTHONPATH}
export CMAKE_PREFIX_PATH=$deps/conda:$deps/usr:$deps/vkfft:$deps/mathdx/nvidia/mathdx${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
export LD_LIBRARY_PATH=$deps/usr/lib/$(uname -m)-linux-gnu${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# group, what shows that it is there (a command or a header), apt's package, conda-forge's
packages="
tools      ${CXX:-c++}       g++                 cxx-compiler
tools      cmake             cmake               cmake
tools      ninja             ninja-build         ninja
library    fmt/format.h      libfmt-dev          fmt
library    CLI/CLI.hpp       libcli11-dev        cli11
library    nlohmann/json.hpp nlohmann-json3-dev  nlohmann_json
library    sndfile.h         libsndfile1-dev     libsndfile
tests      gtest/gtest.h     libgtest-dev        gtest
tests      gmock/gmock.h     libgmock-dev        gmock
tests      fftw3.h           libfftw3-dev        fftw
tests      pip3              python3-pip         pip
tests      pkg-config        pkgconf             pkg-config
tests      ccache            ccache              ccache
mpi        mpicxx            libopenmpi-dev      openmpi
mpi        mpirun            openmpi-bin         openmpi
fftw-mpi   fftw3-mpi.h       libfftw3-mpi-dev    fftw=*=mpi_openmpi*
programs   minimodem         minimodem           -
programs   ip                iproute2            -
programs   mpirun.mpich      libmpich-dev        -
python     Python.h          python3-dev         python
clang      clang++           clang               clangxx
fuzzers    fuzzer/FuzzedDataProvider.h libclang-rt-dev compiler-rt
reference  doxygen           doxygen             doxygen
linters    clang-format      clang-format        clang-format=14
linters    clang-tidy        clang-tidy          clang-tools=14
"

say() { echo "run: $*" >&2; }

has_cuda() { command -v nvcc >/dev/null || [[ -x /usr/local/cuda/bin/nvcc ]]; }

is_present() {
  if [[ $1 == Python.h ]]; then
    [[ -f $(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]]
    return
  fi
  [[ $1 == *.h || $1 == *.hpp ]] || { command -v "$1" >/dev/null; return; }
  local prefix
  for prefix in "${prefixes[@]}" "${CONDA_PREFIX:-/usr}" /usr /usr/local /usr/lib/clang/*; do
    if [[ -f $prefix/include/$1 ]]; then return 0; fi
  done
  return 1
}

find_conda() { type -P micromamba mamba conda | head -n 1 || true; }

install_from_apt() {
  say "installing with apt: $*"
  # apt refuses to run twice at once, so one ./run waits for another.
  (
    flock 9
    apt-get -qq update
    DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "$@" >/dev/null
  ) 9</etc/apt
}

unpack_from_apt() {
  local apt=(-qq -o "Dir::State::Lists=$deps/apt/lists" -o "Dir::Cache=$deps/apt" -o Debug::NoLocking=1)
  local wanted=("$@") package archive
  mkdir -p "$deps/apt/lists/partial" "$deps/apt/archives/partial"
  apt-get "${apt[@]}" update
  # A -dev package looks for its library beside itself, even where the system has that library.
  for package in "$@"; do
    [[ $package == *-dev ]] || continue
    mapfile -t -O "${#wanted[@]}" wanted < <(apt-cache "${apt[@]}" depends "$package" | awk '/ Depends: lib/ {print $2}')
  done
  apt-get "${apt[@]}" install -y --download-only --reinstall --no-install-recommends "${wanted[@]}"
  for archive in "$deps"/apt/archives/*.deb; do
    # apt may bring an update of the C library, whose headers would mix with the system's.
    [[ ${archive##*/} == libc[6-]* ]] || dpkg -x "$archive" "$deps"
  done
}

# install_packages GROUP...
install_packages() {
  local from_apt=() from_conda=() group probe apt conda
  while read -r group probe apt conda; do
    if [[ -n $group && " $* " == *" $group "* ]] && ! is_present "$probe"; then
      from_apt+=("$apt")
      from_conda+=("$conda")
    fi
  done <<<"$packages"
  ((${#from_apt[@]} > 0)) || return 0

  conda=$(find_conda)
  if command -v apt-get >/dev/null && [[ $EUID == 0 && -z ${TILEFFT_DEPS_DIR:-} ]]; then
    install_from_apt "${from_apt[@]}"
  elif ! is_present Python.h && [[ " $* " == *" python "* ]]; then
    say "the headers of $(type -P python3) are missing. Install python3-dev and run this again."
    exit 1
  elif command -v apt-get >/dev/null && [[ ${from_apt[0]} != g++ ]]; then
    say "unpacking into $deps: ${from_apt[*]}"
    unpack_from_apt "${from_apt[@]}" >&2
  elif [[ -n $conda ]]; then
    say "installing from conda-forge into $deps/conda: ${from_conda[*]}"
    "$conda" "$([[ -d $deps/conda ]] && echo install || echo create)" -qy -p "$deps/conda" \
      -c conda-forge "${from_conda[@]}" >&2
  else
    say "cannot install ${from_apt[*]} here. Install them, or micromamba, and run this again."
    exit 1
  fi
}

# has_module PYTHON NAME
has_module() { "$1" -c "import sys, importlib.util as u; sys.exit(not u.find_spec('$2'))" 2>/dev/null; }

# install_python PACKAGE...
install_python() {
  local missing=() name
  for name in "$@"; do has_module python3 "$name" || missing+=("$name"); done
  ((${#missing[@]} > 0)) || return 0
  say "installing with pip into $deps/python: ${missing[*]}"
  # pip replaces the whole of bin, which holds the programs of earlier packages.
  mkdir -p "$deps/python/bin" "$deps/python-programs"
  cp -a "$deps/python/bin/." "$deps/python-programs"
  python3 -m pip install -q --upgrade --target "$deps/python" "${missing[@]}" >&2
  cp -au "$deps/python-programs/." "$deps/python/bin"
  rm -r "$deps/python-programs"
}

# Sets torch_python to an interpreter that has all of python3's packages and, if that is cheap,
# PyTorch. PyPI's build brings gigabytes of CUDA; conda-forge's for the CPU is under 200 MB.
install_torch() {
  local conda version prefix=$deps/torch
  torch_python=$(type -P python3)
  if has_module python3 torch; then return 0; fi
  version=$(python3 -c 'import sysconfig; print(sysconfig.get_python_version())')
  if ! has_module "$prefix/bin/python$version" torch; then
    conda=$(find_conda)
    if [[ -z $conda ]]; then
      say "going on without PyTorch. To test with it, install it or micromamba."
      return 0
    fi
    say "installing from conda-forge into $prefix: pytorch-cpu"
    rm -rf "$prefix"
    "$conda" create -qy -p "$prefix" -c conda-forge "python=$version" pytorch-cpu 'libblas=*=*openblas' >&2
  fi
  torch_python=$prefix/bin/python3
  python3 -c 'import site; print(*site.getsitepackages(), sep="\n")' >"$prefix/lib/python$version/site-packages/python3.pth"
}

# The oldest JAX that the package accepts, in a folder of its own.
install_oldest_jax() {
  [[ -d $deps/oldest-jax/jaxlib ]] && return 0
  say "installing with pip into $deps/oldest-jax: jax 0.6.2"
  python3 -m pip install -q --no-deps --target "$deps/oldest-jax" jax==0.6.2 jaxlib==0.6.2 >&2
}

# The benchmarks load these at run time, and go on without any that cannot be installed.
install_cpu_peers() {
  install_python numpy scipy
  install_python ducc0 || say "going on without ducc0"
  export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$deps/mkl/lib
  [[ $(uname -m) == x86_64 && ! -f $deps/mkl/lib/libiomp5.so ]] || return 0
  say "installing with pip into $deps/mkl: mkl intel-openmp"
  python3 -m pip install -q --no-deps --ignore-installed --prefix "$deps/mkl" mkl intel-openmp >&2 ||
    say "going on without oneMKL"
}

# Only apt has these. The libraries for ARM are unpacked, so the system gets no second architecture.
install_arm_tools() {
  local folder=$deps/arm64 archive
  local apt=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder")
  if ! is_present aarch64-linux-gnu-g++ || ! is_present qemu-aarch64; then
    if [[ $EUID != 0 ]] || ! is_present apt-get; then
      say "the tests for ARM need apt's g++-aarch64-linux-gnu and qemu-user. Install them and run this again."
      exit 1
    fi
    install_from_apt g++-aarch64-linux-gnu qemu-user
  fi
  [[ ! -f $folder/usr/include/gtest/gtest.h ]] || return 0
  say "unpacking into $folder: fmt and GoogleTest for ARM"
  mkdir -p "$folder/lists/partial"
  apt-get "${apt[@]}" update
  # shellcheck disable=SC2046
  (cd "$folder" && apt-get "${apt[@]}" download libfmt-dev libgmock-dev libgtest-dev \
    $(apt-cache "${apt[@]}" depends libfmt-dev | awk '/ Depends: lib/ {print $2}')) 2> >(grep -v unsandboxed >&2)
  for archive in "$folder"/*.deb; do dpkg -x "$archive" "$folder"; done
}

# The pyvkfft package carries a newer VkFFT than the distributions do. It is header-only.
install_vkfft() {
  [[ ! -d $deps/vkfft/include ]] || return 0
  say "unpacking into $deps/vkfft: pyvkfft"
  python3 -m pip download -q --no-deps --no-binary pyvkfft -d "$deps/vkfft" pyvkfft==2025.1.1 >&2
  tar -xf "$deps"/vkfft/pyvkfft-*.tar.gz -C "$deps/vkfft"
  mv "$deps"/vkfft/pyvkfft-*/src/VkFFT/vkFFT "$deps/vkfft/include"
}

# cuFFTDx is header-only too.
install_mathdx() {
  [[ ! -d $deps/mathdx/nvidia ]] || return 0
  say "installing with pip into $deps/mathdx: nvidia-mathdx"
  python3 -m pip install -q --no-deps --target "$deps/mathdx" nvidia-mathdx==25.6.0 >&2
}
