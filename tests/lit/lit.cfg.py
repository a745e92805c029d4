"""End-to-end tests on real compilers. A test that needs the CUDA toolkit says `REQUIRES: cuda`."""

import glob
import os
import shutil
import subprocess
import sys

import lit.formats

config.name = "kernlink"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test", ".cu", ".hip", ".ptx", ".yaml"]
config.recursiveExpansionLimit = 3
config.excludes = ["Inputs"]
if config.is_sanitized:
    # These spend their time in compilers and build systems, which the sanitizers do not watch.
    # The files that bind's and host's tests build still reach the sanitizers, as fuzz seeds.
    config.excludes += ["bind", "cc", "host", "package", "record", "reduce", "runtime", "tour.test"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_dir, "tests", "lit")

cuda = os.environ.get("CUDA_HOME", "/usr/local/cuda")
# A version manager's `python3` is a script, which takes ten times as long to start as the real one.
python = os.path.join(config.test_exec_root, "python", "python3")
if not os.path.exists(python):
    os.makedirs(os.path.dirname(python), exist_ok=True)
    os.symlink(sys.executable, python)
folders = [f"{config.build_dir}/bin", config.llvm_tools_dir, f"{cuda}/bin", os.path.dirname(python)]
path = os.pathsep.join([*folders, os.environ["PATH"]])
config.environment["PATH"] = path
config.environment["LD_LIBRARY_PATH"] = f"{cuda}/lib64"
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")
# LLVM's arena poisons memory in our instrumented copy that its own library then hands out.
# A report ends in an abort, as its usual status of 1 would pass for a finding.
config.environment["ASAN_OPTIONS"] = "allow_user_poisoning=0:handle_sigill=1:abort_on_error=1"

features = {
    "cuda": os.path.exists(f"{cuda}/bin/nvcc"),
    "cuobjdump": shutil.which("cuobjdump", path=path),
    "cublas": os.path.exists(f"{cuda}/lib64/libcublas.so"),
    "aarch64": shutil.which("aarch64-linux-gnu-g++"),
    "plugin": config.has_plugin,
    "static": config.is_static,
    "unshare": subprocess.run(["unshare", "-r", "true"], capture_output=True).returncode == 0,
    "buildah": shutil.which("buildah") and os.geteuid() == 0,
    "sanitized": config.is_sanitized,
}
config.available_features.update(name for name, present in features.items() if present)

# AMD's runtime runs on a stand-in for its kernel driver. `--param rocm=FOLDER` picks its release.
runtimes = os.path.join(config.source_dir, "tests", "runtimes")
driver = os.path.join(config.test_exec_root, "stand-in-driver.so")
sources = glob.glob(f"{runtimes}/driver/*.[ch]")
if not os.path.exists(driver) or os.path.getmtime(driver) < max(map(os.path.getmtime, sources)):
    flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", "-Wall", "-Werror", f"-I{runtimes}/driver"]
    subprocess.run(["gcc", *flags, *glob.glob(f"{runtimes}/driver/*.c"), "-o", driver], check=True)
config.environment["STAND_IN_DRIVER"] = driver
config.environment["STAND_IN_ROCM"] = lit_config.params.get("rocm", "")

# Neither set of flags names a GPU: each test gives its own --offload-arch.
inputs = os.path.join(config.test_source_root, "Inputs")
hip_flags = subprocess.check_output([f"{config.source_dir}/scripts/hip-flags"], text=True).strip()
small = f"-nogpuinc -I{inputs}"
config.substitutions += [
    # Compilers for sources that include small_gpu.h.
    ("%{small-cuda}", f"clang++ -x cuda --cuda-path={cuda} -Wno-unknown-cuda-version {small}"),
    ("%{small-hip}", f"clang++ -x hip {hip_flags} -nogpulib {small}"),
    # `%{on-gpus} gfx90a PROGRAM` runs it on the real runtime, and prints each launch.
    ("%{on-gpus}", f"{runtimes}/on-gpus"),
    ("%{setup}", "rm -rf %t && split-file %s %t && cd %t"),
    ("%{empty-folder}", "rm -rf %t && mkdir %t && cd %t"),
    ("%{json}", os.path.join(inputs, "json-query")),
    ("%{cuda-flags}", f"-x cuda --cuda-path={cuda} -Wno-unknown-cuda-version -I{cuda}/include/cccl"),
    ("%{cuda-libs}", f"-L{cuda}/lib64 -lcudart"),
    ("%{cuda-home}", cuda),
    ("%{hip-flags}", f"-x hip {hip_flags}"),
    ("%{hip-libs}", "-lamdhip64"),
    ("%{inputs}", inputs),
    ("%{source}", config.source_dir),
    ("%{ordinary-output}", config.ordinary_output),
    ("%{build}", config.build_dir),
    # `%{exits} 2 COMMAND…` fails unless the command exits with exactly that status.
    ("%{exits}", os.path.join(inputs, "exits")),
]
