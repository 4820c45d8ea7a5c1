# Builds the sdist, and from it wheels that load on any Linux with glibc 2.28. ./run sources this.
#
# conda-forge has a compiler and that glibc. The C++ library is the hard part, since manylinux_2_28
# allows only what g++ 7's has. So we link to that one, and take what it lacks from the compiler's
# static copy, as Red Hat's toolsets do. One C++ library then serves the whole process.
# shellcheck shell=bash disable=SC2154

kit=$deps/wheels
dist=$root/dist

# conda_folder NAME PACKAGE...: installs them in $kit/NAME, once.
conda_folder() {
  local folder=$kit/$1 conda
  shift
  [[ ! -f $folder/complete ]] || return 0
  conda=$(find_conda)
  if [[ -z $conda ]]; then
    say "wheels are built with conda-forge's compiler. Install micromamba or conda, and run this again."
    exit 1
  fi
  say "installing from conda-forge into $folder: $*"
  rm -rf "$folder"
  "$conda" create -qy -p "$folder" -c conda-forge "$@" >&2
  touch "$folder/complete"
}

install_wheel_kit() {
  local version requirements
  conda_folder compiler gxx_impl_linux-64=12 sysroot_linux-64=2.28 cli11 fmt=10 libsndfile nlohmann_json
  conda_folder libstdc++7 libstdcxx-ng=7
  conda_folder libstdc++11 libstdcxx-ng=11
  for version in 3.10 3.11 3.12 3.13; do conda_folder "python$version" "python=$version" pip; done
  install_python abi3audit auditwheel pytest
  [[ -x $deps/python/bin/patchelf ]] || install_python patchelf
  # In a folder that stays, unlike pip's own, so that the second wheel reuses the first's objects.
  requirements=$("$kit/python3.12/bin/python" -c 'import sys, tomllib
print(*tomllib.load(sys.stdin.buffer)["build-system"]["requires"], sep="\n")' <"$root/pyproject.toml")
  "$kit/python3.10/bin/python" -m pip install -q --upgrade --target "$kit/tools" \
    build -r /dev/stdin <<<"$requirements" >&2
}

# Runs a command with the kit's compiler and libraries in place of the system's.
with_wheel_kit() {
  local compiler=$kit/compiler/bin/x86_64-conda-linux-gnu-g++ link=$kit/link
  mkdir -p "$link"
  echo "INPUT(\"$kit/libstdc++7/lib/libstdc++.so.6\" \"$("$compiler" -print-file-name=libstdc++.a)\")" >"$link/libstdc++.so"
  # The rules that conda adds to these would leave its folder in each RPATH.
  "$compiler" -dumpspecs >"$link/specs"
  CMAKE_CXX_COMPILER_LAUNCHER=$(type -P ccache || true) CXX=$compiler CXXFLAGS=-DFMT_HEADER_ONLY \
    CONDA_PREFIX=$kit/compiler PYTHONPATH=$kit/tools CMAKE_PREFIX_PATH=$kit/compiler:$kit/tools \
    LDFLAGS="-specs='$link/specs' -L'$link' -Wl,--as-needed,--exclude-libs,ALL" "$@"
}

build_wheels() {
  local work=$build/wheels version
  if [[ $(uname -m) != x86_64 ]]; then
    say "portable wheels are built only on x86-64. For this machine alone, use pip wheel."
    exit 1
  fi
  install_packages tools
  install_wheel_kit
  rm -rf "$work" "$dist"/tilefft-*.whl "$dist"/tilefft-*.tar.gz
  mkdir -p "$work/source"
  with_wheel_kit "$kit/python3.12/bin/python" -m build --no-isolation --sdist -o "$dist" "$root"
  tar -xf "$dist"/tilefft-*.tar.gz -C "$work/source" --strip-components 1
  for version in 3.12 3.11 3.10; do
    say "building the wheel for Python $version"
    # CUDA 12's headers, from NVIDIA's wheels, serve the drivers of both 12 and 13. The RPATH says
    # which libraries to bundle, and is replaced in the wheel.
    with_wheel_kit "$kit/python$version/bin/python" -m build --no-isolation --wheel -o "$work/plain" \
      -C "build-dir=$work/build" -C cmake.define.CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON \
      -C "cmake.define.CMAKE_BUILD_RPATH=$kit/compiler/lib" "$work/source"
  done
  python3 -m auditwheel repair --plat manylinux_2_28_x86_64 --only-plat -w "$dist" "$work"/plain/*.whl
  python3 -m abi3audit --strict --summary "$dist"/tilefft-*-abi3-*.whl
}
