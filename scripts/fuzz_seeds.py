#!/usr/bin/env python3
"""Usage: fuzz_seeds.py TEST_OUTPUT CORPUS   Sorts the files that the tests built by fuzz target."""

import hashlib
import re
import subprocess
import sys
from pathlib import Path

MAX_BYTES = 65536
IMAGE_SET = re.compile(rb"\x50\xed\x55\xba|__CLANG_OFFLOAD_BUNDLE__|CCOB|\x10\xff\x10\xad")
PACKAGE = re.compile(rb"PK\x03\x04|\x1f\x8b|\x28\xb5\x2f\xfd|!<arch>\ndebian|.{257}ustar", re.S)
KPACK_REFERENCE = b"\x82\xabkernel_name\xa9libops.so\xb2kpack_search_paths\x91\xa9@GFXARCH@"
RECORD = re.compile(rb"\x09\0\0\0(.{4})\x01\0\0\0kernlink\0{4}.{8}", re.S)
RECORD_HEAD_BYTES = 8
MACHINES = {b"\xbe\x00": ["cubin", "bind"], b"\xe0\x00": ["code_object", "bind"]}


def targets_of(data: bytes) -> list[str]:
    if data.startswith(b"\x7fELF"):
        return MACHINES.get(data[18:20], ["host", "prune"] if IMAGE_SET.search(data) else [])
    if data.startswith((b"MZ", b"\x64\x86", b"KPAK")):
        return ["host"]
    if data.startswith((b"!<arch>", b"PK\3\4")):
        return ["prune"]
    if IMAGE_SET.match(data):
        return ["packing", "bind"]
    if b".version" in data[:1000] and b".entry" in data:
        return ["ptx", "bind"]
    return ["text"] if b"kernlink-baseline" in data[:100] else []


def main() -> None:
    outputs, corpus = map(Path, sys.argv[1:])
    for path in outputs.rglob("*"):
        if path.is_symlink() or not path.is_file() or path.stat().st_size > MAX_BYTES:
            continue
        data = path.read_bytes()
        # The images inside a file are seeds too, and so are its names.
        inner = [data[match.start() :] for match in re.finditer(rb"(?<=.)\x7fELF", data, re.S)]
        seeds = [(target, data) for target in targets_of(data)]
        # bind is slow under the sanitizers, and has enough whole images.
        seeds += [(each, piece) for piece in inner for each in targets_of(piece) if each != "bind"]
        names = re.findall(rb"_Z\w{20,}", data)[:3]
        seeds += [(target, name) for name in names for target in ("text", "bind")]
        if PACKAGE.match(data) or path.suffix == ".layers":
            seeds.append(("input", data))
        if found := RECORD.search(data):
            frame = data[found.end() :][: int.from_bytes(found[1], "little") - RECORD_HEAD_BYTES]
            body = subprocess.run(["zstd", "-d"], input=frame, capture_output=True, check=False)
            seeds += [("record", data), ("record", body.stdout)]
        if "environment" in path.parts and path.suffix in ("", ".so", ".json", ".list"):
            seeds.append(("loading", data))
        if data.startswith(b"KPAK"):
            seeds.append(("kpack", KPACK_REFERENCE + data))
        if path.suffix == ".h" and data.startswith(b"#"):
            seeds.append(("bind", data))
        if path.suffix == ".ttgir" and path.with_suffix(".json").exists():
            seeds.append(("bind", path.with_suffix(".json").read_bytes()[:MAX_BYTES] + b"\n" + data))
        if path.suffix in (".cu", ".cui", ".hipi", ".d"):
            seeds.append(("source", data + b"\0" + data))
        for target, piece in seeds:
            (corpus / target).mkdir(parents=True, exist_ok=True)
            (corpus / target / hashlib.sha1(piece).hexdigest()).write_bytes(piece)


if __name__ == "__main__":
    main()
