# shellcheck shell=bash
# What ./run, ./run-tests and the other scripts share. Source it from the top of the checkout.

fail() {
  echo "kernlink: $*" >&2
  exit 2
}

# install_packages GROUP…   Installs what is missing of those groups of scripts/packages.
install_packages() {
  local group package wanted=() missing=()
  while read -r group package _; do
    [[ " $* " != *" $group "* ]] || wanted+=("$package")
  done <scripts/packages
  local installed
  installed=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "${wanted[@]}" 2>/dev/null) || true
  for package in "${wanted[@]}"; do
    grep -qxF "$package installed" <<<"$installed" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  command -v apt-get >/dev/null ||
    fail "there is no apt to install these Debian packages with (docs/install.md has other ways): ${missing[*]}"
  [ "$(id -u)" -eq 0 ] || fail "packages are missing; as root, run: apt-get install ${missing[*]}"
  echo "kernlink: installing ${missing[*]}" >&2
  quietly apt-get update
  DEBIAN_FRONTEND=noninteractive quietly apt-get install -y --no-install-recommends \
    -o DPkg::Lock::Timeout=120 "${missing[@]}"
}

# conda_program NAME   Prints the path of a program that Debian 12 lacks. It comes from conda-forge.
conda_program() {
  command -v "$1" && return
  local prefix=$PWD/build/conda/$1
  if [ ! -x "$prefix/bin/$1" ]; then
    command -v micromamba >/dev/null || fail "install $1, or micromamba to fetch it with"
    quietly micromamba create -y -p "$prefix" --override-channels -c conda-forge "$1"
  fi
  echo "$prefix/bin/$1"
}

# Shows a command's output only if it fails, and never on standard output.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) || {
    echo "$output" >&2
    fail "failed: $*"
  }
}

# configure FOLDER CMAKE_OPTION…   A folder that is already configured keeps its compiler.
configure() {
  local folder=$1
  shift
  [ -f "$folder/build.ninja" ] || set -- -G Ninja -DCMAKE_C_COMPILER=clang-22 \
    -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld "$@"
  quietly cmake -S . -B "$folder" "$@"
}

# configure_release CMAKE_OPTION…
configure_release() {
  configure build -DKERNLINK_STATIC=ON -DKERNLINK_WERROR=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
}

# Ninja's default of two more jobs than cores only slows a small machine down.
build() {
  local folder=$1
  shift
  quietly ninja -C "$folder" -j "$(nproc)" "$@"
}

# configure_sanitized FOLDER COMPILER_FLAGS CMAKE_OPTION…
configure_sanitized() {
  configure "$1" -DKERNLINK_SANITIZE=ON -DKERNLINK_WERROR=ON -DCMAKE_BUILD_TYPE=None \
    -DKERNLINK_PLUGIN=OFF -DCMAKE_CXX_FLAGS="$2 -gline-tables-only -DNDEBUG" "${@:3}"
}
