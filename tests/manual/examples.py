#!/usr/bin/env python3
"""Usage: examples.py [--real] PAGE…   Runs the pages' examples in the current folder.

A `console` block holds commands, after "$ ", and all that they print. In that, "…" stands for any
text, and on a line of its own for any lines. A `cuda` block that opens with "// NAME.cu" is that file.
In an `sh` block, each `kernlink check` must come to a verdict on its input.
--real runs the blocks that follow "<!-- on real packages -->", and only those.
"""

import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"^(<!-- on real packages -->\n)?```(\w+)\n(.*?)^```", re.M | re.S)


def run(command):
    return subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def pattern_of(shown):
    lines = [
        r"(?:.*\n)*" if line == "…" else ".*".join(map(re.escape, line.split("…"))) + r"\n"
        for line in shown.splitlines()
    ]
    return "".join(lines)


def stale_examples(language, text):
    if language == "cuda" and (name := re.match(r"// (\w+\.cu)\n", text)):
        Path(name[1]).write_text(text)
    elif language == "console":
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
            printed = run(command).stdout
            yield None if re.fullmatch(pattern_of(shown), printed) else f"$ {command}\n{printed}"
    elif language == "sh":
        for command in re.findall(r"^kernlink check (?!.*native).*", text, re.M):
            result = run(command)
            yield None if result.returncode in (0, 1) else f"$ {command}\n{result.stdout}"


def main():
    wants_real = sys.argv[1] == "--real"
    results = [
        (page, difference)
        for page in sys.argv[1 + wants_real :]
        for mark, language, text in BLOCK.findall(Path(page).read_text())
        if bool(mark) == wants_real
        for difference in stale_examples(language, text)
    ]
    stale = [f"{page} is out of date:\n{difference}" for page, difference in results if difference]
    print(*stale, f"{len(results)} examples ran", sep="\n")
    return 1 if stale or not results else 0


sys.exit(main())
