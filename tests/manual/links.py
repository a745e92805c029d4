#!/usr/bin/env python3
"""Usage: links.py PAGE…   Fails if a link leads to a file or heading that is not there."""

import re
import sys
from pathlib import Path


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


broken = []
for page in map(Path, sys.argv[1:]):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{page}: {path}#{anchor}")
sys.exit("\n".join(broken) or 0)
