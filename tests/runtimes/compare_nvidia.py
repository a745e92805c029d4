"""Usage: compare_nvidia.py FOLDER RELEASE

Asks one release of nvJitLink, which ./install has put in FOLDER, which image of a fat binary it takes
for a GPU, and fails where `kernlink check` picks another. It works in the current folder.

A linker is not the driver, so these differences are kept out of the questions:
- It takes only relocatable cubins, so kernlink is asked about a twin that is not relocatable.
- It takes newer PTX over an older cubin, where a GPU was measured to take the cubin.
- Before 13.0 it takes the last of two cubins for one target, where a GPU was measured to take the first.
- It refuses a cubin of a later minor release, which NVIDIA documents that a driver loads.
"""

import ctypes
import functools
import itertools
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

FOLDER, RELEASE = Path(sys.argv[1]), sys.argv[2]
LINKER = ctypes.CDLL(str(next(FOLDER.glob(f"jitlink-{RELEASE}/targets/*/lib/libnvJitLink.so.*.*"))))
PTX_VERSIONS = {"12.2": "8.2", "13.2": "9.2"}
FAT_BINARY_INPUT = 4


class Image(NamedTuple):
    kind: str  # As fatbinary calls it: elf or ptx.
    target: str
    toolkit: str
    copy: int = 0

    @property
    def name(self) -> str:
        return "_".join(map(str, self)).replace(".", "_")


@functools.cache
def image_option(image: Image, relocatable: bool) -> str:
    stem = image.name + ".r" * relocatable
    Path(f"{stem}.ptx").write_text(
        f"//\n.version {PTX_VERSIONS[image.toolkit]}\n.target sm_{image.target}\n.address_size 64\n"
        f".visible .global .u32 mark_{image.name};\n.visible .entry probe() {{ ret; }}\n"
    )
    if image.kind == "elf":
        ptxas = [f"{FOLDER}/tools-{image.toolkit}/bin/ptxas", f"-arch=sm_{image.target}"]
        subprocess.run([*ptxas, *["-c"] * relocatable, f"{stem}.ptx", "-o", f"{stem}.elf"], check=True)
    return f"--image3=kind={image.kind},sm={image.target},file={stem}.{image.kind}"


def write_fat_binary(images: tuple[Image, ...], relocatable: bool) -> Path:
    path = Path("linkable.fatbin" if relocatable else "loadable.fatbin")
    command = [f"{FOLDER}/tools-13.2/bin/fatbinary", "-64", "--compress=false", f"--create={path}"]
    options = [image_option(image, relocatable) for image in images]
    subprocess.run([*command, *["-c"] * relocatable, *options], check=True)
    return path


def call(function: str, *arguments: object) -> bool:
    return bool(getattr(LINKER, f"__nvJitLink{function}_{RELEASE[:2]}_0")(*arguments) == 0)


def linked(fat_binary: bytes, gpu: str) -> str | None:
    # The hardware has the features of its own `a` target.
    option = f"-arch=sm_{gpu}" + "a" * (int(gpu) >= 90)
    handle, size = ctypes.c_void_p(), ctypes.c_size_t(len(fat_binary))
    if not call("Create", ctypes.byref(handle), 1, (ctypes.c_char_p * 1)(option.encode())):
        sys.exit(f"nvJitLink {RELEASE} does not know {option}")
    name = None
    if call("AddData", handle, FAT_BINARY_INPUT, fat_binary, size, b"input") and call("Complete", handle):
        call("GetLinkedCubinSize", handle, ctypes.byref(size))
        cubin = ctypes.create_string_buffer(size.value)
        call("GetLinkedCubin", handle, cubin)
        mark = re.search(rb"mark_(\w+)", cubin.raw)
        name = mark[1].decode() if mark else None
    call("Destroy", ctypes.byref(handle))
    return name


def predicted(images: tuple[Image, ...], gpus: list[str]) -> dict[str, str | None]:
    check = ["kernlink", "check", "--json", "--kernel", "probe", "--gpu", ",".join(gpus), "--driver", RELEASE]
    output = subprocess.run([*check, write_fat_binary(images, False)], stdout=subprocess.PIPE).stdout
    picks: dict[str, str | None] = {}
    for explanation in json.loads(output)["explanations"]:
        pairs = zip(images, explanation["images"], strict=True)
        picks[explanation["gpu"]] = next((image.name for image, row in pairs if row["picked"]), None)
    return picks


def questions() -> Iterator[tuple[tuple[Image, ...], list[str]]]:
    older = "75 80 86 87 89 90".split()
    for kind, target in itertools.product(["elf", "ptx"], older):
        yield (Image(kind, target, "12.2"),), older
    # An image that is too new is not passed over.
    for pair in itertools.permutations([Image("ptx", "80", "12.2"), Image("ptx", "86", "13.2")]):
        yield pair, ["80", "86"]
    if RELEASE < "13":
        return
    for kind, target in itertools.product(["elf", "ptx"], ["80", "90", "90a"]):
        yield (Image(kind, target, "12.2"), Image(kind, target, "12.2", copy=1)), ["80", "86", "90"]
    if RELEASE != "13.2":
        return
    newest = "75 80 86 87 88 89 90 90a 100 100f 100a 103 103f 103a 110 110f 110a 120 120f 120a 121 121a"
    for kind, target in itertools.product(["elf", "ptx"], newest.split()):
        yield (Image(kind, target, RELEASE),), list(filter(str.isdigit, newest.split()))
    for family in "80 86 87 89", "90 90a", "100 100f 100a 103 103f 103a", "120 120f 120a 121 121a":
        for kind, targets in itertools.product(["elf", "ptx"], itertools.permutations(family.split(), 2)):
            yield tuple(Image(kind, t, RELEASE) for t in targets), list(filter(str.isdigit, family.split()))


results = []
for images, gpus in questions():
    picks, linkable = predicted(images, gpus), write_fat_binary(images, True).read_bytes()
    for gpu in gpus:
        real, claim = linked(linkable, gpu), picks[f"sm_{gpu}"]
        results.append("" if real == claim else f"{images} on sm_{gpu}: nvJitLink: {real}, not {claim}")
print(f"nvJitLink {RELEASE}: {results.count('')} of {len(results)} agree")
sys.exit("\n".join(filter(None, results)) or 0)
