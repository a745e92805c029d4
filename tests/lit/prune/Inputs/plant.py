"""Usage: plant.py FAULT IN OUT   Makes one mistake that a rewriter of ELF files could make."""

import struct
import sys
from pathlib import Path

fault, source, target = sys.argv[1:]
data = bytearray(Path(source).read_bytes())


def word(at: int, kind: str = "Q") -> int:
    return int(struct.unpack_from("<" + kind, data, at)[0])


def add(at: int, amount: int, kind: str = "Q") -> None:
    struct.pack_into("<" + kind, data, at, word(at, kind) + amount)


def header(name: str) -> int:
    headers = [word(40) + 64 * index for index in range(word(60, "H"))]
    names = word(headers[word(62, "H")] + 24)
    return next(at for at in headers if data.startswith(name.encode() + b"\0", names + word(at, "I")))


def contents(name: str) -> range:
    return range(word(header(name) + 24), word(header(name) + 24) + word(header(name) + 32))


def segment(kind: int, flags: int) -> int:
    headers = [word(32) + 56 * index for index in range(word(56, "H"))]
    return next(at for at in headers if (word(at, "I"), word(at + 4, "I")) == (kind, flags))


def dynamic_value(tag: int) -> int:
    return next(at + 8 for at in contents(".dynamic")[::16] if word(at) == tag)


def wrapper_relocation() -> int:
    return next(at for at in contents(".rela.dyn")[::24] if word(at) == word(header(".hipFatBinSegment") + 16) + 8)


LOAD, NOTE, STACK, READ, WRITE, GNU_HASH = 1, 4, 0x6474E551, 4, 2, 0x6FFFFEF5
if fault == "code":
    data[contents(".text")[0]] ^= 1
elif fault == "image":
    data[data.index(b"\x7fELF", contents(".hip_fatbin")[0]) + 9] ^= 1
elif fault == "wrapper":
    add(wrapper_relocation() + 16, 8)
elif fault == "relocation":
    add(contents(".rela.plt")[0] + 12, 1, "I")
elif fault == "rights":
    add(segment(LOAD, READ | WRITE) + 4, -WRITE, "I")
elif fault == "stack":
    add(segment(STACK, READ | WRITE) + 4, 1, "I")
elif fault == "note":
    add(segment(NOTE, READ) + 16, 4)
elif fault == "table":
    add(dynamic_value(GNU_HASH), 8)
elif fault == "symbol":
    add(contents(".dynsym")[-24] + 8, 1)
elif fault == "data":
    add(header(".eh_frame") + 16, -8)
    add(header(".eh_frame") + 24, -8)
Path(target).write_bytes(data)
