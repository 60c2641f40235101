#!/usr/bin/env python3
"""usage: links.py <source folder>

Checks that every link of the manual leads to a file and a heading, and that the README lists every page.
"""

import re
import sys
from pathlib import Path


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        yield (page.parent / name).resolve() if name else page, anchor


root = Path(sys.argv[1]).resolve()
readme, pages = root / "README.md", sorted(root.glob("docs/*.md"))
faults = [f"{page.name} links to {target}#{anchor}" for page in [readme, *pages] for target, anchor in links_of(page)
          if not target.exists() or (anchor and anchor not in anchors_of(target))]
listed = {target for target, _ in links_of(readme)}
faults += [f"the README does not list {page.name}" for page in pages if page not in listed]
sys.exit("\n".join(faults) or None)
