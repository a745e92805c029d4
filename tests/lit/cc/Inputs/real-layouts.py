#!/usr/bin/env python3
"""Hold the launcher's verdicts on random classes to where host and device code really find members.

Usage: real-layouts.py SEED COUNT NVCC ARGS…, in a folder that may be written to.
"""

import random
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

SCALARS = ["char", "short", "int", "double", "long"]
MAX_DEPTH = 3
MAX_ERRORS_SHOWN = 20


@dataclass
class Class:
    name: str
    text: str
    depth: int
    bases: list["Class"]
    held: list["Class"]
    has_data: bool
    # Expressions in `char *p` for its size, and for the offset of each part that holds data.
    measures: list[str]

    def ancestors(self) -> list[str]:
        return [self.name, *(name for base in self.bases for name in base.ancestors())]

    def parts(self) -> list["Class"]:
        return [each for part in self.bases + self.held for each in [part, *part.parts()]]


def random_class(name: str, earlier: list[Class], chance: random.Random) -> Class:
    shallow = [each for each in earlier if each.depth < MAX_DEPTH]
    bases = chance.sample(shallow, min(len(shallow), chance.choice([0, 0, 1, 1, 2, 3])))
    ancestors = [each for base in bases for each in base.ancestors()]
    bases = [base for base in bases if ancestors.count(base.name) == 1]
    this = f"(*({name} *)p)"
    offsets = [f"(char *)&({base.name} &){this} - p" for base in bases if base.has_data]
    body, held = "", []
    for index in range(chance.choice([0, 0, 1, 2, 3])):
        inner = chance.choice(shallow) if shallow and chance.random() < 0.4 else None
        if inner:
            held.append(inner)
            body += "[[no_unique_address]] " * (chance.random() < 0.4) + inner.name
        else:
            body += "alignas(16) " * (chance.random() < 0.05) + chance.choice(SCALARS)
        body += f" m{index}{chance.choice([''] * 6 + ['[2]'])}; "
        if not inner or inner.has_data:
            offsets.append(f"(char *)&{this}.m{index} - p")
    # With a constructor, an heir may use the padding at the class's end.
    body += f"BOTH {name}() {{}}" * (chance.random() < 0.5)
    head = f"struct {name} {': ' * bool(bases)}{', '.join(base.name for base in bases)}"
    depth = 1 + max((each.depth for each in bases + held), default=0)
    measures = [f"(char *)(&{this} + 1) - p", *offsets]
    return Class(name, f"{head} {{ {body} }};\n", depth, bases, held, bool(offsets), measures)


def write(path: str, classes: list[Class], rest: str) -> None:
    both = "__host__ __device__" if path.endswith(".cu") else ""
    Path(path).write_text(f"#define BOTH {both}\n" + "".join(c.text for c in classes) + rest)


def differing(classes: list[Class], nvcc: list[str]) -> set[str]:
    """The classes with data whose size or offsets differ between real host and device code."""
    asked = [(each.name, measure) for each in classes if each.has_data for measure in each.measures]
    prints = "".join(f'__builtin_printf("%ld\\n", {measure});\n' for _, measure in asked)
    write("host.cpp", classes, f"alignas(16) char p[1 << 20];\nint main() {{\n{prints}}}\n")
    subprocess.run(["g++", "-std=c++20", "-w", "host.cpp", "-o", "host"], check=True)
    on_host = subprocess.check_output(["./host"], text=True).split()

    stores = "".join(f"*out = {measure};\n" for _, measure in asked)
    write("device.cu", classes, f"__global__ void k(char *p, volatile long *out) {{ if (p) {{\n{stores}}} }}\n")
    subprocess.run([*nvcc, "-ptx", "device.cu"], check=True)
    ptx = Path("device.ptx").read_text()
    registers = dict(re.findall(r"mov\.\w+\s+(%\w+), (\d+);", ptx))
    on_device = [registers.get(v, v) for v in re.findall(r"st\.volatile.*\], (\S+);", ptx)]
    return {name for (name, _), a, b in zip(asked, on_host, on_device, strict=True) if a != b}


def complaints(classes: list[Class], taken: list[Class], nvcc: list[str]) -> str:
    kernels = [f"__global__ void take({each.name}, {each.name} *p) {{ *(char *)(p + 1) = 0; }}\n" for each in taken]
    write("take.cu", classes, "".join(kernels))
    command = ["kernlink-cc", "--strict", "--pointees", *nvcc, "-c", "take.cu"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stderr


def main() -> None:
    chance = random.Random(int(sys.argv[1]))
    nvcc = [*sys.argv[3:], "-std=c++20", "-w"]
    classes: list[Class] = []
    for number in range(int(sys.argv[2])):
        classes.append(random_class(f"C{number}", classes, chance))
    differ = differing(classes, nvcc)
    # A part that differs may or may not do so within the whole.
    simple = [c for c in classes if c.has_data and not any(part.name in differ for part in c.parts())]
    healthy = [each for each in simple if each.name not in differ]
    faulty = [each for each in simple if each.name in differ][:MAX_ERRORS_SHOWN]
    if said := complaints(classes, healthy, nvcc):
        sys.exit(f"false alarm\n{said}")
    said = complaints(classes, faulty, nvcc)
    if missed := [each.text for each in faulty if f"'take({each.name}, " not in said]:
        sys.exit(f"not rejected\n{''.join(missed)}{said}")
    print(f"{len(healthy)} passed, {len(faulty)} rejected")


if __name__ == "__main__":
    main()
