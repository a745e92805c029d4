"""Usage: compare_hip.py ROCM GROUP…

Asks AMD's runtime which image of a library it loads, and fails where `kernlink check` says otherwise,
or where `kernlink prune` has changed it. It works in the current folder.
"""

import functools
import itertools
import json
import os
import struct
import subprocess
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
CLANG = ["clang++-22", "-x", "hip", "-nogpuinc", "-nogpulib", "-O1", f"-I{HERE.parent}/lit/Inputs"]
HOST_ID = "host-x86_64-unknown-linux-gnu-"
PAGE = 4096


class Image(NamedTuple):
    target: str
    version: int = 4
    lacks_kernel: bool = False

    @property
    def name(self) -> str:
        return f"{self.target.replace(':', '_')}.v{self.version}" + ".lacking" * self.lacks_kernel

    @property
    def id(self) -> str:
        return f"hipv4-amdgcn-amd-amdhsa--{self.target}"

    @property
    def mark(self) -> int:
        return zlib.crc32(self.name.encode()) % 16000 + 1


class Library(NamedTuple):
    path: str
    images: tuple[Image, ...]
    pruned_from: str = ""


Questions = Iterator[tuple[str, list[Library]]]


@functools.cache
def code_object(image: Image) -> str:
    flags = [f"--offload-arch={image.target}", f"-mcode-object-version={image.version}"]
    flags += [f"-DMARK={image.mark}", *["-DLACKS_KERNEL"] * image.lacks_kernel]
    flags += ["--offload-device-only", "--no-gpu-bundle-output"]
    subprocess.run([*CLANG, *flags, "-c", HERE / "marked.hip", "-o", f"{image.name}.co"], check=True)
    return f"{image.name}.co"


def write_plain_bundle(path: str, images: tuple[Image, ...]) -> None:
    """Clang's bundler refuses targets that overlap, but other tools write them."""
    entries = [(HOST_ID, b""), *((image.id, Path(code_object(image)).read_bytes()) for image in images)]
    table, payloads = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries)), b""
    for entry_id, code in entries:
        table += struct.pack("<3Q", PAGE + len(payloads), len(code), len(entry_id)) + entry_id.encode()
        payloads += code + bytes(-len(code) % PAGE)
    Path(path).write_bytes(table.ljust(PAGE, b"\0") + payloads)


def write_compressed_bundle(path: str, images: tuple[Image, ...], version: int) -> None:
    targets = ",".join([HOST_ID, *(image.id for image in images)])
    inputs = [f"--input={file}" for file in [os.devnull, *map(code_object, images)]]
    command = ["clang-offload-bundler-22", "--type=o", "--compress", f"--targets={targets}", *inputs]
    environment = {**os.environ, "COMPRESSED_BUNDLE_FORMAT_VERSION": str(version)}
    subprocess.run([*command, f"--output={path}"], env=environment, check=True)


@functools.cache
def library(*images: Image, compression: int = 0) -> Library:
    stem = "+".join(image.name for image in images)[:200] + f".z{compression}"
    if compression:
        write_compressed_bundle(f"{stem}.bundle", images, compression)
    else:
        write_plain_bundle(f"{stem}.bundle", images)
    embed = ["--offload-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", f"{stem}.bundle"]
    subprocess.run([*CLANG, *embed, "-fPIC", "-c", HERE / "marked.hip", "-o", f"{stem}.o"], check=True)
    subprocess.run(["gcc", "-shared", f"{stem}.o", "-o", f"{stem}.so"], check=True)
    return Library(f"./{stem}.so", images)


def features() -> Questions:
    settings = itertools.product(["", ":sramecc+", ":sramecc-"], ["", ":xnack+", ":xnack-"])
    libraries = [library(Image(f"gfx90a{sramecc}{xnack}")) for sramecc, xnack in settings]
    for gpu in "gfx90a", "gfx90a:xnack+", "gfx90a:sramecc-", "gfx90a:sramecc-:xnack+":
        yield gpu, libraries


def order() -> Questions:
    images = [Image("gfx90a"), Image("gfx90a:xnack-"), Image("gfx90a:sramecc+", 6)]
    yield "gfx90a", [library(*pair) for pair in itertools.permutations(images, 2)]


def formats() -> Questions:
    forms = itertools.product([4, 5, 6], [0, 2, 3])
    yield "gfx1030", [library(Image("gfx1030", version), compression=kind) for version, kind in forms]


def generic() -> Questions:
    for family, gpus in [
        ("gfx9", "gfx906 gfx908"),
        ("gfx9-4", "gfx942 gfx90a"),
        ("gfx10-1", "gfx1012"),
        ("gfx10-3", "gfx1030"),
        ("gfx11", "gfx1100 gfx1151"),
        ("gfx12", "gfx1201"),
    ]:
        for gpu in gpus.split():
            yield gpu, [library(Image(f"{family}-generic", 6))]


def generic_or_own() -> Questions:
    for lacks_kernel in False, True:
        pairs = itertools.permutations([Image("gfx10-3-generic", 6, lacks_kernel), Image("gfx1030")])
        yield "gfx1030", [library(*pair, compression=kind) for pair in pairs for kind in (0, 2)]


def processors() -> Questions:
    numbers = """803 900 902 906 908 909 90a 90c 942 950 1010 1011 1012 1013 1030 1031 1032 1033 1034 1035
        1036 1100 1101 1102 1103 1150 1151 1152 1153 1200 1201 1250"""
    for number in numbers.split():
        yield f"gfx{number}", [library(Image(f"gfx{number}"))]


def pruned() -> Questions:
    wholes = [
        library(Image("gfx908"), Image("gfx90a:xnack+"), Image("gfx90a:xnack-"), Image("gfx1030")),
        library(Image("gfx10-3-generic", 6), Image("gfx1030"), Image("gfx90a"), Image("gfx90a:xnack-")),
    ]
    options: list[list[str]] = [[], ["--compress", f"--driver=rocm-{ROCM}"]]
    for kept, gpus in ("gfx90a", ["gfx90a", "gfx90a:xnack+"]), ("gfx1030", ["gfx1030"]):
        libraries = list(wholes)
        for whole, flags in itertools.product(wholes, options):
            path = f"{whole.path}.{kept}.{len(flags)}.so"
            command = ["kernlink", "prune", "--gpu", kept, *flags, whole.path, "-o", path]
            subprocess.run(command, check=True, capture_output=True)
            libraries.append(Library(path, whole.images, whole.path))
        for gpu in gpus:
            yield gpu, libraries


def loaded(gpu: str, libraries: list[Library]) -> dict[str, str]:
    """For each library, the target of the image that HIP loads, or "fails"."""
    command = [str(HERE / "on-gpus"), gpu, "./probe", *(each.path for each in libraries)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return {
        each.path: {"fails": "fails", **{str(image.mark): image.target for image in each.images}}[line]
        for each, line in zip(libraries, lines, strict=True)
    }


def predicted(gpu: str, path: str) -> str:
    check = ["kernlink", "check", "--json", "--gpu", gpu, "--driver", f"rocm-{ROCM}", "--kernel", "second"]
    report = json.loads(subprocess.run([*check, path], stdout=subprocess.PIPE).stdout)
    answer: str = report["gpus"][0]["answer"]
    if answer != "yes":
        return "fails" if answer == "no" else answer
    return str(next(image["target"] for image in report["explanations"][0]["images"] if image["picked"]))


def differences(questions: Questions) -> Iterator[str]:
    """Gives a line for each library on each GPU, which is empty if all agree."""
    for gpu, libraries in questions:
        real = loaded(gpu, libraries)
        for path, _, pruned_from in libraries:
            claims = {predicted(gpu, path), real[pruned_from or path]}
            yield "" if claims == {real[path]} else f"{path} on {gpu}: HIP: {real[path]}, not {claims}"


ROCM, *wanted = sys.argv[1:]
GROUPS = {f.__name__: f for f in (features, order, formats, generic, generic_or_own, processors, pruned)}
subprocess.run(["gcc", "-D__HIP_PLATFORM_AMD__", HERE / "probe.c", "-lamdhip64", "-o", "probe"], check=True)
# One build of comgr hands out the wrong bundle from its cache. compress.test is about that.
os.environ["AMD_COMGR_CACHE"] = "0"
results = [line for name in wanted for line in differences(GROUPS[name]())]
print(f"ROCm {ROCM}: {results.count('')} of {len(results)} agree")
sys.exit("\n".join(filter(None, results)) or 0)
