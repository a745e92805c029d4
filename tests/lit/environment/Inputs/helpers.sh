# shellcheck shell=bash
# What the tests of environments share. $hip is the compiler, and $inputs is tests/lit/Inputs.

# kernels OUT.o TARGET…   An object with one kernel, whose name is that of the object.
kernels() {
  local targets=("${@:2}") compiler
  read -ra compiler <<<"${hip:?}"
  "${compiler[@]}" -fPIC "-DNAME=${1%.o}" -DCOUNT=1 "${targets[@]/#/--offload-arch=}" -c "${inputs:?}/numbered_kernels.cu" -o "$1"
}

# library PATH SOURCE LINK_ARGUMENT…   Its SONAME is the name of its file.
library() {
  mkdir -p "$(dirname "$1")"
  g++ -x c++ - -x none -shared -fPIC -o "$1" "-Wl,-soname,$(basename "$1"),--no-as-needed" "${@:3}" <<<"$2"
}

# installed NAME   Records the folder env/site/NAME as pip would.
installed() {
  touch env/pyvenv.cfg
  mkdir -p "env/site/$1-1.0.dist-info"
  (cd env/site && find "$1" ! -type d) | sed 's/$/,,/' >"env/site/$1-1.0.dist-info/RECORD"
}

# answers CHECK_ARGUMENT…   Prints each package with its answers, and then the exit status.
answers() {
  local status=0
  kernlink check --json "$@" >out.json || status=$?
  "$inputs/json-query" '" ".join(p["name"] + "=" + ",".join(g["answer"] for g in p["gpus"]) for p in j["packages"])' <out.json | sed "s/$/ $status/"
}
