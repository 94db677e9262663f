# Shared by the scripts beside it, which source it. It moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

venv=${NEARNASH_VENV:-$PWD/.venv}

# Installs those of the Debian packages that are missing.
apt_install() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed: see docs/install.md." >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get -qq update >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}" >&2
}

install_cxx_packages() {
  apt_install g++ cmake ninja-build pkg-config doctest-dev libbenchmark-dev libboost-dev \
    libboost-program-options-dev libeigen3-dev libfmt-dev libgmp-dev libhdf5-dev libhwy-dev \
    libsuitesparse-dev libtbb-dev libtomlplusplus-dev libutf8proc-dev nlohmann-json3-dev
}

install_test_packages() {
  apt_install graphviz hdf5-tools lrslib python3-dev python3-venv
}

# Makes the virtual environment in which the Python package is built, checked and tested.
install_python_packages() {
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  local requirements
  requirements=$("$venv/bin/python" -c '
import tomllib
with open("pyproject.toml", "rb") as file:
    project = tomllib.load(file)
print(*project["project"]["dependencies"], *project["dependency-groups"]["dev"], sep="\n")')
  # pygambit comes as source, and compiles several times faster unoptimised. Such a build must stay
  # out of the cache that the user's other environments share.
  CFLAGS="-O0 -g0" CXXFLAGS="-O0 -g0" "$venv/bin/pip" install --quiet --no-cache-dir \
    --disable-pip-version-check --requirement /dev/stdin <<<"$requirements"
}

# The release build, with the tests and the Python package. Arguments go to CMake.
build_everything() {
  cmake --preset release --log-level=WARNING -DNEARNASH_PYTHON=ON \
    -DPython_EXECUTABLE="$venv/bin/python" "$@"
  cmake --build build --parallel "$jobs"
}

# A compiler takes up to 1 GB, and CI runs two builds at once. So a machine with many cores and
# little memory gets fewer jobs.
jobs=$(awk -v cores="$(nproc)" '/^MemAvailable/ { gb = int($2 / 2e6) }
  END { print (gb < 1 ? 1 : gb < cores ? gb : cores) }' /proc/meminfo)
